/*
 * Whether to stage a copy, and with how many threads. Staged copies are timed against the driver's
 * own, and staging pauses when it loses. Nothing here looks at the machine.
 */
#ifndef API_COPY_PLAN_H
#define API_COPY_PLAN_H

#include <stdbool.h>
#include <stddef.h>

/* A large copy pays for starting its threads, and a small one needs them to be waiting. */
enum { PLAN_SMALLEST_BYTES = 1 << 20, PLAN_LARGE_BYTES = 16 << 20 };
/* One for each power of two from 1 MiB, and one for everything from 128 MiB. */
enum { PLAN_SIZE_CLASSES = 8 };

/* How staging compares with the driver, in one direction and size class. Times are in seconds. */
struct copy_score {
    double driver_seconds_a_byte;
    double recently_saved;
    double paused_bytes; /* what the driver must copy before staging is tried again */
    size_t copies_since_pause;
    bool is_in_doubt; /* an untimed copy has lost, and the next is timed */
};

/* What earlier copies have shown. It starts as zeros. */
struct copy_history {
    size_t bytes, repeats;
    double latest_at, failed_until;
    struct copy_score scores[2][PLAN_SIZE_CLASSES];
};

struct copy_conditions {
    size_t bytes;
    bool is_upload, is_async;
    size_t cores;
    long requested_threads; /* negative if the choice is ours */
    double now;
};

struct copy_plan {
    int threads;        /* counting the caller; 0 leaves the whole copy to the driver, untimed */
    size_t timed_bytes; /* the driver copies these first, to show its speed */
    bool fills_ring_through_cache;
    double driver_seconds_a_byte; /* what this copy is judged against */
    struct copy_score *score;     /* NULL if the threads were requested */
};

/* No smaller copy is staged on that many cores, unless threads are requested. */
size_t plan_smallest_bytes(size_t cores);
struct copy_plan plan_copy(struct copy_history *history, const struct copy_conditions *copy);
/* These two times must leave out the wait for earlier work on the GPU. */
void plan_note_driver_time(struct copy_plan *plan, double seconds);
void plan_note_staged_time(const struct copy_plan *plan, size_t bytes, double seconds);
/* A limit on threads or pinned memory is likely to hold for the next copy too. */
void plan_note_failure(struct copy_history *history, double now);

#endif
