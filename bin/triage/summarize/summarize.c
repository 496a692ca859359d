/* cuda-triage summarize: one view of many nodes' reports. */
#include "summarize.h"

#include "common/cli.h"
#include "common/json.h"
#include "fleet.h"
#include "history/dates.h"
#include "history/history.h"
#include "hostlist.h"
#include "lines.h"
#include "print-summary.h"
#include "rejoin.h"
#include "triage/sources/site/data-directory.h"
#include "verdict.h"

#include <unistd.h>

static const char help[] =
    "Usage: cuda-triage summarize [OPTION]... [FILE]...\n"
    "Group the nodes of a cluster by their faults, drivers and GPUs, and show the odd ones out.\n"
    "Reads the output of `cuda-triage --json` and `cuda-vecadd --all --json`, as srun --label,\n"
    "pdsh or clush deliver it, from each FILE or from standard input.\n"
    "\n"
    "      --expect-nodes=HOSTLIST  list those of these nodes that never answered\n"
    "      --driver=RELEASE         list the nodes whose GPUs a driver, such as 590, cannot run\n"
    "      --strict                 fail on warnings, odd, slow or hot cards and lost results\n"
    "      --history                rank nodes and GPUs by their failures over time; each FILE "
    "may\n"
    "                               also be a directory of records, or a syslog\n"
    "      --since=WHEN             with --history: since this date, or a time ago such as 7d\n"
    "      --json                   print the summary as one line of JSON\n"
    "  -h, --help                   print this help\n"
    "  -V, --version                print the version\n"
    "\n"
    "Example:\n"
    "  clush -w 'gpu[001-200]' cuda-triage --node --passive --json |\n"
    "      cuda-triage summarize --expect-nodes='gpu[001-200]'\n"
    "\n"
    "Exit status: 0 a pass, 1 a node has an error, has no verdict, is missing or fails --driver,\n"
    "2 bad usage or no report at all, 3 results or facts are lacking, or nothing could be "
    "written.\n";

struct options {
    bool as_json, is_strict, is_history;
    long long since;
};

struct input {
    struct fleet fleet;
    struct rejoiner rejoiner;
    json_t *empty_names; /* of the files that held no report */
};

static struct options read_options(int argc, char **argv, struct fleet *fleet)
{
    enum {
        OPTION_EXPECT_NODES = OPTION_FIRST_LONG,
        OPTION_DRIVER,
        OPTION_STRICT,
        OPTION_JSON,
        OPTION_HISTORY,
        OPTION_SINCE
    };
    static const struct option table[] = {
        {"expect-nodes", required_argument, NULL, OPTION_EXPECT_NODES},
        {"driver", required_argument, NULL, OPTION_DRIVER},
        {"strict", no_argument, NULL, OPTION_STRICT},
        {"json", no_argument, NULL, OPTION_JSON},
        {"history", no_argument, NULL, OPTION_HISTORY},
        {"since", required_argument, NULL, OPTION_SINCE},
        CLI_COMMON_OPTIONS};
    struct options options = {0};
    bool is_for_a_sweep = false;
    for (int option; (option = cli_next_option(argc, argv, table, help)) != -1;) {
        const char *problem =
            option == OPTION_EXPECT_NODES ? hostlist_expand(optarg, &fleet->expected) : NULL;
        if (problem)
            cli_refuse("--expect-nodes: \"%s\" %s", optarg, problem);
        if (option == OPTION_DRIVER)
            upgrade_set_driver(&fleet->upgrade, optarg);
        options.is_strict |= option == OPTION_STRICT;
        options.as_json |= option == OPTION_JSON;
        options.is_history |= option == OPTION_HISTORY;
        options.since = option == OPTION_SINCE ? since_option(optarg) : options.since;
        is_for_a_sweep |= option <= OPTION_STRICT;
    }
    if (options.since && !options.is_history)
        cli_refuse("--since needs --history");
    if (options.is_history && is_for_a_sweep)
        cli_refuse("--history takes only --since and --json");
    return options;
}

static void take_line(void *rejoiner, const char *line, size_t length)
{
    rejoin_line(rejoiner, line, length);
}

static void read_file(struct input *input, const char *path)
{
    if (lines_is_directory(path))
        cli_refuse("%s is a directory; name its files, or give --history if it holds records",
                   path);
    size_t earlier_reports = input->fleet.reports;
    const char *problem = lines_read(path, take_line, &input->rejoiner);
    if (problem)
        cli_refuse("%s", problem);
    rejoin_end(&input->rejoiner);
    if (input->fleet.reports == earlier_reports)
        json_array_append_new(input->empty_names,
                              json_string(text_valid_utf8(lines_file_name(path))));
}

static size_t count_damaged(const struct input *input)
{
    return input->rejoiner.damaged_reports + input->fleet.damaged_reports;
}

static void complain_of_lost_reports(const struct input *input)
{
    size_t damaged = count_damaged(input), newer = input->fleet.newer_reports;
    size_t skipped = input->rejoiner.skipped_lines;
    if (damaged)
        cli_complain("skipped %zu cut or garbled report%s; srun garbles them without --label",
                     damaged, text_plural((long long)damaged));
    if (newer)
        cli_complain("skipped %zu report%s with a schema above %d; use a newer cuvet to summarize",
                     newer, text_plural((long long)newer), JSON_SCHEMA);
    if (input->fleet.reports == 0)
        cli_refuse("no report in the input (%zu line%s skipped); did the nodes run "
                   "`cuda-triage --json`?",
                   skipped, text_plural((long long)skipped));
}

static json_t *losses_to_json(const struct input *input)
{
    return json_pack("{sI sI sI sI sO}", "skipped_lines", (json_int_t)input->rejoiner.skipped_lines,
                     "damaged_reports", (json_int_t)count_damaged(input), "newer_reports",
                     (json_int_t)input->fleet.newer_reports, "kill_messages",
                     (json_int_t)input->rejoiner.kill_messages, "empty_inputs", input->empty_names);
}

int summarize_main(int argc, char **argv)
{
    cli_start("cuda-triage summarize", STATUS_NO_VERDICT);
    static struct input input = {.rejoiner = {.take = fleet_take, .context = &input.fleet}};
    input.empty_names = cli_allocated(json_array());
    struct options options = read_options(argc, argv, &input.fleet);
    site_data_complain();
    if (optind == argc && isatty(STDIN_FILENO))
        cli_refuse("name a file of reports, or pipe them in; see --help");
    char *const *paths = optind < argc ? argv + optind : (char *[]){(char[]){"-"}, NULL};
    if (options.is_history)
        return summarize_history(paths, options.since, options.as_json);
    for (; *paths; paths++)
        read_file(&input, *paths);
    complain_of_lost_reports(&input);

    json_t *summary = json_new_result(cli_name());
    json_merge(summary, fleet_to_json(&input.fleet));
    json_merge(summary, losses_to_json(&input));
    int status = verdict_add(summary, options.is_strict);
    if (options.as_json)
        json_print_line(stdout, json_incref(summary));
    else
        print_summary(stdout, summary);
    json_decref(summary);
    json_decref(input.empty_names);
    fleet_free(&input.fleet);
    return status;
}
