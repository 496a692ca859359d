/* failing MISTAKE: a plain CUDA program that knows nothing of cuvet, and makes one mistake. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        cudaError_t error = (call);                                                                \
        if (error != cudaSuccess) {                                                                \
            fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));                        \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static const size_t far_away = 1ULL << 36;
static int *numbers;

/* Nothing waits for the store, so the warp may exit before it fails. */
__global__ void scatter(int *out, size_t stride, int value)
{
    out[threadIdx.x * stride] = value; /* line of scatter */
}

/* Only one thread goes astray, and it waits for its load. */
__global__ void gather(int *data, size_t offset)
{
    bool is_astray = blockIdx.x == 3 && threadIdx.x == 37;
    data[0] += data[is_astray ? offset : 1]; /* line of gather */
}

__device__ __noinline__ int fetch(const int *data, size_t offset)
{
    return 3 * data[offset]; /* line of fetch */
}

template <typename T> __global__ void through_call(T *data, size_t offset)
{
    data[0] = fetch(data, offset) + 1;
}

__global__ void misaligned(char *bytes)
{
    *(int *)bytes += *(int *)(bytes + 5); /* line of misaligned */
}

__global__ void check_bound(int bound)
{
    assert((int)threadIdx.x < bound); /* line of check_bound */
}

__global__ void give_up(void)
{
    __trap(); /* line of give_up */
}

__global__ void past_shared(int *out, int index)
{
    __shared__ volatile int tile[32];
    tile[threadIdx.x] = index;
    *out = tile[index];
}

__device__ __noinline__ int descend(volatile int *above, int depth)
{
    volatile int frame[64];
    frame[depth % 64] = *above;
    return depth ? descend(frame, depth - 1) + frame[1] : 0;
}

__global__ void recurse(int *out, int depth)
{
    *out = descend(out, depth);
}

__global__ void jump(void (*function)(void))
{
    function();
}

/* Its one warp has usually exited by the time that the fault arrives. */
__global__ void count(int *bins, size_t bin)
{
    atomicAdd(&bins[bin], 1); /* line of count */
}

/* Nobody sets the flag, so only the clock ends it. */
__global__ void wait_for_flag(const volatile int *flag, long long cycles)
{
    for (long long start = clock64(); *flag != 1 && clock64() - start < cycles;)
        continue;
}

static void spin(long long cycles, int seconds)
{
    CHECK(cudaMemset(numbers, 0, sizeof *numbers));
    volatile int step = 0;
    for (time_t end = time(NULL) + seconds; time(NULL) < end; step = step + 1) {
        wait_for_flag<<<1, 1>>>(numbers, cycles);
        CHECK(cudaDeviceSynchronize());
    }
}

static void fault_in_graph(void)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    check_bound<<<1, 32, 0, stream>>>(32);
    scatter<<<1, 32, 0, stream>>>(numbers, far_away, 1);
    check_bound<<<1, 32, 0, stream>>>(32);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    CHECK(cudaGraphLaunch(runnable, stream));
}

static void reset_after_fault(void)
{
    count<<<1, 1>>>(numbers, far_away);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaDeviceReset());
    exit(0);
}

/* Replaces its results only if CUDA reports success, as a careful program does. */
static void save_if_sound(void)
{
    scatter<<<1, 1>>>(numbers + far_away, 0, 1);
    cudaError_t error = cudaDeviceSynchronize();
    FILE *results = fopen("results", "w");
    fprintf(results, "%s\n", error ? cudaGetErrorName(error) : "overwritten");
    fclose(results);
    exit(error ? 3 : 0);
}

static void misuse_block(bool frees_it)
{
    const size_t count = 1 << 24;
    int *block;
    /* Loading the kernel later could reuse the freed addresses. */
    scatter<<<1, 1>>>(numbers, 0, 1);
    CHECK(cudaMalloc(&block, count * sizeof *block));
    if (frees_it)
        CHECK(cudaFree(block));
    scatter<<<1, 1>>>(frees_it ? block + 5000 : block + count, 0, 1);
}

/* The GPU's page faults here are ordinary ones. */
static void use_managed_memory(void)
{
    const size_t stride = 1 << 18;
    int *shared;
    CHECK(cudaMallocManaged(&shared, 32 * stride * sizeof *shared));
    for (int round = 1; round <= 3; round++) {
        scatter<<<1, 32>>>(shared, stride, round);
        CHECK(cudaDeviceSynchronize());
        printf("%d\n", shared[31 * stride]);
    }
}

static void fault_in_built_graph(void)
{
    size_t offset = far_away;
    void *arguments[] = {&numbers, &offset};
    cudaKernelNodeParams launch = {(void *)count, 1, 1, 0, arguments, NULL};
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t runnable;
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch));
    CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    CHECK(cudaGraphLaunch(runnable, 0));
}

static void fault_after_reset(void)
{
    gather<<<1, 1>>>(numbers, 0);
    CHECK(cudaDeviceReset());
    CHECK(cudaMalloc(&numbers, 40));
    scatter<<<1, 1>>>(numbers, 0, 1);
    gather<<<8, 64>>>(numbers, far_away);
}

static void ignore_fault(void)
{
    scatter<<<1, 32>>>(numbers, far_away, 1);
    cudaDeviceSynchronize();
    exit(0);
}

static void use_after_fork(void)
{
    int status;
    if (fork() == 0)
        CHECK(cudaMalloc(&numbers, 40));
    wait(&status);
    exit(WEXITSTATUS(status));
}

/* Keeps a quarter of the GPU's memory until its input ends. */
static void hold_memory(void)
{
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    CHECK(cudaMalloc(&numbers, free_bytes / 4));
    puts("holding");
    fflush(stdout);
    getchar();
}

/* It fits, unless another process holds a quarter. */
static void ask_for_most(void)
{
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    CHECK(cudaMalloc(&numbers, total_bytes / 10 * 9));
}

static void leak_in_each_step(void)
{
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    for (;;) {
        CHECK(cudaMalloc(&numbers, total_bytes / 64));
        scatter<<<1, 1>>>(numbers, 0, 1);
    }
}

/* These end with status 0, whatever CUDA answers. */
static void ignore_refusal(const char *name)
{
    int host[10] = {0};
    unsigned flags;
    if (strcmp(name, "ignore-block") == 0)
        scatter<<<1, 2048>>>(numbers, 0, 1);
    else if (strcmp(name, "ignore-swap") == 0)
        cudaMemcpy(host, numbers, sizeof host, cudaMemcpyHostToDevice);
    else
        cudaHostGetFlags(&flags, host);
    exit(0);
}

static void make_mistake(const char *name)
{
    static char host[1 << 23];
    if (strcmp(name, "store") == 0)
        scatter<<<1, 32>>>(numbers, far_away, 1);
    else if (strcmp(name, "illegal") == 0)
        gather<<<8, 64>>>(numbers, far_away);
    else if (strcmp(name, "crowded") == 0)
        through_call<<<4096, 1024>>>(numbers, far_away);
    else if (strcmp(name, "call") == 0)
        through_call<<<1, 1>>>(numbers, far_away);
    else if (strcmp(name, "misaligned") == 0)
        misaligned<<<1, 1>>>((char *)numbers);
    else if (strcmp(name, "assert") == 0)
        check_bound<<<1, 8>>>(7);
    else if (strcmp(name, "trap") == 0)
        give_up<<<1, 1>>>();
    else if (strcmp(name, "shared") == 0)
        past_shared<<<1, 32>>>(numbers, 1 << 20);
    else if (strcmp(name, "stack") == 0)
        recurse<<<1, 1>>>(numbers, 1 << 20);
    else if (strcmp(name, "jump") == 0)
        jump<<<1, 1>>>((void (*)(void))far_away);
    else if (strcmp(name, "graph") == 0)
        fault_in_graph();
    else if (strcmp(name, "copy") == 0)
        CHECK(cudaMemcpy(numbers, host, 41, cudaMemcpyHostToDevice));
    else if (strcmp(name, "block") == 0)
        scatter<<<1, 1025>>>(numbers, 0, 1);
    else if (strcmp(name, "memory") == 0)
        CHECK(cudaMalloc(&numbers, 1ULL << 40));
    else if (strcmp(name, "ordinal") == 0)
        CHECK(cudaSetDevice(99));
    else if (strcmp(name, "fork") == 0)
        use_after_fork();
    else if (strcmp(name, "exited") == 0)
        count<<<1, 1>>>(numbers, far_away);
    else if (strcmp(name, "reset") == 0)
        reset_after_fault();
    else if (strcmp(name, "save") == 0)
        save_if_sound();
    else if (strcmp(name, "past") == 0 || strcmp(name, "freed") == 0)
        misuse_block(strcmp(name, "freed") == 0);
    else if (strcmp(name, "null") == 0)
        scatter<<<1, 32>>>(NULL, 1, 1);
    else if (strcmp(name, "host") == 0)
        gather<<<1, 1>>>((int *)malloc(64), 0);
    else if (strcmp(name, "managed") == 0)
        use_managed_memory();
    else if (strcmp(name, "node") == 0)
        fault_in_built_graph();
    else if (strcmp(name, "again") == 0)
        fault_after_reset();
    else if (strcmp(name, "ignore") == 0)
        ignore_fault();
    else if (strncmp(name, "ignore-", 7) == 0 || strcmp(name, "probe") == 0)
        ignore_refusal(name);
    else if (strcmp(name, "spin") == 0)
        spin(80000000000LL, 2);
    else if (strcmp(name, "short-spins") == 0)
        spin(500000000, 12);
    else if (strcmp(name, "leak") == 0)
        leak_in_each_step();
    else if (strcmp(name, "most") == 0)
        ask_for_most();
    else if (strcmp(name, "hold") == 0)
        hold_memory();
    else
        scatter<<<1, 1>>>(numbers, 0, 1);
}

int main(int argc, char **argv)
{
    CHECK(cudaMalloc(&numbers, 40));
    make_mistake(argc > 1 ? argv[1] : "none");
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    return 0;
}
