/* Pinned host memory for the caller. */
#include "api/errors/arguments.h"
#include "api/errors/latest.h"
#include "base/resources.h"
#include "cuvet.h"
#include "helpers.h"
#include "pinned.h"
#include "region.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <search.h>
#include <sys/mman.h>

enum {
    MOST_THREADS = 12,
    BYTES_PER_THREAD = 4 << 20,
    /* Reading the limits takes several files, which would show in a small allocation. */
    SMALLEST_CHECKED_BYTES = 16 << 20,
};

/* We keep each size, since CUDA forgets it at a cudaDeviceReset and the memory stays. */
struct allocation {
    char *start;
    size_t bytes;
    unsigned long long cudas_id; /* of its region, if cudaHostAlloc made it; else 0 */
};

/* Only ever taken after a CUDA call has succeeded, which none does in a forked child. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations;

static int by_address(const void *one, const void *other)
{
    uintptr_t a = (uintptr_t)((const struct allocation *)one)->start;
    uintptr_t b = (uintptr_t)((const struct allocation *)other)->start;
    return (a > b) - (a < b);
}

/* Returns the allocation that starts there, or one of no bytes. */
static struct allocation forget(void *pointer)
{
    const struct allocation key = {.start = pointer};
    pthread_mutex_lock(&lock);
    struct allocation **node = tfind(&key, &allocations, by_address);
    struct allocation *kept = node ? *node : NULL;
    tdelete(&key, &allocations, by_address);
    pthread_mutex_unlock(&lock);
    struct allocation allocation = kept ? *kept : key;
    free(kept);
    return allocation;
}

static bool is_remembered(void *pointer)
{
    pthread_mutex_lock(&lock);
    bool is_found = tfind(&(struct allocation){.start = pointer}, &allocations, by_address);
    pthread_mutex_unlock(&lock);
    return is_found;
}

static bool remember(struct allocation allocation)
{
    struct allocation *kept = malloc(sizeof *kept);
    if (!kept)
        return false;
    *kept = allocation;
    pthread_mutex_lock(&lock);
    bool is_kept = tsearch(kept, &allocations, by_address);
    pthread_mutex_unlock(&lock);
    if (!is_kept)
        free(kept);
    return is_kept; // NOLINT(clang-analyzer-unix.Malloc): the tree holds it
}

static int explain_shortage(size_t bytes, const char *reason)
{
    POOL_SCOPE;
    return failure_because(cudaErrorMemoryAllocation, CAUSE_HOST_MEMORY_FULL,
                           "Pin less and reuse it, or give the job more host memory.",
                           "asked for %s of pinned memory (%zu bytes), but %s", text_bytes(bytes),
                           bytes, reason);
}

/* The code is 0 if it was our own record that could not be allocated. */
static int explain_refusal(int code, size_t bytes)
{
    if (!code || code == cudaErrorMemoryAllocation)
        return explain_shortage(bytes, "the host could not pin so much");
    return outcome(code);
}

/* Linux maps more than it has, and kills the process that then touches it. */
static int check_room(size_t bytes)
{
    POOL_SCOPE;
    unsigned long long room = bytes < SMALLEST_CHECKED_BYTES ? bytes : resources_free_memory();
    if (bytes <= room)
        return 0;
    return explain_shortage(bytes,
                            text_format("only %s is available to this process", text_bytes(room)));
}

static int thread_count(size_t bytes)
{
    size_t wanted = bytes / BYTES_PER_THREAD;
    if (wanted <= 1)
        return 1;
    int cores = helpers_usable_cores(), most = cores < MOST_THREADS ? cores : MOST_THREADS;
    return wanted < (size_t)most ? (int)wanted : most;
}

static int map_and_register(void **pointer, size_t bytes)
{
    char *start = pinned_map(bytes, thread_count(bytes));
    if (!start)
        return explain_shortage(bytes, "it could not be mapped; ulimit -v may be the limit");
    int code = cudaHostRegister(start, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped);
    if (!code && remember((struct allocation){start, bytes, 0})) {
        *pointer = start;
        return outcome(0);
    }
    if (!code)
        cudaHostUnregister(start);
    munmap(start, bytes);
    return explain_refusal(code, bytes);
}

/*
 * Under WSL a kernel reaches registered memory only by another address, and under confidential
 * computing nothing can be registered.
 */
static bool kernels_reach_registered_memory(void)
{
    int device = 0, can_register = 0, has_same_address = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&can_register, cudaDevAttrHostRegisterSupported, device);
    cudaDeviceGetAttribute(&has_same_address, cudaDevAttrCanUseHostPointerForRegisteredMem, device);
    return can_register && has_same_address;
}

/*
 * A cudaDeviceReset frees CUDA's memory, so it may give an address that the caller has yet to free.
 * That block is held while another is taken, or the late free would release the new memory.
 */
static int allocate_at_new_address(void **start, size_t bytes) // NOLINT(misc-no-recursion)
{
    int code = cudaHostAlloc(start, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    void *first = code ? NULL : *start;
    if (first && is_remembered(first)) {
        *start = NULL;
        code = allocate_at_new_address(start, bytes);
        cudaFreeHost(first);
    }
    return code;
}

static int allocate_by_cuda(void **pointer, size_t bytes)
{
    void *start = NULL;
    struct region region;
    int code = allocate_at_new_address(&start, bytes);
    if (!code)
        code = region_of(start, &region);
    if (!code && remember((struct allocation){start, bytes, region.id})) {
        *pointer = start;
        return outcome(0);
    }
    cudaFreeHost(start);
    return explain_refusal(code, bytes);
}

int cuvet_malloc_host(void **pointer, size_t count, size_t size)
{
    size_t bytes;
    int code = check_request(pointer, count, size, &bytes);
    /* Start CUDA first, so that a machine without it is told so at once. */
    if (!code)
        code = outcome(cudaFree(NULL));
    if (code || !bytes)
        return code;
    code = check_room(bytes);
    if (code)
        return code;
    return kernels_reach_registered_memory() ? map_and_register(pointer, bytes)
                                             : allocate_by_cuda(pointer, bytes);
}

static int explain_foreign_pointer(const void *pointer, const struct region *region)
{
    const char *fix = "Free each allocation once, by the pointer that cuvet_malloc_host gave.";
    if (region->kind == REGION_DEVICE || region->kind == REGION_MANAGED)
        fix = "Release it with cuvet_free.";
    else if (region->kind == REGION_PINNED && region->start == (uintptr_t)pointer)
        fix = "Release it with cudaFreeHost or cudaHostUnregister.";
    return failure_because(cudaErrorInvalidValue, CAUSE_NOT_AN_ALLOCATION, fix,
                           "%p is %s memory, and not the start of a live allocation from "
                           "cuvet_malloc_host",
                           pointer, region_kind_name(region->kind));
}

/* A cudaDeviceReset has already freed CUDA's memory, and unpinned ours. */
static int release(struct allocation allocation, const struct region *region)
{
    if (allocation.cudas_id)
        return region->id == allocation.cudas_id ? (int)cudaFreeHost(allocation.start) : 0;
    int code = region->kind == REGION_PINNED ? (int)cudaHostUnregister(allocation.start) : 0;
    /* Pages that stay pinned must stay mapped. */
    if (!code)
        munmap(allocation.start, allocation.bytes);
    return code;
}

int cuvet_free_host(void *pointer)
{
    struct region region;
    int code = pointer ? region_of(pointer, &region) : 0;
    if (code || !pointer)
        return outcome(code);
    struct allocation allocation = forget(pointer);
    if (!allocation.bytes)
        return explain_foreign_pointer(pointer, &region);
    if ((code = release(allocation, &region)))
        remember(allocation);
    return outcome(code);
}
