/* cuda-devinfo: what each GPU is and can do, without creating a context on it. */
#include "common/cli.h"
#include "common/json.h"
#include "describe.h"
#include "print.h"

#include <limits.h>

static const char help[] =
    "Usage: cuda-devinfo [-d DEVICE] [--verbose] [--json | --csv]\n"
    "Describe each visible GPU, without taking any of its memory.\n"
    "\n"
    "  -d, --device=N  describe only this GPU\n"
    "  -v, --verbose   add clocks, caches, limits, capabilities and peer access\n"
    "      --json      print everything as one line of JSON\n"
    "      --csv       print everything as CSV, a row for each GPU\n"
    "  -h, --help      show this help\n"
    "  -V, --version   show the version\n";

struct options {
    int device; /* -1 for all */
    bool verbose, as_json, as_csv;
};

static struct options read_options(int argc, char **argv)
{
    enum { OPTION_JSON = OPTION_FIRST_LONG, OPTION_CSV };
    static const struct option table[] = {
        {"device", required_argument, NULL, 'd'},
        {"verbose", no_argument, NULL, 'v'},
        {"json", no_argument, NULL, OPTION_JSON},
        {"csv", no_argument, NULL, OPTION_CSV},
        CLI_COMMON_OPTIONS,
    };
    struct options options = {.device = -1};
    for (int option; (option = cli_next_option(argc, argv, table, help)) != -1;) {
        if (option == 'd')
            options.device = cli_device(optarg);
        options.verbose |= option == 'v';
        options.as_json |= option == OPTION_JSON;
        options.as_csv |= option == OPTION_CSV;
    }
    cli_refuse_operands(argc, argv);
    if (options.as_json && options.as_csv)
        cli_refuse("--json and --csv cannot be used together");
    return options;
}

int main(int argc, char **argv)
{
    cli_start("cuda-devinfo", STATUS_FAILED);
    struct options options = read_options(argc, argv);
    int count;
    gpu_require(cuvet_device_count(&count), "count the GPUs", options.as_json);

    /*
     * If either fails, so does every later call, and those values read "unknown". Starting NVML on
     * a second thread saves no time.
     */
    struct nvml nvml;
    nvml_load(&nvml);
    (void)NVML(&nvml, Init_v2, );

    json_t *gpus = cli_allocated(json_array());
    for (int i = 0; i < (options.device < 0 ? count : 1); i++) {
        int device = options.device < 0 ? i : options.device;
        struct gpu_identity gpu;
        gpu_require(gpu_identify(device, &gpu), text_format("open GPU %d", device),
                    options.as_json);
        json_array_append_new(gpus, describe_gpu(&gpu, count, &nvml));
    }

    if (options.as_json) {
        json_t *result = json_new_result(cli_name());
        json_add_occasion(result);
        json_merge(result, json_pack("{ss sO}", "result", "ok", "devices", gpus));
        json_print_line(stdout, result);
    } else if (options.as_csv) {
        print_csv(gpus);
    } else {
        print_screens(gpus, options.verbose);
    }
    json_decref(gpus);
    return STATUS_OK;
}
