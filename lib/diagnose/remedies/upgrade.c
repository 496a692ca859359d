#include "upgrade.h"

#include "boot.h"
#include "catalog/generations.h"
#include "catalog/versions.h"
#include "driver-packages.h"
#include "kernel-packages.h"
#include "model/installation.h"
#include "module-build.h"
#include "reboot.h"

#include <string.h>

/* No image is made faster than this, so one that follows the module sooner may not hold it. */
enum { LEAST_IMAGE_SECONDS = 3 };

/* Seconds since the module was put there. A package's file keeps an older mtime. */
static long long age_of_module(const struct machine *m)
{
    for (int i = 0; *fact_text(m, key_at(FACT_DISK_N_PATH, i)); i++) {
        const char *path = fact_text(m, key_at(FACT_DISK_N_PATH, i));
        if (text_equals(path, m->on_disk.path))
            return fact_number(m, key_at(strstr(path, "/dkms/") ? FACT_DISK_N_WRITTEN_AGO
                                                                : FACT_DISK_N_CHANGED_AGO,
                                         i));
    }
    return NOT_KNOWN;
}

void advise_fresh_boot(const struct machine *m, struct finding *f)
{
    long long age = age_of_module(m), image_age = fact_number(m, FACT_INITRAMFS_WRITTEN_AGO);
    bool was_rebooted = m->uptime >= 0 && age > m->uptime;
    bool is_stale = age >= 0 && image_age > age;
    if (was_rebooted) {
        f->summary = text_format("the old kernel module came back after a reboot, likely from the "
                                 "initramfs, although the driver is now %s",
                                 m->libcuda.release);
        finding_evidence(f, "the module on disk has been there for %s, and the machine up for %s",
                         text_duration(age), text_duration(m->uptime));
    }
    if (is_stale)
        finding_evidence(f, "%s is older than the module", fact_text(m, FACT_INITRAMFS_PATH));
    if (was_rebooted || is_stale)
        finding_fix(f, "%s", initramfs_remedy(m));
    advise_reboot(m, f);
    bool is_fresh = image_age != NOT_KNOWN && age - image_age >= LEAST_IMAGE_SECONDS;
    if (!was_rebooted && !is_stale && !is_fresh)
        finding_fix(f, "If the old module comes back, it is in the initramfs: %s",
                    initramfs_remedy(m));
}

static const struct package *unfinished_package(const struct installation *installed)
{
    FOR_EACH (package, installed->packages)
        if (package->is_unfinished)
            return package;
    return NULL;
}

/* Whether the module that libcuda needs has only to be built, or fetched for this kernel. */
static bool only_module_lags(const struct machine *m, const struct installation *installed)
{
    if (installed->builder == BUILDER_DKMS)
        return text_equals(installed->dkms_release, m->libcuda.release);
    return installed->builder != BUILDER_NONE &&
           release_compare(m->libcuda.release, m->on_disk.release) > 0;
}

/* Whether every part that is installed is of a branch that runs the GPUs. */
static bool parts_suit(const struct installation *installed, struct driver_range range)
{
    FOR_EACH (package, installed->packages)
        if (*package->release && !range_has_branch(range, release_branch(package->release)))
            return false;
    return range_has_branch(range, release_branch(installed->release));
}

static const char *versioned_packages(const struct installation *installed)
{
    struct strings names = {0};
    FOR_EACH (package, installed->packages)
        if (*package->release)
            ARRAY_ADD(names, text_shell_word(package->name));
    return text_join(names, " ");
}

/* NVIDIA's and the distribution's packages hold the same files, and apt cannot choose. */
static bool mixes_repositories(const struct installation *installed)
{
    bool has_nvidias = false, has_others = false;
    FOR_EACH (package, installed->packages) {
        if (!*package->release || !(strstr(package->name, "dkms") || strstr(package->name, "lib") ||
                                    strstr(package->name, "modules")))
            continue;
        has_nvidias |= package->is_from_nvidia;
        has_others |= !package->is_from_nvidia;
    }
    return has_nvidias && has_others;
}

bool advise_libraries_for_own_module(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    bool is_ahead = text_equals(m->on_disk.release, m->loaded.release) &&
                    release_compare(m->loaded.release, m->libcuda.release) > 0;
    if (!is_ahead || installed.origin != ORIGIN_RUN_FILE || *versioned_packages(&installed) ||
        !parts_suit(&installed, drivers_for_machine(m)))
        return false;
    finding_fix(f, "Run NVIDIA's .run installer of exactly %s, with --no-kernel-module%s.",
                m->loaded.release,
                release_branch(m->loaded.release) < FIRST_OPEN_BRANCH ? "" : "s");
    return true;
}

void advise_one_release(const struct machine *m, struct finding *f)
{
    struct installation installed = installation_of(m);
    const struct distribution *distribution = installed.distribution;
    struct driver_range range = drivers_for_machine(m);
    if (!parts_suit(&installed, range)) {
        finding_evidence(f, "a part of the driver is from a branch that cannot run the GPU");
        advise_driver(m, range, f);
        return;
    }
    if (!may_change_driver(&installed, f))
        return;
    const char *names = versioned_packages(&installed);
    if (installed.has_run_file && *names && distribution->reinstall) {
        finding_evidence(f, "both NVIDIA's .run installer and packages have installed a driver");
        if (installed.origin != ORIGIN_RUN_FILE) {
            finding_fix(f, "sudo nvidia-uninstall && %s %s", distribution->reinstall, names);
            return;
        }
        finding_fix(f, "Remove these packages: %s", names);
        advise_driver(m, range, f);
        return;
    }
    if (mixes_repositories(&installed) && !only_module_lags(m, &installed)) {
        finding_evidence(f, "its packages come from both NVIDIA's repository and another");
        finding_fix(f, "sudo apt-get --fix-broken remove %s", names);
        advise_driver(m, range, f);
        return;
    }
    const struct package *unfinished = unfinished_package(&installed);
    if (only_module_lags(m, &installed))
        advise_module(m, f);
    else if (!unfinished || !distribution->finish_upgrade)
        advise_driver(m, range, f);
    if (unfinished && distribution->finish_upgrade) {
        finding_evidence(f, "the package %s is not fully installed", unfinished->name);
        finding_fix(f, "%s", distribution->finish_upgrade);
    }
}
