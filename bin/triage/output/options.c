#include "options.h"

#include "file.h"
#include "line.h"
#include "nagios.h"
#include "prometheus.h"
#include "record.h"
#include "report.h"
#include "triage/report/diagnosis.h"

#include <stdlib.h>
#include <string.h>

void report_foresee_nagios(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const char *value = strchr(argv[i], '=') || i + 1 == argc ? argv[i] : argv[i + 1];
        if (text_starts_with(argv[i], "--f") && strcasestr(value, "nagios"))
            cli_set_usage_status(STATUS_NO_VERDICT);
    }
}

void report_take_option(struct report_options *options, int option, const char *value)
{
    static const char *const formats[] = {"text", "json", "line", "nagios", "prometheus", NULL};
    switch (option) {
    case OPTION_FORMAT:
        options->format = cli_choice("--format", value, formats);
        break;
    case OPTION_JSON:
        options->format = FORMAT_JSON;
        break;
    case OPTION_OUTPUT:
        options->output = value;
        break;
    case OPTION_CAPTURE:
        options->capture = value;
        break;
    case OPTION_REPLAY:
        options->replay = value;
        break;
    case OPTION_CONFIG:
        options->config = value;
        break;
    default:
        options->is_strict = true;
    }
}

void report_refuse_clashes(const struct report_options *options)
{
    const struct file_use files[] = {{"the replayed capture", options->replay, FILE_READ},
                                     {"the site's file", options->config, FILE_READ},
                                     {"the capture", options->capture, FILE_WRITTEN},
                                     {"the report", options->output, FILE_WRITTEN}};
    output_refuse_clashes(files, COUNT_OF(files));
}

/* Writes the report. Returns the exit status for its verdict, or for a failure to write it. */
static int report_deliver(const struct report_options *options, const struct report *report)
{
    static void (*const printers[])(FILE *, const struct report *) = {
        print_report_text, print_report_json, print_line, print_nagios, print_prometheus};
    static const int statuses[] = {STATUS_OK, STATUS_OK, STATUS_FAILED, STATUS_NO_VERDICT};
    struct output_file file;
    if (!output_open(&file, options->output))
        return STATUS_NO_VERDICT;
    printers[options->format](file.stream, report);
    if (!output_commit(&file))
        return STATUS_NO_VERDICT;
    /* The verdicts are numbered as Nagios numbers its states. */
    return options->format == FORMAT_NAGIOS ? (int)report->verdict : statuses[report->verdict];
}

static bool save_capture(const char *path, const struct snapshot *snapshot,
                         void (*write_capture)(FILE *, const struct snapshot *))
{
    struct output_file file;
    if (!output_open(&file, path))
        return false;
    write_capture(file.stream, snapshot);
    return output_commit(&file);
}

int report_conclude(const struct report_options *options, struct snapshot *snapshot,
                    void (*write_capture)(FILE *, const struct snapshot *))
{
    if (options->is_strict)
        snapshot_set_number(snapshot, FACT_OPTION_STRICT, 1);
    bool saved = !options->capture || save_capture(options->capture, snapshot, write_capture);
    const struct report *report = cli_allocated(diagnose(snapshot));
    int status = report_deliver(options, report);
    if (options->is_recorded)
        record_report(report);
    snapshot_clear(snapshot);
    free(snapshot);
    return saved ? status : STATUS_NO_VERDICT;
}
