#include "api/errors/arguments.h"
#include "api/errors/latest.h"
#include "cuvet.h"
#include "guard.h"
#include "region.h"

#include <cuda_runtime_api.h>

static int explain_allocation(int code, size_t bytes)
{
    size_t free_bytes, total_bytes;
    int device;
    /* If these fail too, CUDA could not start, and the size is beside the point. */
    if (code != cudaErrorMemoryAllocation || cudaGetDevice(&device) != cudaSuccess ||
        cudaMemGetInfo(&free_bytes, &total_bytes) != cudaSuccess)
        return outcome(code);

    POOL_SCOPE;
    const char *fix = "Ask for less, or free some first; nvidia-smi shows who holds the rest.";
    if (bytes > total_bytes)
        fix = "Check how the size is computed, or work on the data in parts.";
    else if (bytes <= free_bytes)
        fix = "Leave CUDA a few MiB to spare, and check that ulimit -v is not the limit.";
    return failure_because(
        code, CAUSE_GPU_MEMORY_FULL, fix, "asked for %s (%zu bytes), but GPU %d has %s free of %s",
        text_bytes(bytes), bytes, device, text_bytes(free_bytes), text_bytes(total_bytes));
}

int cuvet_malloc(void **pointer, size_t count, size_t size)
{
    size_t bytes;
    int code = check_request(pointer, count, size, &bytes);
    if (code)
        return code;
    code = guard_is_on() && bytes ? guard_allocate(pointer, bytes, __builtin_return_address(0))
                                  : (int)cudaMalloc(pointer, bytes);
    if (!code)
        return outcome(0);
    *pointer = NULL;
    return explain_allocation(code, bytes);
}

static int explain_free(int code, void *pointer)
{
    const enum cause cause = CAUSE_NOT_AN_ALLOCATION;
    struct region region;
    if (code != cudaErrorInvalidValue || region_of(pointer, &region) != 0)
        return outcome(code);
    guard_narrow(&region);
    if (region.kind == REGION_PAGEABLE)
        return failure_because(code, cause,
                               "Free each allocation once, and host memory with free().",
                               "%p is not a live device allocation: it was freed already, dates "
                               "from before a cudaDeviceReset, or is host memory",
                               pointer);
    if (region.kind == REGION_PINNED)
        return failure_because(code, cause,
                               "Release it with cuvet_free_host, cudaFreeHost or "
                               "cudaHostUnregister, whichever matches how it was pinned.",
                               "%p is pinned host memory, not a device allocation", pointer);
    if (region.start == (uintptr_t)pointer)
        return failure_because(
            code, cause,
            "If it must be released, use the function that matches how it was allocated.",
            "%p is device memory, but not from cuvet_malloc or cudaMalloc", pointer);
    return failure_because(code, cause, "Free the pointer that the allocation returned.",
                           "%p points %td bytes into an allocation of %zu bytes, not at its start",
                           pointer, (ptrdiff_t)((uintptr_t)pointer - region.start), region.size);
}

int cuvet_free(void *pointer)
{
    if (!pointer)
        return outcome(0);
    int code;
    if (guard_is_on() && guard_release(pointer, &code))
        return code;
    return explain_free(cudaFree(pointer), pointer);
}

int cuvet_memory_info(size_t *free_bytes, size_t *total_bytes)
{
    if (!free_bytes || !total_bytes)
        return failure_null(free_bytes ? "the total_bytes argument" : "the free_bytes argument");
    *free_bytes = *total_bytes = 0;
    return outcome(cudaMemGetInfo(free_bytes, total_bytes));
}
