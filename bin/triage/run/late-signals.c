#include "late-signals.h"

#include "base/array.h"
#include "common/terminal.h"

#include <unistd.h>

/*
 * One request to end a job may reach us twice, or reach the command first. timeout signals its
 * child and then the group, and schedulers signal a job's processes one after another.
 */
enum { IGNORING_SECONDS = 2 };

static struct {
    int number;
    struct sigaction callers_action;
} requests_to_end[] = {{.number = SIGTERM}, {.number = SIGHUP}, {.number = SIGINT}};

static void stop_ignoring(int signal_number)
{
    (void)signal_number;
    for (size_t i = 0; i < COUNT_OF(requests_to_end); i++)
        sigaction(requests_to_end[i].number, &requests_to_end[i].callers_action, NULL);
}

static void ignore_requests_to_end(void)
{
    for (size_t i = 0; i < COUNT_OF(requests_to_end); i++) {
        int number = requests_to_end[i].number;
        bool may_be_typed = number == SIGINT && terminal_is_in_foreground();
        sigaction(number, may_be_typed ? NULL : &(struct sigaction){.sa_handler = SIG_IGN},
                  &requests_to_end[i].callers_action);
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = stop_ignoring, .sa_flags = SA_RESTART},
              NULL);
    alarm(IGNORING_SECONDS);
}

void late_signals_release(const sigset_t *taken, sigset_t callers_mask)
{
    /* These came too late for the command, and would have had no effect without us. */
    while (sigtimedwait(taken, NULL, &(struct timespec){0}) > 0)
        continue;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGIO, SIG_IGN);
    ignore_requests_to_end();
    sigdelset(&callers_mask, SIGALRM);
    sigprocmask(SIG_SETMASK, &callers_mask, NULL);
}
