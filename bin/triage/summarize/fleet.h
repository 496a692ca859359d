/* All that is kept of a sweep's reports, and the summary made from it. */
#ifndef SUMMARIZE_FLEET_H
#define SUMMARIZE_FLEET_H

#include "census.h"
#include "inventory.h"
#include "speeds.h"
#include "upgrade.h"

#include <stdbool.h>

struct fleet {
    struct catalog nodes, groups, jobs;
    struct catalog expected; /* names, which the caller adds */
    struct catalog aliases;  /* other names of nodes that answered */
    struct catalog card_names;
    struct catalog unknown_reasons; /* why nodes reached no verdict */
    struct census census;
    struct inventory inventory;
    struct upgrade upgrade; /* whose driver the caller sets */
    struct speeds speeds;
    size_t reports, repeated_reports, newer_reports;
    size_t damaged_reports; /* which are JSON, but lack a host or a result */
};

/* Takes a report of cuda-triage or cuda-vecadd; fits struct rejoiner. */
bool fleet_take(void *fleet, json_t *object, const char *label);
/* The members that cuda-triage-summarize(1) describes, but for bad input and the verdict. */
json_t *fleet_to_json(struct fleet *fleet);
void fleet_free(struct fleet *fleet);

#endif
