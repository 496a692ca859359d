#include "start-failure.h"

#include "boot.h"
#include "catalog/generations.h"
#include "catalog/kernel-lines.h"
#include "catalog/versions.h"
#include "diagnose/evidence.h"
#include "driver-packages.h"
#include "model/cuda.h"
#include "model/failed-start.h"
#include "model/gpus.h"
#include "model/installation.h"
#include "model/kernel-log.h"
#include "model/platform.h"
#include "platform.h"
#include "reboot.h"
#include "seating.h"

#include <stdio.h>
#include <string.h>

/* Earlier drivers refuse a GeForce in a virtual machine. */
enum { FIRST_BRANCH_FOR_GUESTS = 465 };

/* Servers do not put their cards to sleep. */
static const struct log_line *logged_loss(const struct machine *m, const struct gpu *gpu)
{
    return m->gpu_count > 1 || m->is_virtual ? logged_for_gpu(m, gpu, KERNEL_NOT_RESPONDING) : NULL;
}

static void advise_hypervisor(struct finding *f)
{
    finding_fix(f, "On the hypervisor, give this guest EFI and a 64-bit MMIO window that holds its "
                   "GPUs (VMware: pciPassthru.use64bitMMIO and pciPassthru.64bitMMIOSizeGB; QEMU: "
                   "X-PciMmio64Mb).");
}

static void explain_bar(const struct machine *m, const struct gpu *gpu, struct finding *f)
{
    f->summary = text_format("%s: the firmware gave it no address range (BAR)", f->summary);
    add_log_evidence(f, logged_bad_bar(m, gpu));
    if (sysfs_shows_bad_bar(m, gpu))
        finding_evidence(f, "/sys/bus/pci/devices/%s/resource has a BAR at 0", gpu->address);
    if (m->is_virtual)
        advise_hypervisor(f);
    finding_fix(f, "In the %sBIOS, switch Above 4G Decoding on, and CSM off if it boots by UEFI.",
                m->is_virtual ? "host's " : "");
    if (is_already_set(m, "pci=realloc"))
        finding_fix(f,
                    "The kernel was booted with pci=realloc, so try pci=realloc=off or pci=nocrs.");
    else
        advise_boot_option(m, "pci=realloc=on", f);
    advise_reboot(m, f);
}

static const struct log_line *logged_gsp_failure(const struct machine *m, const struct gpu *gpu)
{
    /* Each attempt after the first only finds WPR2 up, so the first attempt's lines come first. */
    static const enum kernel signs[] = {KERNEL_GSP_BOOT_TIMEOUT, KERNEL_GSP_BOOT_ERROR,
                                        KERNEL_GSP_ALREADY_UP, KERNEL_GSP_NOT_INITIALISED,
                                        KERNEL_GSP_STATUS};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (logged_for_gpu(m, gpu, signs[i]))
            return logged_for_gpu(m, gpu, signs[i]);
    return NULL;
}

void advise_doing_without_gsp(const struct machine *m, const struct gpu *gpu, struct finding *f)
{
    const struct generation *generation = gpu ? generation_find(gpu->pci_id) : NULL;
    if (!generation || !generation->gsp_is_optional || !drivers_for_machine(m).allows_proprietary)
        return;
    if (m->loaded.is_open)
        finding_fix(f, "Or run without that firmware. The open module needs it, so install the "
                       "proprietary module, and set \"options nvidia NVreg_EnableGpuFirmware=0\".");
    else if (!is_already_set(m, "NVreg_EnableGpuFirmware=0"))
        finding_fix(f,
                    "Or run without that firmware: put \"options nvidia "
                    "NVreg_EnableGpuFirmware=0\" in /etc/modprobe.d, and rebuild the initramfs.");
}

/* Many of these faults come and go with the driver's releases. */
static void advise_other_release(struct finding *f)
{
    finding_fix(
        f, "If it began with an update of the driver, kernel or BIOS, go back to the earlier one; "
           "otherwise update to a newer driver.");
}

static const struct gpu *working_twin(const struct machine *m, const struct gpu *gpu)
{
    FOR_EACH_GPU (m, other) {
        bool has_started =
            other->is_visible || other->nvml_index != NOT_KNOWN ||
            (gpu_file_gives(other, 0) && !logged_for_gpu(m, other, KERNEL_INIT_FAILED));
        if (gpu && other != gpu && other->pci_id == gpu->pci_id && has_started)
            return other;
    }
    return NULL;
}

/* The same driver runs a card of the same model, so neither it nor its release is to blame. */
static void advise_odd_card(const struct machine *m, const struct gpu *twin, struct finding *f)
{
    finding_evidence(f, "the driver has started the same model at %s", twin->address);
    if (m->is_virtual)
        advise_hypervisor(f);
    finding_fix(f, "Drain and power-cycle the %s, since a reboot may not reset the card.",
                m->is_virtual ? "physical host" : "node");
    finding_fix(f, "If it recurs, reseat the card, and check its power cables, its riser and that "
                   "Above 4G Decoding is on in the BIOS.");
    finding_fix(f, "If it fails in another slot too, have the card replaced; the vendor may ask "
                   "you to run NVIDIA's field diagnostic.");
    f->may_replace_card = true;
}

static bool refuses_guests(const struct machine *m, const struct gpu *gpu)
{
    int branch = release_branch(m->loaded.release);
    return m->is_virtual && gpu && gpu_is_for_consumers(gpu) && branch &&
           branch < FIRST_BRANCH_FOR_GUESTS;
}

#define HIDE_HYPERVISOR "the hypervisor (QEMU: kvm=off; VMware: hypervisor.cpuid.v0=FALSE)"

static void explain_refused_guest(struct finding *f)
{
    f->summary = text_format("%s: before branch %d, it refuses a GeForce in a virtual machine",
                             f->summary, FIRST_BRANCH_FOR_GUESTS);
    finding_fix(f, "Update to a newer driver, or hide " HIDE_HYPERVISOR ".");
}

static void advise_guest(const struct machine *m, const struct gpu *gpu, struct finding *f)
{
    /* The status 0x56 means "not supported". */
    if (logged_for_gpu(m, gpu, KERNEL_GPU_NOT_SUPPORTED_HERE))
        finding_fix(f, "The driver may refuse to run in a guest. Hide " HIDE_HYPERVISOR "%s.",
                    drivers_for_machine(m).allows_open && !m->loaded.is_open
                        ? ", or use the open module"
                        : "");
    advise_hypervisor(f);
    finding_fix(f, "Stop the guest and start it again, since its reboot may not reset the card. If "
                   "that fails, drain and power-cycle the physical host.");
    advise_other_release(f);
}

static void advise_cloud_guest(const struct gpu *twin, struct finding *f)
{
    if (!twin)
        advise_other_release(f);
    advise_other_cloud_host(f);
}

/* A laptop's GPU is soldered on, and is far more often let down by software than broken. */
static void advise_laptop(struct finding *f)
{
    advise_other_release(f);
    finding_fix(f, "Then power-cycle the laptop, since a reboot may not reset its GPU.");
    finding_fix(f, "If it recurs, update the BIOS. If it happens only after a suspend, boot with "
                   "pcie_port_pm=off.");
}

static void advise_soldered_gpu(const struct machine *m, const struct gpu *twin, struct finding *f)
{
    finding_fix(f, "Drain and power-cycle the machine, since a reboot may not reset its GPU.");
    if (!twin)
        advise_other_release(f);
    finding_fix(f, "If it recurs, %s.", seating_remedy(m));
}

static void advise_lone_card(struct finding *f)
{
    finding_fix(f, "Drain and power-cycle the node, since a reboot may not reset the card.");
    advise_other_release(f);
    finding_fix(f, "If it recurs, update the BIOS and the card's VBIOS, switch Above 4G Decoding "
                   "and Resizable BAR on, reseat the card and check its power cables.");
    finding_fix(f, "If it fails in another machine too, have the card replaced; the vendor may ask "
                   "you to run NVIDIA's field diagnostic.");
    f->may_replace_card = true;
}

static void advise_by_setting(const struct machine *m, const struct gpu *gpu, struct finding *f)
{
    if (is_rented(m))
        advise_cloud_guest(working_twin(m, gpu), f);
    else if (gpus_are_soldered(m) && !m->is_virtual && !is_laptop(m))
        advise_soldered_gpu(m, working_twin(m, gpu), f);
    else if (working_twin(m, gpu))
        advise_odd_card(m, working_twin(m, gpu), f);
    else if (m->is_virtual)
        advise_guest(m, gpu, f);
    else if (is_laptop(m))
        advise_laptop(f);
    else
        advise_lone_card(f);
}

static void explain_gsp(const struct machine *m, const struct gpu *gpu, struct finding *f)
{
    f->summary = text_format("%s: its GSP firmware does not boot", f->summary);
    add_log_evidence(f, logged_gsp_failure(m, gpu));
    advise_by_setting(m, gpu, f);
    advise_doing_without_gsp(m, gpu, f);
}

void explain_failed_start(const struct machine *m, const struct gpu *gpu, struct finding *f)
{
    enum kernel reason = logged_reason(m, gpu);
    if (sysfs_shows_bad_bar(m, gpu) || logged_bad_bar(m, gpu)) {
        explain_bar(m, gpu, f);
    } else if (logged_loss(m, gpu)) {
        f->summary = text_format("%s: it does not answer on the PCIe bus", f->summary);
        add_log_evidence(f, logged_loss(m, gpu));
        advise_by_setting(m, gpu, f);
    } else if (reason != NO_KERNEL) {
        f->summary = text_format("%s: %s", f->summary, kernel_entry(reason)->reason);
        add_log_evidence(f, logged_for_gpu(m, gpu, reason));
        advise_kernel_options(m, kernel_entry(reason), f);
    } else if (logged_gsp_failure(m, gpu)) {
        explain_gsp(m, gpu, f);
    } else if (refuses_guests(m, gpu)) {
        explain_refused_guest(f);
    } else {
        if (!logged_for_gpu(m, gpu, KERNEL_INIT_FAILED))
            finding_fix(f, "Read the reason: sudo dmesg | grep NVRM");
        advise_by_setting(m, gpu, f);
    }
}
