/*
 * Lesson 5: the whole life cycle in the runtime's own calls: choose a device, allocate, upload,
 * launch, wait, download, free. Any step can fail, so each is checked, and every path ends in the
 * same clean-up. 05-cuvet.cu does the same work.
 */
#include <stdio.h>

enum { BYTES = 1023 }; /* one block holds at most 1024 threads */

__global__ void invert(const unsigned char *in, unsigned char *out)
{
    out[threadIdx.x] = 255 - in[threadIdx.x];
}

static bool failed(cudaError_t error, const char *step)
{
    if (error != cudaSuccess)
        fprintf(stderr, "%s: CUDA error %d: %s\n", step, (int)error, cudaGetErrorString(error));
    return error != cudaSuccess;
}

int main(void)
{
    unsigned char in[BYTES], out[BYTES], *device_in = NULL, *device_out = NULL;
    int right = 0;
    for (int i = 0; i < BYTES; i++)
        in[i] = i % 256;

    if (failed(cudaSetDevice(0), "cudaSetDevice") ||
        failed(cudaMalloc(&device_in, BYTES), "cudaMalloc") ||
        failed(cudaMalloc(&device_out, BYTES), "cudaMalloc") ||
        failed(cudaMemcpy(device_in, in, BYTES, cudaMemcpyHostToDevice), "upload"))
        goto clean_up;

    /* A launch can fail in two ways: at once if it is refused, or later while the kernel runs. */
    invert<<<1, BYTES>>>(device_in, device_out);
    if (failed(cudaGetLastError(), "launch") || failed(cudaDeviceSynchronize(), "kernel") ||
        failed(cudaMemcpy(out, device_out, BYTES, cudaMemcpyDeviceToHost), "download"))
        goto clean_up;

    for (int i = 0; i < BYTES; i++)
        right += out[i] == 255 - in[i];
    printf("%d of %d bytes are right\n", right, BYTES);

clean_up:
    bool leaked = device_in && failed(cudaFree(device_in), "cudaFree");
    leaked |= device_out && failed(cudaFree(device_out), "cudaFree");
    return right == BYTES && !leaked ? 0 : 1;
}
