/* Gives a copy what staging it needs: a plan, a pinned ring, and the right GPU. */
#include "staged.h"

#include "api/capture.h"
#include "api/helpers.h"
#include "api/pinned.h"
#include "base/clock.h"
#include "base/text.h"
#include "cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/*
 * Two copies can be staged at once, as the bus carries both ways. A lane is only ever
 * tried, so neither a further caller nor a forked child waits.
 */
static struct lane {
    atomic_bool is_taken;
    struct ring ring;
} lanes[2];
static struct copy_history history;

/* The number in CUVET_COPY_THREADS, or -1 if it holds none. */
static long requested_threads(void)
{
    const char *value = getenv("CUVET_COPY_THREADS");
    if (!value)
        return -1;
    POOL_SCOPE;
    char *number = text_trim(text_copy(value)), *end;
    long threads = strtol(number, &end, 10);
    return end == number || *end ? -1 : threads;
}

/* Asking Linux each time would show in a copy of 1 MiB. */
static int usable_cores(size_t bytes, double now)
{
    static _Thread_local int cores;
    static _Thread_local double asked_at;
    if (!cores || bytes >= PLAN_LARGE_BYTES || now - asked_at > 0.1) {
        cores = helpers_usable_cores();
        asked_at = now;
    }
    return cores;
}

static struct copy_plan make_plan(const struct transfer *transfer)
{
    double now = clock_seconds();
    /* Helpers poll, so a second copy asks for only half of the cores. */
    int copies = lanes[0].is_taken && lanes[1].is_taken ? 2 : 1;
    const struct copy_conditions conditions = {
        .bytes = transfer->bytes,
        .is_upload = transfer->is_upload,
        .is_async = transfer->is_async,
        .cores = usable_cores(transfer->bytes, now) / copies,
        .requested_threads = requested_threads(),
        .now = now,
    };
    struct copy_plan plan = plan_copy(&history, &conditions);
    if (plan.threads && plan.needs_uncached_source && seems_cached(transfer->host, transfer->bytes))
        plan.threads = 0;
    return plan;
}

/* Always the first that is free, so that a program with one copy at a time pins one ring. */
static struct lane *take_lane(void)
{
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        if (!atomic_exchange(&lanes[i].is_taken, true))
            return &lanes[i];
    return NULL;
}

static bool pin_ring(struct ring *ring, int threads)
{
    if (!ring->memory && !(ring->memory = pinned_map(PIPELINE_RING_BYTES, threads)))
        return false;
    /* A cudaDeviceReset unpins it without notice. */
    struct region region;
    if (region_of(ring->memory, &region) != 0)
        return false;
    return region.kind == REGION_PINNED ||
           cudaHostRegister(ring->memory, PIPELINE_RING_BYTES, cudaHostRegisterPortable) == 0;
}

static bool copy_through(struct ring *ring, const struct transfer *transfer,
                         const struct copy_plan *plan)
{
    struct copy_report report;
    bool copied = pin_ring(ring, plan->threads) && pipeline_copy(transfer, plan, ring, &report);
    if (copied)
        plan_review(&history, &report, clock_seconds());
    else
        plan_note_failure(&history, clock_seconds());
    return copied;
}

/* The default stream of the memory's own GPU carries the copy, once this GPU's has drained. */
static bool stage_for_other_gpu(const struct transfer *transfer, const struct region *owner,
                                const struct copy_plan *plan, struct ring *ring)
{
    if (cudaStreamSynchronize(NULL) != cudaSuccess || !region_enter(owner))
        return false;
    bool copied = !capture_holds(NULL) && copy_through(ring, transfer, plan);
    region_leave();
    return copied;
}

static bool stage(const struct transfer *transfer, const struct region *owner, struct ring *ring)
{
    const struct copy_plan plan = make_plan(transfer);
    /* A graph must hold the caller's own buffer, which it reads anew at each launch. */
    if (plan.threads == 0 || capture_holds(transfer->stream))
        return false;
    CAPTURE_RELAXED(mode);
    if (!mode.is_relaxed)
        return false;
    /* A copy on a stream follows that stream alone. cudaMemcpy also waits for the memory's GPU. */
    if (transfer->is_async || region_is_current(owner))
        return copy_through(ring, transfer, &plan);
    return stage_for_other_gpu(transfer, owner, &plan, ring);
}

bool staged_copy(const struct transfer *transfer, const struct region *owner)
{
    struct lane *lane = transfer->bytes >= PLAN_SMALLEST_BYTES ? take_lane() : NULL;
    if (!lane)
        return false;
    /* Cancelled midway, this thread would keep the lane and leave its helpers on a dead stack. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool copied = stage(transfer, owner, &lane->ring);
    lane->is_taken = false;
    pthread_setcancelstate(cancel_state, NULL);
    return copied;
}
