/* One addition, timed and verified, on one GPU or on the CPU. */
#ifndef VECADD_BENCHMARK_H
#define VECADD_BENCHMARK_H

#include "common/gpu.h"
#include "options.h"
#include "vectors.h"

struct benchmark {
    const struct options *options;
    const struct gpu_identity *gpu; /* NULL under --cpu */
    struct vectors host;
    void *a, *b, *c; /* on the device */
    cuvet_timer *timer;
    bool is_pinned;
    const char *step; /* what was being done when a call failed */
};

enum result { RESULT_OK, RESULT_SLOW, RESULT_WRONG };

struct measurement {
    enum result result;
    int cpu_threads;
    size_t count, vector_bytes, overlapped_parts;
    double upload, add, download, overlapped, cpu; /* in seconds */
    double share_of_peak;                          /* 0 where it would mean nothing */
    size_t wrong, first_wrong;
};

/* These return CUDA's code. The host's vectors must exist first. */
int benchmark_prepare(struct benchmark *benchmark);
int benchmark_run(struct benchmark *benchmark, size_t count, struct measurement *measurement);
/* Undoes benchmark_prepare, however far it got. */
void benchmark_release(struct benchmark *benchmark);

/* Whether vectors of this size measure the memory, and not the cache. */
bool exceeds_cache(int device, size_t vector_bytes);

static inline double gb_per_s(const struct measurement *measurement, int vectors, double seconds)
{
    return seconds > 0 ? (double)measurement->vector_bytes * vectors / seconds / 1e9 : 0;
}

#endif
