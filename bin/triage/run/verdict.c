#include "verdict.h"

#include "catalog/codes.h"
#include "common/cli.h"
#include "model/read.h"
#include "triage/output/file.h"
#include "triage/output/options.h"
#include "triage/output/record.h"
#include "triage/output/report.h"
#include "triage/report/diagnosis.h"
#include "triage/rules/job/failure.h"
#include "triage/sources/capture.h"
#include "triage/sources/gather.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_facts_of_run(struct snapshot *snapshot, const struct snapshot *run)
{
    snapshot_copy(snapshot, run, FACT_RUN);
    snapshot_copy(snapshot, run, FACT_MESSAGE);
    snapshot_copy(snapshot, run, FACT_EXCEPTION);
    snapshot_copy(snapshot, run, FACT_OUTPUT);
    snapshot_copy(snapshot, run, FACT_CORE);
    snapshot_copy(snapshot, run, FACT_FAULT);
    snapshot_copy(snapshot, run, FACT_GUARD);
    snapshot_copy(snapshot, run, FACT_PS);
    snapshot_copy(snapshot, run, FACT_SITE);
}

static void print_report(FILE *stream, const struct report *report, bool is_json)
{
    if (is_json)
        print_report_json(stream, report);
    else
        print_report_text(stream, report);
}

/* If the file cannot be written, the diagnosis is still shown. */
static bool save_report(const struct report *report, const struct run_options *options)
{
    struct output_file file;
    if (!options->output || !output_open(&file, options->output))
        return false;
    print_report(file.stream, report, options->is_json);
    return output_commit(&file);
}

void show_report(const struct report *report, bool is_json)
{
    static char buffer[64 << 10];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    /* The command may have moved back in a file that it shares with us. */
    lseek(STDERR_FILENO, 0, SEEK_END);
    /* The command's last line may be unfinished. Text begins with a newline of its own. */
    if (is_json)
        fputc('\n', stderr);
    print_report(stderr, report, is_json);
    fflush(stderr);
}

/* A cuda-triage run inside the command may have given this diagnosis already. */
static bool was_already_shown(const struct report *report, const struct printed *printed)
{
    if (report->findings.count == 0)
        return false;
    const struct finding *lead = &report->findings.items[0];
    const char *words = text_format("%s [%s]", lead->summary, cause_id(lead->cause));
    return printed_ends_with(printed, words);
}

static bool is_quoted(const struct report *report, const char *quote)
{
    quote = text_printable(quote);
    FOR_EACH (finding, report->findings)
        FOR_EACH (line, finding->evidence)
            if (strstr(*line, quote))
                return true;
    return false;
}

/* A capture holds only the lines that the report shows, so its owner has seen them all. */
static void forget_unquoted_lines(struct snapshot *snapshot, const struct report *report)
{
    for (int i = 0; i < snapshot_count(snapshot, FACT_EXCEPTION_N_TYPE); i++)
        if (!is_quoted(report, snapshot_get(snapshot, key_at(FACT_EXCEPTION_N_TEXT, i))))
            snapshot_set(snapshot, key_at(FACT_EXCEPTION_N_TEXT, i), "");
    for (int i = 0; i < snapshot_count(snapshot, FACT_MESSAGE_N_ID); i++) {
        const char *text = snapshot_get(snapshot, key_at(FACT_MESSAGE_N_TEXT, i));
        if (!text || is_quoted(report, text))
            continue;
        snapshot_set(snapshot, key_at(FACT_MESSAGE_N_TEXT, i), "");
        snapshot_set(snapshot, key_at(FACT_MESSAGE_N_SUBJECTS, i), "");
    }
}

/* Only its owner may read it, until they choose to pass it on. */
static void save_capture(const char *path, struct snapshot *snapshot, const struct report *report)
{
    forget_unquoted_lines(snapshot, report);
    struct output_file file;
    if (!output_open(&file, path))
        return;
    if (file.temporary)
        fchmod(fileno(file.stream), S_IRUSR | S_IWUSR);
    capture_write(file.stream, snapshot);
    output_commit(&file);
}

/* Someone who was asked for a capture would otherwise look for a file that is not there. */
static void tell_of_no_capture(const struct snapshot *run, const struct run_options *options)
{
    if (options->capture && snapshot_number(run, FACT_RUN_STATUS, 0) != 0)
        cli_complain("no sign of a GPU failure was found, so %s was not written", options->capture);
}

struct verdict_effects give_verdict(const struct snapshot *run, const char *program,
                                    const struct printed *printed,
                                    const struct run_options *options)
{
    struct failure failure = failure_read(cli_allocated(machine_read(run)));
    bool is_unrelated = failure.outcome == OUTCOME_UNRELATED;
    if (is_unrelated && !options->wants_summary && !options->guard &&
        !snapshot_get(run, FACT_PS_ASKED_MS)) {
        tell_of_no_capture(run, options);
        return (struct verdict_effects){0};
    }
    struct snapshot *snapshot = gather(&(struct gather_options){
        .depth = !is_unrelated && failure_needs_probe(&failure) ? DEPTH_FULL : DEPTH_PASSIVE,
        .timeout = DEFAULT_TIMEOUT_SECONDS,
        .job = is_unrelated ? NULL : program,
    });
    add_facts_of_run(snapshot, run);
    const struct report *report = cli_allocated(diagnose(snapshot));
    bool has_news = (size_t)count_findings(report, SEVERITY_NOTE) < report->findings.count ||
                    options->wants_summary || options->guard ||
                    (failure.outcome != OUTCOME_REFUSED_GPU && !is_unrelated);
    if (has_news && options->capture)
        save_capture(options->capture, snapshot, report);
    else
        tell_of_no_capture(run, options);
    if (has_news && !save_report(report, options) &&
        (options->is_json || !was_already_shown(report, printed)))
        show_report(report, options->is_json);
    record_report(report);
    struct verdict_effects effects = {failure.was_lost, report->guard.has_found,
                                      report->guard.has_failed};
    snapshot_clear(snapshot);
    free(snapshot);
    return effects;
}
