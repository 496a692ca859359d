#include "file-code.h"

#include "package-code.h"
#include "triage/model/gpu-code.h"
#include "triage/remedies/build-advice.h"

static void advise_rebuilding(struct finding *f, const struct job_binary *binary, int arch,
                              enum fit fit)
{
    const char *name = binary->is_needed ? file_name(binary->path) : "it";
    int runtime = binary_runtime(binary), last_major = cuda_last_major_for_arch(arch);
    if (fit == FIT_COMPRESSION_TOO_NEW) {
        finding_fix(f, "Rebuild %s with: nvcc --compress-mode=speed", name);
        finding_fix(f, "Or have the admin upgrade the driver to 550 or later");
        return;
    }
    if (binary_is_nvidias(binary)) {
        int major = cuda_major_for(&(struct targets){0, {&arch, 1}}, 0);
        finding_fix(f, "Use a release of %s that supports sm_%d%s",
                    cuda_library_find(file_name(binary->path))->title, arch,
                    major ? text_format(", such as one for CUDA %d", major) : "");
        return;
    }
    finding_fix(f, "Rebuild %s with: nvcc -arch=sm_%d", name, arch);
    finding_fix(f, "Or, to keep its other targets, add: -gencode arch=compute_%d,code=sm_%d", arch,
                arch);
    if (runtime && runtime < cuda_first_for_arch(arch))
        finding_fix(f, "That needs CUDA %s or later", cuda_version_text(cuda_first_for_arch(arch)));
    if (last_major && cuda_major(runtime) > last_major)
        finding_fix(f, "That needs CUDA %d or older", last_major);
}

static void judge_misfits(const struct job_check *check, const struct job_binary *binary, int arch,
                          enum fit fit)
{
    struct fits fits = binary_fits(check, binary, arch);
    size_t count = fits.count[fit];
    const char *name = file_name(binary->path);
    /* Libraries such as cuBLAS hold kernels for single architectures, and choose among them. */
    if (count == 0 || (fits.usable && binary_is_nvidias(binary)))
        return;
    const char *subject = text_format("%s has", name);
    if (count < fits.total)
        subject = text_format("%zu of the %zu fat binaries in %s %s", count, fits.total, name,
                              count == 1 ? "has" : "have");
    struct finding *f =
        finding_add(check->findings, misfit_cause(fit), job_subject(check, NULL), "%s %s", subject,
                    misfit_words(fit, text_format("sm_%d", arch)));
    describe_misfits(check, f, binary, arch, fit);
    if (fits.usable) {
        f->severity = binary->is_program ? SEVERITY_WARNING : SEVERITY_NOTE;
        finding_fix(
            f, "Nothing needs to be done if those kernels are meant for other GPUs. If one fails:");
    }
    advise_rebuilding(f, binary, arch, fit);
}

/* nvcc links its runtime and an empty fat binary even into a program that never calls CUDA. */
static bool surely_calls_cuda(const struct job_check *check, const struct job_binary *binary)
{
    return check->met_cuda || *binary->runtime_library || fatbins_have_kernels(binary->fatbins);
}

/* The file with the newest runtime that the driver cannot serve, or NULL. */
static const struct job_binary *find_too_new(const struct job_check *check, bool must_call_cuda)
{
    const struct job_binary *newest = NULL;
    int major = cuda_major(check->targets.driver_cuda);
    FOR_EACH (binary, check->job.binaries) {
        if (cuda_major(binary_runtime(binary)) <= major ||
            (must_call_cuda && !surely_calls_cuda(check, binary)))
            continue;
        newest = binary;
        major = cuda_major(binary_runtime(binary));
    }
    return check->targets.driver_cuda ? newest : NULL;
}

/* Returns whether a runtime that is surely used is too new. */
static bool judge_runtime(const struct job_check *check, const struct job_package *package)
{
    const struct job_binary *sure = find_too_new(check, true);
    const struct job_binary *newest = sure ? sure : find_too_new(check, false);
    if (!newest)
        return false;
    int runtime = binary_runtime(newest), driver = check->targets.driver_cuda;
    struct finding *f =
        finding_add(check->findings, CAUSE_TOOLKIT_TOO_NEW, job_subject(check, package),
                    "%s needs CUDA %d%s, but the driver supports only CUDA %s (error 35)",
                    job_label(check, package), cuda_major(runtime), sure ? "" : " if it calls CUDA",
                    cuda_version_text(driver));
    if (!sure) {
        f->severity = SEVERITY_WARNING;
        finding_fix(f,
                    "Nothing needs to be done if it makes no call such as cudaMalloc. If it does:");
    }
    const char *name = newest->is_needed || package ? newest->path : "it";
    bool is_runtime = text_starts_with(file_name(newest->path), "libcudart");
    if (*newest->runtime_library)
        finding_evidence(f, "%s is %s%s", name, is_runtime ? "" : "linked with ",
                         newest->runtime_library);
    else if (fatbins_have_kernels(newest->fatbins))
        finding_evidence(f, "%s has GPU code that CUDA %s built", name, cuda_version_text(runtime));
    else
        finding_evidence(f, "%s has no kernel, but nvcc %s built it", name,
                         cuda_version_text(runtime));
    if (package)
        advise_build(check, f, package);
    else if (binary_is_nvidias(newest))
        finding_fix(f, "Use the libraries of CUDA %d, and programs built with those",
                    cuda_major(driver));
    else
        finding_fix(f, "Rebuild %s with CUDA %s or older, or install a build for CUDA %d",
                    file_name(name), cuda_version_text(driver), cuda_major(driver));
    advise_driver_for_cuda(check, f, runtime);
    return sure;
}

void judge_file_code(const struct job_check *check)
{
    const struct job_package *package =
        job_package(&check->job, check->job.binaries.items[0].package);
    /* Whatever else is too new goes away with an older CUDA. */
    bool is_too_new = judge_runtime(check, package);
    if (package) {
        if (!is_too_new)
            judge_package_code(check, package);
        return;
    }
    FOR_EACH (arch, check->targets.archs)
        FOR_EACH (binary, check->job.binaries)
            for (enum fit fit = FIT_NONE; fit < (is_too_new ? FIT_PTX_TOO_NEW : FIT_LTO); fit++)
                if (!binary_is_specialised(binary))
                    judge_misfits(check, binary, *arch, fit);
}
