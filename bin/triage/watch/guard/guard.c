#include "guard.h"

#include "allocator.h"
#include "bounds.h"
#include "findings.h"
#include "launches.h"
#include "sharing.h"
#include "sites.h"
#include "triage/watch/cuda-types.h"
#include "triage/watch/record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PITCH_ALIGNMENT = 512 };

/* The other errors are an earlier kernel's fault, or come from a capture or from shutting down. */
static bool is_refusal(int code)
{
    static const int codes[] = {CUDA_INVALID_VALUE, 9, 209, 222, 400, 701, 720};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (code == codes[i])
            return true;
    return false;
}

/* NVIDIA's libraries try launches that may not fit. */
static int note_refusal(const struct refusal *refusal, const void *caller)
{
    if (!is_refusal(refusal->code))
        return refusal->code;
    guard_lock();
    if (!is_in_nvidia_library(caller))
        record_refusal(refusal);
    guard_unlock();
    return refusal->code;
}

static int after_wait(int code)
{
    guard_lock();
    probes_collect();
    guard_unlock();
    return code;
}

static bool fence(uint64_t *start, uint64_t size, const void *caller)
{
    uint64_t address = start && !kernels_have_faulted() ? allocator_take(size, caller) : 0;
    if (address)
        *start = address;
    return address;
}

/* Another pool's memory may be meant for sharing, or be the host's. A graph owns what is allocated
 * in it. */
static bool fence_in_stream(uint64_t *start, uint64_t size, void *pool, void *stream,
                            const void *caller)
{
    const struct context *context = context_current();
    void *usual = NULL, *owner = context ? context->handle : NULL;
    if (context && !kernels_are_captured()) {
        DRIVER(cuDeviceGetDefaultMemPool, &usual, context->device);
        if (!pool)
            DRIVER(cuDeviceGetMemPool, &pool, context->device);
        if (stream && stream != LEGACY_STREAM && stream != PER_THREAD_STREAM)
            DRIVER(cuStreamGetCtx, stream, &owner);
        if (pool == usual && owner == context->handle)
            return fence(start, size, caller);
    }
    allocator_count_unfenced(kernels_are_captured() ? UNFENCED_GRAPH : UNFENCED_POOL, caller);
    return false;
}

/* The cache is given back as soon as the program needs it. */
static int add_cache(int code, size_t *free_bytes)
{
    const struct context *context = code == 0 && free_bytes ? context_current() : NULL;
    if (context)
        *free_bytes += context->cached_bytes;
    return code;
}

static bool fence_rows(uint64_t *start, size_t *pitch, size_t width, size_t height,
                       const void *caller)
{
    size_t rounded = roundup(width, PITCH_ALIGNMENT), size;
    if (!pitch || __builtin_mul_overflow(rounded, height, &size) || !fence(start, size, caller))
        return false;
    *pitch = rounded;
    return true;
}

static int count_unfenced(int code, enum unfenced reason, const void *caller)
{
    if (code == 0)
        allocator_count_unfenced(reason, caller);
    return code;
}

/* NCCL asks for a range in order to map it again, and so needs the driver's own answer. */
static const struct block *block_to_describe(uint64_t address, const void *caller)
{
    const struct block *block = block_at(address);
    guard_lock();
    bool is_for_program = block && !is_in_nvidia_library(caller);
    guard_unlock();
    return is_for_program ? block : NULL;
}

static bool holds(const struct block *block, uint64_t address)
{
    return block->state == BLOCK_LIVE && address - block->allocation.start < block->allocation.size;
}

static int answer_range(int code, uint64_t *start, size_t *size, uint64_t address,
                        const void *caller)
{
    enum { NOT_FOUND = 500 };
    const struct block *block = code == 0 ? block_to_describe(address, caller) : NULL;
    if (block && start)
        *start = block->allocation.start;
    if (block && size)
        *size = block->allocation.size;
    return block && !holds(block, address) ? NOT_FOUND : code;
}

static int answer_attributes(int code, unsigned count, const int *attributes, void **values,
                             uint64_t address, const void *caller)
{
    enum { CONTEXT = 1, MEMORY_TYPE = 2, RANGE_START = 11, RANGE_SIZE = 12 };
    const struct block *block = code == 0 ? block_to_describe(address, caller) : NULL;
    for (unsigned i = 0; block && i < count; i++) {
        bool is_live = holds(block, address);
        if (attributes[i] == CONTEXT)
            *(void **)values[i] = is_live ? block->context->handle : NULL;
        else if (attributes[i] == MEMORY_TYPE && !is_live)
            *(unsigned *)values[i] = 0;
        else if (attributes[i] == RANGE_START)
            *(uint64_t *)values[i] = is_live ? block->allocation.start : 0;
        else if (attributes[i] == RANGE_SIZE)
            *(uint64_t *)values[i] = is_live ? block->allocation.size : 0;
    }
    return code;
}

static int allow_peer(int code, void *owner)
{
    const struct context *user = code == 0 ? context_current() : NULL;
    struct context *context = user ? context_of(owner) : NULL;
    guard_lock();
    if (context)
        blocks_allow_peer(context, user->device);
    guard_unlock();
    return code;
}

/* Blocks are not kept by pool, so these devices get every device's. */
static int allow_pool_users(int code, const struct memory_access *users, size_t count)
{
    guard_lock();
    for (size_t i = 0; code == 0 && i < count; i++)
        for (struct context *context = contexts;
             users[i].flags && context < contexts + MOST_CONTEXTS; context++)
            if (context->handle)
                blocks_allow_peer(context, users[i].device);
    guard_unlock();
    return code;
}

static int end_context(int (*next)(void *), void *handle)
{
    struct context *context = contexts;
    while (context < contexts + MOST_CONTEXTS - 1 && context->handle != handle)
        context++;
    if (!handle || context->handle != handle)
        return next(handle);
    allocator_check_all(context);
    int code = next(handle);
    if (code == 0)
        allocator_forget(context);
    return code;
}

/* A kernel can be named only while its code is loaded. */
static void check_before_unload(void)
{
    static uint64_t checked;
    if (__atomic_exchange_n(&checked, launches_count(), __ATOMIC_RELAXED) != launches_count())
        allocator_check_all(NULL);
}

/* A release ends the context only if it was the last. */
static int end_primary_context(int (*next)(int), int device, bool is_reset)
{
    struct context *primary = NULL;
    for (struct context *context = contexts; context < contexts + MOST_CONTEXTS; context++)
        primary =
            context->handle && context->is_primary && context->device == device ? context : primary;
    if (primary && is_reset)
        allocator_check_all(primary);
    else if (primary)
        check_before_unload();
    unsigned flags;
    int code = next(device), is_active = !is_reset;
    if (primary && !is_reset)
        DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &is_active);
    if (primary && code == 0 && !is_active)
        allocator_forget(primary);
    return code;
}

static int note_primary(int code, void **handle)
{
    struct context *context = code == 0 ? context_of(*handle) : NULL;
    if (context)
        context->is_primary = true;
    return code;
}

static int finish_launch(const char *call, int code, const struct guarded_launch *launch,
                         const unsigned *sizes, const void *caller)
{
    if (code == 0)
        launch_end(launch);
    return note_refusal(
        &(struct refusal){call, code, .function = launch->kernel.function, .sizes = sizes}, caller);
}

#define CALLER __builtin_return_address(0)
#define LAUNCH(f, stream, values, extra, sizes, arguments)                                         \
    struct guarded_launch launch;                                                                  \
    launch_begin(&launch, f, STREAM(stream), values, extra);                                       \
    return finish_launch(call, next arguments, &launch, sizes, CALLER)
#define SIZE_LIST ((const unsigned[]){a, b, c, x, y, z, shared})

/* The driver may still have room for what we had none for, once the cache has gone. */
#define ALLOCATE(is_fenced, arguments)                                                             \
    int code = (is_fenced) ? 0 : next arguments;                                                   \
    return code == CUDA_OUT_OF_MEMORY && allocator_make_room() ? next arguments : code
#define FREE(is_ordered, arguments)                                                                \
    return block_at(start)                                                                         \
               ? allocator_free(call, start, is_ordered)                                           \
               : note_refusal(&(struct refusal){call, next arguments, .to = start}, CALLER)

/* Each of these calls has at most six arguments, all passed in registers. */
#define WORDS (uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f)
#define MOVE(to, from, size)                                                                       \
    int code = is_within_bounds(to, size) && is_within_bounds(from, size) ? next(a, b, c, d, e, f) \
                                                                          : CUDA_INVALID_VALUE;    \
    return note_refusal(&(struct refusal){call, code, to, from, size, NULL, NULL}, CALLER)

#define MOVE_BOX(misfit_of)                                                                        \
    struct extent misfit = misfit_of((const void *)a);                                             \
    MOVE(misfit.start, 0, misfit.size)
/* The guard's own events and waits would ruin a capture, so it begins between them. */
#define BEGIN_CAPTURE                                                                              \
    guard_lock();                                                                                  \
    int code = next(a, b, c, d, e, f);                                                             \
    guard_unlock();                                                                                \
    return code

#define CALL(EACH, name, ...) EACH(name, #name, false, __VA_ARGS__)
#define TWINS(EACH, name, suffix, ...)                                                             \
    CALL(EACH, name, __VA_ARGS__) EACH(name##suffix, #name, true, __VA_ARGS__)
#define MOVERS(EACH, stem, version, ...)                                                           \
    TWINS(EACH, stem##version, _ptds, WORDS, __VA_ARGS__)                                          \
    TWINS(EACH, stem##Async##version, _ptsz, WORDS, __VA_ARGS__)
#define SETTERS(EACH, bits)                                                                        \
    TWINS(EACH, cuMemsetD##bits##_v2, _ptds, WORDS, MOVE(a, 0, (bits) / 8 * c))                    \
    TWINS(EACH, cuMemsetD##bits##Async, _ptsz, WORDS, MOVE(a, 0, (bits) / 8 * c))                  \
    TWINS(EACH, cuMemsetD2D##bits##_v2, _ptds, WORDS,                                              \
          MOVE(a, 0, size_of_rows(b, (bits) / 8 * d, e)))                                          \
    TWINS(EACH, cuMemsetD2D##bits##Async, _ptsz, WORDS,                                            \
          MOVE(a, 0, size_of_rows(b, (bits) / 8 * d, e)))

/* Each has a name, parameters and a body, in which next is the call that it stands before. */
// clang-format off
#define GUARDED_CALLS(X)                                                                           \
    CALL(X, cuMemAlloc_v2, (uint64_t *start, size_t size),                                         \
         ALLOCATE(fence(start, size, CALLER), (start, size)))                                      \
    CALL(X, cuMemAllocPitch_v2,                                                                    \
         (uint64_t *start, size_t *pitch, size_t width, size_t height, unsigned item),             \
         ALLOCATE(fence_rows(start, pitch, width, height, CALLER),                                 \
                  (start, pitch, width, height, item)))                                            \
    TWINS(X, cuMemAllocAsync, _ptsz, (uint64_t *start, size_t size, void *stream),                 \
          ALLOCATE(fence_in_stream(start, size, NULL, stream, CALLER), (start, size, stream)))     \
    TWINS(X, cuMemAllocFromPoolAsync, _ptsz,                                                       \
          (uint64_t *start, size_t size, void *pool, void *stream),                                \
          ALLOCATE(fence_in_stream(start, size, pool, stream, CALLER), (start, size, pool, stream)))\
    CALL(X, cuMemAllocManaged, WORDS,                                                              \
         return count_unfenced(next(a, b, c, d, e, f), UNFENCED_MANAGED, CALLER))                  \
    CALL(X, cuMemCreate, WORDS, allocator_count_unfenced(UNFENCED_MAPPED, CALLER);                 \
         ALLOCATE(false, (a, b, c, d, e, f)))                                                      \
    CALL(X, cuMemFree_v2, (uint64_t start), FREE(false, (start)))                                  \
    TWINS(X, cuMemFreeAsync, _ptsz, (uint64_t start, void *stream), FREE(true, (start, stream)))   \
                                                                                                   \
    TWINS(X, cuLaunchKernel, _ptsz, (void *f, SIZES, void *stream, void **values, void **extra),   \
          LAUNCH(f, stream, values, extra, SIZE_LIST,                                              \
                 (f, a, b, c, x, y, z, shared, stream, values, extra)))                            \
    TWINS(X, cuLaunchCooperativeKernel, _ptsz, (void *f, SIZES, void *stream, void **values),      \
          LAUNCH(f, stream, values, NULL, SIZE_LIST,                                               \
                 (f, a, b, c, x, y, z, shared, stream, values)))                                   \
    TWINS(X, cuLaunchKernelEx, _ptsz,                                                              \
          (const struct launch_config *config, void *f, void **values, void **extra),              \
          if (!config) return next(config, f, values, extra);                                      \
          LAUNCH(f, config->stream, values, extra, config->sizes, (config, f, values, extra)))     \
                                                                                                   \
    MOVERS(X, cuMemcpy, , MOVE(a, b, c))                                                           \
    MOVERS(X, cuMemcpyHtoD, _v2, MOVE(a, b, c))                                                    \
    MOVERS(X, cuMemcpyDtoH, _v2, MOVE(a, b, c))                                                    \
    MOVERS(X, cuMemcpyDtoD, _v2, MOVE(a, b, c))                                                    \
    MOVERS(X, cuMemcpyPeer, , MOVE(a, c, e))                                                       \
    MOVERS(X, cuMemcpy2D, _v2, MOVE_BOX(misfit_of_2d_copy))                                        \
    MOVERS(X, cuMemcpy3D, _v2, MOVE_BOX(misfit_of_3d_copy))                                        \
    TWINS(X, cuMemcpy2DUnaligned_v2, _ptds, WORDS, MOVE_BOX(misfit_of_2d_copy))                    \
    SETTERS(X, 8) SETTERS(X, 16) SETTERS(X, 32)                                                    \
                                                                                                   \
    TWINS(X, cuStreamBeginCapture_v2, _ptsz, WORDS, BEGIN_CAPTURE)                                 \
    TWINS(X, cuStreamBeginCaptureToGraph, _ptsz, WORDS, BEGIN_CAPTURE)                             \
    CALL(X, cuMemGetInfo_v2, (size_t *free_bytes, size_t *total),                                  \
         return add_cache(next(free_bytes, total), free_bytes))                                    \
    CALL(X, cuCtxSynchronize, (void), return after_wait(next()))                                   \
    CALL(X, cuCtxSynchronize_v2, (void *context), return after_wait(next(context)))                \
    TWINS(X, cuStreamSynchronize, _ptsz, (void *stream), return after_wait(next(stream)))          \
                                                                                                   \
    CALL(X, cuMemGetAddressRange_v2, (uint64_t *start, size_t *size, uint64_t address),            \
         return answer_range(next(start, size, address), start, size, address, CALLER))            \
    CALL(X, cuPointerGetAttribute, (void *value, int which, uint64_t address),                     \
         return answer_attributes(next(value, which, address), 1, &which, &value, address, CALLER))\
    CALL(X, cuPointerGetAttributes, (unsigned count, int *which, void **values, uint64_t address), \
         return answer_attributes(next(count, which, values, address), count, which, values,       \
                                  address, CALLER))                                                \
    CALL(X, cuIpcGetMemHandle, (struct shared_handle *handle, uint64_t address),                   \
         return handle && block_at(address) ? sharing_export(handle, address)                      \
                                            : next(handle, address))                               \
    CALL(X, cuIpcOpenMemHandle_v2, (uint64_t *address, struct shared_handle handle, unsigned flags),\
         return address && sharing_is_ours(&handle) ? sharing_import(address, &handle)             \
                                                    : next(address, handle, flags))                \
    CALL(X, cuIpcCloseMemHandle, (uint64_t address),                                               \
         return block_at(address) ? sharing_close(address) : next(address))                        \
    CALL(X, cuCtxEnablePeerAccess, (void *owner, unsigned flags),                                  \
         return allow_peer(next(owner, flags), owner))                                             \
    CALL(X, cuMemPoolSetAccess, (void *pool, const struct memory_access *users, size_t count),     \
         return allow_pool_users(next(pool, users, count), users, count))                          \
                                                                                                   \
    CALL(X, cuModuleUnload, (void *module), check_before_unload(); return next(module))            \
    CALL(X, cuLibraryUnload, (void *library), check_before_unload(); return next(library))         \
    CALL(X, cuDevicePrimaryCtxRetain, (void **context, int device),                                \
         return note_primary(next(context, device), context))                                      \
    CALL(X, cuCtxDetach, (void *context), return end_context(next, context))                       \
    CALL(X, cuCtxDestroy_v2, (void *context), return end_context(next, context))                   \
    CALL(X, cuDevicePrimaryCtxReset, (int gpu), return end_primary_context(next, gpu, true))       \
    CALL(X, cuDevicePrimaryCtxReset_v2, (int gpu), return end_primary_context(next, gpu, true))    \
    CALL(X, cuDevicePrimaryCtxRelease, (int gpu), return end_primary_context(next, gpu, false))    \
    CALL(X, cuDevicePrimaryCtxRelease_v2, (int gpu), return end_primary_context(next, gpu, false))
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses,performance-no-int-to-ptr): lists of parameters, and
// statements
#define DEFINE_WRAPPER(name, label, per_thread, parameters, ...)                                   \
    static int(*next_##name) parameters;                                                           \
    static int guard_##name parameters                                                             \
    {                                                                                              \
        __attribute__((unused)) const bool is_per_thread = per_thread;                             \
        __attribute__((unused)) const char *const call = label;                                    \
        int(*const next) parameters = next_##name;                                                 \
        __VA_ARGS__;                                                                               \
    }
GUARDED_CALLS(DEFINE_WRAPPER)
// NOLINTEND(bugprone-macro-parentheses,performance-no-int-to-ptr)

#define ROW(name, ...) {#name, (void **)&next_##name, (void *)guard_##name, NULL},
static struct call {
    const char *name;
    void **next, *wrapper, *drivers;
} calls[] = {GUARDED_CALLS(ROW){0}};

static void describe_fault(uint64_t address, struct suspects *suspects)
{
    static struct suspects narrowed;
    describe_block_at(address);
    if (launches_suspects(address, &narrowed))
        *suspects = narrowed;
}

void guard_start(const struct driver *driver, void *(*watched)(void *function))
{
    const char *mode = getenv(GUARD_VARIABLE);
    if (!mode)
        return;
    contexts_start(driver);
    sites_start();
    allocator_start(mode);
    record_more_of_fault = describe_fault;
    for (struct call *call = calls; call->name; call++) {
        call->drivers = driver_export(driver, call->name);
        *call->next = watched(call->drivers);
    }
}

void *guard_wrapper_of(void *function)
{
    for (const struct call *call = calls; function && call->name; call++)
        if (call->drivers == function)
            return call->wrapper;
    return NULL;
}
