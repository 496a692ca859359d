#include "package-code.h"

#include "catalog/torch-builds.h"
#include "triage/model/gpu-code.h"
#include "triage/remedies/build-advice.h"
#include "triage/remedies/installing.h"

/* The way in which most of the fat binaries fail. */
static enum fit commonest_misfit(const struct fits *fits)
{
    enum fit commonest = FIT_NONE;
    for (enum fit fit = FIT_NONE; fit < FIT_LTO; fit++)
        if (fits->count[fit] > fits->count[commonest])
            commonest = fit;
    return commonest;
}

struct binaries {
    ARRAY_OF(const struct job_binary *);
};

/* The way in which these files fail on the architecture, or FIT_MACHINE_CODE if they will do. */
static enum fit joint_fit(const struct job_check *check, struct binaries binaries, int arch,
                          bool needs_most)
{
    struct fits sum = {0};
    FOR_EACH (binary, binaries) {
        struct fits fits = binary_fits(check, *binary, arch);
        sum.total += fits.total;
        sum.usable += fits.usable;
        for (enum fit fit = FIT_NONE; fit < FIT_KINDS; fit++)
            sum.count[fit] += fits.count[fit];
    }
    /* A framework is of no use with the few files that happen to be built for more GPUs. */
    bool fails = needs_most ? 10 * sum.usable < sum.total : sum.total && !sum.usable;
    return fails ? commonest_misfit(&sum) : FIT_MACHINE_CODE;
}

static bool has_too_new_cudnn(const struct job_check *check, const struct job_package *package,
                              const struct job_binary *binary)
{
    if (!text_starts_with(file_name(binary->path), "libcudnn") || cuda_major(package->cuda) != 12)
        return false;
    FOR_EACH (arch, check->targets.archs)
        if (cuda_last_major_for_arch(*arch) == 12 && !binary_fits(check, binary, *arch).usable)
            return true;
    return false;
}

/* One finding serves all the files and architectures. Returns it, or else the earlier warning. */
static const struct finding *judge_together(const struct job_check *check,
                                            const struct job_package *package,
                                            struct binaries binaries, bool needs_most,
                                            const struct finding *warning)
{
    struct strings archs = {0};
    enum fit worst = FIT_MACHINE_CODE;
    FOR_EACH (arch, check->targets.archs) {
        enum fit fit = joint_fit(check, binaries, *arch, needs_most);
        if (fit < FIT_LTO)
            strings_add(&archs, "sm_%d", *arch);
        worst = fit < worst ? fit : worst;
    }
    /* A display card beside the machine's real GPUs need not be served. */
    bool is_warning = !check->targets_were_named && archs.count < check->targets.archs.count;
    if (!archs.count || (is_warning && warning))
        return warning;
    const struct job_binary *first = binaries.items[0];
    const char *label = job_label(check, package);
    if (first->is_needed)
        label = text_format("%s, which %s needs,", file_name(first->path), label);
    struct finding *f =
        finding_add(check->findings, misfit_cause(worst), job_subject(check, package), "%s has %s",
                    label, misfit_words(worst, text_join(archs, " or ")));
    if (is_warning)
        f->severity = SEVERITY_WARNING;
    FOR_EACH (arch, check->targets.archs)
        if (joint_fit(check, binaries, *arch, needs_most) == worst)
            describe_misfits(check, f, first, *arch, worst);
    f->who = WHO_USER;
    if (has_too_new_cudnn(check, package, first))
        advise_library(check, f, package, cuda_library_find("libcudnn"), OLD_CUDNN_WHEEL,
                       (struct strings){0});
    else
        advise_build(check, f, package);
    return f;
}

/* A package that compiles its kernels as it runs is limited by its CUDA's compiler. */
static void judge_compiler(const struct job_check *check, const struct job_package *package)
{
    FOR_EACH (arch, check->targets.archs) {
        int last_major = cuda_last_major_for_arch(*arch);
        if (!last_major || cuda_major(package->cuda) <= last_major)
            continue;
        struct finding *f =
            finding_add(check->findings, CAUSE_NO_KERNEL_IMAGE, job_subject(check, package),
                        "%s has no code for sm_%d", job_label(check, package), *arch);
        finding_evidence(f, "it uses CUDA %d, and CUDA %d is the last that compiles for sm_%d",
                         cuda_major(package->cuda), last_major, *arch);
        advise_build(check, f, package);
        return;
    }
}

/* Without its files, the table of wheels tells. Returns whether they lack code for every GPU. */
static bool judge_torch_wheels(const struct job_check *check, const struct job_package *torch)
{
    if (!text_equals(torch->name, "torch") || !torch->cuda || !check->targets.archs.count)
        return false;
    FOR_EACH (arch, check->targets.archs)
        if (torch_may_have_code(torch->version, torch->cuda, *arch))
            return false;
    struct finding *f = finding_add(check->findings, CAUSE_NO_KERNEL_IMAGE,
                                    job_subject(check, torch), "%s has no code for sm_%d",
                                    job_label(check, torch), check->targets.archs.items[0]);
    finding_evidence(f, "it is built for CUDA %s, and those builds do not support that GPU",
                     cuda_version_text(torch->cuda));
    advise_build(check, f, torch);
    return true;
}

/* PyTorch compiles some kernels as it runs, and from CUDA 12 for the GPU's exact architecture. */
static void judge_nvrtc(const struct job_check *check, const struct job_package *torch)
{
    FOR_EACH (arch, check->targets.archs) {
        int first = cuda_first_for_arch(*arch);
        if (cuda_major(torch->cuda) < 12 || torch->cuda >= first ||
            torch->cuda < cuda_first_for_arch(*arch / 10 * 10))
            continue;
        struct finding *f = finding_add(
            check->findings, CAUSE_NO_KERNEL_IMAGE, job_subject(check, torch),
            "%s cannot compile some of its kernels for sm_%d", job_label(check, torch), *arch);
        f->severity = SEVERITY_WARNING;
        finding_evidence(f, "its NVRTC is of CUDA %s, and CUDA %s is the first that knows sm_%d",
                         cuda_version_text(torch->cuda), cuda_version_text(first), *arch);
        advise_build(check, f, torch);
        return;
    }
}

void judge_package_code(const struct job_check *check, const struct job_package *package)
{
    struct binaries own = {0}, needed = {0};
    FOR_EACH (binary, check->job.binaries) {
        if (!text_equals(binary->package, package->name) || binary_is_specialised(binary))
            continue;
        if (binary->is_needed)
            ARRAY_ADD(needed, binary);
        else
            ARRAY_ADD(own, binary);
    }
    bool is_framework = check->job.python.was_read && !package->is_extension;
    if (!own.count && is_framework) {
        if (!judge_torch_wheels(check, package))
            judge_compiler(check, package);
        return;
    }
    const struct finding *flaw = judge_together(check, package, own, is_framework, NULL);
    FOR_EACH (binary, needed)
        if (!flaw || flaw->severity != SEVERITY_ERROR)
            flaw = judge_together(check, package, (struct binaries){binary, 1}, false, flaw);
    if (!flaw && is_framework && text_equals(package->name, "torch"))
        judge_nvrtc(check, package);
}
