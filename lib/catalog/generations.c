#include "generations.h"

const struct generation *generation_find(int pci_id)
{
    FOR_EACH (generation, generation_table)
        if (pci_id >= generation->pci_ids.first && pci_id <= generation->pci_ids.last)
            return generation;
    return NULL;
}

const struct generation *generation_of_arch(int arch)
{
    FOR_EACH (generation, generation_table)
        if (arch >= generation->archs.first && arch <= generation->archs.last)
            return generation;
    return NULL;
}

struct driver_range generation_drivers(const struct generation *generation)
{
    return (struct driver_range){generation->first_branch, generation->last_branch,
                                 generation->allows_open, generation->allows_proprietary};
}

struct driver_range range_shared(struct driver_range one, struct driver_range other)
{
    if (other.first_branch > one.first_branch)
        one.first_branch = other.first_branch;
    if (other.last_branch < one.last_branch)
        one.last_branch = other.last_branch;
    one.allows_open &= other.allows_open && one.last_branch >= FIRST_OPEN_BRANCH;
    one.allows_proprietary &= other.allows_proprietary;
    return one;
}

bool range_is_empty(struct driver_range range)
{
    return range.first_branch > range.last_branch ||
           !(range.allows_open || range.allows_proprietary);
}

bool range_has_branch(struct driver_range range, int branch)
{
    return branch >= range.first_branch && branch <= range.last_branch;
}
