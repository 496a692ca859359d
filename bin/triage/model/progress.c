#include "progress.h"

#include <sys/param.h>

/* In percent of a core. A helper needs more, since loggers and monitors are among them. */
enum { WORKING_THREAD = 5, WORKING_HELPER = 15, SPINNING = 25 };
/* A kernel that does not end leaves the GPU no pause at all. */
enum { UNBROKEN_USE = 99 };
/* Heartbeats and monitors stay below these, each second. They read more than they write. */
enum { TELLING_BYTES = 256 << 10, TELLING_WRITTEN_BYTES = 16 << 10, TELLING_WAKES = 3 };

static long long each_second(const struct machine *m, long long count)
{
    return count / MAX(fact_int(m, FACT_PS_WATCHED_MS) / 1000, 1);
}

int process_gpu_busy(const struct watched_process *process)
{
    int busy = NOT_KNOWN;
    FOR_EACH (share, process->shares)
        busy = MAX(busy, share->busy);
    return busy;
}

bool process_is_stopped(const struct watched_process *process)
{
    return process->threads.items->state == 'T' || process->threads.items->state == 't';
}

bool process_may_compute_unseen(const struct watched_process *process)
{
    /* NVML takes few samples, and can miss a process that has a small share of the GPU. */
    bool awaits_kernels = process->wait == WAIT_FOR_GPU || process->wait == WAIT_FOR_COLLECTIVE;
    FOR_EACH (share, process->shares)
        if (share->may_move_data && (share->busy > 0 || awaits_kernels) && !process->works)
            return true;
    return false;
}

static bool has_unbroken_kernel(const struct watched_process *process)
{
    FOR_EACH (share, process->shares)
        if (share->gpu_busy >= UNBROKEN_USE && share->busy > 0)
            return true;
    return false;
}

/* These waits may take a whole core. */
static bool may_spin(enum wait_for wait)
{
    return wait == WAIT_FOR_GPU || wait == WAIT_FOR_COLLECTIVE || wait == WAIT_FOR_CONNECTING ||
           wait == WAIT_FOR_RENDEZVOUS || wait == WAIT_FOR_HELPER;
}

static void classify(const struct watched_process *process, struct watched_thread *thread)
{
    bool is_main = thread == process->threads.items;
    const struct wait_entry *entry = wait_find(&(struct thread_signs){
        thread->python, thread->native, is_main ? process->name : "", is_main ? "" : thread->name,
        thread->call, thread->state == 'D' ? thread->channel : "",
        !is_main && !thread->python.count});
    thread->wait = entry ? entry->kind : WAIT_FOR_NONE;
    thread->advice = entry ? entry->advice : NULL;
    if (thread->state == 'D' && thread->wait != WAIT_FOR_DRIVER)
        thread->wait = thread->wait == WAIT_FOR_GPU || text_starts_with(thread->file, "/dev/nvidia")
                           ? WAIT_FOR_DRIVER
                           : WAIT_FOR_STORAGE;
    /* Without its native stack, this is how a wait for the GPU looks. */
    bool spins_in_place = thread->cpu_percent >= SPINNING && thread->elsewhere == 0;
    if (thread->wait == WAIT_FOR_NONE && thread->native.count < 2 && spins_in_place &&
        has_unbroken_kernel(process))
        thread->wait = WAIT_FOR_GPU;
}

/* Linux does not count what a socket receives, but each arrival wakes the thread. */
static bool moves_data(const struct machine *m, const struct watched_thread *thread)
{
    return (thread->wait == WAIT_FOR_INPUT && each_second(m, thread->sleeps) >= TELLING_WAKES) ||
           each_second(m, thread->written) >= TELLING_WRITTEN_BYTES;
}

static bool thread_works(const struct machine *m, const struct watched_process *process,
                         const struct watched_thread *thread)
{
    const struct watched_thread *main = process->threads.items;
    if (thread->wait == WAIT_FOR_GPU || thread->wait == WAIT_FOR_COLLECTIVE)
        return thread->has_moved || thread->elsewhere > 0;
    /* A slow loop may use no CPU to speak of, but it prints. */
    bool prints = thread->written > 0 && (thread == main || main->wait == WAIT_FOR_CHILD);
    /* A server that polls for its next request never sleeps. */
    bool polls = thread->wait == WAIT_FOR_REQUEST && each_second(m, thread->sleeps) < TELLING_WAKES;
    return !may_spin(thread->wait) &&
           ((thread->cpu_percent >= WORKING_THREAD && !polls) || prints || moves_data(m, thread));
}

static bool is_telling(enum wait_for wait)
{
    return (may_spin(wait) && wait != WAIT_FOR_HELPER) || wait == WAIT_FOR_DRIVER ||
           wait == WAIT_FOR_STORAGE;
}

/* The main thread may only wait for the one that matters, as for autograd's in a backward pass. */
static const struct watched_thread *lead_of(const struct watched_process *process)
{
    const struct watched_thread *main = process->threads.items, *lead = main;
    if (main->works || is_telling(main->wait) || main->wait == WAIT_FOR_LOADER ||
        main->wait == WAIT_FOR_COMPILER)
        return main;
    FOR_EACH (thread, process->threads)
        if (is_telling(thread->wait) ||
            (thread->works && !is_telling(lead->wait) && thread->cpu_percent > lead->cpu_percent))
            lead = thread;
    return lead;
}

static bool gpu_works(const struct machine *m, const struct watched_process *process)
{
    long long launches = process_number(m, process, FACT_PS_PROCESS_N_LAUNCHES);
    FOR_EACH (share, process->shares) {
        bool has_pauses = share->busy > 0 && share->gpu_busy < UNBROKEN_USE &&
                          process->wait == WAIT_FOR_GPU && launches != 0;
        if (share->moves_data || has_pauses)
            return true;
    }
    return launches > 0;
}

/* A monitor's thread may run short commands beside a main thread that is locked out. */
static bool has_busy_children(const struct machine *m, const struct watched_process *process)
{
    bool awaits_them = process->wait != WAIT_FOR_LOCK && process->wait != WAIT_FOR_LOADER;
    FOR_EACH (thread, process->threads)
        awaits_them |= thread->wait == WAIT_FOR_CHILD;
    return awaits_them &&
           percent_of_look(m, process_number(m, process, FACT_PS_PROCESS_N_CHILDREN_CPU_MS)) >=
               WORKING_THREAD;
}

/* These ended during the look, or are too many to be recorded. */
static bool has_other_busy_threads(const struct machine *m, const struct watched_process *process)
{
    int percent = percent_of_look(m, process_number(m, process, FACT_PS_PROCESS_N_CPU_MS));
    FOR_EACH (thread, process->threads)
        percent -= thread->cpu_percent;
    return percent >= WORKING_HELPER;
}

static bool reads_or_writes_much(const struct machine *m, const struct watched_process *process)
{
    return each_second(m, process_number(m, process, FACT_PS_PROCESS_N_BYTES)) >= TELLING_BYTES;
}

static void judge_process(const struct machine *m, struct watched_process *process)
{
    FOR_EACH (thread, process->threads) {
        classify(process, thread);
        thread->works = thread_works(m, process, thread);
    }
    process->lead = lead_of(process);
    process->wait = process->lead->wait;
    /* NCCL's own threads spin while a collective waits, and may have no name or stack to show it.
     */
    bool waits_for_others =
        (process->wait == WAIT_FOR_GPU || process->wait == WAIT_FOR_COLLECTIVE) &&
        has_unbroken_kernel(process);
    FOR_EACH (thread, process->threads)
        process->works |= thread->works && (thread == process->lead || thread->python.count ||
                                            thread->native.count > 1 || !waits_for_others);
    process->works |= gpu_works(m, process) ||
                      (!may_spin(process->wait) &&
                       (reads_or_writes_much(m, process) || has_busy_children(m, process) ||
                        has_other_busy_threads(m, process)));
    process->works &= !process_is_stopped(process);
}

static int computing_percent(const struct machine *m, const struct watched_process *helper)
{
    bool polls = may_spin(helper->wait) || (helper->wait == WAIT_FOR_REQUEST && !helper->works);
    return polls ? 0 : percent_of_look(m, process_number(m, helper, FACT_PS_PROCESS_N_CPU_MS));
}

/* A pool's workers share the work, so they are counted together. */
static bool helper_works(const struct machine *m, const struct watched_job *job,
                         const struct watched_process *helper)
{
    int together = 0;
    FOR_EACH (other, job->helpers)
        if ((*other)->parent == helper->parent && text_equals((*other)->name, helper->name))
            together += computing_percent(m, *other);
    return (computing_percent(m, helper) > 0 && together >= WORKING_HELPER) ||
           reads_or_writes_much(m, helper) || moves_data(m, helper->lead) ||
           has_busy_children(m, helper) || (helper->wait == WAIT_FOR_COMPILER && helper->works);
}

/* NULL for a launcher, or for what a script runs beside the program. */
static struct watched_process *row_above(const struct watched_job *job,
                                         const struct watched_process *helper)
{
    long long pid = helper->parent;
    for (size_t steps = 0; steps <= job->helpers.count; steps++) {
        FOR_EACH (row, job->rows)
            if ((*row)->pid == pid)
                return *row;
        long long parent = NOT_KNOWN;
        FOR_EACH (other, job->helpers)
            parent = (*other)->pid == pid ? (*other)->parent : parent;
        pid = parent;
    }
    return NULL;
}

static void credit_helper(const struct machine *m, struct watched_job *job,
                          const struct watched_process *helper)
{
    struct watched_process *row = row_above(job, helper);
    if (!helper_works(m, job, helper))
        return;
    if (!row) {
        job->works |= helper->wait != WAIT_FOR_CHILD && fact_int(m, FACT_PS_IS_OF_A_RUN) == 1 &&
                      !is_telling(job->rows.items[0]->wait);
    } else if (!may_spin(row->wait) && !process_is_stopped(row)) {
        row->works = true;
        row->busy_helper = row->busy_helper && row->busy_helper->wait == WAIT_FOR_COMPILER
                               ? row->busy_helper
                               : helper;
    }
}

static void judge_progress(const struct machine *m, struct watched_job *job)
{
    FOR_EACH (helper, job->helpers)
        judge_process(m, *helper);
    FOR_EACH (row, job->rows)
        judge_process(m, *row);
    FOR_EACH (helper, job->helpers)
        credit_helper(m, job, *helper);
    job->works |= fact_int(m, key_at(FACT_PS_JOB_N_RAS_MOVED, job->index)) == 1;
    bool waits_here = false;
    job->has_ended = true;
    FOR_EACH (row, job->rows) {
        /* One that ends during the look was not stuck. */
        job->works |=
            (*row)->works || text_equals(process_text(m, *row, FACT_PS_PROCESS_N_ENDED), "during");
        job->has_ended &= (*row)->has_ended;
        waits_here |= is_telling((*row)->wait);
        /* A wait for the GPU takes a whole core, so counters alone cannot tell it from work. */
        bool is_hidden = *(*row)->refusal && !process_is_stopped(*row) && !(*row)->has_ended;
        job->is_unreadable |= is_hidden && !gpu_works(m, *row);
        job->remote = (*row)->wait == WAIT_FOR_REMOTE ? *row : job->remote;
    }
    FOR_EACH (helper, job->helpers)
        if ((*helper)->wait == WAIT_FOR_REMOTE && !job->works && !waits_here)
            job->remote = *helper;
    FOR_EACH (row, job->rows)
        job->is_unreadable |= !job->works && process_may_compute_unseen(*row);
    job->is_unreadable |= job->remote || job->has_ended;
}

struct watched_jobs jobs_with_progress(const struct machine *m)
{
    struct watched_jobs jobs = watched_jobs_read(m);
    FOR_EACH (job, jobs)
        judge_progress(m, job);
    return jobs;
}
