/*
 * Lesson 14: a stream is a queue whose work runs in order, while other streams run beside it. With
 * the data cut into parts, one part is downloaded while the next is computed and a third is
 * uploaded. That needs pinned host memory: a copy of ordinary memory makes the CPU wait.
 */
#include <cuvet.h>

enum { N = 1 << 24, STREAMS = 8, THREADS = 256 };

__global__ void square(unsigned *numbers, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        numbers[i] *= numbers[i];
}

static unsigned *host, *device;
static cudaStream_t streams[STREAMS];

/* Nothing here waits, so the CPU has queued every part before the first is done. */
static void queue_parts(int parts)
{
    int count = N / parts;
    size_t bytes = count * sizeof *host;
    for (int part = 0; part < parts; part++) {
        unsigned *on_host = host + part * count, *on_device = device + part * count;
        cudaStream_t stream = streams[part];
        CUVET_CHECK(cuvet_memcpy_async(on_device, on_host, bytes, CUVET_HOST_TO_DEVICE, stream));
        square<<<(count + THREADS - 1) / THREADS, THREADS, 0, stream>>>(on_device, count);
        CUVET_CHECK_LAUNCH_ASYNC();
        CUVET_CHECK(cuvet_memcpy_async(on_host, on_device, bytes, CUVET_DEVICE_TO_HOST, stream));
    }
}

static bool is_right(int parts)
{
    cuvet_timer *timer;
    double milliseconds;
    CUVET_CHECK(cuvet_timer_new(&timer));
    for (int round = 1; round <= 2; round++) { /* the first is slow: it loads the kernel */
        for (unsigned i = 0; i < N; i++)
            host[i] = i;
        /*
         * The timer uses the default stream. Our streams wait for its start, and its stop waits
         * for all of them, so it times every part.
         */
        CUVET_CHECK(cuvet_timer_start(timer));
        queue_parts(parts);
        CUVET_CHECK(cuvet_timer_stop(timer, &milliseconds));
    }
    cuvet_timer_free(timer);

    int right = 0;
    for (unsigned i = 0; i < N; i++)
        right += host[i] == i * i;
    printf("%d stream%s: %d of %d squares are right, in %.2f ms\n", parts, parts == 1 ? "" : "s",
           right, N, milliseconds);
    return right == N;
}

int main(void)
{
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc_host(&host, N, sizeof *host));
    CUVET_CHECK(cuvet_malloc(&device, N, sizeof *device));
    for (int i = 0; i < STREAMS; i++)
        CUVET_CHECK(cudaStreamCreate(&streams[i]));

    bool in_turn = is_right(1), overlapped = is_right(STREAMS);

    for (int i = 0; i < STREAMS; i++)
        CUVET_CHECK(cudaStreamDestroy(streams[i]));
    CUVET_CHECK(cuvet_free(device));
    CUVET_CHECK(cuvet_free_host(host));
    return in_turn && overlapped ? 0 : 1;
}
