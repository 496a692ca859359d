/*
 * Lesson 11, continued: plain C that runs the library's kernel. No CUDA header is needed.
 *
 *     gcc 11-caller.c -L. -lscale -Wl,-rpath,'$ORIGIN' $(pkg-config --cflags --libs cuvet)
 *
 * That makes a.out. The rpath tells the loader to look for libscale.so beside the program.
 */
#include "11-library.h"

#include <cuvet.h>

enum { N = 1000 };

int main(void)
{
    float values[N], *device_values;
    for (int i = 0; i < N; i++)
        values[i] = (float)i;

    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc((void **)&device_values, N, sizeof(float)));
    CUVET_CHECK(cuvet_upload(device_values, values, sizeof values));
    CUVET_CHECK(scale_on_gpu(device_values, N, 3));
    CUVET_CHECK(cuvet_synchronize());
    CUVET_CHECK(cuvet_download(values, device_values, sizeof values));
    CUVET_CHECK(cuvet_free(device_values));

    int right = 0;
    for (int i = 0; i < N; i++)
        right += values[i] == (float)(3 * i);
    printf("The library tripled %d of %d values\n", right, N);
    return right == N ? 0 : 1;
}
