/*
 * Lesson 6: adding 256 floats on 16 blocks of 16 threads, with three kinds of function.
 *
 *     __global__   a kernel: launched by the host, run on the GPU
 *     __device__   called by code on the GPU
 *     __host__     called by code on the CPU; the default
 *
 * The GPU has C's maths library, but its last bits may differ from the CPU's. So compare a sum
 * exactly, and a sine within a tolerance.
 */
#include <cuvet.h>
#include <math.h>

enum { BLOCKS = 16, THREADS = 16, N = BLOCKS * THREADS };

/* Compiled for both the CPU and the GPU, so that they share one definition. */
__host__ __device__ float add(float a, float b)
{
    return a + b;
}

__device__ int my_element(void)
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void add_and_sine(const float *a, const float *b, float *sums, float *sines)
{
    int i = my_element();
    sums[i] = add(a[i], b[i]);
    sines[i] = sinf(sums[i]); /* sin computes in double; __sinf is faster but less exact */
}

int main(void)
{
    float a[N], b[N], sums[N], sines[N], *device_a, *device_b, *device_sums, *device_sines;
    for (int i = 0; i < N; i++) {
        a[i] = i / 10.0f;
        b[i] = 1.0f / (i + 1);
    }
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc(&device_a, N, sizeof(float)));
    CUVET_CHECK(cuvet_malloc(&device_b, N, sizeof(float)));
    CUVET_CHECK(cuvet_malloc(&device_sums, N, sizeof(float)));
    CUVET_CHECK(cuvet_malloc(&device_sines, N, sizeof(float)));
    CUVET_CHECK(cuvet_upload(device_a, a, sizeof a));
    CUVET_CHECK(cuvet_upload(device_b, b, sizeof b));

    add_and_sine<<<BLOCKS, THREADS>>>(device_a, device_b, device_sums, device_sines);
    CUVET_CHECK_LAUNCH();

    CUVET_CHECK(cuvet_download(sums, device_sums, sizeof sums));
    CUVET_CHECK(cuvet_download(sines, device_sines, sizeof sines));
    CUVET_CHECK(cuvet_free(device_a));
    CUVET_CHECK(cuvet_free(device_b));
    CUVET_CHECK(cuvet_free(device_sums));
    CUVET_CHECK(cuvet_free(device_sines));

    int equal_sums = 0, equal_sines = 0, close_sines = 0;
    for (int i = 0; i < N; i++) {
        float sum = add(a[i], b[i]);
        equal_sums += sums[i] == sum;
        equal_sines += sines[i] == sinf(sum);
        close_sines += fabsf(sines[i] - sinf(sum)) < 1e-6f;
    }
    printf("%d of %d sums equal the CPU's\n", equal_sums, N);
    printf("%d of %d sines are within 1e-6 of the CPU's, and %d equal\n", close_sines, N,
           equal_sines);
    return equal_sums == N && close_sines == N ? 0 : 1;
}
