/* The keys of a group of hosts, and their values as people write them. */
#ifndef TRIAGE_SITE_VALUES_H
#define TRIAGE_SITE_VALUES_H

#include "base/text.h"

struct value {
    const char *fact;    /* the one spelling that the rules read; "" for no demand */
    const char *problem; /* or what is wrong, worded to follow the quoted text */
};

bool is_key_of_group(const char *key);
/* Every key but hosts and mig-N. */
struct strings keys_of_group(void);
struct value value_read(const char *key, const char *text);
/* A fact as it would be written in the file, with its unit. */
const char *value_text(const char *key, const char *fact);

#endif
