#include "memory.h"

#include "catalog/burn-tests.h"
#include "catalog/codes.h"
#include "triage/model/burn-coverage.h"
#include "triage/sources/worker.h"

#include <sys/param.h>

static const size_t largest_slab = 4ULL << 30, driver_page = 2 << 20;

static size_t whole_pages(size_t bytes)
{
    return bytes - bytes % (bytes >= driver_page ? driver_page : SWEEP_BLOCK_BYTES);
}

/*
 * There are at least four slabs, always swept in the same order. So most of the memory passes
 * through the cache between a word's writing and its reading, even when the direction turns.
 */
static void take_slabs(struct memory_test *test, size_t wanted)
{
    size_t size = MIN(largest_slab, wanted / 4);
    while ((size = whole_pages(MIN(size, wanted - test->bytes))) > wanted / 4096) {
        struct slab slab = {.bytes = size};
        int code = CU(MemAlloc_v2, &slab.start, size);
        if (code == CODE_OUT_OF_MEMORY) {
            size /= 2;
            continue;
        }
        device_require(code, "cuMemAlloc_v2");
        ARRAY_ADD(test->slabs, slab);
        test->bytes += size;
    }
    if (!test->bytes)
        device_require(CODE_OUT_OF_MEMORY, "cuMemAlloc_v2");
}

void memory_open(struct memory_test *test, struct burn_device *device)
{
    *test = (struct memory_test){
        .device = device,
        .lane = lane_open(false),
        .tally = {device->snapshot, device_key(device, FACT_BURN_GPU_N_MEMORY)},
        .seed = random_next(&device->random_state),
        .sample_words = device_pinned_memory(SWEEP_BLOCK_BYTES),
    };
    worker_step(device->snapshot, "allocating memory");
    size_t free_bytes = 0, total = 0;
    MUST(MemGetInfo_v2, &free_bytes, &total);
    snapshot_set_number(device->snapshot, device_key(device, FACT_BURN_GPU_N_MEMORY_FREE),
                        (long long)free_bytes);
    snapshot_set_number(device->snapshot, device_key(device, FACT_BURN_GPU_N_MEMORY_TOTAL),
                        (long long)total);
    size_t due =
        burn_memory_due((long long)free_bytes, device_attribute(device, ATTRIBUTE_INTEGRATED),
                        device_attribute(device, ATTRIBUTE_KERNEL_TIME_LIMIT));
    /* The driver needs a little for itself. */
    take_slabs(test, MIN(due, free_bytes - free_bytes / 400));
    snapshot_set_number(device->snapshot, device_key(device, FACT_BURN_GPU_N_MEMORY_BYTES),
                        (long long)test->bytes);
}

static void fetch_sample(struct memory_test *test, struct pattern written)
{
    uint64_t *state = &test->device->random_state;
    const struct slab *slab = &test->slabs.items[random_next(state) % test->slabs.count];
    uint64_t block = random_next(state) % (slab->bytes / SWEEP_BLOCK_BYTES);
    uint64_t start = slab->start + block * SWEEP_BLOCK_BYTES;
    test->sample =
        (struct sweep){.start = start, .first_number = start / sizeof start, .expected = written};
    MUST(MemcpyDtoHAsync_v2, test->sample_words, start, SWEEP_BLOCK_BYTES, test->lane.stream);
}

void memory_submit(struct memory_test *test)
{
    struct pass pass = pass_numbered(test->pass_number, test->seed);
    struct sweep sweep = {.next = pass.pattern, .descends = pass.descends};
    if (test->pass_number) {
        sweep.checks = true;
        sweep.expected = pass_numbered(test->pass_number - 1, test->seed).pattern;
    }
    lane_start(&test->lane);
    FOR_EACH (slab, test->slabs) {
        sweep.start = slab->start;
        sweep.first_number = slab->start / sizeof(uint64_t);
        lane_sweep(&test->lane, test->device, sweep, slab->bytes);
    }
    lane_stop(&test->lane);
    fetch_sample(test, pass.pattern);
}

void memory_collect(struct memory_test *test, bool is_alone)
{
    double seconds = lane_wait(&test->lane);
    uint64_t number = test->pass_number++;
    if (number) {
        tally_wrong_words(&test->tally, test->lane.wrong,
                          pass_numbered(number - 1, test->seed).name);
        tally_pass(&test->tally);
    }
    if (number && is_alone)
        tally_rate(&test->tally, 2.0 * (double)test->bytes, seconds);
    /* A GPU that ran no sweep at all would also have found no wrong word. */
    struct wrong_words wrong =
        sweep_check_copy(&test->sample, test->sample_words, SWEEP_BLOCK_BYTES);
    tally_wrong_words(&test->tally, &wrong, pass_numbered(number, test->seed).name);
}

bool memory_is_covered(const struct memory_test *test)
{
    return test->tally.passes >= PASSES_OF_A_CYCLE;
}
