#include "api/errors/latest.h"
#include "cuvet.h"
#include "guard.h"

#include <cuda_runtime_api.h>

static int limit(int device, enum cudaDeviceAttr attribute)
{
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, device);
    return value;
}

static int explain_refusal(int code)
{
    POOL_SCOPE;
    int device;
    if (cudaGetDevice(&device) != cudaSuccess)
        return outcome(code);
    return failure_because(
        code, CAUSE_LAUNCH_REFUSED,
        "Check the launch's sizes: <<<blocks, threads, shared bytes>>>. Neither blocks nor threads "
        "may be 0.",
        "the launch, or an unchecked call before it, was refused; GPU %d allows %d threads in a "
        "block (%d x %d x %d), a grid of %d x %d x %d and %s of shared memory",
        device, limit(device, cudaDevAttrMaxThreadsPerBlock),
        limit(device, cudaDevAttrMaxBlockDimX), limit(device, cudaDevAttrMaxBlockDimY),
        limit(device, cudaDevAttrMaxBlockDimZ), limit(device, cudaDevAttrMaxGridDimX),
        limit(device, cudaDevAttrMaxGridDimY), limit(device, cudaDevAttrMaxGridDimZ),
        text_bytes(limit(device, cudaDevAttrMaxSharedMemoryPerBlock)));
}

int cuvet_check_launch(int launch_error)
{
    /* Which of the two an oversized launch gives depends on the runtime. */
    if (launch_error == cudaErrorInvalidValue || launch_error == cudaErrorInvalidConfiguration)
        return explain_refusal(launch_error);
    return outcome(launch_error);
}

int cuvet_await_launch(int launch_error)
{
    int code = launch_error ? cuvet_check_launch(launch_error) : outcome(cudaDeviceSynchronize());
    return code || !guard_is_on() ? code : guard_check_all();
}
