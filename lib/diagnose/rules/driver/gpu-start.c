/* Cards that the driver does not have, or could not start. */
#include "diagnose/evidence.h"
#include "diagnose/remedies/seating.h"
#include "diagnose/remedies/start-failure.h"
#include "diagnose/rules/list.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/kernel-log.h"
#include "model/module.h"
#include "model/workers.h"

#include <errno.h>
#include <string.h>

static bool is_left_out_by_cuda(const struct machine *m, const struct gpu *gpu)
{
    bool listed_all = m->init_code == 0 && text_equals(worker_named(m, "cuda")->end, "done") &&
                      m->selection.verdict == SELECTION_UNSET && !any_gpu_has_mig(m);
    return listed_all && !gpu->is_visible && gpu->nvml_index == NOT_KNOWN && gpu_file_gives(gpu, 0);
}

static bool is_missing(const struct machine *m, const struct gpu *gpu)
{
    if (m->is_imported)
        return gpu->nvml_index == NOT_KNOWN;
    if (driver_finds_no_gpu(m) || gpu_file_gives(gpu, ENODEV) || gpu_file_gives(gpu, ENXIO))
        return true;
    if (is_left_out_by_cuda(m, gpu))
        return true;
    bool nvml_listed_all = m->nvml_code == 0 && text_equals(worker_named(m, "nvml")->end, "done");
    bool is_unlisted = gpu->nvml_index == NOT_KNOWN && !gpu->is_visible;
    return nvml_listed_all && is_unlisted && gpu_file_gives(gpu, 0);
}

static bool judge_initialisation(const struct machine *m, struct findings *findings,
                                 const struct gpu *gpu)
{
    const struct log_line *line = log_line_about(m, gpu, KERNEL_INIT_FAILED);
    /* The driver tries again at each open, so the line counts only while the GPU is still missing.
     */
    if (!gpu_file_gives(gpu, EIO) && !(line && is_missing(m, gpu)))
        return false;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_INIT_FAILED, gpu,
                                      "could not be initialised by the driver");
    if (gpu_file_gives(gpu, EIO))
        finding_evidence(f, "opening %s: %s", gpu->file->path, strerror(EIO));
    add_log_evidence(f, line);
    explain_failed_start(m, gpu, f);
    return true;
}

/* The card has no file to try, and nothing else shows that it has started since. */
static void judge_untried_card(const struct machine *m, struct findings *findings,
                               const struct gpu *gpu)
{
    const struct log_line *line = log_line_about(m, gpu, KERNEL_INIT_FAILED);
    if (!line || gpu->file || gpu->is_visible || gpu->nvml_index != NOT_KNOWN || m->in_container ||
        !text_equals(gpu->driver, "nvidia"))
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_INIT_FAILED, gpu,
                                      "could not be initialised when the driver last tried");
    if (m->init_code == NOT_KNOWN)
        f->severity = SEVERITY_WARNING;
    add_log_evidence(f, line);
    explain_failed_start(m, gpu, f);
}

/* The same fault, where nothing ties the device file or the log's line to a GPU. */
static void judge_nameless_initialisation(const struct machine *m, struct findings *findings)
{
    const struct log_line *line = logged(m, KERNEL_INIT_FAILED);
    const struct device_file *failed = NULL;
    FOR_EACH (file, m->gpu_files)
        if (file->error == EIO)
            failed = file;
    if (!failed && !(line && driver_finds_no_gpu(m)))
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_INIT_FAILED, NULL,
                                      "could not be initialised by the driver");
    if (failed)
        finding_evidence(f, "opening %s: %s", failed->path, strerror(EIO));
    add_log_evidence(f, line);
    explain_failed_start(m, NULL, f);
}

static bool has_bound_sibling(const struct machine *m, const struct gpu *gpu)
{
    FOR_EACH_GPU (m, other)
        if (other->pci_id == gpu->pci_id && text_equals(other->driver, "nvidia"))
            return true;
    return false;
}

static void judge_binding(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    bool has_reason = probe_has_failed(m, gpu);
    /* A bug report may not say which driver has a card. */
    bool is_left_out = gpu_is_unbound(m, gpu) && m->loaded.is_present && !m->is_imported &&
                       has_bound_sibling(m, gpu);
    if (!has_reason && !is_left_out)
        return;
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_GPU_INIT_FAILED, gpu, "was not claimed by the driver");
    finding_evidence(f, "%s is bound to no driver", gpu->address);
    add_log_evidence(f, log_line_about(m, gpu, KERNEL_PROBE_FAILED));
    const struct log_line *tally = logged(m, KERNEL_PROBE_TALLY);
    if (!log_line_about(m, gpu, KERNEL_PROBE_FAILED))
        add_log_evidence(f, tally);
    /* Without a reason, someone may have unbound it on purpose. */
    if (!has_reason && !tally)
        f->severity = SEVERITY_WARNING;
    explain_failed_start(m, gpu, f);
}

static void judge_interrupts(const struct machine *m, struct findings *findings)
{
    FOR_EACH (error, m->nvml_errors) {
        if (error->code != NVML_IRQ_ISSUE)
            continue;
        struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_INIT_FAILED, error->gpu,
                                          "has interrupts that do not reach the driver");
        finding_evidence(f, "%s", nvml_error_label(error));
        explain_failed_start(m, error->gpu, f);
    }
}

static int count_drivers_gpus(const struct machine *m)
{
    int count = 0;
    bool is_subset = m->in_job || m->in_container || m->selection.verdict != SELECTION_UNSET;
    FOR_EACH_GPU (m, gpu) {
        bool was_left = m->loaded.is_present && gpu->pci_index != NOT_KNOWN && !*gpu->driver;
        count += !gpu->is_excluded && gpu_is_ours(gpu) && !was_left;
        is_subset |= gpu->has_mig || (gpu->file && gpu->file->error);
    }
    /* A job sees only its share, so CUDA's count says nothing about the node there. */
    int listed = (int)m->devices.count;
    return m->init_code == 0 && !is_subset && listed < count ? listed : count;
}

static void judge_count(const struct machine *m, struct findings *findings)
{
    int count = count_drivers_gpus(m), on_pci = 0;
    bool was_counted = m->pci_was_read || m->gpu_count || m->init_code != NOT_KNOWN;
    if (count >= m->expected_gpus || !was_counted)
        return;
    struct finding *f = finding_add(findings, CAUSE_GPU_COUNT_WRONG, subject_host(),
                                    "%d GPU%s expected, but the driver has %d", m->expected_gpus,
                                    m->expected_gpus == 1 ? " is" : "s are", count);
    /* A job that did not ask may well have all of its own GPUs. */
    if (m->in_job && !m->judges_node_only && !*fact_text(m, FACT_OPTION_EXPECT_GPUS))
        f->severity = SEVERITY_WARNING;
    FOR_EACH_GPU (m, gpu)
        on_pci += gpu->pci_index != NOT_KNOWN;
    if (m->pci_was_read)
        finding_evidence(f, "the PCI bus has %d NVIDIA GPU%s", on_pci, text_plural(on_pci));
    FOR_EACH_GPU (m, gpu)
        if (gpu->pci_index != NOT_KNOWN && m->loaded.is_present &&
            !text_equals(gpu->driver, "nvidia"))
            finding_evidence(f, "%s is bound to %s", gpu_label(gpu),
                             *gpu->driver ? gpu->driver : "no driver");
    finding_fix(f, "See which is missing: lspci -k -d 10de: ; sudo dmesg | grep NVRM");
    finding_fix(f, "If it is not on the bus, power-cycle the node. If it is still missing, %s.",
                seating_remedy(m));
}

void judge_gpu_start(const struct machine *m, struct findings *findings)
{
    bool is_named = false;
    FOR_EACH_GPU (m, gpu) {
        if (judge_initialisation(m, findings, gpu))
            is_named = true;
        else
            judge_untried_card(m, findings, gpu);
        judge_binding(m, findings, gpu);
    }
    if (!is_named)
        judge_nameless_initialisation(m, findings);
    judge_interrupts(m, findings);
    judge_count(m, findings);
}
