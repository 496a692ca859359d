/* Whether this driver branch and module flavor can run this GPU. */
#include "catalog/generations.h"
#include "catalog/versions.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/boot.h"
#include "diagnose/remedies/driver-packages.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/rules/list.h"
#include "model/gpus.h"
#include "model/kernel-log.h"
#include "model/module.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Beside working GPUs it is likely a card for the console, unless the module failed on it. */
static struct finding *add_misfit(const struct machine *m, struct findings *findings,
                                  enum cause cause, const struct gpu *gpu, const char *predicate)
{
    struct finding *f = add_gpu_fault(m, findings, cause, gpu, predicate);
    FOR_EACH_GPU (m, other)
        if (!gpu_is_for_a_guest(other) && module_suits(m, other) && !gpu_file_gives(gpu, EIO))
            f->severity = SEVERITY_NOTE;
    return f;
}

static void advise_fitting_driver(const struct machine *m, const struct gpu *gpu, struct finding *f)
{
    const struct generation *generation = generation_find(gpu->pci_id);
    struct driver_range range = drivers_for_machine(m);
    if (generation) {
        struct driver_range own = generation_drivers(generation);
        own.last_branch = last_branch_of(m, generation);
        range = range_shared(range, own);
    }
    range.allows_proprietary &= !gpu_needs_open(m, gpu);
    if (range_is_empty(range)) {
        finding_fix(f, "No single driver supports both this GPU and the machine's newest GPU, so "
                       "leave this one unused or move it to another machine.");
    } else if (f->severity == SEVERITY_NOTE) {
        finding_fix(f, "Change the driver only if CUDA is to use this GPU too.");
    } else {
        advise_driver(m, range, f);
        advise_reboot(m, f);
    }
}

static void report_branch(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    const struct generation *generation = generation_find(gpu->pci_id);
    const char *release = release_in_use(m);
    const char *driver = *release ? text_format("driver %s", release) : "this driver";
    bool is_old = generation && gpu_was_dropped(m, gpu);
    bool is_early = generation && *release && release_branch(release) < generation->first_branch;
    const char *predicate = text_format("is too new for %s", driver);
    if (is_old)
        predicate = text_format("is no longer supported by %s, and needs the proprietary module of "
                                "branch %d",
                                driver, last_branch_of(m, generation));
    else if (is_early)
        predicate =
            text_format("%s, and needs branch %d or later", predicate, generation->first_branch);
    struct finding *f = add_misfit(m, findings, CAUSE_GPU_UNSUPPORTED_BY_DRIVER, gpu, predicate);
    if (generation)
        finding_evidence(f, "its PCI id, %04x, is that of a %s GPU", gpu->pci_id,
                         generation->title);
    add_log_evidence(f, logged(m, is_old ? KERNEL_GPU_IS_LEGACY : KERNEL_GPU_UNSUPPORTED));
    if (is_old || is_early) {
        advise_fitting_driver(m, gpu, f);
    } else {
        advise_newer_driver(m, f);
        advise_reboot(m, f);
    }
}

static void report_flavor(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    bool is_open = gpu_needs_proprietary(m, gpu);
    struct finding *f = add_misfit(m, findings, CAUSE_WRONG_MODULE_FLAVOR, gpu,
                                   is_open ? "needs the proprietary kernel module"
                                           : "needs the open kernel module");
    finding_evidence(
        f, "the module is the %s",
        is_open ? "open one, which drives only Turing and later"
                : "proprietary one, which drives neither Grace Hopper nor Blackwell and later");
    bool is_changed = is_open ? m->on_disk.is_proprietary : m->on_disk.is_open;
    if (is_changed) {
        finding_evidence(f, "%s is the right module, but it is not the one that is loaded",
                         m->on_disk.path);
        finding_fix(f, "%s", initramfs_remedy(m));
        advise_reboot(m, f);
    } else {
        advise_fitting_driver(m, gpu, f);
    }
}

void judge_support(const struct machine *m, struct findings *findings)
{
    FOR_EACH_GPU (m, gpu) {
        if (gpu_is_for_a_guest(gpu) || module_suits(m, gpu))
            continue;
        if (gpu_is_outside_branch(m, gpu))
            report_branch(m, findings, gpu);
        else
            report_flavor(m, findings, gpu);
    }
}
