/* Ranks that wait for each other. */
#ifndef TRIAGE_RULES_RUNNING_RANKS_H
#define TRIAGE_RULES_RUNNING_RANKS_H

#include "job-finding.h"

/* NULL if no rank waits for another. */
struct finding *judge_waiting_ranks(const struct job_case *job_case);
/* The one hang that is certain even if the work of some ranks cannot be seen. */
struct finding *judge_wait_for_lost_rank(const struct job_case *job_case);

#endif
