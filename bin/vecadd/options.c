#include "options.h"

#include "common/cli.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

enum { MOST_PRINTED = 4096, DEFAULT_PRINTED = 10, MOST_CPU_THREADS = 1024 };

const char *const element_names[] = {"int", "float", "double", NULL};

static const char help[] =
    "Usage: cuda-vecadd [-n COUNT] [-d DEVICE | --all | --cpu] [OPTION]...\n"
    "Add two vectors on the GPU, verify every element, and time each phase.\n"
    "\n"
    "  -n, --count=COUNT        elements in a vector: 1000000, 1e6, 64M, 1Gi\n"
    "      --type=TYPE          int, float (the default) or double\n"
    "  -d, --device=N           the GPU to use (default 0)\n"
    "      --all                use each visible GPU in turn\n"
    "      --cpu                do the same job without a GPU\n"
    "      --print              list the sums of a[i] = -i and b[i] = i*i (up to 4096)\n"
    "      --threads=N          threads in a block; with --cpu, CPU threads\n"
    "      --memory=KIND        host memory: pageable, or pinned (the default with --overlap)\n"
    "      --plain              the textbook way: cudaMemcpy, one element a thread\n"
    "      --overlap            also time the whole job with uploads and downloads at once\n"
    "      --sweep              draw bandwidth against size, from 4 KiB to 1 GiB\n"
    "      --min-bandwidth=N    fail if adding is slower than N GB/s, or N% of peak\n"
    "      --json               print a line of JSON for each run\n"
    "      --csv                print a row of CSV for each run\n"
    "  -h, --help               show this help\n"
    "  -V, --version            show the version\n";

enum {
    OPTION_TYPE = OPTION_FIRST_LONG,
    OPTION_ALL,
    OPTION_CPU,
    OPTION_PRINT,
    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_PLAIN,
    OPTION_OVERLAP,
    OPTION_SWEEP,
    OPTION_MIN_BANDWIDTH,
    OPTION_JSON,
    OPTION_CSV,
};

static const struct option table[] = {
    {"count", required_argument, NULL, 'n'},
    {"type", required_argument, NULL, OPTION_TYPE},
    {"device", required_argument, NULL, 'd'},
    {"all", no_argument, NULL, OPTION_ALL},
    {"cpu", no_argument, NULL, OPTION_CPU},
    {"print", no_argument, NULL, OPTION_PRINT},
    {"threads", required_argument, NULL, OPTION_THREADS},
    {"memory", required_argument, NULL, OPTION_MEMORY},
    {"plain", no_argument, NULL, OPTION_PLAIN},
    {"overlap", no_argument, NULL, OPTION_OVERLAP},
    {"sweep", no_argument, NULL, OPTION_SWEEP},
    {"min-bandwidth", required_argument, NULL, OPTION_MIN_BANDWIDTH},
    {"json", no_argument, NULL, OPTION_JSON},
    {"csv", no_argument, NULL, OPTION_CSV},
    CLI_COMMON_OPTIONS,
};

static void read_value(struct options *options, int option, const char *value)
{
    static const char *const memory_names[] = {"pageable", "pinned", NULL};
    switch (option) {
    case 'n':
        options->count = cli_large_count("--count", value, SIZE_MAX / (3 * sizeof(double)));
        break;
    case 'd':
        options->device = cli_device(value);
        break;
    case OPTION_TYPE:
        options->element = cli_choice("--type", value, element_names);
        break;
    case OPTION_THREADS:
        options->threads = (int)cli_count("--threads", value, 1, INT_MAX);
        break;
    case OPTION_MEMORY:
        options->pinned = cli_choice("--memory", value, memory_names);
        break;
    case OPTION_MIN_BANDWIDTH:
        if (strchr(value, '%'))
            options->min_share = cli_quantity("--min-bandwidth", value, "%", 100) / 100;
        else
            options->min_gb_per_s = cli_quantity("--min-bandwidth", value, "GB/s", 1e6);
        break;
    default:
        break;
    }
}

static void refuse_both(bool has_first, const char *first, bool has_second, const char *second)
{
    if (has_first && has_second)
        cli_refuse("%s and %s cannot be used together", first, second);
}

static void refuse_conflicts(const struct options *options)
{
    bool has_device = options->device >= 0;
    refuse_both(options->all, "--all", has_device, "--device");
    refuse_both(options->on_cpu, "--cpu", has_device, "--device");
    refuse_both(options->on_cpu, "--cpu", options->all, "--all");
    refuse_both(options->on_cpu, "--cpu", options->pinned, "--memory=pinned");
    refuse_both(options->on_cpu, "--cpu", options->plain, "--plain");
    refuse_both(options->on_cpu, "--cpu", options->min_share > 0, "a --min-bandwidth in %");
    refuse_both(options->overlap, "--overlap", options->on_cpu, "--cpu");
    refuse_both(options->overlap, "--overlap", options->plain, "--plain");
    refuse_both(options->overlap, "--overlap", options->sweep, "--sweep");
    refuse_both(options->print, "--print", options->sweep, "--sweep");
    refuse_both(options->print, "--print", options->as_csv, "--csv");
    refuse_both(options->as_json, "--json", options->as_csv, "--csv");
    if (options->print && options->count > MOST_PRINTED)
        cli_refuse("--print lists at most %d elements, not %zu", MOST_PRINTED, options->count);
    if (options->on_cpu && options->threads > MOST_CPU_THREADS)
        cli_refuse("--threads: %d is too large; with --cpu the most is %d", options->threads,
                   MOST_CPU_THREADS);
}

struct options read_options(int argc, char **argv)
{
    struct options options = {.element = ELEMENT_FLOAT, .device = -1};
    bool has_memory = false;
    for (int option; (option = cli_next_option(argc, argv, table, help)) != -1;) {
        read_value(&options, option, optarg);
        has_memory |= option == OPTION_MEMORY;
        options.all |= option == OPTION_ALL;
        options.on_cpu |= option == OPTION_CPU;
        options.print |= option == OPTION_PRINT;
        options.plain |= option == OPTION_PLAIN;
        options.overlap |= option == OPTION_OVERLAP;
        options.sweep |= option == OPTION_SWEEP;
        options.as_json |= option == OPTION_JSON;
        options.as_csv |= option == OPTION_CSV;
    }
    cli_refuse_operands(argc, argv);
    refuse_conflicts(&options);
    /* With pageable memory the host is the limit, which hides what the bus can do. */
    options.pinned |= options.overlap && !has_memory;
    if (options.device < 0)
        options.device = 0;
    if (options.print && !options.count)
        options.count = DEFAULT_PRINTED;
    return options;
}
