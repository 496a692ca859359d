/*
 * cuvet_memcpy against cudaMemcpy, in turns, on the same random data.
 *   copy large          1 GiB, against pageable and pinned memory
 *   copy first up|down  the ratio for this process's first copy
 *   copy sizes CORES    CSV for each size, held to that many cores (0 for all)
 *   copy cold CORES     the same for 256 KiB to 32 MiB that are never in the cache
 *   copy written CORES  the same, of data that this thread has just written
 *   copy paused CORES   the same as cold, with 2 ms of sleep before each copy
 *   copy busy           each size, while every other core has work
 *   copy crowd          each size, in eight processes at once
 *   copy stream         1 GiB on a stream, against cuvet_memcpy
 *   copy pinning        cuvet_malloc_host against cudaMallocHost, and a copy from each
 */
#include <cuda_runtime_api.h>

#include "base/resources.h"
#include "base/text.h"
#include "common/clock.h"
#include "cuvet.h"
#include "support/random.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RUNS = 1001, CROWD = 8, LARGEST_IN_CROWD = 256 << 20 };
static const size_t gibibyte = (size_t)1 << 30;
static const char *const directions[] = {"down", "up"};

struct buffers {
    char *pageable, *pinned, *device;
};

static struct buffers allocate(size_t bytes, size_t pinned_bytes)
{
    struct buffers buffers = {malloc(bytes), NULL, NULL};
    CUVET_CHECK(buffers.pageable ? 0 : cudaErrorMemoryAllocation);
    uint64_t seed = 1;
    for (size_t i = 0; i < bytes / sizeof seed; i++)
        ((uint64_t *)buffers.pageable)[i] = random_next(&seed);
    CUVET_CHECK(cuvet_malloc((void **)&buffers.device, bytes, 1));
    CUVET_CHECK(cudaMemcpy(buffers.device, buffers.pageable, bytes, cudaMemcpyHostToDevice));
    if (pinned_bytes) {
        CUVET_CHECK(cudaMallocHost((void **)&buffers.pinned, pinned_bytes));
        memcpy(buffers.pinned, buffers.pageable, pinned_bytes);
    }
    return buffers;
}

static double time_copy(bool ours, bool up, char *host, char *device, size_t bytes)
{
    char *to = up ? device : host, *from = up ? host : device;
    enum cudaMemcpyKind kind = up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    double start = clock_seconds();
    int code = ours ? cuvet_memcpy(to, from, bytes, kind) : (int)cudaMemcpy(to, from, bytes, kind);
    double seconds = clock_seconds() - start;
    CUVET_CHECK(code);
    CUVET_CHECK(cudaDeviceSynchronize());
    return seconds;
}

struct comparison {
    double our_speed, peer_speed, ratio;
};

/* The ratio is the median of the pairs' own, which a busy host's drift cannot tilt. */
static struct comparison compare(bool up, char *our_host, char *peer_host, char *device,
                                 size_t bytes, int runs)
{
    static double times[2][MOST_RUNS], ratios[MOST_RUNS];
    for (int run = 0; run < runs; run++) {
        for (int turn = 0; turn < 2; turn++) {
            int ours = (run + turn) % 2;
            times[ours][run] = time_copy(ours, up, ours ? our_host : peer_host, device, bytes);
        }
        ratios[run] = times[0][run] / times[1][run];
    }
    return (struct comparison){(double)bytes / median_time(times[1], runs) / 1e9,
                               (double)bytes / median_time(times[0], runs) / 1e9,
                               median_time(ratios, runs)};
}

static void large(void)
{
    struct buffers buffers = allocate(gibibyte, gibibyte);
    for (int up = 1; up >= 0; up--) {
        struct comparison pageable =
            compare(up, buffers.pageable, buffers.pageable, buffers.device, gibibyte, 9);
        struct comparison pinned =
            compare(up, buffers.pageable, buffers.pinned, buffers.device, gibibyte, 21);
        printf("1 GiB %-4s  %5.1f GB/s, cudaMemcpy %4.1f GB/s: %.2f times; %.3f of pinned (%.1f "
               "GB/s)\n",
               directions[up], pageable.our_speed, pageable.peer_speed, pageable.ratio,
               pinned.ratio, pinned.peer_speed);
    }
    free(buffers.pageable);
}

static void first(bool up)
{
    struct buffers buffers = allocate(gibibyte, 0);
    double ours = time_copy(true, up, buffers.pageable, buffers.device, gibibyte);
    printf("%.2f\n", time_copy(false, up, buffers.pageable, buffers.device, gibibyte) / ours);
    free(buffers.pageable);
}

static void hold_to(int cores)
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    for (int cpu = CPU_SETSIZE - 1; cores && CPU_COUNT(&set) > cores; cpu--)
        CPU_CLR(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static void sizes(int cores)
{
    size_t largest = 4 * gibibyte;
    struct buffers buffers = allocate(largest, cores ? 0 : largest);
    hold_to(cores);
    for (int pinned = 0; pinned <= (buffers.pinned != NULL); pinned++)
        /* Each power of two where staging begins, and every other one elsewhere. */
        for (size_t bytes = 4096; bytes <= largest;
             bytes *= bytes >= 1 << 20 && bytes < 64 << 20 ? 2 : 4)
            for (int up = 1; up >= 0; up--) {
                size_t runs = (256 << 20) / bytes + (bytes == largest    ? 3
                                                     : bytes == gibibyte ? 7
                                                                         : 14);
                char *host = pinned ? buffers.pinned : buffers.pageable;
                struct comparison result = compare(up, host, host, buffers.device, bytes,
                                                   runs < MOST_RUNS ? (int)runs : MOST_RUNS);
                printf("%s,%d,%s,%zu,%.3f,%.3f,%.3f\n", pinned ? "pinned" : "pageable",
                       resources_cores(), directions[up], bytes, result.our_speed,
                       result.peer_speed, result.ratio);
            }
    free(buffers.pageable);
}

static void prepare(const char *mode, char *host, size_t bytes)
{
    if (text_equals(mode, "paused"))
        usleep(2000);
    else if (text_equals(mode, "written"))
        for (size_t i = 0; i < bytes; i += 64)
            host[i]++;
}

/* The next stretch of a buffer that is far larger than any cache. */
static size_t next_stretch(size_t bytes)
{
    static size_t end;
    end = end + bytes > gibibyte ? bytes : end + bytes;
    return end - bytes;
}

static void repeated(const char *mode, int cores)
{
    static double ratios[2][MOST_RUNS];
    struct buffers buffers = allocate(gibibyte, gibibyte);
    hold_to(cores);
    for (size_t bytes = 256 << 10; bytes <= 32 << 20; bytes *= 2)
        for (int up = 1; up >= 0; up--) {
            /* Enough that the first copies, from which cuvet learns, do not move the median. */
            int runs = bytes == 1 << 20 || bytes == 2 << 20 ? 201 : 75;
            for (int run = 0; run < runs; run++) {
                double times[3];
                for (int turn = 0; turn < 3; turn++) {
                    int who = (run + turn) % 3;
                    char *host =
                        (who == 2 ? buffers.pinned : buffers.pageable) + next_stretch(bytes);
                    prepare(mode, host, bytes);
                    times[who] = time_copy(who == 0, up, host, buffers.device, bytes);
                }
                ratios[0][run] = times[1] / times[0];
                ratios[1][run] = times[2] / times[0];
            }
            printf("%5zu KiB %-4s %s, %d cores: %.2f times cudaMemcpy, %.2f of pinned\n",
                   bytes >> 10, directions[up], mode, resources_cores(),
                   median_time(ratios[0], runs), median_time(ratios[1], runs));
        }
    free(buffers.pageable);
}

static void *spin(void *unused)
{
    for (;;)
        clock_seconds();
    return unused;
}

/* Enough copies of each size for a steady figure, in a second or two. */
static int runs_under_load(size_t bytes)
{
    return (int)MIN(MAX(gibibyte / bytes, 5), MOST_RUNS);
}

/* The total is given too, since a median would hide the rare copy that waits for a core. */
static void busy(void)
{
    static double ratios[MOST_RUNS];
    struct buffers buffers = allocate(gibibyte, 0);
    for (int i = resources_cores(); i > 1; i--) {
        pthread_t thread;
        CUVET_CHECK(pthread_create(&thread, NULL, spin, NULL) ? cudaErrorOperatingSystem : 0);
    }
    for (size_t bytes = 4096; bytes <= gibibyte; bytes *= 4)
        for (int up = 1; up >= 0; up--) {
            double times[2], totals[2] = {0};
            for (int run = 0; run < runs_under_load(bytes); run++) {
                for (int turn = 0; turn < 2; turn++) {
                    int ours = (run + turn) % 2;
                    times[ours] = time_copy(ours, up, buffers.pageable + next_stretch(bytes),
                                            buffers.device, bytes);
                    totals[ours] += times[ours];
                }
                ratios[run] = times[0] / times[1];
            }
            printf("%7zu KiB %-4s on busy cores: %.2f times cudaMemcpy, %.2f by total time\n",
                   bytes >> 10, directions[up], median_time(ratios, runs_under_load(bytes)),
                   totals[0] / totals[1]);
        }
    free(buffers.pageable);
}

/* In memory that all the processes share. */
struct crowd {
    pthread_barrier_t barrier;
    double seconds[CROWD];
};

struct batch_times {
    double mean, longest; /* over the processes */
};

static struct batch_times time_batch(struct crowd *crowd, int member, bool ours, bool up,
                                     struct buffers buffers, size_t bytes)
{
    pthread_barrier_wait(&crowd->barrier);
    double start = clock_seconds();
    for (size_t i = 0; i < MIN(LARGEST_IN_CROWD / bytes, 64); i++)
        time_copy(ours, up, buffers.pageable, buffers.device, bytes);
    crowd->seconds[member] = clock_seconds() - start;
    pthread_barrier_wait(&crowd->barrier);
    struct batch_times times = {0};
    for (int i = 0; i < CROWD; i++) {
        times.mean += crowd->seconds[i] / CROWD;
        times.longest = MAX(times.longest, crowd->seconds[i]);
    }
    return times;
}

/* All use cuvet, and then all use cudaMemcpy, so that our threads never slow the peer. */
static void copy_in_crowd(struct crowd *crowd, int member)
{
    enum { RUNS = 9 };
    CUVET_CHECK(cuvet_init(0));
    struct buffers buffers = allocate(LARGEST_IN_CROWD, 0);
    for (size_t bytes = 4096; bytes <= LARGEST_IN_CROWD; bytes *= bytes < 1 << 20 ? 16 : 4)
        for (int up = 1; up >= 0; up--) {
            double by_mean[RUNS], by_longest[RUNS];
            for (int run = 0; run < RUNS; run++) {
                struct batch_times times[2];
                for (int turn = 0; turn < 2; turn++) {
                    int ours = (run + turn) % 2;
                    times[ours] = time_batch(crowd, member, ours, up, buffers, bytes);
                }
                by_mean[run] = times[0].mean / times[1].mean;
                by_longest[run] = times[0].longest / times[1].longest;
            }
            if (member == 0)
                printf("%7zu KiB %-4s in %d processes: %.2f times cudaMemcpy, %.2f for the last to "
                       "finish\n",
                       bytes >> 10, directions[up], CROWD, median_time(by_mean, RUNS),
                       median_time(by_longest, RUNS));
        }
    free(buffers.pageable);
}

static int start_crowd(void)
{
    struct crowd *crowd =
        mmap(NULL, sizeof *crowd, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&crowd->barrier, &shared, CROWD);
    for (int i = 0; i < CROWD; i++) {
        pid_t child = fork();
        CUVET_CHECK(child < 0 ? cudaErrorOperatingSystem : 0);
        if (child == 0) {
            /* If one fails, the others must not wait for it for ever. */
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            copy_in_crowd(crowd, i);
            return 0;
        }
    }
    for (int status; wait(&status) > 0;)
        if (status)
            return 1;
    return 0;
}

static void on_stream(void)
{
    enum { RUNS = 9 };
    struct buffers buffers = allocate(gibibyte, 0);
    cudaStream_t stream;
    CUVET_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int up = 1; up >= 0; up--) {
        char *to = up ? buffers.device : buffers.pageable;
        char *from = up ? buffers.pageable : buffers.device;
        double ratios[RUNS];
        for (int run = 0; run < RUNS; run++) {
            double peer = time_copy(true, up, buffers.pageable, buffers.device, gibibyte);
            double start = clock_seconds();
            CUVET_CHECK(cuvet_memcpy_async(to, from, gibibyte, CUVET_INFER_DIRECTION, stream));
            CUVET_CHECK(cudaStreamSynchronize(stream));
            ratios[run] = peer / (clock_seconds() - start);
        }
        printf("1 GiB %-4s on a stream: %.2f of cuvet_memcpy\n", directions[up],
               median_time(ratios, RUNS));
    }
    free(buffers.pageable);
}

static void pinning(void)
{
    enum { RUNS = 7 };
    char *ours, *peers, *device;
    double allocating[RUNS], copying[RUNS];
    CUVET_CHECK(cuvet_malloc((void **)&device, gibibyte, 1));
    for (int run = 0; run < RUNS; run++) {
        double start = clock_seconds();
        CUVET_CHECK(cuvet_malloc_host((void **)&ours, gibibyte, 1));
        double between = clock_seconds();
        CUVET_CHECK(cudaMallocHost((void **)&peers, gibibyte));
        allocating[run] = (clock_seconds() - between) / (between - start);
        copying[run] = compare(run % 2, ours, peers, device, gibibyte, 3).ratio;
        CUVET_CHECK(cuvet_free_host(ours));
        CUVET_CHECK(cudaFreeHost(peers));
    }
    printf("1 GiB pinned: allocated %.2f times as fast as cudaMallocHost, copied at %.3f of it\n",
           median_time(allocating, RUNS), median_time(copying, RUNS));
}

/* The number of cores in the argument, or -1 if it is not one. */
static int cores_in(const char *argument)
{
    char *end;
    long cores = strtol(argument, &end, 10);
    return end != argument && !*end && cores <= CPU_SETSIZE ? (int)cores : -1;
}

int main(int argc, char **argv)
{
    const char *alone = argc == 2 ? argv[1] : "", *mode = argc == 3 ? argv[1] : "";
    int cores = argc == 3 ? cores_in(argv[2]) : -1;
    /* CUDA cannot be used in a child that was forked after it started. */
    if (text_equals(alone, "crowd"))
        return start_crowd();
    CUVET_CHECK(cuvet_init(0));
    if (text_equals(alone, "large"))
        large();
    else if (text_equals(alone, "busy"))
        busy();
    else if (text_equals(alone, "stream"))
        on_stream();
    else if (text_equals(alone, "pinning"))
        pinning();
    else if (text_equals(mode, "first") &&
             (text_equals(argv[2], "up") || text_equals(argv[2], "down")))
        first(text_equals(argv[2], "up"));
    else if (text_equals(mode, "sizes") && cores >= 0)
        sizes(cores);
    else if ((text_equals(mode, "cold") || text_equals(mode, "written") ||
              text_equals(mode, "paused")) &&
             cores >= 0)
        repeated(mode, cores);
    else {
        fputs("usage: copy large|busy|crowd|stream|pinning\n"
              "       copy first up|down\n"
              "       copy sizes|cold|written|paused CORES\n",
              stderr);
        return 2;
    }
}
