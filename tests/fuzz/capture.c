/* A capture, through the parser, every rule and every format. */
#include "triage/sources/capture.h"
#include "triage/output/line.h"
#include "triage/output/nagios.h"
#include "triage/output/prometheus.h"
#include "triage/output/report.h"
#include "triage/report/diagnosis.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *sink;
    if (!sink)
        sink = fopen("/dev/null", "w");
    POOL_SCOPE;
    struct snapshot snapshot = {0};
    if (!capture_parse((const char *)data, size, &snapshot)) {
        struct report *report = diagnose(&snapshot);
        print_report_text(sink, report);
        print_report_json(sink, report);
        print_line(sink, report);
        print_nagios(sink, report);
        print_prometheus(sink, report);
    }
    snapshot_clear(&snapshot);
    return 0;
}
