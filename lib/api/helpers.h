/* Threads that share a caller's work. They sleep between calls, and end when they have idled. */
#ifndef API_HELPERS_H
#define API_HELPERS_H

#include "placement.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { HELPER_IDLE_MILLISECONDS = 250 };

/* The caller sets the first two, and works on the task too: a helper may come late, or never. */
struct task {
    void (*work)(void *argument);
    void *argument;
    int seats;
    atomic_int working;
    struct task *next;
    struct placement callers_placement;
};

/*
 * Lets up to this many helpers call the task's work, and returns whether there are any. Call it
 * only after a CUDA call has succeeded. None does in a forked child, which has lost the helpers and
 * may have inherited their lock held.
 */
bool helpers_offer(struct task *task, int seats);
/* Lets no more helpers in, and waits for those that are working. It must follow each offer. */
void helpers_withdraw(struct task *task);

/* The cores that the process's affinity and cgroup quota allow. */
int helpers_usable_cores(void);

#endif
