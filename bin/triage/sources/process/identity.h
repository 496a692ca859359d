/* Whose a process is: its Slurm job, its container and its rank. */
#ifndef TRIAGE_SOURCES_PROCESS_IDENTITY_H
#define TRIAGE_SOURCES_PROCESS_IDENTITY_H

#include "proc.h"
#include "task.h"

/* A text that is not known is "", and a number -1. */
struct identity {
    const char *job, *container;
    struct strings environment; /* empty if it may not be read */
    long long rank, ranks, local_ranks;
    int launcher;           /* which kind gave it its rank; one that runs inside another is lower */
    const char *rendezvous; /* HOST:PORT */
};

struct identity identity_read(const struct task *task);
/* Takes the text of /proc/PID/cgroup. */
struct identity identity_from(const char *cgroups, struct strings environment);

#endif
