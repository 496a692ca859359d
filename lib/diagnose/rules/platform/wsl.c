/* WSL, where Windows owns the GPU and its driver. */
#include "catalog/causes.h"
#include "catalog/codes.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/platform.h"
#include "diagnose/rules/list.h"
#include "model/libcuda.h"
#include "model/workers.h"

#include <string.h>

static struct finding *add_fault(const struct machine *m, struct findings *findings,
                                 const char *summary)
{
    struct finding *f = finding_add(findings, CAUSE_WSL_WITHOUT_GPU, subject_host(), "%s", summary);
    add_start_evidence(m, f);
    return f;
}

static void report_absent_device(const struct machine *m, struct findings *findings)
{
    const char *kernel = fact_text(m, FACT_KERNEL_RELEASE);
    /* WSL 2 spells it in lower case. */
    if (text_ends_with(kernel, "-Microsoft")) {
        struct finding *f = add_fault(m, findings, "this is WSL 1, which cannot use a GPU");
        finding_evidence(f, "the kernel calls itself %s", kernel);
        finding_fix(f, "In Windows, with the name from wsl --list: wsl --set-version NAME 2");
        return;
    }
    struct finding *f = add_fault(m, findings, "Windows gives this WSL system no GPU");
    finding_evidence(f, "/dev/dxg does not exist");
    finding_fix(f, "Update Windows to 11, or to 10 21H2 or later, and NVIDIA's driver in Windows.");
    finding_fix(f, "In Windows: wsl --update, then wsl --shutdown");
    finding_fix(f, "Take gpuSupport=false, and a kernel= of your own, out of .wslconfig.");
}

/* Otherwise CUDA_VISIBLE_DEVICES may be why no device is found. */
static bool has_failed_by_itself(const struct machine *m)
{
    if (m->init_code == CODE_NO_DEVICE)
        return m->selection.verdict == SELECTION_UNSET;
    return cause_gives(CAUSE_WSL_WITHOUT_GPU, m->init_code) ||
           worker_crashed(worker_named(m, "cuda"));
}

static void report_refusal(const struct machine *m, struct findings *findings)
{
    struct finding *f =
        add_fault(m, findings, "Windows' driver gives this WSL system no working GPU");
    finding_evidence(f, "/dev/dxg exists, and libcuda.so.1 is Windows' own, %s", m->libcuda.file);
    finding_fix(f, "Update NVIDIA's driver in Windows, never inside WSL. If this began with an "
                   "update, go back to the driver before it.");
    finding_fix(f, "In Windows: wsl --update, then wsl --shutdown");
    finding_fix(f, "There, nvidia-smi must list the GPU in WDDM mode: WSL cannot use TCC.");
}

/* From driver 555 on, libcuda needs libnvdxgdmal.so.1, which older toolkits do not mount. */
static void report_old_toolkit(const struct machine *m, struct findings *findings)
{
    struct finding *f = finding_add(
        findings, CAUSE_WSL_CONTAINER_TOOLKIT_OLD, subject_host(),
        "this container likely lacks a part of Windows' driver, such as libnvdxgdmal.so.1");
    add_start_evidence(m, f);
    finding_fix(f, "Update Docker Desktop to 4.31 or later, or in WSL, nvidia-container-toolkit to "
                   "1.14.4 or later. Then start a new container.");
    advise_renewing_cdi(f);
}

static void report_memory(const struct machine *m, struct findings *findings)
{
    struct finding *f = finding_add(
        findings, CAUSE_WSL_TOO_MANY_GPUS, subject_host(),
        "CUDA runs out of memory as it starts, which under WSL likely means too many GPUs at once");
    add_start_evidence(m, f);
    finding_fix(f, "Make fewer GPUs visible, for instance: export CUDA_VISIBLE_DEVICES=0");
    finding_fix(
        f, "To use all of them, update NVIDIA's driver in Windows, and run there: wsl --update");
}

void judge_wsl(const struct machine *m, struct findings *findings)
{
    if (!m->on_wsl || m->init_code == 0 || m->is_imported)
        return;
    if (!fact_exists(m, "/dev/dxg")) {
        if (!m->in_container)
            report_absent_device(m, findings);
        return;
    }
    bool is_from_windows = text_starts_with(m->libcuda.file, "/usr/lib/wsl/") ||
                           (*m->libcuda.file && !*m->libcuda.release && !libcuda_is_stub(m));
    if (!is_from_windows)
        return;
    if (m->in_container && m->init_code == CODE_SYMBOL_NOT_FOUND)
        report_old_toolkit(m, findings);
    else if (m->init_code == CODE_OUT_OF_MEMORY && fact_number(m, FACT_LIMIT_ADDRESS_SPACE) <= 0)
        report_memory(m, findings);
    else if (has_failed_by_itself(m))
        report_refusal(m, findings);
}
