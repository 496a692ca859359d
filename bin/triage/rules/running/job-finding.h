/* What the findings about a running job have in common. */
#ifndef TRIAGE_RULES_RUNNING_JOB_FINDING_H
#define TRIAGE_RULES_RUNNING_JOB_FINDING_H

#include "diagnose/finding.h"
#include "triage/model/watched.h"

/* Without other evidence, a job is called stuck only after it has stood still for so long. */
enum { LONG_STILL_SECONDS = 120 };

struct job_case {
    const struct machine *m;
    const struct watched_job *job;
    struct findings *findings;
};

/* The clause says on what. If it is not proved, a short look claims only that it saw no progress.
 */
struct finding *report_stuck(const struct job_case *job_case, enum cause cause, bool is_proved,
                             const char *clause, ...) PRINTF_LIKE(4);
struct finding *report_idle(const struct job_case *job_case, enum cause cause, const char *clause,
                            ...) PRINTF_LIKE(3);
void add_gpu_evidence(const struct watched_process *process, struct finding *f);

#endif
