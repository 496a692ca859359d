/* "Nothing failed" proves nothing: a full check must account for every GPU that it could reach. */
#include "catalog/codes.h"
#include "diagnose/evidence.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/workers.h"
#include "snapshot/coverage.h"
#include "triage/rules/list.h"

#include <string.h>

static void report_unverified(struct findings *findings, const struct gpu *gpu, int code,
                              const char *why)
{
    struct finding *f = gpu ? finding_add(findings, CAUSE_GPU_UNVERIFIED, subject_gpu(gpu->address),
                                          "%s was not verified: %s", gpu_label(gpu), why)
                            : finding_add(findings, CAUSE_GPU_UNVERIFIED, subject_host(),
                                          "no GPU was verified: %s", why);
    f->symptom_code = code;
    finding_fix(f, "Check again once that reason is gone. Until then there is no proof that %s.",
                gpu ? "this GPU works" : "the GPUs work");
}

static void judge_device(struct findings *findings, const struct machine *m,
                         const struct device *device)
{
    if (device->wrong_elements >= 0)
        return;
    if (device->code > 0)
        report_unverified(
            findings, device->gpu, device->code,
            text_format("the %s step gave %s", device->step, code_label(device->code)));
    else if (m->job_lacks_gpu)
        report_unverified(findings, device->gpu, CODE_NO_DEVICE, "this job was not given it");
    else
        report_unverified(findings, device->gpu, 0, "no kernel was run on it");
}

/* Why CUDA does not list this GPU; NULL if it is none of this check's business. */
static const char *why_unlisted(const struct machine *m, const struct gpu *gpu)
{
    bool is_drivers = *gpu->driver || gpu->minor != NOT_KNOWN || gpu->nvml_index != NOT_KNOWN;
    if (!is_drivers)
        return NULL;
    if (gpu->is_excluded || !gpu_is_ours(gpu) || m->in_job)
        return NULL;
    if (m->in_container && !gpu->is_usable)
        return NULL;
    /* A user may choose a few GPUs, but a strict verdict on the node needs them all. */
    if (m->selection.verdict != SELECTION_UNSET)
        return m->judges_node_only && m->is_strict ? "CUDA_VISIBLE_DEVICES leaves it out" : NULL;
    if (gpu->file && gpu->file->error)
        return device_file_label(gpu->file);
    /* Beside MIG, CUDA lists few devices. A check gives each of the others a probe of its own. */
    return any_gpu_has_mig(m) ? NULL : "CUDA does not list it";
}

/* The variable's numbers are CUDA's own, so they do not tell which card is missing. */
static void judge_selected_gpus(const struct machine *m, struct findings *findings)
{
    if (!lacks_selected_gpus(m))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_GPU_UNVERIFIED, subject_host(),
                    "not every GPU was verified: CUDA_VISIBLE_DEVICES names %d, and CUDA lists %zu",
                    m->selection.count, m->devices.count);
    f->symptom_code = CODE_NO_DEVICE;
    finding_fix(f, "See which is missing, and why: nvidia-smi -L; sudo dmesg | grep NVRM");
}

static bool probes_finished(const struct machine *m)
{
    FOR_EACH (worker, m->workers)
        if (text_starts_with(worker->name, "cuda") && !text_equals(worker->end, "done"))
            return false;
    return *worker_named(m, "cuda")->end;
}

void judge_proof(const struct machine *m, struct findings *findings)
{
    /* A probe that did not finish leaves the report without a verdict. */
    bool may_have_gpu = m->gpu_count || m->on_wsl || m->on_jetson;
    if (m->is_passive || m->call_code || !may_have_gpu || !probes_finished(m))
        return;
    if (m->init_code > 0) {
        report_unverified(findings, NULL, m->init_code,
                          text_format("cuInit gave %s", code_label(m->init_code)));
        return;
    }
    if (m->init_code == NOT_KNOWN) {
        report_unverified(findings, NULL, CODE_INSUFFICIENT_DRIVER, "libcuda does not load");
        return;
    }
    FOR_EACH (device, m->devices)
        judge_device(findings, m, device);
    judge_selected_gpus(m, findings);
    FOR_EACH_GPU (m, gpu)
        if (!gpu->is_visible && why_unlisted(m, gpu))
            report_unverified(findings, gpu, CODE_NO_DEVICE, why_unlisted(m, gpu));
}

static const char *why_log_is_unread(const struct machine *m)
{
    int error = fact_int(m, FACT_LOG_ERRNO);
    if (coverage_of(m->snapshot, SOURCE_LOG) == COVERAGE_TIMED_OUT)
        return "no answer came in time";
    return error > 0 && !m->is_imported ? text_format("/dev/kmsg: %s", strerror(error))
                                        : "it is not in this input";
}

void judge_unread_log(const struct machine *m, struct findings *findings)
{
    /* Under WSL the driver is Windows's, and logs nothing here. */
    if (!m->is_strict || m->log_was_read || m->on_wsl)
        return;
    struct finding *f = finding_add(
        findings, CAUSE_KERNEL_LOG_UNREAD, subject_host(),
        "the kernel log was not read (%s), so an Xid may have been missed", why_log_is_unread(m));
    if (m->is_imported)
        finding_fix(f, "Replay the whole file from: sudo nvidia-bug-report.sh");
    else if (fact_int(m, FACT_PROCESS_UID) == 0 && !m->in_container)
        finding_fix(f, "Check that /dev/kmsg exists, and that no sandbox hides it from the check.");
    else
        finding_fix(f, "Run the check as root%s.", m->in_container ? ", on the host" : "");
}
