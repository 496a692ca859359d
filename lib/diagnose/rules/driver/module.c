/* Why the kernel module is not running, or has no GPU to run. */
#include "model/module.h"
#include "catalog/generations.h"
#include "catalog/versions.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/boot.h"
#include "diagnose/remedies/build-failure.h"
#include "diagnose/remedies/driver-packages.h"
#include "diagnose/remedies/driver-parts.h"
#include "diagnose/remedies/kernel-packages.h"
#include "diagnose/remedies/module-build.h"
#include "diagnose/remedies/module-loading.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/rules/list.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/installation.h"
#include "model/kernel-log.h"
#include "model/libcuda.h"
#include "secure-boot.h"

#include <errno.h>
#include <string.h>

static void add_gpu_evidence(const struct machine *m, struct finding *f)
{
    finding_evidence(f, "the PCI bus has %s%s", gpu_label(m->gpus),
                     m->gpu_count > 1 ? text_format(" and %d more", m->gpu_count - 1) : "");
}

/* One line, if there is room for it and the reboot. */
static void mind_rival(const struct machine *m, struct finding *f)
{
    const struct gpu *held = gpu_of_rival(m);
    if (!held || f->fix.count + 1 >= MOST_FIX_LINES)
        return;
    if (driver_is_blocked(m, held->driver))
        finding_fix(f, "%s is blacklisted, but likely still comes from the initramfs: %s",
                    held->driver, initramfs_remedy(m));
    else
        finding_fix(f, "If %s is back after the reboot, blacklist it in /etc/modprobe.d, then: %s",
                    held->driver, initramfs_remedy(m));
}

static void judge_driver_not_installed(const struct machine *m, struct findings *findings)
{
    bool lacks_libcuda = libcuda_is_absent(m) || libcuda_is_stub(m);
    FOR_EACH (copy, m->copies)
        lacks_libcuda &= !*copy->release && !text_starts_with(copy->path, "/usr/lib/wsl/");
    if (m->on_wsl && !m->in_container && lacks_libcuda && libcuda_is_absent(m)) {
        struct finding *f = finding_add(findings, CAUSE_DRIVER_NOT_INSTALLED, subject_host(),
                                        "Windows gives this WSL system no CUDA driver");
        finding_evidence(f, "/usr/lib/wsl/lib has no libcuda.so.1");
        finding_fix(f,
                    "Install NVIDIA's driver in Windows, never inside WSL, then: wsl --shutdown");
        return;
    }
    if (!module_is_wanted(m) || !lacks_libcuda || m->in_container || m->on_disk.is_present ||
        m->for_other_kernel.is_present || (m->is_vgpu_host && m->disk_was_checked))
        return;
    struct finding *f = finding_add(findings, CAUSE_DRIVER_NOT_INSTALLED, subject_host(),
                                    "this machine has an NVIDIA GPU, but %sno NVIDIA driver",
                                    m->disk_was_checked ? "" : "likely ");
    add_gpu_evidence(m, f);
    finding_evidence(f, "there is no libcuda, and no nvidia module %s",
                     m->disk_was_checked ? "for any kernel" : "is loaded");
    if (explain_build_failure(m, f) != BUILD_NEEDS_ANOTHER_DRIVER)
        advise_driver(m, drivers_for_machine(m), f);
    mind_rival(m, f);
    advise_reboot(m, f);
    warn_of_secure_boot(m, f);
}

static void advise_making_module(const struct machine *m, struct finding *f)
{
    const struct module *other = &m->for_other_kernel;
    const char *kernel = fact_text(m, FACT_KERNEL_RELEASE);
    const char *unlisted = trace_like(m, "/lib/modules/*/nvidia.ko*");
    bool is_newer = strverscmp(other->kernel, kernel) > 0;
    bool is_usable = other->is_present && text_equals(other->release, m->libcuda.release);
    if (unlisted) {
        finding_evidence(f, "%s is there, but modules.dep does not list it", unlisted);
        finding_fix(f, "sudo depmod -a");
        advise_loading(m, f);
    } else if (is_usable && is_newer && fact_int(m, FACT_KERNEL_HAS_MODULES) == 0) {
        finding_evidence(f, "an upgrade has removed all modules of the running kernel");
        advise_reboot(m, f);
    } else {
        advise_module(m, f);
        advise_loading(m, f);
        if (!other->is_present)
            warn_of_secure_boot(m, f);
        if (is_usable && f->fix.count < MOST_FIX_LINES)
            finding_fix(f, "Or boot the %s kernel %s, which has the module.",
                        is_newer ? "newer" : "older", other->kernel);
    }
}

static void judge_module_not_built(const struct machine *m, struct findings *findings)
{
    if (!module_is_wanted(m) || !m->disk_was_checked || m->on_disk.is_present)
        return;
    struct finding *f = finding_add(findings, CAUSE_MODULE_NOT_BUILT, subject_host(),
                                    "there is no nvidia module for the running kernel, %s",
                                    fact_text(m, FACT_KERNEL_RELEASE));
    if (m->for_other_kernel.is_present)
        finding_evidence(f, "kernel %s has module %s", m->for_other_kernel.kernel,
                         m->for_other_kernel.release);
    else if (m->is_imported)
        finding_evidence(f, "modinfo finds no nvidia module");
    else
        finding_evidence(f, "the driver's libraries are installed, but no kernel has its module");
    advise_making_module(m, f);
}

/* The kernel's reason for refusing a module that was built for another build of it, or NULL. */
static const struct log_line *logged_misfit(const struct machine *m)
{
    return logged_first_of(m, (enum kernel[]){KERNEL_MODULE_OF_OTHER_BUILD, KERNEL_SYMBOL_UNKNOWN,
                                              KERNEL_MODULE_MALFORMED, NO_KERNEL});
}

/* Whether the line names a symbol of a module that small kernels for clouds leave out. */
static bool lacks_helper(const struct log_line *line)
{
    FOR_EACH (start, text_split("drm_ ecc_ crypto_ backlight_ acpi_video_ i2c_ ipmi_", " "))
        if (strstr(line->text, text_format("Unknown symbol %s", *start)))
            return !strstr(line->text, "err -22");
    return false;
}

/* False if the log does not say why the kernel refused the module. */
static bool explain_refusal(const struct machine *m, struct finding *f)
{
    const struct log_line *line = logged_misfit(m);
    const struct log_line *packing = logged(m, KERNEL_MODULE_NOT_UNPACKED);
    /* A line that names no module may be about another, unless ours is known to have failed. */
    bool is_ours = loading_was_tried(m) || (line && text_starts_with(line->text, "nvidia"));
    if ((!line && !packing) || !is_ours)
        return false;
    add_log_evidence(f, line ? line : packing);
    if (!line) {
        f->summary = text_format("%s, likely because the kernel cannot unpack it", f->summary);
        finding_fix(f, "Update DKMS, or compress the module with xz --check=crc32.");
    } else if (lacks_helper(line)) {
        f->summary =
            text_format("%s, because it needs another of the kernel's modules", f->summary);
        advise_extra_modules(m, f);
        return true;
    } else {
        f->summary = text_format("%s, because it was not built for this exact kernel", f->summary);
        advise_fresh_headers(m, f);
    }
    advise_rebuilding(m, f);
    return true;
}

static void judge_module_not_loaded(const struct machine *m, struct findings *findings)
{
    if (!module_is_wanted(m))
        return;
    FOR_EACH_GPU (m, gpu)
        if (probe_has_failed(m, gpu))
            return;
    struct finding *f = finding_add(findings, CAUSE_MODULE_NOT_LOADED, subject_host(),
                                    "the nvidia kernel module is not loaded%s",
                                    m->in_container ? " on the host" : "");
    add_gpu_evidence(m, f);
    if (m->on_disk.is_present)
        finding_evidence(f, "module %s is at %s", m->on_disk.release, m->on_disk.path);
    if (explain_refusal(m, f)) {
        advise_loading(m, f);
        return;
    }
    /* The first cuInit loads it, so until then a healthy machine may look like this. */
    if (m->init_code == NOT_KNOWN && (m->is_passive || !m->in_container) && !m->is_imported)
        f->severity = SEVERITY_WARNING;
    add_log_evidence(f, last_driver_line(m));
    advise_loading(m, f);
    if (m->disk_was_checked && !m->is_imported && !fact_exists(m, "/usr/bin/nvidia-modprobe"))
        finding_fix(f, "Install nvidia-modprobe, which lets CUDA load the module by itself.");
    if (!m->disk_was_checked)
        finding_fix(f, "If that fails, cuda-triage%s says why.",
                    m->in_container ? " on the host" : "");
    else if (!m->log_was_read)
        finding_fix(f,
                    "If that fails, run cuda-triage as root, so that it can read the kernel log.");
}

static void judge_firmware_missing(const struct machine *m, struct findings *findings)
{
    if (!m->loaded.is_present || m->init_code == 0)
        return;
    const char *firmware = text_format("nvidia/%s/gsp", m->loaded.release);
    const struct log_line *line = NULL;
    FOR_EACH (other, m->log)
        if (strstr(other->text, firmware) && log_line_is(other, KERNEL_FIRMWARE_NOT_LOADED))
            line = other;
    bool lacks_files = fact_int(m, FACT_FIRMWARE_FILES) == 0 && !m->in_container;
    bool gpu_fails = driver_finds_no_gpu(m) || (line && lacks_files && m->loaded.is_open);
    bool needs_firmware = false;
    FOR_EACH_GPU (m, gpu) {
        gpu_fails |= gpu_file_gives(gpu, EIO);
        gpu_fails |= m->is_imported && line && gpu->nvml_index == NOT_KNOWN;
        const struct generation *generation = generation_find(gpu->pci_id);
        needs_firmware |=
            generation && generation->allows_open && release_branch(m->loaded.release) >= 510;
    }
    if (!gpu_fails || !(line || (lacks_files && needs_firmware)))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_FIRMWARE_MISSING, subject_host(),
                    "the GPU firmware (GSP) for driver %s %s", m->loaded.release,
                    line ? "failed to load" : "is missing, which is likely why no GPU starts");
    add_log_evidence(f, line);
    if (lacks_files)
        finding_evidence(f, "/lib/firmware/nvidia/%s has no gsp file", m->loaded.release);
    /* Files that are there now were not in the initramfs, from which the module was loaded. */
    if (fact_int(m, FACT_FIRMWARE_FILES) > 0 && line && strstr(line->text, "error -2"))
        finding_evidence(f, "/lib/firmware has the files, so the initramfs likely lacks them");
    else
        advise_firmware(m, f);
    finding_fix(f, "%s", initramfs_remedy(m));
    advise_reboot(m, f);
}

void judge_module(const struct machine *m, struct findings *findings)
{
    judge_driver_not_installed(m, findings);
    judge_module_not_built(m, findings);
    judge_module_not_loaded(m, findings);
    judge_firmware_missing(m, findings);
}
