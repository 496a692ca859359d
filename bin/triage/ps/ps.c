/* cuda-triage ps: who is using each GPU, and why a job is stuck or slow. */
#include "ps.h"

#include "common/duration.h"
#include "model/read.h"
#include "model/workers.h"
#include "triage/output/options.h"
#include "triage/sources/capture.h"
#include "triage/sources/gather.h"
#include "triage/sources/look.h"
#include "triage/sources/nvml.h"
#include "triage/sources/site/site-file.h"

#include <limits.h>
#include <stdlib.h>

static const char help[] =
    "Usage: cuda-triage ps [OPTION]... [PID]...\n"
    "List each GPU's processes, watch them, and say whether each job works, is stuck or is idle.\n"
    "A process that you name is examined with its job, even if it has no GPU.\n"
    "\n"
    "      --job=ID        only the processes of this Slurm job\n"
    "      --time=TIME     how long to watch (default 3s)\n"
    "      --stacks        show the stack of every thread, of working jobs too\n"
    "      --json          print one line of JSON\n"
    "      --output=FILE   write the report there, atomically\n"
    "      --capture=FILE  also save what was observed, for a ticket\n"
    "      --replay=FILE   diagnose such a capture\n"
    "      --config=FILE   the site's advice (default " SITE_FILE_DEFAULT ")\n"
    "  -h, --help          show this help\n"
    "  -V, --version       show the version\n"
    "\n"
    "Exit status: 0 no job is known to be stuck, 1 one is, 2 bad usage, 3 no verdict.\n";

enum { USUAL_SECONDS = 3, LONGEST_SECONDS = 3600, MACHINE_SECONDS = 10 };
enum { OPTION_JOB = OPTION_FIRST_OWN, OPTION_TIME, OPTION_STACKS };

static const struct option table[] = {
    {"job", required_argument, NULL, OPTION_JOB},
    {"time", required_argument, NULL, OPTION_TIME},
    {"stacks", no_argument, NULL, OPTION_STACKS},
    {"json", no_argument, NULL, OPTION_JSON},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"capture", required_argument, NULL, OPTION_CAPTURE},
    {"replay", required_argument, NULL, OPTION_REPLAY},
    {"config", required_argument, NULL, OPTION_CONFIG},
    CLI_COMMON_OPTIONS,
};

struct options {
    struct report_options report;
    struct look look;
};

/* pgrep -d, and pidof give several in one word. */
static void add_named(struct pids *named, const char *argument)
{
    FOR_EACH (word, text_split(argument, ", \t\r\n")) {
        if (!**word)
            continue;
        pid_t pid = (pid_t)cli_count("a process id", *word, 1, INT_MAX);
        if (!task_read(pid, 0).state)
            cli_refuse("there is no process %d here; for a Slurm job, give --job=%d", pid, pid);
        ARRAY_ADD(*named, pid);
    }
}

static struct options read_options(int argc, char **argv)
{
    struct options options = {
        .report.output = "-",
        .look = {.choice.job = "", .seconds = USUAL_SECONDS, .shows_progress = true}};
    bool asks_for_a_look = false;
    for (int option; (option = cli_next_option(argc, argv, table, help)) != -1;) {
        asks_for_a_look |= option >= OPTION_FIRST_OWN;
        if (option == OPTION_JOB)
            options.look.choice.job = text_format("%llu", cli_count("--job", optarg, 1, UINT_MAX));
        else if (option == OPTION_TIME)
            options.look.seconds = duration_option("--time", optarg);
        else if (option == OPTION_STACKS)
            options.look.wants_all_stacks = true;
        else
            report_take_option(&options.report, option, optarg);
    }
    if (options.look.seconds < 1 || options.look.seconds > LONGEST_SECONDS)
        cli_refuse("--time must be from 1 second to 1 hour");
    if (options.report.replay && (asks_for_a_look || optind < argc))
        cli_refuse("--replay takes no process, --job, --time or --stacks: a capture keeps the "
                   "options that it was made with");
    for (int i = optind; i < argc; i++)
        add_named(&options.look.choice.named, argv[i]);
    if (optind < argc && !options.look.choice.named.count)
        cli_refuse("the process id is empty");
    report_refuse_clashes(&options.report);
    return options;
}

static struct snapshot *observe(struct look *look)
{
    struct snapshot *snapshot =
        gather(&(struct gather_options){DEPTH_PASSIVE, .timeout = MACHINE_SECONDS});
    look->choice.on_gpus = processes_on_gpus(snapshot);
    look->skips_nvml =
        worker_timed_out(worker_named(cli_allocated(machine_read(snapshot)), "nvml"));
    if (look->choice.named.count || *look->choice.job)
        snapshot_set_number(snapshot, FACT_PS_IS_NARROWED, 1);
    look_at_jobs(snapshot, look);
    bool has_finished =
        text_equals(worker_named(cli_allocated(machine_read(snapshot)), "jobs")->end, "done");
    if (*look->choice.job && has_finished && !snapshot_count(snapshot, FACT_PS_PROCESS_N_PID))
        cli_refuse("job %s has no process here; to look on its first node: srun --overlap "
                   "--jobid=%s cuda-triage ps",
                   look->choice.job, look->choice.job);
    return snapshot;
}

static struct snapshot *replay(const char *path)
{
    struct snapshot *snapshot = capture_replay(path);
    if (!snapshot_get(snapshot, FACT_PS_ASKED_MS))
        cli_refuse(
            "cannot replay %s: it is not a capture of running jobs; try cuda-triage --replay",
            path);
    return snapshot;
}

int ps_main(int argc, char **argv)
{
    cli_start("cuda-triage ps", STATUS_NO_VERDICT);
    struct options options = read_options(argc, argv);
    struct snapshot *snapshot =
        options.report.replay ? replay(options.report.replay) : observe(&options.look);
    site_file_apply(snapshot, options.report.config, options.report.replay);
    return report_conclude(&options.report, snapshot, capture_write);
}
