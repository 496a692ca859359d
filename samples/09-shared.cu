/*
 * Lesson 9: doubling 0..99 through shared memory, the small, fast memory that a block's threads
 * have in common. An extern array takes its size from the third value in <<<>>>.
 *
 * Old tutorials use cutil.h, which is no longer shipped. In its place:
 *
 *     CUT_DEVICE_INIT                     cuvet_init, or cudaSetDevice
 *     CUDA_SAFE_CALL, cutilSafeCall       CUVET_CHECK
 *     CUT_CHECK_ERROR, cutilCheckMsg      CUVET_CHECK_LAUNCH
 *     cutCreateTimer, cutStartTimer ...   cuvet_timer, which uses CUDA's events
 *
 * Events are stamped by the GPU. A clock on the host would stop when the launch returns, before
 * the kernel has run.
 */
#include <cuvet.h>

enum { N = 100 };

__global__ void twice(const int *in, int *out)
{
    extern __shared__ int tile[];
    int mine = threadIdx.x, opposite = blockDim.x - 1 - mine;
    tile[mine] = in[mine];
    __syncthreads(); /* the next line reads what another thread wrote */
    out[opposite] = 2 * tile[opposite];
}

int main(void)
{
    int numbers[N], *device_in, *device_out;
    for (int i = 0; i < N; i++)
        numbers[i] = i;
    cuvet_timer *timer;
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_timer_new(&timer));
    CUVET_CHECK(cuvet_malloc(&device_in, N, sizeof(int)));
    CUVET_CHECK(cuvet_malloc(&device_out, N, sizeof(int)));
    CUVET_CHECK(cuvet_upload(device_in, numbers, sizeof numbers));

    for (int launch = 1; launch <= 2; launch++) { /* the first is slow: it loads the kernel */
        double milliseconds;
        CUVET_CHECK(cuvet_timer_start(timer));
        twice<<<1, N, N * sizeof(int)>>>(device_in, device_out);
        CUVET_CHECK(cuvet_timer_stop(timer, &milliseconds));
        CUVET_CHECK_LAUNCH();
        printf("launch %d took %.3f ms\n", launch, milliseconds);
    }

    CUVET_CHECK(cuvet_download(numbers, device_out, sizeof numbers));
    CUVET_CHECK(cuvet_free(device_in));
    CUVET_CHECK(cuvet_free(device_out));
    cuvet_timer_free(timer);

    int wrong = 0;
    for (int i = 0; i < N; i++) {
        printf("%3d%c", numbers[i], i % 10 == 9 ? '\n' : ' ');
        wrong += numbers[i] != 2 * i;
    }
    return wrong == 0 ? 0 : 1;
}
