/* Whether each thread, process and job made progress, and what the others wait for. */
#ifndef TRIAGE_MODEL_PROGRESS_H
#define TRIAGE_MODEL_PROGRESS_H

#include "watched.h"

struct watched_jobs jobs_with_progress(const struct machine *m);
/* The highest share that it had of any GPU, or NOT_KNOWN. */
int process_gpu_busy(const struct watched_process *process);
bool process_is_stopped(const struct watched_process *process);
/* On a GPU where other jobs run kernels too, nothing shows whose kernels do the work. */
bool process_may_compute_unseen(const struct watched_process *process);

#endif
