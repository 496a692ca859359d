#include "options.h"

#include "command.h"
#include "common/cli.h"
#include "common/duration.h"
#include "triage/output/file.h"
#include "triage/sources/site/site-file.h"
#include "triage/watch/files.h"

static const char help[] =
    "Usage: cuda-triage run [OPTION]... [--] COMMAND [ARGUMENT]...\n"
    "Run a command and, if it fails because of CUDA or is stuck, say why on standard error.\n"
    "\n"
    "      --no-core       load nothing into the command; a faulty kernel is then not named\n"
    "      --keep-core     abort at a kernel's fault, and keep a GPU core dump for cuda-gdb\n"
    "      --guard[=MODE]  catch overruns and uses of freed memory; MODE is exact or before\n"
    "      --stall=TIME    end the command, with status 124, after TIME without progress\n"
    "      --summary       end with a chart of each GPU's use, and advice on it\n"
    "      --json          write the diagnosis as one line of JSON\n"
    "      --output=FILE   write the diagnosis there, atomically\n"
    "      --capture=FILE  also save what was observed, for a ticket\n"
    "      --config=FILE   the site's rules (default " SITE_FILE_DEFAULT ")\n"
    "  -h, --help          show this help\n"
    "  -V, --version       show the version\n"
    "\n"
    "The exit status is the command's, or 125 to 127 if it could not be run. If it succeeds\n"
    "but --guard has found a mistake, the status is 123.\n";

enum {
    OPTION_NO_CORE = OPTION_FIRST_LONG,
    OPTION_KEEP_CORE,
    OPTION_GUARD,
    OPTION_STALL,
    OPTION_SUMMARY,
    OPTION_JSON,
    OPTION_OUTPUT,
    OPTION_CAPTURE,
    OPTION_CONFIG,
};

static const struct option table[] = {
    {"no-core", no_argument, NULL, OPTION_NO_CORE},
    {"keep-core", no_argument, NULL, OPTION_KEEP_CORE},
    {"guard", optional_argument, NULL, OPTION_GUARD},
    {"stall", required_argument, NULL, OPTION_STALL},
    {"summary", no_argument, NULL, OPTION_SUMMARY},
    {"json", no_argument, NULL, OPTION_JSON},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"capture", required_argument, NULL, OPTION_CAPTURE},
    {"config", required_argument, NULL, OPTION_CONFIG},
    CLI_COMMON_OPTIONS,
};

static void read_option(struct run_options *options, int option, const char *value)
{
    static const char *const modes[] = {"after", GUARD_EXACT, GUARD_BEFORE, NULL};
    switch (option) {
    case OPTION_GUARD:
        options->guard = modes[value ? cli_choice("--guard", value, modes) : 0];
        break;
    case OPTION_NO_CORE:
        options->loads_library = false;
        break;
    case OPTION_KEEP_CORE:
        options->keeps_core = true;
        break;
    case OPTION_STALL:
        options->stall_seconds = duration_option("--stall", value);
        break;
    case OPTION_SUMMARY:
        options->wants_summary = true;
        break;
    case OPTION_JSON:
        options->is_json = true;
        break;
    case OPTION_OUTPUT:
        options->output = value;
        break;
    case OPTION_CONFIG:
        options->config = value;
        break;
    default:
        options->capture = value;
    }
}

/* Everything from the first operand on belongs to the command. */
static int next_own_option(int argc, char **argv)
{
    if (optind >= argc || argv[optind][0] != '-' || !argv[optind][1])
        return -1;
    return cli_next_option(argc, argv, table, help);
}

struct run_options run_options_read(int argc, char **argv)
{
    struct run_options options = {.loads_library = true};
    cli_start("cuda-triage run", STATUS_OWN_FAILURE);
    cli_set_usage_status(STATUS_OWN_FAILURE);
    for (int option; (option = next_own_option(argc, argv)) != -1;)
        read_option(&options, option, optarg);
    if (optind >= argc)
        cli_refuse("name a command to run; see --help");
    if (options.keeps_core && !options.loads_library)
        cli_refuse("--keep-core cannot be used with --no-core");
    if (options.guard && !options.loads_library)
        cli_refuse("--guard cannot be used with --no-core");
    if (options.guard &&
        (text_equals(argv[optind], GUARD_EXACT) || text_equals(argv[optind], GUARD_BEFORE)) &&
        text_equals(argv[optind - 1], "--guard"))
        cli_refuse("write --guard=%s", argv[optind]);
    struct file_use files[] = {{"--config", options.config, FILE_READ},
                               {"--output", options.output, FILE_WRITTEN},
                               {"--capture", options.capture, FILE_WRITTEN}};
    output_refuse_clashes(files, COUNT_OF(files));
    options.command = argv + optind;
    return options;
}
