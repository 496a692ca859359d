#include "burn-worker.h"

#include "catalog/codes.h"

#include <sys/param.h>

struct burn_worker burn_read_worker(const struct machine *m, const char *name)
{
    return (struct burn_worker){
        .step = text_printable(fact_text(m, key_named(FACT_BURN_WORKER_NAME_STEP, name))),
        .end = text_printable(fact_text(m, key_named(FACT_BURN_WORKER_NAME_END, name))),
        .silent_ms = fact_number(m, key_named(FACT_BURN_WORKER_NAME_SILENT_MS, name)),
        .call = text_printable(fact_text(m, key_named(FACT_BURN_WORKER_NAME_CALL, name))),
        .code = MAX(fact_int(m, key_named(FACT_BURN_WORKER_NAME_CODE, name)), 0),
    };
}

/* A launch takes well under a second. */
enum { SILENCE_OF_A_HANG_MS = 2000 };

bool burn_worker_finished(const struct burn_worker *worker)
{
    return text_equals(worker->end, "done") && !worker->code;
}

/* Starting can take very long on a cold node, so silence then is no proof of a hang. */
bool burn_worker_met_fault(const struct burn_worker *worker)
{
    bool is_loaded =
        text_starts_with(worker->step, "testing") || text_starts_with(worker->step, "copying");
    if (text_equals(worker->end, "timeout"))
        return is_loaded && worker->silent_ms >= SILENCE_OF_A_HANG_MS;
    if (worker->code == CODE_ECC_UNCORRECTABLE || worker->code == CODE_NVLINK_UNCORRECTABLE)
        return true;
    return is_loaded && (code_is_sticky(worker->code) || worker->code == CODE_UNKNOWN);
}

const char *burn_worker_fate(const struct burn_worker *worker)
{
    const char *step = *worker->step ? worker->step : "starting";
    if (!*worker->end)
        return "it was never started";
    if (worker->code)
        return text_format("%s gave %s while %s", worker->call, code_label(worker->code), step);
    if (text_equals(worker->end, "timeout"))
        return text_format("there was no answer for %lld s while %s", worker->silent_ms / 1000,
                           step);
    if (text_equals(worker->end, "stopped"))
        return text_format("it was stopped while %s", step);
    return text_format("its process ended (%s) while %s", worker->end, step);
}
