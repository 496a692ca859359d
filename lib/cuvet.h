/*
 * libcuvet: CUDA device set-up, checked allocation and copies, and errors explained.
 *
 * Unless it says otherwise, a function returns 0 or CUDA's own error number. All are thread-safe.
 * The library never prints, exits or forks; only the CUVET_CHECK macros print and exit.
 * See cuvet(7).
 */
#ifndef CUVET_H
#define CUVET_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Versions */

/* This header's release, as 10000 x major + 100 x minor + patch. */
#define CUVET_VERSION 300
/* The library's release, such as "0.3.0". The string is static. */
const char *cuvet_version(void);
/* The CUDA runtime inside the library, as 1000 x major + 10 x minor. Never fails. */
int cuvet_runtime_version(void);
/* The newest CUDA that the driver supports, in the same form; 0 without a driver. */
int cuvet_driver_version(int *version);

/* Devices. Only cuvet_init and cuvet_synchronize create a context. */

/* Makes the device current for this thread, in the caller's own CUDA runtime too. */
int cuvet_init(int device);
/* Waits for all work on the current device. */
int cuvet_synchronize(void);
/* Sets *count, to 0 on failure. */
int cuvet_device_count(int *count);

/* These fill the caller's buffer, for which CUVET_TEXT_SIZE bytes always suffice. */
#define CUVET_TEXT_SIZE 256
int cuvet_device_name(int device, char *name, size_t size);
int cuvet_device_uuid(int device, char *uuid, size_t size);
int cuvet_device_pci_address(int device, char *address, size_t size);

int cuvet_device_total_memory(int device, size_t *bytes);
int cuvet_device_can_access_peer(int device, int peer, int *can_access);

/* CUDA's own numbers: cuvet_device_attribute takes any other cudaDeviceAttr as well. */
enum {
    CUVET_ATTR_MAX_THREADS_PER_BLOCK = 1,
    CUVET_ATTR_MAX_BLOCK_X = 2,
    CUVET_ATTR_MAX_BLOCK_Y = 3,
    CUVET_ATTR_MAX_BLOCK_Z = 4,
    CUVET_ATTR_MAX_GRID_X = 5,
    CUVET_ATTR_MAX_GRID_Y = 6,
    CUVET_ATTR_MAX_GRID_Z = 7,
    CUVET_ATTR_SHARED_BYTES_PER_BLOCK = 8,
    CUVET_ATTR_WARP_SIZE = 10,
    CUVET_ATTR_CLOCK_KHZ = 13,
    CUVET_ATTR_MULTIPROCESSORS = 16,
    CUVET_ATTR_COMPUTE_MODE = 20,
    CUVET_ATTR_ECC_ENABLED = 32,
    CUVET_ATTR_MEMORY_CLOCK_KHZ = 36,
    CUVET_ATTR_MEMORY_BUS_BITS = 37,
    CUVET_ATTR_L2_BYTES = 38,
    CUVET_ATTR_CAPABILITY_MAJOR = 75,
    CUVET_ATTR_CAPABILITY_MINOR = 76
};
int cuvet_device_attribute(int device, int attribute, int *value);

/* Memory, on the current device */

/* Sets *pointer, to NULL on failure or for no bytes. The caller releases it with cuvet_free. */
int cuvet_malloc(void **pointer, size_t count, size_t size);
/* Also takes memory from cudaMalloc and cudaMallocManaged. NULL is accepted, as by free. */
int cuvet_free(void *pointer);
int cuvet_memory_info(size_t *free_bytes, size_t *total_bytes);
/* The same for pinned host memory, which serves every device. Only this pair goes together. */
int cuvet_malloc_host(void **pointer, size_t count, size_t size);
int cuvet_free_host(void *pointer);

/* The values of cudaMemcpyKind, whose names fit here too. */
enum {
    CUVET_HOST_TO_HOST = 0,
    CUVET_HOST_TO_DEVICE = 1,
    CUVET_DEVICE_TO_HOST = 2,
    CUVET_DEVICE_TO_DEVICE = 3,
    CUVET_INFER_DIRECTION = 4
};
/* Ordered and synchronised as cudaMemcpy is. The whole range is checked before any byte moves. */
int cuvet_memcpy(void *destination, const void *source, size_t bytes, int kind);
int cuvet_upload(void *device_destination, const void *host_source, size_t bytes);
int cuvet_download(void *host_destination, const void *device_source, size_t bytes);

/* Streams. What ends in _async may be captured into a graph. */

/* The same type as cudaStream_t and CUstream. NULL is the default stream. */
typedef struct CUstream_st *cuvet_stream;
/* Ordered as cudaMemcpyAsync is. Like it, this may wait when one end is pageable memory. */
int cuvet_memcpy_async(void *destination, const void *source, size_t bytes, int kind,
                       cuvet_stream stream);
int cuvet_memset_async(void *destination, int byte, size_t bytes, cuvet_stream stream);

/* Timing work, on the default stream unless another is given. One thread at a time may use a timer.
 */

typedef struct cuvet_timer cuvet_timer;
/* Sets *timer, to NULL on failure. The caller releases it with cuvet_timer_free. */
int cuvet_timer_new(cuvet_timer **timer);
int cuvet_timer_start(cuvet_timer *timer);
/* Waits for the work queued since the start, and gives the time that it took. */
int cuvet_timer_stop(cuvet_timer *timer, double *milliseconds);
/* These two only mark their places in the stream. */
int cuvet_timer_start_async(cuvet_timer *timer, cuvet_stream stream);
int cuvet_timer_stop_async(cuvet_timer *timer);
/* Waits for the second mark, and gives the time between the two. */
int cuvet_timer_read(cuvet_timer *timer, double *milliseconds);
void cuvet_timer_free(cuvet_timer *timer);

/* Errors in general. The strings are static, and the driver is never touched. */

const char *cuvet_error_name(int code);
const char *cuvet_strerror(int code);
/* What the code means, its usual causes and the next step; "" for a code that is seldom met. */
const char *cuvet_error_advice(int code);
/*
 * 1 if every later CUDA call will fail until the process is restarted, else 0. While this thread's
 * latest failure is a guard overrun, which is not sticky, these two describe that for code 700.
 */
int cuvet_error_is_sticky(int code);

/*
 * This thread's latest call. The strings belong to the library and last until the thread's next
 * call into it. The machine is examined when they are first asked for, not when the call fails.
 */

/* The cause, evidence and fix, as labelled lines; "" if the call succeeded. */
const char *cuvet_error_detail(void);
/* The id of that cause, from cuvet-causes(7); "" if there is none. */
const char *cuvet_error_cause(void);
/* The same in parts, without labels. A newline separates the lines of evidence, and the fixes. */
const char *cuvet_error_summary(void);
const char *cuvet_error_evidence(void);
const char *cuvet_error_fix(void);
/* Who can apply the fix: "user", "admin" or "author"; "" if no cause is known. */
const char *cuvet_error_who(void);

/* Whose numbering a status follows. CUVET_API_OTHER is for any library that is not listed. */
enum {
    CUVET_API_OTHER = -1,
    CUVET_API_RUNTIME = 0,
    CUVET_API_DRIVER = 1,
    CUVET_API_CUBLAS = 2,
    CUVET_API_CURAND = 3,
    CUVET_API_CUFFT = 4,
    CUVET_API_CUSPARSE = 5,
    CUVET_API_CUSOLVER = 6,
    CUVET_API_CUDNN = 7,
    CUVET_API_NCCL = 8
};
/* Makes the status of the caller's own call this thread's latest, and returns it. */
int cuvet_error_record(int api, int status);
/* Forgets the latest failure, so that it cannot be taken for that of a plain CUDA call. */
void cuvet_error_clear(void);
/*
 * What CUVET_CHECK prints, for the latest failure's code or any of the runtime's. The file and the
 * call may be NULL and the line 0. runtime_version is the caller's CUDART_VERSION, or 0.
 */
const char *cuvet_error_report(int code, const char *file, int line, const char *call,
                               int runtime_version);

/* Explains a refused launch, given the caller's cudaGetLastError(). It never waits. */
int cuvet_check_launch(int launch_error);
/* The same, and then waits for the kernel. */
int cuvet_await_launch(int launch_error);

#ifdef __cplusplus
}
#endif

#include "cuvet/adapters.h"
#include "cuvet/check.h"

#endif
