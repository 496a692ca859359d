#include "placement.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux reads one bit fewer than it is told. */
enum { NODE_BITS = 8 * sizeof((struct placement){0}).nodes + 1 };

void placement_read(struct placement *placement)
{
    *placement = (struct placement){0};
    sched_getaffinity(0, sizeof placement->cores, placement->cores);
    syscall(SYS_get_mempolicy, &placement->memory_policy, placement->nodes, (long)NODE_BITS, NULL,
            0L);
}

void placement_adopt(struct placement *current, const struct placement *wanted)
{
    if (!CPU_EQUAL_S(sizeof wanted->cores, current->cores, wanted->cores))
        sched_setaffinity(0, sizeof wanted->cores, wanted->cores);
    if (current->memory_policy != wanted->memory_policy ||
        memcmp(current->nodes, wanted->nodes, sizeof wanted->nodes) != 0)
        syscall(SYS_set_mempolicy, (long)wanted->memory_policy, wanted->nodes, (long)NODE_BITS);
    *current = *wanted;
}
