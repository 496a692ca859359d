/*
 * What a host's containers need to reach its GPUs. The host's own programs need none of it, so a
 * lack is a warning where such containers are evidently wanted, and otherwise a note.
 */
#include "diagnose/evidence.h"
#include "diagnose/remedies/module-loading.h"
#include "diagnose/remedies/platform.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/rules/list.h"
#include "model/libcuda.h"
#include "model/module.h"

#include <string.h>

static bool has_fact(const struct machine *m, struct key key)
{
    return *fact_text(m, key);
}

static bool has_docker(const struct machine *m)
{
    return has_fact(m, FACT_PROGRAM_DOCKER) || fact_int(m, FACT_DOCKER_NAMES_NVIDIA) == 1;
}

static bool has_toolkit(const struct machine *m)
{
    return has_fact(m, FACT_PROGRAM_CONTAINER_TOOLKIT);
}

static bool has_cdi_spec(const struct machine *m)
{
    return *fact_text(m, key_at(FACT_CDI_N_FILE, 0));
}

static void advise_configuring(struct finding *f, const char *runtime, const char *options)
{
    finding_fix(f, "sudo nvidia-ctk runtime configure --runtime=%s%s", runtime, options);
    finding_fix(f, "When its containers may be stopped: sudo systemctl restart %s", runtime);
}

static void advise_generating_spec(struct finding *f)
{
    finding_fix(f, "sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml");
}

static void judge_missing_toolkit(const struct machine *m, struct findings *findings)
{
    bool is_named = fact_int(m, FACT_DOCKER_NAMES_NVIDIA) == 1 ||
                    fact_int(m, FACT_CONTAINERD_NAMES_NVIDIA) == 1;
    bool has_runtime = has_docker(m) || has_fact(m, FACT_PROGRAM_PODMAN) ||
                       has_fact(m, FACT_PROGRAM_ENROOT) || has_fact(m, FACT_PROGRAM_KUBELET);
    /* The toolkit's settings show that it was installed, if perhaps in some other place. */
    bool may_be_elsewhere = *fact_text(m, FACT_CONTAINER_TOOLKIT_FILE) && !is_named;
    if (has_toolkit(m) || has_cdi_spec(m) || may_be_elsewhere || !(is_named || has_runtime))
        return;
    struct finding *f = finding_add(
        findings, CAUSE_CONTAINER_TOOLKIT_MISSING, subject_host(),
        "NVIDIA's container toolkit is not installed, so containers cannot be given the GPUs");
    if (is_named)
        finding_evidence(f, "the runtime's configuration names nvidia-container-runtime");
    else
        f->severity = SEVERITY_NOTE;
    finding_fix(f, "%s  # from NVIDIA's libnvidia-container repository",
                install_command(m, "nvidia-container-toolkit"));
    if (has_docker(m))
        advise_configuring(f, "docker", "");
    else if (has_fact(m, FACT_PROGRAM_PODMAN))
        advise_generating_spec(f);
    else if (*fact_text(m, FACT_CONTAINERD_FILE))
        advise_configuring(f, "containerd", " --set-as-default");
    else if (has_fact(m, FACT_PROGRAM_KUBELET))
        finding_fix(f, "Restart k3s or the container runtime, so that it finds the toolkit.");
}

static struct finding *add_fault(struct findings *findings, const char *file, const char *summary)
{
    return finding_add(findings, CAUSE_CONTAINER_RUNTIME_SETUP, subject_file(file), "%s", summary);
}

static void judge_docker(const struct machine *m, struct findings *findings)
{
    /* The snap makes the usual socket too. */
    bool is_packaged = text_starts_with(fact_text(m, FACT_PROGRAM_DOCKER), "/usr/");
    if (has_fact(m, FACT_PROGRAM_SNAP_DOCKER) && !is_packaged) {
        struct finding *f = add_fault(findings, fact_text(m, FACT_PROGRAM_SNAP_DOCKER),
                                      "Docker is a snap, which cannot use the host's toolkit");
        f->severity = SEVERITY_NOTE;
        finding_fix(f, "If docker run --gpus all fails, replace the snap with Docker Engine's "
                       "packages. Save your volumes first.");
        return;
    }
    if (!has_docker(m) || fact_int(m, FACT_DOCKER_NAMES_NVIDIA) != 0)
        return;
    struct finding *f =
        add_fault(findings, "/etc/docker/daemon.json",
                  "Docker does not know NVIDIA's runtime, so --runtime nvidia fails");
    /* Only a Jetson cannot do with --gpus alone. */
    if (!m->on_jetson)
        f->severity = SEVERITY_NOTE;
    advise_configuring(f, "docker", "");
}

/* A kubelet cannot ask Docker for a runtime, nor for --gpus. */
static void judge_kubelet_on_docker(const struct machine *m, struct findings *findings)
{
    if (!text_ends_with(fact_text(m, FACT_PROGRAM_KUBELET), "kubelet") ||
        fact_int(m, FACT_DOCKER_NAMES_NVIDIA) != 1 ||
        fact_int(m, FACT_CONTAINERD_NAMES_NVIDIA) == 1 ||
        fact_int(m, FACT_DOCKER_SETS_DEFAULT) != 0 || has_cdi_spec(m))
        return;
    struct finding *f =
        add_fault(findings, "/etc/docker/daemon.json",
                  "NVIDIA's runtime is not Docker's default, so pods that Docker runs get no GPU");
    advise_configuring(f, "docker", " --set-as-default");
}

/* k3s writes its own configuration, which names the runtime by itself. */
static void judge_containerd(const struct machine *m, struct findings *findings)
{
    const char *file = fact_text(m, FACT_CONTAINERD_FILE);
    if (!*file || !text_ends_with(fact_text(m, FACT_PROGRAM_KUBELET), "kubelet") || has_cdi_spec(m))
        return;
    const char *runtime = fact_text(m, FACT_CONTAINERD_DEFAULT_RUNTIME);
    if (fact_int(m, FACT_CONTAINERD_NAMES_NVIDIA) == 0) {
        struct finding *f = add_fault(
            findings, file, "containerd does not know NVIDIA's runtime, so pods get no GPU");
        /* The kubelet may be using Docker. */
        if (fact_int(m, FACT_DOCKER_NAMES_NVIDIA) == 1)
            f->severity = SEVERITY_NOTE;
        advise_configuring(f, "containerd", " --set-as-default");
    } else if (fact_int(m, FACT_CONTAINERD_NAMES_NVIDIA) == 1 &&
               !text_starts_with(runtime, "nvidia")) {
        struct finding *f =
            add_fault(findings, file, "NVIDIA's runtime is not containerd's default");
        f->severity = SEVERITY_NOTE;
        finding_fix(f, "Give GPU pods and the device plugin runtimeClassName: nvidia, or else:");
        advise_configuring(f, "containerd", " --set-as-default");
    }
}

static void judge_missing_spec(const struct machine *m, struct findings *findings)
{
    bool is_demanded = text_equals(fact_text(m, FACT_CONTAINER_TOOLKIT_MODE), "cdi");
    bool podman_needs_it = has_fact(m, FACT_PROGRAM_PODMAN) && !has_fact(m, FACT_PROGRAM_OCI_HOOK);
    if (has_cdi_spec(m) || !(is_demanded || podman_needs_it))
        return;
    struct finding *f =
        add_fault(findings, "/etc/cdi", "there is no CDI spec, so nvidia.com/gpu names no device");
    /* The toolkit may be here for another runtime. */
    bool has_other =
        has_docker(m) || has_fact(m, FACT_PROGRAM_ENROOT) || has_fact(m, FACT_PROGRAM_KUBELET);
    if (!is_demanded && has_other)
        f->severity = SEVERITY_NOTE;
    advise_generating_spec(f);
}

static void advise_setting(const struct machine *m, struct finding *f, const char *assignment)
{
    finding_fix(f, "sudo nvidia-ctk config --in-place --set nvidia-container-cli.%s", assignment);
    finding_fix(f, "Or edit %s. Then start new containers.",
                fact_text(m, FACT_CONTAINER_TOOLKIT_FILE));
}

/* A runtime without root's rights may not change a cgroup, and one with them must. */
static void judge_cgroups(const struct machine *m, struct findings *findings)
{
    bool is_nested = m->runtime == RUNTIME_LXC;
    bool is_rootless = fact_int(m, FACT_DOCKER_ROOTLESS) == 1 || (is_nested && m->is_rootless);
    bool skips_cgroups = text_equals(fact_text(m, FACT_CONTAINER_TOOLKIT_NO_CGROUPS), "true");
    if (skips_cgroups && has_docker(m) && !is_rootless && !is_nested) {
        struct finding *f = add_fault(
            findings, fact_text(m, FACT_CONTAINER_TOOLKIT_FILE),
            "no-cgroups = true stops Docker containers that root starts from using the GPUs");
        if (has_fact(m, FACT_PROGRAM_PODMAN) || has_cdi_spec(m))
            f->severity = SEVERITY_NOTE;
        advise_setting(m, f, "no-cgroups=false");
    } else if (!skips_cgroups && (is_rootless || is_nested) && !has_cdi_spec(m)) {
        struct finding *f = add_fault(findings, fact_text(m, FACT_CONTAINER_TOOLKIT_FILE),
                                      "a rootless container runtime needs no-cgroups = true");
        if (!is_rootless)
            f->severity = SEVERITY_NOTE;
        advise_setting(m, f, "no-cgroups=true");
        if (!is_nested)
            finding_fix(f, "Containers that root starts then lose their GPUs. To support both "
                           "kinds of container, use CDI.");
    }
}

static void judge_paths(const struct machine *m, struct findings *findings)
{
    if (fact_int(m, FACT_CONTAINER_TOOLKIT_ROOT_EXISTS) == 0) {
        struct finding *f =
            add_fault(findings, fact_text(m, FACT_CONTAINER_TOOLKIT_FILE),
                      "the container toolkit looks for the driver in the wrong place");
        finding_evidence(f, "root is %s, which holds no driver",
                         fact_text(m, FACT_CONTAINER_TOOLKIT_ROOT));
        advise_setting(m, f, "root=/");
    }
    const char *ldconfig = fact_text(m, FACT_CONTAINER_TOOLKIT_LDCONFIG);
    if (fact_int(m, FACT_CONTAINER_TOOLKIT_LDCONFIG_EXISTS) == 0 && strstr(ldconfig, ".real")) {
        struct finding *f =
            add_fault(findings, fact_text(m, FACT_CONTAINER_TOOLKIT_FILE),
                      "the container toolkit names an ldconfig that does not exist");
        finding_evidence(f, "ldconfig is %s", ldconfig);
        advise_setting(m, f, "ldconfig=@/sbin/ldconfig");
    }
}

/* The toolkit's helper gives up root's rights before it opens the device files. */
static void judge_user(const struct machine *m, struct findings *findings)
{
    const struct device_file *file = &m->control_file;
    const char *user = fact_text(m, FACT_CONTAINER_TOOLKIT_USER);
    bool is_for_a_group = file->path && (file->mode & 066) == 060 && file->gid != 0;
    if (!is_for_a_group || has_cdi_spec(m) || (*user && !text_equals(user, "root:root")))
        return;
    struct finding *f =
        add_fault(findings, fact_text(m, FACT_CONTAINER_TOOLKIT_FILE),
                  "the container toolkit is not in the group that may use the GPUs");
    finding_evidence(f, "%s", device_file_label(file));
    const char *group = *file->group ? file->group : text_format("%u", file->gid);
    advise_setting(m, f, text_shell_word(text_format("user=root:%s", group)));
}

static void judge_operator(const struct machine *m, struct findings *findings)
{
    if (!libcuda_is_absent(m))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_DRIVER_IN_CONTAINER, subject_host(),
                    "this host's driver comes from a container, so CUDA runs only in pods");
    if (m->module_was_checked && m->gpu_count && !m->loaded.is_present) {
        f->summary = "this host's driver comes from a container, which has not loaded it";
        f->who = WHO_ADMIN;
        const struct gpu *held = gpu_of_rival(m);
        if (held) {
            f->summary = text_format("%s, since %s holds the GPU", f->summary, held->driver);
            advise_keeping_out(m, held->driver, f);
            advise_reboot(m, f);
            return;
        }
        finding_fix(f, "Read why in the log of the driver's pod. For the GPU Operator: kubectl "
                       "logs -n gpu-operator -l app=nvidia-driver-daemonset");
        return;
    }
    if (m->is_passive)
        f->severity = SEVERITY_NOTE;
    finding_fix(f, "Run CUDA programs, and cuda-triage, in a pod with a limit of nvidia.com/gpu.");
    if (fact_exists(m, "/run/nvidia/driver/usr"))
        finding_fix(f, "For the driver's own tools: sudo chroot /run/nvidia/driver nvidia-smi");
    finding_fix(f, "Do not install a second driver on the host.");
}

void judge_container_host(const struct machine *m, struct findings *findings)
{
    if (m->has_operator_driver) {
        judge_operator(m, findings);
        return;
    }
    /* LXC holds a whole system, which often runs Docker itself. */
    bool is_host = !m->in_container || m->runtime == RUNTIME_LXC;
    /* Under WSL, a client without a daemon is Docker Desktop's, which brings its own toolkit. */
    bool is_wsl_engine = m->on_wsl && text_ends_with(fact_text(m, FACT_PROGRAM_DOCKER), "dockerd");
    bool has_driver = m->loaded.is_present || m->on_jetson || is_wsl_engine;
    if (!is_host || !has_driver || m->is_vgpu_host)
        return;
    judge_missing_toolkit(m, findings);
    if (!has_toolkit(m) && !*fact_text(m, FACT_CONTAINER_TOOLKIT_FILE))
        return;
    judge_docker(m, findings);
    judge_kubelet_on_docker(m, findings);
    judge_containerd(m, findings);
    judge_missing_spec(m, findings);
    if (!*fact_text(m, FACT_CONTAINER_TOOLKIT_FILE))
        return;
    judge_cgroups(m, findings);
    judge_paths(m, findings);
    judge_user(m, findings);
}
