/* A log or a ticket shows a machine only in part, so what it suggests must bear on a failure. */
#include "catalog/codes.h"
#include "diagnose/precedence.h"
#include "triage/model/ending.h"
#include "triage/model/job-check.h"
#include "triage/remedies/machine-advice.h"
#include "triage/rules/list.h"

static void judge_libcuda_in_table(const struct machine *m, struct findings *findings)
{
    if (fact_int(m, FACT_TEXT_NO_LIBCUDA) != 1)
        return;
    struct finding *f = finding_add(findings, CAUSE_CONTAINER_WITHOUT_COMPUTE, subject_host(),
                                    "nvidia-smi works but finds no libcuda, likely in a container "
                                    "without the compute capability");
    finding_evidence(f, "its table has N/A for the CUDA version");
    finding_fix(f, "Start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility.");
    finding_fix(f, "If this is not a container, have the admin install the driver's libcuda; "
                   "cuda-triage there names the package.");
}

static void judge_unavailable_cuda(const struct machine *m, struct findings *findings)
{
    struct job job = job_read(m->snapshot);
    const struct job_package *torch = job_package(&job, "torch");
    if (fact_int(m, FACT_TEXT_CUDA_AVAILABLE) != 0 || (torch && *torch->build && !torch->cuda))
        return;
    bool has_driver = fact_int(m, FACT_TEXT_NO_DRIVER) != 1;
    struct finding *f =
        finding_add(findings, has_driver ? CAUSE_NO_GPU_AVAILABLE : CAUSE_DRIVER_NOT_INSTALLED,
                    subject_host(), "%s",
                    has_driver ? "PyTorch finds no GPU that it can use"
                               : "no NVIDIA driver works here, or none is installed");
    finding_evidence(f, "%s says that CUDA is not available",
                     torch ? package_description(torch) : "PyTorch");
    if (has_driver) {
        finding_fix(f, "Run cuda-triage in the same shell, job or container; it tells why.");
        f->question = question_about(m, !m->libcuda_version, true);
        return;
    }
    finding_evidence(f, "nvidia-smi reported neither a driver nor a GPU");
    finding_fix(f, "On a login node, ask for a job with a GPU. In a container, start it with "
                   "--gpus all, or --nv for Apptainer.");
    finding_fix(f, "Otherwise run nvidia-smi. If it is missing or fails, cuda-triage prints the "
                   "commands that install or repair the driver.");
}

void judge_text(const struct machine *m, struct findings *findings)
{
    judge_libcuda_in_table(m, findings);
    judge_unavailable_cuda(m, findings);
}

static bool is_failure(const struct finding *f)
{
    return f->message && f->stage < STAGE_VAGUE && f->cause != CAUSE_WORKER_FAILED &&
           (f->severity == SEVERITY_ERROR || f->cause == CAUSE_GPU_NOT_USED);
}

/* Text that nobody pasted for its own sake, or whose program worked, is no complaint. */
static bool is_complaint(const struct machine *m, const struct findings *findings)
{
    FOR_EACH_FINDING (f, findings)
        if (is_failure(f))
            return false;
    return (fact_int(m, FACT_TEXT_DESCRIBES) == 1 || fact_int(m, FACT_TEXT_CUDA_AVAILABLE) == 0) &&
           fact_int(m, FACT_OUTPUT_WORKED) != 1 && fact_int(m, FACT_OUTPUT_GPU_IN_USE) != 1 &&
           !own_exception(m);
}

static bool is_refuted(const struct machine *m, const struct finding *f)
{
    /* A container may bring a libcuda that is newer than the driver. */
    if (fact_int(m, FACT_TEXT_CUDA_AVAILABLE) == 1)
        return cause_gives(f->cause, CODE_INSUFFICIENT_DRIVER) ||
               cause_is_in(f->cause, GROUP_STOPS_CUDA);
    return f->cause == CAUSE_PACKAGE_CPU_ONLY && fact_int(m, FACT_TEXT_NO_DRIVER) == 1;
}

/* Without one, a build for the CPU or for another maker's GPU is as it should be. */
static bool shows_nvidia(const struct machine *m)
{
    return m->libcuda_version || *fact_text(m, FACT_TEXT_GPUS);
}

static bool explains_a_message(const struct finding *root, const struct findings *findings)
{
    FOR_EACH_FINDING (f, findings)
        if (f->message && root->cause != CAUSE_NO_GPU_AVAILABLE &&
            finding_explains_message(root, f))
            return true;
    return false;
}

void keep_to_what_failed(const struct machine *m, struct findings *findings)
{
    if (!*fact_text(m, FACT_TEXT_DESCRIBES))
        return;
    bool keeps_all = is_complaint(m, findings);
    FOR_EACH_FINDING (f, findings) {
        if (f->message || f->severity == SEVERITY_NOTE)
            continue;
        f->rests_on_text = true;
        bool stands_alone =
            (keeps_all && (f->cause != CAUSE_PACKAGE_CPU_ONLY || shows_nvidia(m))) ||
            (f->who == WHO_ADMIN && f->cause != CAUSE_DRIVER_NOT_INSTALLED);
        if (!is_refuted(m, f) && explains_a_message(f, findings))
            f->severity = SEVERITY_ERROR;
        else if (is_refuted(m, f) || !stands_alone)
            f->severity = SEVERITY_NOTE;
    }
}

/* The finding that explains a message has the one fix. */
void fold_explained_messages(const struct machine *m, struct findings *findings)
{
    FOR_EACH_FINDING (f, findings) {
        bool is_explained = f->message && f->explained_by && !f->explained_by->message;
        /* A launcher's report alone does not show that a GPU had a part. */
        bool is_launchers = f->message && !f->is_lookup && f->cause == CAUSE_WORKER_FAILED;
        if (m->is_of_a_run || (!is_explained && !is_launchers))
            continue;
        f->severity = SEVERITY_NOTE;
        f->question = NULL;
        f->advice = (struct advice){0};
        f->fix.count = 0;
    }
}
