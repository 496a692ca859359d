/*
 * Lesson 8: a race. 128 blocks of 128 threads each add 1 to the same counter.
 *
 * A plain increment is a read, an addition and a write. Thousands of threads read the same old
 * value, so nearly all the updates are lost, and CUDA reports no error. atomicAdd does the three
 * as one. The plain result can be anything, so only the atomic one is checked.
 */
#include <cuvet.h>

enum { BLOCKS = 128, THREADS = 128 };

__global__ void count_plainly(int *counter)
{
    *counter += 1;
}

__global__ void count_atomically(int *counter)
{
    atomicAdd(counter, 1);
}

int main(void)
{
    int counts[2] = {0, 0}, *device_counts;
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc(&device_counts, 2, sizeof(int)));
    CUVET_CHECK(cuvet_upload(device_counts, counts, sizeof counts));

    count_plainly<<<BLOCKS, THREADS>>>(device_counts);
    count_atomically<<<BLOCKS, THREADS>>>(device_counts + 1);
    CUVET_CHECK_LAUNCH();

    CUVET_CHECK(cuvet_download(counts, device_counts, sizeof counts));
    CUVET_CHECK(cuvet_free(device_counts));
    printf("plain:     %d (%d updates lost)\n", counts[0], BLOCKS * THREADS - counts[0]);
    printf("atomicAdd: %d\n", counts[1]);
    return counts[1] == BLOCKS * THREADS ? 0 : 1;
}
