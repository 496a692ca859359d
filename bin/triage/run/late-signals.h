/* Signals that arrive after the command has ended. */
#ifndef TRIAGE_RUN_LATE_SIGNALS_H
#define TRIAGE_RUN_LATE_SIGNALS_H

#include <signal.h>

/*
 * Drops the pending signals and restores the caller's mask. A request to end is ignored for a
 * moment longer, so that the diagnosis is not lost. Uses SIGALRM.
 */
void late_signals_release(const sigset_t *taken, sigset_t callers_mask);

#endif
