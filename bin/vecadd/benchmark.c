#include "benchmark.h"

#include "common/clock.h"
#include "common/terminal.h"
#include "overlap.h"

#include <cuda_runtime_api.h>

enum { KERNEL_RUNS = 11, SWEEP_RUNS = 5, PAGEABLE_PARTS = 4, LONG_RUN_BYTES = 64 << 20 };

static size_t vector_bytes(const struct benchmark *benchmark)
{
    return benchmark->host.count * element_size(benchmark->host.element);
}

static void begin(struct benchmark *benchmark, const char *step)
{
    benchmark->step = step;
    if (vector_bytes(benchmark) >= LONG_RUN_BYTES)
        progress_show("%s per vector: %s", text_bytes(vector_bytes(benchmark)), step);
}

int benchmark_prepare(struct benchmark *benchmark)
{
    begin(benchmark, "fill the vectors");
    if (benchmark->options->print)
        vectors_fill_squares(&benchmark->host);
    else
        vectors_fill_random(&benchmark->host);
    vectors_poison_sums(&benchmark->host);
    if (!benchmark->gpu)
        return 0;

    begin(benchmark, "allocate");
    void **on_device[] = {&benchmark->a, &benchmark->b, &benchmark->c};
    int code = cuvet_timer_new(&benchmark->timer);
    for (size_t i = 0; i < COUNT_OF(on_device) && !code; i++)
        code = cuvet_malloc(on_device[i], 1, vector_bytes(benchmark));
    if (code || !benchmark->options->pinned)
        return code;
    begin(benchmark, "pin the host memory");
    code =
        cudaHostRegister(benchmark->host.a, benchmark->host.mapped_bytes, cudaHostRegisterDefault);
    benchmark->is_pinned = !code;
    return code;
}

void benchmark_release(struct benchmark *benchmark)
{
    if (benchmark->is_pinned)
        cudaHostUnregister(benchmark->host.a);
    cuvet_free(benchmark->a);
    cuvet_free(benchmark->b);
    cuvet_free(benchmark->c);
    cuvet_timer_free(benchmark->timer);
}

static int copy(const struct benchmark *benchmark, void *to, const void *from,
                enum cudaMemcpyKind kind)
{
    return benchmark->options->plain ? (int)cudaMemcpy(to, from, vector_bytes(benchmark), kind)
                                     : cuvet_memcpy(to, from, vector_bytes(benchmark), kind);
}

static int upload(const struct benchmark *benchmark)
{
    int code = copy(benchmark, benchmark->a, benchmark->host.a, cudaMemcpyHostToDevice);
    if (!code)
        code = copy(benchmark, benchmark->b, benchmark->host.b, cudaMemcpyHostToDevice);
    /* A pageable copy may return before its last bytes arrive. */
    return code ? code : cuvet_synchronize();
}

static int download(const struct benchmark *benchmark)
{
    return copy(benchmark, benchmark->host.c, benchmark->c, cudaMemcpyDeviceToHost);
}

/* One run shows a program's real first copy; a sweep wants the steady state. */
static int runs_of_each_copy(const struct benchmark *benchmark)
{
    return benchmark->options->sweep ? SWEEP_RUNS : 1;
}

static int time_copy(const struct benchmark *benchmark, int (*phase)(const struct benchmark *),
                     double *seconds)
{
    double times[SWEEP_RUNS] = {0};
    int code = 0;
    for (int i = 0; i < runs_of_each_copy(benchmark) && !code; i++) {
        double start = clock_seconds();
        code = phase(benchmark);
        times[i] = clock_seconds() - start;
    }
    *seconds = median_time(times, runs_of_each_copy(benchmark));
    return code;
}

static int block_threads(const struct benchmark *benchmark)
{
    if (benchmark->options->threads)
        return benchmark->options->threads;
    int per_sm = gpu_attribute(benchmark->gpu->index, cudaDevAttrMaxThreadsPerMultiProcessor);
    return benchmark->options->plain ? TEXTBOOK_BLOCK_THREADS : tuned_block_threads(per_sm);
}

static struct addition whole_addition(const struct benchmark *benchmark)
{
    return (struct addition){
        benchmark->host.element,  benchmark->a, benchmark->b, benchmark->c, benchmark->host.count,
        block_threads(benchmark), NULL};
}

static int time_kernel(const struct benchmark *benchmark, double *seconds)
{
    const struct options *options = benchmark->options;
    int (*launch)(const struct addition *) =
        options->plain ? launch_textbook_add : launch_tuned_add;
    struct addition addition = whole_addition(benchmark);
    double milliseconds[KERNEL_RUNS] = {0};
    int code = cuvet_await_launch(launch(&addition));
    for (int i = 0; i < KERNEL_RUNS && !code; i++) {
        /* Before every run, so that the result that is verified is of one run alone. */
        code = cudaMemset(benchmark->c, POISON_BYTE, vector_bytes(benchmark));
        if (!code)
            code = cuvet_timer_start(benchmark->timer);
        if (!code)
            code = launch(&addition);
        if (!code)
            code = cuvet_timer_stop(benchmark->timer, &milliseconds[i]);
    }
    *seconds = median_time(milliseconds, KERNEL_RUNS) / 1e3;
    return code;
}

static int time_overlap(struct benchmark *benchmark, size_t parts, double *seconds)
{
    begin(benchmark, "upload, add and download at once");
    vectors_poison_sums(&benchmark->host);
    struct addition addition = whole_addition(benchmark);
    /* The first launch loads the kernel, which no other figure counts either. */
    int code = cuvet_await_launch(launch_tuned_add(&addition));
    /* So that a part that was never uploaded or added cannot pass. */
    void *on_device[] = {benchmark->a, benchmark->b, benchmark->c};
    for (size_t i = 0; i < COUNT_OF(on_device) && !code; i++)
        code = cudaMemset(on_device[i], POISON_BYTE, vector_bytes(benchmark));
    if (!code)
        code = cuvet_synchronize();
    double start = clock_seconds();
    if (!code)
        code = overlap_add(benchmark->gpu->index, &benchmark->host, &addition, parts);
    *seconds = clock_seconds() - start;
    return code;
}

static void time_cpu(const struct benchmark *benchmark, struct measurement *measurement)
{
    double times[SWEEP_RUNS];
    for (int i = 0; i < runs_of_each_copy(benchmark); i++) {
        double start = clock_seconds();
        measurement->cpu_threads = vectors_add(&benchmark->host);
        times[i] = clock_seconds() - start;
    }
    measurement->cpu = median_time(times, runs_of_each_copy(benchmark));
}

bool exceeds_cache(int device, size_t bytes)
{
    /* Just above the cache's size, most reads still hit it. */
    return 3 * bytes >= 4 * (size_t)gpu_attribute(device, CUVET_ATTR_L2_BYTES);
}

static int run_on_gpu(struct benchmark *benchmark, struct measurement *measurement)
{
    int device = benchmark->gpu->index;
    vectors_poison_sums(&benchmark->host);
    begin(benchmark, "upload");
    int code = time_copy(benchmark, upload, &measurement->upload);
    if (code)
        return code;
    begin(benchmark, "add on the GPU");
    if ((code = time_kernel(benchmark, &measurement->add)))
        return code;
    begin(benchmark, "download");
    if ((code = time_copy(benchmark, download, &measurement->download)))
        return code;
    double peak = gpu_peak_bandwidth(device);
    if (peak > 0 && exceeds_cache(device, vector_bytes(benchmark)))
        measurement->share_of_peak = gb_per_s(measurement, 3, measurement->add) * 1e9 / peak;
    return 0;
}

static void verify(struct benchmark *benchmark, struct measurement *measurement)
{
    begin(benchmark, "verify");
    measurement->wrong = vectors_count_wrong(&benchmark->host, &measurement->first_wrong);
    measurement->result = measurement->wrong ? RESULT_WRONG : RESULT_OK;
}

/* Keeps the time if it is the best so far, or if the result is wrong. */
static int try_overlap(struct benchmark *benchmark, size_t parts, struct measurement *measurement)
{
    double seconds;
    int code = time_overlap(benchmark, parts, &seconds);
    if (code)
        return code;
    verify(benchmark, measurement);
    if (!measurement->overlapped_parts || measurement->wrong || seconds < measurement->overlapped) {
        measurement->overlapped = seconds;
        measurement->overlapped_parts = parts;
    }
    return 0;
}

/*
 * Only the last part's download is left over at the end, so more parts hide more of it. But staged
 * copies of pageable memory need long parts. They also share the host's memory, and on some hosts
 * the two directions slow each other by more than they save.
 */
static int run_overlapped(struct benchmark *benchmark, struct measurement *measurement)
{
    if (benchmark->is_pinned)
        return try_overlap(benchmark, OVERLAP_MOST_PARTS, measurement);
    int code = try_overlap(benchmark, PAGEABLE_PARTS, measurement);
    return code || measurement->wrong ? code : try_overlap(benchmark, 1, measurement);
}

int benchmark_run(struct benchmark *benchmark, size_t count, struct measurement *measurement)
{
    benchmark->host.count = count;
    *measurement = (struct measurement){.count = count, .vector_bytes = vector_bytes(benchmark)};
    begin(benchmark, "add on the CPU");
    time_cpu(benchmark, measurement);
    int code = benchmark->options->overlap ? run_overlapped(benchmark, measurement) : 0;
    if (!code && benchmark->gpu && !measurement->wrong)
        code = run_on_gpu(benchmark, measurement);
    if (code)
        return code;
    verify(benchmark, measurement);
    progress_clear();
    return 0;
}
