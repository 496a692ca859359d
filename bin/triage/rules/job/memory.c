#include "memory.h"

#include "diagnose/evidence.h"
#include "failure-advice.h"
#include "model/gpus.h"
#include "triage/model/message.h"
#include "triage/model/shortage.h"
#include "triage/remedies/memory-advice.h"
#include "triage/remedies/program-advice.h"

#include <string.h>

/* Other processes that hold less of a GPU than this are not why its memory ran out. */
enum { TELLING_PERCENT = 10 };

/* Those that CUDA_VISIBLE_DEVICES plainly leaves out are of no interest. */
static bool may_have_been_used(const struct machine *m, const struct gpu *gpu)
{
    const char *selection = fact_variable(m, "CUDA_VISIBLE_DEVICES");
    if (!selection || m->selection.verdict != SELECTION_VALID || m->usable_gpus != m->gpu_count)
        return true;
    struct strings entries = text_split(selection, ", ");
    FOR_EACH (entry, entries) {
        if (text_starts_with(*entry, "MIG-") || (**entry && text_starts_with(gpu->uuid, *entry)))
            return true;
        if (text_equals(*entry, text_format("%d", gpu->nvml_index)))
            return true;
    }
    return false;
}

static struct finding *report_host_memory(const struct failure *failure, struct findings *findings)
{
    struct finding *f = finding_add(
        findings, CAUSE_HOST_MEMORY_FULL, subject_host(),
        "pinned host memory could not be allocated; the GPU's memory is not the problem");
    add_failure_evidence(failure, f);
    finding_fix(f, "Pin less at a time: check the size that is asked for, and in a DataLoader use "
                   "fewer workers or pin_memory=False. If the size is right, give the job more of "
                   "the host's memory.");
    return f;
}

enum holders { HOLDERS_UNKNOWN, HOLDERS_GONE, HOLDERS_REMAIN };

static enum holders add_present_use(const struct machine *m, bool names_holders, struct finding *f)
{
    enum holders holders = HOLDERS_UNKNOWN;
    FOR_EACH_GPU (m, gpu) {
        long long free_bytes = nvml_number(m, gpu, FACT_NVML_GPU_N_FREE_MEMORY);
        long long total_bytes = nvml_number(m, gpu, FACT_NVML_GPU_N_TOTAL_MEMORY);
        if (free_bytes < 0 || total_bytes <= 0 || !may_have_been_used(m, gpu))
            continue;
        bool is_held = free_bytes < total_bytes / 100 * (100 - TELLING_PERCENT);
        holders = is_held || holders == HOLDERS_REMAIN ? HOLDERS_REMAIN : HOLDERS_GONE;
        finding_evidence(f, "now that the command has ended, %s of %s is free on %s",
                         text_bytes(free_bytes), text_bytes(total_bytes), gpu_label(gpu));
        if (is_held && names_holders)
            add_holders(m, gpu, f);
    }
    return holders;
}

static void blame_siblings(const struct machine *m, const struct failure *failure,
                           const struct usage *usage, struct finding *f)
{
    bool has_ranks = fact_int(m, key_named(FACT_ENV_NAME, "LOCAL_WORLD_SIZE")) > 1 ||
                     failure->lead.message->rank >= 0;
    f->who = WHO_AUTHOR;
    f->summary =
        has_ranks ? "several of the command's ranks share one GPU, and filled its memory"
                  : "the GPU's memory was held by another process, likely one of the command's own";
    finding_evidence(f, "other processes held %s when it failed, and they ended with it",
                     text_bytes(held_by_others(usage)));
    finding_fix(f, "%s",
                has_ranks ? "Give each rank its own GPU before its first CUDA call, as with "
                            "torch.cuda.set_device(LOCAL_RANK), and start no more ranks on a node "
                            "than it has GPUs."
                          : "Start fewer processes on each GPU, or give each its own with "
                            "CUDA_VISIBLE_DEVICES. If the command has only one, run it again.");
}

struct finding *report_memory(const struct machine *m, const struct failure *failure,
                              struct findings *findings)
{
    if (strstr(failure->call, "Host"))
        return report_host_memory(failure, findings);
    struct finding *f = finding_add(findings, CAUSE_GPU_MEMORY_FULL, subject_host(),
                                    "the command asked for more GPU memory than was free");
    add_failure_evidence(failure, f);
    struct finding lead = failure->lead;
    struct usage usage = usage_of_message(m, lead.message);
    enum shortage shortage = shortage_of(&usage);
    /* Advice for a server or a simulation knows better how that program is made to need less. */
    bool has_better_advice =
        has_advice_for_program(m, lead.message) || fact_number(m, FACT_RUN_SHORTAGE_TOTAL) < 0;
    if (shortage != SHORTAGE_OWN || !has_better_advice)
        advise_on_shortage(shortage, &usage, &lead);
    bool may_be_others = shortage == SHORTAGE_OTHERS || shortage == SHORTAGE_UNKNOWN;
    enum holders holders = add_present_use(m, may_be_others, f);
    if (shortage == SHORTAGE_OTHERS && holders == HOLDERS_GONE) {
        blame_siblings(m, failure, &usage, f);
        return f;
    }
    if (shortage == SHORTAGE_CAP)
        f->summary = "the command reached its own limit on GPU memory";
    if (may_be_others && holders == HOLDERS_REMAIN) {
        finding_fix(f, "Wait for the processes that hold the memory, end them if they are yours, "
                       "or use another GPU.");
        if (shortage == SHORTAGE_OTHERS)
            lead.advice.fix = NULL;
    } else if (shortage != SHORTAGE_UNKNOWN) {
        f->who = shortage == SHORTAGE_OWN ? WHO_AUTHOR : lead.who;
    } else if (holders == HOLDERS_GONE) {
        f->who = WHO_AUTHOR;
        finding_evidence(
            f,
            "other processes hold little or no GPU memory, so the command itself needs too much");
    }
    if (says_more_than_code(&lead))
        add_message_advice(&lead, f);
    else
        finding_fix(f, "Ask for less at a time, as with a smaller batch, and free memory that is "
                       "no longer needed.");
    return f;
}
