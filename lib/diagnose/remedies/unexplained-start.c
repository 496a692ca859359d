#include "unexplained-start.h"

#include "catalog/causes.h"
#include "catalog/codes.h"
#include "catalog/kernel-lines.h"
#include "diagnose/evidence.h"
#include "model/host-memory.h"
#include "uvm.h"

#include <stdio.h>

static struct finding *blame_suspend(const struct machine *m, struct findings *findings)
{
    if (m->init_code != CODE_UNKNOWN || fact_int(m, FACT_SUSPEND_COUNT) <= 0 || !m->uvm_file.path ||
        m->uvm_file.error)
        return NULL;
    struct finding *f = finding_add(findings, CAUSE_UVM_BROKEN, subject_host(),
                                    "the nvidia_uvm module has likely not survived a suspend");
    finding_evidence(f, "the machine has been suspended since it booted");
    advise_reloading_uvm(m, f);
    return f;
}

static struct finding *blame_host_memory(const struct machine *m, struct findings *findings)
{
    if (!host_memory_is_short(m))
        return NULL;
    struct finding *f = finding_add(findings, CAUSE_HOST_MEMORY_SHORT, subject_host(),
                                    "the driver likely cannot get enough of the host's memory");
    if (has_little_memory(m))
        finding_evidence(f, "%s of %s is available",
                         text_bytes(kilobytes(m, FACT_MEMORY_AVAILABLE) * 1024),
                         text_bytes(kilobytes(m, FACT_MEMORY_TOTAL) * 1024));
    add_log_evidence(f, failed_allocation(m));
    finding_fix(f, "%s", kernel_entry(KERNEL_NO_HOST_MEMORY)->fix);
    return f;
}

void advise_host_processor(struct finding *f)
{
    finding_evidence(f, "the virtual machine's processor has no AVX");
    finding_fix(f, "Give the guest the host's processor (QEMU: -cpu host; Proxmox: type host; "
                   "libvirt: host-passthrough). Then stop it and start it again.");
}

static struct finding *blame_processor(const struct machine *m, struct findings *findings, int code)
{
    if (fact_int(m, FACT_VIRTUAL_MACHINE_HAS_AVX) != 0 || m->ran_a_kernel ||
        !cause_gives(CAUSE_GUEST_PROCESSOR_GENERIC, code))
        return NULL;
    struct finding *f = finding_add(
        findings, CAUSE_GUEST_PROCESSOR_GENERIC, subject_host(),
        "CUDA gives %s, likely because this guest has a generic processor model", code_label(code));
    advise_host_processor(f);
    return f;
}

struct finding *blame_circumstance(const struct machine *m, struct findings *findings, int code)
{
    struct finding *f = blame_host_memory(m, findings);
    if (!f)
        f = blame_suspend(m, findings);
    if (!f)
        return blame_processor(m, findings, code);
    add_start_evidence(m, f);
    return f;
}

void advise_on_unexplained_start(const struct machine *m, struct finding *f)
{
    /* In a program, "not initialised" may come of a fork. */
    bool may_be_uvm =
        m->init_code == CODE_UNKNOWN || (m->init_code == CODE_NOT_INITIALIZED && !m->call_code);
    if (!may_be_uvm || !m->uvm_file.path)
        return;
    if (m->runtime == RUNTIME_DOCKER || m->runtime == RUNTIME_PODMAN) {
        finding_fix(f, "If CUDA works on the host, update its nvidia-container-toolkit, renew any "
                       "CDI spec, and start a new container with --device /dev/nvidia-uvm.");
    }
    finding_fix(f, "%seloading nvidia_uvm often fixes this error, as does a reboot.",
                f->fix.count ? "Otherwise, r" : "R");
    advise_reloading_uvm(m, f);
}
