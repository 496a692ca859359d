/* What a container was not given. */
#include "diagnose/rules/list.h"
#include "model/device-files.h"
#include "model/libcuda.h"

#include <string.h>

static bool has_files_but_no_libcuda(const struct machine *m)
{
    return m->in_container && has_gpu_files(m) && libcuda_is_absent(m) && !unfound_libcuda(m);
}

static bool asks_for_compute(const struct machine *m)
{
    struct strings asked = text_split(fact_variable(m, "NVIDIA_DRIVER_CAPABILITIES"), ",");
    return strings_have(asked, "compute") || strings_have(asked, "all");
}

/* An image sets NVIDIA's variables whether or not a runtime will read them. */
static bool was_given_driver_parts(const struct machine *m)
{
    if (m->runtime == RUNTIME_LXC || m->on_jetson)
        return false;
    if (*m->nvml.path)
        return true;
    bool has_capabilities = fact_variable(m, "NVIDIA_DRIVER_CAPABILITIES");
    return has_capabilities && !asks_for_compute(m) && m->runtime != RUNTIME_APPTAINER;
}

static void advise_compute(const struct machine *m, struct finding *f)
{
    const char *setting = "NVIDIA_DRIVER_CAPABILITIES=compute,utility";
    if (asks_for_compute(m) || m->runtime == RUNTIME_APPTAINER)
        finding_fix(f, "The host likely lacks libcuda, or its ldconfig does not list it. Run "
                       "cuda-triage there, then restart the container.");
    else if (m->runtime == RUNTIME_KUBERNETES)
        finding_fix(f, "Put this in the container's env: %s", setting);
    else if (m->runtime == RUNTIME_ENROOT)
        finding_fix(f, "Before srun or enroot start: export %s", setting);
    else
        finding_fix(f, "Start it with: -e %s", setting);
    if (m->runtime == RUNTIME_APPTAINER)
        finding_fix(f, "If the host has it, check nvliblist.conf, or add: --bind "
                       "/PATH/libcuda.so.1:/.singularity.d/libs/libcuda.so.1");
}

static void judge_container_without_compute(const struct machine *m, struct findings *findings)
{
    if (!has_files_but_no_libcuda(m) || !was_given_driver_parts(m))
        return;
    const char *capabilities = fact_variable(m, "NVIDIA_DRIVER_CAPABILITIES");
    struct finding *f =
        finding_add(findings, CAUSE_CONTAINER_WITHOUT_COMPUTE, subject_host(),
                    "this container has the GPU, but not the driver's CUDA library");
    finding_evidence(f, "the device files%s are here, and libcuda.so.1 is not",
                     *m->nvml.path ? " and NVML" : "");
    if (capabilities)
        finding_evidence(f, "NVIDIA_DRIVER_CAPABILITIES is \"%s\"", capabilities);
    advise_compute(m, f);
}

static bool declines_gpus(const struct machine *m)
{
    return variable_is(m, "NVIDIA_VISIBLE_DEVICES", "none") ||
           variable_is(m, "NVIDIA_VISIBLE_DEVICES", "void") ||
           variable_is(m, "NVIDIA_VISIBLE_DEVICES", "");
}

static void advise_pod(const struct machine *m, struct finding *f)
{
    /* The device plugin names the GPUs that it grants. An image can only say "all". */
    const char *granted = fact_text(m, key_named(FACT_ENV_NAME, "NVIDIA_VISIBLE_DEVICES"));
    if (text_starts_with(granted, "GPU-") || text_starts_with(granted, "MIG-"))
        finding_evidence(f, "the pod was granted a GPU, but NVIDIA's runtime did not start it");
    else
        finding_fix(f, "Give the pod a limit of nvidia.com/gpu: 1");
    finding_fix(f, "Unless NVIDIA's runtime is the node's default, give the pod "
                   "runtimeClassName: nvidia");
    finding_fix(f, "To make it the default, on the node: sudo nvidia-ctk runtime configure "
                   "--runtime=containerd --set-as-default && sudo systemctl restart containerd");
    finding_fix(f, "k3s ignores that file, and takes --default-runtime nvidia instead. Where pods "
                   "run in Docker or CRI-O, give --runtime=docker or crio, and restart that.");
}

static void advise_lxc(const struct machine *m, struct finding *f)
{
    if (!has_gpu_files(m)) {
        finding_fix(f, "Have the host make its device files before the container starts: "
                       "nvidia-smi && nvidia-modprobe -u -c 0");
        finding_fix(f, "Pass /dev/nvidia0, /dev/nvidiactl, /dev/nvidia-uvm and "
                       "/dev/nvidia-uvm-tools to it (Proxmox: dev0 to dev3; LXD: a gpu device).");
    }
    if (*m->libcuda.path)
        return;
    finding_fix(f,
                "Install the libraries of exactly the host's driver here: "
                "sudo sh NVIDIA-Linux-$(uname -m)-%s.run --no-kernel-module",
                m->loaded.is_present ? m->loaded.release : "VERSION");
    finding_fix(f, "LXD and Incus mount the host's instead, if nvidia.runtime=true is set.");
}

static void advise_docker(const struct machine *m, struct finding *f)
{
    if (m->on_jetson) {
        finding_fix(f, "Start it with: docker run --runtime nvidia -e NVIDIA_VISIBLE_DEVICES=all");
        finding_fix(f, "For docker build, set \"default-runtime\": \"nvidia\" in the host's "
                       "/etc/docker/daemon.json.");
        finding_fix(f, "If that was done, use an image for the host's release of JetPack (L4T), "
                       "and see that the host has the package nvidia-container.");
        return;
    }
    finding_fix(f, "Start it with: docker run --gpus all");
    finding_fix(f, "In Compose, reserve a device with driver: nvidia and capabilities: [gpu].");
    finding_fix(f, "If Docker refuses that, the host needs nvidia-container-toolkit; cuda-triage "
                   "there says more.");
}

static void advise_starting_with_gpus(const struct machine *m, struct finding *f)
{
    if (m->job_lacks_gpu)
        finding_fix(f, "Ask Slurm for a GPU too: srun --gres=gpu:1");
    switch (m->runtime) {
    case RUNTIME_APPTAINER:
        finding_fix(f, "Start it with: apptainer exec --nv");
        finding_fix(f, "If --nv was given, the host's ldconfig -p does not list libcuda.so.1. Have "
                       "it listed, or --bind the driver's libraries into /.singularity.d/libs.");
        break;
    case RUNTIME_KUBERNETES:
        advise_pod(m, f);
        break;
    case RUNTIME_PODMAN:
        finding_fix(f, "Start it with: podman run --device nvidia.com/gpu=all");
        finding_fix(f, "That needs a CDI spec on the host, from nvidia-ctk cdi generate.");
        break;
    case RUNTIME_ENROOT:
        finding_fix(f, "Before srun or enroot start: export NVIDIA_VISIBLE_DEVICES=all "
                       "NVIDIA_DRIVER_CAPABILITIES=compute,utility");
        finding_fix(f, "The host needs libnvidia-container-tools, and enroot's hook 98-nvidia.sh.");
        break;
    case RUNTIME_LXC:
        advise_lxc(m, f);
        break;
    case RUNTIME_DOCKER:
        advise_docker(m, f);
        break;
    default:
        finding_fix(f, "Start it with the GPUs: --gpus all for Docker and nerdctl, or the "
                       "variable NVIDIA_VISIBLE_DEVICES=all for enroot.");
    }
}

static void judge_container_without_gpu(const struct machine *m, struct findings *findings)
{
    bool host_has_gpu = m->gpu_count || m->loaded.is_present || m->on_wsl || m->on_jetson;
    if (!m->in_container || m->init_code == 0 || !m->device_files_were_checked || !host_has_gpu)
        return;
    bool lacks_libraries = has_files_but_no_libcuda(m) && !was_given_driver_parts(m);
    if (!lacks_libraries && !container_has_no_gpu_file(m))
        return;
    struct finding *f = finding_add(findings, CAUSE_CONTAINER_WITHOUT_GPU, subject_host(),
                                    "this container was started without the %s",
                                    lacks_libraries ? "driver's libraries" : "GPUs");
    finding_evidence(f, lacks_libraries
                            ? "it has the host's device files, but none of the driver's libraries"
                            : "it has no device file for a GPU");
    if (m->placeholders.count)
        finding_evidence(f, "there are only ordinary files, and not device files, at %s",
                         text_join(m->placeholders, ", "));
    if (m->loaded.is_present)
        finding_evidence(f, "the host runs driver %s", m->loaded.release);
    if (declines_gpus(m))
        finding_evidence(f, "NVIDIA_VISIBLE_DEVICES is \"%s\", which asks for no GPU",
                         fact_variable(m, "NVIDIA_VISIBLE_DEVICES"));
    advise_starting_with_gpus(m, f);
    if (declines_gpus(m) && m->runtime == RUNTIME_DOCKER && !m->on_jetson)
        finding_fix(f, "With --runtime nvidia, give -e NVIDIA_VISIBLE_DEVICES=all as well.");
}

void judge_container(const struct machine *m, struct findings *findings)
{
    judge_container_without_compute(m, findings);
    judge_container_without_gpu(m, findings);
}
