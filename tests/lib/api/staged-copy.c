/* What only a stand-in can show: which path a copy took, and what it does when a step fails. */
#include "api/helpers.h"
#include "fixtures.h"
#include "standin/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define SIZE (16 * MIB)

static int threads_allowed = 1000, threads_made;
static bool refuses_mapping, a_thread_took_signals;
static char *host, *device;
/* When set, the machine has 16 cores, and the clock moves only by this at each reading. */
static bool is_large_machine;
static long tick_nanoseconds;

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
void *__real_mmap(void *, size_t, int, int, int, off_t);
void *__wrap_mmap(void *, size_t, int, int, int, off_t);
int __real_sched_getaffinity(pid_t, size_t, cpu_set_t *);
int __wrap_sched_getaffinity(pid_t, size_t, cpu_set_t *);
int __real_clock_gettime(clockid_t, struct timespec *);
int __wrap_clock_gettime(clockid_t, struct timespec *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    sigset_t inherited;
    pthread_sigmask(SIG_BLOCK, NULL, &inherited);
    a_thread_took_signals |= !sigismember(&inherited, SIGINT) || !sigismember(&inherited, SIGALRM);
    if (threads_made == threads_allowed)
        return EAGAIN;
    threads_made++;
    return __real_pthread_create(thread, attributes, run, argument);
}

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    return refuses_mapping ? MAP_FAILED
                           : __real_mmap(address, bytes, protection, flags, fd, offset);
}

int __wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores)
{
    int result = __real_sched_getaffinity(process, size, cores);
    for (int cpu = 0; is_large_machine && cpu < 16; cpu++)
        CPU_SET_S(cpu, size, cores);
    return result;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    static atomic_long nanoseconds;
    if (!tick_nanoseconds || clock != CLOCK_MONOTONIC)
        return __real_clock_gettime(clock, time);
    long now = atomic_fetch_add(&nanoseconds, tick_nanoseconds) + tick_nanoseconds;
    *time = (struct timespec){1000 + now / 1000000000, now % 1000000000};
    return 0;
}

static void set_up(void)
{
    setenv("CUVET_COPY_THREADS", " 3 ", 1);
    host = random_bytes(SIZE, 1);
    device = device_bytes(SIZE);
}

/* Returns whether it was staged. */
static bool copy_and_verify(bool up)
{
    int before = standin_counts().pinned_copies;
    memset(up ? device : host, 0, SIZE);
    assert_ok(up ? cuvet_upload(device, host, SIZE) : cuvet_download(host, device, SIZE));
    ck_assert(memcmp(host, device, SIZE) == 0);
    ck_assert_int_eq(standin_counts().events, 0);
    ck_assert_int_eq(standin_counts().pending_operations, 0);
    return standin_counts().pinned_copies > before;
}

START_TEST(stages_with_the_threads_asked_for)
{
    sigset_t mask;
    ck_assert(copy_and_verify(true) && copy_and_verify(false));
    ck_assert(threads_made >= 2 && threads_made <= 4);
    ck_assert(!a_thread_took_signals);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    ck_assert(!sigismember(&mask, SIGINT));
    ck_assert_uint_le(standin_counts().pinned_bytes, 128 * MIB);
}

START_TEST(zero_threads_turns_it_off)
{
    setenv("CUVET_COPY_THREADS", "0", 1);
    ck_assert(!copy_and_verify(true));
    ck_assert_uint_eq(standin_counts().pinned_bytes, 0);
}

START_TEST(uses_only_the_cores_that_it_was_given)
{
    setenv("CUVET_COPY_THREADS", "many", 1);
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (int cpu = 0; CPU_COUNT(&cores) > _i; cpu++)
        CPU_CLR(cpu, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    char *large = random_bytes(4 * SIZE, 1);
    assert_ok(cuvet_upload(device_bytes(4 * SIZE), large, 4 * SIZE));
    ck_assert_int_lt(threads_made, _i);
    free(large);
}

/* The clock moves as far for a staged copy as for the driver's, so staging never gains. */
START_TEST(repeated_copies_are_timed_then_staged_until_that_loses)
{
    unsetenv("CUVET_COPY_THREADS");
    is_large_machine = true;
    tick_nanoseconds = 10000000;
    int staged = 0;
    for (int i = 0; i < 30; i++) {
        int before = standin_counts().pinned_copies;
        memset(_i ? host : device, i, MIB);
        assert_ok(_i ? cuvet_upload(device, host, MIB) : cuvet_download(host, device, MIB));
        ck_assert(memcmp(host, device, MIB) == 0);
        staged += standin_counts().pinned_copies > before;
    }
    /* Check times the test by the same clock. */
    tick_nanoseconds = 0;
    /* A cgroup's quota still counts. */
    ck_assert_int_eq(staged, helpers_usable_cores() >= 4);
}

START_TEST(the_timed_part_and_the_staged_part_make_the_whole)
{
    const size_t bytes = 4 * SIZE + 1;
    unsetenv("CUVET_COPY_THREADS");
    is_large_machine = true;
    bool is_upload = _i % 2;
    cudaStream_t stream = _i / 2 ? new_stream(cudaStreamNonBlocking) : NULL;
    char *data = random_bytes(bytes, 2), *buffer = random_bytes(bytes, 3);
    char *memory = device_bytes(bytes);
    char *to = is_upload ? memory : buffer, *from = is_upload ? buffer : memory;
    memcpy(from, data, bytes);
    assert_ok(stream ? cuvet_memcpy_async(to, from, bytes, CUVET_INFER_DIRECTION, stream)
                     : cuvet_memcpy(to, from, bytes, CUVET_INFER_DIRECTION));
    assert_ok(cudaStreamSynchronize(stream));
    ck_assert(memcmp(to, data, bytes) == 0);
    ck_assert(standin_counts().pinned_copies > 0 || helpers_usable_cores() < 3);
    free(data);
    free(buffer);
}

START_TEST(falls_back_without_pinned_memory)
{
    refuses_mapping = true;
    ck_assert(!copy_and_verify(true));
    refuses_mapping = false;
    standin.refuses_pinning = true;
    ck_assert(!copy_and_verify(true));
    standin.refuses_pinning = false;
    ck_assert(copy_and_verify(true));
}

START_TEST(falls_back_without_threads)
{
    threads_allowed = 0;
    ck_assert(!copy_and_verify(true));
    copy_and_verify(false);
    threads_allowed = 1;
    ck_assert(copy_and_verify(true));
}

START_TEST(is_right_whichever_call_fails)
{
    /* One thread, so that the calls come in the same order each time. */
    setenv("CUVET_COPY_THREADS", "1", 1);
    copy_and_verify(true);
    int nth = 1;
    for (bool failed = true; failed; nth++) {
        standin_fail_call(nth, cudaErrorUnknown);
        copy_and_verify(_i);
        failed = standin_call_failed();
    }
    ck_assert_int_gt(nth, 50);
}

START_TEST(stops_its_threads_when_a_transfer_fails)
{
    copy_and_verify(true);
    for (int nth = 20; nth < 60; nth += 7) {
        standin_fail_call(nth, cudaErrorUnknown);
        copy_and_verify(_i);
        ck_assert(standin_call_failed());
    }
}

START_TEST(waits_for_earlier_work_on_the_default_stream)
{
    char *pinned;
    assert_ok(cudaMallocHost((void **)&pinned, SIZE));
    memset(pinned, 7, SIZE);
    assert_ok(cudaMemcpyAsync(device, pinned, SIZE, cudaMemcpyHostToDevice, NULL));
    ck_assert(copy_and_verify(false));
    ck_assert(host[0] == 7 && host[SIZE - 1] == 7);
}

START_TEST(pins_again_after_a_reset_and_on_another_gpu)
{
    standin.gpus = 2;
    ck_assert(copy_and_verify(true));
    assert_ok(cudaDeviceReset());
    assert_ok(cuvet_init(1));
    device = device_bytes(SIZE);
    ck_assert(copy_and_verify(true));
}

static char *sevens_on_their_way(cudaStream_t stream)
{
    memset(host, 0, SIZE);
    assert_ok(cudaMemsetAsync(device, 7, SIZE, stream));
    return host;
}

START_TEST(waits_for_the_gpu_that_owns_the_memory)
{
    int current;
    standin.gpus = 2;
    char *sevens = sevens_on_their_way(NULL);
    assert_ok(cuvet_init(1));
    ck_assert(copy_and_verify(false));
    ck_assert(sevens[0] == 7 && sevens[SIZE - 1] == 7);
    assert_ok(cudaGetDevice(&current));
    ck_assert_int_eq(current, 1);
}

START_TEST(a_timed_upload_leaves_nothing_in_the_stream_of_another_gpu)
{
    unsetenv("CUVET_COPY_THREADS");
    is_large_machine = true;
    standin.gpus = 2;
    standin.leaves_uploads_in_flight = true;
    assert_ok(cuvet_init(1));
    for (int i = 0; i < 20; i++) {
        assert_ok(cuvet_upload(device, host, 2 * MIB));
        assert_ok(cudaDeviceSynchronize());
        ck_assert_int_eq(standin_counts().pending_operations, 0);
    }
}

START_TEST(stages_on_the_callers_stream_alone)
{
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    char *other = device_bytes(8), *sevens = sevens_on_their_way(stream);
    assert_ok(cudaMemsetAsync(other, 0, 8, NULL));
    assert_ok(cuvet_memcpy_async(sevens, device, SIZE, CUVET_DEVICE_TO_HOST, stream));
    ck_assert(sevens[0] == 7 && sevens[SIZE - 1] == 7);
    ck_assert_int_gt(standin_counts().pinned_copies, 0);
    ck_assert_int_eq(standin_counts().pending_operations, 1);
}

START_TEST(stages_while_a_graph_is_captured)
{
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    cudaGraph_t graph;
    assert_ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ck_assert(copy_and_verify(true));
    assert_ok(cudaStreamEndCapture(stream, &graph));
    assert_ok(cudaGraphDestroy(graph));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, stages_with_the_threads_asked_for);
    tcase_add_test(tests, zero_threads_turns_it_off);
    tcase_add_loop_test(tests, uses_only_the_cores_that_it_was_given, 1, 3);
    tcase_add_loop_test(tests, repeated_copies_are_timed_then_staged_until_that_loses, 0, 2);
    tcase_add_loop_test(tests, the_timed_part_and_the_staged_part_make_the_whole, 0, 4);
    tcase_add_test(tests, falls_back_without_pinned_memory);
    tcase_add_test(tests, falls_back_without_threads);
    tcase_add_loop_test(tests, is_right_whichever_call_fails, 0, 2);
    tcase_add_loop_test(tests, stops_its_threads_when_a_transfer_fails, 0, 2);
    tcase_add_test(tests, waits_for_earlier_work_on_the_default_stream);
    tcase_add_test(tests, pins_again_after_a_reset_and_on_another_gpu);
    tcase_add_test(tests, waits_for_the_gpu_that_owns_the_memory);
    tcase_add_test(tests, a_timed_upload_leaves_nothing_in_the_stream_of_another_gpu);
    tcase_add_test(tests, stages_on_the_callers_stream_alone);
    tcase_add_test(tests, stages_while_a_graph_is_captured);
}
