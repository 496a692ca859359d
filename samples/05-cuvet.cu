/*
 * Lesson 5, continued: 05-raw.cu in cuvet's calls. CUVET_CHECK ends the program at the first
 * failure, and the driver then frees its memory. Compare what the two print without a GPU:
 *
 *     CUDA_VISIBLE_DEVICES=99 ./05-raw
 *     CUDA_VISIBLE_DEVICES=99 ./05-cuvet
 */
#include <cuvet.h>

enum { BYTES = 1023 };

__global__ void invert(const unsigned char *in, unsigned char *out)
{
    out[threadIdx.x] = 255 - in[threadIdx.x];
}

int main(void)
{
    unsigned char in[BYTES], out[BYTES], *device_in, *device_out;
    for (int i = 0; i < BYTES; i++)
        in[i] = i % 256;

    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc(&device_in, BYTES, 1));
    CUVET_CHECK(cuvet_malloc(&device_out, BYTES, 1));
    CUVET_CHECK(cuvet_upload(device_in, in, BYTES));
    invert<<<1, BYTES>>>(device_in, device_out);
    CUVET_CHECK_LAUNCH();
    CUVET_CHECK(cuvet_download(out, device_out, BYTES));
    CUVET_CHECK(cuvet_free(device_in));
    CUVET_CHECK(cuvet_free(device_out));

    int right = 0;
    for (int i = 0; i < BYTES; i++)
        right += out[i] == 255 - in[i];
    printf("%d of %d bytes are right\n", right, BYTES);
    return right == BYTES ? 0 : 1;
}
