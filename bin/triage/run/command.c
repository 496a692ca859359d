#include "command.h"

#include "common/cli.h"
#include "common/descriptors.h"
#include "late-signals.h"
#include "observe/system.h"
#include "supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* After this long, a reader that is stuck no longer keeps signals from ending us. */
static const double delivery_seconds = 1;

void command_prepare(struct command *command)
{
    /* A standard file that is closed stays closed for the command, but we must not reuse it. */
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);

    /* The terminal sends these two to the whole group, and may stop us along with it. */
    sigfillset(&command->taken);
    sigdelset(&command->taken, SIGTTIN);
    sigdelset(&command->taken, SIGTTOU);
    sigprocmask(SIG_BLOCK, &command->taken, &command->callers_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &command->callers_child_action);
}

static const char *hint_for_file(const char *name)
{
    const char *word = text_shell_word(name);
    bool can_run = access(name, X_OK) == 0;
    if (text_ends_with(name, ".py"))
        return text_format("try %s %s",
                           system_program(system_here(), "python") ? "python" : "python3", word);
    if (!can_run && text_ends_with(name, ".sh"))
        return text_format("try bash %s", word);
    if (can_run && !strchr(name, '/'))
        return text_format("it is in this directory, so try %s",
                           text_shell_word(text_format("./%s", name)));
    return NULL;
}

/* What was probably meant by a command that cannot be run, or NULL. */
static const char *hint_for(const char *name)
{
    struct stat status;
    if (stat(name, &status) == 0)
        return S_ISREG(status.st_mode) ? hint_for_file(name) : NULL;
    /* A space may also belong to a variable's value or to a path, so the first word decides. */
    const char *first = text_format("%.*s", (int)strcspn(name, " "), name);
    if (text_has_form(first, "[a-z_][a-z0-9_]*=.*"))
        return "put the variable before cuda-triage, as in NAME=VALUE cuda-triage run -- COMMAND";
    if (!strchr(name, ' ') || (strchr(first, '/') && access(first, F_OK) != 0))
        return NULL;
    if (strpbrk(name, "|&;<>"))
        return text_format("it needs a shell, so try bash -c %s", text_shell_word(name));
    return "leave out the quotes around the command and its arguments";
}

static _Noreturn void execute(const struct command *command)
{
    sigaction(SIGCHLD, &command->callers_child_action, NULL);
    sigprocmask(SIG_SETMASK, &command->callers_mask, NULL);
    execvp(command->words[0], command->words);
    int error = errno;
    const char *hint = error == ENOENT || error == EACCES ? hint_for(command->words[0]) : NULL;
    cli_complain("cannot run %s: %s%s%s", command->words[0], strerror(error), hint ? "; " : "",
                 hint ? hint : "");
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/* Only what we inherited lacks FD_CLOEXEC. */
static bool is_inherited(int file)
{
    return !(fcntl(file, F_GETFD) & FD_CLOEXEC);
}

/* After 3>&1, both must go through the same relay to keep their order. */
static void join_relay(int file, const void *data)
{
    const struct output *output = data;
    if (is_inherited(file) && descriptors_write_together(file, output->file))
        dup2(output->relay.commands_end, file);
}

static _Noreturn void become_command(const struct command *command, pid_t parent)
{
    /* SIGKILL cannot be passed on, so the kernel does it for us. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(STATUS_OWN_FAILURE);
    for (int i = 0; i < command->output_count; i++)
        if (command->outputs[i].relay.pid && !command->outputs[i].relay.is_terminal)
            descriptors_visit(join_relay, &command->outputs[i]);
    for (int i = 0; i < 2; i++) {
        const struct relay *relay = &command->outputs[i % command->output_count].relay;
        if (relay->pid)
            dup2(relay->commands_end, STDOUT_FILENO + i);
    }
    execute(command);
}

static bool is_for_report(int file, const struct command *command)
{
    struct stat open_file, named;
    for (size_t i = 0; i < COUNT_OF(command->report_files); i++) {
        const char *name = command->report_files[i];
        if (name && text_equals(name, "-") && file == STDOUT_FILENO)
            return true;
        if (name && stat(name, &named) == 0 && fstat(file, &open_file) == 0 &&
            named.st_dev == open_file.st_dev && named.st_ino == open_file.st_ino)
            return true;
    }
    return false;
}

static void close_if_commands(int file, const void *command)
{
    if (is_inherited(file) && !is_for_report(file, command))
        close(file);
}

/* When the command closes a pipe or a locked file, that must be its last close. */
static void let_go_of_commands_files(struct command *command)
{
    for (int i = 0; i < command->output_count; i++)
        output_hand_over(&command->outputs[i]);
    descriptors_visit(close_if_commands, command);
    descriptor_blank(STDIN_FILENO);
    if (!isatty(STDOUT_FILENO) && !is_for_report(STDOUT_FILENO, command))
        descriptor_blank(STDOUT_FILENO);
}

/* The command must not inherit our relays as its children. */
static _Noreturn void run_in_our_place(struct command *command)
{
    for (int i = 0; i < command->output_count; i++) {
        pid_t relay = command->outputs[i].relay.pid;
        if (relay && kill(relay, SIGKILL) == 0)
            waitpid(relay, NULL, 0);
    }
    command->give_up();
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigtimedwait(&child_ended, NULL, &(struct timespec){0});
    execute(command);
}

void command_run(struct command *command)
{
    command->output_count = descriptors_write_together(STDOUT_FILENO, STDERR_FILENO) ? 1 : 2;
    for (int i = 0; i < command->output_count; i++)
        command->outputs[i] = output_watch(STDOUT_FILENO + i);
    pid_t parent = getpid();
    command->pid = fork();
    if (command->pid == 0)
        become_command(command, parent);
    if (command->pid < 0)
        run_in_our_place(command);
    let_go_of_commands_files(command);
    signal_reach_start(&command->reach);
    supervise(command);
    signal_reach_stop(&command->reach);
}

void command_finish(struct command *command)
{
    bool is_delivered[COUNT_OF(command->outputs)] = {0};
    for (int i = 0; i < command->output_count; i++)
        output_finish(&command->outputs[i], command_has_failed(command));
    for (int i = 0; i < command->output_count; i++)
        is_delivered[i] = relay_await(&command->outputs[i].relay, delivery_seconds);
    late_signals_release(&command->taken, command->callers_mask);
    for (int i = 0; i < command->output_count; i++) {
        while (!is_delivered[i])
            is_delivered[i] = relay_await(&command->outputs[i].relay, delivery_seconds);
        output_read_back(&command->outputs[i], command_has_failed(command));
    }
}

bool command_has_failed(const struct command *command)
{
    return command->status != 0;
}

static void die_by(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    /* A core of ours would be of no use, and could overwrite the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
}

void command_exit(const struct command *command)
{
    fflush(NULL);
    if (WIFSIGNALED(command->status)) {
        die_by(WTERMSIG(command->status));
        /* The first process of a container cannot kill itself. */
        _exit(128 + WTERMSIG(command->status));
    }
    _exit(WEXITSTATUS(command->status));
}
