/* What several files need of cuda.h, which this library is built without. */
#ifndef TRIAGE_WATCH_CUDA_TYPES_H
#define TRIAGE_WATCH_CUDA_TYPES_H

#include "streams.h"

/* CU_EVENT_DISABLE_TIMING and CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR. */
enum { WITHOUT_TIMING = 2, AS_DESCRIPTOR = 1 };

/* The start of CUlaunchConfig. */
struct launch_config {
    unsigned sizes[7];
    void *stream;
};

/* The parameters of a launch that give its grid, its block and its shared memory. */
#define SIZES                                                                                      \
    unsigned a, unsigned b, unsigned c, unsigned x, unsigned y, unsigned z, unsigned shared

/* The call's stream, in which NULL stands for the default one of the call's kind. */
#define STREAM(stream) ((stream) ? (stream) : is_per_thread ? PER_THREAD_STREAM : LEGACY_STREAM)

#endif
