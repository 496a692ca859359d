/*
 * Lesson 12: mistakes on demand. Name one, read cuvet's report, and then find the line here:
 *
 *     ./12-mistakes swapped-copy
 *
 * The status is 1 when the mistake is caught, as in any program that uses CUVET_CHECK.
 */
#include <cuvet.h>
#include <string.h>

enum { N = 10 };

static int on_host[N], *on_device;

__global__ void store(int *array, size_t first)
{
    array[first + threadIdx.x] = 1;
}

__global__ void shift_left(int *array)
{
    int next = array[threadIdx.x + 1];
    __syncthreads();
    array[threadIdx.x] = next;
}

/* It compiles, because a pointer's type does not say which memory it points into. */
static void host_pointer(void)
{
    int on_stack[N] = {0}, allowed;
    store<<<1, N>>>(on_stack, 0);
    CUVET_CHECK_LAUNCH();
    CUVET_CHECK(cuvet_device_attribute(0, cudaDevAttrPageableMemoryAccess, &allowed));
    if (allowed)
        printf("This machine lets its GPU reach all host memory. Most do not.\n");
}

static void swapped_copy(void)
{
    CUVET_CHECK(cuvet_memcpy(on_device, on_host, sizeof on_host, cudaMemcpyDeviceToHost));
}

/* The kernel never starts, and nothing says so unless the launch is checked. */
static void too_many_threads(void)
{
    store<<<1, 1025>>>(on_device, 0);
    CUVET_CHECK_LAUNCH();
}

static void too_much_memory(void)
{
    size_t total;
    float *huge;
    CUVET_CHECK(cuvet_device_total_memory(0, &total));
    /* total is in bytes, but this takes a number of floats: four times too much. */
    CUVET_CHECK(cuvet_malloc(&huge, total, sizeof *huge));
}

/* The GPU checks only whole pages, so a small overrun overwrites other data without an error. */
static void one_past_the_end(void)
{
    store<<<1, N + 1>>>(on_device, 0);
    CUVET_CHECK_LAUNCH();
    printf("CUDA cannot see this one. Run it again with CUVET_GUARD=1.\n");
}

/* A read changes nothing, so it is caught only if the addresses after the array are unmapped. */
static void read_past_the_end(void)
{
    shift_left<<<1, N>>>(on_device);
    CUVET_CHECK_LAUNCH();
    printf("CUDA cannot see this one. Run it again under cuda-triage run --guard=exact.\n");
}

static void far_out_of_bounds(void)
{
    store<<<1, 1>>>(on_device, (size_t)1 << 36);
    CUVET_CHECK_LAUNCH();
}

void launch_sm_75(void), launch_sm_80(void); /* in 12-one-arch.cu */

static void wrong_architecture(void)
{
    int major;
    CUVET_CHECK(cuvet_device_attribute(0, CUVET_ATTR_CAPABILITY_MAJOR, &major));
    if (major == 7)
        launch_sm_80();
    else
        launch_sm_75();
    CUVET_CHECK_LAUNCH();
}

static const struct {
    const char *name;
    void (*make)(void);
} mistakes[] = {
    {"host-pointer", host_pointer},           {"swapped-copy", swapped_copy},
    {"too-many-threads", too_many_threads},   {"too-much-memory", too_much_memory},
    {"one-past-the-end", one_past_the_end},   {"read-past-the-end", read_past_the_end},
    {"far-out-of-bounds", far_out_of_bounds}, {"wrong-architecture", wrong_architecture},
};
enum { MISTAKES = sizeof mistakes / sizeof *mistakes };

int main(int argc, char **argv)
{
    for (int i = 0; argc == 2 && i < MISTAKES; i++) {
        if (strcasecmp(argv[1], mistakes[i].name) != 0)
            continue;
        CUVET_CHECK(cuvet_init(0));
        CUVET_CHECK(cuvet_malloc(&on_device, N, sizeof *on_device));
        mistakes[i].make();
        CUVET_CHECK(cuvet_free(on_device));
        printf("The mistake went unnoticed.\n");
        return 0;
    }
    fprintf(stderr, "Usage: %s MISTAKE\nThe mistakes are:\n", argv[0]);
    for (int i = 0; i < MISTAKES; i++)
        fprintf(stderr, "  %s\n", mistakes[i].name);
    return 2;
}
