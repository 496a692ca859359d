/* Gives a copy what staging it needs: a plan, a pinned ring, and the right GPU. */
#include "staged.h"

#include "api/capture.h"
#include "api/helpers.h"
#include "api/pinned.h"
#include "base/clock.h"
#include "base/text.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum { CORES_FOR_SECOND_COPY = 4 };

/*
 * Two copies can be staged at once, as the bus carries both ways. A lane is only ever
 * tried, so neither a further caller nor a forked child waits.
 */
static struct lane {
    atomic_bool is_taken;
    atomic_int threads; /* that its copy is using */
    struct ring ring;
    struct copy_history history;
} lanes[2];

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
static _Thread_local struct {
    int cores;
    double asked_at;
} known;

static bool known_cores_serve(size_t bytes, double now)
{
    return known.cores && bytes < PLAN_LARGE_BYTES && now - known.asked_at < 0.1;
}

static int usable_cores(size_t bytes, double now)
{
    if (!known_cores_serve(bytes, now)) {
        known.cores = helpers_usable_cores();
        known.asked_at = now;
    }
    return known.cores;
}

/*
 * Helpers poll, so a second copy gets the cores that the first has left. It always gets a few,
 * because the driver's own copy would hold up the first one's transfers.
 */
static int cores_left(int cores)
{
    return MAX(cores - lanes[0].threads - lanes[1].threads, MIN(cores / 2, CORES_FOR_SECOND_COPY));
}

static struct copy_plan make_plan(struct lane *lane, const struct transfer *transfer)
{
    double now = clock_seconds();
    const struct copy_conditions conditions = {
        .bytes = transfer->bytes,
        .is_upload = transfer->is_upload,
        .is_async = transfer->is_async,
        .cores = cores_left(usable_cores(transfer->bytes, now)),
        .requested_threads = requested_threads(),
        .now = now,
    };
    return plan_copy(&lane->history, &conditions);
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

static bool copy_timed_part(const struct transfer *transfer, struct copy_plan *plan)
{
    char *to = transfer->is_upload ? transfer->device : transfer->host;
    char *from = transfer->is_upload ? transfer->host : transfer->device;
    enum cudaMemcpyKind kind =
        transfer->is_upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    if (cudaStreamSynchronize(transfer->stream) != cudaSuccess)
        return false;
    double start = clock_seconds();
    if (transfer->is_async ? cudaMemcpyAsync(to, from, plan->timed_bytes, kind, transfer->stream)
                           : cudaMemcpy(to, from, plan->timed_bytes, kind))
        return false;
    plan_note_driver_time(plan, clock_seconds() - start);
    return true;
}

static bool stage_the_rest(struct ring *ring, const struct transfer *transfer,
                           const struct copy_plan *plan)
{
    struct transfer rest = *transfer;
    rest.host += plan->timed_bytes;
    rest.device += plan->timed_bytes;
    rest.bytes -= plan->timed_bytes;
    double seconds;
    if (!pin_ring(ring, plan->threads) || !pipeline_copy(&rest, plan, ring, &seconds))
        return false;
    plan_note_staged_time(plan, rest.bytes, seconds);
    return true;
}

static bool follow_plan(struct lane *lane, const struct transfer *transfer, struct copy_plan *plan)
{
    lane->threads = plan->threads;
    bool copied = !plan->timed_bytes || copy_timed_part(transfer, plan);
    if (copied && plan->timed_bytes < transfer->bytes)
        copied = stage_the_rest(&lane->ring, transfer, plan);
    lane->threads = 0;
    if (!copied)
        plan_note_failure(&lane->history, clock_seconds());
    return copied;
}

/* The default stream of the memory's own GPU carries the copy, once this GPU's has drained. */
static bool stage_for_other_gpu(const struct transfer *transfer, const struct region *owner,
                                struct copy_plan *plan, struct lane *lane)
{
    if (cudaStreamSynchronize(NULL) != cudaSuccess || !region_enter(owner))
        return false;
    /* A timed upload may still be on its way, and this GPU's next kernel would not wait for it. */
    bool copied = !capture_holds(NULL) && follow_plan(lane, transfer, plan) &&
                  cudaStreamSynchronize(NULL) == cudaSuccess;
    region_leave();
    return copied;
}

static bool stage(const struct transfer *transfer, const struct region *owner, struct lane *lane)
{
    struct copy_plan plan = make_plan(lane, transfer);
    /* A graph must hold the caller's own buffer, which it reads anew at each launch. */
    if (plan.threads == 0 || capture_holds(transfer->stream))
        return false;
    CAPTURE_RELAXED(mode);
    if (!mode.is_relaxed)
        return false;
    /* A copy on a stream follows that stream alone. cudaMemcpy also waits for the memory's GPU. */
    if (transfer->is_async || region_is_current(owner))
        return follow_plan(lane, transfer, &plan);
    return stage_for_other_gpu(transfer, owner, &plan, lane);
}

bool staged_copy_is_possible(size_t bytes)
{
    return bytes >= PLAN_SMALLEST_BYTES &&
           (!known_cores_serve(bytes, clock_seconds()) ||
            bytes >= plan_smallest_bytes(known.cores) || requested_threads() > 0);
}

bool staged_copy(const struct transfer *transfer, const struct region *owner)
{
    struct lane *lane = take_lane();
    if (!lane)
        return false;
    /* Cancelled midway, this thread would keep the lane and leave its helpers on a dead stack. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool copied = stage(transfer, owner, lane);
    lane->is_taken = false;
    pthread_setcancelstate(cancel_state, NULL);
    return copied;
}
