#include "job-finding.h"

#include "catalog/causes.h"
#include "triage/model/doing.h"

#include <sys/param.h>

/* For how long the job was seen without progress. */
static long long seconds_still(const struct machine *m)
{
    long long earlier = fact_int(m, FACT_PS_EARLIER_MS);
    return (MAX(earlier, 0) + MAX(fact_int(m, FACT_PS_ASKED_MS), 0) + 500) / 1000;
}

static const char *short_duration(long long seconds)
{
    return seconds < LONG_STILL_SECONDS ? text_format("%lld s", seconds) : text_duration(seconds);
}

struct finding *report_stuck(const struct job_case *job_case, enum cause cause, bool is_proved,
                             const char *clause, ...)
{
    va_list arguments;
    va_start(arguments, clause);
    const char *what = text_vformat(clause, arguments), *name = job_case->job->name;
    va_end(arguments);
    long long seconds = seconds_still(job_case->m);
    bool is_stuck = is_proved || seconds >= LONG_STILL_SECONDS;
    bool is_over = *fact_text(job_case->m, FACT_RUN_STATUS);
    struct finding *f =
        finding_add(job_case->findings, cause, subject_job(name), "%s",
                    is_stuck ? text_format("%s %s stuck: %s", name, is_over ? "was" : "is", what)
                             : text_format("no progress was seen in %s in %s: %s",
                                           short_duration(seconds), name, what));
    f->severity = is_stuck ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (is_stuck)
        finding_evidence(f, "no progress was seen in %s", short_duration(seconds));
    return f;
}

struct finding *report_idle(const struct job_case *job_case, enum cause cause, const char *clause,
                            ...)
{
    va_list arguments;
    va_start(arguments, clause);
    const char *why = text_vformat(clause, arguments);
    va_end(arguments);
    const struct watched_job *job = job_case->job;
    struct finding *f =
        finding_add(job_case->findings, cause, subject_job(job->name), "%s %s: %s", job->name,
                    job->rows.items[0]->has_gpu ? "leaves its GPU idle" : "uses no GPU", why);
    finding_fix(f, "%s", cause_entry(cause)->fix);
    return f;
}

void add_gpu_evidence(const struct watched_process *process, struct finding *f)
{
    FOR_EACH (share, process->shares)
        if (share->busy == 0)
            finding_evidence(f, "%s was not seen to run a kernel on GPU %d", process_label(process),
                             share->gpu);
        else if (share->busy > 0)
            finding_evidence(
                f, "%s keeps GPU %d busy for %d%% of the time%s%s", process_label(process),
                share->gpu, share->busy,
                share->moves_data || share->may_move_data
                    ? ""
                    : ", without reading or writing GPU memory",
                share->milliwatts > 0 ? text_format(", at %lld W", share->milliwatts / 1000) : "");
}
