/* Each GPU's PCIe link and NVLinks. */
#include "catalog/mountings.h"
#include "diagnose/evidence.h"
#include "diagnose/remedies/seating.h"
#include "diagnose/rules/list.h"
#include "model/cuda.h"
#include "model/gpus.h"
#include "model/platform.h"

#include <string.h>

/* A healthy link counts a few errors as it trains, and seldom any afterwards. */
enum { FEW_PCIE_ERRORS = 100, SECONDS_FOR_EACH_PCIE_ERROR = 60 };
/* A week, for the files that do not tell. */
enum { LIKELY_UPTIME = 7 * 24 * 3600 };

/* GH200's copies go over NVLink, and its PCIe link has one lane by design. */
static bool has_placeholder_link(const struct gpu *gpu)
{
    return mounting_of(gpu->pci_id, gpu->name) == MOUNTING_INTEGRATED ||
           (strstr(gpu->name, "GH200") && gpu->pcie_width == 1);
}

static void judge_width(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    if (gpu->pcie_width <= 0 || gpu->pcie_width >= gpu->pcie_max_width)
        return;
    if (has_placeholder_link(gpu))
        return;
    struct finding *f = add_gpu_fault(m, findings, CAUSE_PCIE_LINK_NARROW, gpu,
                                      "has fewer PCIe lanes than it could, which slows copies");
    finding_evidence(f, "%s: x%d of x%d", gpu->address, gpu->pcie_width, gpu->pcie_max_width);
    if (is_laptop(m)) {
        f->severity = SEVERITY_NOTE;
        finding_fix(f, "Nothing needs to be done: most laptops give their GPU fewer lanes.");
        return;
    }
    if (pci_number(m, gpu, FACT_PCI_N_PORT_WIDTH) == gpu->pcie_width) {
        f->severity = SEVERITY_NOTE;
        finding_fix(
            f,
            "Its slot has no more lanes. For a wider slot, see the board's manual and its BIOS.");
        return;
    }
    /* Desktops often give a card half. */
    if (nvml_number(m, gpu, FACT_NVML_GPU_N_PCIE_WIDTH) <= 0 || gpu_is_for_consumers(gpu))
        f->severity = SEVERITY_NOTE;
    /* So do clouds, for the small cards that they rent out one by one. */
    if (m->is_virtual && m->gpu_count == 1)
        f->severity = SEVERITY_NOTE;
    finding_fix(f, "Unless the slot is that narrow, %s.", seating_remedy(m));
}

static bool is_many(const struct machine *m, long long errors)
{
    long long uptime = m->uptime == NOT_KNOWN ? LIKELY_UPTIME : m->uptime;
    return errors > FEW_PCIE_ERRORS && errors > uptime / SECONDS_FOR_EACH_PCIE_ERROR;
}

static void add_aer_signs(const struct machine *m, const struct gpu *gpu, bool is_of_port,
                          const char *counter, struct strings *signs)
{
    static const struct {
        const char *name;
        struct key own, of_port;
    } kinds[] = {{"fatal", FACT_PCI_N_AER_FATAL, FACT_PCI_N_PORT_AER_FATAL},
                 {"nonfatal", FACT_PCI_N_AER_NONFATAL, FACT_PCI_N_PORT_AER_NONFATAL},
                 {"correctable", FACT_PCI_N_AER_CORRECTABLE, FACT_PCI_N_PORT_AER_CORRECTABLE}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        long long count = pci_number(m, gpu, is_of_port ? kinds[i].of_port : kinds[i].own);
        if (text_equals(kinds[i].name, "correctable") ? is_many(m, count) : count > 0)
            strings_add(signs, "%s has counted %lld %s error%s", counter, count, kinds[i].name,
                        text_plural(count));
    }
}

static void judge_pcie_errors(const struct machine *m, struct findings *findings,
                              const struct gpu *gpu)
{
    struct strings signs = {0};
    add_aer_signs(m, gpu, false, gpu->address, &signs);
    add_aer_signs(m, gpu, true, text_format("the port above %s", gpu->address), &signs);
    long long replays = nvml_number(m, gpu, FACT_NVML_GPU_N_PCIE_REPLAYS);
    if (is_many(m, replays))
        strings_add(&signs, "%s has had to resend %lld packets", gpu->address, replays);
    if (!signs.count)
        return;
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_PCIE_ERRORS, gpu, "has errors on its PCIe link");
    FOR_EACH (sign, signs)
        finding_evidence(f, "%s", *sign);
    if (m->uptime > 0)
        finding_evidence(f, "the node has been up for %s", text_duration(m->uptime));
    finding_fix(f, "If the counts keep rising, drain the node, and %s.", seating_remedy(m));
}

static bool are_siblings(const struct gpu *gpu, const struct gpu *other)
{
    return gpu->pci_id > 0 ? gpu->pci_id == other->pci_id : text_equals(gpu->name, other->name);
}

static const struct gpu *best_linked_sibling(const struct machine *m, const struct gpu *gpu)
{
    const struct gpu *best = gpu;
    FOR_EACH_GPU (m, other)
        if (are_siblings(gpu, other) && nvml_number(m, other, FACT_NVML_GPU_N_NVLINKS_UP) >
                                            nvml_number(m, best, FACT_NVML_GPU_N_NVLINKS_UP))
            best = other;
    return best;
}

static void judge_nvlinks(const struct machine *m, struct findings *findings, const struct gpu *gpu)
{
    const struct gpu *sibling = best_linked_sibling(m, gpu);
    long long up = nvml_number(m, gpu, FACT_NVML_GPU_N_NVLINKS_UP);
    /* MIG switches a GPU's links off. */
    if (up == NOT_KNOWN || sibling == gpu || gpu->has_mig)
        return;
    /* Only behind switches must every card be linked. Elsewhere one may simply have no bridge. */
    bool has_switches = nvml_number(m, sibling, FACT_NVML_GPU_N_NVLINKS_TO_SWITCH) > 0;
    if (up == 0 && !has_switches)
        return;
    struct finding *f =
        add_gpu_fault(m, findings, CAUSE_NVLINK_DOWN, gpu, "has NVLinks that are down");
    const char *down = fact_text(m, key_at(FACT_NVML_GPU_N_NVLINKS_DOWN_LIST, gpu->nvml_index));
    finding_evidence(f, "%s has %lld up, and %s has %lld", gpu->address, up, sibling->address,
                     nvml_number(m, sibling, FACT_NVML_GPU_N_NVLINKS_UP));
    if (*down)
        finding_evidence(f, "down on %s: %s", gpu->address, down);
    if (has_switches) {
        finding_fix(f, "Drain and reboot the node. If the links stay down, call the vendor.");
    } else {
        f->severity = SEVERITY_WARNING;
        finding_fix(
            f, "Unless the card has fewer bridges on purpose, reseat them at the next shutdown.");
    }
}

void judge_links(const struct machine *m, struct findings *findings)
{
    FOR_EACH_GPU (m, gpu) {
        if (!gpu_is_ours(gpu))
            continue;
        judge_width(m, findings, gpu);
        judge_pcie_errors(m, findings, gpu);
        judge_nvlinks(m, findings, gpu);
    }
}
