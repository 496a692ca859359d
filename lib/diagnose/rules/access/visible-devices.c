/* The variables that select and order the GPUs. */
#include "catalog/codes.h"
#include "diagnose/evidence.h"
#include "diagnose/rules/list.h"
#include "model/gpus.h"

#include <string.h>

static void judge_device_order_invalid(const struct machine *m, struct findings *findings)
{
    const char *order = fact_variable(m, "CUDA_DEVICE_ORDER");
    if (!order || text_equals(order, "PCI_BUS_ID") || text_equals(order, "FASTEST_FIRST") ||
        m->init_code == 0)
        return;
    struct finding *f = finding_add(
        findings, CAUSE_DEVICE_ORDER_INVALID, subject_host(),
        "CUDA_DEVICE_ORDER is \"%s\", but must be exactly PCI_BUS_ID or FASTEST_FIRST", order);
    add_start_evidence(m, f);
    finding_fix(f, "export CUDA_DEVICE_ORDER=%s",
                strcasestr(order, "fast") ? "FASTEST_FIRST" : "PCI_BUS_ID");
}

static void advise_selection(const struct machine *m, struct finding *f)
{
    const char *all = "0";
    for (int i = 1; i < m->usable_gpus; i++)
        all = text_format("%s,%d", all, i);
    bool is_confined = false;
    FOR_EACH_GPU (m, gpu)
        is_confined |= gpu->file && gpu->file->error;
    /* Without a cgroup, a job can open GPUs that are not its own. */
    const char *given = fact_variable(m, "SLURM_STEP_GPUS");
    given = given ? given : fact_variable(m, "SLURM_JOB_GPUS");
    const char *value = fact_text(m, key_named(FACT_ENV_NAME, "CUDA_VISIBLE_DEVICES"));
    bool has_nodes_numbers = m->in_job && given && text_equals(given, value);
    if (has_nodes_numbers && m->in_container && !is_confined) {
        finding_evidence(f,
                         "Slurm numbered the node's GPUs, and the container counts only its own");
        finding_fix(f, "In the container: export CUDA_VISIBLE_DEVICES=%s", all);
        finding_fix(
            f, "For a lasting fix, the admin sets ConstrainDevices=yes in Slurm's cgroup.conf.");
    } else if (!m->in_job)
        finding_fix(f, "export CUDA_VISIBLE_DEVICES=%s  # or unset it", all);
    else if (is_confined || m->usable_gpus == 1 || given)
        finding_fix(f, "Leave the variable as Slurm set it, or: export CUDA_VISIBLE_DEVICES=%s",
                    is_confined || m->usable_gpus == 1 ? all : text_shell_word(given));
    else
        finding_fix(f, "Leave the variable as Slurm set it.");
}

static void judge_devices_hidden(const struct machine *m, struct findings *findings)
{
    if (m->selection.verdict != SELECTION_HIDDEN || m->init_code == 0)
        return;
    struct finding *f = finding_add(findings, CAUSE_DEVICES_HIDDEN, subject_host(),
                                    "CUDA_VISIBLE_DEVICES is \"%s\", which hides every GPU",
                                    fact_variable(m, "CUDA_VISIBLE_DEVICES"));
    add_start_evidence(m, f);
    advise_selection(m, f);
}

static const char *describe_choice(const struct machine *m)
{
    const char *owner = m->usable_gpus == 1 ? "there is" : "there are";
    if (m->in_job || m->in_container)
        owner = m->in_job ? "this job has" : "this container has";
    if (m->usable_gpus == 1)
        return text_format("%s one GPU, numbered 0", owner);
    if (m->usable_gpus > 1)
        return text_format("%s %d GPUs, numbered 0 to %d", owner, m->usable_gpus,
                           m->usable_gpus - 1);
    return "that names no GPU";
}

/* The words that follow the variable's value; NULL if nothing is wrong with it. */
static const char *problem_with_selection(const struct machine *m)
{
    enum selection_verdict verdict = m->selection.verdict;
    if (verdict == SELECTION_CUT_SHORT)
        return text_format("and CUDA ignores it from \"%s\" on", m->selection.entry);
    if (m->init_code == 0)
        return NULL;
    if (verdict == SELECTION_REPEATED)
        return "which names a GPU twice, so CUDA sees none";
    if (verdict == SELECTION_INVALID)
        return text_format("but %s", describe_choice(m));
    bool has_gpus = m->usable_gpus || m->on_wsl;
    if (verdict == SELECTION_UNSURE && m->init_code == CODE_NO_DEVICE && has_gpus)
        return "which likely names no GPU here";
    return NULL;
}

static void judge_visible_devices_invalid(const struct machine *m, struct findings *findings)
{
    enum selection_verdict verdict = m->selection.verdict;
    const char *problem = problem_with_selection(m), *entry = m->selection.entry;
    if (!problem)
        return;
    const char *value = fact_variable(m, "CUDA_VISIBLE_DEVICES");
    struct finding *f = finding_add(findings, CAUSE_VISIBLE_DEVICES_INVALID, subject_host(),
                                    "CUDA_VISIBLE_DEVICES is \"%s\", %s", value, problem);
    if (verdict == SELECTION_CUT_SHORT)
        f->severity = SEVERITY_NOTE;
    if (verdict == SELECTION_INVALID && !text_equals(entry, value))
        finding_evidence(
            f, "its first entry, \"%s\", names no GPU, so CUDA ignores the rest of the list",
            entry);
    if (verdict == SELECTION_INVALID && (*entry < '0' || *entry > '9'))
        finding_evidence(
            f, "an entry is a number, or GPU- or MIG- and a UUID, without quotes or brackets");
    FOR_EACH_GPU (m, gpu)
        if (strcasestr(value, "GPU-") && *gpu->uuid && gpu_file_gives(gpu, 0) && !m->in_job)
            finding_evidence(f, "%s is %s", gpu_label(gpu), gpu->uuid);
    add_start_evidence(m, f);
    advise_selection(m, f);
}

void judge_visible_devices(const struct machine *m, struct findings *findings)
{
    judge_device_order_invalid(m, findings);
    judge_devices_hidden(m, findings);
    judge_visible_devices_invalid(m, findings);
}
