/*
 * nvidia-smi's failures in an imported file. A live check can start CUDA to learn what a failure of
 * NVML means. Here that failure is all there is, and it shows that no program could have run.
 */
#include "catalog/kernel-lines.h"
#include "catalog/versions.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/boot.h"
#include "diagnose/remedies/reboot.h"
#include "model/gpus.h"
#include "model/kernel-log.h"
#include "model/xid-story.h"
#include "triage/rules/list.h"

#include <string.h>

/* A mismatch that shows this soon after the boot was not caused by an upgrade since. */
enum { SECONDS_OF_BOOTING = 60 };

static void add_smi_evidence(struct finding *f, const char *message)
{
    finding_evidence(f, "nvidia-smi says: %s", message);
}

static void advise_live_check(struct finding *f)
{
    finding_fix(f, "Run cuda-triage on that machine: it sees what this file does not show.");
}

/* The newest complaint of the module that is loaded now, or NULL. */
static const struct log_line *mismatch_line(const struct machine *m)
{
    const struct log_line *line = logged(m, KERNEL_API_MISMATCH);
    const struct log_line *load = logged(m, KERNEL_MODULE_LOADED);
    return line && (!load || load < line) ? line : NULL;
}

static bool mismatch_began_at_boot(const struct machine *m)
{
    for (int i = 0; *fact_text(m, key_at(FACT_LOG_N_TEXT, i)); i++) {
        if (!kernel_line_matches(fact_text(m, key_at(FACT_LOG_N_TEXT, i)),
                                 kernel_entry(KERNEL_API_MISMATCH)))
            continue;
        long long time = fact_number(m, key_at(FACT_LOG_N_FIRST_TIME, i));
        if (time == NOT_KNOWN)
            time = fact_number(m, key_at(FACT_LOG_N_TIME, i));
        if (time != NOT_KNOWN && time < SECONDS_OF_BOOTING)
            return true;
    }
    return false;
}

static void advise_single_driver(const struct machine *m, struct finding *f)
{
    finding_fix(f, "If two drivers are installed, by packages or NVIDIA's .run installer, remove "
                   "both and install one.");
    finding_fix(f, "The initramfs may hold the old module: %s", initramfs_remedy(m));
    advise_reboot(m, f);
    advise_live_check(f);
}

static void judge_mixed_modules(const struct machine *m, struct findings *findings)
{
    const struct log_line *line = logged(m, KERNEL_MODULES_MISMATCH);
    if (!line || m->nvml_code <= 0 || m->nvml_code == NVML_VERSION_MISMATCH)
        return;
    struct finding *f = finding_add(findings, CAUSE_DRIVER_HALF_UPGRADED, subject_host(),
                                    "the kernel modules come from two drivers");
    add_log_evidence(f, line);
    advise_single_driver(m, f);
}

static void judge_versions(const struct machine *m, struct findings *findings)
{
    const struct log_line *line = mismatch_line(m);
    if (m->nvml_code != NVML_VERSION_MISMATCH && !(line && m->nvml_code == NOT_KNOWN))
        return;
    char library[RELEASE_SIZE];
    /* The client's version comes first, and a comma follows it. */
    release_find(library,
                 line ? text_replace(line->text, ",", "") : fact_text(m, FACT_NVML_VERSION));
    const char *libraries = *library ? text_format(" (%s)", library) : "";
    bool survived_boot = mismatch_began_at_boot(m);
    struct finding *f = finding_add(
        findings, survived_boot ? CAUSE_DRIVER_HALF_UPGRADED : CAUSE_REBOOT_NEEDED, subject_host(),
        "the driver's libraries%s differ from the loaded module%s", libraries,
        survived_boot ? ", as they did just after the boot" : ", likely after an upgrade");
    if (m->loaded.is_present)
        finding_evidence(f, "the loaded kernel module is %s", m->loaded.release);
    /* Without nvidia-smi's word, the line may be from one program with libraries of its own. */
    if (m->nvml_code == NOT_KNOWN)
        f->severity = SEVERITY_WARNING;
    else
        add_smi_evidence(f, "Driver/library version mismatch");
    add_log_evidence(f, line);
    if (survived_boot) {
        advise_single_driver(m, f);
    } else {
        advise_reboot(m, f);
    }
}

/* Where the file shows that the module is absent, the module's own rules say why. */
static void judge_driver_reach(const struct machine *m, struct findings *findings)
{
    if (m->nvml_code != NVML_DRIVER_NOT_LOADED || (m->module_was_checked && !m->loaded.is_present))
        return;
    struct finding *f =
        m->loaded.is_present
            ? finding_add(
                  findings, CAUSE_DEVICE_NODES_MISSING, subject_host(),
                  "the module is loaded, but likely has no device files that nvidia-smi can open")
            : finding_add(findings, CAUSE_MODULE_NOT_LOADED, subject_host(),
                          "the nvidia kernel module is likely not loaded");
    add_smi_evidence(f, "it couldn't communicate with the NVIDIA driver");
    advise_live_check(f);
}

static void judge_library(const struct machine *m, struct findings *findings)
{
    if (m->nvml_code != NVML_LIBRARY_NOT_FOUND)
        return;
    struct finding *f =
        finding_add(findings, CAUSE_LIBCUDA_MISSING, subject_host(),
                    "the driver's libraries are likely missing, or off the loader's path");
    add_smi_evidence(f, "it couldn't find libnvidia-ml.so, which is installed with libcuda");
    if (m->loaded.is_present)
        finding_fix(f, "Install the libraries of driver %s, then: sudo ldconfig",
                    m->loaded.release);
    advise_live_check(f);
}

static void judge_empty_list(const struct machine *m, struct findings *findings)
{
    if (fact_int(m, FACT_NVML_COUNT) != 0 || logged(m, KERNEL_INIT_FAILED))
        return;
    bool may_have_gpu = !m->pci_was_read;
    FOR_EACH_GPU (m, gpu)
        may_have_gpu |= gpu_is_ours(gpu);
    if (!may_have_gpu)
        return;
    struct finding *f =
        finding_add(findings, CAUSE_GPU_INIT_FAILED, subject_host(),
                    "the driver lists no GPU, likely because none could be initialised");
    add_smi_evidence(f, "No devices were found");
    finding_fix(f, "In a job or a container, check that it was given a GPU.");
    advise_live_check(f);
}

/* An Xid or a failed start names the fault better than the lack of a handle does. */
static bool log_accounts_for(const struct machine *m, const struct gpu *gpu)
{
    FOR_EACH (line, m->log) {
        if (line->kind != LOG_XID || !gpu || !text_equals(line->address, gpu->address))
            continue;
        if (is_off_bus_xid(line) || is_reset_xid(line))
            return true;
    }
    return gpu && gpu->reads_all_ones;
}

static void report_lost_handle(const struct machine *m, struct findings *findings,
                               const struct gpu *gpu)
{
    if (log_accounts_for(m, gpu))
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_OFF_BUS, gpu,
                                      "does not answer, and has likely fallen off the PCIe bus");
    add_smi_evidence(f, "Unable to determine the device handle: Unknown Error");
    finding_fix(f, "Drain the node and power-cycle it.");
}

static void judge_handles(const struct machine *m, struct findings *findings)
{
    FOR_EACH (error, m->nvml_errors) {
        bool is_of_handle = strstr(error->call, "GetHandle") || strstr(error->call, "NVML's GPU");
        if (is_of_handle && error->code == NVML_UNKNOWN_ERROR)
            report_lost_handle(m, findings, error->gpu);
    }
}

/* This query fails on GPUs that are otherwise well when nvidia_uvm is stuck or will not load. */
static void judge_addressing(const struct machine *m, struct findings *findings)
{
    bool has_failed = false;
    FOR_EACH_GPU (m, gpu)
        has_failed |= nvml_number(m, gpu, FACT_NVML_GPU_N_ADDRESSING_ERROR) > 0 &&
                      nvml_number(m, gpu, FACT_NVML_GPU_N_ERROR) <= 0;
    if (!has_failed)
        return;
    struct finding *f =
        finding_add(findings, CAUSE_UVM_BROKEN, subject_host(),
                    "the nvidia_uvm module, which CUDA needs, is likely not working");
    f->severity = SEVERITY_WARNING;
    add_smi_evidence(f, "Addressing Mode: Unknown Error");
    finding_fix(
        f,
        "If CUDA programs fail, stop them, then: sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm");
}

void judge_imported_nvml(const struct machine *m, struct findings *findings)
{
    if (!m->is_imported)
        return;
    judge_versions(m, findings);
    judge_mixed_modules(m, findings);
    judge_driver_reach(m, findings);
    judge_library(m, findings);
    judge_empty_list(m, findings);
    judge_handles(m, findings);
    judge_addressing(m, findings);
}
