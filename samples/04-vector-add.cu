/*
 * Lesson 4: adding two vectors, three ways. On the GPU the loop disappears: each thread works out
 * from its position which element is its own.
 */
#include <cuvet.h>

enum { SHORT = 10, LONG = 100, THREADS = 32 };

static void add_on_cpu(const int *a, const int *b, int *c, int n)
{
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}

/* Simple, but it leaves most of each multiprocessor idle. */
__global__ void add_by_block(const int *a, const int *b, int *c)
{
    int i = blockIdx.x;
    c[i] = a[i] + b[i];
}

__global__ void add_by_thread(const int *a, const int *b, int *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) /* the last block may have more threads than elements */
        c[i] = a[i] + b[i];
}

/* Returns the number of wrong sums. */
static int show(const char *title, const int *a, const int *b, const int *c, int n)
{
    int wrong = 0;
    printf("%s, N = %d:\n", title, n);
    for (int i = 0; i < n; i++) {
        printf("%d + %d = %d\n", a[i], b[i], c[i]);
        wrong += c[i] != i * (i - 1);
    }
    return wrong;
}

int main(void)
{
    int a[LONG], b[LONG], c[LONG];
    for (int i = 0; i < LONG; i++) {
        a[i] = -i;
        b[i] = i * i;
    }
    add_on_cpu(a, b, c, SHORT);
    int wrong = show("On the CPU", a, b, c, SHORT);

    int *device_a, *device_b, *device_c;
    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc(&device_a, LONG, sizeof(int)));
    CUVET_CHECK(cuvet_malloc(&device_b, LONG, sizeof(int)));
    CUVET_CHECK(cuvet_malloc(&device_c, LONG, sizeof(int)));
    CUVET_CHECK(cuvet_upload(device_a, a, sizeof a));
    CUVET_CHECK(cuvet_upload(device_b, b, sizeof b));

    add_by_block<<<SHORT, 1>>>(device_a, device_b, device_c);
    CUVET_CHECK_LAUNCH();
    CUVET_CHECK(cuvet_download(c, device_c, SHORT * sizeof(int)));
    wrong += show("A block for each element", a, b, c, SHORT);

    int blocks = (LONG + THREADS - 1) / THREADS; /* rounded up */
    add_by_thread<<<blocks, THREADS>>>(device_a, device_b, device_c, LONG);
    CUVET_CHECK_LAUNCH();
    CUVET_CHECK(cuvet_download(c, device_c, sizeof c));
    wrong += show("Blocks times threads", a, b, c, LONG);

    CUVET_CHECK(cuvet_free(device_a));
    CUVET_CHECK(cuvet_free(device_b));
    CUVET_CHECK(cuvet_free(device_c));
    return wrong == 0 ? 0 : 1;
}
