#include "extension-advice.h"

#include "catalog/torch-builds.h"
#include "installing.h"

/* The command names the installed PyTorch, or conda would move it to suit the newest companion. */
static void advise_condas_companion(const struct job_check *check, struct finding *f,
                                    const struct job_package *package,
                                    const struct job_package *torch)
{
    static const char options[] = "--force-reinstall -c conda-forge";
    const char *build = torch->cuda ? "cuda" : "cpu";
    struct strings specifications = {0};
    strings_add(&specifications, "%s=*=%s*", package->name, build);
    strings_add(&specifications, "pytorch=%s=*%s*", patch_releases_of(torch->version), build);
    if (installer_is_conda(package->installer))
        conda_install(check, f, options, specifications);
    else
        conda_replace_wheel(check, f, package, options, specifications);
}

static void advise_companion(const struct job_check *check, struct finding *f,
                             const struct job_package *package, const struct job_package *torch)
{
    const char *version = torchs_companion_version(
        package->name, (struct torch_build){public_version(torch->version), torch->cuda},
        python_minor(check));
    /* PyTorch's index has nothing for a nightly or a vendor's torch, and other names for Arm. */
    bool is_in_index = version && is_final_release(torch->version) &&
                       text_equals(check->job.python.machine, "x86_64");
    if (installer_is_conda(torch->installer))
        advise_condas_companion(check, f, package, torch);
    else if (is_in_index)
        advise_reinstalling(
            check, f, torch->installer, package->name,
            text_format("%s+%s", version, torch->cuda ? torch_index(torch->cuda) : "cpu"));
    else
        finding_fix(f, "Install the %s that goes with %s, from the same source as that torch.",
                    package->name, package_description(torch));
}

static void advise_compiling(const struct job_check *check, struct finding *f,
                             const struct job_package *package, const struct job_package *torch)
{
    const char *installer = installer_is_conda(package->installer) ? "pip" : package->installer;
    const char *name = text_shell_word(package->name);
    struct strings archs = {0};
    FOR_EACH (arch, check->targets.archs)
        strings_add(&archs, "%d.%d", *arch / 10, *arch % 10);
    finding_fix(f, "Install a build of %s that was made for %s, or compile it against that%s:",
                package->name, package_description(torch),
                package->is_from_source ? " in a clean copy of its source" : "");
    if (f->cause != CAUSE_EXTENSION_MISMATCH && archs.count)
        finding_fix(f, "export TORCH_CUDA_ARCH_LIST=%s", text_shell_word(text_join(archs, ";")));
    pip_install(
        check, f, installer,
        text_format("%s --no-cache-dir --no-build-isolation %s", reinstall_options(installer),
                    package->is_from_source ? "." : text_format("--no-binary %s %s", name, name)));
}

/* Returns false if its source supports every one of the GPUs. */
static bool advise_doing_without(const struct job_check *check, struct finding *f,
                                 const struct job_package *package)
{
    int first = extension_first_arch(package->name, package->version);
    FOR_EACH (arch, check->targets.archs) {
        if (*arch >= first)
            continue;
        finding_fix(
            f,
            "No build of %s runs on GPUs before sm_%d. Run the job without it, or on newer GPUs.",
            package->name, first);
        return true;
    }
    return false;
}

void advise_extension(const struct job_check *check, struct finding *f,
                      const struct job_package *package, const struct job_package *torch)
{
    if (f->cause == CAUSE_NO_KERNEL_IMAGE && advise_doing_without(check, f, package))
        return;
    if (!torch->cuda && package->cuda)
        finding_fix(f, "Install a build of torch for CUDA first.");
    else if (is_torchs_companion(package->name) && *torch->version && !package->is_from_source)
        advise_companion(check, f, package, torch);
    else
        advise_compiling(check, f, package, torch);
}
