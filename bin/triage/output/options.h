/* The options that every command with a report shares, and the delivery of that report. */
#ifndef TRIAGE_OUTPUT_OPTIONS_H
#define TRIAGE_OUTPUT_OPTIONS_H

#include "common/cli.h"
#include "triage/report/report.h"

#include <stdio.h>

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_LINE, FORMAT_NAGIOS, FORMAT_PROMETHEUS };

struct report_options {
    enum format format;
    const char *output;                    /* "-" for standard output */
    const char *capture, *replay, *config; /* or NULL */
    bool is_strict;
    bool is_recorded; /* if the site keeps a history */
};

enum {
    OPTION_FORMAT = OPTION_FIRST_LONG,
    OPTION_JSON,
    OPTION_OUTPUT,
    OPTION_CAPTURE,
    OPTION_REPLAY,
    OPTION_CONFIG,
    OPTION_STRICT,
    /* A command's own long options number themselves from here. */
    OPTION_FIRST_OWN,
};

#define REPORT_OPTIONS                                                                             \
    {"format", required_argument, NULL, OPTION_FORMAT}, {"json", no_argument, NULL, OPTION_JSON},  \
        {"output", required_argument, NULL, OPTION_OUTPUT},                                        \
        {"capture", required_argument, NULL, OPTION_CAPTURE},                                      \
        {"config", required_argument, NULL, OPTION_CONFIG},                                        \
        {"replay", required_argument, NULL, OPTION_REPLAY},                                        \
    {                                                                                              \
        "strict", no_argument, NULL, OPTION_STRICT                                                 \
    }

/* Call it before reading any option: to Nagios, status 2 means a critical host and not bad usage.
 */
void report_foresee_nagios(int argc, char **argv);
/* Takes one of REPORT_OPTIONS. */
void report_take_option(struct report_options *options, int option, const char *value);
/* Exits if the capture or the report would destroy an input, or each other. */
void report_refuse_clashes(const struct report_options *options);

/*
 * Diagnoses the snapshot under --strict if that was given, saves the capture, delivers the report,
 * and frees the snapshot. Returns the exit status.
 */
int report_conclude(const struct report_options *options, struct snapshot *snapshot,
                    void (*write_capture)(FILE *, const struct snapshot *));

#endif
