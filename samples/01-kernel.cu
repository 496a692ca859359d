/*
 * Lesson 1, continued: a kernel needs a .cu file. __global__ and <<<>>> are not C, and only in a
 * .cu file does nvcc split off the GPU's part. See how it fails as a .c file:
 *
 *     cp 01-kernel.cu kernel.c && nvcc -c kernel.c $(pkg-config --cflags cuvet)
 *
 * The GPU's part is compiled in two steps, and nvcc can stop after either. The first makes PTX:
 * text, which a driver can compile for this or any later GPU. The second makes machine code, here
 * for compute capability 7.5 (and any later 7.x).
 *
 *     nvcc -arch=sm_75 -ptx 01-kernel.cu $(pkg-config --cflags cuvet)
 *     nvcc -arch=sm_75 -cubin 01-kernel.cu $(pkg-config --cflags cuvet)
 *
 * Without -ptx or -cubin, -arch=sm_75 puts both into the program. `make` leaves them beside it as
 * 01-kernel.ptx and 01-kernel.cubin; `cuda-triage inspect 01-kernel` shows what the program holds.
 */
#include <cuvet.h>

__device__ int compiled_for;

__global__ void tell_architecture(void)
{
#ifdef __CUDA_ARCH__ /* defined only while the GPU's part is compiled: 750 for sm_75 */
    compiled_for = __CUDA_ARCH__ / 10;
#endif
}

int main(void)
{
    int code, major, minor;
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_device_attribute(0, CUVET_ATTR_CAPABILITY_MAJOR, &major));
    CUVET_CHECK(cuvet_device_attribute(0, CUVET_ATTR_CAPABILITY_MINOR, &minor));

    tell_architecture<<<1, 1>>>();
    CUVET_CHECK_LAUNCH();
    CUVET_CHECK(cudaMemcpyFromSymbol(&code, compiled_for, sizeof code));

    printf("Code compiled for sm_%d ran on a GPU of compute capability %d.%d\n", code, major,
           minor);
    return code > 0 && code <= 10 * major + minor ? 0 : 1;
}
