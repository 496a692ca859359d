/* Workers that fell silent or died. */
#include "diagnose/evidence.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/remedies/unexplained-start.h"
#include "model/kernel-log.h"
#include "model/workers.h"
#include "triage/rules/list.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Without nvidia-persistenced, each start of CUDA or NVML boots the firmware of every GPU. */
enum { COLD_START_MS = 15000, GPUS_IN_COLD_START = 8, COLD_START_MS_FOR_EACH_MORE = 2000 };
enum { NOTICEABLE_MS = 2000, SLOWER_THAN_ANY_STEP = 3 };
/* The kernel logs a blocked task every two minutes or so. */
enum { RECENT_SECONDS = 600 };

static bool talks_to_driver(const struct worker_record *worker)
{
    return text_starts_with(worker->name, "cuda") || text_equals(worker->name, "nvml") ||
           text_equals(worker->name, "driver");
}

/* Before its first step, a worker is itself being loaded. */
static bool is_loading(const struct worker_record *worker)
{
    return !*worker->step || text_starts_with(worker->step, "loading ");
}

static bool is_silent(const struct worker_record *worker)
{
    return worker_timed_out(worker) && worker->silent_ms >= NOTICEABLE_MS;
}

static bool outlasts_cold_start(const struct machine *m, const struct worker_record *worker)
{
    int more_gpus = m->gpu_count > GPUS_IN_COLD_START ? m->gpu_count - GPUS_IN_COLD_START : 0;
    return worker->silent_ms >= COLD_START_MS + more_gpus * COLD_START_MS_FOR_EACH_MORE &&
           worker->silent_ms >= SLOWER_THAN_ANY_STEP * worker->slowest_ms;
}

static const struct log_line *recently_blocked_task(const struct machine *m)
{
    const struct log_line *newest = NULL;
    FOR_EACH (line, m->log) {
        bool is_drivers = log_line_is(line, KERNEL_DRIVER_TASK_BLOCKED) ||
                          log_line_is(line, KERNEL_CUDA_TASK_BLOCKED);
        if (is_drivers && line->age < RECENT_SECONDS)
            newest = line;
    }
    return newest;
}

static void add_silence(struct finding *f, const struct worker_record *worker)
{
    finding_evidence(f, "%s: no answer in %lld.%lld s", *worker->step ? worker->step : "starting",
                     worker->silent_ms / 1000, worker->silent_ms % 1000 / 100);
}

/* An MPS server serves one user at a time, and the others' programs wait until it ends. */
static bool may_wait_for_mps(const struct machine *m, const struct worker_record *worker)
{
    bool has_mps = fact_variable(m, "CUDA_MPS_PIPE_DIRECTORY") || fact_exists(m, "/tmp/nvidia-mps");
    return has_mps && text_starts_with(worker->name, "cuda") && !is_loading(worker) &&
           !worker_timed_out(worker_named(m, "nvml"));
}

static void judge_mps_wait(const struct machine *m, struct findings *findings)
{
    const struct worker_record *worker = worker_named(m, "cuda");
    if (!is_silent(worker) || !may_wait_for_mps(m, worker))
        return;
    struct finding *f = finding_add(findings, CAUSE_MPS_BUSY, subject_host(),
                                    "CUDA is likely waiting for another user's MPS server to end");
    add_silence(f, worker);
    finding_fix(f, "See whose it is: ps -fC nvidia-cuda-mps-server");
}

/* NVML loads libcuda as it starts, and so waits for the same directory as the probe. */
static bool may_wait_for_library(const struct machine *m, const struct worker_record *worker)
{
    const struct worker_record *probe = worker_named(m, "cuda");
    return text_equals(worker->step, "starting NVML") && is_silent(probe) && is_loading(probe);
}

static void judge_hang(const struct machine *m, struct findings *findings)
{
    const struct log_line *blocked = recently_blocked_task(m);
    struct finding *f = NULL;
    FOR_EACH (worker, m->workers) {
        if (!talks_to_driver(worker) || !is_silent(worker) || is_loading(worker))
            continue;
        /* A wait for a file server blocks only tasks of ours, or none. */
        bool is_confirmed = blocked && !strstr(blocked->text, "task cuda-triage");
        if (may_wait_for_library(m, worker) && !is_confirmed)
            continue;
        if (!blocked && (!outlasts_cold_start(m, worker) || may_wait_for_mps(m, worker)))
            continue;
        if (!f)
            f = finding_add(findings, CAUSE_DRIVER_HUNG, subject_host(), "the driver hung while %s",
                            worker->step);
        add_silence(f, worker);
    }
    if (!f)
        return;
    add_log_evidence(f, blocked);
    finding_fix(f, "Look for the reason: sudo dmesg | grep -E 'NVRM|blocked for'");
    finding_fix(
        f, "Drain and reboot the node. If it is merely slow to start, run nvidia-persistenced.");
}

static void judge_library_path(const struct machine *m, struct findings *findings)
{
    const struct worker_record *worker = worker_named(m, "cuda");
    if (!is_silent(worker) || !is_loading(worker))
        return;
    const char *path = fact_variable(m, "LD_LIBRARY_PATH");
    struct finding *f = finding_add(
        findings, CAUSE_LIBRARY_PATH_STALLS, subject_host(),
        "the search for libcuda hangs: a directory on the library path likely does not answer");
    add_silence(f, worker);
    /* A slow file server is no reason to drain a node, so the admin gets only a warning. */
    if (!path || worker->silent_ms < COLD_START_MS)
        f->severity = SEVERITY_WARNING;
    if (path) {
        finding_evidence(f, "LD_LIBRARY_PATH is \"%s\"", path);
        finding_fix(f, "Take the directory whose file server is down out of LD_LIBRARY_PATH.");
    } else {
        f->who = WHO_ADMIN;
        finding_fix(f, "Check the mounts of the directories in /etc/ld.so.conf.d.");
    }
}

static void advise_on_crash(const struct machine *m, const struct worker_record *worker,
                            struct finding *f)
{
    if (fatal_signal(worker) == SIGILL && fact_int(m, FACT_VIRTUAL_MACHINE_HAS_AVX) == 0) {
        advise_host_processor(f);
        return;
    }
    if (m->on_wsl) {
        /* Some of Windows' drivers bring an NVML that crashes beside a CUDA that works. */
        if (text_equals(worker->name, "nvml"))
            f->severity = SEVERITY_WARNING;
        finding_fix(f, "Update NVIDIA's driver in Windows, never inside WSL. If this began with an "
                       "update, go back to the driver before it.");
    } else {
        finding_fix(f, "Reinstall the %sdriver's packages.", m->in_container ? "host's " : "");
    }
    advise_reboot(m, f);
}

static void judge_crash(const struct machine *m, struct findings *findings)
{
    FOR_EACH (worker, m->workers) {
        if (!talks_to_driver(worker) || !worker_crashed(worker))
            continue;
        struct finding *f = finding_add(findings, CAUSE_DRIVER_CRASHED, subject_host(),
                                        "the driver crashed while %s", worker->step);
        finding_evidence(f, "the process died of signal %d (%s)", fatal_signal(worker),
                         strsignal(fatal_signal(worker)));
        if (fact_variable(m, "LD_PRELOAD")) {
            f->who = WHO_USER;
            finding_fix(f, "Try again without the preloaded library: unset LD_PRELOAD");
        }
        advise_on_crash(m, worker, f);
    }
}

void judge_stalls(const struct machine *m, struct findings *findings)
{
    judge_mps_wait(m, findings);
    judge_hang(m, findings);
    judge_library_path(m, findings);
    judge_crash(m, findings);
}
