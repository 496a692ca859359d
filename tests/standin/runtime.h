/*
 * A stand-in for the CUDA runtime, with host memory for a GPU. The suites that need no control of
 * it also run on a real GPU, which keeps the two alike.
 */
#ifndef STANDIN_RUNTIME_H
#define STANDIN_RUNTIME_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

/* Tests may change these. The commands' stand-ins take the first three from STANDIN_ variables. */
struct standin {
    int gpus;
    int busy_gpu;      /* in exclusive mode and held by another process, or -1 */
    size_t free_bytes; /* of STANDIN_TOTAL_BYTES */
    int start_error;   /* what every call gives, as when there is no driver */
    bool refuses_pinning;
    bool cannot_register;            /* as under confidential computing */
    bool registers_at_other_address; /* as under WSL */
    bool leaves_uploads_in_flight;   /* cudaMemcpy then does, as it may for pageable memory */
    bool shares_page_tables;         /* as on Grace, where the GPU reaches all host memory */
};
extern struct standin standin;
#define STANDIN_TOTAL_BYTES ((size_t)2 << 30)

/* Makes the nth call from now give this code, once. */
void standin_fail_call(int nth, int code);
/* Whether that call has come. Either way, it will not now. */
bool standin_call_failed(void);

struct standin_counts {
    int calls, allocations, events, pending_operations;
    int pinned_copies; /* those queued on a stream, which staging makes */
    size_t pinned_bytes;
};
struct standin_counts standin_counts(void);

/* Device memory as cuMemMap leaves it, with less mapped than reserved. */
char *standin_map_part(size_t reserved, size_t mapped);

#endif
