/*
 * Lesson 13: C = A x B on a 2D grid, with a thread for each element of C. Done plainly, a thread
 * reads a whole row and a whole column from global memory. With tiles, a block loads each value
 * once into shared memory, where TILE threads use it.
 */
#include <cuvet.h>

/* A is ROWS x INNER and B is INNER x COLUMNS. None is a multiple of TILE, so the edges matter. */
enum { ROWS = 500, INNER = 700, COLUMNS = 600, TILE = 16 };

__global__ void multiply_plainly(const float *a, const float *b, float *c)
{
    /* x runs along a row, so that neighbouring threads read neighbouring addresses. */
    int column = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
    if (row >= ROWS || column >= COLUMNS)
        return;
    float sum = 0;
    for (int k = 0; k < INNER; k++)
        sum += a[row * INNER + k] * b[k * COLUMNS + column];
    c[row * COLUMNS + column] = sum;
}

__global__ void multiply_in_tiles(const float *a, const float *b, float *c)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int k = 0; k < INNER; k += TILE) {
        /* A thread beyond the edge must not return early: the others need its part of the tile. */
        a_tile[y][x] = row < ROWS && k + x < INNER ? a[row * INNER + k + x] : 0;
        b_tile[y][x] = k + y < INNER && column < COLUMNS ? b[(k + y) * COLUMNS + column] : 0;
        __syncthreads(); /* wait until both tiles are filled */
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads(); /* wait until all have read them, before they are overwritten */
    }
    if (row < ROWS && column < COLUMNS)
        c[row * COLUMNS + column] = sum;
}

static float a[ROWS * INNER], b[INNER * COLUMNS], c[ROWS * COLUMNS], expected[ROWS * COLUMNS];
static float *device_a, *device_b, *device_c;

static bool is_right(const char *name, void (*multiply)(const float *, const float *, float *))
{
    dim3 threads(TILE, TILE), blocks((COLUMNS + TILE - 1) / TILE, (ROWS + TILE - 1) / TILE);
    cuvet_timer *timer;
    double milliseconds;
    CUVET_CHECK(cuvet_timer_new(&timer));
    for (int launch = 1; launch <= 2; launch++) { /* the first is slow: it loads the kernel */
        CUVET_CHECK(cuvet_memset_async(device_c, 0xff, sizeof c, NULL)); /* NaN in every element */
        CUVET_CHECK(cuvet_timer_start(timer));
        multiply<<<blocks, threads>>>(device_a, device_b, device_c);
        CUVET_CHECK(cuvet_timer_stop(timer, &milliseconds));
        CUVET_CHECK_LAUNCH();
    }
    cuvet_timer_free(timer);
    CUVET_CHECK(cuvet_download(c, device_c, sizeof c));

    int right = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        right += c[i] == expected[i];
    printf("%s: %d of %d elements are right, in %.3f ms\n", name, right, ROWS * COLUMNS,
           milliseconds);
    return right == ROWS * COLUMNS;
}

int main(void)
{
    /* Small whole numbers add up exactly in a float, so both sides must agree to the last bit. */
    for (int i = 0; i < ROWS * INNER; i++)
        a[i] = i % 13 - 6;
    for (int i = 0; i < INNER * COLUMNS; i++)
        b[i] = i % 17 - 8;
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < INNER; k++)
            for (int column = 0; column < COLUMNS; column++)
                expected[row * COLUMNS + column] += a[row * INNER + k] * b[k * COLUMNS + column];

    CUVET_CHECK(cuvet_init(0));
    CUVET_CHECK(cuvet_malloc(&device_a, ROWS * INNER, sizeof(float)));
    CUVET_CHECK(cuvet_malloc(&device_b, INNER * COLUMNS, sizeof(float)));
    CUVET_CHECK(cuvet_malloc(&device_c, ROWS * COLUMNS, sizeof(float)));
    CUVET_CHECK(cuvet_upload(device_a, a, sizeof a));
    CUVET_CHECK(cuvet_upload(device_b, b, sizeof b));
    bool plain = is_right("plain", multiply_plainly), tiled = is_right("tiled", multiply_in_tiles);
    CUVET_CHECK(cuvet_free(device_a));
    CUVET_CHECK(cuvet_free(device_b));
    CUVET_CHECK(cuvet_free(device_c));
    return plain && tiled ? 0 : 1;
}
