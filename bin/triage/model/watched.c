#include "watched.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Kernels that only wait drew a fifth of an H200's limit. A small card's floor is higher. */
enum { WORKING_POWER_PERCENT = 60 };
/* NVML takes only a few samples a second, so the shares add up only roughly. */
enum { SAMPLING_ERROR_PERCENT = 25 };

bool has_watched_jobs(const struct machine *m)
{
    return *fact_text(m, FACT_PS_ASKED_MS);
}

const char *process_text(const struct machine *m, const struct watched_process *process,
                         struct key field)
{
    return fact_text(m, key_at(field, process->index));
}

long long process_number(const struct machine *m, const struct watched_process *process,
                         struct key field)
{
    return fact_number(m, key_at(field, process->index));
}

static struct key nested(struct key field, int outer, int inner)
{
    return key_at(key_at(field, inner), outer);
}

static struct watched_thread read_thread(const struct machine *m, int process, int index)
{
#define TEXT(field) fact_text(m, nested(FACT_PS_PROCESS_N_THREAD_N_##field, process, index))
#define NUMBER(field) fact_number(m, nested(FACT_PS_PROCESS_N_THREAD_N_##field, process, index))
    return (struct watched_thread){.id = NUMBER(ID),
                                   .name = TEXT(NAME),
                                   .call = TEXT(CALL),
                                   .file = TEXT(FILE),
                                   .channel = TEXT(CHANNEL),
                                   .native_problem = TEXT(NATIVE_PROBLEM),
                                   .state = *TEXT(STATE),
                                   .cpu_percent = percent_of_look(m, NUMBER(CPU_MS)),
                                   .queued_percent = percent_of_look(m, NUMBER(QUEUED_MS)),
                                   .python = text_split(TEXT(PYTHON), "\n"),
                                   .native = text_split(TEXT(NATIVE), "\n"),
                                   .samples = NUMBER(SAMPLES),
                                   .elsewhere = NUMBER(ELSEWHERE),
                                   .written = NUMBER(WRITTEN),
                                   .sleeps = NUMBER(SLEEPS),
                                   .has_moved = NUMBER(MOVED) == 1};
#undef TEXT
#undef NUMBER
}

/* Kernels that only wait neither use the GPU's memory nor draw much power. */
static bool gpu_computes(const struct machine *m, int gpu)
{
    long long power = fact_int(m, key_at(FACT_PS_GPU_N_POWER_MW, gpu)),
              limit = fact_int(m, key_at(FACT_PS_GPU_N_POWER_LIMIT_MW, gpu));
    return fact_int(m, key_at(FACT_PS_GPU_N_MEMORY_BUSY, gpu)) > 0 ||
           (limit > 0 && power * 100 >= limit * WORKING_POWER_PERCENT);
}

static bool is_among(struct watched_processes processes, long long pid)
{
    FOR_EACH (process, processes)
        if ((*process)->pid == pid)
            return true;
    return false;
}

static int count_with_gpu(struct watched_processes processes)
{
    int count = 0;
    FOR_EACH (process, processes)
        count += (*process)->has_gpu;
    return count;
}

/* If NVML does not list the job's processes by their ids, only their number can be compared. */
static bool lists_more_than(const struct machine *m, const struct watched_job *job, int gpu)
{
    int own = count_with_gpu(job->rows) + count_with_gpu(job->helpers);
    return *fact_text(m, nested(FACT_PS_GPU_N_PROCESS_N_PID, gpu, own));
}

static bool others_run_kernels(const struct machine *m, const struct watched_job *job, int gpu)
{
    bool has_others = false;
    long long unaccounted = fact_int(m, key_at(FACT_PS_GPU_N_BUSY, gpu));
    for (int place = 0; *fact_text(m, nested(FACT_PS_GPU_N_PROCESS_N_PID, gpu, place)); place++) {
        long long pid = fact_number(m, nested(FACT_PS_GPU_N_PROCESS_N_PID, gpu, place));
        int busy = fact_int(m, nested(FACT_PS_GPU_N_PROCESS_N_BUSY, gpu, place));
        if (is_among(job->rows, pid) || is_among(job->helpers, pid))
            unaccounted -= busy;
        else if (busy != 0)
            return true;
        else
            has_others = true;
    }
    return has_others && unaccounted > SAMPLING_ERROR_PERCENT;
}

/*
 * NVML also gives each process's memory traffic, but that is only the GPU's traffic times the
 * process's share of the time. A kernel that hangs beside a busy job would seem to work.
 */
static struct gpu_share share_of(const struct machine *m, const struct watched_job *job, int gpu,
                                 int place)
{
    struct gpu_share share = {gpu, NOT_KNOWN, NOT_KNOWN,
                              .gpu_busy = fact_int(m, key_at(FACT_PS_GPU_N_BUSY, gpu)),
                              .milliwatts = fact_int(m, key_at(FACT_PS_GPU_N_POWER_MW, gpu))};
    if (place >= 0) {
        share.memory = fact_number(m, nested(FACT_PS_GPU_N_PROCESS_N_MEMORY, gpu, place));
        share.busy = fact_int(m, nested(FACT_PS_GPU_N_PROCESS_N_BUSY, gpu, place));
    }
    bool is_alone = !*fact_text(m, nested(FACT_PS_GPU_N_PROCESS_N_PID, gpu, 1));
    if (is_alone || share.busy == NOT_KNOWN)
        share.busy = share.gpu_busy;
    bool is_shared = place < 0 ? lists_more_than(m, job, gpu) : others_run_kernels(m, job, gpu);
    share.moves_data = gpu_computes(m, gpu) && !is_shared && share.busy > 0;
    share.may_move_data = gpu_computes(m, gpu) && is_shared;
    return share;
}

static void read_shares(const struct machine *m, const struct watched_job *job,
                        struct watched_process *process)
{
    int gpus = snapshot_count(m->snapshot, FACT_PS_GPU_N_ANSWERS);
    for (int gpu = 0; gpu < gpus; gpu++)
        for (int place = 0; *fact_text(m, nested(FACT_PS_GPU_N_PROCESS_N_PID, gpu, place)); place++)
            if (fact_number(m, nested(FACT_PS_GPU_N_PROCESS_N_PID, gpu, place)) == process->pid)
                ARRAY_ADD(process->shares, share_of(m, job, gpu, place));
    /* In a container NVML may give the host's ids, so only a single GPU is known to be the one. */
    if (!process->shares.count && process->has_gpu && gpus == 1)
        ARRAY_ADD(process->shares, share_of(m, job, 0, NOT_KNOWN));
}

static struct watched_process *read_process(const struct machine *m, int index)
{
    struct watched_process *p = pool_alloc(sizeof *p);
    p->index = index;
    p->pid = process_number(m, p, FACT_PS_PROCESS_N_PID);
    p->inner_pid = process_number(m, p, FACT_PS_PROCESS_N_INNER_PID);
    p->parent = process_number(m, p, FACT_PS_PROCESS_N_PARENT);
    p->rank = process_number(m, p, FACT_PS_PROCESS_N_RANK);
    p->name = process_text(m, p, FACT_PS_PROCESS_N_NAME);
    p->user = process_text(m, p, FACT_PS_PROCESS_N_USER);
    p->is_helper = process_number(m, p, FACT_PS_PROCESS_N_IS_HELPER) == 1;
    p->has_gpu = process_number(m, p, FACT_PS_PROCESS_N_HAS_GPU) == 1;
    p->has_ended = *process_text(m, p, FACT_PS_PROCESS_N_ENDED);
    p->refusal = process_text(m, p, FACT_PS_PROCESS_N_REFUSAL);
    for (int i = 0; i == 0 || *fact_text(m, nested(FACT_PS_PROCESS_N_THREAD_N_ID, index, i)); i++)
        ARRAY_ADD(p->threads, read_thread(m, index, i));
    return p;
}

static struct remote_ranks read_ranks(const struct machine *m, const struct watched_job *job,
                                      struct key field)
{
    struct remote_ranks ranks = {0};
    FOR_EACH (line, text_split(fact_text(m, key_at(field, job->index)), "\n")) {
        struct remote_rank rank = {0};
        char host[64], operation[32];
        if (sscanf(*line, "%lld %lld %63s %31s %lld %lld", &rank.rank, &rank.pid, host, operation,
                   &rank.count, &rank.most) != 6)
            continue;
        rank.host = text_copy(host);
        rank.operation = text_copy(operation);
        /* A process on another host may have the same id, but then not the same rank too. */
        FOR_EACH (row, job->rows)
            if ((*row)->inner_pid == rank.pid && ((*row)->rank == rank.rank || (*row)->rank < 0 ||
                                                  job->ranks == (long long)job->rows.count))
                rank.process = *row;
        ARRAY_ADD(ranks, rank);
    }
    return ranks;
}

static int compare_rows(const void *one, const void *other)
{
    const struct watched_process *a = *(struct watched_process *const *)one,
                                 *b = *(struct watched_process *const *)other;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->pid > b->pid) - (a->pid < b->pid);
}

static void describe_job(const struct machine *m, struct watched_job *job)
{
    FOR_EACH (row, job->rows)
        read_shares(m, job, *row);
    FOR_EACH (helper, job->helpers)
        read_shares(m, job, *helper);
    const struct watched_process *first = job->rows.items[0];
    job->slurm_job = process_text(m, first, FACT_PS_PROCESS_N_SLURM_JOB);
    job->container = process_text(m, first, FACT_PS_PROCESS_N_CONTAINER);
    job->ranks = process_number(m, first, FACT_PS_PROCESS_N_RANKS);
    job->local_ranks = process_number(m, first, FACT_PS_PROCESS_N_LOCAL_RANKS);
    /* A launcher such as multiprocessing.spawn sets no variables. */
    struct remote_ranks known = read_ranks(m, job, FACT_PS_JOB_N_RAS_RANKS);
    FOR_EACH (rank, known)
        if (rank->process && rank->process->rank < 0 && job->rows.count > 1)
            rank->process->rank = rank->rank;
    qsort(job->rows.items, job->rows.count, sizeof(struct watched_process *), compare_rows);
    job->behind = read_ranks(m, job, FACT_PS_JOB_N_RAS_BEHIND);
    job->missing = read_ranks(m, job, FACT_PS_JOB_N_RAS_MISSING);
}

static const char *name_of(const struct watched_job *job, struct watched_jobs all)
{
    int namesakes = 0;
    FOR_EACH (other, all)
        namesakes += text_equals(other->slurm_job, job->slurm_job);
    long long pid = job->rows.items[0]->pid;
    if (*job->slurm_job)
        return namesakes > 1 ? text_format("process %lld of job %s", pid, job->slurm_job)
                             : text_format("job %s", job->slurm_job);
    return text_format(job->rows.count > 1 ? "the job of process %lld" : "process %lld", pid);
}

struct watched_jobs watched_jobs_read(const struct machine *m)
{
    struct watched_jobs all = {0}, jobs = {0};
    for (int i = 0, count = snapshot_count(m->snapshot, FACT_PS_PROCESS_N_PID); i < count; i++) {
        struct watched_process *process = read_process(m, i);
        long long index = process_number(m, process, FACT_PS_PROCESS_N_JOB);
        if (index == (long long)all.count)
            ARRAY_ADD(all, {.index = (int)index});
        if (index < 0 || index >= (long long)all.count)
            continue;
        if (process->is_helper)
            ARRAY_ADD(all.items[index].helpers, process);
        else
            ARRAY_ADD(all.items[index].rows, process);
    }
    FOR_EACH (job, all)
        if (job->rows.count)
            ARRAY_ADD(jobs, *job);
    FOR_EACH (job, jobs)
        describe_job(m, job);
    FOR_EACH (job, jobs)
        job->name = name_of(job, jobs);
    return jobs;
}

int percent_of_look(const struct machine *m, long long milliseconds)
{
    long long watched = MAX(fact_int(m, FACT_PS_WATCHED_MS), 1);
    return (int)MIN(MIN(MAX(milliseconds, 0), 1LL << 40) * 100 / watched, 1 << 20);
}
