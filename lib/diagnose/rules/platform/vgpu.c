/* Virtual GPUs: the guest's driver, profile and licence, and the host that serves them. */
#include "catalog/causes.h"
#include "catalog/codes.h"
#include "catalog/pci.h"
#include "catalog/versions.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/platform.h"
#include "diagnose/rules/list.h"
#include "model/gpus.h"
#include "model/kernel-log.h"
#include "model/libcuda.h"
#include "model/platform.h"

#include <ctype.h>
#include <string.h>

enum { XID_VGPU_START = 78, CODE_NOT_SUPPORTED = 801, A10_ID = 0x2236 };

/* Cards that are divided into vGPUs, with the branches that drive each as a whole card. */
static const struct card {
    int pci_id, first_branch, last_branch;
    bool has_display; /* the others show as VGA only when they are divided */
} cards[] = {
    {0x13bd, 390, 580, true},  {0x13f2, 390, 580, true},  /* M10, M60 */
    {0x1b38, 390, 580, false}, {0x1bb3, 390, 580, false}, /* P40, P4 */
    {0x15f8, 390, 580, false}, {0x1db4, 390, 580, false}, /* P100, V100 */
    {0x1db5, 410, 580, false}, {0x1db6, 410, 580, false}, /* V100 */
    {0x1eb8, 418, 999, false}, {0x1e30, 418, 999, true},  /* T4, RTX 6000 */
    {0x20f1, 460, 999, false}, {0x20b5, 470, 999, false}, /* A100 */
    {0x20b7, 470, 999, false}, {0x2235, 470, 999, true},  /* A30, A40 */
    {0x2236, 470, 999, false}, {0x2237, 470, 999, false}, /* A10 */
    {0x2230, 470, 999, true},  {0x2231, 470, 999, true},  /* RTX A6000, A5000 */
    {0x25b6, 510, 999, true},  {0x2331, 525, 999, false}, /* A16, H100 */
    {0x27b8, 535, 999, false}, {0x26b5, 535, 999, true},  /* L4, L40 */
    {0x26b9, 550, 999, true},  {0x26ba, 550, 999, true},  /* L40S, L20 */
    {0x26b1, 535, 999, true},  {0x2bb5, 580, 999, true},  /* RTX 6000 Ada, RTX PRO 6000 */
};

static const struct card *card_of(const struct gpu *gpu)
{
    for (size_t i = 0; i < COUNT_OF(cards); i++)
        if (cards[i].pci_id == gpu->pci_id)
            return &cards[i];
    return NULL;
}

/* The letter that ends a name such as "NVIDIA A10-24Q"; 0 if it is not a vGPU's. */
static int profile_of(const struct gpu *gpu)
{
    const char *dash = strrchr(gpu->name, '-');
    if (!dash || !isdigit((unsigned char)dash[1]))
        return 0;
    const char *letter = dash + 1 + strspn(dash + 1, "0123456789");
    return strlen(letter) == 1 && strchr("ABCQ", *letter) ? *letter : 0;
}

/* The line in which a driver refuses a card that it would take, were the card whole. */
static const struct log_line *refusal_of(const struct machine *m, const struct gpu *gpu)
{
    const struct log_line *line = logged(m, KERNEL_GPU_UNSUPPORTED);
    if (!line || !strstr(line->text, text_format("10de:%04x", gpu->pci_id)))
        return NULL;
    if (strstr(line->text, "NVIDIA vGPU"))
        return line;
    const struct card *card = card_of(gpu);
    char release[RELEASE_SIZE];
    release_find(release, line->text);
    int branch = release_branch(release);
    bool suits = card && branch >= card->first_branch && branch <= card->last_branch;
    return suits && m->is_virtual ? line : NULL;
}

static bool looks_divided(const struct machine *m, const struct gpu *gpu)
{
    const struct card *card = card_of(gpu);
    if (!m->is_virtual || !card || card->has_display)
        return false;
    return pci_number(m, gpu, FACT_PCI_N_CLASS) >> 8 == CLASS_VGA ||
           (gpu->pci_id == A10_ID && is_on_azure(m));
}

static void advise_guest_driver(const struct machine *m, struct finding *f)
{
    if (m->has_operator_driver)
        finding_fix(f, "Give the GPU Operator a driver image that holds the vGPU guest driver.");
    else
        finding_fix(f, "Replace any NVIDIA driver in this virtual machine with the vGPU guest "
                       "driver, NVIDIA-Linux-*-grid.run, and reboot.");
    if (is_on_cloud(m))
        finding_fix(f,
                    "Take the GRID driver that the provider now lists for this kind of machine.");
    else
        finding_fix(f, "Ask the host's admin for the guest driver of the same release as the "
                       "host's vGPU Manager.");
}

static void judge_ordinary_driver(const struct machine *m, struct findings *findings,
                                  const struct gpu *gpu)
{
    if (gpu->is_visible || gpu->nvml_index != NOT_KNOWN || profile_of(gpu))
        return;
    const struct log_line *line = refusal_of(m, gpu);
    bool is_unbound = !text_equals(gpu->driver, "nvidia") && !gpu_is_for_a_guest(gpu);
    bool lacks_guest_driver = !fact_exists(m, "/usr/bin/nvidia-gridd") && !m->in_container;
    if (!line && !(is_unbound && lacks_guest_driver && looks_divided(m, gpu) && !m->is_imported))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_VGPU_GUEST_DRIVER, subject_gpu(gpu->address),
                    "%s is likely a vGPU, which the ordinary driver refuses", gpu_label(gpu));
    if (!line)
        finding_evidence(
            f, "this is a virtual machine, and the card's PCI class or id is typical of a vGPU");
    add_log_evidence(f, line);
    advise_guest_driver(m, f);
}

static void judge_guest_version(const struct machine *m, struct findings *findings)
{
    const struct log_line *refusal = NULL;
    FOR_EACH (line, m->log)
        if (line->kind == LOG_XID && line->event.number == XID_VGPU_START)
            refusal = line;
    if (!refusal || m->is_vgpu_host || *fact_text(m, key_at(FACT_NVML_GPU_N_ADDRESS, 0)))
        return;
    struct finding *f = finding_add(findings, CAUSE_VGPU_GUEST_DRIVER, subject_host(),
                                    "the host's vGPU Manager does not accept this guest's driver");
    add_log_evidence(f, refusal);
    advise_guest_driver(m, f);
}

static bool refuses_work(const struct machine *m, const struct gpu *gpu)
{
    FOR_EACH (device, m->devices) {
        bool is_refusal = cause_gives(CAUSE_VGPU_UNLICENSED, device->code);
        bool is_first_use = text_equals(device->step, "context") || m->call_code;
        if (device->gpu == gpu && is_refusal && is_first_use && device->compute_mode <= 0)
            return true;
    }
    return m->init_code == CODE_DEVICE_UNAVAILABLE || m->init_code == CODE_NOT_SUPPORTED;
}

static void judge_licence(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    long long is_licensed = nvml_number(m, gpu, FACT_NVML_GPU_N_LICENSED);
    /* A cloud licenses its guests itself. */
    bool lacks_token = fact_int(m, FACT_VGPU_LICENCE_SOURCES) == 0 && !is_on_cloud(m);
    bool is_suspect = profile_of(gpu) && (lacks_token || refuses_work(m, gpu));
    if (is_licensed == 1 || (is_licensed == NOT_KNOWN && !is_suspect))
        return;
    struct finding *f = finding_add(findings, CAUSE_VGPU_UNLICENSED, subject_gpu(gpu->address),
                                    "%s %s no vGPU licence, and is slowed or stopped without one",
                                    gpu_label(gpu), is_licensed == 0 ? "has" : "likely has");
    if (refuses_work(m, gpu))
        f->severity = SEVERITY_ERROR;
    add_start_evidence(m, f);
    if (lacks_token)
        finding_fix(f, "Put a token from your licence server in /etc/nvidia/ClientConfigToken, and "
                       "FeatureType=1 in /etc/nvidia/gridd.conf.");
    finding_fix(f, "%ssudo systemctl restart nvidia-gridd", on_the_host(m));
    finding_fix(f, "If nvidia-smi -q still says Unlicensed, read why: journalctl -u nvidia-gridd");
    if (is_on_cloud(m))
        finding_fix(f,
                    "The provider licenses only its own GRID driver, of a release that it lists.");
    else if (!lacks_token)
        finding_fix(f, "The token in /etc/nvidia/ClientConfigToken may be absent or expired, or "
                       "the licence server (see gridd.conf) out of reach.");
}

static void report_profile(const struct machine *m, struct findings *findings,
                           const struct gpu *gpu)
{
    struct finding *f = finding_add(findings, CAUSE_VGPU_WITHOUT_CUDA, subject_gpu(gpu->address),
                                    "%s is a vGPU of the %c series, which has no CUDA",
                                    gpu_label(gpu), profile_of(gpu));
    add_start_evidence(m, f);
    finding_fix(f, "Have the host's admin give this machine a vGPU profile of the Q or C series.");
}

static void judge_host(const struct machine *m, struct findings *findings)
{
    bool fails_by_itself = m->init_code > 0 && m->selection.verdict == SELECTION_UNSET;
    if (!m->loaded.is_present || !(libcuda_is_absent(m) || fails_by_itself))
        return;
    FOR_EACH_GPU (m, gpu) {
        if (!profile_of(gpu) && !looks_divided(m, gpu))
            continue;
        advise_guest_driver(m, finding_add(findings, CAUSE_VGPU_GUEST_DRIVER, subject_host(),
                                           "this guest has the vGPU Manager, which is the host's "
                                           "driver and has no CUDA"));
        return;
    }
    struct finding *f = finding_add(findings, CAUSE_VGPU_HOST, subject_host(),
                                    "this host runs NVIDIA's vGPU Manager, which has no CUDA");
    if (m->is_passive)
        f->severity = SEVERITY_NOTE;
    finding_fix(f, "Run CUDA programs in a guest that has a vGPU of the Q or C series.");
    finding_fix(
        f, "The ordinary driver would let the host run CUDA, but every vGPU would stop working.");
}

void judge_vgpu(const struct machine *m, struct findings *findings)
{
    if (m->is_vgpu_host) {
        judge_host(m, findings);
        return;
    }
    if (m->init_code != 0)
        judge_guest_version(m, findings);
    FOR_EACH_GPU (m, gpu) {
        judge_ordinary_driver(m, findings, gpu);
        if (profile_of(gpu) == 'A' || profile_of(gpu) == 'B')
            report_profile(m, findings, gpu);
        else
            judge_licence(m, findings, gpu);
    }
}
