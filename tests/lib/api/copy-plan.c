/* Which copies are staged, on machines of any size and with any history. */
#include "api/copy/plan.h"
#include "base/array.h"
#include "support/suite.h"

enum { DOWN, UP };

static struct copy_history history;
static double now = 1000;

static struct copy_conditions copy_of(size_t bytes, bool is_upload, int cores)
{
    now += 0.0001;
    return (struct copy_conditions){bytes, is_upload, false, cores, -1, now};
}

static struct copy_plan plan(size_t bytes, bool is_upload, int cores)
{
    struct copy_conditions copy = copy_of(bytes, is_upload, cores);
    return plan_copy(&history, &copy);
}

static int copies_until_staged(void)
{
    int copies = 0;
    while (copies < 1000000 && !plan(MIB, UP, 16).threads)
        copies++;
    return copies;
}

static const struct {
    size_t mebibytes;
    bool is_upload;
    int cores, threads;
} choices[] = {
    {1, UP, 16, 8},      {1, DOWN, 16, 4},   {2, DOWN, 16, 8}, {8, UP, 4, 4},
    {8, UP, 3, 0},       {16, UP, 64, 12},   {16, DOWN, 4, 4}, {16, UP, 2, 0},
    {32, UP, 2, 2},      {32, DOWN, 3, 3},   {1024, UP, 1, 0}, {1024, DOWN, 2, 0},
    {1024, DOWN, 64, 8}, {1024, UP, 64, 12}, {1024, UP, 0, 0}, {15, UP, 64, 8},
};

START_TEST(threads_follow_the_size_and_the_cores)
{
    copies_until_staged();
    size_t bytes = choices[_i].mebibytes * MIB;
    plan(bytes, choices[_i].is_upload, choices[_i].cores);
    ck_assert_int_eq(plan(bytes, choices[_i].is_upload, choices[_i].cores).threads,
                     choices[_i].threads);
}

START_TEST(small_copies_are_staged_only_while_they_keep_coming)
{
    ck_assert_int_eq(copies_until_staged(), 8);
    now += 0.2;
    ck_assert_int_eq(copies_until_staged(), 0);
    for (int i = 0; i < 100; i++) {
        now += 0.3;
        ck_assert_int_eq(plan(8 * MIB, UP, 16).threads, 0);
    }
}

START_TEST(a_rare_large_copy_is_staged_once_the_ring_pays)
{
    for (int i = 1; i <= 5; i++) {
        now += 60;
        ck_assert_int_eq(plan(16 * MIB, UP, 16).threads > 0, i >= 4);
    }
}

START_TEST(a_small_copy_on_a_stream_is_left_to_the_driver)
{
    copies_until_staged();
    struct copy_conditions copy = copy_of(16 * MIB - 1, _i, 16);
    copy.is_async = true;
    ck_assert_int_eq(plan_copy(&history, &copy).threads, 0);
    copy.bytes++;
    ck_assert_int_eq(plan_copy(&history, &copy).threads, _i == UP ? 12 : 8);
}

static const double driver_speed = 10e9;

/* A host on which staging has this speed, as a multiple of the driver's, and then stalls. */
struct host {
    double speed_up, stall;
    double page_faults;     /* lengthen every copy by this share */
    double error_in_timing; /* added to each timing of the driver */
};

static double seconds_of_copy(struct host host, size_t bytes, bool is_upload)
{
    struct copy_plan chosen = plan(bytes, is_upload, 16);
    size_t plain = chosen.threads ? chosen.timed_bytes : bytes;
    double speed = driver_speed / (1 + host.page_faults), seconds = (double)plain / speed;
    if (chosen.timed_bytes)
        plan_note_driver_time(&chosen, seconds + host.error_in_timing);
    if (plain == bytes)
        return seconds;
    double staged = (double)(bytes - plain) / speed / host.speed_up + host.stall;
    plan_note_staged_time(&chosen, bytes - plain, staged);
    return seconds + staged;
}

/* Of so many copies together, as a multiple of the driver's. */
static double speed_of(int copies, struct host host, size_t bytes, bool is_upload)
{
    double seconds = 0;
    for (int i = 0; i < copies; i++)
        seconds += seconds_of_copy(host, bytes, is_upload);
    return copies * (double)bytes / driver_speed / seconds;
}

static const size_t sizes[] = {MIB, 3 * MIB, 9 * MIB, 16 * MIB, 64 * MIB, 1024 * MIB, 65536 * MIB};
static const struct host idle = {.speed_up = 4};
static const struct host busy[] = {{.speed_up = 0.5}, {.speed_up = 0.95}, {0.5, .stall = 4e-3}};

START_TEST(staging_that_loses_costs_under_two_percent)
{
    size_t bytes = sizes[_i % COUNT_OF(sizes)];
    ck_assert_double_gt(speed_of(50000, busy[_i / COUNT_OF(sizes)], bytes, DOWN), 0.98);
}

START_TEST(staging_that_wins_keeps_nearly_all_of_its_gain)
{
    ck_assert_double_gt(speed_of(5000, idle, sizes[_i], UP), 3.7);
}

START_TEST(staging_stops_when_cores_get_busy_and_returns_when_they_are_idle)
{
    speed_of(1000, idle, sizes[_i], UP);
    speed_of(20, busy[0], sizes[_i], UP);
    ck_assert_double_gt(speed_of(30, busy[0], sizes[_i], UP), 0.95);
    speed_of(500, idle, sizes[_i], UP);
    ck_assert_double_gt(speed_of(1000, idle, sizes[_i], UP), 3.5);
}

START_TEST(two_long_copies_that_lose_are_enough_to_pause)
{
    speed_of(1000, idle, 1024 * MIB, DOWN);
    speed_of(2, busy[1], 1024 * MIB, DOWN);
    ck_assert_int_eq(plan(1024 * MIB, DOWN, 16).threads, 0);
    /* Other sizes, and the other direction, are judged by their own times. */
    ck_assert_int_gt(plan(1024 * MIB, UP, 16).threads, 0);
    ck_assert_int_gt(plan(64 * MIB, DOWN, 16).threads, 0);
}

START_TEST(savings_excuse_one_short_stall)
{
    speed_of(100, idle, 16 * MIB, UP);
    speed_of(1, (struct host){4, .stall = 3e-3}, 16 * MIB, UP);
    ck_assert_int_gt(plan(16 * MIB, UP, 16).threads, 0);
}

START_TEST(a_slow_first_timing_does_not_excuse_slow_staging)
{
    speed_of(1, (struct host){0.5, .error_in_timing = 0.1}, 64 * MIB, DOWN);
    speed_of(2, busy[0], 64 * MIB, DOWN);
    ck_assert_int_eq(plan(64 * MIB, DOWN, 16).threads, 0);
}

START_TEST(a_slow_later_timing_excuses_only_its_own_copy)
{
    speed_of(64, idle, 64 * MIB, DOWN);
    speed_of(1, (struct host){0.5, .error_in_timing = 0.1}, 64 * MIB, DOWN);
    speed_of(2, busy[0], 64 * MIB, DOWN);
    ck_assert_int_eq(plan(64 * MIB, DOWN, 16).threads, 0);
}

START_TEST(a_download_into_untouched_pages_is_not_taken_for_a_loss)
{
    for (int i = 0; i < 1000; i++) {
        ck_assert_double_gt(speed_of(1, (struct host){4, .page_faults = 4}, 256 * MIB, DOWN), 0.7);
        ck_assert_double_gt(speed_of(_i, idle, 256 * MIB, DOWN), 3.5);
    }
}

START_TEST(a_process_that_was_stopped_pauses_for_under_ten_seconds_of_copying)
{
    speed_of(1, (struct host){4, .stall = 3600}, 1000000000, UP);
    for (int i = 0; i < 95; i++)
        ck_assert_int_eq(plan(1000000000, UP, 16).threads, 0);
    speed_of(5, idle, 1000000000, UP);
    ck_assert_int_gt(plan(1000000000, UP, 16).threads, 0);
}

START_TEST(only_a_long_upload_on_many_cores_goes_through_the_cache)
{
    ck_assert(plan(256 * MIB, UP, 16).fills_ring_through_cache);
    ck_assert(!plan(255 * MIB, UP, 16).fills_ring_through_cache);
    ck_assert(!plan(256 * MIB, UP, 8).fills_ring_through_cache);
}

START_TEST(a_failure_pauses_copies_of_every_size)
{
    copies_until_staged();
    plan_note_failure(&history, now);
    ck_assert_int_eq(plan(1024 * MIB, UP, 16).threads, 0);
    ck_assert_int_eq((copies_until_staged() + 50) / 100, 100);
}

START_TEST(a_requested_count_overrules_all_but_its_limit)
{
    static const int requested[] = {0, 3, 1000}, given[] = {0, 3, 64};
    struct copy_conditions copy = copy_of(MIB, UP, 1);
    copy.requested_threads = requested[_i];
    struct copy_plan result = plan_copy(&history, &copy);
    ck_assert_int_eq(result.threads, given[_i]);
    ck_assert_uint_eq(result.timed_bytes, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, threads_follow_the_size_and_the_cores, 0, COUNT_OF(choices));
    tcase_add_test(tests, small_copies_are_staged_only_while_they_keep_coming);
    tcase_add_test(tests, a_rare_large_copy_is_staged_once_the_ring_pays);
    tcase_add_loop_test(tests, a_small_copy_on_a_stream_is_left_to_the_driver, 0, 2);
    tcase_add_loop_test(tests, staging_that_loses_costs_under_two_percent, 0,
                        COUNT_OF(sizes) * COUNT_OF(busy));
    tcase_add_loop_test(tests, staging_that_wins_keeps_nearly_all_of_its_gain, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tests, staging_stops_when_cores_get_busy_and_returns_when_they_are_idle, 0,
                        COUNT_OF(sizes));
    tcase_add_test(tests, two_long_copies_that_lose_are_enough_to_pause);
    tcase_add_test(tests, savings_excuse_one_short_stall);
    tcase_add_test(tests, a_slow_first_timing_does_not_excuse_slow_staging);
    tcase_add_test(tests, a_slow_later_timing_excuses_only_its_own_copy);
    tcase_add_loop_test(tests, a_download_into_untouched_pages_is_not_taken_for_a_loss, 1, 4);
    tcase_add_test(tests, a_process_that_was_stopped_pauses_for_under_ten_seconds_of_copying);
    tcase_add_test(tests, only_a_long_upload_on_many_cores_goes_through_the_cache);
    tcase_add_test(tests, a_failure_pauses_copies_of_every_size);
    tcase_add_loop_test(tests, a_requested_count_overrules_all_but_its_limit, 0, 3);
}
