/* NVSwitches, Fabric Manager, and each GPU's place in the fabric. */
#include "catalog/codes.h"
#include "catalog/pci.h"
#include "diagnose/evidence.h"
#include "diagnose/rules/list.h"
#include "fabric-manager.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/platform.h"
#include "model/xid-story.h"

enum { FABRIC_NOT_STARTED = 1, FABRIC_IN_PROGRESS, FABRIC_COMPLETE };
enum { SUMMARY_UNHEALTHY = 2, SUMMARY_LIMITED };

static void advise_resetting_board(struct finding *f)
{
    finding_fix(f, "Drain and power-cycle the node. If it recurs, call the vendor.");
}

static void judge_switches(const struct machine *m, struct findings *findings)
{
    FOR_EACH (nvswitch, m->nvswitches) {
        if (!nvswitch->reads_all_ones)
            continue;
        struct finding *f =
            finding_add(findings, CAUSE_NVSWITCH_ERROR, subject_host(),
                        "the NVSwitch at %s has fallen off the PCIe bus", nvswitch->address);
        finding_evidence(f, "the PCI configuration space of %s reads as all ones",
                         nvswitch->address);
        advise_resetting_board(f);
    }
}

static void judge_sxids(const struct machine *m, struct findings *findings, const char *address)
{
    struct finding *f = NULL;
    FOR_EACH (series, xid_story_of(m->log, address, is_fatal_sxid)) {
        if (series->was_reset)
            continue;
        if (!f)
            f = finding_add(findings, CAUSE_NVSWITCH_ERROR, subject_host(),
                            "the NVSwitch at %s has had a fatal error, SXid %d", address,
                            series->latest.event.number);
        add_log_evidence(f, &series->latest);
    }
    if (!f)
        return;
    advise_resetting_board(f);
    finding_fix(f, "If you reset all GPUs and switches instead, record the reset: echo 'cuvet: "
                   "reset all' | sudo tee /dev/kmsg");
}

/* The PCI ids of Blackwell's GeForce and RTX PRO cards, which have no NVLink. */
enum { FIRST_LINKLESS_ID = 0x2b00, LAST_LINKLESS_ID = 0x2fff };

/* From Blackwell on, a board's switches are not on the PCI bus. */
static bool is_on_switched_board(const struct machine *m, const struct gpu *gpu)
{
    if (gpu->pci_id >= FIRST_LINKLESS_ID && gpu->pci_id <= LAST_LINKLESS_ID)
        return false;
    if (m->nvswitches.count || nvml_number(m, gpu, FACT_NVML_GPU_N_NVLINKS_TO_SWITCH) > 0)
        return true;
    return gpu->pci_id >= FIRST_BLACKWELL_ID && m->gpu_count > 1;
}

static bool has_failed_to_join(const struct machine *m, const struct gpu *gpu)
{
    long long status = nvml_number(m, gpu, FACT_NVML_GPU_N_FABRIC_STATUS);
    return nvml_number(m, gpu, FACT_NVML_GPU_N_FABRIC_STATE) == FABRIC_COMPLETE && status > 0 &&
           status != NVML_NOT_SUPPORTED;
}

/* A guest's only GPU may work without ever joining the fabric. */
static bool has_lone_gpu(const struct machine *m)
{
    return m->gpu_count == 1 && !m->nvswitches.count;
}

static bool is_waiting_to_join(const struct machine *m, const struct gpu *gpu)
{
    long long state = nvml_number(m, gpu, FACT_NVML_GPU_N_FABRIC_STATE);
    if (state == FABRIC_NOT_STARTED)
        return is_on_switched_board(m, gpu);
    return state == FABRIC_IN_PROGRESS && !(has_lone_gpu(m) && m->ran_a_kernel);
}

static bool manager_is_stopped(const struct machine *m)
{
    FOR_EACH (nvswitch, m->nvswitches)
        if (text_equals(nvswitch->driver, "nvidia-nvswitch"))
            return text_equals(fact_text(m, FACT_SERVICE_FABRICMANAGER), "stopped");
    return false;
}

static void judge_readiness(const struct machine *m, struct findings *findings)
{
    struct strings waiting = {0};
    FOR_EACH_GPU (m, gpu)
        if (is_waiting_to_join(m, gpu))
            ARRAY_ADD(waiting, gpu->address);
    bool was_refused =
        m->init_code == CODE_SYSTEM_NOT_READY || device_failing_with(m, CODE_SYSTEM_NOT_READY);
    if (!was_refused && !waiting.count && !manager_is_stopped(m))
        return;
    struct finding *f = report_fabric_manager(m, findings);
    /* A bug report is made because something failed, which agrees with NVML here. */
    if (has_lone_gpu(m) && !was_refused && !m->is_imported)
        f->severity = SEVERITY_WARNING;
    add_start_evidence(m, f);
    if (waiting.count)
        finding_evidence(f, "NVML: joining the fabric has not finished on %s",
                         text_join(waiting, ", "));
    if (manager_is_stopped(m))
        finding_evidence(f, "no nv-fabricmanager process is running");
    int switches = (int)m->nvswitches.count;
    if (switches)
        finding_evidence(f, "the PCI bus has %d NVSwitch device%s", switches,
                         text_plural(switches));
}

static const char *manager_log(const struct machine *m)
{
    return is_rack_scale(m) ? "Fabric Manager's log on the switch trays"
                            : "/var/log/fabricmanager.log";
}

static void judge_joining(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    if (!has_failed_to_join(m, gpu))
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_FABRIC_NOT_READY, gpu,
                                      "has failed to join the NVLink fabric");
    finding_evidence(f, "NVML gives %s the fabric status %lld", gpu->address,
                     nvml_number(m, gpu, FACT_NVML_GPU_N_FABRIC_STATUS));
    if (*fact_text(m, FACT_FABRIC_LOG_ERROR))
        finding_evidence(f, "Fabric Manager's log: %s", fact_text(m, FACT_FABRIC_LOG_ERROR));
    finding_fix(f, "Read the reason in %s, then drain and reboot the node.", manager_log(m));
}

/* The fields of NVML's health mask, each with the values that are bad. 0 means "not supported". */
static const struct {
    int shift, mask, least_bad, most_bad;
    enum severity severity;
    const char *sign;
} health_fields[] = {
    {0, 0x3, 1, 1, SEVERITY_WARNING, "its bandwidth is degraded"},
    {2, 0x3, 1, 1, SEVERITY_WARNING, "a route is being recovered"},
    {4, 0x3, 1, 1, SEVERITY_ERROR, "a route is unhealthy"},
    {6, 0x3, 1, 1, SEVERITY_WARNING, "it is recovering from an access that timed out"},
    {8, 0xf, 2, 0xf, SEVERITY_ERROR, "it is configured wrongly"},
    {12, 0x3, 2, 2, SEVERITY_ERROR, "it is in no NVLink partition"},
};

static void judge_fabric_health(const struct machine *m, struct findings *findings,
                                const struct gpu *gpu)
{
    long long mask = nvml_number(m, gpu, FACT_NVML_GPU_N_FABRIC_HEALTH);
    long long summary = nvml_number(m, gpu, FACT_NVML_GPU_N_FABRIC_SUMMARY);
    struct strings signs = {0};
    bool is_error = summary == SUMMARY_UNHEALTHY;
    if (is_error || summary == SUMMARY_LIMITED)
        ARRAY_ADD(signs, is_error ? "NVML calls it unhealthy" : "NVML calls its capacity limited");
    for (size_t i = 0; mask > 0 && i < COUNT_OF(health_fields); i++) {
        long long value = mask >> health_fields[i].shift & health_fields[i].mask;
        if (value < health_fields[i].least_bad || value > health_fields[i].most_bad)
            continue;
        ARRAY_ADD(signs, health_fields[i].sign);
        is_error |= health_fields[i].severity == SEVERITY_ERROR;
    }
    if (!signs.count)
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_FABRIC_UNHEALTHY, gpu,
                                      "is in an NVLink fabric that is not healthy");
    if (!is_error)
        f->severity = SEVERITY_WARNING;
    finding_evidence(f, "%s: %s", gpu->address, text_join(signs, ", "));
    finding_fix(f, "Read the reason in %s.", manager_log(m));
}

void judge_fabric(const struct machine *m, struct findings *findings)
{
    judge_switches(m, findings);
    FOR_EACH (address, addresses_in_log(m->log, LOG_SXID))
        judge_sxids(m, findings, *address);
    judge_readiness(m, findings);
    FOR_EACH_GPU (m, gpu) {
        judge_joining(m, findings, gpu);
        judge_fabric_health(m, findings, gpu);
    }
}
