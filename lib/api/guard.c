#include "guard.h"

#include "api/errors/latest.h"
#include "capture.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The poison reads as NaN or -1. The zones differ from it, so that copied poison shows. */
enum { POISON_BYTE = 0xff, ZONE_BYTE = 0xa5 };

struct allocation {
    struct allocation *next;
    char *base; /* of the front zone */
    size_t bytes;
    unsigned long long region_id;
    unsigned long number;
    const void *return_address;
};

/* Only ever taken after a CUDA call has succeeded, which none does in a forked child. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation *allocations;
static unsigned long allocations_made;
static enum { UNREAD, OFF, ON } _Atomic setting;

static bool variable_is_on(void)
{
    static const char *const off[] = {"", "0", "no", "off", "false"};
    POOL_SCOPE;
    const char *value = getenv("CUVET_GUARD");
    value = text_trim(text_copy(value ? value : ""));
    bool is_on = true;
    for (size_t i = 0; i < COUNT_OF(off); i++)
        is_on &= strcasecmp(value, off[i]) != 0;
    return is_on;
}

bool guard_is_on(void)
{
    if (setting == UNREAD)
        setting = variable_is_on() ? ON : OFF;
    return setting == ON;
}

static char *callers_part(const struct allocation *allocation)
{
    return allocation->base + GUARD_ZONE_BYTES;
}

/* On a stream of its own, since using the default one would ruin a capture. */
static int paint(const struct allocation *allocation, size_t poisoned_bytes)
{
    cudaStream_t stream;
    int code = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (code)
        return code;
    char *start = callers_part(allocation);
    code = cudaMemsetAsync(allocation->base, ZONE_BYTE, GUARD_ZONE_BYTES, stream);
    if (!code)
        code = cudaMemsetAsync(start + allocation->bytes, ZONE_BYTE, GUARD_ZONE_BYTES, stream);
    if (!code && poisoned_bytes)
        code = cudaMemsetAsync(start, POISON_BYTE, poisoned_bytes, stream);
    if (!code)
        code = cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    return code;
}

int guard_allocate(void **pointer, size_t bytes, const void *return_address)
{
    struct allocation *allocation = calloc(1, sizeof *allocation);
    size_t total;
    if (!allocation || __builtin_add_overflow(bytes, 2 * GUARD_ZONE_BYTES, &total)) {
        free(allocation);
        return cudaErrorMemoryAllocation;
    }
    allocation->bytes = bytes;
    allocation->return_address = return_address;
    struct region region = {0};
    int code = cudaMalloc((void **)&allocation->base, total);
    if (!code)
        code = region_of(allocation->base, &region);
    if (!code)
        code = paint(allocation, bytes);
    if (code) {
        if (allocation->base)
            cudaFree(allocation->base);
        free(allocation);
        return code;
    }
    allocation->region_id = region.id;
    *pointer = callers_part(allocation);
    pthread_mutex_lock(&lock);
    allocation->number = ++allocations_made;
    allocation->next = allocations;
    allocations = allocation;
    pthread_mutex_unlock(&lock);
    return 0;
}

/* By id, since after a cudaDeviceReset the address may belong to another allocation. */
static struct allocation **find(const struct region *region)
{
    struct allocation **link = &allocations;
    while (*link && (*link)->region_id != region->id)
        link = &(*link)->next;
    return link;
}

void guard_narrow(struct region *region)
{
    if (region->kind != REGION_DEVICE || !guard_is_on())
        return;
    pthread_mutex_lock(&lock);
    const struct allocation *allocation = *find(region);
    if (allocation) {
        region->start = (uintptr_t)callers_part(allocation);
        region->size = allocation->bytes;
    }
    pthread_mutex_unlock(&lock);
}

static char *describe(const struct allocation *allocation)
{
    const char *origin = "";
    Dl_info caller;
    if (dladdr(allocation->return_address, &caller) && caller.dli_fname)
        origin =
            text_format(", made at %s+%#tx", basename(caller.dli_fname),
                        (const char *)allocation->return_address - 1 - (char *)caller.dli_fbase);
    return text_format("allocation %lu (%zu bytes at %p%s)", allocation->number, allocation->bytes,
                       (void *)callers_part(allocation), origin);
}

static int report_overrun(const struct allocation *allocation, size_t before, size_t after)
{
    POOL_SCOPE;
    struct strings sides = {0};
    if (before)
        strings_add(&sides, "%zu byte%s%s before its start", before, text_plural((long long)before),
                    before == GUARD_ZONE_BYTES ? " or more" : "");
    if (after)
        strings_add(&sides, "%zu byte%s%s past its end", after, text_plural((long long)after),
                    after == GUARD_ZONE_BYTES ? " or more" : "");
    /* Each overrun is reported once. */
    paint(allocation, 0);
    return failure_because(
        cudaErrorIllegalAddress, CAUSE_GUARD_OVERRUN,
        "Check the bounds in the kernels since the last check; compute-sanitizer "
        "names the line.",
        "%s was overrun by %s", describe(allocation), text_join(sides, " and "));
}

static int check(const struct allocation *allocation)
{
    unsigned char front[GUARD_ZONE_BYTES], back[GUARD_ZONE_BYTES];
    int code = cudaMemcpy(front, allocation->base, sizeof front, cudaMemcpyDeviceToHost);
    if (!code)
        code = cudaMemcpy(back, callers_part(allocation) + allocation->bytes, sizeof back,
                          cudaMemcpyDeviceToHost);
    if (code)
        return outcome(code);
    size_t before = GUARD_ZONE_BYTES, after = GUARD_ZONE_BYTES;
    while (before && front[GUARD_ZONE_BYTES - before] == ZONE_BYTE)
        before--;
    while (after && back[after - 1] == ZONE_BYTE)
        after--;
    return before || after ? report_overrun(allocation, before, after) : outcome(0);
}

/* The allocation may be another GPU's, whose kernels this thread's calls would not wait for. */
static int check_on_its_gpu(const struct allocation *allocation, const struct region *region,
                            bool waits_for_all_streams)
{
    bool has_entered = !region_is_current(region) && region_enter(region);
    int code = outcome(waits_for_all_streams ? (int)cudaDeviceSynchronize() : 0);
    /* The default stream cannot be used during a capture, so the zones wait for the next check. */
    if (!code && !capture_holds(NULL))
        code = check(allocation);
    if (has_entered)
        region_leave();
    return code;
}

int guard_check_all(void)
{
    /* Repainting a zone waits, which must not ruin another thread's capture. */
    CAPTURE_RELAXED(mode);
    int code = outcome(0);
    pthread_mutex_lock(&lock);
    for (struct allocation **link = &allocations; *link && !code;) {
        struct allocation *allocation = *link;
        struct region region;
        code = outcome(region_of(allocation->base, &region));
        if (!code && region.id != allocation->region_id) {
            *link = allocation->next; /* a cudaDeviceReset took it */
            free(allocation);
        } else if (!code) {
            code = check_on_its_gpu(allocation, &region, false);
            link = &allocation->next;
        }
    }
    pthread_mutex_unlock(&lock);
    return code;
}

static struct allocation *take(const void *pointer, const struct region *region)
{
    pthread_mutex_lock(&lock);
    struct allocation **link = find(region);
    struct allocation *allocation = *link && callers_part(*link) == pointer ? *link : NULL;
    if (allocation)
        *link = allocation->next;
    pthread_mutex_unlock(&lock);
    return allocation;
}

bool guard_release(void *pointer, int *code)
{
    struct region region;
    *code = outcome(region_of(pointer, &region));
    if (*code)
        return true;
    struct allocation *allocation = take(pointer, &region);
    if (!allocation)
        return false;
    *code = check_on_its_gpu(allocation, &region, true);
    int freed = cudaFree(allocation->base);
    if (!*code)
        *code = outcome(freed);
    free(allocation);
    return true;
}
