/* Judges what a job runs: a program with its libraries, or a Python environment. */
#include "catalog/generations.h"
#include "file-code.h"
#include "libraries.h"
#include "packages.h"
#include "snapshot/job.h"
#include "stubs.h"
#include "triage/model/job-check.h"
#include "triage/rules/list.h"

#include <stdlib.h>
#include <string.h>

static bool uses_driver(const struct job *job)
{
    FOR_EACH (binary, job->binaries)
        if (*binary->runtime_library)
            return true;
    return job->search_path.needs_libcuda || job_needs_gpu(job);
}

static void judge_driver(const struct job_check *check, int arch)
{
    const struct generation *generation = generation_of_arch(arch);
    int driver = check->targets.driver_cuda;
    if (!generation || !driver)
        return;
    bool is_too_old = driver < cuda_of_branch(generation->first_branch);
    if (!is_too_old && first_branch_of_cuda(driver) <= generation->last_branch)
        return;
    struct finding *f =
        finding_add(check->findings, CAUSE_GPU_UNSUPPORTED_BY_DRIVER, job_subject(check, NULL),
                    "a driver for CUDA %s is too %s to run an sm_%d GPU at all",
                    cuda_version_text(driver), is_too_old ? "old" : "new", arch);
    int branch = is_too_old ? generation->first_branch : generation->last_branch;
    finding_evidence(f, "the %s driver branch for that GPU is %d", is_too_old ? "first" : "last",
                     branch);
    finding_fix(f,
                "Nodes with that GPU need a driver of branch %d or %s. nvidia-smi there shows "
                "which they have.",
                branch, is_too_old ? "later" : "older");
}

void judge_program(const struct machine *m, struct findings *findings)
{
    if (!*fact_text(m, FACT_JOB_PATH) && !*fact_text(m, FACT_PYTHON_PREFIX) &&
        !*fact_text(m, FACT_PYTHON_READ))
        return;
    struct job_check check = {job_read(m->snapshot), job_targets(m),
                              *fact_text(m, FACT_TARGET_ARCHS) && !m->is_imported,
                              .met_cuda = m->is_of_a_run, .findings = findings};
    if (*check.job.problem)
        return;
    if (fact_int(m, FACT_TARGET_SUPPOSED) == 1 && uses_driver(&check.job))
        FOR_EACH (arch, check.targets.archs)
            judge_driver(&check, *arch);
    find_packages_to_replace(&check);
    if (check.job.python.was_read) {
        judge_packages(&check);
    } else if (*check.job.path && check.job.binaries.count) {
        judge_stubs(&check);
        judge_file_code(&check);
        judge_libraries(&check, job_package(&check.job, check.job.binaries.items[0].package));
    }
}
