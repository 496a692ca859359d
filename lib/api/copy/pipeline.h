/* One staged copy: threads move data between the caller's memory and a ring of pinned memory. */
#ifndef API_COPY_PIPELINE_H
#define API_COPY_PIPELINE_H

#include "plan.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>

/* Half of this stalls downloads. More is no faster, and takes longer to pin. */
enum { PIPELINE_RING_BYTES = 32 << 20 };

struct ring {
    char *memory;
    /* Each copy starts where the last one ended, since the bus is slow to write to cached lines. */
    size_t next;
};

struct transfer {
    char *host, *device;
    size_t bytes;
    bool is_upload, is_async;
    cudaStream_t stream;
};

/*
 * The ring must be pinned. Whether or not it succeeds, no helper is at work for it, and no event or
 * transfer of its own is left, when it returns. The seconds leave out the wait for earlier work.
 */
bool pipeline_copy(const struct transfer *transfer, const struct copy_plan *plan, struct ring *ring,
                   double *seconds);

#endif
