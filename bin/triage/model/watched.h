/*
 * The jobs that a look saw. A text that is not known is "", and a number NOT_KNOWN. No text is safe
 * on a terminal.
 */
#ifndef TRIAGE_MODEL_WATCHED_H
#define TRIAGE_MODEL_WATCHED_H

#include "catalog/waits.h"
#include "model/machine.h"

struct watched_thread {
    long long id;
    const char *name, *call, *file, *channel, *native_problem;
    char state;                      /* D, T or t if it stayed so, and otherwise 0 */
    int cpu_percent, queued_percent; /* of the look's time */
    struct strings python, native;   /* the innermost frame first */
    long long samples, elsewhere, written, sleeps;
    bool has_moved;
    enum wait_for wait;
    const char *advice; /* or NULL */
    bool works;
};

/* What one process did on one GPU. */
struct gpu_share {
    int gpu; /* NVML's number */
    long long memory;
    int busy;
    bool moves_data;    /* its kernels use memory or draw power, as those that only wait do not */
    bool may_move_data; /* some kernels do, but they may be another job's */
    int gpu_busy;
    long long milliwatts;
};

struct watched_process {
    int index;
    long long pid, inner_pid, parent, rank;
    const char *name, *user;
    bool is_helper, has_gpu, has_ended;
    const char *refusal; /* why nothing but its counters could be read */
    ARRAY(struct watched_thread) threads;
    ARRAY(struct gpu_share) shares;
    const struct watched_thread *lead; /* the thread that says most of it; never NULL */
    enum wait_for wait;
    bool works; /* it, or a helper that it waits for, made progress */
    const struct watched_process *busy_helper; /* or NULL */
};

struct watched_processes {
    ARRAY_OF(struct watched_process *);
};

/* A rank as NCCL's RAS knows it. */
struct remote_rank {
    long long rank, pid, count, most;
    const char *host, *operation;
    struct watched_process *process; /* NULL if it was not among those watched */
};

struct remote_ranks {
    ARRAY_OF(struct remote_rank);
};

struct watched_job {
    int index;
    const char *name; /* "job 4211" or "process 1498", and no other job has it */
    const char *slurm_job, *container;
    struct watched_processes rows, helpers; /* rows is never empty, and is in the order of ranks */
    long long ranks, local_ranks;
    struct remote_ranks behind, missing;
    const struct watched_process *remote; /* that has the work done elsewhere, or NULL */
    bool works, is_unreadable, has_ended;
};

struct watched_jobs {
    ARRAY_OF(struct watched_job);
};

bool has_watched_jobs(const struct machine *m);
/* progress.h fills in each wait, lead and "works". */
struct watched_jobs watched_jobs_read(const struct machine *m);
const char *process_text(const struct machine *m, const struct watched_process *process,
                         struct key field);
long long process_number(const struct machine *m, const struct watched_process *process,
                         struct key field);

int percent_of_look(const struct machine *m, long long milliseconds);

#endif
