/*
 * Lesson 10: every thread needs the sum of the same 256 values. Four ways to get it, timed.
 *
 * Three of the kernels differ only in the memory, and so the cache, that they read through. The
 * fourth does less work: a block's threads share the job, and finish in 8 steps instead of 256.
 */
#include <cuvet.h>

enum { VALUES = 256, BLOCKS = 2048, THREADS = VALUES, N = BLOCKS * THREADS };

/* Read-only for kernels, 64 KiB at most, and fastest when all threads read the same element. */
__constant__ float constant_values[VALUES];

__global__ void from_global(const float *values, float *sums)
{
    float sum = 0;
    for (int i = 0; i < VALUES; i++)
        sum += values[i];
    sums[blockIdx.x * THREADS + threadIdx.x] = sum;
}

__global__ void from_shared(const float *values, float *sums)
{
    __shared__ float partial[VALUES];
    partial[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    for (unsigned half = VALUES / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads(); /* outside the if: every thread must reach it */
    }
    sums[blockIdx.x * THREADS + threadIdx.x] = partial[0];
}

__global__ void from_constant(float *sums)
{
    float sum = 0;
    for (int i = 0; i < VALUES; i++)
        sum += constant_values[i];
    sums[blockIdx.x * THREADS + threadIdx.x] = sum;
}

__global__ void from_texture(cudaTextureObject_t values, float *sums)
{
    float sum = 0;
    for (int i = 0; i < VALUES; i++)
        sum += tex1Dfetch<float>(values, i);
    sums[blockIdx.x * THREADS + threadIdx.x] = sum;
}

/* A texture is a read-only view of device memory. Old code's texture<> references are gone. */
static cudaTextureObject_t view_as_texture(float *device_values)
{
    cudaResourceDesc memory = {};
    memory.resType = cudaResourceTypeLinear;
    memory.res.linear.devPtr = device_values;
    memory.res.linear.desc = cudaCreateChannelDesc<float>();
    memory.res.linear.sizeInBytes = VALUES * sizeof(float);
    cudaTextureDesc sampling = {};
    cudaTextureObject_t view;
    CUVET_CHECK(cudaCreateTextureObject(&view, &memory, &sampling, NULL));
    return view;
}

enum { GLOBAL, SHARED, CONSTANT, TEXTURE, WAYS };

static void launch(int way, const float *values, cudaTextureObject_t view, float *sums)
{
    if (way == GLOBAL)
        from_global<<<BLOCKS, THREADS>>>(values, sums);
    else if (way == SHARED)
        from_shared<<<BLOCKS, THREADS>>>(values, sums);
    else if (way == CONSTANT)
        from_constant<<<BLOCKS, THREADS>>>(sums);
    else
        from_texture<<<BLOCKS, THREADS>>>(view, sums);
}

int main(void)
{
    static const char *const names[WAYS] = {"global", "shared", "constant", "texture"};
    static float values[VALUES], sums[N];
    float expected = 0, *device_values, *device_sums;
    for (int i = 0; i < VALUES; i++)
        expected += values[i] = i; /* small whole numbers add exactly, in any order */

    cuvet_timer *timer;
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_timer_new(&timer));
    CUVET_CHECK(cuvet_malloc(&device_values, VALUES, sizeof(float)));
    CUVET_CHECK(cuvet_malloc(&device_sums, N, sizeof(float)));
    CUVET_CHECK(cuvet_upload(device_values, values, sizeof values));
    CUVET_CHECK(cudaMemcpyToSymbol(constant_values, values, sizeof values));
    cudaTextureObject_t view = view_as_texture(device_values);

    int wrong = 0;
    for (int way = 0; way < WAYS; way++) {
        double milliseconds;
        launch(way, device_values, view, device_sums); /* untimed: it loads the kernel */
        CUVET_CHECK(cudaMemset(device_sums, 0, sizeof sums));
        CUVET_CHECK(cuvet_timer_start(timer));
        launch(way, device_values, view, device_sums);
        CUVET_CHECK(cuvet_timer_stop(timer, &milliseconds));
        CUVET_CHECK_LAUNCH();

        CUVET_CHECK(cuvet_download(sums, device_sums, sizeof sums));
        for (int i = 0; i < N; i++)
            wrong += sums[i] != expected;
        printf("%-8s  sum %.0f  %7.3f ms\n", names[way], sums[0], milliseconds);
    }

    CUVET_CHECK(cudaDestroyTextureObject(view));
    CUVET_CHECK(cuvet_free(device_values));
    CUVET_CHECK(cuvet_free(device_sums));
    cuvet_timer_free(timer);
    return wrong == 0 ? 0 : 1;
}
