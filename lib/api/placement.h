/* Where a thread runs, and where the pages that it touches first are put. */
#ifndef API_PLACEMENT_H
#define API_PLACEMENT_H

#include <sched.h>

/* Room for 8192 CPUs and 1024 NUMA nodes. */
struct placement {
    cpu_set_t cores[8];
    unsigned long nodes[1024 / (8 * sizeof(unsigned long))];
    int memory_policy;
};

/* What Linux does not tell is left as zeros. */
void placement_read(struct placement *placement);
/* Moves this thread from its current placement to the wanted one, as far as Linux allows. */
void placement_adopt(struct placement *current, const struct placement *wanted);

#endif
