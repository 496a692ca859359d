#include "calls.h"

#include "allocations.h"
#include "cuda-types.h"
#include "guard/guard.h"
#include "hold.h"
#include "kernels.h"
#include "shortage.h"

/* The start of CUDA_KERNEL_NODE_PARAMS_v2. */
struct kernel_node {
    void *function;
    unsigned sizes[7];
    void **parameters, **extra, *kernel;
};

enum { OUT_OF_MEMORY = 2, CAPTURE_INVALIDATED = 901, CAPTURE_UNJOINED = 904 };

static void add_on_device(uint64_t start, uint64_t size)
{
    allocations_add(start, size, true);
    shortage_note_allocation();
}

#define NEW_NODE void **node, void *graph, void *after, size_t count

#define WAIT_FOR(stream) uint64_t start = kernels_begin_wait(), kernels_settle(stream, start)
#define ALLOCATE(size) wanted = (size), add_on_device(*start, size)
#define FREE(start, size) uint64_t now = allocations_clock(), allocations_free(start, size, now)
/* Calls whose arguments are not looked at have at most six, all of which are passed in registers.
 */
#define ANY_ARGUMENTS (void *a, void *b, void *c, void *d, void *e, void *f), (a, b, c, d, e, f)

/* A call that takes a stream has a twin for per-thread default streams. */
#define CALL(EACH, name, ...) EACH(name, false, __VA_ARGS__)
#define TWINS(EACH, name, ...) EACH(name, false, __VA_ARGS__) EACH(name##_ptsz, true, __VA_ARGS__)

/* Each has a name, parameters, arguments, what comes before the call and what follows a success. */
// clang-format off
#define WRAPPED_CALLS(X)                                                                           \
    CALL(X, cuGetProcAddress, (const char *name, void **found, int version, uint64_t flags),       \
         (name, found, version, flags), , *found = calls_wrapper_of(*found))                       \
    CALL(X, cuGetProcAddress_v2,                                                                   \
         (const char *name, void **found, int version, uint64_t flags, int *why),                  \
         (name, found, version, flags, why), , *found = calls_wrapper_of(*found))                  \
                                                                                                   \
    CALL(X, cuInit, ANY_ARGUMENTS, kernels_read_settings(), )                                      \
    CALL(X, cuLibraryGetKernel, (void **kernel, void *library, const char *name),                  \
         (kernel, library, name), , kernels_add_handle(*kernel, library))                          \
    TWINS(X, cuLaunchKernel, (void *f, SIZES, void *stream, void **values, void **extra),          \
          (f, a, b, c, x, y, z, shared, stream, values, extra),                                    \
          kernels_before_launch(f, STREAM(stream)), kernels_after_launch(f, STREAM(stream)))       \
    TWINS(X, cuLaunchCooperativeKernel, (void *f, SIZES, void *stream, void **values),             \
          (f, a, b, c, x, y, z, shared, stream, values),                                           \
          kernels_before_launch(f, STREAM(stream)), kernels_after_launch(f, STREAM(stream)))       \
    TWINS(X, cuLaunchKernelEx,                                                                     \
          (const struct launch_config *config, void *f, void **values, void **extra),              \
          (config, f, values, extra), if (config) kernels_before_launch(f, STREAM(config->stream)),\
          kernels_after_launch(f, STREAM(config->stream)))                                         \
    CALL(X, cuLaunch, ANY_ARGUMENTS, kernels_miss_launch(), )                                      \
    CALL(X, cuLaunchGrid, ANY_ARGUMENTS, kernels_miss_launch(), )                                  \
    CALL(X, cuLaunchGridAsync, ANY_ARGUMENTS, kernels_miss_launch(), )                             \
    CALL(X, cuLaunchCooperativeKernelMultiDevice, ANY_ARGUMENTS, kernels_miss_launch(), )          \
                                                                                                   \
    TWINS(X, cuStreamBeginCapture_v2, ANY_ARGUMENTS, , kernels_count_capture(1))                   \
    TWINS(X, cuStreamBeginCaptureToGraph, ANY_ARGUMENTS, , kernels_count_capture(1))               \
    TWINS(X, cuStreamEndCapture, ANY_ARGUMENTS, ends_capture = true, kernels_count_capture(-1))    \
    CALL(X, cuGraphAddKernelNode, (NEW_NODE, const struct kernel_node *p),                         \
         (node, graph, after, count, p), , kernels_add_to_graph(p->function))                      \
    CALL(X, cuGraphAddKernelNode_v2, (NEW_NODE, const struct kernel_node *p),                      \
         (node, graph, after, count, p), , kernels_add_to_graph(p->function ?: p->kernel))         \
    CALL(X, cuGraphAddNode, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))                           \
    CALL(X, cuGraphAddNode_v2, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))                        \
    CALL(X, cuGraphNodeSetParams, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))                     \
    CALL(X, cuGraphExecNodeSetParams, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))                 \
    CALL(X, cuGraphKernelNodeSetParams, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))               \
    CALL(X, cuGraphKernelNodeSetParams_v2, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))            \
    CALL(X, cuGraphExecKernelNodeSetParams, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))           \
    CALL(X, cuGraphExecKernelNodeSetParams_v2, ANY_ARGUMENTS, , kernels_add_to_graph(NULL))        \
    TWINS(X, cuGraphLaunch, (void *graph, void *stream), (graph, stream),                          \
          if (kernels_launches_block()) kernels_launch_graph(STREAM(stream)),                      \
          kernels_launch_graph(STREAM(stream)))                                                    \
                                                                                                   \
    CALL(X, cuCtxSynchronize, (void), (), WAIT_FOR(EVERY_STREAM))                                  \
    CALL(X, cuCtxSynchronize_v2, (void *context), (context), uint64_t start = kernels_begin_wait(),\
         context ? stream_settle(context, EVERY_STREAM, start) : kernels_settle(EVERY_STREAM, start))\
    TWINS(X, cuStreamSynchronize, (void *stream), (stream), WAIT_FOR(STREAM(stream)))              \
    CALL(X, cuMemcpyDtoH_v2, (void *to, uint64_t from, size_t size), (to, from, size),             \
         uint64_t start = kernels_begin_wait(), if (size) kernels_settle(LEGACY_STREAM, start))    \
                                                                                                   \
    CALL(X, cuLibraryUnload, (void *library), (library), hold_briefly(), kernels_unload(library))  \
    CALL(X, cuModuleUnload, ANY_ARGUMENTS, hold_briefly(), kernels_unload(NULL))                   \
    CALL(X, cuCtxDestroy_v2, ANY_ARGUMENTS, hold(), kernels_unload(NULL))                          \
    CALL(X, cuDevicePrimaryCtxReset, ANY_ARGUMENTS, hold(), kernels_unload(NULL))                  \
    CALL(X, cuDevicePrimaryCtxReset_v2, ANY_ARGUMENTS, hold(), kernels_unload(NULL))               \
    CALL(X, cuDevicePrimaryCtxRelease, ANY_ARGUMENTS, hold(), kernels_unload(NULL))                \
    CALL(X, cuDevicePrimaryCtxRelease_v2, ANY_ARGUMENTS, hold(), kernels_unload(NULL))             \
                                                                                                   \
    CALL(X, cuMemAlloc_v2, (uint64_t *start, size_t size), (start, size), ALLOCATE(size))          \
    CALL(X, cuMemAllocManaged, (uint64_t *start, size_t size, unsigned flags),                     \
         (start, size, flags), , allocations_add(*start, size, false))                             \
    CALL(X, cuMemHostAlloc, (uint64_t *start, size_t size, unsigned flags),                        \
         (start, size, flags), , allocations_add(*start, size, false))                             \
    CALL(X, cuMemAllocPitch_v2,                                                                    \
         (uint64_t *start, size_t *pitch, size_t width, size_t height, unsigned item),             \
         (start, pitch, width, height, item), wanted = width * height,                             \
         add_on_device(*start, *pitch * height))                                                   \
    TWINS(X, cuMemAllocAsync, (uint64_t *start, size_t size, void *stream),                        \
          (start, size, stream), ALLOCATE(size))                                                   \
    TWINS(X, cuMemAllocFromPoolAsync, (uint64_t *start, size_t size, void *pool, void *stream),    \
          (start, size, pool, stream), ALLOCATE(size))                                             \
    CALL(X, cuMemCreate, (uint64_t *memory, size_t size, const void *kind, uint64_t flags),        \
         (memory, size, kind, flags), wanted = size, )                                             \
    CALL(X, cuMemMap, (uint64_t start, size_t size, size_t offset, uint64_t memory, uint64_t flags),\
         (start, size, offset, memory, flags), , add_on_device(start, size))                       \
    CALL(X, cuMemFree_v2, (uint64_t start), (start), FREE(start, 1))                               \
    CALL(X, cuMemFreeHost, (uint64_t start), (start), FREE(start, 1))                              \
    TWINS(X, cuMemFreeAsync, (uint64_t start, void *stream), (start, stream), FREE(start, 1))      \
    CALL(X, cuMemUnmap, (uint64_t start, size_t size), (start, size), FREE(start, size))
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters, and statements
#define DEFINE_WRAPPER(name, per_thread, parameters, arguments, before, after)                     \
    static int(*drivers_##name) parameters;                                                        \
    static int wrap_##name parameters                                                              \
    {                                                                                              \
        __attribute__((unused)) const bool is_per_thread = per_thread;                             \
        uint64_t wanted = 0; /* bytes of the GPU's memory */                                       \
        bool ends_capture = false;                                                                 \
        before;                                                                                    \
        int code = drivers_##name arguments;                                                       \
        if (code == OUT_OF_MEMORY && wanted)                                                       \
            shortage_record(wanted);                                                               \
        ends_capture &= code == CAPTURE_INVALIDATED || code == CAPTURE_UNJOINED;                   \
        if (code == 0 || ends_capture) {                                                           \
            after;                                                                                 \
        }                                                                                          \
        return code;                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
WRAPPED_CALLS(DEFINE_WRAPPER)

#define ROW(name, ...) {#name, (void **)&drivers_##name, (void *)wrap_##name},
static const struct call {
    const char *name;
    void **drivers, *wrapper;
} calls[] = {WRAPPED_CALLS(ROW){0}};

/* cuGetProcAddress gives the addresses of exports, so the address tells a call's version. */
static void *watched(void *function)
{
    for (const struct call *call = calls; function && call->name; call++)
        if (*call->drivers == function)
            return call->wrapper;
    return function;
}

void calls_start(const struct driver *driver)
{
    if (!kernels_start(driver))
        return;
    shortage_start(driver);
    for (const struct call *call = calls; call->name; call++)
        *call->drivers = driver_export(driver, call->name);
    guard_start(driver, watched);
}

void *calls_wrapper_of(void *function)
{
    return guard_wrapper_of(function) ?: watched(function);
}
