/*
 * GPUs that are lost or need a reset. No rule here asks whether a kernel ran: one small kernel is
 * no sign of a reset, and a busy node must get the same verdict as an idle one.
 */
#include "catalog/causes.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/platform.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/remedies/seating.h"
#include "diagnose/remedies/start-failure.h"
#include "diagnose/rules/list.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/platform.h"
#include "model/xid-story.h"

static const struct nvml_error *nvml_error_of(const struct machine *m, const struct gpu *gpu,
                                              int code)
{
    FOR_EACH (error, m->nvml_errors)
        if (error->gpu == gpu && error->code == code)
            return error;
    return NULL;
}

static struct xid_story story_of(const struct machine *m, const struct gpu *gpu, xid_filter *filter)
{
    return gpu ? xid_story_of(m->log, gpu->address, filter) : (struct xid_story){0};
}

static long long nvml_action(const struct machine *m, const struct gpu *gpu)
{
    enum { RESET_OF_BUS = 6, REBOOT_OF_SYSTEM = 7 };
    long long action = gpu ? nvml_number(m, gpu, FACT_NVML_GPU_N_RECOVERY_ACTION) : NOT_KNOWN;
    /* A reboot also resets the bus. */
    return action == RESET_OF_BUS || action == REBOOT_OF_SYSTEM ? RECOVERY_REBOOT : action;
}

/* The first series since which the log shows no reset, or NULL. */
static const struct xid_series *first_unreset(struct xid_story story)
{
    FOR_EACH (series, story)
        if (!series->was_reset)
            return series;
    return NULL;
}

static void add_story(struct finding *f, struct xid_story story)
{
    FOR_EACH (series, story)
        add_log_evidence(f, &series->latest);
}

static const char *xid_label(const struct xid_series *series)
{
    int number = series->latest.event.number;
    return text_format("Xid %d: %s", number, xid_find(number)->meaning);
}

static void advise_replacing(const struct machine *m, struct finding *f)
{
    if (is_rented(m)) {
        finding_fix(f, "Keep the node drained, and ask the provider to replace the card or host.");
        return;
    }
    finding_fix(f, "Keep the node drained, and have the vendor replace the card.");
    add_vendor_demands(f);
}

/* It has an id of its own, since an id is all that a metric or a drain reason keeps. */
static void judge_worn_memory(const struct machine *m, struct findings *findings,
                              const struct gpu *gpu)
{
    static const struct {
        struct key field;
        const char *meaning;
    } flags[] = {
        {FACT_NVML_GPU_N_ROWS_FAILED, "a failure to remap a row"},
        {FACT_NVML_GPU_N_UNREPAIRABLE, "unrepairable memory"},
        {FACT_NVML_GPU_N_SRAM_THRESHOLD, "SRAM errors above the threshold"},
    };
    struct strings meanings = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (nvml_number(m, gpu, flags[i].field) > 0)
            ARRAY_ADD(meanings, flags[i].meaning);
    if (!meanings.count)
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_NEEDS_REPLACING, gpu,
                                      "must be replaced, as its memory cannot be repaired");
    f->inherits_severity_of = cause_id(CAUSE_ECC_ERROR);
    finding_evidence(f, "%s: NVML reports %s", gpu->address, text_join(meanings, ", "));
    advise_replacing(m, f);
}

static void judge_returns(const struct machine *m, struct findings *findings, const struct gpu *gpu,
                          struct xid_story story)
{
    FOR_EACH (series, story) {
        enum xid_class class = xid_find(series->latest.event.number)->class;
        if (!series->returns || series->was_reset || class == XID_FIRMWARE || class == XID_RECOVERY)
            continue;
        struct finding *f =
            add_gpu_fault(m, findings, CAUSE_GPU_NEEDS_REPLACING, gpu,
                          text_format("has been reset, and again has %s", xid_label(series)));
        add_log_evidence(f, &series->latest);
        finding_evidence(f, "the fault has come back after %d reset%s", series->returns,
                         text_plural(series->returns));
        advise_replacing(m, f);
        return;
    }
}

static void judge_off_bus(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    struct xid_story story = story_of(m, gpu, is_off_bus_xid);
    const struct nvml_error *lost = nvml_error_of(m, gpu, NVML_GPU_IS_LOST);
    bool reads_all_ones = gpu && gpu->reads_all_ones && gpu_is_ours(gpu);
    bool is_gone =
        lost || reads_all_ones || (first_unreset(story) && nvml_action(m, gpu) != RECOVERY_NONE);
    if (!is_gone && !story.count)
        return;
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_GPU_OFF_BUS, gpu,
                      is_gone ? "has fallen off the PCIe bus"
                              : "has fallen off the PCIe bus since the boot, and is back");
    add_story(f, story);
    if (reads_all_ones)
        finding_evidence(f, "the PCI configuration space of %s reads as all ones", gpu->address);
    if (lost)
        finding_evidence(f, "%s", nvml_error_label(lost));
    if (is_gone && is_rented(m)) {
        advise_other_cloud_host(f);
        return;
    }
    if (is_gone) {
        finding_fix(f, "Drain the node and power-cycle it.");
        judge_returns(m, findings, gpu, story);
    } else {
        f->severity = first_unreset(story) ? SEVERITY_WARNING : SEVERITY_NOTE;
        f->is_past = true;
    }
    finding_fix(f, "If it recurs, check the %s, and call the vendor.",
                gpus_are_soldered(m) ? "power and cooling" : "card's power, cooling and seating");
    if (gpu && gpu_is_for_consumers(gpu)) {
        finding_fix(f, "If it happens under load, suspect the power supply, and lower the card's "
                       "power limit to test that.");
        finding_fix(f, "If it happens when idle, update the BIOS, and boot with pcie_aspm=off.");
    }
}

/* NVML's word is the present state, and so outweighs the log. */
static long long needed_action(const struct machine *m, const struct gpu *gpu,
                               struct xid_story story)
{
    long long action = nvml_action(m, gpu);
    if (action <= RECOVERY_NONE && nvml_error_of(m, gpu, NVML_RESET_REQUIRED))
        return RECOVERY_RESET;
    if (action != NOT_KNOWN)
        return action;
    action = gpu ? logged_recovery_action(m->log, gpu->address) : NOT_KNOWN;
    if (action == RECOVERY_REBOOT || !first_unreset(story))
        return action == NOT_KNOWN ? RECOVERY_NONE : action;
    return RECOVERY_RESET;
}

/* nvidia-smi can reset only a GPU that it lists. */
static bool is_beyond_nvml(const struct machine *m, const struct gpu *gpu)
{
    if (!m->is_imported || m->nvml_code != 0)
        return false;
    const char *call = fact_text(m, key_at(FACT_NVML_GPU_N_ERROR_CALL, gpu->nvml_index));
    return fact_int(m, FACT_NVML_COUNT) == 0 || text_starts_with(call, "nvmlDeviceGetHandle");
}

static void advise_reset(const struct machine *m, const struct gpu *gpu, struct xid_story story,
                         struct finding *f)
{
    if (!gpu) {
        finding_fix(f, "Drain the node, then: sudo reboot");
        return;
    }
    if (is_beyond_nvml(m, gpu)) {
        finding_fix(
            f, "Drain the node and power-cycle it: nvidia-smi cannot reach the GPU to reset it.");
        return;
    }
    finding_fix(f, "Drain the node, then: %s", reset_command(m, gpu));
    if (story.count && nvml_action(m, gpu) == NOT_KNOWN && !m->is_imported)
        finding_fix(f,
                    "This driver does not report resets, so record the reset yourself: echo "
                    "'cuvet: reset %s' | sudo tee /dev/kmsg",
                    gpu->address);
}

static void report_reset(const struct machine *m, struct findings *findings, const struct gpu *gpu,
                         struct xid_story story, bool needs_reboot)
{
    const struct xid_series *reason = first_unreset(story);
    const struct nvml_error *error = nvml_error_of(m, gpu, NVML_RESET_REQUIRED);
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_GPU_NEEDS_RESET, gpu,
                      text_format("needs a %s%s%s", needs_reboot ? "reboot" : "reset",
                                  reason ? " after " : "", reason ? xid_label(reason) : ""));
    add_story(f, story);
    if (nvml_action(m, gpu) > RECOVERY_NONE)
        finding_evidence(f, "NVML asks for recovery action %lld on %s", nvml_action(m, gpu),
                         gpu->address);
    if (error)
        finding_evidence(f, "%s", nvml_error_label(error));
    if (needs_reboot)
        finding_fix(f, "Drain the node, then: sudo reboot");
    else
        advise_reset(m, gpu, story, f);
    if (reason && xid_find(reason->latest.event.number)->class == XID_FIRMWARE) {
        finding_fix(f, "If it recurs, update to a newer driver; the card is seldom at fault.");
        advise_doing_without_gsp(m, gpu, f);
    }
    judge_returns(m, findings, gpu, story);
}

static void judge_recovery(const struct machine *m, struct findings *findings,
                           const struct gpu *gpu)
{
    struct xid_story story = story_of(m, gpu, is_reset_xid);
    long long action = needed_action(m, gpu, story);
    if (action == RECOVERY_RESET || action == RECOVERY_REBOOT ||
        action == RECOVERY_DRAIN_AND_RESET) {
        report_reset(m, findings, gpu, story, action == RECOVERY_REBOOT);
    } else if (gpu && action != RECOVERY_NONE) {
        /* The later actions concern the work between GPUs, and a reset does not mend them. */
        struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_NEEDS_RESET, gpu,
                                          "needs its peer-to-peer work to stop");
        f->severity = SEVERITY_WARNING;
        add_story(f, story);
        finding_evidence(f, "the driver asks for recovery action %lld on %s", action, gpu->address);
        finding_fix(f, "Let the jobs that use several GPUs end, then check again.");
    } else if (story.count) {
        struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_NEEDS_RESET, gpu,
                                          text_format("has had %s", xid_label(story.items)));
        f->severity = SEVERITY_NOTE;
        add_story(f, story);
        finding_evidence(f, first_unreset(story) ? "the driver no longer asks for a recovery action"
                                                 : "the log shows a later reset");
    }
}

static void judge_power(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    const struct nvml_error *error = nvml_error_of(m, gpu, NVML_INSUFFICIENT_POWER);
    if (!error)
        return;
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_GPU_POWER_MISSING, gpu, "does not get its external power");
    finding_evidence(f, "%s", nvml_error_label(error));
    finding_fix(f, "Drain the node, switch it off, and check the card's power cables.");
}

/* gpu is NULL for the errors that NVML ties to no GPU. */
static void judge_gpu(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    judge_off_bus(m, findings, gpu);
    judge_recovery(m, findings, gpu);
    judge_power(m, findings, gpu);
}

void judge_faults(const struct machine *m, struct findings *findings)
{
    FOR_EACH_GPU (m, gpu) {
        judge_worn_memory(m, findings, gpu);
        judge_gpu(m, findings, gpu);
    }
    judge_gpu(m, findings, NULL);
    /* A card that has left the bus may be known only from the log. */
    FOR_EACH (address, addresses_in_log(m->log, LOG_XID)) {
        struct gpu logged = {
            .address = *address, .name = "", .driver = "", .nvml_index = NOT_KNOWN};
        if (!gpu_at(m, *address))
            judge_gpu(m, findings, &logged);
    }
}
