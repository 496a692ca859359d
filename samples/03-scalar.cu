/*
 * Lesson 3: one number through device memory.
 *
 * Arguments reach a kernel by value, but it returns nothing. Its result goes into memory on the
 * GPU, and the host copies it back. The host may hold and pass a device pointer, but must never
 * read or write through it.
 */
#include <cuvet.h>

__global__ void add(int a, int b, int *sum)
{
    *sum = a + b;
}

int main(void)
{
    int sum, *device_sum;
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc(&device_sum, 1, sizeof *device_sum));

    add<<<1, 1>>>(3, 7, device_sum);
    CUVET_CHECK_LAUNCH();

    CUVET_CHECK(cuvet_download(&sum, device_sum, sizeof sum));
    CUVET_CHECK(cuvet_free(device_sum));
    printf("3 + 7 = %d\n", sum);
    return sum == 10 ? 0 : 1;
}
