/* What NCCL needs beside working GPUs. CUDA itself needs none of it, so these are warnings. */
#include "triage/model/nccl.h"
#include "diagnose/remedies/platform.h"
#include "model/platform.h"
#include "triage/rules/list.h"

#include <string.h>

/* Runtimes give 64 MiB by default. NCCL's guide asks for 1 GiB. */
static const long long little_shared_memory = 256LL << 20, little_free_shared_memory = 32LL << 20;

static void advise_shared_memory(const struct machine *m, struct finding *f)
{
    if (m->runtime == RUNTIME_KUBERNETES)
        finding_fix(f, "Mount an emptyDir volume with medium: Memory at /dev/shm.");
    else if (m->runtime == RUNTIME_DOCKER || m->runtime == RUNTIME_PODMAN)
        finding_fix(f, "Start the container with --shm-size=1g or more (Compose: shm_size), or "
                       "with --ipc=host.");
    else
        finding_fix(f, "%ssudo mount -o remount,size=50%% /dev/shm", on_the_host(m));
}

static void judge_shared_memory(const struct machine *m, struct findings *findings)
{
    long long size = fact_number(m, FACT_SHM_SIZE), free_bytes = fact_number(m, FACT_SHM_FREE);
    if (size <= 0 || local_gpus(m) < 2 || variable_is(m, "NCCL_SHM_DISABLE", "1"))
        return;
    if (size < little_shared_memory) {
        struct finding *f =
            finding_add(findings, CAUSE_SHARED_MEMORY_SMALL, subject_host(),
                        "/dev/shm holds only %s, which may be too little for NCCL on %d GPUs",
                        text_bytes(size), local_gpus(m));
        advise_shared_memory(m, f);
    } else if (free_bytes >= 0 && free_bytes < little_free_shared_memory) {
        struct finding *f = finding_add(findings, CAUSE_SHARED_MEMORY_SMALL, subject_host(),
                                        "/dev/shm is nearly full, with %s free of %s",
                                        text_bytes(free_bytes), text_bytes(size));
        finding_fix(f, "Remove the files that finished jobs have left there. To list the files: ls "
                       "-lS /dev/shm");
    }
}

static bool interface_works(const struct machine *m, int i)
{
    return !strstr(fact_text(m, key_at(FACT_NET_N_STATE, i)), "down") &&
           fact_int(m, key_at(FACT_NET_N_ADDRESSES, i)) != 0;
}

static bool leads_outside(const char *name)
{
    static const char *const inner[] = {"lo", "docker", "virbr", "veth", "br-", "cni", "cali"};
    for (size_t i = 0; i < COUNT_OF(inner); i++)
        if (text_starts_with(name, inner[i]))
            return false;
    return true;
}

static void judge_interfaces(const struct machine *m, struct findings *findings)
{
    const char *list = fact_text(m, key_named(FACT_ENV_NAME, "NCCL_SOCKET_IFNAME"));
    int count = snapshot_count(m->snapshot, FACT_NET_N_NAME);
    if (!*list || !count)
        return;
    struct strings idle = {0}, others = {0};
    for (int i = 0; i < count; i++) {
        const char *name = fact_text(m, key_at(FACT_NET_N_NAME, i));
        if (*name && list_selects(list, name)) {
            if (interface_works(m, i))
                return;
            ARRAY_ADD(idle, name);
        } else if (interface_works(m, i) && leads_outside(name)) {
            ARRAY_ADD(others, name);
        }
    }
    struct finding *f =
        finding_add(findings, CAUSE_NCCL_NO_INTERFACE, subject_host(),
                    "NCCL_SOCKET_IFNAME is \"%s\", which matches no working interface", list);
    if (idle.count)
        finding_evidence(f, "down or without an address: %s", text_join(idle, ", "));
    if (others.count)
        finding_evidence(f, "working here: %s", text_join(others, ", "));
    if (others.count == 1)
        finding_fix(f, "export NCCL_SOCKET_IFNAME=%s  # or unset it",
                    text_shell_word(others.items[0]));
    else
        finding_fix(f, "unset NCCL_SOCKET_IFNAME  # or name the one that reaches the other nodes");
}

/* Slurm and Kubernetes make a channel for each job, so an idle node may well have none. */
static void judge_imex(const struct machine *m, struct findings *findings)
{
    if (!is_rack_scale(m) || fact_int(m, FACT_FABRIC_IMEX_CHANNELS) != 0)
        return;
    if (variable_is(m, "NCCL_MNNVL_ENABLE", "0"))
        return;
    struct finding *f = finding_add(findings, CAUSE_IMEX_CHANNEL_MISSING, subject_host(),
                                    "there is no IMEX channel, which NVLink between nodes needs");
    if (!spans_nodes(m))
        f->severity = SEVERITY_NOTE;
    finding_evidence(f, "/dev/nvidia-caps-imex-channels has no channel");
    if (m->runtime == RUNTIME_KUBERNETES)
        finding_fix(f, "Have the pod claim a channel of a ComputeDomain.");
    else if (m->in_job)
        finding_fix(f, "The admin sets SwitchType=switch/nvidia_imex in slurm.conf.");
    else if (m->in_container)
        finding_fix(f, "Start the container with: -e NVIDIA_IMEX_CHANNELS=0");
    else
        finding_fix(f, "Set the module's option NVreg_CreateImexChannel0=1 in /etc/modprobe.d. It "
                       "takes effect at the next boot.");
    finding_fix(f, "nvidia-imex must run on every node, with all of them in its nodes_config.cfg.");
    finding_fix(f, "To do without NVLink between nodes: export NCCL_MNNVL_ENABLE=0");
}

void judge_nccl(const struct machine *m, struct findings *findings)
{
    if (!may_use_nccl(m))
        return;
    judge_shared_memory(m, findings);
    judge_interfaces(m, findings);
    judge_imex(m, findings);
}
