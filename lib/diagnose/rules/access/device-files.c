/* The device files: absent, stale or dead. */
#include "model/device-files.h"
#include "catalog/causes.h"
#include "catalog/codes.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/platform.h"
#include "diagnose/remedies/uvm.h"
#include "diagnose/rules/list.h"
#include "model/installation.h"

#include <errno.h>
#include <string.h>

/* The first cuInit to reach the kernel makes the files, so they are absent after every boot. */
static void weigh_absence(const struct machine *m, struct finding *f)
{
    if (!cause_gives(f->cause, m->init_code)) {
        f->severity = SEVERITY_WARNING;
        finding_evidence(f, "the first program to use CUDA may still create it%s",
                         fact_exists(m, "/usr/bin/nvidia-modprobe") ? "" : ", but only as root");
    }
    add_start_evidence(m, f);
}

/* These distributions have it in a package that a driver does not always bring. */
static void advise_getting_helper(const struct machine *m, struct finding *f)
{
    bool owns_driver = !m->in_container && !m->has_operator_driver;
    enum family family = distribution_of(m)->family;
    bool is_packaged = uses_apt(m) || family == FAMILY_RHEL || family == FAMILY_FEDORA;
    if (is_packaged && owns_driver && !fact_exists(m, "/usr/bin/nvidia-modprobe"))
        finding_fix(f, "%s", install_command(m, "nvidia-modprobe"));
}

static void judge_device_nodes_missing(const struct machine *m, struct findings *findings)
{
    bool lacks_control = !m->control_file.path;
    if (!device_files_matter(m) || !m->loaded.is_present || !m->gpu_count ||
        (!lacks_control && m->gpu_files.count) || container_has_no_gpu_file(m))
        return;
    struct strings minors = {0};
    FOR_EACH_GPU (m, gpu)
        if (gpu->minor != NOT_KNOWN)
            strings_add(&minors, "-c %d", gpu->minor);
    struct finding *f = finding_add(
        findings, CAUSE_DEVICE_NODES_MISSING, subject_host(), "the kernel module is loaded, but %s",
        lacks_control ? "/dev/nvidiactl does not exist" : "no GPU has a file in /dev");
    weigh_absence(m, f);
    if (m->in_container) {
        finding_fix(f, "Start the container with all of the device files, as --gpus all does.");
        return;
    }
    if (fact_int(m, key_named(FACT_SET_NAME, "INVOCATION_ID")) == 1)
        finding_fix(f,
                    "If this is a systemd service, its unit needs PrivateDevices=no. Otherwise:");
    advise_getting_helper(m, f);
    finding_fix(f, "sudo nvidia-modprobe %s && sudo nvidia-modprobe -u -c 0",
                minors.count ? text_join(minors, " ") : "-c 0");
    finding_fix(f, "For later boots: sudo systemctl enable --now nvidia-persistenced");
}

/* A container keeps the device files that the host had when it started. */
static void advise_passing_anew(const struct machine *m, struct finding *f)
{
    if (m->runtime == RUNTIME_DOCKER || m->runtime == RUNTIME_PODMAN)
        advise_renewing_cdi(f);
    if (m->runtime == RUNTIME_LXC)
        finding_fix(f, "Pass /dev/nvidia-uvm and /dev/nvidia-uvm-tools to the container.");
    finding_fix(f, "Then start a new container.");
}

static bool uvm_is_stale(const struct machine *m)
{
    int major = fact_int(m, key_named(FACT_MAJOR_NAME, "nvidia-uvm"));
    return m->uvm_file.path && major > 0 && m->uvm_file.major != (unsigned)major;
}

static void judge_uvm_stale_node(const struct machine *m, struct findings *findings)
{
    if (!device_files_matter(m) || !uvm_is_stale(m) || m->init_code == CODE_NO_DEVICE)
        return;
    int major = fact_int(m, key_named(FACT_MAJOR_NAME, "nvidia-uvm"));
    struct finding *f =
        finding_add(findings, CAUSE_UVM_STALE_NODE, subject_host(),
                    "/dev/nvidia-uvm is left over from an earlier load of the module");
    finding_evidence(f, "its major number is %u, but /proc/devices gives nvidia-uvm %d",
                     m->uvm_file.major, major);
    add_start_evidence(m, f);
    finding_fix(f, "%ssudo rm /dev/nvidia-uvm* && sudo nvidia-modprobe -u -c 0", on_the_host(m));
    if (m->in_container)
        advise_passing_anew(m, f);
    else
        finding_fix(f, "If it is back after a boot, a udev rule or a script makes it with a fixed "
                       "number. Have that run nvidia-modprobe instead.");
}

static void judge_uvm_missing(const struct machine *m, struct findings *findings)
{
    bool is_unloaded = !*fact_text(m, key_named(FACT_MAJOR_NAME, "nvidia-uvm")) &&
                       (*fact_text(m, key_named(FACT_MAJOR_NAME, "nvidia")) ||
                        *fact_text(m, key_named(FACT_MAJOR_NAME, "nvidia-frontend")));
    if (!device_files_matter(m) || (m->uvm_file.path && !is_unloaded) || !m->control_file.path ||
        !m->gpu_files.count || m->init_code == CODE_NO_DEVICE)
        return;
    struct finding *f = finding_add(
        findings, CAUSE_UVM_MISSING, subject_host(), "CUDA needs /dev/nvidia-uvm, which %s",
        m->uvm_file.path ? "exists but has no kernel module behind it" : "does not exist");
    if (is_unloaded)
        finding_evidence(f, "the nvidia_uvm module is not loaded");
    weigh_absence(m, f);
    if (strings_have(m->placeholders, "/dev/nvidia-uvm"))
        finding_evidence(
            f, "that path is an ordinary file, because the host had no device file to mount there");
    if (is_unloaded && explain_absent_uvm(m, f))
        return;
    advise_getting_helper(m, f);
    finding_fix(f, "%ssudo nvidia-modprobe -u -c 0  # and at every boot", on_the_host(m));
    if (m->in_container)
        advise_passing_anew(m, f);
}

static void judge_uvm_broken(const struct machine *m, struct findings *findings)
{
    if (!device_files_matter(m) || !m->uvm_file.path || m->uvm_file.error != EIO)
        return;
    struct finding *f = finding_add(findings, CAUSE_UVM_BROKEN, subject_host(),
                                    "the nvidia_uvm module has stopped working");
    finding_evidence(f, "opening /dev/nvidia-uvm: %s", strerror(EIO));
    if (fact_int(m, FACT_SUSPEND_COUNT) > 0)
        finding_evidence(f, "the machine has been suspended since it booted");
    add_start_evidence(m, f);
    advise_reloading_uvm(m, f);
}

void judge_device_files(const struct machine *m, struct findings *findings)
{
    judge_device_nodes_missing(m, findings);
    judge_uvm_stale_node(m, findings);
    judge_uvm_missing(m, findings);
    judge_uvm_broken(m, findings);
}
