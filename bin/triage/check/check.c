#include "check.h"

#include "check-config.h"
#include "common/cli.h"
#include "triage/output/options.h"
#include "triage/sources/capture.h"
#include "triage/sources/gather.h"
#include "triage/sources/site/site-file.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

static const char help[] =
    "Usage: cuda-triage [OPTION]...\n"
    "       cuda-triage burn|explain|inspect|ps|run|summarize [--help] ...\n"
    "Find out whether CUDA works here and, if not, each cause and its fix.\n"
    "\n"
    "      --passive          never start CUDA; safe beside running jobs\n"
    "      --node             judge only what an admin must fix\n"
    "      --strict           treat every warning, and having no GPU, as an error\n"
    "      --expect-gpus=N    fail if the machine has fewer GPUs\n"
    "      --config=FILE      the site's rules (default " SITE_FILE_DEFAULT ")\n"
    "      --check-config     only check those rules, and show which apply\n"
    "      --host=HOSTLIST    with --check-config: for these hosts, and not for this one\n"
    "      --drained-for=TEXT fail until the causes named in this drain reason are fixed\n"
    "      --drained-at=TIME  when that drain began, in seconds since 1970\n"
    "      --resumes=LIST     when that node was resumed before, as ID@TIME,...\n"
    "      --ended-job=ID     also find what this Slurm job has left on the GPUs\n"
    "      --timeout=SECONDS  time limit for the whole check (default 20)\n"
    "      --format=FORMAT    text (the default), json, line, nagios or prometheus\n"
    "      --json             the same as --format=json\n"
    "      --output=FILE      write the report there, atomically\n"
    "      --capture=FILE     also save what was observed, for a ticket\n"
    "      --replay=FILE      diagnose a capture, bug report or nvidia-smi -q text\n"
    "  -h, --help             show this help\n"
    "  -V, --version          show the version\n"
    "\n"
    "Subcommands:\n"
    "  burn       load every GPU, and verify its memory, arithmetic and links\n"
    "  explain    what an error code, message, Xid or whole log means\n"
    "  inspect    whether a program or library will run on a GPU\n"
    "  ps         who is using each GPU, and why a job is stuck or slow\n"
    "  run        run a command, and say why it failed, down to the kernel and the line\n"
    "  summarize  a cluster's reports, grouped by root cause\n";

struct options {
    struct report_options report;
    struct gather_options gather;
    bool node_only, checks_config;
    const char *hosts;
    int expected_gpus; /* -1 for no demand */
    const char *drained_for, *resumes;
    long long drained_seconds_ago; /* -1 if it is not known */
};

enum { MOST_EXPECTED_GPUS = 1024 };
enum {
    OPTION_PASSIVE = OPTION_FIRST_OWN,
    OPTION_NODE,
    OPTION_EXPECT_GPUS,
    OPTION_DRAINED_FOR,
    OPTION_DRAINED_AT,
    OPTION_RESUMES,
    OPTION_ENDED_JOB,
    OPTION_TIMEOUT,
    OPTION_CHECK_CONFIG,
    OPTION_HOST,
};

static const struct option table[] = {
    {"passive", no_argument, NULL, OPTION_PASSIVE},
    {"node", no_argument, NULL, OPTION_NODE},
    {"expect-gpus", required_argument, NULL, OPTION_EXPECT_GPUS},
    {"drained-for", required_argument, NULL, OPTION_DRAINED_FOR},
    {"drained-at", required_argument, NULL, OPTION_DRAINED_AT},
    {"resumes", required_argument, NULL, OPTION_RESUMES},
    {"ended-job", required_argument, NULL, OPTION_ENDED_JOB},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"check-config", no_argument, NULL, OPTION_CHECK_CONFIG},
    {"host", required_argument, NULL, OPTION_HOST},
    REPORT_OPTIONS,
    CLI_COMMON_OPTIONS,
};

/* Taken before the check, so that a slow one cannot make an earlier reset look later than the
 * drain. */
static long long seconds_since(unsigned long long moment)
{
    long long seconds = time(NULL) - (long long)moment;
    return seconds > 0 ? seconds : 0;
}

static void read_option(struct options *options, int option, const char *value)
{
    switch (option) {
    case OPTION_PASSIVE:
        options->gather.depth = DEPTH_PASSIVE;
        break;
    case OPTION_NODE:
        options->node_only = true;
        break;
    case OPTION_EXPECT_GPUS:
        options->expected_gpus = (int)cli_count("--expect-gpus", value, 0, MOST_EXPECTED_GPUS);
        break;
    case OPTION_DRAINED_FOR:
        options->drained_for = value;
        break;
    case OPTION_DRAINED_AT:
        options->drained_seconds_ago =
            seconds_since(cli_count("--drained-at", value, 0, LLONG_MAX));
        break;
    case OPTION_RESUMES:
        options->resumes = text_trim(text_copy(value));
        if (!text_has_form(options->resumes, "([a-z0-9-]+@[0-9]{1,11}[, ]*)*"))
            cli_refuse("--resumes: \"%s\" is not a list such as ecc-error@1798700000", value);
        break;
    case OPTION_ENDED_JOB:
        options->gather.ended_job =
            text_format("%llu", cli_count("--ended-job", value, 1, UINT_MAX));
        break;
    case OPTION_TIMEOUT:
        options->gather.timeout = cli_quantity("--timeout", value, "s", 86400);
        break;
    case OPTION_CHECK_CONFIG:
        options->checks_config = true;
        break;
    case OPTION_HOST:
        options->hosts = options->hosts ? text_format("%s,%s", options->hosts, value) : value;
        break;
    default:
        report_take_option(&options->report, option, value);
    }
}

static struct options read_options(int argc, char **argv)
{
    struct options options = {.report.output = "-",
                              .gather = {DEPTH_FULL, .timeout = DEFAULT_TIMEOUT_SECONDS},
                              .expected_gpus = -1,
                              .drained_seconds_ago = -1};
    report_foresee_nagios(argc, argv);
    bool asks_for_a_check = false;
    for (int option; (option = cli_next_option(argc, argv, table, help)) != -1;) {
        read_option(&options, option, optarg);
        asks_for_a_check |=
            option != OPTION_CHECK_CONFIG && option != OPTION_HOST && option != OPTION_CONFIG;
    }
    cli_refuse_operands(argc, argv);
    if (options.hosts && !options.checks_config)
        cli_refuse("--host needs --check-config: an ordinary check looks only at this machine");
    if (options.checks_config && asks_for_a_check)
        cli_refuse("--check-config takes only --config and --host");
    if (options.report.replay && options.gather.depth == DEPTH_PASSIVE)
        cli_refuse("--passive cannot be used with --replay: a capture keeps the options that it "
                   "was made with");
    if (options.drained_seconds_ago >= 0 && !options.drained_for)
        cli_refuse("--drained-at needs --drained-for");
    if (options.resumes && !options.drained_for)
        cli_refuse("--resumes needs --drained-for");
    report_refuse_clashes(&options.report);
    options.report.is_recorded = options.node_only && !options.report.replay;
    options.gather.finds_owners = options.node_only || options.gather.ended_job;
    options.gather.reads_python = !options.node_only;
    return options;
}

static struct snapshot *obtain_snapshot(const struct options *options)
{
    return options->report.replay ? capture_replay(options->report.replay)
                                  : gather(&options->gather);
}

static void record_options(struct snapshot *snapshot, const struct options *options)
{
    if (options->node_only)
        snapshot_set_number(snapshot, FACT_OPTION_NODE, 1);
    if (options->expected_gpus >= 0)
        snapshot_set_number(snapshot, FACT_OPTION_EXPECT_GPUS, options->expected_gpus);
    if (options->drained_for)
        snapshot_set(snapshot, FACT_OPTION_DRAINED_FOR, options->drained_for);
    if (options->resumes)
        snapshot_set(snapshot, FACT_OPTION_RESUMES, options->resumes);
    if (options->gather.ended_job)
        snapshot_set(snapshot, FACT_OPTION_ENDED_JOB, options->gather.ended_job);
    if (options->drained_seconds_ago >= 0)
        snapshot_set_number(snapshot, FACT_OPTION_DRAINED_SECONDS_AGO,
                            options->drained_seconds_ago);
}

int check_main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);
    if (options.checks_config)
        return check_config(options.report.config, options.hosts);
    struct snapshot *snapshot = obtain_snapshot(&options);
    record_options(snapshot, &options);
    site_file_apply(snapshot, options.report.config, options.report.replay);
    return report_conclude(&options.report, snapshot, capture_write);
}
