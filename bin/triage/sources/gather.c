#include "gather.h"

#include "catalog/codes.h"
#include "common/cli.h"
#include "common/clock.h"
#include "model/gpus.h"
#include "model/installation.h"
#include "model/read.h"
#include "model/workers.h"
#include "model/xid-story.h"
#include "nvml.h"
#include "worker-pool.h"

#include <sys/utsname.h>

static void start_probe(struct worker_pool *pool, size_t index, size_t ordinal,
                        const char *selection)
{
    workers_start(
        pool, text_format("cuda-%zu", index),
        (const char *[]){text_format("%zu", index), text_format("%zu", ordinal), selection, NULL});
}

/* A sticky error or a crash ends the first probe, so each device after that gets its own. */
static void probe_skipped_devices(struct worker_pool *pool, const struct machine *m)
{
    for (size_t i = 0; i < m->devices.count; i++)
        if (!*m->devices.items[i].step)
            start_probe(pool, i, i, NULL);
}

/* Beside MIG, CUDA leaves whole GPUs out of its list unless they are asked for by UUID. */
static void probe_unlisted_gpus(struct worker_pool *pool, const struct machine *m)
{
    bool has_mig = false;
    FOR_EACH_GPU (m, gpu)
        has_mig |= gpu->has_mig;
    if (!has_mig || m->selection.verdict != SELECTION_UNSET || m->in_job)
        return;
    size_t index = m->devices.count;
    FOR_EACH_GPU (m, gpu) {
        const char *uuid =
            gpu->has_mig
                ? fact_text(m, key_at(key_at(FACT_NVML_GPU_N_MIG_N_UUID, 0), gpu->nvml_index))
                : gpu->uuid;
        if (gpu->is_visible || gpu->nvml_index == NOT_KNOWN || !*uuid)
            continue;
        snapshot_set(pool->snapshot, key_at(FACT_CUDA_GPU_N_ADDRESS, (int)index), gpu->address);
        start_probe(pool, index++, 0, uuid);
    }
}

static void probe_the_rest(struct worker_pool *pool)
{
    const struct machine *m = cli_allocated(machine_read(pool->snapshot));
    if (m->init_code != 0 || m->job_lacks_gpu || !*worker_named(m, "cuda")->end)
        return;
    probe_skipped_devices(pool, m);
    probe_unlisted_gpus(pool, m);
}

static void await_release(struct worker_pool *pool, const struct gather_options *options)
{
    double seconds = options->timeout / 3;
    workers_start(pool, "release",
                  (const char *[]){options->ended_job, text_format("%f", seconds), NULL});
    /* If NVML hangs, the check goes on and finds that. */
    workers_wait(pool, clock_seconds() + seconds + 1);
}

static bool may_have_broken_card(const struct machine *m)
{
    FOR_EACH_GPU (m, gpu)
        if (nvml_number(m, gpu, FACT_NVML_GPU_N_ROWS_FAILED) > 0 ||
            nvml_number(m, gpu, FACT_NVML_GPU_N_UNREPAIRABLE) > 0 ||
            nvml_number(m, gpu, FACT_NVML_GPU_N_SRAM_THRESHOLD) > 0)
            return true;
    FOR_EACH (device, m->devices)
        if (device->wrong_elements > 0 || code_is_kernel_fault(device->code))
            return true;
    FOR_EACH (line, m->log)
        if (is_reset_xid(line) || is_off_bus_xid(line))
            return true;
    return false;
}

static bool has_xid(const struct machine *m)
{
    return addresses_in_log(m->log, LOG_XID).count;
}

/* Most checks need none of these. */
static void start_follow_ups(struct worker_pool *pool, const struct gather_options *options)
{
    const struct machine *m = cli_allocated(machine_read(pool->snapshot));
    struct pids users = processes_on_gpus(pool->snapshot);
    if (installation_matters(m))
        workers_start(pool, "disk", NULL);
    if (may_have_broken_card(m) && m->nvml_code == 0 &&
        text_equals(worker_named(m, "nvml")->end, "done"))
        workers_start(pool, "vendor", NULL);
    if ((options->finds_owners && users.count) || (options->ended_job && has_xid(m)))
        workers_start(pool, "owners",
                      (const char *[]){options->ended_job ?: "", pids_text(users), NULL});
}

struct snapshot *gather(const struct gather_options *options)
{
    struct snapshot *snapshot = cli_allocated(calloc(1, sizeof *snapshot));
    bool is_passive = options->depth == DEPTH_PASSIVE;
    snapshot_set_number(snapshot, FACT_OPTION_PASSIVE, is_passive);
    /* Here too, so that a report names its host even if no worker answers. */
    struct utsname system;
    uname(&system);
    snapshot_set(snapshot, FACT_HOST, system.nodename);
    /* Kept back from a probe that hangs, to see what state it left and to print the report. */
    double reserve = options->timeout < 5 ? options->timeout / 5 : 1;
    double end = clock_seconds() + options->timeout;

    struct worker_pool pool;
    workers_open(&pool, snapshot);
    if (options->ended_job)
        await_release(&pool, options);
    snapshot_set_number(snapshot, FACT_TIME, time(NULL));
    /* The slowest workers start first. */
    if (options->job || options->reads_python)
        workers_start(&pool, "program", (const char *[]){options->job ?: "", NULL});
    if (is_passive)
        workers_start(&pool, "nvml", NULL);
    workers_start(&pool, "cuda", (const char *[]){text_format("%d", options->depth), NULL});
    if (!is_passive)
        workers_start(&pool, "nvml", NULL);
    workers_start(&pool, "system", NULL);
    /* cuInit and NVML may load the module and make the device files, so those are looked at after.
     */
    if (is_passive)
        workers_start(&pool, "driver", NULL);
    if (workers_wait(&pool, end - reserve) && options->depth == DEPTH_FULL) {
        probe_the_rest(&pool);
        workers_wait(&pool, end - reserve);
    }
    workers_abandon(&pool);
    if (!is_passive)
        workers_start(&pool, "driver", NULL);
    workers_wait(&pool, end - reserve / 2);
    start_follow_ups(&pool, options);
    workers_wait(&pool, end - reserve / 4);
    workers_abandon(&pool);
    workers_close(&pool, end - reserve / 8);
    return snapshot;
}
