#include "supervise.h"

#include "common/clock.h"
#include "common/terminal.h"

#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

/* Looks are frequent while the command is young, and never come in a flood. */
static const double shortest_pause = 0.01, longest_pause = 1;
/* A look at thousands of processes is slow, so looks may take only this share of a core. */
static const double most_time_looking = 0.05;

static bool shares_our_group(const struct command *command)
{
    return getpgid(command->pid) == getpgrp();
}

static bool is_from_keyboard(const siginfo_t *info)
{
    bool has_key = info->si_signo == SIGINT || info->si_signo == SIGQUIT;
    return info->si_code == SI_KERNEL && (has_key || info->si_signo == SIGTSTP);
}

/*
 * Without us, the command would be in our place. If that is at the head of the group, it could not
 * have left the group, and so it gets the group's signals even though it has. timeout signals its
 * child and then the group, and the two may reach us as one.
 */
static void pass_on(struct command *command, const siginfo_t *info)
{
    enum reach reach = signal_reach_of(&command->reach, info->si_signo);
    if (is_from_keyboard(info))
        reach = REACHED_GROUP;
    bool has_missed_it = reach == REACHED_GROUP && !shares_our_group(command);
    bool is_from_parent = info->si_code == SI_USER && info->si_pid == getppid();
    if (has_missed_it && getpgrp() == getpid())
        kill(getpgid(command->pid) == command->pid ? -command->pid : command->pid, info->si_signo);
    else if (reach == REACHED_US_ALONE || (has_missed_it && is_from_parent))
        kill(command->pid, info->si_signo);
}

/* The group heard of a new size before our terminals had it, so it is told again. */
static void follow_window(struct command *command)
{
    bool has_changed = false;
    for (int i = 0; i < command->output_count; i++)
        has_changed |= output_follow_window(&command->outputs[i]);
    if (has_changed)
        kill(0, SIGWINCH);
}

static void take_signal(struct command *command, const siginfo_t *info)
{
    int number = info->si_signo;
    if (number == SIGWINCH || number == SIGCONT)
        follow_window(command);
    if (number == SIGTSTP || number == SIGCONT)
        command->is_asked_to_stop = number == SIGTSTP;
    if (number != SIGWINCH)
        pass_on(command, info);
    else if (!shares_our_group(command) || (info->si_code == SI_USER && info->si_pid != getpid()))
        kill(command->pid, SIGWINCH);
}

static bool is_pending(int signal_number)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, signal_number);
}

/* Whoever stops the command alone will continue it alone, and nobody would then wake us. */
static bool is_stop_of_whole_job(const struct command *command)
{
    if (command->is_asked_to_stop || is_pending(SIGTSTP))
        return true;
    return shares_our_group(command) && terminal_is_in_foreground();
}

static void stop_with_command(struct command *command, int signal_number)
{
    /* The shell's prompt must come after the command's output. */
    for (struct output *output = command->outputs;
         output < command->outputs + command->output_count; output++) {
        if (!output->relay.is_terminal)
            continue;
        relay_flush(&output->relay);
        while (!relay_await(&output->relay, longest_pause))
            continue;
    }
    if (is_pending(SIGCONT))
        return;
    sigset_t only, mask;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &only, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

/* As the first process of a container, we inherit orphans and must reap them too. */
static bool has_ended(struct command *command)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (!WIFSTOPPED(status))
            signal_reach_bury(&command->reach, pid);
        if (pid != command->pid)
            continue;
        command->status = status;
        if (!WIFSTOPPED(status))
            return true;
        if (is_stop_of_whole_job(command))
            stop_with_command(command, WSTOPSIG(status));
    }
    return false;
}

static int await_signal(const sigset_t *signals, siginfo_t *info, double until)
{
    double left = until - clock_seconds();
    long long nanoseconds = left > 0 ? (long long)(left * 1e9) : 0;
    struct timespec wait = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sigtimedwait(signals, info, &wait);
}

void supervise(struct command *command)
{
    double started_at = clock_seconds(), earliest_look = started_at + shortest_pause;
    double next_look = earliest_look;
    sigset_t awaited = command->taken;
    while (!has_ended(command)) {
        siginfo_t info;
        int number = await_signal(&awaited, &info, next_look);
        if (number == SIGIO && info.si_code > 0) {
            next_look = earliest_look;
            sigdelset(&awaited, SIGIO);
        } else if (number == SIGCHLD) {
            signal_reach_refresh(&command->reach);
        } else if (number > 0) {
            take_signal(command, &info);
        }
        if (clock_seconds() < next_look)
            continue;
        /* Not the time that passes, or one delay on a loaded node would put off looks for long. */
        double cpu_before = clock_seconds_on(CLOCK_THREAD_CPUTIME_ID);
        command->look(command->pid);
        follow_window(command);
        double cpu_used = clock_seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
        double now = clock_seconds();
        earliest_look = now + MAX(shortest_pause, cpu_used / most_time_looking);
        next_look = MAX(earliest_look, now + MIN(longest_pause, (now - started_at) / 2));
        awaited = command->taken;
    }
}
