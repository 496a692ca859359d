/* Devices, contexts and failure. */
#include "api/driver.h"
#include "internal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct standin standin = {.gpus = 1, .busy_gpu = -1, .free_bytes = (size_t)1 << 30};
struct standin_counts standin_tally;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holds_lock;
static _Thread_local int current_device, device_before_push = -1;
static _Atomic pid_t started_in;
static int calls_until_failure, failure_code;
static size_t printf_buffer = 8650752;

struct CUctx_st {
    char unused;
};
static struct CUctx_st contexts[MOST_GPUS];

__attribute__((constructor)) static void read_variables(void)
{
    const char *value;
    if ((value = getenv("STANDIN_GPUS")))
        standin.gpus = (int)strtol(value, NULL, 10);
    if ((value = getenv("STANDIN_BUSY_GPU")))
        standin.busy_gpu = (int)strtol(value, NULL, 10);
    if ((value = getenv("STANDIN_FREE_BYTES")))
        standin.free_bytes = strtoull(value, NULL, 10);
}

void standin_fail_call(int nth, int code)
{
    calls_until_failure = nth;
    failure_code = code;
}

bool standin_call_failed(void)
{
    bool has_come = calls_until_failure == 0;
    calls_until_failure = 0;
    return has_come;
}

struct standin_counts standin_counts(void)
{
    return standin_tally;
}

int standin_begin(void)
{
    if (started_in && started_in != getpid())
        return cudaErrorInitializationError;
    started_in = getpid();
    pthread_mutex_lock(&lock);
    holds_lock = true;
    standin_tally.calls++;
    if (calls_until_failure && --calls_until_failure == 0)
        return failure_code;
    return standin.start_error;
}

cudaError_t standin_end(int code)
{
    if (holds_lock)
        pthread_mutex_unlock(&lock);
    holds_lock = false;
    return code;
}

static int begin_on(int device)
{
    int code = standin_begin();
    return code || (device >= 0 && device < standin.gpus) ? code : cudaErrorInvalidDevice;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = 12040;
    return standin_end(standin_begin());
}

cudaError_t cudaGetDeviceCount(int *count)
{
    int code = standin_begin();
    if (!code)
        *count = standin.gpus;
    return standin_end(code);
}

cudaError_t cudaSetDevice(int device)
{
    int code = begin_on(device);
    if (!code && device == standin.busy_gpu)
        code = cudaErrorDevicesUnavailable;
    if (!code)
        current_device = device;
    return standin_end(code);
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current_device;
    return standin_end(standin_begin());
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    int code = begin_on(device);
    if (!code) {
        *properties = (struct cudaDeviceProp){.name = "Stand-in \"A\", 2 GB",
                                              .major = 8,
                                              .pciBusID = 0x3b + device,
                                              .totalGlobalMem = STANDIN_TOTAL_BYTES};
        memset(properties->uuid.bytes, 0xa0 + device, sizeof properties->uuid.bytes);
    }
    return standin_end(code);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    static const int values[128] = {
        [cudaDevAttrMaxThreadsPerBlock] = 1024,
        [cudaDevAttrMaxBlockDimX] = 1024,
        [cudaDevAttrMaxBlockDimY] = 1024,
        [cudaDevAttrMaxBlockDimZ] = 64,
        [cudaDevAttrMaxGridDimX] = 2147483647,
        [cudaDevAttrMaxGridDimY] = 65535,
        [cudaDevAttrMaxGridDimZ] = 65535,
        [cudaDevAttrMaxSharedMemoryPerBlock] = 49152,
        [cudaDevAttrWarpSize] = 32,
        [cudaDevAttrMultiProcessorCount] = 108,
        [cudaDevAttrMaxThreadsPerMultiProcessor] = 2048,
        [cudaDevAttrMemoryClockRate] = 1215000,
        [cudaDevAttrGlobalMemoryBusWidth] = 5120,
        [cudaDevAttrL2CacheSize] = 1 << 20,
        [cudaDevAttrComputeCapabilityMajor] = 8,
        [cudaDevAttrEccEnabled] = 1,
    };
    int code = begin_on(device);
    if (!code && (attribute < 1 || attribute >= 128))
        code = cudaErrorInvalidValue;
    if (code)
        return standin_end(code);
    *value = values[attribute];
    if (attribute == cudaDevAttrComputeMode && device == standin.busy_gpu)
        *value = cudaComputeModeExclusiveProcess;
    if (attribute == cudaDevAttrPageableMemoryAccessUsesHostPageTables)
        *value = standin.shares_page_tables;
    if (attribute == cudaDevAttrHostRegisterSupported)
        *value = !standin.cannot_register;
    if (attribute == cudaDevAttrCanUseHostPointerForRegisteredMem)
        *value = !standin.registers_at_other_address;
    return standin_end(0);
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    int code = begin_on(device);
    if (!code && (peer < 0 || peer >= standin.gpus))
        code = cudaErrorInvalidDevice;
    if (!code)
        *can_access = device != peer;
    return standin_end(code);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    *value = limit == cudaLimitPrintfFifoSize ? printf_buffer : 0;
    return standin_end(standin_begin());
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    if (limit == cudaLimitPrintfFifoSize)
        printf_buffer = value < (size_t)1 << 30 ? value : (size_t)1 << 30;
    return standin_end(standin_begin());
}

cudaError_t cudaDeviceSynchronize(void)
{
    int code = standin_begin();
    return standin_end(code ? code : standin_finish_gpu(current_device));
}

cudaError_t cudaDeviceReset(void)
{
    int code = standin_begin();
    if (!code && !(code = standin_finish_gpu(current_device)))
        standin_release_memory();
    return standin_end(code);
}

int standin_current_gpu(void)
{
    return current_device;
}

CUcontext standin_context(int gpu)
{
    return &contexts[gpu];
}

CUcontext driver_current_context(void)
{
    return &contexts[current_device];
}

int driver_push_context(CUcontext context)
{
    if (device_before_push >= 0)
        abort();
    device_before_push = current_device;
    current_device = (int)(context - contexts);
    return 0;
}

void driver_pop_context(void)
{
    if (device_before_push < 0)
        abort();
    current_device = device_before_push;
    device_before_push = -1;
}
