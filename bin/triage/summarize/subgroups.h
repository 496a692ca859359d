/* Nodes gathered by something that they share: a second cause, a faulty subject or a reason. */
#ifndef SUMMARIZE_SUBGROUPS_H
#define SUMMARIZE_SUBGROUPS_H

#include "catalog.h"

#include <jansson.h>

void subgroups_add(struct catalog *subgroups, const char *name, const char *host);
/* For each name in order, the object that describe makes of it, with the count and host list. */
json_t *subgroups_to_json(struct catalog *subgroups, json_t *(*describe)(const char *name));
void subgroups_free(struct catalog *subgroups);

#endif
