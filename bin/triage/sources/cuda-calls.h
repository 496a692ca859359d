/* The part of CUDA's driver API that cuda-triage uses, opened at run time. */
#ifndef TRIAGE_SOURCES_CUDA_CALLS_H
#define TRIAGE_SOURCES_CUDA_CALLS_H

#include "catalog/codes.h"

#include <stddef.h>

typedef unsigned long long device_pointer;

enum {
    ATTRIBUTE_SHARED_BYTES = 8,
    ATTRIBUTE_CLOCK_KHZ = 13,
    ATTRIBUTE_SM_COUNT = 16,
    ATTRIBUTE_KERNEL_TIME_LIMIT = 17,
    ATTRIBUTE_INTEGRATED = 18,
    ATTRIBUTE_COMPUTE_MODE = 20,
    ATTRIBUTE_MEMORY_CLOCK_KHZ = 36,
    ATTRIBUTE_MEMORY_BUS_BITS = 37,
    ATTRIBUTE_CACHE_BYTES = 38,
    ATTRIBUTE_SM_THREADS = 39,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
    ATTRIBUTE_MOST_SHARED_BYTES = 97,
};
enum { FUNCTION_MOST_SHARED_BYTES = 8, STREAM_NON_BLOCKING = 1, STREAM_NOT_READY = 600 };

/* Declared here, because cuda.h would rename them to forms that older drivers lack. */
#define DRIVER_CALLS(X)                                                                            \
    X(Init, unsigned)                                                                              \
    X(DeviceGetCount, int *)                                                                       \
    X(DeviceGet, int *, int)                                                                       \
    X(DeviceGetName, char *, int, int)                                                             \
    X(DeviceGetUuid, char *, int)                                                                  \
    X(DeviceGetPCIBusId, char *, int, int)                                                         \
    X(DeviceGetAttribute, int *, int, int)                                                         \
    X(DevicePrimaryCtxRetain, void **, int)                                                        \
    X(DevicePrimaryCtxRelease, int)                                                                \
    X(CtxSetCurrent, void *)                                                                       \
    X(CtxSynchronize, void)                                                                        \
    X(MemAlloc_v2, device_pointer *, size_t)                                                       \
    X(MemcpyHtoD_v2, device_pointer, const void *, size_t)                                         \
    X(MemcpyDtoH_v2, void *, device_pointer, size_t)                                               \
    X(ModuleLoadData, void **, const void *)                                                       \
    X(ModuleGetFunction, void **, void *, const char *)                                            \
    X(LaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
      void *, void **, void **)                                                                    \
    X(DeviceTotalMem_v2, size_t *, int)                                                            \
    X(DeviceCanAccessPeer, int *, int, int)                                                        \
    X(CtxEnablePeerAccess, void *, unsigned)                                                       \
    X(CtxDisablePeerAccess, void *)                                                                \
    X(MemGetInfo_v2, size_t *, size_t *)                                                           \
    X(MemAllocHost_v2, void **, size_t)                                                            \
    X(MemsetD8Async, device_pointer, unsigned char, size_t, void *)                                \
    X(MemcpyHtoDAsync_v2, device_pointer, const void *, size_t, void *)                            \
    X(MemcpyDtoHAsync_v2, void *, device_pointer, size_t, void *)                                  \
    X(MemcpyPeerAsync, device_pointer, void *, device_pointer, void *, size_t, void *)             \
    X(FuncSetAttribute, void *, int, int)                                                          \
    X(StreamCreateWithPriority, void **, unsigned, int)                                            \
    X(StreamQuery, void *)                                                                         \
    X(StreamSynchronize, void *)                                                                   \
    X(EventCreate, void **, unsigned)                                                              \
    X(EventRecord, void *, void *)                                                                 \
    X(EventElapsedTime, float *, void *, void *)

extern struct cuda_calls {
#define X(name, ...) int (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
    DRIVER_CALLS(X)
#undef X
} cuda_calls;

/* Any call may be missing from a given driver. */
#define CU(name, ...) (cuda_calls.name ? cuda_calls.name(__VA_ARGS__) : CODE_SYMBOL_NOT_FOUND)

/* libcuda is a handle from dlopen. */
void cuda_calls_load(void *libcuda);

#endif
