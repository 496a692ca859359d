#include "packages.h"

#include "catalog/torch-builds.h"
#include "libraries.h"
#include "package-code.h"
#include "triage/remedies/build-advice.h"
#include "triage/remedies/installing.h"

static struct finding *add(const struct job_check *check, enum cause cause,
                           const struct job_package *package, const char *predicate)
{
    return finding_add(check->findings, cause, job_subject(check, package), "%s %s",
                       job_label(check, package), predicate);
}

static void add_place(struct finding *f, const struct job_package *package)
{
    if (*package->directory)
        finding_evidence(f, "it is in %s", package->directory);
}

static bool package_is_too_new(const struct job_check *check, const struct job_package *package)
{
    int driver = check->targets.driver_cuda;
    return driver && cuda_major(package->cuda) > cuda_major(driver);
}

/* What the rule for its code would find, or NULL. */
static const struct finding *flaw_in_code(struct job_check check, const struct job_package *package)
{
    struct findings findings = {0};
    check.findings = &findings;
    check.skips_builds = true;
    judge_package_code(&check, package);
    return findings.first;
}

static void judge_too_new(const struct job_check *check, const struct job_package *package)
{
    if (!package_is_too_new(check, package))
        return;
    struct finding *f =
        add(check, CAUSE_PACKAGE_TOO_NEW, package,
            text_format("needs CUDA %d, but the driver supports only CUDA %s",
                        cuda_major(package->cuda), cuda_version_text(check->targets.driver_cuda)));
    add_place(f, package);
    advise_build(check, f, package);
    struct job_check upgraded = *check;
    upgraded.targets.driver_cuda = 0;
    if (!flaw_in_code(upgraded, package))
        advise_driver_for_cuda(check, f, package->cuda);
}

/* Numba's own GPU target hands the driver PTX from the toolkit, where numba-cuda links it first. */
static void judge_numba(const struct job_check *check, const struct job_package *package)
{
    int driver = check->targets.driver_cuda;
    if (!text_equals(package->distribution, "numba") || !driver || package->cuda <= driver)
        return;
    struct finding *f = add(check, CAUSE_PTX_TOO_NEW, package,
                            "compiles kernels to PTX that is too new for the driver (error 222)");
    f->severity = SEVERITY_WARNING;
    finding_evidence(f, "it finds CUDA %s, and the driver supports CUDA %s",
                     cuda_version_text(package->cuda), cuda_version_text(driver));
    advise_build(check, f, package);
}

static bool has_other_framework(const struct job_check *check, const struct job_package *package,
                                bool with_cuda)
{
    FOR_EACH (other, check->job.packages)
        if (other != package && !other->is_extension &&
            (!with_cuda || text_equals(other->build, "cuda")))
            return true;
    return false;
}

/* Whether a build without CUDA is likely to be just what was meant. */
static bool needs_no_gpu(const struct job_check *check, const struct job_package *package)
{
    const struct job_package *torch = job_package(&check->job, "torch");
    const struct framework_builds *builds = framework_builds_find(package->name);
    if (package->is_extension)
        return !text_equals(package->name, "torchvision") || !torch || !torch->cuda;
    if (text_equals(package->name, "numba"))
        return has_other_framework(check, package, false);
    return builds && builds->is_often_incidental && has_other_framework(check, package, true);
}

/* A package that could not be read has merely shown no sign of CUDA. */
static bool lacks_cuda(const struct job_check *check, const struct job_package *package)
{
    return *package->build && !text_equals(package->build, "cuda") && !*package->problem &&
           !needs_no_gpu(check, package);
}

static void judge_cpu_only(const struct job_check *check, const struct job_package *package)
{
    if (!lacks_cuda(check, package))
        return;
    const char *predicate = "is a CPU-only build, so it cannot use a GPU";
    if (text_equals(package->build, "rocm"))
        predicate = "is a build for AMD's GPUs, so it cannot use NVIDIA's";
    else if (text_equals(package->build, "xpu"))
        predicate = "is a build for Intel's GPUs, so it cannot use NVIDIA's";
    else if (text_equals(package->name, "jax"))
        predicate = "has no CUDA plugin, so it runs on the CPU only";
    else if (text_equals(package->name, "numba"))
        predicate = "has no CUDA compiler, so it runs on the CPU only";
    struct finding *f = add(check, CAUSE_PACKAGE_CPU_ONLY, package, predicate);
    /* Most of Numba's users never ask it for a GPU. */
    if (text_equals(package->name, "numba"))
        f->severity = SEVERITY_NOTE;
    add_place(f, package);
    advise_build(check, f, package);
}

static void judge_rivals(const struct job_check *check, const struct job_package *package)
{
    if (!*package->rivals)
        return;
    struct finding *f =
        finding_add(check->findings, CAUSE_PACKAGE_CONFLICT, job_subject(check, package),
                    "more than one build of %s is installed", package->name);
    finding_evidence(f, "there are %s", text_replace(package->rivals, " ", " and "));
    add_place(f, package);
    advise_build(check, f, package);
}

static void judge_hiding(const struct job_check *check, const struct job_package *package)
{
    const struct job_python *python = &check->job.python;
    bool is_users = *python->user_site && text_starts_with(package->directory, python->user_site);
    if (!*package->hides || !is_users || text_equals(python->kind, "system"))
        return;
    struct finding *f = add(check, CAUSE_PACKAGE_CONFLICT, package,
                            "in your home directory hides the environment's own");
    finding_evidence(f, "Python imports %s", package->directory);
    finding_evidence(f, "that hides %s", package->hides);
    finding_fix(f, "export PYTHONNOUSERSITE=1");
}

static void judge_partner(const struct job_check *check, const struct job_package *package)
{
    if (!*package->partner)
        return;
    struct finding *f = add(check, CAUSE_PACKAGE_CONFLICT, package,
                            text_format("needs %s %s, but %s is installed", package->partner,
                                        package->partner_wanted, package->partner_version));
    add_place(f, package);
    advise_build(check, f, package);
    if (package->is_extension && !is_torchs_companion(package->name))
        finding_fix(f, "Or go back to %s %s.", package->partner, package->partner_wanted);
}

static void judge_companion(const struct job_check *check, const struct job_package *package,
                            const struct job_package *torch)
{
    if (!is_torchs_companion(package->name) || !package->cuda || !torch->cuda)
        return;
    int exact = companions_exact_cuda(package->name, package->version);
    if (exact ? exact == torch->cuda : cuda_major(package->cuda) == cuda_major(torch->cuda))
        return;
    /* The rule for libraries has said so if the extension does not even load. */
    FOR_EACH (fault, check->job.faults)
        if (text_equals(fault->package, package->name))
            return;
    struct finding *f =
        add(check, CAUSE_EXTENSION_MISMATCH, package,
            exact ? text_format("was built for CUDA %s, and torch for CUDA %s",
                                cuda_version_text(exact), cuda_version_text(torch->cuda))
                  : text_format("was built for CUDA %d, and torch for CUDA %d",
                                cuda_major(package->cuda), cuda_major(torch->cuda)));
    add_place(f, package);
    advise_build(check, f, package);
}

static void judge_damage(const struct job_check *check, const struct job_package *package)
{
    if (!*package->problem)
        return;
    struct finding *f = add(check, CAUSE_PACKAGE_DAMAGED, package, "could not be checked");
    finding_evidence(f, "%s", package->problem);
    finding_fix(f, "Make that file readable if it is not, or else install the package again:");
    advise_reinstalling_package(check, f, package);
}

static void judge_unread(const struct job_check *check)
{
    if (!*check->job.python.unread)
        return;
    struct finding *f =
        finding_add(check->findings, CAUSE_PACKAGE_DAMAGED, subject_package("site-packages"),
                    "a part of the environment could not be checked");
    finding_evidence(f, "%s", check->job.python.unread);
    finding_fix(f, "Make that file readable, or install its package again with pip.");
}

static void judge_interpreter(const struct job_check *check)
{
    const struct job_python *python = &check->job.python;
    if (!*python->problem)
        return;
    struct finding *f =
        finding_add(check->findings, CAUSE_PACKAGE_DAMAGED, subject_package("python"),
                    "the environment's python cannot be started here");
    finding_evidence(f, "%s", python->problem);
    finding_fix(f, "Restore the Python %s that it was made with, or make the environment again.",
                python->version);
}

static void judge_nvcc(const struct job_check *check, const struct job_package *torch)
{
    const struct job_python *python = &check->job.python;
    if (!torch->cuda || !python->nvcc_cuda ||
        cuda_major(python->nvcc_cuda) == cuda_major(torch->cuda))
        return;
    struct finding *f =
        finding_add(check->findings, CAUSE_NVCC_MISMATCH, job_subject(check, torch),
                    "nvcc %s cannot build extensions for %s", cuda_version_text(python->nvcc_cuda),
                    package_description(torch));
    finding_evidence(f, "PyTorch would use %s%s", python->nvcc,
                     *python->nvcc_variable
                         ? text_format(", because %s points there", python->nvcc_variable)
                         : "");
    finding_fix(f,
                "Nothing needs to be done unless you compile extensions. For that, set CUDA_HOME "
                "to a toolkit of CUDA %s.",
                cuda_version_text(torch->cuda));
}

static void judge_package(const struct job_check *check, const struct job_package *package)
{
    judge_damage(check, package);
    judge_too_new(check, package);
    judge_cpu_only(check, package);
    judge_numba(check, package);
    judge_rivals(check, package);
    judge_hiding(check, package);
    judge_partner(check, package);
    judge_libraries(check, package);
    judge_package_code(check, package);
}

static bool must_be_replaced(const struct job_check *check, const struct job_package *package)
{
    const struct finding *flaw = flaw_in_code(*check, package);
    return package_is_too_new(check, package) || (flaw && flaw->severity == SEVERITY_ERROR);
}

void find_packages_to_replace(struct job_check *check)
{
    bool *needs = check->needs_new_build = pool_alloc(check->job.packages.count * sizeof *needs);
    FOR_EACH (package, check->job.packages)
        *needs++ = lacks_cuda(check, package) || package_is_too_new(check, package) ||
                   flaw_in_code(*check, package);
}

void judge_packages(const struct job_check *check)
{
    const struct job_package *torch = job_package(&check->job, "torch");
    judge_interpreter(check);
    judge_unread(check);
    FOR_EACH (package, check->job.packages)
        if (!package->is_extension)
            judge_package(check, package);
    /* Extensions are installed again with PyTorch, so they are judged only once it can stay. */
    if (!torch || must_be_replaced(check, torch))
        return;
    judge_nvcc(check, torch);
    FOR_EACH (package, check->job.packages)
        if (package->is_extension) {
            judge_package(check, package);
            judge_companion(check, package, torch);
        }
}
