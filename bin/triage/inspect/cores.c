#include "cores.h"

#include "triage/output/options.h"
#include "triage/sources/capture.h"
#include "triage/sources/core/core.h"

#include <stdlib.h>

int inspect_cores(char **paths, int count, bool as_json, const char *capture,
                  const struct snapshot *site)
{
    struct snapshot *snapshot = cli_allocated(calloc(1, sizeof *snapshot));
    for (int i = 0; i < count; i++) {
        const char *problem = core_record(snapshot, i, paths[i]);
        if (problem)
            cli_refuse("cannot read \"%s\" as a GPU core dump: %s", paths[i], problem);
        if (text_equals(snapshot_get(snapshot, key_at(FACT_CORE_N_EXCEPTION, i)), "0"))
            cli_die(STATUS_NO_VERDICT, "\"%s\" is a GPU core dump that shows no faulting kernel",
                    paths[i]);
    }
    snapshot_copy(snapshot, site, FACT_SITE);
    struct report_options options = {
        .format = as_json ? FORMAT_JSON : FORMAT_TEXT, .output = "-", .capture = capture};
    return report_conclude(&options, snapshot, capture_write);
}
