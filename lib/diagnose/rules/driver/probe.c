/* What happened when CUDA was started and a kernel was run. */
#include "catalog/causes.h"
#include "catalog/codes.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/reboot.h"
#include "diagnose/remedies/unexplained-start.h"
#include "diagnose/rules/list.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/kernel-log.h"
#include "model/libcuda.h"
#include "snapshot/coverage.h"

enum { MODE_DEFAULT = 0, MODE_PROHIBITED = 2 };

static void judge_mps(const struct machine *m, struct findings *findings)
{
    if (m->init_code != CODE_MPS_CONNECTION_FAILED &&
        !device_failing_with(m, CODE_MPS_CONNECTION_FAILED))
        return;
    const char *directory = fact_variable(m, "CUDA_MPS_PIPE_DIRECTORY");
    struct finding *f = finding_add(findings, CAUSE_MPS_UNREACHABLE, subject_host(),
                                    "CUDA is directed to an MPS daemon that does not answer");
    finding_evidence(f, "the pipe directory is %s", directory ? directory : "/tmp/nvidia-mps");
    add_start_evidence(m, f);
    finding_fix(f, "Start it with nvidia-cuda-mps-control -d, or if MPS is not wanted, remove that "
                   "directory.");
}

static void report_full_mps(struct findings *findings, struct subject subject, int code)
{
    if (!cause_gives(CAUSE_MPS_BUSY, code))
        return;
    struct finding *f = finding_add(findings, CAUSE_MPS_BUSY, subject,
                                    "the MPS server takes no more clients for now");
    f->severity = SEVERITY_ERROR;
    finding_evidence(f, "CUDA gave %s", code_label(code));
    finding_fix(f, "Wait for its other clients to end. server.log in its log directory says more.");
}

static bool lacks_instance(const struct machine *m, const struct gpu *gpu)
{
    return gpu->has_mig && nvml_number(m, gpu, FACT_NVML_GPU_N_MIG_INSTANCES) == 0;
}

static void judge_mig(const struct machine *m, struct findings *findings)
{
    bool one_is_left = false;
    FOR_EACH_GPU (m, gpu)
        one_is_left |= gpu->nvml_index != NOT_KNOWN && !lacks_instance(m, gpu);
    FOR_EACH_GPU (m, gpu) {
        if (!lacks_instance(m, gpu) || m->job_lacks_gpu)
            continue;
        struct finding *f =
            finding_add(findings, CAUSE_MIG_WITHOUT_INSTANCE, subject_gpu(gpu->address),
                        "%s is in MIG mode, but has no instance to run on", gpu_label(gpu));
        if (one_is_left && !driver_finds_no_gpu(m))
            f->severity = SEVERITY_WARNING;
        add_start_evidence(m, f);
        /* A container that was given the whole card is shown none of its instances. */
        if (m->in_container)
            finding_fix(f, "If nvidia-smi -L on the host lists instances, give the container one "
                           "of those in place of the card. Otherwise, on the host:");
        finding_fix(f, "Create an instance: sudo nvidia-smi mig -i %s -cgi 0 -C", gpu->address);
        finding_fix(f, "Or switch MIG off: sudo nvidia-smi -i %s -mig 0", gpu->address);
    }
}

static void add_step_evidence(const struct machine *m, const struct device *device,
                              struct finding *f)
{
    if (!m->call_code)
        finding_evidence(f, "the %s step gave %s on %s", device->step, code_label(device->code),
                         device->gpu->address);
}

static void judge_result(const struct machine *m, struct findings *findings,
                         const struct device *device)
{
    if (m->call_code || (device->wrong_elements <= 0 && !code_is_kernel_fault(device->code)))
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_GPU_WRONG_RESULT, device->gpu,
                                      "fails a test kernel that is known to be correct");
    if (device->wrong_elements > 0)
        finding_evidence(f, "%lld of the results from %s were wrong", device->wrong_elements,
                         device->gpu->address);
    else
        add_step_evidence(m, device, f);
    finding_fix(f, "Drain the node, then: %s", reset_command(m, device->gpu));
    finding_fix(f, "If it fails again, have the vendor replace the card.");
    add_vendor_demands(f);
}

static bool is_busy(const struct device *device)
{
    if (device->compute_mode <= MODE_DEFAULT)
        return false;
    if (text_equals(device->step, "context"))
        return cause_gives(CAUSE_GPU_EXCLUSIVE_BUSY, device->code);
    return device->code == CODE_DEVICE_UNAVAILABLE;
}

static void judge_mode(const struct machine *m, struct findings *findings,
                       const struct device *device)
{
    if (!is_busy(device))
        return;
    const struct gpu *gpu = device->gpu;
    bool is_prohibited = device->compute_mode == MODE_PROHIBITED;
    struct finding *f = finding_add(findings, CAUSE_GPU_EXCLUSIVE_BUSY, subject_gpu(gpu->address),
                                    "%s is in %s", gpu_label(gpu),
                                    is_prohibited ? "prohibited mode, in which nobody may use it"
                                                  : "exclusive mode, and another process has it");
    add_step_evidence(m, device, f);
    add_holders(m, gpu, f);
    if (is_prohibited) {
        f->who = WHO_ADMIN;
        finding_fix(f, "sudo nvidia-smi -i %s -c DEFAULT", gpu->address);
    } else {
        finding_fix(f, "Wait for that process, or use another GPU. nvidia-smi lists the processes "
                       "on each GPU.");
    }
}

static void judge_room(const struct machine *m, struct findings *findings,
                       const struct device *device)
{
    if (device->code != CODE_OUT_OF_MEMORY)
        return;
    const struct gpu *gpu = device->gpu;
    struct finding *f = finding_add(findings, CAUSE_GPU_MEMORY_FULL, subject_gpu(gpu->address),
                                    "%s has too little free memory", gpu_label(gpu));
    add_step_evidence(m, device, f);
    long long free_bytes = nvml_number(m, gpu, FACT_NVML_GPU_N_FREE_MEMORY);
    long long total_bytes = nvml_number(m, gpu, FACT_NVML_GPU_N_TOTAL_MEMORY);
    if (free_bytes >= 0 && total_bytes > 0)
        finding_evidence(f, "%s of %s is free", text_bytes(free_bytes), text_bytes(total_bytes));
    add_holders(m, gpu, f);
    finding_fix(f, "Ask for less, end the processes that hold it, or use another GPU; nvidia-smi "
                   "lists them.");
    long long limit = fact_number(m, FACT_LIMIT_ADDRESS_SPACE);
    if (limit > 0)
        finding_fix(f, "If memory is free, the limit of %s is at fault: ulimit -v unlimited",
                    text_bytes(limit));
}

static void judge_compiler(const struct machine *m, struct findings *findings)
{
    const struct device *device = device_failing_with(m, CODE_JIT_DISABLED);
    bool is_switched_off = device;
    if (!device && !(device = device_failing_with(m, CODE_JIT_NOT_FOUND)))
        return;
    struct finding *f = finding_add(
        findings, CAUSE_JIT_MISSING, subject_host(), "%s, so only machine code can run",
        is_switched_off ? "compiling PTX is switched off" : "the driver's PTX compiler is missing");
    if (!m->call_code) {
        f->severity = SEVERITY_WARNING;
        finding_evidence(f, "loading PTX gave %s, so no kernel was run", code_label(device->code));
    }
    if (is_switched_off) {
        f->who = WHO_USER;
        finding_fix(f, "unset CUDA_DISABLE_PTX_JIT CUDA_DISABLE_JIT CUDA_FORCE_PTX_JIT");
    } else {
        finding_fix(f, "Install libnvidia-ptxjitcompiler.so.1 of libcuda's version, beside it.");
    }
}

static void report_unknown(const struct machine *m, struct findings *findings,
                           struct subject subject, int code, const char *failure)
{
    struct finding *f = blame_circumstance(m, findings, code);
    if (f) {
        f->symptom_code = code;
        return;
    }
    f = finding_add(findings, CAUSE_UNKNOWN, subject, "%s, and no known cause fits", failure);
    f->symptom_code = code;
    struct strings checked = {0};
    if (coverage_of(m->snapshot, SOURCE_PROCESS) == COVERAGE_OBSERVED)
        ARRAY_ADD(checked, "the variables and limits");
    if (m->pci_was_read)
        ARRAY_ADD(checked, "the PCI bus");
    if (m->loaded.is_present && *m->libcuda.release)
        ARRAY_ADD(checked, "the driver's versions");
    if (m->device_files_were_checked)
        ARRAY_ADD(checked, m->call_code ? "the device files' permissions" : "the device files");
    if (m->nvml_code == 0)
        ARRAY_ADD(checked, "NVML's health");
    if (checked.count)
        finding_evidence(f, "checked: %s", text_join(checked, ", "));
    add_log_evidence(f, last_driver_line(m));
    advise_on_unexplained_start(m, f);
    if (m->call_code)
        finding_fix(f, "Run cuda-triage, which checks more than a program can check by itself.");
    else if (!m->log_was_read)
        finding_fix(f, "Run cuda-triage as root, so that it can read the kernel log.");
    finding_fix(f, "Give the admin the file from: cuda-triage --capture triage.json");
}

static bool is_meant_to_lack_libcuda(const struct machine *m)
{
    return libcuda_is_absent(m) && (m->has_operator_driver || m->is_vgpu_host);
}

/* Every failure is reported, and the catalogue then drops those that a finding accounts for. */
static void judge_failures(const struct machine *m, struct findings *findings)
{
    if (m->init_code > 0)
        report_unknown(m, findings, subject_host(), m->init_code,
                       text_format("starting CUDA gave %s", code_label(m->init_code)));
    else if (m->init_code == NOT_KNOWN && *m->libcuda_error && !is_meant_to_lack_libcuda(m))
        report_unknown(m, findings, subject_host(), CODE_INSUFFICIENT_DRIVER,
                       text_format("libcuda does not load (%s)", m->libcuda_error));
    FOR_EACH (device, m->devices) {
        /* If the probe could not be started or compiled, the GPU is merely unverified. */
        bool was_tried =
            !text_equals(device->step, "start") && !cause_gives(CAUSE_JIT_MISSING, device->code);
        if (device->code > 0 && was_tried && !m->call_code)
            report_unknown(m, findings, subject_gpu(device->gpu->address), device->code,
                           text_format("the %s step gave %s on %s", device->step,
                                       code_label(device->code), gpu_label(device->gpu)));
    }
}

void judge_probe(const struct machine *m, struct findings *findings)
{
    judge_mps(m, findings);
    report_full_mps(findings, subject_host(), m->init_code);
    judge_mig(m, findings);
    FOR_EACH (device, m->devices) {
        judge_result(m, findings, device);
        judge_mode(m, findings, device);
        judge_room(m, findings, device);
        report_full_mps(findings, subject_gpu(device->gpu->address), device->code);
    }
    judge_compiler(m, findings);
    judge_failures(m, findings);
}
