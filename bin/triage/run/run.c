/* cuda-triage run: runs a command, and turns what was seen of it into facts. */
#include "run.h"

#include "command.h"
#include "common/cli.h"
#include "cores.h"
#include "driver-log.h"
#include "examined-process.h"
#include "faults.h"
#include "guard.h"
#include "lookout.h"
#include "meter.h"
#include "observe/log.h"
#include "observe/observe.h"
#include "options.h"
#include "printed.h"
#include "stall.h"
#include "triage/sources/site/site-file.h"
#include "verdict.h"
#include "watch-library.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STALL_POLL_MS = 100 };

/* There is one command, and the job's callbacks need these. */
static struct run_options options;
static struct command command;
static struct workspace workspace;
static struct cores cores;
static struct driver_log driver_log;
static struct examined_process examined;
static struct lookout lookout;
static struct meter meter;
static struct stall stall;
static struct snapshot facts;
static bool is_watched;

static void look(pid_t pid)
{
    cores_look(&cores);
    examined_process_choose(&examined, pid, driver_log.path, driver_log_look(&driver_log));
    if (options.wants_summary && !meter.started_at)
        meter_start(&meter, pid);
    struct activity activity = {.command = pid,
                                .uses_gpu =
                                    examined.relevance == RELEVANCE_CUDA_USER || examined.has_ranks,
                                .gpu_is_idle = meter_shows_idle_gpu(&meter)};
    for (int i = 0; i < command.output_count; i++)
        activity.output_bytes += output_length(&command.outputs[i]);
    if (stall.asked_at)
        stall_insist(&stall);
    else if (lookout_tick(&lookout, activity))
        stall_end_command(&stall, pid);
}

static void record_progress(void)
{
    if (stall.asked_at) {
        while (stall_insist(&stall))
            poll(NULL, 0, STALL_POLL_MS);
        command.status = W_EXITCODE(STATUS_STALLED, 0);
        snapshot_set_number(&facts, FACT_RUN_SIGNAL, SIGTERM);
        snapshot_set_number(&facts, FACT_RUN_STALL_SECONDS, (long long)options.stall_seconds);
    }
    lookout_finish(&lookout, command_has_failed(&command), meter_shows_idle_gpu(&meter), &facts);
    if (options.wants_summary)
        meter_finish(&meter, &facts);
}

static void clean_up(void)
{
    driver_log_remove(&driver_log);
    if (is_watched)
        faults_remove(workspace.path, workspace.enclosing);
    /* Without the watch library, cores could turn a fault in such a process into a success. */
    if (cores_may_follow(&cores))
        return;
    if (is_watched)
        watch_library_remove(workspace.path);
    if (is_watched && options.guard)
        guard_remove(workspace.path);
    workspace_close(&workspace);
}

/* The kernel log's clock */
static long long uptime_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec;
}

/* Returns NULL, or why the job cannot be watched. */
static const char *watch_job(void)
{
    if (!options.loads_library)
        return "--no-core was given";
    if (!workspace.path)
        return workspace.problem;
    const char *driver = driver_path();
    if (!driver && options.guard)
        return "no NVIDIA driver library (libcuda.so.1) was found; cuda-triage by itself says why";
    const char *problem = watch_library_install(workspace.path, driver);
    if (!problem && options.keeps_core)
        cores_switch_on(&cores, workspace.path, driver);
    return problem;
}

static void run_command(void)
{
    command.words = options.command;
    command.report_files[0] = options.output;
    command.report_files[1] = options.capture;
    command.look = look;
    lookout = (struct lookout){.options = &options, .site = &facts};
    command.give_up = clean_up;
    command_prepare(&command);
    workspace = workspace_open();
    cores_prepare(&cores);
    const char *problem = watch_job();
    is_watched = !problem;
    if (options.guard && !problem)
        problem = guard_install(workspace.path, options.guard);
    /* A test suite must not pass for guarded when it is not. */
    if (options.guard && problem) {
        clean_up();
        cli_die(STATUS_OWN_FAILURE, "cannot guard the command: %s", problem);
    }
    if (problem)
        snapshot_set(&facts, FACT_RUN_NO_CORE, problem);
    driver_log = driver_log_arrange(&workspace);
    snapshot_set_number(&facts, FACT_RUN_STARTED, uptime_seconds());
    command_run(&command);
}

static void record_ending(void)
{
    bool was_killed = WIFSIGNALED(command.status);
    snapshot_set_number(&facts, FACT_RUN_STATUS,
                        was_killed ? 128 + WTERMSIG(command.status) : WEXITSTATUS(command.status));
    if (was_killed)
        snapshot_set_number(&facts, FACT_RUN_SIGNAL, WTERMSIG(command.status));
    if (examined.relevance == RELEVANCE_CUDA_USER)
        snapshot_set_number(&facts, FACT_RUN_CUDA_PID, examined.pid);
    if (is_watched)
        faults_record(workspace.path, &facts, command.pid);
    if (options.guard)
        guard_record(workspace.path, options.guard, &facts);
    cores_look(&cores);
    cores_record(&cores, &facts);
    driver_log_record(&driver_log, &facts);
}

static struct printed record_output(void)
{
    struct printed printed = printed_read(command.outputs[0].transcript,
                                          command.outputs[command.output_count - 1].transcript);
    printed_record(&printed, &facts);
    /* Other jobs may write cores to the same place, so there must be a sign of one of ours. */
    bool was_aborted = WIFSIGNALED(command.status) && WTERMSIG(command.status) == SIGABRT;
    if (was_aborted || (command_has_failed(&command) && printed_ends_with(&printed, "coredump")))
        cores_record_users(&cores, &facts);
    if (examined.relevance == RELEVANCE_CUDA_USER)
        observe_kernel_log(&facts, system_here());
    return printed;
}

/* From here on, we and our workers see what the command's process saw. */
static const char *take_commands_place(void)
{
    const char *program = examined_process_adopt(&examined, options.command);
    cores_disable();
    unsetenv("CUDA_INJECTION64_PATH");
    unsetenv("CUDA_LOG_FILE");
    const char *on_path = strchr(program, '/') ? NULL : system_program(system_here(), program);
    snapshot_set(&facts, FACT_RUN_PROGRAM, on_path ? on_path : program);
    return snapshot_get(&facts, FACT_RUN_PROGRAM);
}

/* Trouble in the diagnosis must not hide how the command ended. */
static void exit_as_command(void)
{
    command_exit(&command);
}

int run_main(int argc, char **argv)
{
    options = run_options_read(argc, argv);
    /* Now, since we later take on the command's directory and variables. */
    facts = site_file_read_here(options.config);
    run_command();
    atexit(exit_as_command);
    record_progress();
    record_ending();
    clean_up();
    command_finish(&command);
    struct printed printed = record_output();
    struct verdict_effects effects =
        give_verdict(&facts, take_commands_place(), &printed, &options);
    /* Our cores must not turn a fault into a success. A script's status is its own. */
    if (effects.was_lost && examined.pid == command.pid)
        command.status = W_EXITCODE(128 + SIGABRT, 0);
    if ((effects.guard_found || effects.guard_failed) && !command_has_failed(&command))
        command.status =
            W_EXITCODE(effects.guard_found ? STATUS_GUARD_FOUND : STATUS_OWN_FAILURE, 0);
    command_exit(&command);
}
