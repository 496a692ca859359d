/* cuda-triage inspect: will this program, library or Python environment run here? */
#include "inspect.h"

#include "cores.h"
#include "targets.h"

#include "common/cli.h"
#include "common/json.h"
#include "inspection.h"
#include "show-json.h"
#include "show-text.h"
#include "triage/output/file.h"
#include "triage/output/finding.h"
#include "triage/sources/capture.h"
#include "triage/sources/core/core.h"
#include "triage/sources/job.h"
#include "triage/sources/python/environment.h"
#include "triage/sources/site/data-directory.h"
#include "triage/sources/site/site-file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: cuda-triage inspect [OPTION]... FILE|ENVIRONMENT...\n"
    "Tell whether a program, a library or a Python environment will run on this machine's GPUs,\n"
    "without running it. Name an environment by its directory or its python.\n"
    "Given GPU core dumps, tell which kernel faulted, and where.\n"
    "\n"
    "      --arch=LIST            compare with these GPUs, not this machine: sm_90, or V100,8.0\n"
    "      --driver-cuda=VERSION  compare with a driver of this CUDA or release: 12.4, or 550\n"
    "      --json                 print one line of JSON\n"
    "      --capture=FILE         also save what was read, for a ticket\n"
    "      --replay=FILE          inspect the job in a saved capture\n"
    "      --config=FILE          the site's rules (default " SITE_FILE_DEFAULT ")\n"
    "  -h, --help                 print this help\n"
    "  -V, --version              print the version\n"
    "\n"
    "Exit status: 0 no error found, 1 something will not run, 2 bad usage or an unreadable file,\n"
    "3 no GPU to compare with.\n";

struct options {
    struct targets targets;
    struct strings gpu_names;
    bool is_supposed; /* an option named the GPUs or the driver */
    bool as_json;
    const char *capture, *replay, *config;
    struct snapshot site; /* the rules for this machine */
};

struct results {
    json_t *files; /* NULL without --json */
    int driver_cuda;
    struct strings gpu_names;
    bool any_printed, any_unreadable, any_unsaved, lacks_rules, any_with[VERDICT_UNKNOWN + 1];
    /* What holds for a package is said once, after all of its files. */
    ARRAY(struct finding) of_packages;
};

static void fold(struct results *results, const struct finding *finding)
{
    FOR_EACH (earlier, results->of_packages) {
        if (earlier->cause != finding->cause || earlier->severity != finding->severity)
            continue;
        if (!text_equals(earlier->subject.name, finding->subject.name))
            continue;
        FOR_EACH (line, finding->evidence)
            finding_evidence(earlier, "%s", *line);
        FOR_EACH (line, finding->fix)
            finding_fix(earlier, "%s", *line);
        return;
    }
    ARRAY_ADD(results->of_packages, *finding);
}

static void print_inspection(struct results *results, const struct inspection *inspection)
{
    fputs(results->any_printed ? "\n" : "", stdout);
    results->any_printed = true;
    inspection_print(inspection, results->gpu_names);
    FOR_EACH (finding, inspection->findings) {
        if (finding->subject.kind == SUBJECT_PACKAGE && !inspection->job.python.was_read)
            fold(results, finding);
        else
            print_finding(stdout, finding);
    }
}

static void report_on(struct results *results, const struct snapshot *snapshot)
{
    struct inspection inspection = inspection_of(snapshot);
    results->driver_cuda = inspection.targets.driver_cuda;
    if (results->files)
        json_array_append_new(results->files, inspection_to_json(&inspection));
    if (*inspection.job.problem) {
        fflush(stdout);
        cli_complain("\"%s\" %s", inspection.path, inspection.job.problem);
        results->any_unreadable = true;
        return;
    }
    results->any_with[inspection.verdict] = true;
    if (!results->files)
        print_inspection(results, &inspection);
}

static bool save_capture(const char *path, const struct snapshot *snapshot)
{
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    capture_write(file.stream, snapshot);
    return output_commit(&file);
}

static void read_capture(struct snapshot *snapshot, const char *path)
{
    const char *problem = capture_read(path, snapshot);
    if (!problem && !snapshot_get(snapshot, FACT_JOB_PATH) &&
        !snapshot_get(snapshot, FACT_PYTHON_READ))
        problem = "it holds no program and no Python environment";
    if (problem)
        cli_refuse("cannot replay %s: %s", path, problem);
}

/* path is NULL for a replay. */
static void inspect(struct results *results, const struct options *options, const char *path)
{
    struct snapshot snapshot = {0};
    if (path) {
        observe_job(&snapshot, system_here(), path);
        snapshot_copy(&snapshot, &options->site, FACT_HOST);
        snapshot_copy(&snapshot, &options->site, FACT_SITE);
    } else {
        read_capture(&snapshot, options->replay);
        site_file_apply(&snapshot, options->config, true);
    }
    const char *mistake = snapshot_get(&snapshot, FACT_SITE_MISTAKE);
    if (mistake && !results->lacks_rules)
        cli_complain("%s", mistake);
    results->lacks_rules = mistake;
    targets_set_facts(&options->targets, &snapshot);
    if (options->is_supposed)
        snapshot_set_number(&snapshot, FACT_TARGET_SUPPOSED, 1);
    if (options->capture)
        results->any_unsaved = !save_capture(options->capture, &snapshot);
    report_on(results, &snapshot);
    snapshot_clear(&snapshot);
}

static int exit_status(const struct results *results)
{
    if (results->any_unreadable)
        return STATUS_USAGE;
    if (results->any_with[VERDICT_ERROR])
        return STATUS_FAILED;
    bool is_open =
        results->any_with[VERDICT_UNKNOWN] || results->any_unsaved || results->lacks_rules;
    return is_open ? STATUS_NO_VERDICT : STATUS_OK;
}

static struct options read_options(int argc, char **argv)
{
    enum { ARCH = OPTION_FIRST_LONG, DRIVER_CUDA, JSON, CAPTURE, REPLAY, CONFIG };
    static const struct option table[] = {{"arch", required_argument, NULL, ARCH},
                                          {"driver-cuda", required_argument, NULL, DRIVER_CUDA},
                                          {"json", no_argument, NULL, JSON},
                                          {"capture", required_argument, NULL, CAPTURE},
                                          {"replay", required_argument, NULL, REPLAY},
                                          {"config", required_argument, NULL, CONFIG},
                                          CLI_COMMON_OPTIONS};
    struct options options = {0};
    for (int option; (option = cli_next_option(argc, argv, table, help)) != -1;) {
        if (option == ARCH)
            targets_add_archs(&options.targets, &options.gpu_names, optarg);
        else if (option == DRIVER_CUDA)
            targets_set_driver(&options.targets, optarg);
        else if (option == CAPTURE)
            options.capture = optarg;
        else if (option == REPLAY)
            options.replay = optarg;
        else if (option == CONFIG)
            options.config = optarg;
        else
            options.as_json = true;
    }
    options.is_supposed = options.targets.archs.count || options.targets.driver_cuda;
    return options;
}

static _Noreturn void refuse_no_operand(void)
{
    const struct environment *active = environment_active(system_here());
    if (active && !active->problem && !text_equals(active->facts.kind, "system"))
        cli_refuse("name a program, a library or a Python environment; for the active one, add %s",
                   text_shell_word(active->facts.prefix));
    cli_refuse("name a program, a library or a Python environment; see --help");
}

/* A name that is no file here may be a command, such as python. */
static char *find_operand(char *name)
{
    struct stat status;
    bool is_path = strchr(name, '/') || lstat(name, &status) == 0;
    const char *on_path = is_path || !*name ? NULL : system_program(system_here(), name);
    return on_path ? text_copy(on_path) : name;
}

static void check_operands(const struct options *options, int argc, char **argv)
{
    if (options->replay)
        cli_refuse_operands(argc, argv);
    else if (optind == argc)
        refuse_no_operand();
    if (options->capture && argc - optind > 1)
        cli_refuse("--capture holds one program or environment, and %d are named", argc - optind);
    const struct file_use files[] = {{"the inspected file", argv[optind], FILE_READ},
                                     {"--replay", options->replay, FILE_READ},
                                     {"--config", options->config, FILE_READ},
                                     {"--capture", options->capture, FILE_WRITTEN},
                                     {"the report", "-", FILE_WRITTEN}};
    if (options->capture)
        output_refuse_clashes(files, COUNT_OF(files));
}

int inspect_main(int argc, char **argv)
{
    cli_start("cuda-triage inspect", STATUS_NO_VERDICT);
    static struct options options;
    options = read_options(argc, argv);
    for (int i = optind; i < argc && !options.replay; i++)
        argv[i] = find_operand(argv[i]);
    check_operands(&options, argc, argv);
    site_data_complain();
    if (!options.replay)
        options.site = site_file_read_here(options.config);
    if (optind < argc && is_gpu_core(argv[optind]))
        return inspect_cores(argv + optind, argc - optind, options.as_json, options.capture,
                             &options.site);
    if (!options.targets.archs.count && !options.replay)
        targets_observe(&options.targets);

    struct results results = {.files = options.as_json ? cli_allocated(json_array()) : NULL,
                              .gpu_names = options.gpu_names};
    if (options.replay)
        inspect(&results, &options, NULL);
    for (int i = optind; i < argc; i++)
        inspect(&results, &options, argv[i]);
    FOR_EACH (finding, results.of_packages)
        print_finding(stdout, finding);
    if (results.files) {
        json_t *result = json_new_result("cuda-triage inspect");
        json_merge(result,
                   json_pack("{so so}", "driver_cuda", cuda_version_to_json(results.driver_cuda),
                             "files", results.files));
        json_print_line(stdout, result);
    }
    return exit_status(&results);
}
