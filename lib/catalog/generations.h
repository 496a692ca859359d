/* The generations of GPU, and the drivers that can run each. */
#ifndef CATALOG_GENERATIONS_H
#define CATALOG_GENERATIONS_H

#include "catalog/tables.h"

enum {
    NO_LAST_BRANCH = 9999,
    /* It has long-term support, and runs every GPU from Maxwell to Blackwell. */
    USUAL_BRANCH = 580,
    FIRST_OPEN_BRANCH = 515,
};

/* The drivers that would do. */
struct driver_range {
    int first_branch, last_branch;
    bool allows_open, allows_proprietary;
};

/* NULL if the PCI device id is of no known generation. */
const struct generation *generation_find(int pci_id);
/* NULL if the architecture is of no known generation. */
const struct generation *generation_of_arch(int arch);
struct driver_range generation_drivers(const struct generation *generation);
/* The drivers that are in both. */
struct driver_range range_shared(struct driver_range one, struct driver_range other);
bool range_is_empty(struct driver_range range);
bool range_has_branch(struct driver_range range, int branch);

#endif
