/*
 * Lesson 7: a __device__ array lives on the GPU for as long as the program runs, and every kernel
 * sees it. Two blocks each write one element, and then each reads the other's.
 *
 * That takes two kernels. __syncthreads() holds only the threads of one block, but a launch does
 * not begin until the one before it on the same stream has ended.
 */
#include <cuvet.h>

__device__ float mailbox[2];

__global__ void write_own(void)
{
    mailbox[blockIdx.x] = blockIdx.x == 0 ? 111.11f : 222.22f;
}

__global__ void read_other(float *received)
{
    received[blockIdx.x] = mailbox[1 - blockIdx.x];
}

int main(void)
{
    float received[2], *device_received;
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc(&device_received, 2, sizeof(float)));

    write_own<<<2, 1>>>();
    read_other<<<2, 1>>>(device_received);
    CUVET_CHECK_LAUNCH();

    CUVET_CHECK(cuvet_download(received, device_received, sizeof received));
    CUVET_CHECK(cuvet_free(device_received));
    printf("%.2f %.2f\n", received[0], received[1]);
    return received[0] == 222.22f && received[1] == 111.11f ? 0 : 1;
}
