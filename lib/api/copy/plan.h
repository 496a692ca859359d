/* Whether staging a copy will pay, and how to do it. Nothing here looks at the machine. */
#ifndef API_COPY_PLAN_H
#define API_COPY_PLAN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* A large copy pays for starting its threads, and a small one needs them to be waiting. */
enum { PLAN_SMALLEST_BYTES = 1 << 20, PLAN_LARGE_BYTES = 16 << 20 };

/* What earlier copies have taught. It starts as zeros, and threads may share it. */
struct copy_history {
    atomic_size_t bytes, repeats, unaided_in_a_row;
    _Atomic double latest_at, short_download_at, paused_until, failed_until;
};

struct copy_conditions {
    size_t bytes;
    bool is_upload, is_async;
    size_t cores;
    long requested_threads; /* negative if the choice is ours */
    double now;             /* in seconds, as all times here are */
};

struct copy_plan {
    int threads; /* counting the caller; 0 leaves the copy to the driver */
    bool needs_uncached_source, fills_ring_through_cache;
};

/* How a staged copy went. Its time leaves out the wait for earlier work. */
struct copy_report {
    size_t bytes, bytes_by_caller;
    double seconds;
};

struct copy_plan plan_copy(struct copy_history *history, const struct copy_conditions *copy);
/* Pauses the staging of small copies if this one shows that the cores are busy. */
void plan_review(struct copy_history *history, const struct copy_report *copy, double now);
/* A limit on threads or pinned memory is likely to hold for the next copy too. */
void plan_note_failure(struct copy_history *history, double now);

#endif
