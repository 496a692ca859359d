#include "burn.h"

#include "catalog/burn-tests.h"
#include "common/duration.h"
#include "schedule.h"
#include "triage/output/file.h"
#include "triage/output/options.h"
#include "triage/sources/capture.h"
#include "triage/sources/site/site-file.h"

#include <stdlib.h>

static const char help[] =
    "Usage: cuda-triage burn [OPTION]...\n"
    "Load every visible GPU to its limit, and verify its memory, arithmetic and links.\n"
    "\n"
    "      --time=DURATION    how long, such as 90s, 10m or 2h (default 60s)\n"
    "      --only=TESTS       one or more of memory,compute,links\n"
    "      --force            also burn GPUs that others are using\n"
    "      --strict           fail on warnings too, such as a slow or hot card\n"
    "      --expect-gpus=N    fail if the machine has fewer GPUs\n"
    "      --config=FILE      the site's rules (default " SITE_FILE_DEFAULT ")\n"
    "      --timeout=DURATION how long to wait for a GPU to answer (default 60s)\n"
    "      --format=FORMAT    text (the default), json, line, nagios or prometheus\n"
    "      --json             the same as --format=json\n"
    "      --output=FILE      write the report there, atomically\n"
    "      --capture=FILE     also save what was observed, for a ticket\n"
    "      --replay=FILE      report on a saved burn instead of running one\n"
    "  -h, --help             show this help\n"
    "  -V, --version          show the version\n"
    "\n"
    "Exit status: 0 passed, 1 failed, 2 bad usage, 3 no verdict: something was not tested.\n";

enum { DEFAULT_SECONDS = 60, ALL_TESTS = (1 << TEST_COUNT) - 1, MOST_EXPECTED_GPUS = 1024 };
enum {
    OPTION_TIME = OPTION_FIRST_OWN,
    OPTION_ONLY,
    OPTION_FORCE,
    OPTION_TIMEOUT,
    OPTION_EXPECT_GPUS
};

struct options {
    struct report_options report;
    struct burn_options burn;
    int expected_gpus;       /* -1 for no demand */
    const char *live_option; /* one that was given, and means nothing to a replay */
};

static const struct option table[] = {
    {"time", required_argument, NULL, OPTION_TIME},
    {"only", required_argument, NULL, OPTION_ONLY},
    {"force", no_argument, NULL, OPTION_FORCE},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"expect-gpus", required_argument, NULL, OPTION_EXPECT_GPUS},
    REPORT_OPTIONS,
    CLI_COMMON_OPTIONS,
};

static unsigned read_tests(const char *value)
{
    unsigned tests = 0;
    struct strings names = text_split(value, ", \t\r\n");
    FOR_EACH (name, names)
        if (**name)
            tests |= 1U << cli_choice("--only", *name, burn_test_names);
    if (!tests)
        cli_refuse("--only needs one or more of memory, compute and links");
    return tests;
}

static void read_option(struct options *options, int option, const char *value)
{
    switch (option) {
    case OPTION_TIME:
        options->live_option = "--time";
        options->burn.seconds = duration_option("--time", value);
        break;
    case OPTION_ONLY:
        options->live_option = "--only";
        options->burn.tests |= read_tests(value);
        break;
    case OPTION_FORCE:
        options->live_option = "--force";
        options->burn.forces = true;
        break;
    case OPTION_TIMEOUT:
        options->live_option = "--timeout";
        options->burn.timeout = duration_option("--timeout", value);
        break;
    case OPTION_EXPECT_GPUS:
        options->expected_gpus = (int)cli_count("--expect-gpus", value, 0, MOST_EXPECTED_GPUS);
        break;
    default:
        report_take_option(&options->report, option, value);
    }
}

static struct options read_options(int argc, char **argv)
{
    struct options options = {.report.output = "-",
                              .burn = {.seconds = DEFAULT_SECONDS, .timeout = DEFAULT_SECONDS},
                              .expected_gpus = -1};
    report_foresee_nagios(argc, argv);
    for (int option; (option = cli_next_option(argc, argv, table, help)) != -1;)
        read_option(&options, option, optarg);
    cli_refuse_operands(argc, argv);
    if (!options.burn.tests)
        options.burn.tests = ALL_TESTS;
    if (options.report.replay && options.live_option)
        cli_refuse(
            "%s cannot be used with --replay: a capture keeps the options that it was made with",
            options.live_option);
    report_refuse_clashes(&options.report);
    /* A mistyped path must not cost the results of hours. */
    output_refuse_unwritable(options.report.output);
    output_refuse_unwritable(options.report.capture);
    return options;
}

static struct snapshot *read_burn(const char *path, const char *config)
{
    struct snapshot *snapshot = capture_replay(path);
    if (!snapshot_get(snapshot, FACT_BURN_TESTS))
        cli_refuse("%s is not the capture of a burn; cuda-triage --replay reads it", path);
    site_file_apply(snapshot, config, true);
    return snapshot;
}

/* A burn may take a night, so it does not begin if it could reach no verdict. */
static struct snapshot *burn_by_site_rules(const struct options *options)
{
    struct snapshot site = site_file_read_here(options->report.config);
    if (snapshot_get(&site, FACT_SITE_MISTAKE))
        cli_die(STATUS_NO_VERDICT, "%s", snapshot_get(&site, FACT_SITE_MISTAKE));
    struct snapshot *snapshot = burn_machine(&options->burn);
    snapshot_copy(snapshot, &site, FACT_SITE);
    snapshot_clear(&site);
    return snapshot;
}

int burn_main(int argc, char **argv)
{
    cli_start("cuda-triage burn", STATUS_NO_VERDICT);
    struct options options = read_options(argc, argv);
    struct snapshot *snapshot = options.report.replay
                                    ? read_burn(options.report.replay, options.report.config)
                                    : burn_by_site_rules(&options);
    if (options.expected_gpus >= 0)
        snapshot_set_number(snapshot, FACT_OPTION_EXPECT_GPUS, options.expected_gpus);
    return report_conclude(&options.report, snapshot, capture_write);
}
