/* libcuda's devices, memory and copies. */
#include "catalog/codes.h"
#include "standin.h"
#include "triage/sources/cuda-calls.h"

#include <stdio.h>

enum { ADDRESS_BITS = 40, PAGE = 512 };

int current_device;
double driver_clock;

static int visible[DEVICES], visible_count, contexts[DEVICES];
static struct {
    char *bytes;
    size_t used;
} memories[DEVICES];

bool suffers(const char *fault)
{
    return is_faulty(gpu_of(current_device), fault);
}

static void *memory_of(int device, uint64_t address, size_t bytes)
{
    uint64_t offset = address - ((uint64_t)(device + 1) << ADDRESS_BITS);
    if (offset > memories[device].used || bytes > memories[device].used - offset)
        abort();
    return memories[device].bytes + offset;
}

void *memory_at(uint64_t address, size_t bytes)
{
    return memory_of(current_device, address, bytes);
}

/* Like the real one, it shows a process only one MIG instance, and then no other GPU. */
int cuInit(void)
{
    const char *names = getenv("CUDA_VISIBLE_DEVICES");
    char list[512];
    snprintf(list, sizeof list, "%s", names ? names : "0,1,2,3,4,5,6,7");
    visible_count = 0;
    for (char *name = strtok(list, ","); name; name = strtok(NULL, ",")) {
        int device = device_named(name);
        if (name[0] != 'M' && device >= gpus())
            break;
        if (is_faulty(gpu_of(device), "mig")) {
            visible[0] = device > FIRST_INSTANCE ? device : FIRST_INSTANCE;
            visible_count = 1;
            break;
        }
        visible[visible_count++] = device;
    }
    return visible_count ? 0 : CODE_NO_DEVICE;
}

int cuDriverGetVersion(int *version)
{
    *version = 99000;
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = visible_count;
    return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = visible[ordinal];
    return ordinal < visible_count ? 0 : CODE_INVALID_DEVICE;
}

int cuDeviceGetUuid(char *uuid, int device)
{
    memset(uuid, 0, 16);
    uuid[0] = (char)gpu_of(device);
    return 0;
}

int cuDeviceGetPCIBusId(char *id, int size, int device)
{
    return snprintf(id, size, "0000:%02X:00.0", FIRST_BUS + gpu_of(device)) < 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    const int values[] = {
        [ATTRIBUTE_SHARED_BYTES] = 48 << 10,
        [ATTRIBUTE_CLOCK_KHZ] = 1000000,
        [ATTRIBUTE_SM_COUNT] = SMS,
        [ATTRIBUTE_KERNEL_TIME_LIMIT] = has_fault("desktop"),
        [ATTRIBUTE_INTEGRATED] = has_fault("integrated"),
        [ATTRIBUTE_MEMORY_CLOCK_KHZ] = 1000000,
        [ATTRIBUTE_MEMORY_BUS_BITS] = 4096,
        [ATTRIBUTE_CACHE_BYTES] = 256 << 10,
        [ATTRIBUTE_SM_THREADS] = 2048,
        [ATTRIBUTE_MAJOR] = has_fault("pascal") ? 6 : 8,
        [ATTRIBUTE_MOST_SHARED_BYTES] = (has_fault("pascal") ? 48 : 99) << 10,
    };
    *value = values[attribute];
    return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes)
{
    *bytes = MEMORY_BYTES;
    return 0;
}

int cuDevicePrimaryCtxRetain(int **context, int device)
{
    const char *path = getenv("STANDIN_CALLS");
    FILE *calls = path ? fopen(path, "a") : NULL;
    if (calls) {
        fprintf(calls, "context on %d\n", device);
        fclose(calls);
    }
    contexts[device] = device;
    *context = &contexts[device];
    if (!memories[device].bytes)
        memories[device].bytes = calloc(1, MEMORY_BYTES);
    return 0;
}

int cuCtxSetCurrent(const int *context)
{
    current_device = *context;
    return 0;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total)
{
    *free_bytes = MEMORY_BYTES - memories[current_device].used;
    *total = MEMORY_BYTES;
    return 0;
}

/* It refuses large pieces, as a GPU does whose free memory is scattered. */
int cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    size_t *used = &memories[current_device].used;
    size_t limit = suffers("stingy") ? MEMORY_BYTES - MEMORY_BYTES / 10 : MEMORY_BYTES;
    if (bytes > MEMORY_BYTES / 8 || *used + bytes > limit)
        return CODE_OUT_OF_MEMORY;
    *address = ((uint64_t)(current_device + 1) << ADDRESS_BITS) + *used;
    *used += (bytes + PAGE - 1) / PAGE * PAGE;
    return 0;
}

int cuMemAllocHost_v2(void **memory, size_t bytes)
{
    *memory = malloc(bytes);
    return 0;
}

int cuMemsetD8Async(uint64_t address, unsigned char value, size_t bytes)
{
    memset(memory_at(address, bytes), value, bytes);
    return 0;
}

/* Only the copies of the link tests are this large, and only they are spoilt. */
static int copy(void *to, const void *from, size_t bytes, double rate, bool is_corrupt)
{
    memcpy(to, from, bytes);
    if (is_corrupt && bytes == MEMORY_BYTES / 64)
        ((char *)to)[0x100] ^= 0x10;
    driver_clock += (double)bytes / rate;
    return 0;
}

static double host_link_rate(void)
{
    return suffers("slow-link") ? 3e9 : 25e9;
}

int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t bytes)
{
    return copy(memory_at(to, bytes), from, bytes, host_link_rate(), suffers("bad-upload"));
}

int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t bytes)
{
    return copy(to, memory_at(from, bytes), bytes, host_link_rate(), suffers("bad-download"));
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t bytes)
{
    return cuMemcpyHtoDAsync_v2(to, from, bytes);
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes)
{
    return cuMemcpyDtoHAsync_v2(to, from, bytes);
}

int cuDeviceCanAccessPeer(int *is_possible)
{
    *is_possible = !has_fault("geforce");
    return 0;
}

/* The faults are on the way from the last GPU to the first. */
int cuMemcpyPeerAsync(uint64_t to, const int *to_context, uint64_t from, const int *from_context,
                      size_t bytes)
{
    bool is_to_first = *to_context == 0;
    if (is_to_first && suffers("peer-hang"))
        hang();
    if (is_to_first && suffers("peer-drops"))
        return 0;
    double rate = has_fault("geforce") ? 8e9 : 90e9;
    if (is_to_first && suffers("slow-peer"))
        rate = 50e9;
    if (has_fault("slow-fabric"))
        rate = 20e9;
    return copy(memory_of(*to_context, to, bytes), memory_of(*from_context, from, bytes), bytes,
                rate, is_to_first && suffers("bad-peer"));
}

int cuEventCreate(double **event)
{
    *event = malloc(sizeof **event);
    return 0;
}

int cuEventRecord(double *event)
{
    *event = driver_clock;
    return 0;
}

int cuEventElapsedTime(float *milliseconds, const double *start, const double *stop)
{
    *milliseconds = (float)((*stop - *start) * 1e3);
    return 0;
}

static int succeed(void)
{
    return 0;
}

#define SUCCEEDS(name) int name(void) __attribute__((alias("succeed")))
SUCCEEDS(cuDevicePrimaryCtxRelease);
SUCCEEDS(cuCtxSynchronize);
SUCCEEDS(cuCtxEnablePeerAccess);
SUCCEEDS(cuCtxDisablePeerAccess);
SUCCEEDS(cuFuncSetAttribute);
