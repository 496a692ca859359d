/* Memory of kinds that only the stand-in can stage anywhere. */
#include "fixtures.h"
#include "standin/runtime.h"

static const size_t sizes[] = {40, 16 * MIB};

START_TEST(a_mapping_ends_before_its_reservation)
{
    size_t size = sizes[_i];
    setenv("CUVET_COPY_THREADS", "2", 1);
    char *host = random_bytes(size + 1, 1), *device = standin_map_part(2 * size, size);
    memset(device, 0, size);
    assert_refused(cuvet_upload(device, host, size + 1), 1, "copy-out-of-bounds", "only reserved");
    assert_refused(cuvet_memset_async(device + 1, 1, size, NULL), 1, "copy-out-of-bounds",
                   "only reserved");
    ck_assert_int_eq(device[1], 0);
    assert_ok(cuvet_upload(device, host, size));
    free(host);
}

START_TEST(host_memory_serves_where_the_gpu_reaches_it)
{
    char from[8] = "1234567", to[8] = "";
    assert_refused(cuvet_upload(to, from, 8), 1, "host-pointer", "host pointer");
    standin.shares_page_tables = true;
    assert_ok(cuvet_upload(to, from, 8));
    ck_assert_str_eq(to, from);
    assert_ok(cuvet_memset_async(to, 0, 8, NULL));
    assert_ok(cuvet_synchronize());
    ck_assert_str_eq(to, "");
}

START_TEST(a_guard_waits_for_the_gpu_that_owns_the_memory)
{
    setenv("CUVET_GUARD", "1", 1);
    standin.gpus = 2;
    char *memory = device_bytes(40);
    assert_ok(cudaMemsetAsync(memory, 0, 44, new_stream(cudaStreamNonBlocking)));
    assert_ok(cuvet_init(1));
    assert_refused(cuvet_free(memory), 700, "guard-overrun", "4 bytes past its end");
}

START_TEST(a_refusal_to_pin_leaks_nothing)
{
    void *pointer;
    standin.refuses_pinning = true;
    assert_refused(cuvet_malloc_host(&pointer, 1, MIB), 2, "host-memory-full", "could not pin");
    ck_assert(!pointer && standin_counts().pinned_bytes == 0);
}

START_TEST(cuda_allocates_pinned_memory_where_kernels_cannot_reach_ours)
{
    void *ours, *later;
    standin.cannot_register = _i;
    standin.registers_at_other_address = !_i;
    assert_ok(cuvet_malloc_host(&ours, 1, MIB));
    ck_assert(standin_counts().allocations == 1 && standin_counts().pinned_bytes == MIB);
    assert_ok(cuvet_free_host(ours));
    ck_assert_int_eq(standin_counts().allocations, 0);
    assert_refused(cuvet_free_host(ours), 1, "not-an-allocation", "Free each allocation once");

    /* After a reset, malloc gives the address of so large a block again, to us or to the user. */
    for (int is_ours = 0; is_ours < 2; is_ours++) {
        assert_ok(cuvet_malloc_host(&ours, 64, MIB));
        assert_ok(cudaDeviceReset());
        assert_ok(is_ours ? cuvet_malloc_host(&later, 64, MIB)
                          : (int)cudaMallocHost(&later, 64 * MIB));
        assert_ok(cuvet_free_host(ours));
        ck_assert_uint_eq(standin_counts().pinned_bytes, 64 * MIB);
        assert_ok(is_ours ? cuvet_free_host(later) : (int)cudaFreeHost(later));
    }

    standin.free_bytes = 0;
    assert_refused(cuvet_malloc_host(&ours, 1, MIB), 2, "host-memory-full", "could not pin");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mapping_ends_before_its_reservation, 0, 2);
    tcase_add_test(tests, host_memory_serves_where_the_gpu_reaches_it);
    tcase_add_test(tests, a_guard_waits_for_the_gpu_that_owns_the_memory);
    tcase_add_test(tests, a_refusal_to_pin_leaks_nothing);
    tcase_add_loop_test(tests, cuda_allocates_pinned_memory_where_kernels_cannot_reach_ours, 0, 2);
}
