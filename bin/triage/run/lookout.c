#include "lookout.h"

#include "catalog/causes.h"
#include "common/cli.h"
#include "common/clock.h"
#include "observe/system.h"
#include "triage/model/doing.h"
#include "triage/report/diagnosis.h"
#include "triage/rules/running/job-finding.h"
#include "triage/sources/capture.h"
#include "triage/sources/look.h"
#include "verdict.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* In seconds. The pause between looks doubles while the command is seen to work. */
static const double first_silence = 10, look_time = 5, longest_pause = 120;
/* A proof is told only after it has held for so long. */
static const double proof_time = 20;
/* A timeout prints, and then takes a while to end the job. */
static const double last_words_time = 90;

/* Each capture has two places, so that one is whole if the child is killed as it writes. */
struct saved_look {
    _Atomic int whole; /* 1 or 2 for the place; 0 if there is none */
    char text[2][CAPTURE_MAX_BYTES];
};

struct outlook {
    double still_seconds, still_at;
    uint64_t place; /* a hash of where the job stood */
    pid_t teller;   /* the child that has printed the notice, or 0 */
    struct saved_look still, idle;
};

static void save(struct saved_look *saved, const struct snapshot *snapshot)
{
    int place = saved->whole == 1 ? 2 : 1;
    FILE *stream = fmemopen(saved->text[place - 1], CAPTURE_MAX_BYTES, "w");
    if (!stream)
        return;
    capture_write(stream, snapshot);
    if (fclose(stream) == 0)
        saved->whole = place;
}

static void load(const struct saved_look *saved, struct snapshot *snapshot)
{
    struct snapshot look = {0};
    const char *text = saved->whole ? saved->text[saved->whole - 1] : "";
    if (*text && !capture_parse(text, strnlen(text, CAPTURE_MAX_BYTES), &look))
        snapshot_copy(snapshot, &look, FACT_PS);
    snapshot_clear(&look);
}

/* Progress between two looks shows as another place. */
static uint64_t place_of(const struct snapshot *snapshot, const struct watched_job *job)
{
    uint64_t hash = 0;
    FOR_EACH (row, job->rows) {
        long long launches =
            snapshot_number(snapshot, key_at(FACT_PS_PROCESS_N_ALL_LAUNCHES, (*row)->index), 0);
        /* A loop that polls is seen at more than one line. */
        const char *place =
            text_format("%lld %lld %d %s", (*row)->pid, launches, (*row)->wait,
                        (*row)->lead->elsewhere > 0 ? "" : process_doing(job, *row));
        for (; *place; place++)
            hash = hash * 31 + (unsigned char)*place;
    }
    return hash;
}

/* Under Yama only we, its ancestor, may open a process's memory. The workers inherit it. */
static void open_memories(pid_t command, int *files, size_t *count)
{
    FOR_EACH (pid, process_family(command)) {
        int file = *count < MOST_PROCESSES ? open(text_format("/proc/%d/mem", *pid), O_RDONLY) : -1;
        if (file >= 0)
            files[(*count)++] = file;
    }
}

static struct snapshot observe(const struct lookout *lookout, pid_t command, double seconds)
{
    struct snapshot snapshot = {0};
    struct utsname system;
    uname(&system);
    snapshot_copy(&snapshot, lookout->site, FACT_SITE);
    snapshot_set(&snapshot, FACT_HOST, system.nodename);
    snapshot_set_number(&snapshot, FACT_PS_IS_OF_A_RUN, 1);
    snapshot_set_number(&snapshot, FACT_PS_IS_NARROWED, 1);
    if (identity_read(&(struct task){.id = getpid()}).rank >= 0)
        snapshot_set_number(&snapshot, FACT_PS_IS_ONE_RANK, 1);
    look_at_jobs(&snapshot,
                 &(struct look){.choice = {.named = {&command, 1}, .job = "", .is_one_job = true},
                                .seconds = seconds});
    return snapshot;
}

static void tell_if_due(const struct lookout *lookout, const struct report *report)
{
    struct outlook *shared = lookout->shared;
    if (shared->teller || shared->still_seconds < proof_time ||
        report->jobs.items->verdict != JOB_STUCK)
        return;
    shared->teller = getpid();
    show_report(report, lookout->options->is_json);
}

static _Noreturn void look_and_judge(const struct lookout *lookout, pid_t command, double seconds)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    system_leave_run();
    unsetenv("CUDA_LOG_FILE");
    struct outlook *shared = lookout->shared;
    double start = clock_seconds();
    struct snapshot snapshot = observe(lookout, command, seconds);
    const struct report *report = cli_allocated(diagnose(&snapshot));
    const struct report_job *job = report->jobs.count ? report->jobs.items : NULL;
    if (!job || job->watched.works || job->verdict == JOB_NOT_CHECKED) {
        shared->still_seconds = 0;
        shared->still.whole = 0;
        if (job && job->verdict == JOB_IDLE && count_findings(report, SEVERITY_WARNING))
            save(&shared->idle, &snapshot);
        _exit(0);
    }
    uint64_t place = place_of(&snapshot, &job->watched);
    double earlier = shared->still_seconds > 0 && place == shared->place
                         ? shared->still_seconds + MIN(start - shared->still_at, seconds)
                         : 0;
    shared->place = place;
    shared->still_at = clock_seconds();
    shared->still_seconds = earlier + seconds;
    snapshot_set_number(&snapshot, FACT_PS_EARLIER_MS, (long long)(1000 * earlier));
    save(&shared->still, &snapshot);
    tell_if_due(lookout, cli_allocated(diagnose(&snapshot)));
    _exit(0);
}

static void start_look(struct lookout *lookout, pid_t command)
{
    POOL_SCOPE;
    double stall = lookout->options->stall_seconds;
    if (!lookout->shared) {
        void *memory = mmap(NULL, sizeof *lookout->shared, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        lookout->shared = memory == MAP_FAILED ? NULL : memory;
    }
    int files[MOST_PROCESSES];
    size_t count = 0;
    open_memories(command, files, &count);
    lookout->was_heard_during_look = false;
    pid_t child = lookout->shared ? fork() : -1;
    if (child == 0)
        look_and_judge(lookout, command, stall ? MIN(MAX(stall / 4, 1), look_time) : look_time);
    lookout->child = MAX(child, 0);
    while (count)
        close(files[--count]);
}

static double least_pause(const struct lookout *lookout)
{
    double stall = lookout->options->stall_seconds;
    return stall ? MIN(stall / 4, first_silence) : first_silence;
}

static void plan_next_look(struct lookout *lookout, double now)
{
    double stall = lookout->options->stall_seconds;
    struct outlook *shared = lookout->shared;
    if (lookout->was_heard_during_look)
        shared->still_seconds = 0;
    /* Once it has been told, only --stall needs every second to be accounted for. */
    bool must_go_on = shared->still_seconds > 0 &&
                      (stall || (!shared->teller && shared->still_seconds < LONG_STILL_SECONDS));
    lookout->pause = must_go_on ? 0
                                : MIN(MAX(2 * lookout->pause, least_pause(lookout)),
                                      stall ? MIN(stall / 4, longest_pause) : longest_pause);
    lookout->next_look_at = now + lookout->pause;
}

bool lookout_tick(struct lookout *lookout, struct activity activity)
{
    double now = clock_seconds(), stall = lookout->options->stall_seconds;
    /* Our own notice may have gone to the command's log, and is no sign of progress. */
    if (lookout->shared && lookout->shared->teller && !lookout->has_counted_notice) {
        lookout->output_bytes = activity.output_bytes;
        lookout->has_counted_notice = lookout->child != lookout->shared->teller;
    }
    if (!lookout->heard_at || activity.output_bytes != lookout->output_bytes) {
        lookout->heard_at = now;
        lookout->output_bytes = activity.output_bytes;
        lookout->was_heard_during_look = true;
        if (lookout->shared && !lookout->child)
            lookout->shared->still_seconds = 0;
    }
    /* The supervisor may have reaped it. */
    if (lookout->child && waitpid(lookout->child, NULL, WNOHANG) == 0)
        return false;
    if (lookout->child && lookout->shared) {
        lookout->child = 0;
        plan_next_look(lookout, now);
        if (stall && lookout->shared->still_seconds >= stall)
            return true;
    }
    bool is_silent =
        now - lookout->heard_at >= least_pause(lookout) && (activity.uses_gpu || stall);
    if (now >= lookout->next_look_at && (is_silent || activity.gpu_is_idle))
        start_look(lookout, activity.command);
    return false;
}

void lookout_finish(struct lookout *lookout, bool has_failed, bool was_underused,
                    struct snapshot *snapshot)
{
    if (lookout->child && waitpid(lookout->child, NULL, WNOHANG) == 0 &&
        kill(lookout->child, SIGKILL) == 0)
        waitpid(lookout->child, NULL, 0);
    const struct outlook *shared = lookout->shared;
    if (!shared)
        return;
    bool ended_there =
        shared->still_seconds > 0 || clock_seconds() - shared->still_at < last_words_time;
    if (has_failed && ended_there)
        load(&shared->still, snapshot);
    else if (!has_failed && was_underused)
        load(&shared->idle, snapshot);
}
