#include "ranks.h"

#include "triage/model/doing.h"
#include "triage/model/progress.h"

#include <stdint.h>

enum { MOST_SHOWN = 4, MOST_LOCAL_RANKS = 1024 };

struct sides {
    struct watched_processes waiting, elsewhere;
    bool is_certain; /* a stack or RAS shows that the wait is for a collective */
};

static bool is_behind(const struct watched_job *job, const struct watched_process *process)
{
    FOR_EACH (rank, job->behind)
        if (rank->process == process)
            return true;
    return false;
}

static bool waits_in(const struct watched_process *process, enum wait_for wait)
{
    return !process->works && !process->has_ended && process->wait == wait;
}

static struct sides sides_of(const struct job_case *job_case)
{
    const struct watched_job *job = job_case->job;
    bool has_ranks = job->ranks > 1 || job->behind.count || job->missing.count;
    long long collectives =
        fact_number(job_case->m, key_at(FACT_PS_JOB_N_RAS_COLLECTIVES, job->index));
    struct sides sides = {.is_certain = job->behind.count || job->missing.count};
    FOR_EACH (row, job->rows) {
        /* While another rank works, this one is more likely to compute too than to wait for it. */
        if (job->works && process_may_compute_unseen(*row))
            continue;
        bool is_certain =
            waits_in(*row, WAIT_FOR_COLLECTIVE) || waits_in(*row, WAIT_FOR_CONNECTING);
        sides.is_certain |= is_certain;
        if (is_certain || (has_ranks && collectives != 0 && waits_in(*row, WAIT_FOR_GPU)))
            ARRAY_ADD(sides.waiting, *row);
        else if (!(*row)->has_ended)
            ARRAY_ADD(sides.elsewhere, *row);
    }
    return sides;
}

static void add_places(const struct watched_job *job, struct finding *f)
{
    struct stack_groups groups = fold_stacks(job);
    for (size_t i = 0; i < groups.count && i < MOST_SHOWN; i++)
        finding_evidence(f, "%s: %s", processes_label(groups.items[i].processes),
                         process_doing(job, groups.items[i].processes.items[0]));
    for (size_t i = 0; i < job->behind.count && i < MOST_SHOWN; i++) {
        const struct remote_rank *rank = &job->behind.items[i];
        finding_evidence(
            f, "NCCL counts %lld of %s in rank %lld, and %lld in the rank that is furthest ahead",
            rank->count, operation_name(rank->operation), rank->rank, rank->most);
    }
}

static const char *remote_label(const struct remote_rank *rank)
{
    return rank->process
               ? process_label(rank->process)
               : text_format("rank %lld (process %lld on %s)", rank->rank, rank->pid, rank->host);
}

/* A node's ranks have numbers that follow each other. */
static const char *absent_ranks(const struct watched_job *job)
{
    ARRAY(long long) absent = {0};
    long long first = job->rows.items[0]->rank;
    if (first < 0 || job->local_ranks < 2 || job->local_ranks > MOST_LOCAL_RANKS ||
        first > INT32_MAX)
        return NULL;
    first -= first % job->local_ranks;
    size_t living = 0;
    FOR_EACH (row, job->rows)
        living += !(*row)->has_ended;
    for (long long rank = first; rank < first + job->local_ranks; rank++) {
        bool is_here = false;
        FOR_EACH (row, job->rows)
            is_here |= (*row)->rank == rank && !(*row)->has_ended;
        if (!is_here)
            ARRAY_ADD(absent, rank);
    }
    if ((long long)living >= job->local_ranks)
        return NULL;
    if (absent.count + living != (size_t)job->local_ranks)
        return "a rank on this node";
    return text_format("rank%s %s", text_plural((long long)absent.count),
                       number_ranges(absent.items, absent.count));
}

/* cuda-triage run may stand before each rank, and then sees only that one. */
static bool sees_launcher(const struct job_case *job_case)
{
    return fact_int(job_case->m, FACT_PS_IS_ONE_RANK) != 1;
}

static struct finding *judge_lost_rank(const struct job_case *job_case, struct sides sides)
{
    const struct watched_job *job = job_case->job;
    const char *absent = sees_launcher(job_case) ? absent_ranks(job) : NULL;
    FOR_EACH (row, job->rows)
        if (!absent && (*row)->has_ended)
            absent = process_label(*row);
    if (absent)
        return report_stuck(job_case, CAUSE_RANK_GONE, true,
                            "%s has ended, and %s still wait%s for it", absent,
                            processes_label(sides.waiting), sides.waiting.count == 1 ? "s" : "");
    if (job->missing.count)
        return report_stuck(job_case, CAUSE_RANK_GONE, true,
                            "%s has died, is stopped or cannot be reached",
                            remote_label(job->missing.items));
    return NULL;
}

static struct finding *judge_odd_ranks(const struct job_case *job_case, struct sides sides)
{
    const struct watched_job *job = job_case->job;
    const struct watched_process *odd = sides.elsewhere.items[0];
    FOR_EACH (row, sides.elsewhere)
        odd = (*row)->works || (!odd->works && is_behind(job, *row)) ? *row : odd;
    const char *waiters = processes_label(sides.waiting),
               *ending = sides.waiting.count == 1 ? "s" : "";
    if (odd->works)
        return report_idle(job_case, CAUSE_WAITS_FOR_BUSY_RANK, "%s wait%s for %s, which %s",
                           waiters, ending, process_label(odd), process_doing(job, odd));
    const char *collective =
        job->behind.count ? operation_name(job->behind.items->operation) : "collective";
    return report_stuck(job_case, CAUSE_RANK_NOT_JOINED,
                        sides.is_certain && !job->is_unreadable && odd->wait != WAIT_FOR_STORAGE,
                        "%s %s not joined the %s that %s %swait%s in",
                        processes_label(sides.elsewhere),
                        sides.elsewhere.count == 1 ? "has" : "have", collective, waiters,
                        sides.is_certain ? "" : "likely ", ending);
}

static struct finding *judge_all_waiting(const struct job_case *job_case, struct sides sides)
{
    const struct watched_job *job = job_case->job;
    FOR_EACH (rank, job->behind)
        if (!rank->process)
            return report_stuck(job_case, CAUSE_RANK_NOT_JOINED, false,
                                "%s has not joined the %s that the others wait in",
                                remote_label(rank), operation_name(rank->operation));
    if (job->behind.count)
        return report_stuck(
            job_case, CAUSE_RANK_NOT_JOINED,
            job->behind.count > 1 &&
                !text_equals(job->behind.items[0].operation,
                             job->behind.items[job->behind.count - 1].operation),
            "%s has not joined the %s that the others wait in, and waits in something else",
            remote_label(job->behind.items), operation_name(job->behind.items->operation));
    bool is_first =
        fact_number(job_case->m, key_at(FACT_PS_JOB_N_RAS_COLLECTIVES, job->index)) == 1;
    FOR_EACH (row, sides.waiting)
        is_first |= (*row)->wait == WAIT_FOR_CONNECTING;
    if (is_first)
        return report_stuck(job_case, CAUSE_FIRST_COLLECTIVE_STUCK, false,
                            "its first collective makes no progress");
    bool are_all_here = job->ranks <= (long long)job->rows.count;
    if (are_all_here && fold_stacks(job).count > 1 && sides.is_certain)
        return report_stuck(job_case, CAUSE_RANK_NOT_JOINED, false,
                            "its ranks wait for each other in different places");
    return report_stuck(job_case, CAUSE_COLLECTIVE_STUCK, false, "every rank%s waits %s",
                        are_all_here ? "" : " on this node",
                        sides.is_certain ? "in a collective"
                                         : "for the GPU, likely in a collective");
}

static struct finding *judge_rendezvous(const struct job_case *job_case)
{
    const struct watched_job *job = job_case->job;
    struct watched_processes arrived = {0};
    FOR_EACH (row, job->rows)
        if (waits_in(*row, WAIT_FOR_RENDEZVOUS))
            ARRAY_ADD(arrived, *row);
    if (!arrived.count || job->works)
        return NULL;
    struct finding *f = report_stuck(job_case, CAUSE_RENDEZVOUS_STUCK, false,
                                     "it waits for its other ranks to start");
    if (job->ranks > 0)
        finding_evidence(f, "%zu of its %lld ranks %s arrived on this node", arrived.count,
                         job->ranks, arrived.count == 1 ? "has" : "have");
    FOR_EACH (row, arrived)
        if (process_number(job_case->m, *row, FACT_PS_PROCESS_N_HAS_REACHED) == 0)
            finding_evidence(f, "nothing has answered at MASTER_ADDR and MASTER_PORT, %s",
                             process_text(job_case->m, *row, FACT_PS_PROCESS_N_RENDEZVOUS));
    return f;
}

/* With equal counts no collective is outstanding, so a rank that waits alone waits for a kernel. */
static bool waits_for_own_kernel(const struct job_case *job_case, struct sides sides)
{
    return !sides.is_certain && sides.elsewhere.count &&
           *fact_text(job_case->m, key_at(FACT_PS_JOB_N_RAS_MOVED, job_case->job->index));
}

static struct finding *with_evidence(const struct job_case *job_case, struct sides sides,
                                     struct finding *f)
{
    const struct watched_job *job = job_case->job;
    if (!f)
        return NULL;
    add_places(job, f);
    if (sides.waiting.count)
        add_gpu_evidence(sides.waiting.items[0], f);
    FOR_EACH (row, job->rows)
        if (*process_text(job_case->m, *row, FACT_PS_PROCESS_N_CONNECTING))
            finding_evidence(f, "%s gets no answer from %s", process_label(*row),
                             process_text(job_case->m, *row, FACT_PS_PROCESS_N_CONNECTING));
    return f;
}

struct finding *judge_waiting_ranks(const struct job_case *job_case)
{
    const struct watched_job *job = job_case->job;
    struct sides sides = sides_of(job_case);
    bool collectives_go_on =
        fact_int(job_case->m, key_at(FACT_PS_JOB_N_RAS_MOVED, job->index)) == 1;
    if (collectives_go_on || waits_for_own_kernel(job_case, sides))
        return NULL;
    struct finding *f = sides.waiting.count ? NULL : judge_rendezvous(job_case);
    if (sides.waiting.count && !job->works)
        f = judge_lost_rank(job_case, sides);
    if (sides.waiting.count && !f && sides.elsewhere.count)
        f = judge_odd_ranks(job_case, sides);
    else if (sides.waiting.count && !f && !job->works)
        f = judge_all_waiting(job_case, sides);
    return with_evidence(job_case, sides, f);
}

struct finding *judge_wait_for_lost_rank(const struct job_case *job_case)
{
    struct sides sides = sides_of(job_case);
    if (!sides.waiting.count || !sides.is_certain || job_case->job->works)
        return NULL;
    return with_evidence(job_case, sides, judge_lost_rank(job_case, sides));
}
