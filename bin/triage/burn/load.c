#include "load.h"

#include "common/clock.h"
#include "compute.h"
#include "memory.h"
#include "triage/sources/worker.h"
#include "workers.h"

#include <math.h>
#include <unistd.h>

/* A long burn repeats its stages, so that each meets the card at every temperature. */
static const double longest_cycle_seconds = 60;

/* One of the two is set. It has one launch under way at a time. */
struct workload {
    struct memory_test *memory;
    struct compute_lane *compute;
    bool is_under_way;
};

struct load_stage {
    const char *activity;
    double weight; /* for its share of a cycle */
    ARRAY(struct workload) workloads;
};

struct stages {
    ARRAY_OF(struct load_stage);
};

static void record_figures(const struct burn_device *device)
{
    static const struct {
        struct key field;
        int attribute;
    } figures[] = {
        {FACT_BURN_GPU_N_SMS, ATTRIBUTE_SM_COUNT},
        {FACT_BURN_GPU_N_CLOCK_KHZ, ATTRIBUTE_CLOCK_KHZ},
        {FACT_BURN_GPU_N_MEMORY_CLOCK_KHZ, ATTRIBUTE_MEMORY_CLOCK_KHZ},
        {FACT_BURN_GPU_N_MEMORY_BUS_BITS, ATTRIBUTE_MEMORY_BUS_BITS},
        {FACT_BURN_GPU_N_CACHE_BYTES, ATTRIBUTE_CACHE_BYTES},
        {FACT_BURN_GPU_N_INTEGRATED, ATTRIBUTE_INTEGRATED},
        {FACT_BURN_GPU_N_DRIVES_DISPLAY, ATTRIBUTE_KERNEL_TIME_LIMIT},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        snapshot_set_number(device->snapshot, device_key(device, figures[i].field),
                            device_attribute(device, figures[i].attribute));
    snapshot_set_number(device->snapshot, device_key(device, FACT_BURN_GPU_N_CAPABILITY),
                        device_capability(device));
}

static void submit(struct workload *workload)
{
    workload->is_under_way = true;
    if (workload->memory)
        memory_submit(workload->memory);
    else
        compute_submit(workload->compute);
}

/* Returns whether its launch had ended. */
static bool collect(struct workload *workload, bool is_alone)
{
    if (!workload->is_under_way ||
        !lane_is_idle(workload->memory ? &workload->memory->lane : &workload->compute->lane))
        return false;
    workload->is_under_way = false;
    if (workload->memory)
        memory_collect(workload->memory, is_alone);
    else
        compute_collect(workload->compute);
    return true;
}

static bool is_covered(const struct workload *workload)
{
    return workload->memory ? memory_is_covered(workload->memory)
                            : compute_is_covered(workload->compute->test);
}

/* However short the time, a workload that runs alone goes on until it has covered everything once.
 */
static void run_stage(struct snapshot *snapshot, const struct load_stage *stage, double end)
{
    bool is_alone = stage->workloads.count == 1;
    worker_step(snapshot, "%s", stage->activity);
    FOR_EACH (workload, stage->workloads)
        submit(workload);
    for (size_t under_way = stage->workloads.count; under_way; usleep(500)) {
        POOL_SCOPE;
        FOR_EACH (workload, stage->workloads) {
            if (!collect(workload, is_alone))
                continue;
            if (clock_seconds() < end || (is_alone && !is_covered(workload)))
                submit(workload);
            else
                under_way--;
            worker_step(snapshot, "%s", stage->activity);
        }
    }
}

static void run_cycles(struct snapshot *snapshot, struct stages stages, double end)
{
    double stage_end = clock_seconds(), seconds = fmax(end - stage_end, 0), weights = 0;
    int cycles = 1 + (int)(seconds / longest_cycle_seconds);
    FOR_EACH (stage, stages)
        weights += stage->weight;
    for (int cycle = 0; cycle < cycles; cycle++)
        FOR_EACH (stage, stages) {
            stage_end += stage->weight / weights * seconds / cycles;
            run_stage(snapshot, stage, stage_end);
        }
}

static void add_compute(struct load_stage *stage, struct compute_test *test, enum unit first,
                        enum unit last, bool is_alone)
{
    struct compute_lane *lane = pool_alloc(sizeof *lane);
    *lane = compute_lane_open(test, first, last, is_alone);
    ARRAY_ADD(stage->workloads, (struct workload){.compute = lane});
}

/*
 * The card draws most when tensor cores, the other arithmetic units and memory all work at once.
 * The test of shared memory needs whole SMs, so it runs only alone. Compute is timed last, when a
 * card that is badly cooled has slowed down.
 */
static struct stages plan_stages(struct burn_device *device, unsigned tests)
{
    struct load_stage memory = {.activity = "testing memory", .weight = 2};
    struct load_stage together = {.activity = "testing at full load", .weight = 6};
    struct load_stage compute = {.activity = "testing compute", .weight = 2};
    if (tests & 1 << TEST_COMPUTE) {
        struct compute_test *test = pool_alloc(sizeof *test);
        compute_open(test, device);
        add_compute(&together, test, test->first_unit, test->first_unit, false);
        add_compute(&together, test, UNIT_FP32, UNIT_INTEGER, false);
        add_compute(&compute, test, test->first_unit, UNIT_SHARED, true);
    }
    struct stages stages = {0};
    if (tests & 1 << TEST_MEMORY) {
        struct workload workload = {.memory = pool_alloc(sizeof *workload.memory)};
        memory_open(workload.memory, device);
        ARRAY_ADD(memory.workloads, workload);
        ARRAY_ADD(together.workloads, workload);
        ARRAY_ADD(stages, memory);
    }
    if (tests & 1 << TEST_COMPUTE) {
        ARRAY_ADD(stages, together);
        ARRAY_ADD(stages, compute);
    }
    return stages;
}

void load_gpu(const struct assignment *assignment)
{
    double end = clock_seconds() + assignment->seconds;
    devices_start(assignment->snapshot, assignment->names.items[0]);
    struct burn_device device =
        device_open(assignment->snapshot, 0, assignment_index(assignment, 0));
    record_figures(&device);
    run_cycles(device.snapshot, plan_stages(&device, assignment->tests), end);
}
