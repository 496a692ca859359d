#include "jobs.h"

#include "catalog/causes.h"
#include "triage/model/progress.h"

const char *job_verdict_name(enum job_verdict verdict)
{
    static const char *const names[] = {"working", "idle", "no progress", "stuck", "not checked"};
    return names[verdict];
}

static enum job_verdict verdict_of(const struct watched_job *job, const struct findings *findings)
{
    FOR_EACH_FINDING (f, findings) {
        if (f->subject.kind != SUBJECT_JOB ||
            !text_equals(f->subject.name, text_printable(job->name)))
            continue;
        if (cause_is_in(f->cause, GROUP_JOB_IS_IDLE))
            return JOB_IDLE;
        return f->severity == SEVERITY_ERROR ? JOB_STUCK : JOB_NO_PROGRESS;
    }
    return job->works && !job->is_unreadable ? JOB_WORKING : JOB_NOT_CHECKED;
}

static void add_unchecked(struct strings *lines, const char *what, const char *why)
{
    const char *line = text_printable(text_format("%s: %s", what, why));
    if (*why && !strings_have(*lines, line))
        ARRAY_ADD(*lines, line);
}

static struct strings unchecked_of(const struct machine *m, const struct watched_job *job)
{
    struct strings lines = {0};
    if (job->has_ended)
        add_unchecked(&lines, "its work", "it has ended");
    if (job->remote)
        add_unchecked(&lines, "its work",
                      text_format("%s runs it elsewhere, as on another host or in a container",
                                  job->remote->name));
    FOR_EACH (row, job->rows) {
        add_unchecked(&lines, "its stacks", (*row)->refusal);
        if (*(*row)->refusal)
            continue;
        add_unchecked(&lines, "its Python stacks",
                      process_text(m, *row, FACT_PS_PROCESS_N_PYTHON_PROBLEM));
        add_unchecked(&lines, "its native stacks", job->works ? "" : (*row)->lead->native_problem);
        if (!job->works && process_may_compute_unseen(*row))
            add_unchecked(&lines, "its work",
                          "other processes use its GPU too, which hides whether its kernels "
                          "compute or only wait");
        if ((*row)->has_gpu && (!(*row)->shares.count || (*row)->shares.items->busy < 0))
            add_unchecked(&lines, "its use of the GPU",
                          "NVML does not tell it, as under MIG or in a container");
    }
    if (!job->works && (job->ranks > 1 || job->rows.count > 1))
        add_unchecked(&lines, "NCCL's RAS",
                      fact_text(m, key_at(FACT_PS_JOB_N_RAS_PROBLEM, job->index)));
    return lines;
}

static bool is_shown(const struct report_jobs *jobs, int gpu, long long pid)
{
    FOR_EACH (job, *jobs)
        FOR_EACH (row, job->watched.rows)
            FOR_EACH (share, (*row)->shares)
                if (share->gpu == gpu && ((*row)->pid == pid || share->memory == NOT_KNOWN))
                    return true;
    return false;
}

static void add_other_shares(const struct machine *m, struct report_jobs *jobs)
{
    for (int gpu = 0; gpu < snapshot_count(m->snapshot, FACT_PS_GPU_N_ANSWERS); gpu++) {
        for (int place = 0;; place++) {
            long long pid = fact_number(m, key_at(key_at(FACT_PS_GPU_N_PROCESS_N_PID, place), gpu));
            if (pid == NOT_KNOWN && place > 0)
                break;
            if (is_shown(jobs, gpu, pid))
                continue;
            ARRAY_ADD(jobs->other_pids, pid);
            ARRAY_ADD(jobs->other_shares,
                      {.gpu = gpu,
                       .memory = fact_number(
                           m, key_at(key_at(FACT_PS_GPU_N_PROCESS_N_MEMORY, place), gpu)),
                       .busy = fact_int(
                           m, pid == NOT_KNOWN
                                  ? key_at(FACT_PS_GPU_N_BUSY, gpu)
                                  : key_at(key_at(FACT_PS_GPU_N_PROCESS_N_BUSY, place), gpu))});
        }
    }
}

struct report_jobs describe_jobs(const struct machine *m, const struct findings *findings)
{
    struct report_jobs jobs = {.were_watched = has_watched_jobs(m),
                               .shows_all_stacks = fact_int(m, FACT_PS_ALL_STACKS) == 1,
                               .milliseconds = fact_number(m, FACT_PS_ASKED_MS),
                               .left_out = fact_number(m, FACT_PS_LEFT_OUT)};
    FOR_EACH (job, jobs_with_progress(m))
        ARRAY_ADD(jobs, {*job, verdict_of(job, findings), unchecked_of(m, job)});
    if (fact_int(m, FACT_PS_IS_NARROWED) != 1)
        add_other_shares(m, &jobs);
    return jobs;
}
