/* Where the process runs, and under which limits. */
#include "catalog/codes.h"
#include "diagnose/evidence.h"
#include "diagnose/rules/list.h"
#include "model/device-files.h"
#include "model/platform.h"
#include "model/workers.h"

#include <errno.h>
#include <string.h>

/* On an H200, CUDA does not start under a limit of 8 GiB, and does under one of 16. */
static const long long too_little_address_space = 8LL << 30;
enum { TOO_FEW_FILES = 12, FEW_FILES = 256 };

static bool has_driver_on_metal(const struct machine *m)
{
    return m->on_disk.is_present && !m->is_virtual && !m->in_container;
}

static void advise_on_vanished_gpu(const struct machine *m, struct finding *f)
{
    finding_evidence(f, "driver %s is installed", m->on_disk.release);
    if (is_laptop(m))
        finding_fix(f, "If the laptop has an NVIDIA GPU, set its graphics to hybrid, and not to "
                       "integrated or Eco, in the BIOS or the maker's tool. Then power-cycle it.");
    else
        finding_fix(
            f,
            "If this machine should have an NVIDIA GPU, power-cycle it. Then check the card's "
            "seating and power cables, and that the BIOS has its slot and Above 4G Decoding on.");
    finding_fix(f, "Otherwise, run on a machine that has one. Compiling needs no GPU.");
}

static void advise_finding_gpu(const struct machine *m, struct finding *f)
{
    if (m->in_job)
        finding_fix(f,
                    "A shell from salloc stays on the login node; srun goes to the job's nodes.");
    if (slurm_lacks_gres(m->snapshot))
        finding_fix(
            f, "Ask Slurm for a partition with GPUs, which sinfo lists: srun -p NAME --pty bash");
    else if (m->has_slurm)
        finding_fix(f, "Ask Slurm for a GPU node: srun --gres=gpu:1 --pty bash");
    else if (strstr(fact_text(m, FACT_KERNEL_RELEASE), "linuxkit"))
        finding_fix(f, "Docker Desktop has no GPU except on Windows. On Linux, use Docker Engine: "
                       "docker context use default");
    else if (m->runtime == RUNTIME_KUBERNETES)
        finding_fix(f, "Give the pod a limit of nvidia.com/gpu: 1, which puts it on a GPU node.");
    else if (has_driver_on_metal(m))
        advise_on_vanished_gpu(m, f);
    else
        finding_fix(f, "Run on a machine that has one%s. Compiling needs no GPU.",
                    m->is_virtual ? ", or pass one through to this virtual machine" : "");
}

static void judge_no_gpu(const struct machine *m, struct findings *findings)
{
    bool has_hints = m->loaded.is_present || m->gpu_files.count;
    if (m->gpu_count || m->init_code == 0 || m->on_wsl || m->on_jetson ||
        fact_int(m, FACT_PCI_ERRNO) == NOT_KNOWN || (!m->pci_was_read && has_hints))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_NO_GPU, subject_host(), "this machine %s no NVIDIA GPU",
                    m->pci_was_read ? "has" : "likely has");
    if (m->pci_was_read)
        finding_evidence(f, "no device on the PCI bus is an NVIDIA GPU");
    else
        finding_evidence(f, "the PCI bus cannot be read, and there is no driver or device file");
    advise_finding_gpu(m, f);
}

static void judge_address_space_limit(const struct machine *m, struct findings *findings)
{
    long long limit = fact_number(m, FACT_LIMIT_ADDRESS_SPACE);
    bool has_failed =
        m->init_code == CODE_OUT_OF_MEMORY || strstr(m->libcuda_error, "failed to map");
    if (limit <= 0 || !(has_failed || (m->is_passive && limit <= too_little_address_space)))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_ADDRESS_SPACE_LIMIT, subject_host(),
                    "the limit of %s on virtual memory %s CUDA from reserving its address space",
                    text_bytes(limit), has_failed ? "keeps" : "likely keeps");
    if (!has_failed)
        f->severity = SEVERITY_WARNING;
    finding_evidence(f, "ulimit -v is %lld", limit / 1024);
    add_start_evidence(m, f);
    finding_fix(f, "ulimit -v unlimited");
    finding_fix(
        f, "If a scheduler set it, limit resident memory in its place (Slurm: VSizeFactor=0).");
}

static void judge_open_files_limit(const struct machine *m, struct findings *findings)
{
    int limit = fact_int(m, FACT_LIMIT_OPEN_FILES), worst = m->init_code;
    FOR_EACH (device, m->devices)
        if (device->code > 0)
            worst = device->code;
    bool has_failed = (worst == CODE_OPERATING_SYSTEM && limit < FEW_FILES) ||
                      ((worst == CODE_UNKNOWN || worst == CODE_OUT_OF_MEMORY ||
                        worst == CODE_DEVICE_UNAVAILABLE) &&
                       limit <= 64) ||
                      strstr(m->libcuda_error, "Too many open");
    if (limit <= 0 || !(has_failed || (m->is_passive && limit <= TOO_FEW_FILES)))
        return;
    struct finding *f = finding_add(findings, CAUSE_OPEN_FILES_LIMIT, subject_host(),
                                    "the limit of %d open files is too low for CUDA", limit);
    if (!has_failed)
        f->severity = SEVERITY_WARNING;
    finding_evidence(f, "ulimit -n is %d", limit);
    add_start_evidence(m, f);
    finding_fix(f, "ulimit -n 1024");
}

static void judge_sandbox_blocked(const struct machine *m, struct findings *findings)
{
    bool is_filtered = fact_int(m, FACT_PROCESS_SECCOMP) > 0;
    /* Landlock cannot be seen from inside, but a process must set no_new_privs to use it. */
    bool may_have_landlock = fact_int(m, FACT_PROCESS_NO_NEW_PRIVS) > 0;
    /* Nor can a container's AppArmor profile. A device file that is refused has its own causes. */
    bool may_have_profile =
        m->runtime == RUNTIME_DOCKER && !needed_file_with(m, EACCES) && !needed_file_with(m, EPERM);
    bool may_have_sandbox = is_filtered || may_have_landlock || may_have_profile;
    bool was_killed = worker_was_killed_by_seccomp(worker_named(m, "cuda"));
    if (!was_killed && !(may_have_sandbox && m->init_code == CODE_OPERATING_SYSTEM))
        return;
    struct finding *f = finding_add(findings, CAUSE_SANDBOX_BLOCKED, subject_host(),
                                    "a sandbox likely refuses a system call that CUDA needs");
    if (was_killed)
        finding_evidence(f, "the process that used CUDA was killed with SIGSYS");
    if (is_filtered)
        finding_evidence(f, "the process has a seccomp filter");
    else if (may_have_landlock)
        finding_evidence(f, "the process has no_new_privs set, as under Landlock");
    add_start_evidence(m, f);
    finding_fix(f, "Run outside the sandbox, or let it use /dev/nvidia*, /proc, memfd_create and "
                   "Unix sockets.");
    if (m->runtime == RUNTIME_DOCKER || m->runtime == RUNTIME_PODMAN)
        finding_fix(f, "Update the runtime. To confirm the cause, start the container once with: "
                       "--security-opt seccomp=unconfined --security-opt apparmor=unconfined");
}

void judge_limits(const struct machine *m, struct findings *findings)
{
    judge_no_gpu(m, findings);
    judge_address_space_limit(m, findings);
    judge_open_files_limit(m, findings);
    judge_sandbox_blocked(m, findings);
}
