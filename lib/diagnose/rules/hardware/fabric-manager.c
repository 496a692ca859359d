#include "fabric-manager.h"

#include "catalog/pci.h"
#include "catalog/versions.h"
#include "diagnose/remedies/driver-packages.h"
#include "diagnose/remedies/platform.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/remedies/upgrade.h"
#include "model/installation.h"
#include "model/platform.h"

#include <string.h>

enum { FIRST_UNSUFFIXED_BRANCH = 580 };

/* B200 and later: the switches are reached through InfiniBand adapters, and need nvlsm. */
static bool needs_subnet_manager(const struct machine *m)
{
    FOR_EACH_GPU (m, gpu)
        if (gpu->pci_id >= FIRST_BLACKWELL_ID || strstr(gpu->name, " B200"))
            return true;
    return false;
}

static bool is_installed(const struct machine *m)
{
    const char *service = fact_text(m, FACT_SERVICE_FABRICMANAGER);
    /* A bug report shows the unit and the log, but not the program. */
    if (m->is_imported && (*service || *fact_text(m, FACT_FABRIC_LOG_VERSION)))
        return true;
    return fact_exists(m, "/usr/bin/nv-fabricmanager") || text_equals(service, "running");
}

static struct finding *not_ready(struct findings *findings, const char *why)
{
    return finding_add(findings, CAUSE_FABRIC_NOT_READY, subject_host(),
                       "the NVLink fabric is not ready: %s", why);
}

static const char *drivers_release(const struct machine *m)
{
    if (release_is_for_desktops(m->loaded.release))
        return "the driver's version, which must be a release for data centres";
    return m->loaded.is_present ? m->loaded.release : "the driver's version";
}

static void advise_matching_package(const struct machine *m, struct finding *f)
{
    const char *release = m->loaded.release;
    int branch = release_branch(release);
    bool has_suffix = branch < FIRST_UNSUFFIXED_BRANCH;
    if (!m->loaded.is_present) {
        finding_fix(f, "Install nvidia-fabricmanager of exactly the driver's version.");
    } else if (uses_apt(m)) {
        const char *package = text_format("nvidia-fabricmanager-%d", branch);
        /* Ubuntu's own archive keeps the suffix that NVIDIA's repository has dropped. */
        bool is_ubuntus = text_equals(fact_text(m, FACT_FABRIC_PACKAGE), package);
        finding_fix(f, "sudo apt-get install --allow-downgrades '%s=%s-*'%s",
                    has_suffix || is_ubuntus ? package : "nvidia-fabricmanager", release,
                    has_suffix || is_ubuntus ? ""
                                             : text_format("  # in Ubuntu's archive: %s", package));
    } else {
        const char *package = has_suffix ? "nvidia-fabric-manager" : "nvidia-fabricmanager";
        finding_fix(f, "%s", install_command(m, text_format("%s-%s", package, release)));
    }
}

static void advise_infiniband_modules(const struct machine *m, struct finding *f)
{
    if (!needs_subnet_manager(m) || m->is_imported || fact_exists(m, "/sys/module/ib_umad"))
        return;
    finding_evidence(f,
                     "the module ib_umad, through which the switches are reached, is not loaded");
    finding_fix(f,
                "%ssudo modprobe -a mlx5_ib ib_umad && echo ib_umad | sudo tee "
                "/etc/modules-load.d/ib_umad.conf  # Ubuntu has them in linux-modules-extra",
                on_the_host(m));
}

static void advise_enabling(const struct machine *m, struct finding *f)
{
    if (needs_subnet_manager(m) && !m->is_imported) {
        bool has_tools =
            fact_exists(m, "/opt/nvidia/nvlsm/sbin/nvlsm") && fact_exists(m, "/usr/sbin/ibstat");
        if (!has_tools)
            finding_fix(f, "%s", install_command(m, "nvlsm infiniband-diags"));
    }
    advise_infiniband_modules(m, f);
    bool is_masked = fact_int(m, FACT_FABRIC_MASKED) == 1;
    if (is_masked)
        finding_evidence(f, "its systemd unit is masked");
    finding_fix(f, "%ssudo systemctl enable --now nvidia-fabricmanager",
                is_masked ? "sudo systemctl unmask nvidia-fabricmanager && " : "");
}

static struct finding *report_rack(struct findings *findings)
{
    struct finding *f =
        not_ready(findings, "the rack's switch trays have not added these GPUs to the fabric");
    finding_fix(f, "Fabric Manager runs on the switch trays, as part of NMX-C, and never on this "
                   "node. There: nv show cluster apps running");
    finding_fix(f, "Check that this node is in an NVLink partition. Then drain and reboot it.");
    return f;
}

static struct finding *report_guest(const struct machine *m, struct findings *findings)
{
    struct finding *f =
        not_ready(findings, "this guest has an NVSwitch board's GPUs, but no switch");
    finding_evidence(f, "no NVSwitch is on the PCI bus, so Fabric Manager cannot start here");
    finding_fix(f, "Pass all of the board's GPUs and NVSwitches to this guest, or run Fabric "
                   "Manager on the host and activate a partition for it.");
    finding_fix(f,
                "To do without NVLink%s: echo 'options nvidia NVreg_NvLinkDisable=1' | sudo tee "
                "/etc/modprobe.d/nvidia-no-nvlink.conf",
                m->in_container ? ", outside the container" : "");
    finding_fix(f, "That takes effect after the initramfs is rebuilt, and a reboot.");
    advise_reboot(m, f);
    return f;
}

static struct finding *report_confidential(struct findings *findings)
{
    struct finding *f =
        finding_add(findings, CAUSE_FABRIC_NOT_READY, subject_host(),
                    "the GPU of this confidential guest is likely not marked ready");
    finding_fix(f, "Attest the GPU, which marks it ready; or if you trust it: sudo nvidia-smi "
                   "conf-compute -srs 1");
    return f;
}

static struct finding *report_from_container(const struct machine *m, struct findings *findings)
{
    struct finding *f =
        not_ready(findings, "the host's Fabric Manager is down, or of another version");
    advise_infiniband_modules(m, f);
    if (m->runtime == RUNTIME_KUBERNETES || m->has_operator_driver)
        finding_fix(f,
                    "With the GPU Operator, it runs in the node's driver pod. Read that pod's "
                    "log, and restart it with a driver image whose Fabric Manager is %s.",
                    drivers_release(m));
    if (m->has_operator_driver)
        return f;
    finding_fix(f,
                "A host with its own driver needs nvidia-fabricmanager of exactly %s%s, then: "
                "sudo systemctl enable --now nvidia-fabricmanager",
                drivers_release(m),
                needs_subnet_manager(m) ? ", nvlsm and the module ib_umad" : "");
    finding_fix(f, "cuda-triage on the host says more.");
    return f;
}

static const char *installed_release(const struct machine *m)
{
    if (*fact_text(m, FACT_FABRIC_VERSION))
        return fact_text(m, FACT_FABRIC_VERSION);
    /* The log of a start that went well may be from before an upgrade. */
    bool was_refused = strstr(fact_text(m, FACT_FABRIC_LOG_ERROR), "interface version");
    return was_refused ? fact_text(m, FACT_FABRIC_LOG_VERSION) : "";
}

static struct finding *report_desktop_driver(const struct machine *m, struct findings *findings)
{
    struct finding *f = not_ready(
        findings, text_format("Fabric Manager is released only with drivers for data centres, and "
                              "%s is installed as one for desktops",
                              m->loaded.release));
    const char *release = installed_release(m);
    if (*release)
        finding_evidence(f, "Fabric Manager is version %s", release);
    if (has_ubuntus_desktop_driver(m))
        advise_ubuntus_server_driver(m, f);
    else if (*release)
        finding_fix(f, "Change the driver to %s, which is Fabric Manager's release.", release);
    else
        finding_fix(f, "Install a driver for data centres and Fabric Manager together, in exactly "
                       "the same release. NVIDIA's CUDA repository has both.");
    advise_reboot(m, f);
    advise_enabling(m, f);
    return f;
}

static struct finding *report_other_version(const struct machine *m, struct findings *findings)
{
    struct finding *f =
        not_ready(findings, text_format("Fabric Manager is version %s, and the driver %s",
                                        installed_release(m), m->loaded.release));
    /* To take Fabric Manager back would break it again at the next boot. */
    if (text_equals(m->on_disk.release, installed_release(m))) {
        finding_evidence(f, "%s is version %s too", m->on_disk.path, m->on_disk.release);
        advise_fresh_boot(m, f);
        return f;
    }
    advise_matching_package(m, f);
    advise_enabling(m, f);
    finding_fix(f,
                "If there is no such package, change the driver to %s. Upgrade the two together.",
                installed_release(m));
    return f;
}

static struct finding *report_absent(const struct machine *m, struct findings *findings)
{
    struct finding *f =
        not_ready(findings, m->is_imported ? "Fabric Manager is absent, down or of another version"
                                           : "Fabric Manager is not installed");
    advise_matching_package(m, f);
    advise_enabling(m, f);
    finding_fix(f, "If there is no such package, change to a driver for data centres, and install "
                   "the two together.");
    return f;
}

static struct finding *report_stopped(const struct machine *m, struct findings *findings)
{
    struct finding *f =
        not_ready(findings, "Fabric Manager is installed, but does not seem to run");
    advise_enabling(m, f);
    finding_fix(f, "If it died under running jobs, drain the node and reset the GPUs, then: "
                   "sudo systemctl restart nvidia-fabricmanager");
    finding_fix(f, "If it does not start, read why: journalctl -u nvidia-fabricmanager");
    if (!*installed_release(m))
        finding_fix(f, "Its version (nv-fabricmanager --version) must be exactly %s.",
                    drivers_release(m));
    return f;
}

static struct finding *report_running(const struct machine *m, struct findings *findings)
{
    struct finding *f = not_ready(findings, "Fabric Manager runs, but has not set up these GPUs");
    finding_fix(f, "Just after a boot, give it a minute. Its log is /var/log/fabricmanager.log.");
    finding_fix(f, "Otherwise drain the node, then: sudo systemctl stop nvidia-fabricmanager && "
                   "sudo nvidia-smi --gpu-reset; sudo systemctl start nvidia-fabricmanager");
    if (needs_subnet_manager(m))
        finding_fix(f, "nvlsm must run beside it; see /var/log/nvlsm.log.");
    return f;
}

static struct finding *report_mode(const struct machine *m, struct findings *findings)
{
    struct finding *f = not_ready(findings, "Fabric Manager is set to serve virtual machines");
    finding_evidence(f, "FABRIC_MODE is %s", fact_text(m, FACT_FABRIC_MODE));
    finding_fix(f, "To use the GPUs here, set FABRIC_MODE=0 in "
                   "/usr/share/nvidia/nvswitch/fabricmanager.cfg.");
    finding_fix(f, "Drain the node, then: sudo systemctl restart nvidia-fabricmanager");
    return f;
}

static const struct nvswitch *switch_held_by_another(const struct machine *m)
{
    FOR_EACH (nvswitch, m->nvswitches)
        if (*nvswitch->driver && !text_starts_with(nvswitch->driver, "nvidia"))
            return nvswitch;
    return NULL;
}

static struct finding *report_held(struct findings *findings, const struct nvswitch *nvswitch)
{
    struct finding *f = not_ready(findings, text_format("the NVSwitch at %s is held by %s",
                                                        nvswitch->address, nvswitch->driver));
    finding_fix(f,
                "Unless Fabric Manager runs in a virtual machine, take the switches' id out of "
                "%s's options or driverctl's overrides, and reboot.",
                nvswitch->driver);
    return f;
}

static bool driver_has_no_manager(const struct machine *m)
{
    const char *release = installed_release(m);
    bool fits = *release && (text_equals(release, m->loaded.release) ||
                             text_equals(release, m->on_disk.release));
    if (!m->loaded.is_present || fits ||
        text_equals(fact_text(m, FACT_SERVICE_FABRICMANAGER), "running"))
        return false;
    if (release_is_for_desktops(m->loaded.release))
        return true;
    /* A Fabric Manager of unknown version may fit, as a few releases serve both kinds. */
    return has_ubuntus_desktop_driver(m) && (*release || !is_installed(m));
}

static struct finding *report_on_host(const struct machine *m, struct findings *findings)
{
    const char *release = installed_release(m);
    if (driver_has_no_manager(m))
        return report_desktop_driver(m, findings);
    if (*release && m->loaded.is_present && !text_equals(release, m->loaded.release))
        return report_other_version(m, findings);
    if (!is_installed(m))
        return report_absent(m, findings);
    if (fact_int(m, FACT_FABRIC_MODE) > 0)
        return report_mode(m, findings);
    if (text_equals(fact_text(m, FACT_SERVICE_FABRICMANAGER), "running"))
        return report_running(m, findings);
    return report_stopped(m, findings);
}

struct finding *report_fabric_manager(const struct machine *m, struct findings *findings)
{
    bool lacks_switches = m->pci_was_read && !m->nvswitches.count && !needs_subnet_manager(m);
    bool is_confidential = fact_exists(m, "/dev/sev-guest") || fact_exists(m, "/dev/tdx_guest");
    if (is_rack_scale(m))
        return report_rack(findings);
    if (is_confidential && !m->nvswitches.count)
        return report_confidential(findings);
    if (lacks_switches && m->is_virtual)
        return report_guest(m, findings);
    if (switch_held_by_another(m))
        return report_held(findings, switch_held_by_another(m));
    bool is_out_of_sight = m->in_container || m->has_operator_driver;
    struct finding *f =
        is_out_of_sight ? report_from_container(m, findings) : report_on_host(m, findings);
    if (lacks_switches)
        finding_fix(f, "No NVSwitch is on the PCI bus. If the board has them, drain and "
                       "power-cycle the node.");
    if (*fact_text(m, FACT_FABRIC_LOG_ERROR))
        finding_evidence(f, "Fabric Manager's log: %s", fact_text(m, FACT_FABRIC_LOG_ERROR));
    return f;
}
