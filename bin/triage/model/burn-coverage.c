#include "burn-coverage.h"

#include "burn-worker.h"

#include <sys/param.h>

enum { CACHES_IN_MEMORY = 2 };

static const double least_memory_share = 0.99;
/* Of an idle GPU's memory. With less than this free, a pass would say little about the rest. */
static const double least_free_share = 0.75;

long long burn_memory_due(long long free_bytes, bool is_integrated, bool drives_display)
{
    /* An integrated GPU's memory is the host's. */
    if (is_integrated)
        return free_bytes / 2;
    /* A desktop that cannot allocate for a new window may end, with all its programs. */
    return free_bytes - (drives_display ? MIN(free_bytes / 8, 1LL << 30) : 0);
}

static void check_memory(struct burn_gpu *gpu)
{
    long long due = burn_memory_due(gpu->free_bytes, gpu->is_integrated, gpu->drives_display);
    bool may_be_cached = gpu->has_kernels_memory && !gpu->is_integrated && !*gpu->use;
    if ((double)gpu->tested_bytes < least_memory_share * (double)due)
        strings_add(&gpu->untested, "memory: only %s of the free %s could be allocated",
                    text_bytes(gpu->tested_bytes), text_bytes(gpu->free_bytes));
    else if (may_be_cached && (double)gpu->free_bytes < least_free_share * (double)gpu->total_bytes)
        strings_add(&gpu->untested,
                    "memory: only %s of %s was free; to empty the kernel's caches, run "
                    "sudo sysctl vm.drop_caches=3",
                    text_bytes(gpu->free_bytes), text_bytes(gpu->total_bytes));
    else if (gpu->tested_bytes / CACHES_IN_MEMORY <= gpu->cache_bytes)
        strings_add(
            &gpu->untested,
            "memory: the free %s is too little; the test would mostly reach the GPU's cache",
            text_bytes(gpu->free_bytes));
    else if (gpu->results[UNIT_MEMORY].passes < PASSES_OF_A_CYCLE)
        strings_add(&gpu->untested, "memory: not every pattern was checked");
}

static void check_compute(struct burn_gpu *gpu)
{
    bool lacks_tensor_cores = gpu->capability > 0 && gpu->capability < FIRST_TENSOR_CAPABILITY;
    for (enum unit unit = lacks_tensor_cores ? UNIT_FP32 : UNIT_TENSOR; unit < COMPUTE_UNITS;
         unit++)
        if (gpu->sm_count <= 0 || gpu->results[unit].sms < gpu->sm_count)
            strings_add(&gpu->untested, "%s: only %lld of %lld SMs ran the test", units[unit].label,
                        gpu->results[unit].sms, gpu->sm_count);
}

static void check_load(const struct burn *burn, struct burn_gpu *gpu)
{
    if (!burn_worker_finished(&gpu->load)) {
        strings_add(&gpu->untested, "the full-load test: %s", burn_worker_fate(&gpu->load));
        return;
    }
    if (burn->has_test[TEST_MEMORY])
        check_memory(gpu);
    if (burn->has_test[TEST_COMPUTE])
        check_compute(gpu);
}

static size_t count_peers(const struct burn *burn, const struct burn_gpu *gpu)
{
    size_t count = 0;
    FOR_EACH (other, burn->gpus)
        count += other != gpu && !other->is_instance && burn_worker_finished(&other->links);
    return gpu->is_instance ? 0 : count;
}

static void check_links(const struct burn *burn, struct burn_gpu *gpu)
{
    size_t reached = 0, peers = count_peers(burn, gpu);
    FOR_EACH (pair, burn->pairs)
        reached += pair->from == gpu && pair->result.passes > 0;
    if (!burn_worker_finished(&gpu->links))
        strings_add(&gpu->untested, "the link to the host: %s", burn_worker_fate(&gpu->links));
    else if (!gpu->results[UNIT_UPLOAD].passes || !gpu->results[UNIT_DOWNLOAD].passes)
        strings_add(&gpu->untested, "the link to the host: no copy was checked");
    else if (reached < peers)
        strings_add(&gpu->untested, "the links to %zu of %zu other GPUs: %s", peers - reached,
                    peers, burn_worker_fate(&burn->peers));
}

static void check_gpu(const struct burn *burn, struct burn_gpu *gpu)
{
    const struct burn_worker *watch = &gpu->card->watch;
    if (gpu->was_refused) {
        strings_add(&gpu->untested, "everything: %s", gpu->use);
        return;
    }
    if (burn->has_test[TEST_LINKS])
        check_links(burn, gpu);
    if (burn->has_test[TEST_MEMORY] || burn->has_test[TEST_COMPUTE])
        check_load(burn, gpu);
    if (!burn_worker_finished(watch))
        strings_add(&gpu->untested, "temperature and error counters: %s", burn_worker_fate(watch));
    else if (gpu->card->samples <= 0)
        strings_add(&gpu->untested, "temperature and error counters: NVML does not answer for it");
    else if (gpu->card->has_lost_counters)
        strings_add(&gpu->untested, "error counters: NVML stopped giving them during the burn");
}

void burn_list_untested(struct burn *burn)
{
    FOR_EACH (gpu, burn->gpus)
        check_gpu(burn, gpu);
    if (*burn->peers.end && !burn_worker_finished(&burn->peers))
        strings_add(&burn->untested, "the links between GPUs were not all tested, since %s",
                    burn_worker_fate(&burn->peers));
}

const char *burn_what_is_missing(const struct burn *burn)
{
    if (burn->was_interrupted)
        return "the burn was interrupted";
    if (!burn->gpus.count)
        return "there was no GPU to burn";
    FOR_EACH (gpu, burn->gpus)
        if (gpu->untested.count)
            return text_format("%s %s", gpu->label,
                               gpu->was_refused ? "was skipped" : "was not fully tested");
    return burn->untested.count ? burn->untested.items[0] : "";
}

void burn_set_outcomes(struct burn *burn, const struct findings *findings)
{
    static const enum burn_outcome by_severity[] = {BURN_PASSED, BURN_WARNING, BURN_FAILED};
    FOR_EACH_FINDING (f, findings)
        if (f->cause == CAUSE_GPU_UNVERIFIED)
            ARRAY_ADD(burn->untested, f->summary);
    FOR_EACH (gpu, burn->gpus) {
        gpu->outcome = gpu->untested.count || burn->was_interrupted ? BURN_INCOMPLETE : BURN_PASSED;
        FOR_EACH_FINDING (f, findings) {
            bool is_of_gpus = f->subject.kind == SUBJECT_GPU || f->subject.kind == SUBJECT_PAIR;
            if (is_of_gpus && subjects_overlap(f->subject, subject_gpu(gpu->card->address)) &&
                by_severity[f->severity] > gpu->outcome)
                gpu->outcome = by_severity[f->severity];
        }
    }
}

const char *burn_outcome_name(enum burn_outcome outcome)
{
    static const char *const names[] = {"passed", "warning", "incomplete", "failed"};
    return names[outcome];
}
