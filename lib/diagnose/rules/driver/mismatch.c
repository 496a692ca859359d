#include "mismatch.h"

#include "catalog/codes.h"
#include "catalog/versions.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/boot.h"
#include "diagnose/remedies/library-path.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/remedies/upgrade.h"
#include "diagnose/rules/list.h"
#include "model/cuda.h"
#include "model/installation.h"
#include "model/libcuda.h"

#include <string.h>

enum mismatch { MATCHED, REBOOT_DUE, SHADOWED, COMPAT_REFUSED, COMPAT_AT_WORK, HALF_UPGRADED };

static const struct library *matching_copy(const struct machine *m)
{
    FOR_EACH (copy, m->copies)
        if (copy->size > 0 && same_release(copy->release, m->loaded.release))
            return copy;
    return NULL;
}

/* The module that the next boot will load, if it is libcuda's. */
static const struct module *module_for_libcuda(const struct machine *m)
{
    if (same_release(m->on_disk.release, m->libcuda.release))
        return &m->on_disk;
    bool is_newer = strverscmp(m->for_other_kernel.kernel, fact_text(m, FACT_KERNEL_RELEASE)) > 0;
    return is_newer && same_release(m->for_other_kernel.release, m->libcuda.release)
               ? &m->for_other_kernel
               : NULL;
}

static const struct gpu *geforce(const struct machine *m)
{
    FOR_EACH_GPU (m, gpu)
        if (gpu_is_for_consumers(gpu))
            return gpu;
    return NULL;
}

/* Such a file came from the driver's own package, whatever its version. */
static bool is_only_libcuda_of_host(const struct machine *m)
{
    return text_equals(m->libcuda.origin, "system") && !matching_copy(m) && !m->in_container;
}

/* A compat package brings a newer libcuda alone, whereas an upgrade replaces NVML too. */
static bool is_compat_library(const struct machine *m)
{
    if (matching_copy(m) && !same_release(m->nvml.release, m->libcuda.release))
        return true;
    if (*m->nvml.release)
        return release_compare(m->nvml.release, m->loaded.release) <= 0;
    return strstr(m->libcuda.file, "compat");
}

/* A copy that is simply named libcuda.so.1 shows its release only by how it answers. */
static enum mismatch classify_nameless(const struct machine *m)
{
    if (!*m->libcuda.file || !matching_copy(m))
        return MATCHED;
    if (m->init_code == CODE_COMPAT_UNSUPPORTED)
        return COMPAT_REFUSED;
    /* A runtime that finds libcuda too old says so before libcuda can notice the module. */
    int modules_cuda = cuda_of_branch(release_branch(m->loaded.release));
    bool is_older = m->init_code == CODE_INSUFFICIENT_DRIVER && m->libcuda_version &&
                    m->libcuda_version < modules_cuda;
    return is_older || m->init_code == CODE_DRIVER_MISMATCH ? SHADOWED : MATCHED;
}

static const char *libcuda_label(const struct machine *m)
{
    return *m->libcuda.release ? text_format("libcuda %s", m->libcuda.release) : m->libcuda.file;
}

static enum mismatch classify(const struct machine *m)
{
    if (!*m->libcuda.release)
        return classify_nameless(m);
    if (!m->loaded.is_present || same_release(m->libcuda.release, m->loaded.release))
        return MATCHED;
    if (module_for_libcuda(m))
        return REBOOT_DUE;
    int code = m->init_code;
    bool is_newer = release_compare(m->libcuda.release, m->loaded.release) > 0;
    if (matching_copy(m) && (!is_newer || code == CODE_DRIVER_MISMATCH))
        return SHADOWED;
    if (is_newer && is_compat_library(m) && !is_only_libcuda_of_host(m)) {
        bool is_refused = code == CODE_COMPAT_UNSUPPORTED || code == CODE_DRIVER_MISMATCH;
        return is_refused || (code != 0 && geforce(m)) ? COMPAT_REFUSED : COMPAT_AT_WORK;
    }
    /* LXC keeps libraries of its own, and a host's driver is seldom taken back. */
    if (m->runtime == RUNTIME_LXC || (m->in_container && !is_newer))
        return SHADOWED;
    if (m->disk_was_checked)
        return HALF_UPGRADED;
    return is_newer || same_release(m->nvml.release, m->libcuda.release) ? REBOOT_DUE : SHADOWED;
}

static void add_versions(const struct machine *m, struct finding *f)
{
    finding_evidence(f, "the loaded kernel module is %s", m->loaded.release);
    finding_evidence(f, "libcuda.so.1 is %s", m->libcuda.file);
    add_start_evidence(m, f);
}

static void judge_reboot_needed(const struct machine *m, struct findings *findings)
{
    if (classify(m) != REBOOT_DUE)
        return;
    const struct module *next = module_for_libcuda(m);
    struct finding *f =
        finding_add(findings, CAUSE_REBOOT_NEEDED, subject_host(),
                    "the driver was %schanged to %s, but the old kernel module still runs",
                    next ? "" : "likely ", m->libcuda.release);
    add_versions(m, f);
    if (next)
        finding_evidence(f, "%s is %s", next->path, next->release);
    else
        finding_fix(f, "cuda-triage%s checks whether the new module is installed. If so:",
                    m->in_container ? " on the host" : "");
    if (next == &m->for_other_kernel)
        finding_fix(
            f,
            "Only kernel %s has the new module, so make sure that the next boot uses that kernel.",
            next->kernel);
    if (next == &m->on_disk)
        advise_fresh_boot(m, f);
    else
        advise_reboot(m, f);
}

static void judge_libcuda_shadowed(const struct machine *m, struct findings *findings)
{
    if (classify(m) != SHADOWED)
        return;
    const struct library *match = matching_copy(m);
    struct finding *f =
        finding_add(findings, CAUSE_LIBCUDA_SHADOWED, subject_file(m->libcuda.file),
                    "%s %s the driver's own, %s", libcuda_label(m),
                    match ? "is loaded in place of" : "likely hides", m->loaded.release);
    add_versions(m, f);
    if (match)
        finding_evidence(f, "the one that matches is %s", match->file);
    advise_removing_library(m, &m->libcuda, f);
}

static void judge_compat_unsupported(const struct machine *m, struct findings *findings)
{
    if (classify(m) != COMPAT_REFUSED)
        return;
    struct finding *f =
        finding_add(findings, CAUSE_COMPAT_UNSUPPORTED, subject_file(m->libcuda.file),
                    "%s is newer than the kernel module, and %s has no forward compatibility",
                    libcuda_label(m), geforce(m) ? geforce(m)->name : "this GPU or driver branch");
    add_versions(m, f);
    advise_removing_library(m, &m->libcuda, f);
    if (*m->libcuda.release)
        finding_fix(
            f, "If the program needs the newer CUDA, have the admin install driver %d or later.",
            release_branch(m->libcuda.release));
}

static void judge_driver_half_upgraded(const struct machine *m, struct findings *findings)
{
    if (classify(m) != HALF_UPGRADED)
        return;
    struct finding *f = finding_add(
        findings, CAUSE_DRIVER_HALF_UPGRADED, subject_host(),
        "the driver's libraries are %s and its kernel module is not; a reboot alone will not help",
        m->libcuda.release);
    add_versions(m, f);
    finding_evidence(f, "the module on disk is %s",
                     *m->on_disk.release ? m->on_disk.release : "missing");
    if (advise_libraries_for_own_module(m, f))
        return;
    advise_one_release(m, f);
    if (f->fix.count + 1 < MOST_FIX_LINES && installation_of(m).origin != ORIGIN_IMAGE)
        finding_fix(f, "%s", initramfs_remedy(m));
    advise_reboot(m, f);
}

static void judge_forward_compatibility(const struct machine *m, struct findings *findings)
{
    if (classify(m) != COMPAT_AT_WORK)
        return;
    struct finding *f =
        finding_add(findings, CAUSE_FORWARD_COMPATIBILITY, subject_host(),
                    "libcuda %s runs on the older kernel module %s, by forward compatibility",
                    m->libcuda.release, m->loaded.release);
    finding_evidence(f, "libcuda.so.1 is %s", m->libcuda.file);
}

void report_stray_nvml(const struct machine *m, struct findings *findings)
{
    struct finding *f = finding_add(
        findings, CAUSE_NVML_FAILED, subject_host(),
        "NVML is %s and the rest of the driver %s, so nvidia-smi fails although libcuda fits",
        m->nvml.release, m->loaded.release);
    finding_evidence(f, "libnvidia-ml.so.1 is %s", m->nvml.file);
    finding_fix(f, "Remove the package, or the entry of LD_LIBRARY_PATH, that brings %s.",
                m->nvml.file);
    finding_fix(f, "Make sure that libnvidia-ml.so.%s is installed, then: sudo ldconfig",
                m->loaded.release);
}

void judge_mismatch(const struct machine *m, struct findings *findings)
{
    judge_reboot_needed(m, findings);
    judge_libcuda_shadowed(m, findings);
    judge_compat_unsupported(m, findings);
    judge_driver_half_upgraded(m, findings);
    judge_forward_compatibility(m, findings);
}
