#include "owners.h"

#include "common/clock.h"
#include "identity.h"
#include "squeue.h"
#include "task.h"
#include "triage/sources/gpu-use.h"
#include "triage/sources/worker.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 64, POLL_MS = 200, BUSY_PERCENT = 50, MOST_JOBS_ASKED_ABOUT = 8 };
enum { MOST_REREADS = 25, REREAD_MS = 20 };

struct owner {
    struct task task;
    const char *job;
    bool is_in_step; /* Slurm still runs it */
    bool is_sites;
};

/* A slurmstepd takes a title such as "slurmstepd: [4211.0]". */
static const char *job_of_step_around(struct task task)
{
    for (int i = 0; i < MOST_ANCESTORS && task.parent > 1; i++) {
        task = task_read_all(task.parent, 0);
        char job[24];
        if (task.user == 0 && text_equals(task.name, "slurmstepd") &&
            sscanf(text_join(process_strings(task.id, "cmdline"), " "), "slurmstepd: [%23[0-9]",
                   job) == 1)
            return text_copy(job);
    }
    return NULL;
}

/* A daemon that is in the driver for a moment would be taken for a job's, without its variables. */
static struct task task_when_readable(struct task task)
{
    pid_t pid = task.id;
    for (int i = 0; i < MOST_REREADS && !task_memory_is_readable(&task); i++) {
        poll(NULL, 0, REREAD_MS);
        task = task_read_all(pid, 0);
    }
    return task;
}

static struct owner owner_of(pid_t pid)
{
    struct task task = task_read_all(pid, 0);
    const char *job = job_of_step_around(task);
    if (job)
        return (struct owner){task, job, true, false};
    task = task_when_readable(task);
    /* A daemon that a prolog has started, such as MPS, has that job's variables. */
    struct identity identity = identity_read(&task);
    bool is_sites = text_ends_with(variable_in(identity.environment, "SLURM_SCRIPT_CONTEXT") ?: "",
                                   "_slurmd") ||
                    (task.user == 0 && text_starts_with(task.name, "nvidia-cuda-mps"));
    return (struct owner){task, is_sites ? "" : identity.job, false, is_sites};
}

/* Root's daemons would be taken for the remains of root's job. */
static bool is_of_jobs_user(struct owner owner)
{
    return !*owner.job && !owner.is_sites && owner.task.state && owner.task.user != 0 &&
           text_equals(text_format("%u", owner.task.user), getenv("SLURM_JOB_UID") ?: "");
}

static bool may_be_of_job(const struct gpu_processes *list, const char *job)
{
    POOL_SCOPE;
    for (unsigned i = 0; i < list->count; i++) {
        struct owner owner = owner_of((pid_t)list->items[i].pid);
        if (text_equals(owner.job, job) || is_of_jobs_user(owner))
            return true;
    }
    return false;
}

void observe_release(struct snapshot *snapshot, const char *job, double seconds)
{
    static struct gpu_processes list;
    struct watched_gpus gpus;
    double end = clock_seconds() + seconds, accounted_for_at[MOST_GPUS_WATCHED];
    worker_step(snapshot, "waiting for job %s to release the GPUs", job);
    gpus_open(&gpus);
    for (unsigned i = 0; i < gpus.count; i++)
        accounted_for_at[i] = clock_seconds();
    do {
        bool must_wait = false;
        for (unsigned i = 0; i < gpus.count; i++) {
            bool is_unaccounted = gpu_list_processes(&gpus, i, &list) && !list.count &&
                                  gpu_read(&gpus, i).busy >= BUSY_PERCENT;
            accounted_for_at[i] = is_unaccounted ? accounted_for_at[i] : clock_seconds();
            must_wait |= is_unaccounted || may_be_of_job(&list, job);
        }
        if (!must_wait)
            return;
        poll(NULL, 0, POLL_MS);
    } while (clock_seconds() < end);
    /* NVML's figure lags a second behind a process that has gone. */
    for (unsigned i = 0, count = 0; i < gpus.count; i++) {
        long long busy = gpu_read(&gpus, i).busy;
        if (end - accounted_for_at[i] < seconds / 2 || busy < BUSY_PERCENT)
            continue;
        snapshot_set(snapshot, key_at(FACT_ENDED_BUSY_N_ADDRESS, count), gpu_address(&gpus, i));
        snapshot_set_number(snapshot, key_at(FACT_ENDED_BUSY_N_PERCENT, count++), busy);
    }
}

static const char *state_of_job(struct owner owner, const char *ended_job)
{
    static struct snapshot states;
    if (text_equals(owner.job, ended_job))
        return "ended";
    if (owner.is_in_step)
        return "running";
    struct key job = {owner.job};
    if (!snapshot_get(&states, job) && states.count < MOST_JOBS_ASKED_ABOUT)
        snapshot_set(&states, job, squeue_job_state(owner.job));
    return snapshot_get(&states, job) ?: "";
}

static long long start_time_of(struct task task)
{
    struct timespec now, up;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &up);
    double boot = (double)(now.tv_sec - up.tv_sec) + (double)(now.tv_nsec - up.tv_nsec) / 1e9;
    return (long long)(boot + (double)(task.started + 1) / (double)sysconf(_SC_CLK_TCK));
}

static void record_owner(struct snapshot *snapshot, int index, struct owner owner, const char *job)
{
    snapshot_set_number(snapshot, key_at(FACT_OWNER_N_PID, index), owner.task.id);
    snapshot_set_number(snapshot, key_at(FACT_OWNER_N_UID, index), owner.task.user);
    snapshot_set_number(snapshot, key_at(FACT_OWNER_N_START_TIME, index),
                        start_time_of(owner.task));
    snapshot_set(snapshot, key_at(FACT_OWNER_N_USER, index), user_name(owner.task.user));
    if (!*owner.job)
        return;
    snapshot_set(snapshot, key_at(FACT_OWNER_N_JOB, index), owner.job);
    snapshot_set(snapshot, key_at(FACT_OWNER_N_JOB_STATE, index), state_of_job(owner, job));
}

void observe_owners(struct snapshot *snapshot, const char *job, struct pids processes)
{
    worker_step(snapshot, "finding the owners of the processes on the GPUs");
    int count = 0;
    FOR_EACH (pid, processes) {
        struct owner owner = owner_of(*pid);
        if (owner.task.state)
            record_owner(snapshot, count++, owner, job);
        if (!*job || !is_of_jobs_user(owner) || snapshot_get(snapshot, FACT_ENDED_UID))
            continue;
        snapshot_set_number(snapshot, FACT_ENDED_UID, owner.task.user);
        snapshot_set_number(snapshot, FACT_ENDED_OTHER_JOBS,
                            squeue_other_jobs(owner.task.user, job));
    }
    long long start = *job ? squeue_job_start(job) : -1;
    if (start > 0)
        snapshot_set_number(snapshot, FACT_ENDED_START_TIME, start);
}
