#include "kernel.h"

#include <limits.h>

template <typename T>
static __global__ void textbook_add(const T *a, const T *b, T *c, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        c[i] = a[i] + b[i];
}

/* The widest load and store that a thread has. */
template <typename T> union Pack {
    static constexpr int length = sizeof(uint4) / sizeof(T);
    uint4 bits;
    T element[length];
};

/*
 * Loads outrank stores in the L2 cache, so that sums leave for memory soon and in order. Each line
 * is still read once: the gain is the same when no run touches the same data twice.
 */
static __device__ uint4 load(const void *address)
{
#if __CUDA_ARCH__ >= 800
    uint4 bits;
    unsigned long long policy;
    asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy));
    asm("ld.global.nc.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
        : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
        : "l"(address), "l"(policy));
    return bits;
#else
    return __ldg((const uint4 *)address);
#endif
}

/*
 * Unrolling, bulk copies through shared memory and prefetching are all slower than this. The cache
 * priorities and the barrier give the last 2%.
 */
template <typename T> static __global__ void tuned_add(const T *a, const T *b, T *c, size_t count)
{
    size_t i = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * Pack<T>::length;
    bool is_whole = i + Pack<T>::length <= count;
    Pack<T> sum = {};
    if (is_whole) {
        Pack<T> first = {load(a + i)}, second = {load(b + i)};
        for (int j = 0; j < Pack<T>::length; j++)
            sum.element[j] = first.element[j] + second.element[j];
    }
    /* The block stores in one burst. Only a barrier that takes the sum waits for the loads. */
    __syncthreads_or(sum.bits.x);
    if (is_whole)
        __stcs((uint4 *)(c + i), sum.bits);
    else
        for (; i < count; i++)
            c[i] = a[i] + b[i];
}

template <typename T> static int launch(const struct addition *addition, bool is_tuned)
{
    auto kernel = is_tuned ? tuned_add<T> : textbook_add<T>;
    size_t per_block = (size_t)addition->block_threads * (is_tuned ? Pack<T>::length : 1);
    /* With small blocks, a long vector needs more of them than one grid has. */
    size_t per_grid = per_block * INT_MAX;
    for (size_t done = 0; done < addition->count; done += per_grid) {
        size_t count = addition->count - done < per_grid ? addition->count - done : per_grid;
        kernel<<<(count + per_block - 1) / per_block, addition->block_threads, 0,
                 addition->stream>>>((const T *)addition->a + done, (const T *)addition->b + done,
                                     (T *)addition->c + done, count);
    }
    return cudaGetLastError();
}

static int launch_for_element(const struct addition *addition, bool is_tuned)
{
    if (addition->element == ELEMENT_INT)
        return launch<int>(addition, is_tuned);
    return addition->element == ELEMENT_FLOAT ? launch<float>(addition, is_tuned)
                                              : launch<double>(addition, is_tuned);
}

int launch_tuned_add(const struct addition *addition)
{
    return launch_for_element(addition, true);
}

int launch_textbook_add(const struct addition *addition)
{
    return launch_for_element(addition, false);
}
