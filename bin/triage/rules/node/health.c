/* What NVML says of each GPU's memory and clocks, and where it says nothing. */
#include "catalog/clock-reasons.h"
#include "catalog/codes.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/rules/driver/mismatch.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/libcuda.h"
#include "model/workers.h"
#include "triage/rules/list.h"

enum remedy { NO_REMEDY, RESET_WHEN_IDLE, RESET_NOW, REPLACE };

static const struct {
    struct key field;
    enum remedy remedy;
    const char *sign;
} memory_signs[] = {
    {FACT_NVML_GPU_N_ROWS_FAILED, REPLACE, "a bad memory row could not be replaced"},
    {FACT_NVML_GPU_N_UNREPAIRABLE, REPLACE, "its memory has a fault that cannot be repaired"},
    {FACT_NVML_GPU_N_SRAM_THRESHOLD, REPLACE,
     "its SRAM has passed the limit of uncorrected errors"},
    {FACT_NVML_GPU_N_ROWS_PENDING, RESET_WHEN_IDLE,
     "a bad memory row awaits a reset to be replaced"},
    {FACT_NVML_GPU_N_PAGES_PENDING, RESET_WHEN_IDLE,
     "a bad memory page awaits a reset to be retired"},
    {FACT_NVML_GPU_N_REPAIR_PENDING, RESET_WHEN_IDLE,
     "a bad memory channel or TPC awaits a reset to be replaced"},
};

static enum remedy find_memory_signs(const struct machine *m, const struct gpu *gpu,
                                     struct strings *signs)
{
    long long errors = nvml_number(m, gpu, FACT_NVML_GPU_N_UNCORRECTED_ERRORS);
    if (errors > 0)
        strings_add(signs, "%lld uncorrected error%s since its reset", errors, text_plural(errors));
    FOR_EACH (device, m->devices)
        if (device->gpu == gpu && device->code == CODE_ECC_UNCORRECTABLE)
            strings_add(signs, "CUDA gave %s", code_label(device->code));
    enum remedy remedy = signs->count ? RESET_NOW : NO_REMEDY;
    for (size_t i = 0; i < COUNT_OF(memory_signs); i++) {
        if (nvml_number(m, gpu, memory_signs[i].field) <= 0)
            continue;
        ARRAY_ADD(*signs, memory_signs[i].sign);
        if (memory_signs[i].remedy > remedy)
            remedy = memory_signs[i].remedy;
    }
    return remedy;
}

static enum remedy judge_memory(const struct machine *m, struct findings *findings,
                                const struct gpu *gpu)
{
    struct strings signs = {0};
    enum remedy remedy = find_memory_signs(m, gpu, &signs);
    if (remedy == NO_REMEDY)
        return remedy;
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_ECC_ERROR, gpu,
                      remedy == RESET_WHEN_IDLE ? "has a repair that takes effect at its next reset"
                                                : "has a memory error that ECC could not correct");
    finding_evidence(f, "%s: %s", gpu->address, text_join(signs, ", "));
    if (remedy == RESET_WHEN_IDLE)
        f->severity = SEVERITY_WARNING;
    if (remedy == REPLACE)
        finding_fix(f, "Drain the node, and have the vendor replace the card.");
    else
        finding_fix(f, "%s: %s",
                    remedy == RESET_NOW ? "Drain the node, then" : "When the node is idle",
                    reset_command(m, gpu));
    return remedy;
}

static void judge_all_memory(const struct machine *m, struct findings *findings)
{
    bool is_placed = false;
    FOR_EACH_GPU (m, gpu)
        is_placed |= judge_memory(m, findings, gpu) >= RESET_NOW;
    if (is_placed ||
        (m->init_code != CODE_ECC_UNCORRECTABLE && m->call_code != CODE_ECC_UNCORRECTABLE))
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_ECC_ERROR, NULL,
                                      "has a memory error that ECC could not correct");
    add_start_evidence(m, f);
    finding_fix(f, "Drain the node, and reset the GPU that this shows: nvidia-smi -q -d ECC");
}

static const char *slowdown_of(const struct machine *m, const struct gpu *gpu)
{
    long long reasons = nvml_number(m, gpu, FACT_NVML_GPU_N_THROTTLE_REASONS);
    if (reasons <= 0)
        return NULL;
    if (reasons & CLOCKS_HARDWARE_HEAT)
        return "it is too hot";
    if (reasons & CLOCKS_POWER_BRAKE)
        return "the power supply has triggered the power brake";
    if (reasons & CLOCKS_HARDWARE_SLOWDOWN)
        return "hardware slowdown is active";
    /* Consumer cards are known to show this reason while they are idle and cool. */
    if (reasons & CLOCKS_IDLE && gpu_is_for_consumers(gpu))
        return NULL;
    return reasons & CLOCKS_SOFTWARE_HEAT ? "it or its memory is above its operating temperature"
                                          : NULL;
}

/* They have the names that nvidia-smi gives them. */
static const char *active_reasons(long long reasons)
{
    static const struct {
        int bit;
        const char *name;
    } names[] = {{CLOCKS_HARDWARE_SLOWDOWN, "HW Slowdown"},
                 {CLOCKS_HARDWARE_HEAT, "HW Thermal Slowdown"},
                 {CLOCKS_POWER_BRAKE, "HW Power Brake Slowdown"},
                 {CLOCKS_SOFTWARE_HEAT, "SW Thermal Slowdown"}};
    struct strings active = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (reasons & names[i].bit)
            ARRAY_ADD(active, names[i].name);
    return text_join(active, ", ");
}

static void judge_clocks(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    const char *slowdown = slowdown_of(m, gpu);
    if (!slowdown)
        return;
    long long reasons = nvml_number(m, gpu, FACT_NVML_GPU_N_THROTTLE_REASONS);
    struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_THROTTLED, gpu,
                                      text_format("is throttled: %s", slowdown));
    finding_evidence(f, "active on %s: %s", gpu->address, active_reasons(reasons));
    if (reasons & CLOCKS_POWER_BRAKE && !(reasons & CLOCKS_HARDWARE_HEAT))
        finding_fix(
            f,
            "The machine itself applies the power brake, which slows the GPU. Check the machine's "
            "power supplies and their cables, and the event log of its management controller.");
    else
        finding_fix(f,
                    "Check the cooling and power: nvidia-smi -q -d PERFORMANCE,TEMPERATURE,POWER");
}

static void report_unknown_health(const struct machine *m, struct findings *findings,
                                  const struct gpu *gpu, const char *evidence)
{
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_NVML_FAILED, gpu, "does not report its health to NVML");
    finding_evidence(f, "%s", evidence);
    finding_fix(f, "Look for the reason: nvidia-smi; sudo dmesg | grep NVRM");
}

static void judge_nvml(const struct machine *m, struct findings *findings)
{
    if (!m->loaded.is_present && !m->is_imported)
        return;
    /* In an imported file, these are causes of their own. */
    if (m->is_imported &&
        (m->nvml_code == NVML_DRIVER_NOT_LOADED || m->nvml_code == NVML_LIBRARY_NOT_FOUND))
        return;
    bool has_errors = false;
    FOR_EACH (error, m->nvml_errors) {
        if (error->code == NVML_NOT_SUPPORTED)
            continue;
        if (error->code == NVML_VERSION_MISMATCH && nvml_is_stray(m))
            report_stray_nvml(m, findings);
        else
            report_unknown_health(m, findings, error->gpu, nvml_error_label(error));
        has_errors = true;
    }
    if (has_errors || m->nvml_code != 0 || !text_equals(worker_named(m, "nvml")->end, "done"))
        return;
    FOR_EACH_GPU (m, gpu)
        if (gpu->nvml_index == NOT_KNOWN && gpu_file_gives(gpu, 0))
            report_unknown_health(m, findings, gpu,
                                  "its device file opens, but NVML does not list it");
}

void judge_health(const struct machine *m, struct findings *findings)
{
    judge_all_memory(m, findings);
    FOR_EACH_GPU (m, gpu)
        judge_clocks(m, findings, gpu);
    judge_nvml(m, findings);
}
