#include "module-build.h"

#include "build-failure.h"
#include "catalog/generations.h"
#include "catalog/versions.h"
#include "driver-packages.h"
#include "kernel-packages.h"
#include "model/installation.h"

#include <fnmatch.h>
#include <string.h>

static void add_build(const struct machine *m, const struct installation *installed, bool replaces,
                      struct finding *f)
{
    const char *kernel = kernel_word(installed);
    const char *name = installed->dkms_name, *release = installed->dkms_release;
    if (!*name && m->on_disk.is_present && replaces) {
        name = strstr(m->on_disk.path, "nvidia-current") ? "nvidia-current" : "nvidia";
        release = m->on_disk.release;
    }
    const char *source = text_shell_word(text_format("%s/%s", name, release));
    if (installed->builder == BUILDER_AKMODS)
        finding_fix(f, "sudo akmods --force%s --kernels %s", replaces ? " --rebuild" : "", kernel);
    else if (installed->builder != BUILDER_DKMS)
        finding_fix(f, "Run NVIDIA's .run installer again, with --dkms so that later kernels get "
                       "a module too.");
    else if (!*release)
        finding_fix(f, "sudo dkms autoinstall -k %s", kernel);
    else if (replaces)
        finding_fix(f, "sudo dkms build --force %s -k %s && sudo dkms install --force %s -k %s",
                    source, kernel, source, kernel);
    else
        finding_fix(f, "sudo dkms install --force %s -k %s", source, kernel);
}

/* The packages for one kernel have its release in their names, and the others follow each update.
 */
static void advise_ubuntu_modules(const struct machine *m, const struct installation *installed,
                                  struct finding *f)
{
    bool is_server = installed->is_server || strstr(m->for_other_kernel.path, "srv");
    const char *stem =
        text_format("linux-modules-nvidia-%d%s%s-", release_branch(installed->release),
                    is_server ? "-server" : "", installed->is_open ? "-open" : "");
    struct strings names = {0};
    strings_add(&names, "%s%s", stem, kernel_word(installed));
    FOR_EACH (package, installed->packages)
        if (text_starts_with(package->name, stem) && package->name[strlen(stem)] >= 'a')
            strings_add(&names, "%s", text_shell_word(package->name));
    finding_fix(f, "sudo apt-get update && sudo apt-get install %s", text_join(names, " "));
}

/* Arch's mirrors hold only the newest driver, whose packages have other names than before 590. */
static void advise_arch_modules(const struct machine *m, const struct installation *installed,
                                struct finding *f)
{
    struct driver_range range = drivers_for_machine(m);
    const char *kernel = arch_kernel(m, installed->kernel);
    bool is_lts = text_equals(kernel, "linux-lts");
    if (is_lts && range.allows_open) {
        finding_fix(f, "sudo pacman -Syu nvidia-open-lts");
    } else {
        advise_headers(m, f);
        advise_driver(m, range, f);
    }
    int branch = release_branch(installed->release);
    bool can_stay = range.allows_proprietary && range_has_branch(range, branch);
    if (can_stay && installed->is_proprietary && !text_equals(kernel, "linux"))
        finding_fix(f, "Or keep driver %s, with its nvidia-dkms%s from the Arch Linux Archive.",
                    installed->release, is_lts ? " or nvidia-lts" : "");
}

static void advise_prebuilt(const struct machine *m, const struct installation *installed,
                            struct finding *f)
{
    finding_evidence(f, "the module comes prebuilt, in a package for each kernel");
    switch (installed->distribution->family) {
    case FAMILY_UBUNTU:
        advise_ubuntu_modules(m, installed, f);
        break;
    case FAMILY_ARCH:
        advise_arch_modules(m, installed, f);
        break;
    case FAMILY_RHEL:
        /* The newest packages may have dropped the GPU. */
        if (drivers_for_machine(m).last_branch == NO_LAST_BRANCH)
            finding_fix(f, "sudo dnf upgrade '*nvidia*'");
        else
            advise_driver(m, drivers_for_machine(m), f);
        break;
    case FAMILY_SUSE:
        finding_fix(f, "sudo zypper install --force $(rpm -qa --qf '%%{NAME}\\n' 'nvidia*kmp*')");
        break;
    default:
        finding_fix(f, "Install the driver's module package for this kernel.");
    }
}

/* DKMS stops at a version whose source is gone, and so builds nothing for any new kernel. */
static void advise_clearing_dkms(const struct machine *m, struct finding *f)
{
    struct strings dead = {0};
    for (int i = 0; *fact_text(m, key_at(FACT_TRACE_N_PATH, i)); i++) {
        const char *path = fact_text(m, key_at(FACT_TRACE_N_PATH, i));
        if (!text_ends_with(path, "/source") || trace_like(m, text_format("%s/dkms.conf", path)))
            continue;
        finding_evidence(f, "%s is a link to a source tree that is gone, which stops DKMS", path);
        ARRAY_ADD(dead, text_shell_word(text_replace(path, "/source", "")));
    }
    if (dead.count)
        finding_fix(f, "sudo mv %s /var/tmp/", text_join(dead, " "));
}

void advise_module(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    if (!may_change_driver(&installed, f))
        return;
    if (installed.builder == BUILDER_PREBUILT) {
        advise_prebuilt(m, &installed, f);
        return;
    }
    if (installed.builder == BUILDER_NONE && installed.origin != ORIGIN_RUN_FILE) {
        advise_driver(m, drivers_for_machine(m), f);
        return;
    }
    if (lacks_headers(m) && !m->is_imported)
        finding_evidence(f, "the headers of kernel %s are not installed", installed.kernel);
    enum build_failure failure = explain_build_failure(m, f);
    if (failure == BUILD_NEEDS_ANOTHER_DRIVER)
        return;
    if (failure == BUILD_NOT_FAILED)
        advise_clearing_dkms(m, f);
    advise_headers(m, f);
    /* The .run installer leaves the source for DKMS even where there is no DKMS. */
    bool lacks_dkms = installed.origin == ORIGIN_RUN_FILE && installed.builder == BUILDER_DKMS &&
                      !m->is_imported && !trace_like(m, "*bin/dkms");
    if (lacks_dkms && installed.distribution->install)
        finding_fix(f, "%s dkms", installed.distribution->install);
    add_build(m, &installed, false, f);
}

void advise_rebuilding(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    if (!may_change_driver(&installed, f))
        return;
    if (installed.builder == BUILDER_PREBUILT)
        advise_prebuilt(m, &installed, f);
    else if (installed.builder == BUILDER_NONE && installed.origin != ORIGIN_RUN_FILE)
        finding_fix(f, "Build the module again, or reinstall its package.");
    else
        add_build(m, &installed, true, f);
}
