/* What a burn proves against a card: wrong data, failed kernels, heat and new errors. */
#include "catalog/burn-tests.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/seating.h"
#include "triage/model/burn-worker.h"
#include "triage/model/burn.h"
#include "triage/rules/list.h"

#include <string.h>

/* The driver sets a reason for a moment when it changes the clocks. */
enum { FEWEST_SLOWED_SAMPLES = 3, ONE_SLOWED_SAMPLE_IN = 20 };

static const char call_vendor[] =
    "Keep the node out of service, and give the vendor this report. If the card is overclocked, "
    "first burn it again at its normal clocks.";

static struct finding *add_fault(struct findings *findings, enum cause cause,
                                 const struct burn_card *card, const char *label,
                                 const char *predicate)
{
    return finding_add(findings, cause, subject_gpu(card->address), "%s %s", label, predicate);
}

static const char *bit_list(unsigned long long bits)
{
    struct strings numbers = {0};
    for (int bit = 0; bit < 64; bit++)
        if (bits >> bit & 1)
            strings_add(&numbers, "%d", bit);
    if (numbers.count == 64)
        return "all 64 bits";
    return text_format("bit%s %s", text_plural((long long)numbers.count), text_join(numbers, ", "));
}

static void add_wrong_words(struct finding *f, const char *what, const struct burn_result *result)
{
    finding_evidence(f, "%s: %lld wrong word%s in %lld pass%s, in %s", what, result->wrong,
                     text_plural(result->wrong), result->passes, result->passes == 1 ? "" : "es",
                     bit_list(result->wrong_bits));
    FOR_EACH (word, result->words)
        finding_evidence(f, "at %s: %s in place of %s (%s pattern)", word->address, word->actual,
                         word->expected, word->pattern);
}

static void judge_memory(struct findings *findings, const struct burn_gpu *gpu)
{
    if (!gpu->results[UNIT_MEMORY].wrong)
        return;
    struct finding *f = add_fault(findings, CAUSE_BURN_MEMORY_FAULT, gpu->card, gpu->label,
                                  "has memory that returns other data than was written to it");
    add_wrong_words(f, gpu->card->address, &gpu->results[UNIT_MEMORY]);
    finding_fix(f, "%s", call_vendor);
    add_vendor_demands(f);
}

static void judge_compute(struct findings *findings, const struct burn_gpu *gpu)
{
    struct finding *f = NULL;
    for (enum unit unit = 0; unit < COMPUTE_UNITS; unit++) {
        const struct burn_result *result = &gpu->results[unit];
        if (!result->wrong)
            continue;
        if (!f)
            f = add_fault(findings, CAUSE_BURN_COMPUTE_FAULT, gpu->card, gpu->label,
                          "computes wrongly");
        const char *place = text_format("on SM%s %s", strchr(result->wrong_sms, ',') ? "s" : "",
                                        text_replace(result->wrong_sms, ",", ", "));
        finding_evidence(f, "%s, %s: %lld wrong result%s %s", gpu->card->address, units[unit].label,
                         result->wrong, text_plural(result->wrong),
                         *result->wrong_sms ? place : "from blocks that never ran");
        finding_fix(f, "%s", call_vendor);
        add_vendor_demands(f);
    }
}

static void judge_host_copies(const struct machine *m, struct findings *findings,
                              const struct burn_gpu *gpu)
{
    struct finding *f = NULL;
    for (enum unit unit = UNIT_UPLOAD; unit <= UNIT_DOWNLOAD; unit++) {
        if (!gpu->results[unit].wrong)
            continue;
        if (!f)
            f = add_fault(findings, CAUSE_BURN_LINK_FAULT, gpu->card, gpu->label,
                          "corrupts data on its way to or from the host");
        add_wrong_words(f, text_format("%s, %s", gpu->card->address, units[unit].label),
                        &gpu->results[unit]);
        finding_fix(f, "Keep the node out of service, %s, and burn again.", seating_remedy(m));
        finding_fix(f, "If every card has this fault, test the host's memory.");
    }
}

static struct subject subject_of(const struct burn_pair *pair)
{
    return subject_pair(pair->from->card->address, pair->to->card->address);
}

static void advise_on_peer_path(const struct burn_pair *pair, struct finding *f)
{
    if (pair && pair->is_direct && !pair->nvlinks)
        finding_fix(f, "Check the IOMMU and ACS settings, which can misdirect copies across PCIe.");
}

static void judge_peer_copies(struct findings *findings, const struct burn_pair *pair)
{
    if (!pair->result.wrong)
        return;
    struct finding *f = finding_add(findings, CAUSE_BURN_LINK_FAULT, subject_of(pair),
                                    "copies between two GPUs arrive corrupted");
    add_wrong_words(
        f, text_format("from %s to %s", pair->from->card->address, pair->to->card->address),
        &pair->result);
    advise_on_peer_path(pair, f);
    finding_fix(f, "Keep the node out of service, and give the vendor this report.");
}

/* pair is NULL unless the worker was copying between two GPUs. */
static void add_failure(struct findings *findings, struct subject subject, const char *label,
                        const struct burn_worker *worker, const struct burn_pair *pair)
{
    if (!burn_worker_met_fault(worker))
        return;
    struct finding *f = finding_add(findings, CAUSE_BURN_GPU_FAILED, subject, "%s %s under load",
                                    label, worker->code ? "failed" : "hung");
    finding_evidence(f, "%s%s%s", subject.name, *subject.name ? ": " : "",
                     burn_worker_fate(worker));
    advise_on_peer_path(pair, f);
    finding_fix(f, "Reboot the node and burn again. If it recurs, give the vendor this report.");
}

static void judge_heat(struct findings *findings, const struct burn_card *card)
{
    if (!card->was_stopped)
        return;
    struct finding *f = add_fault(findings, CAUSE_BURN_OVERHEATED, card, card->label,
                                  "reached its slowdown temperature, so its burn was stopped");
    if (card->slowdown_samples[SLOWDOWN_HARDWARE_HEAT] > 0)
        finding_evidence(f, "%s: NVML showed %s", card->address,
                         slowdowns[SLOWDOWN_HARDWARE_HEAT].label);
    if (card->slowdown_temperature > 0)
        finding_evidence(f, "%s reached %lld C, and slows down at %lld C", card->address,
                         card->peak_temperature, card->slowdown_temperature);
    finding_fix(f, "Check the fans, the airflow and the heat sink before the card is used.");
}

static void judge_slowdowns(const struct machine *m, struct findings *findings,
                            const struct burn_card *card)
{
    struct finding *f = NULL;
    for (enum slowdown kind = SLOWDOWN_POWER_CAP + 1; kind < SLOWDOWN_COUNT; kind++) {
        long long count = card->slowdown_samples[kind];
        if (count < FEWEST_SLOWED_SAMPLES || count < card->samples / ONE_SLOWED_SAMPLE_IN)
            continue;
        if (!f)
            f = add_fault(findings, CAUSE_BURN_THROTTLED, card, card->label,
                          "was throttled under load");
        /* Cards for desks are built to run at their temperature limit. */
        bool is_normal =
            kind == SLOWDOWN_SOFTWARE_HEAT &&
            (card->is_for_consumers || strstr(card->name, "RTX") || strstr(card->name, "Quadro"));
        f->severity = is_normal ? SEVERITY_NOTE : SEVERITY_WARNING;
        finding_evidence(f, "%s: %s in %lld of %lld samples", card->address, slowdowns[kind].label,
                         count, card->samples);
        finding_fix(f, "Check the cooling%s.",
                    gpus_are_soldered(m) ? " and the power supply"
                                         : ", the power supplies and the card's power cables");
    }
}

static void add_sign(struct findings *findings, struct finding **f, const struct burn_card *card,
                     enum severity severity, const char *sign)
{
    if (!*f) {
        *f = add_fault(findings, CAUSE_BURN_ERRORS_ROSE, card, card->label,
                       "had errors during the burn");
        (*f)->severity = severity;
        finding_fix(*f,
                    "Burn again for longer. If the errors return, give the vendor both reports.");
    }
    if (severity > (*f)->severity)
        (*f)->severity = severity;
    finding_evidence(*f, "%s: %s", card->address, sign);
}

static enum severity weigh_rise(const struct burn *burn, enum counter counter, long long rise)
{
    if (counter == COUNTER_UNCORRECTED_ECC)
        return SEVERITY_ERROR;
    double minutes = burn->elapsed_ms > 60000 ? (double)burn->elapsed_ms / 60000 : 1;
    return (double)rise > counters[counter].harmless_per_minute * minutes ? SEVERITY_WARNING
                                                                          : SEVERITY_NOTE;
}

/* A program's Xid may be another user's, or come from stopping a worker. */
static enum severity weigh_xid(const struct burn_xid *xid)
{
    const struct xid_kind *kind = xid_find(xid->number);
    if (xid->is_grave)
        return SEVERITY_ERROR;
    return kind && kind->class == XID_PROGRAM ? SEVERITY_NOTE : SEVERITY_WARNING;
}

static void judge_new_errors(struct findings *findings, const struct burn *burn,
                             const struct burn_card *card)
{
    struct finding *f = NULL;
    for (enum counter i = 0; i < JUDGED_COUNTERS; i++)
        if (card->before[i] != NOT_KNOWN && card->after[i] > card->before[i])
            add_sign(findings, &f, card, weigh_rise(burn, i, card->after[i] - card->before[i]),
                     text_format("%s rose from %lld to %lld", counters[i].label, card->before[i],
                                 card->after[i]));
    FOR_EACH (xid, card->xids) {
        const struct xid_kind *kind = xid_find(xid->number);
        if (xid->is_during_burn)
            add_sign(findings, &f, card, weigh_xid(xid),
                     text_format("Xid %d (%s) at %s", xid->number,
                                 kind ? kind->meaning : "an unknown kind", xid->date));
    }
}

static void judge_untested(struct findings *findings, const struct burn *burn,
                           const struct burn_gpu *gpu)
{
    if (!gpu->untested.count || (burn->was_interrupted && !gpu->was_refused))
        return;
    struct finding *f = add_fault(findings, CAUSE_BURN_INCOMPLETE, gpu->card, gpu->label,
                                  gpu->was_refused ? "was skipped" : "was not fully tested");
    FOR_EACH (gap, gpu->untested)
        finding_evidence(f, "%s, %s", gpu->card->address, *gap);
    if (gpu->was_refused)
        finding_fix(f, "Burn it when it is idle. --force burns it now, and takes its free memory.");
}

void judge_burn_faults(const struct machine *m, struct findings *findings)
{
    const struct burn *burn = burn_read(m);
    if (!burn)
        return;
    FOR_EACH (gpu, burn->gpus) {
        judge_memory(findings, gpu);
        judge_compute(findings, gpu);
        judge_host_copies(m, findings, gpu);
        add_failure(findings, subject_gpu(gpu->card->address), gpu->label, &gpu->links, NULL);
        add_failure(findings, subject_gpu(gpu->card->address), gpu->label, &gpu->load, NULL);
        judge_untested(findings, burn, gpu);
    }
    FOR_EACH (card, burn->cards) {
        judge_heat(findings, card);
        judge_slowdowns(m, findings, card);
        judge_new_errors(findings, burn, card);
    }
    const struct burn_pair *latest = NULL;
    FOR_EACH (pair, burn->pairs) {
        judge_peer_copies(findings, pair);
        latest = pair;
    }
    add_failure(findings, latest ? subject_of(latest) : subject_host(), "a copy between two GPUs",
                &burn->peers, latest);
}
