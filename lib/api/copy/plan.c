#include "plan.h"

#include "api/helpers.h"

#include <sys/param.h>

/*
 * An upload reads memory that no cache holds, so it needs more threads to keep the bus busy. A
 * download reads what the bus has just put in the shared cache, and more threads only slow it.
 */
enum { USUAL_THREADS = 8, LARGE_UPLOAD_THREADS = 12, MOST_REQUESTED_THREADS = 64 };

enum {
    /* With few threads the gain is small, so the copy must be longer to pay for them. */
    SMALLEST_BYTES_TIMES_THREADS = 64 << 20,
    /* Pinning a ring takes as long as copying about this much the plain way. */
    BYTES_THAT_PAY_FOR_RING = 64 << 20,
    /*
     * The bus reads a core's own cache slowly. Only in an upload this long do the threads get so
     * far ahead that the data has moved on to the shared cache, which is faster than memory.
     * Pushing it there with cldemote helps on some hosts and hurts on others.
     */
    THROUGH_CACHE_BYTES = 256 << 20,
};

enum {
    FEWEST_REPEATS = 8,
    FEWEST_CORES_FOR_SMALL = 4,
    UPLOAD_BYTES_PER_THREAD = 128 << 10,
    DOWNLOAD_BYTES_PER_THREAD = 256 << 10,
};

enum {
    /* Enough to hide the driver's fixed cost, and under 4% of the time of a copy of 1 GiB. */
    TIMED_BYTES = 4 << 20,
    MOST_COPIES_BETWEEN_TIMINGS = 64,
    /* A pause this many times as long as the loss before it keeps all losses under 2%. */
    PAUSE_PER_LOSS = 64,
};

/*
 * Staging must beat this share of the driver's time. A short timing makes the driver look slower
 * than it is, and so do the threads of other processes that are staging.
 */
static const double share_to_beat = 0.75;
/* A timing that a page fault or a lost core has lengthened must not excuse later copies. */
static const double most_rise_per_timing = 1.25;
/* Savings excuse the odd slow copy. They fade, so that staging stops soon after cores get busy. */
static const double most_saved = 5e-3, share_of_savings_kept = 7.0 / 8;
/* The first copies after a pause may lose this much, since they start the threads. */
static const double starting_allowance = 0.5e-3;
/* A process that was stopped during a copy seems to have lost far more than it did. */
static const double longest_stall = 0.15;
static const double pause_after_failure = 1;

/* Whether copies come so often that the helpers would wait from one to the next. */
static bool note_repeat(struct copy_history *history, double now)
{
    if (now - history->latest_at > HELPER_IDLE_MILLISECONDS / 1e3)
        history->repeats = 0;
    history->latest_at = now;
    return history->repeats++ >= FEWEST_REPEATS;
}

static size_t threads_for_large(const struct copy_conditions *copy)
{
    size_t threads = MIN(copy->cores, copy->is_upload ? LARGE_UPLOAD_THREADS : USUAL_THREADS);
    /* The driver stages too: about as fast as one thread of ours going up, and two coming down. */
    bool beats_driver = threads > (copy->is_upload ? 1 : 2);
    return beats_driver && copy->bytes * threads >= SMALLEST_BYTES_TIMES_THREADS ? threads : 0;
}

size_t plan_smallest_bytes(size_t cores)
{
    return cores < FEWEST_CORES_FOR_SMALL ? PLAN_LARGE_BYTES : PLAN_SMALLEST_BYTES;
}

static size_t threads_for_small(const struct copy_conditions *copy)
{
    /* A staged copy waits for its stream, which the driver's copy of this size may not. */
    if (copy->is_async || copy->bytes < plan_smallest_bytes(copy->cores))
        return 0;
    size_t share = copy->is_upload ? UPLOAD_BYTES_PER_THREAD : DOWNLOAD_BYTES_PER_THREAD;
    return MIN(MIN(copy->cores, USUAL_THREADS), copy->bytes / share);
}

/* How many threads could beat the driver on idle cores, or 0 if none could. */
static size_t useful_threads(struct copy_history *history, const struct copy_conditions *copy)
{
    bool is_repeated = note_repeat(history, copy->now);
    history->bytes += copy->bytes;
    bool ring_pays = history->bytes >= BYTES_THAT_PAY_FOR_RING || is_repeated;
    if (copy->now < history->failed_until)
        return 0;
    if (copy->bytes >= PLAN_LARGE_BYTES)
        return ring_pays ? threads_for_large(copy) : 0;
    return is_repeated ? threads_for_small(copy) : 0;
}

static struct copy_score *score_for(struct copy_history *history,
                                    const struct copy_conditions *copy)
{
    size_t size_class = 0;
    while (size_class + 1 < PLAN_SIZE_CLASSES && copy->bytes >= (size_t)PLAN_SMALLEST_BYTES
                                                                    << (size_class + 1))
        size_class++;
    return &history->scores[copy->is_upload][size_class];
}

/* The first timings are the least sure, so they come at copies 0, 1, 2, 4, 8 and so on. */
static bool is_timing_due(size_t copies)
{
    return (copies & (copies - 1)) == 0 || copies % MOST_COPIES_BETWEEN_TIMINGS == 0;
}

static bool can_time_a_part(size_t bytes)
{
    return bytes / 2 >= TIMED_BYTES;
}

static struct copy_plan plan_with(size_t threads, const struct copy_conditions *copy)
{
    return (struct copy_plan){
        .threads = (int)threads,
        .fills_ring_through_cache = copy->bytes >= THROUGH_CACHE_BYTES && threads > USUAL_THREADS,
    };
}

struct copy_plan plan_copy(struct copy_history *history, const struct copy_conditions *copy)
{
    if (copy->requested_threads >= 0)
        return plan_with(MIN((size_t)copy->requested_threads, MOST_REQUESTED_THREADS), copy);
    struct copy_plan plan = plan_with(useful_threads(history, copy), copy);
    struct copy_score *score = plan.score = score_for(history, copy);
    if (!plan.threads || score->paused_bytes > 0) {
        score->paused_bytes -= (double)copy->bytes;
        return plan_with(0, copy);
    }
    if (score->copies_since_pause == 0)
        score->recently_saved = starting_allowance;
    if (is_timing_due(score->copies_since_pause++) || score->is_in_doubt)
        plan.timed_bytes = can_time_a_part(copy->bytes) ? TIMED_BYTES : copy->bytes;
    score->is_in_doubt = false;
    plan.driver_seconds_a_byte = score->driver_seconds_a_byte;
    return plan;
}

void plan_note_driver_time(struct copy_plan *plan, double seconds)
{
    double earlier = plan->score->driver_seconds_a_byte;
    double latest = plan->driver_seconds_a_byte = seconds / (double)plan->timed_bytes;
    plan->score->driver_seconds_a_byte =
        earlier > 0 ? MIN(latest, earlier * most_rise_per_timing) : latest;
}

static void pause_staging(struct copy_score *score, size_t bytes)
{
    double lost = starting_allowance - score->recently_saved;
    double most_lost = MAX(longest_stall, score->driver_seconds_a_byte * (double)bytes);
    score->paused_bytes = MIN(lost, most_lost) * PAUSE_PER_LOSS / score->driver_seconds_a_byte;
    score->copies_since_pause = 0;
}

void plan_note_staged_time(const struct copy_plan *plan, size_t bytes, double seconds)
{
    struct copy_score *score = plan->score;
    if (!score || score->driver_seconds_a_byte <= 0)
        return;
    double saved = share_to_beat * plan->driver_seconds_a_byte * (double)bytes - seconds;
    score->recently_saved = MIN(score->recently_saved * share_of_savings_kept + saved, most_saved);
    if (score->recently_saved >= 0)
        return;
    /* Pages that were never touched would have slowed the driver too, as only a timing shows. */
    score->is_in_doubt = !plan->timed_bytes && can_time_a_part(bytes);
    if (score->is_in_doubt)
        score->recently_saved = 0;
    else
        pause_staging(score, bytes);
}

void plan_note_failure(struct copy_history *history, double now)
{
    history->failed_until = now + pause_after_failure;
}
