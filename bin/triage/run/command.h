/* Runs the command as if we were not there. */
#ifndef TRIAGE_RUN_COMMAND_H
#define TRIAGE_RUN_COMMAND_H

#include "output.h"
#include "signal-reach.h"

#include <signal.h>

/* As env and timeout number their own failures. */
enum { STATUS_OWN_FAILURE = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

struct command {
    /* The caller sets these. */
    char **words;
    const char *report_files[2]; /* we keep any descriptor that these name; they may be NULL */
    /* Called now and then while the command runs, and soon after each SIGIO from the kernel. */
    void (*look)(pid_t command);
    /* Called if there is no process to spare, before the command replaces this one. */
    void (*give_up)(void);

    pid_t pid;
    int status; /* as from waitpid */

    struct output outputs[2]; /* standard output and error */
    int output_count;         /* 1 if they are one file, which keeps their order */
    struct signal_reach reach;
    sigset_t callers_mask, taken;
    struct sigaction callers_child_action;
    bool is_asked_to_stop;
};

/* Comes before any file is opened. Until command_finish, no signal ends this process. */
void command_prepare(struct command *command);
/* Returns when the command has ended. */
void command_run(struct command *command);
/* Completes the output and its transcripts, and lets signals end this process again. */
void command_finish(struct command *command);
bool command_has_failed(const struct command *command);
/* Ends this process as the command ended. */
_Noreturn void command_exit(const struct command *command);

#endif
