/* The figures here were chosen by measurement: see docs/benchmarks.md. */
#include "plan.h"

#include "api/helpers.h"

#include <sys/param.h>

enum { USUAL_THREADS = 8, THREADS_THROUGH_CACHE = 12, MOST_REQUESTED_THREADS = 64 };

enum {
    /* With few threads the gain is small, so the copy must be longer to pay for them. */
    SMALLEST_BYTES_TIMES_THREADS = 64 << 20,
    /* Pinning a ring takes as long as copying about this much the plain way. */
    BYTES_THAT_PAY_FOR_RING = 64 << 20,
    /*
     * The bus reads a core's own cache slowly. Only in an upload this long do the threads get so
     * far ahead that the data has moved on to the shared cache, which is faster than memory.
     */
    THROUGH_CACHE_BYTES = 512 << 20,
};

enum {
    FEWEST_REPEATS = 8,
    UNAIDED_COPIES_BEFORE_PAUSE = 4,
    FEWEST_CORES_FOR_SMALL = 4,
    UPLOAD_BYTES_PER_THREAD = 128 << 10,
    DOWNLOAD_BYTES_PER_THREAD = 256 << 10,
    /* Below this the driver is the faster, if the data is in a cache. */
    SMALLEST_CACHED_UPLOAD_BYTES = 4 << 20,
    /* Below this the driver is the faster, if the helpers' cores have had time to fall asleep. */
    SMALLEST_LONE_DOWNLOAD_BYTES = 4 << 20,
};

/* No driver is slower than this, and no thread needs longer to start or wake on an idle core. */
static const double slowest_bytes_a_second = 4e9, longest_start = 1e-3;
static const double longest_light_sleep = 1e-3;
/* A pause this many times as long as a stall makes stalls a small share of the time. */
static const double pause_per_stall = 30, longest_pause = 10;
static const double pause_after_failure = 1;

/* Whether copies come so often that the helpers would wait from one to the next. */
static bool note_repeat(struct copy_history *history, double now)
{
    if (now - atomic_exchange(&history->latest_at, now) > HELPER_IDLE_MILLISECONDS / 1e3)
        history->repeats = 0;
    return history->repeats++ >= FEWEST_REPEATS;
}

static size_t threads_for_large(const struct copy_conditions *copy)
{
    bool is_long_upload = copy->is_upload && copy->bytes >= THROUGH_CACHE_BYTES;
    size_t most = is_long_upload ? THREADS_THROUGH_CACHE : USUAL_THREADS;
    size_t threads = MIN(copy->cores, most);
    /* The driver stages too: about as fast as one thread of ours going up, and two coming down. */
    bool beats_driver = threads > (copy->is_upload ? 1 : 2);
    return beats_driver && copy->bytes * threads >= SMALLEST_BYTES_TIMES_THREADS ? threads : 0;
}

static bool is_short_lone_download(struct copy_history *history, const struct copy_conditions *copy)
{
    return !copy->is_upload && copy->bytes < SMALLEST_LONE_DOWNLOAD_BYTES &&
           copy->now - atomic_exchange(&history->short_download_at, copy->now) >
               longest_light_sleep;
}

static size_t threads_for_small(struct copy_history *history, const struct copy_conditions *copy)
{
    if (copy->now < history->paused_until || is_short_lone_download(history, copy))
        return 0;
    /* A staged copy waits for its stream, which the driver's copy of this size may not. */
    if (copy->is_async || copy->cores < FEWEST_CORES_FOR_SMALL)
        return 0;
    size_t share = copy->is_upload ? UPLOAD_BYTES_PER_THREAD : DOWNLOAD_BYTES_PER_THREAD;
    return MIN(MIN(copy->cores, USUAL_THREADS), copy->bytes / share);
}

static size_t choose_threads(struct copy_history *history, const struct copy_conditions *copy)
{
    bool is_repeated = note_repeat(history, copy->now);
    history->bytes += copy->bytes;
    bool ring_pays = history->bytes >= BYTES_THAT_PAY_FOR_RING || is_repeated;
    if (copy->now < history->failed_until)
        return 0;
    if (copy->bytes >= PLAN_LARGE_BYTES)
        return ring_pays ? threads_for_large(copy) : 0;
    return is_repeated ? threads_for_small(history, copy) : 0;
}

struct copy_plan plan_copy(struct copy_history *history, const struct copy_conditions *copy)
{
    bool is_requested = copy->requested_threads >= 0;
    size_t threads = is_requested ? MIN((size_t)copy->requested_threads, MOST_REQUESTED_THREADS)
                                  : choose_threads(history, copy);
    return (struct copy_plan){
        .threads = (int)threads,
        .needs_uncached_source =
            !is_requested && copy->is_upload && copy->bytes < SMALLEST_CACHED_UPLOAD_BYTES,
        .fills_ring_through_cache = copy->bytes >= THROUGH_CACHE_BYTES && threads > USUAL_THREADS,
    };
}

/* On busy cores a thread loses its turn, and a small copy then takes many times the driver's. */
static double seconds_stalled(const struct copy_report *copy)
{
    double stall = copy->seconds - (double)copy->bytes / slowest_bytes_a_second;
    return stall > longest_start ? stall : 0;
}

/* On busy cores the helpers may get no turn at all, and the caller alone loses to the driver. */
static double seconds_unaided(struct copy_history *history, const struct copy_report *copy)
{
    if (copy->bytes_by_caller <= copy->bytes / 4 * 3) {
        history->unaided_in_a_row = 0;
        return 0;
    }
    if (++history->unaided_in_a_row < UNAIDED_COPIES_BEFORE_PAUSE)
        return 0;
    history->unaided_in_a_row = 0;
    return copy->seconds * UNAIDED_COPIES_BEFORE_PAUSE;
}

void plan_review(struct copy_history *history, const struct copy_report *copy, double now)
{
    double stall = seconds_stalled(copy) + seconds_unaided(history, copy);
    if (stall > 0)
        history->paused_until = now + MIN(stall * pause_per_stall, longest_pause);
}

void plan_note_failure(struct copy_history *history, double now)
{
    history->failed_until = now + pause_after_failure;
}
