/* Gives each watched job at most one finding. A job without any is working. */
#include "catalog/causes.h"
#include "ranks.h"
#include "triage/model/doing.h"
#include "triage/model/progress.h"
#include "triage/rules/job/failure.h"
#include "triage/rules/list.h"

#include <string.h>
#include <sys/param.h>

/* In percent of the time: a GPU that is in use, and a thread that lacks a core. */
enum { GPU_IN_USE = 50, SHORT_OF_CORES = 30 };

static struct finding *judge_stopped(const struct job_case *job_case)
{
    struct watched_processes stopped = {0};
    struct strings pids = {0};
    FOR_EACH (row, job_case->job->rows) {
        if (!process_is_stopped(*row))
            continue;
        ARRAY_ADD(stopped, *row);
        strings_add(&pids, "%lld", (*row)->pid);
    }
    if (!stopped.count)
        return NULL;
    struct finding *f =
        report_stuck(job_case, CAUSE_PROCESS_STOPPED, true, "%s %s",
                     job_case->job->rows.count > 1 ? process_label(stopped.items[0]) : "it",
                     process_doing(job_case->job, stopped.items[0]));
    if (stopped.items[0]->threads.items->state == 'T')
        finding_fix(f, "Unless Slurm or you suspended it on purpose, continue it: kill -CONT %s",
                    text_join(pids, " "));
    return f;
}

static enum cause cause_of_wait(const struct watched_process *process)
{
    switch (process->wait) {
    case WAIT_FOR_DRIVER:
        return CAUSE_STUCK_IN_DRIVER;
    case WAIT_FOR_STORAGE:
        return CAUSE_STUCK_IN_STORAGE;
    case WAIT_FOR_GPU:
        return process->shares.count && process->shares.items->gpu_busy == 0
                   ? CAUSE_NO_PROGRESS
                   : CAUSE_KERNEL_DOES_NOT_END;
    case WAIT_FOR_LOADER:
        return CAUSE_LOADER_STUCK;
    case WAIT_FOR_LOCK:
        return CAUSE_WAITS_FOR_LOCK;
    case WAIT_FOR_INPUT:
    case WAIT_FOR_OUTPUT:
        return CAUSE_WAITS_FOR_PIPE;
    default:
        return CAUSE_NO_PROGRESS;
    }
}

/* A helper that cannot be woken holds up whoever waits for it. The catalogue orders the rest. */
static const struct watched_process *most_telling(const struct watched_job *job)
{
    const struct watched_process *best = job->rows.items[0];
    FOR_EACH (row, job->rows)
        best = best->has_ended || (!(*row)->has_ended && cause_of_wait(*row) < cause_of_wait(best))
                   ? *row
                   : best;
    FOR_EACH (helper, job->helpers)
        best = (*helper)->lead->state == 'D' && best->lead->state != 'D' ? *helper : best;
    return best;
}

static void add_wait_evidence(const struct job_case *job_case,
                              const struct watched_process *process, struct finding *f)
{
    const struct machine *m = job_case->m;
    const struct watched_thread *lead = process->lead;
    if (lead->state == 'D')
        finding_evidence(f, "its thread %lld cannot be woken%s%s", lead->id,
                         *lead->channel ? ", and is in the Linux kernel function " : "",
                         lead->channel);
    if (*lead->file)
        finding_evidence(f, "the file is %s", lead->file);
    if (*process_text(m, process, FACT_PS_PROCESS_N_LOCK_HOLDER))
        finding_evidence(f, "process %s holds the lock",
                         process_text(m, process, FACT_PS_PROCESS_N_LOCK_HOLDER));
    add_gpu_evidence(process, f);
    if (process->wait == WAIT_FOR_GPU && *process_text(m, process, FACT_PS_PROCESS_N_LAST_KERNEL))
        finding_evidence(f, "the last kernel that it launched is %s",
                         process_text(m, process, FACT_PS_PROCESS_N_LAST_KERNEL));
    FOR_EACH (helper, job_case->job->helpers)
        if ((process->wait == WAIT_FOR_LOADER || process->wait == WAIT_FOR_CHILD) &&
            (*helper)->parent == process->pid && f->evidence.count < MOST_FIX_LINES)
            finding_evidence(f, "its child %lld (%s) %s", (*helper)->pid, (*helper)->name,
                             process_doing(job_case->job, *helper));
}

static struct finding *judge_still(const struct job_case *job_case)
{
    const struct watched_job *job = job_case->job;
    const struct watched_process *process = most_telling(job);
    if (process->has_ended)
        return NULL;
    bool is_prompt = process->wait != WAIT_FOR_OUTPUT &&
                     text_starts_with(process->lead->file, "/dev/pts/") && !process->lead->advice;
    if ((process->wait == WAIT_FOR_REQUEST || is_prompt) &&
        !*fact_text(job_case->m, FACT_RUN_STALL_SECONDS))
        return report_idle(job_case, CAUSE_HOLDS_IDLE_GPU, "it %s", process_doing(job, process));
    struct finding *f =
        report_stuck(job_case, cause_of_wait(process), false, "%s %s",
                     job->rows.count > 1 || process->is_helper ? process_label(process) : "it",
                     process_doing(job, process));
    add_wait_evidence(job_case, process, f);
    if (process->lead->advice)
        finding_fix(f, "%s", process->lead->advice);
    else if (*process_text(job_case->m, process, FACT_PS_PROCESS_N_LOCK_HOLDER))
        finding_fix(f,
                    "Wait for the process that holds the lock, or look at it with cuda-triage ps.");
    return f;
}

static int most_queued(const struct watched_job *job)
{
    int most = 0;
    FOR_EACH (row, job->rows)
        most = MAX(most, (*row)->lead->queued_percent);
    FOR_EACH (helper, job->helpers)
        most = MAX(most, (*helper)->lead->queued_percent);
    return most;
}

static struct finding *report_idle_gpu(const struct job_case *job_case,
                                       const struct watched_process *process)
{
    const struct watched_job *job = job_case->job;
    const char *doing = process_doing(job, process);
    if (process->wait == WAIT_FOR_COMPILER ||
        (process->busy_helper && process->busy_helper->wait == WAIT_FOR_COMPILER))
        return report_idle(job_case, CAUSE_COMPILING, "it %s", doing);
    if (!process->has_gpu)
        return NULL;
    if (most_queued(job) >= SHORT_OF_CORES && process->wait != WAIT_FOR_CHECKPOINT) {
        struct finding *f = report_idle(job_case, CAUSE_STARVED_BY_CPU, "it has too few CPU cores");
        finding_evidence(f, "a thread waits for a CPU core for %d%% of the time",
                         MIN(most_queued(job), 100));
        long long cores = process_number(job_case->m, process, FACT_PS_PROCESS_N_CORES);
        if (cores > 0)
            finding_evidence(f, "%s %s, and may run on %lld core%s", process_label(process), doing,
                             cores, text_plural(cores));
        return f;
    }
    return report_idle(
        job_case, process->wait == WAIT_FOR_LOADER ? CAUSE_STARVED_BY_INPUT : CAUSE_WORKS_ON_CPU,
        "it %s", doing);
}

static struct finding *judge_working(const struct job_case *job_case)
{
    const struct watched_process *process = job_case->job->rows.items[0];
    FOR_EACH (row, job_case->job->rows) {
        int busy = process_gpu_busy(*row);
        const struct gpu_share *share = (*row)->shares.items;
        bool shares_full_gpu =
            busy > 0 && share->gpu_busy >= GPU_IN_USE &&
            ((*row)->wait == WAIT_FOR_GPU || share->moves_data || share->may_move_data);
        if (busy >= GPU_IN_USE || shares_full_gpu || ((*row)->has_gpu && busy == NOT_KNOWN))
            return NULL;
        process = (*row)->works && !process->works ? *row : process;
    }
    struct finding *f =
        process->works && process->wait != WAIT_FOR_GPU ? report_idle_gpu(job_case, process) : NULL;
    if (f)
        add_gpu_evidence(process, f);
    return f;
}

static bool has_unwakeable_row(const struct watched_job *job)
{
    FOR_EACH (row, job->rows)
        if ((*row)->lead->state == 'D')
            return true;
    return false;
}

static struct finding *judge_running(const struct job_case *job_case)
{
    const struct watched_job *job = job_case->job;
    if (job->is_unreadable && !has_unwakeable_row(job))
        return judge_wait_for_lost_rank(job_case);
    struct finding *f = judge_waiting_ranks(job_case);
    if (f)
        return f;
    return job->works ? judge_working(job_case) : judge_still(job_case);
}

static void judge_job(const struct job_case *job_case)
{
    struct finding *f = judge_stopped(job_case) ?: judge_running(job_case);
    if (f && !f->fix.count)
        finding_fix(f, "%s", cause_entry(f->cause)->fix);
}

void judge_jobs(const struct machine *m, struct findings *findings)
{
    FOR_EACH (job, jobs_with_progress(m))
        judge_job(&(struct job_case){m, job, findings});
}

/* Of the machine's findings, only a fault that can stop a running job belongs beside those of jobs.
 */
void keep_to_the_jobs(const struct machine *m, struct findings *findings)
{
    bool is_about_jobs = has_watched_jobs(m) || *fact_text(m, FACT_RUN_STATUS);
    if (!is_about_jobs || (m->is_of_a_run && failure_read(m).outcome != OUTCOME_UNRELATED))
        return;
    FOR_EACH_FINDING (f, findings) {
        bool is_fatal = f->severity == SEVERITY_ERROR &&
                        (cause_is_broken_hardware(f->cause) || f->cause == CAUSE_DRIVER_HUNG);
        if (f->subject.kind != SUBJECT_JOB && !is_fatal && f->cause != CAUSE_GPU_THROTTLED)
            f->severity = SEVERITY_NOTE;
    }
}
