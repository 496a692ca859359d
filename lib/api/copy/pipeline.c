/*
 * The data is cut into chunks, which cross the bus whole, each through one slot of the ring. A
 * chunk is cut into pieces, so that all threads fill or empty one slot together and the bus starts
 * early. Only the calling thread talks to CUDA, on the copy's stream, so the helpers need no
 * context and the copy keeps its place in that stream. A second stream only slows a long upload.
 */
#include "pipeline.h"

#include "api/helpers.h"
#include "base/clock.h"
#include "cache.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

enum {
    FEWEST_SLOTS = 4,
    MOST_SLOTS = 16,
    FEWEST_CHUNKS = 16,
    LARGEST_CHUNK = PIPELINE_RING_BYTES / FEWEST_SLOTS,
    SHORT_CHUNK = 1 << 20,
    FEWEST_SHORT_CHUNKS = 4,
    MOST_PIECES_IN_CHUNK = 32,
    SMALLEST_PIECE = 64 << 10,
};

/* Padded, so that the counters that threads contend for share no cache line. */
struct pipeline { // NOLINT(clang-analyzer-optin.performance.Padding)
    char *host, *device, *ring;
    size_t bytes, chunk_bytes, piece_bytes, chunks, slots, ring_start;
    bool is_upload, fills_ring_through_cache;
    cudaStream_t stream;

    /* The calling thread's: how many chunks have passed each stage. */
    size_t copied, queued, transferred;
    cudaEvent_t transfer_done[MOST_SLOTS];
    size_t events;

    /* Shared, in bytes from the start: the threads may claim up to open_until. */
    _Alignas(64) atomic_size_t claimed_until;
    _Alignas(64) atomic_size_t open_until;
    atomic_bool has_failed;
    _Alignas(64) atomic_size_t slot_bytes_copied[MOST_SLOTS];
};

static size_t slot_of(const struct pipeline *p, size_t chunk)
{
    return chunk & (p->slots - 1); /* a power of two */
}

static char *staging_for(const struct pipeline *p, size_t offset)
{
    return p->ring + (p->ring_start + offset) % PIPELINE_RING_BYTES;
}

static size_t chunk_length(const struct pipeline *p, size_t chunk)
{
    return MIN(p->chunk_bytes, p->bytes - chunk * p->chunk_bytes);
}

/* Returns false if no piece is open just now. */
static bool copy_piece(struct pipeline *p)
{
    size_t offset = p->claimed_until;
    do {
        if (offset >= p->open_until)
            return false;
    } while (!atomic_compare_exchange_weak(&p->claimed_until, &offset, offset + p->piece_bytes));

    size_t length = MIN(p->piece_bytes, p->bytes - offset);
    /* The bus is slow to reach a line in a core's own cache: memcpy halves a short upload's speed.
     */
    if (!p->is_upload)
        copy_uncached(p->host + offset, staging_for(p, offset), length);
    else if (p->fills_ring_through_cache)
        memcpy(staging_for(p, offset), p->host + offset, length);
    else
        copy_uncached(staging_for(p, offset), p->host + offset, length);
    p->slot_bytes_copied[slot_of(p, offset / p->chunk_bytes)] += length;
    return true;
}

/* Spinning instead of yielding is no faster on idle cores, and slows long copies on busy ones. */
static void work(void *argument)
{
    struct pipeline *p = argument;
    while (p->claimed_until < p->bytes && !p->has_failed)
        if (!copy_piece(p))
            sched_yield();
}

static void collect_copied_chunks(struct pipeline *p)
{
    while (p->copied < p->chunks &&
           p->slot_bytes_copied[slot_of(p, p->copied)] == chunk_length(p, p->copied))
        p->slot_bytes_copied[slot_of(p, p->copied++)] = 0;
}

/* An event is made at its first use, so that the threads need not wait for all to be made. */
static bool record_event(struct pipeline *p, size_t slot)
{
    if (slot == p->events) {
        if (cudaEventCreateWithFlags(&p->transfer_done[slot], cudaEventDisableTiming))
            return false;
        p->events++;
    }
    return cudaEventRecord(p->transfer_done[slot], p->stream) == cudaSuccess;
}

static bool queue_transfers(struct pipeline *p)
{
    size_t limit = p->is_upload ? p->copied : MIN(p->copied + p->slots, p->chunks);
    for (; p->queued < limit; p->queued++) {
        size_t offset = p->queued * p->chunk_bytes, length = chunk_length(p, p->queued);
        char *device = p->device + offset, *staging = staging_for(p, offset);
        cudaError_t code =
            p->is_upload
                ? cudaMemcpyAsync(device, staging, length, cudaMemcpyHostToDevice, p->stream)
                : cudaMemcpyAsync(staging, device, length, cudaMemcpyDeviceToHost, p->stream);
        if (code || !record_event(p, slot_of(p, p->queued)))
            return false;
    }
    return true;
}

/* Lets the threads fill the slots that are free, or empty those that have arrived. */
static void open_chunks(struct pipeline *p)
{
    size_t chunks = p->is_upload ? p->transferred + p->slots : p->transferred;
    p->open_until = MIN(chunks * p->chunk_bytes, p->bytes);
}

static bool collect_transfers(struct pipeline *p)
{
    int code = cudaSuccess;
    while (p->transferred < p->queued &&
           (code = cudaEventQuery(p->transfer_done[slot_of(p, p->transferred)])) == cudaSuccess)
        p->transferred++;
    open_chunks(p);
    return code == cudaSuccess || code == cudaErrorNotReady;
}

static bool drive(struct pipeline *p)
{
    while (p->copied < p->chunks || p->transferred < p->chunks) {
        collect_copied_chunks(p);
        if (!queue_transfers(p) || !collect_transfers(p))
            return false;
        if (!copy_piece(p))
            sched_yield();
    }
    return true;
}

static bool run(struct pipeline *p, int threads, double *seconds)
{
    /* Earlier work may still be using the caller's buffer, and the helpers must not spin on it. */
    if (!record_event(p, 0) || cudaEventSynchronize(p->transfer_done[0]))
        return false;
    double start = clock_seconds();
    /* The helpers take longer to wake than the first transfers take to queue. */
    open_chunks(p);
    struct task task = {.work = work, .argument = p};
    bool copied = (helpers_offer(&task, threads - 1) || threads == 1) && drive(p);
    p->has_failed = !copied;
    helpers_withdraw(&task);
    if (!copied)
        cudaStreamSynchronize(p->stream);
    *seconds = clock_seconds() - start;
    return copied;
}

/* All sizes are powers of two, so that no chunk or piece straddles another or the ring's end. */
static void cut_up(struct pipeline *p, struct ring *ring)
{
    p->chunk_bytes = LARGEST_CHUNK;
    while (p->chunk_bytes > SHORT_CHUNK && p->bytes / p->chunk_bytes < FEWEST_CHUNKS)
        p->chunk_bytes /= 2;
    /* Each chunk idles the bus for 3 microseconds, so only the shortest copies go finer. */
    if (p->bytes / p->chunk_bytes < FEWEST_SHORT_CHUNKS)
        p->chunk_bytes /= 2;
    p->piece_bytes = MAX(p->chunk_bytes / MOST_PIECES_IN_CHUNK, SMALLEST_PIECE);
    p->chunks = (p->bytes + p->chunk_bytes - 1) / p->chunk_bytes;
    p->slots = MIN(MOST_SLOTS, PIPELINE_RING_BYTES / p->chunk_bytes);
    p->ring_start = (ring->next + p->chunk_bytes - 1) / p->chunk_bytes * p->chunk_bytes;
    ring->next = (p->ring_start + p->bytes) % PIPELINE_RING_BYTES;
}

bool pipeline_copy(const struct transfer *transfer, const struct copy_plan *plan, struct ring *ring,
                   double *seconds)
{
    struct pipeline p = {
        .host = transfer->host,
        .device = transfer->device,
        .ring = ring->memory,
        .bytes = transfer->bytes,
        .is_upload = transfer->is_upload,
        .fills_ring_through_cache = plan->fills_ring_through_cache,
        .stream = transfer->stream,
    };
    cut_up(&p, ring);
    bool copied = run(&p, plan->threads, seconds);
    while (p.events > 0)
        cudaEventDestroy(p.transfer_done[--p.events]);
    return copied;
}
