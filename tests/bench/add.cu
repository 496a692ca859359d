/* cuda-vecadd's kernel against cub::DeviceTransform, in turns, on the same random data. */
#include "cuvet.h"

#include "common/clock.h"
#include "vecadd/kernel.h"

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

/* The runs rotate through the sets, so that none finds its input in the cache. */
enum { COUNT = 1 << 28, SETS = 2, RUNS = 31 };

template <typename T> static __global__ void fill(T *values, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long bits = (i + 1) * 0x9e3779b97f4a7c15;
    if (i < count)
        values[i] = (T)(int)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 34) / (T)3;
}

static int attribute(int which)
{
    int value;
    CUVET_CHECK(cuvet_device_attribute(0, which, &value));
    return value;
}

template <typename T> static int add(bool ours, enum element element, T *a, int threads)
{
    T *b = a + COUNT, *c = b + COUNT;
    struct addition addition = {element, a, b, c, COUNT, threads, NULL};
    return ours ? launch_tuned_add(&addition)
                : cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), c, (int)COUNT,
                                                  cuda::std::plus<T>());
}

template <typename T> static void compare(const char *name, enum element element)
{
    size_t set = (size_t)3 * COUNT;
    int threads = tuned_block_threads(attribute(cudaDevAttrMaxThreadsPerMultiProcessor));
    T *data;
    cuvet_timer *timer;
    CUVET_CHECK(cuvet_malloc((void **)&data, SETS * set, sizeof *data));
    CUVET_CHECK(cuvet_timer_new(&timer));
    fill<<<SETS * set / 256, 256>>>(data, SETS * set);
    CUVET_CHECK_LAUNCH();

    double times[2][RUNS];
    for (int run = 0; run < RUNS; run++)
        for (int ours = 0; ours < 2; ours++) {
            /* The untimed run leaves the cache as this kernel leaves it, and hides the launch. */
            CUVET_CHECK(add(ours, element, data, threads));
            CUVET_CHECK(cuvet_timer_start(timer));
            CUVET_CHECK(add(ours, element, data + set, threads));
            CUVET_CHECK(cuvet_timer_stop(timer, &times[ours][run]));
        }
    double peer = set * sizeof(T) / median_time(times[0], RUNS) / 1e6;
    double ours = set * sizeof(T) / median_time(times[1], RUNS) / 1e6;
    double theoretical =
        2e-6 * attribute(CUVET_ATTR_MEMORY_CLOCK_KHZ) * attribute(CUVET_ATTR_MEMORY_BUS_BITS) / 8;
    printf("add, 2^28 %-6s  %6.0f GB/s, CUB %6.0f GB/s: %.3f times, %.1f%% of theoretical\n", name,
           ours, peer, ours / peer, 100 * ours / theoretical);
    cuvet_timer_free(timer);
    CUVET_CHECK(cuvet_free(data));
}

int main(void)
{
    CUVET_CHECK(cuvet_init(0));
    compare<float>("float", ELEMENT_FLOAT);
    compare<double>("double", ELEMENT_DOUBLE);
    compare<int>("int", ELEMENT_INT);
}

#else

int main(void)
{
    puts("add: skipped, since this toolkit has no cub::DeviceTransform");
}

#endif
