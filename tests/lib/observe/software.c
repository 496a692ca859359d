/* The readers of the platform, the environment, libcuda's copies and the toolkit. */
#include "observe/libcuda.h"
#include "observe/process.h"
#include "observe/toolkit.h"
#include "observe/virtual-machine.h"
#include "root.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>

START_TEST(the_platform_is_read)
{
    put("/etc/os-release", "VERSION_ID=9\nID=rocky\r\nID_LIKE=\"rhel fedora\"\n");
    put("/sys/fs/selinux/enforce", "1");
    put("/sys/power/suspend_stats/success", "2\n");
    put("/proc/self/status", "Name:\tx\nGroups:\t4 44 \nNoNewPrivs:\t1\nSeccomp:\t2\n");
    put("/run/.containerenv", "\n");
    put("/proc/meminfo", "MemTotal:   16 kB\nMemFree:   2 kB\nMemAvailable:   8 kB\n");
    observe_process(&facts, &staged);
    assert_fact("memory.available", "8 kB");
    assert_fact("os.id", "rocky");
    assert_fact("os.version-id", "9");
    assert_fact("os.id-like", "\"rhel fedora\"");
    assert_fact("selinux.enforce", "1");
    assert_fact("suspend.count", "2");
    assert_fact("process.groups", "4 44");
    assert_fact("process.no-new-privs", "1");
    assert_fact("process.seccomp", "2");
    assert_fact("exists./run/.containerenv", "1");
    assert_no_fact("exists./.dockerenv");
}
END_TEST

START_TEST(a_file_that_cannot_be_read_is_not_absent)
{
    put_unreadable("/sys/fs/selinux/enforce");
    put("/etc/os-release/is-a-directory", "\n");
    observe_process(&facts, &staged);
    ck_assert_int_eq(snapshot_number(&facts, (struct key){"selinux.enforce-errno"}, 0), ELOOP);
    ck_assert_int_eq(snapshot_number(&facts, (struct key){"os.id-errno"}, 0), EISDIR);
    assert_no_fact("suspend.count-errno");
}
END_TEST

START_TEST(only_the_given_environment_is_read)
{
    setenv("CUDA_DEVICE_ORDER", "of this process", 1);
    put_variable("CUDA_VISIBLE_DEVICES_TOO", "1");
    put_variable("CUDA_VISIBLE_DEVICES", "");
    put_variable("PATH", "/a::/b:/c");
    put("/a/srun/is-a-directory", "\n");
    put("/b/srun", "not executable");
    put_program("/c/srun");
    observe_process(&facts, &staged);
    assert_fact("env.CUDA_VISIBLE_DEVICES", "");
    assert_no_fact("env.CUDA_VISIBLE_DEVICES_TOO");
    assert_no_fact("env.CUDA_DEVICE_ORDER");
    assert_fact("program.srun", "/c/srun");
    ck_assert_str_eq(system_variable(system_here(), "CUDA_DEVICE_ORDER"), "of this process");
}
END_TEST

START_TEST(a_virtual_machine_is_known_by_processor_or_firmware)
{
    put("/proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu vmx\n");
    put("/sys/class/dmi/id/product_name", "DGXH100\n");
    observe_virtual_machine(&facts, &staged);
    assert_no_fact("virtual-machine");
    if (_i == 0)
        put("/proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu hypervisor lm\n");
    else
        put("/sys/class/dmi/id/product_name", "KVM Virtual Machine\n");
    observe_virtual_machine(&facts, &staged);
    assert_fact("virtual-machine", "1");
    assert_fact("virtual-machine.has-avx", "0");
    put("/proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu hypervisor avx\n");
    observe_virtual_machine(&facts, &staged);
    assert_fact("virtual-machine.has-avx", "1");
}
END_TEST

START_TEST(copies_of_libcuda_are_found_with_their_origins)
{
    put_variable("LD_LIBRARY_PATH", "/gone:/loop;/mine:");
    put_unreadable("/loop");
    put_link("/mine/libcuda.so.1", "libcuda.so.470.1");
    put("/libcuda.so.2", "in the current directory");
    put("/usr/lib64/libcuda.so.550.90.07", "12345");
    put_link("/usr/lib64/libcuda.so.1", "libcuda.so.550.90.07");
    put("/etc/ld.so.conf.d/compat.conf", "# /mine\n  /compat # stale\n");
    put("/compat/libcuda.so.1", "x");
    put("/usr/local/nvidia/lib64/libcuda.so.1", "x");
    observe_libcuda_copies(&facts, &staged);
    ck_assert_str_eq(facts_of("copy", "path"),
                     "/mine/libcuda.so.1|./libcuda.so.2|/usr/lib64/libcuda.so.1|"
                     "/usr/lib64/libcuda.so.550.90.07|/compat/libcuda.so.1|"
                     "/usr/local/nvidia/lib64/libcuda.so.1");
    ck_assert_str_eq(facts_of("copy", "origin"), "LD_LIBRARY_PATH|LD_LIBRARY_PATH|system|system|"
                                                 "/etc/ld.so.conf.d/compat.conf|none");
    ck_assert_int_eq(snapshot_number(&facts, (struct key){"copy.0.errno"}, 0), ENOENT);
    assert_fact("copy.2.file", "/usr/lib64/libcuda.so.550.90.07");
    assert_fact("copy.2.size", "5");
    ck_assert_str_eq(facts_of("copy.unreadable", "path"), "/loop");
}
END_TEST

/* The start of this program's own file, which is for the right processor unless it is spoilt. */
static void put_library(const char *path, bool is_of_other_class)
{
    char header[128];
    ck_assert_int_gt(file_read("/proc/self/exe", header, sizeof header), 0);
    if (is_of_other_class)
        header[EI_CLASS] ^= ELFCLASS32 ^ ELFCLASS64;
    put_bytes(path, header, sizeof header);
}

START_TEST(the_first_libcuda_so_that_would_load_is_found)
{
    put_library("/cuda/lib64/stubs/libcuda.so", false);
    put_library("/lib32/libcuda.so", true);
    put_variable("LD_LIBRARY_PATH", "/lib32:/cuda/lib64:/mine/stubs");
    put("/etc/ld.so.conf.d/cuda.conf", "/cuda/lib64/stubs\n");
    observe_libcuda_copies(&facts, &staged);
    assert_no_fact("libcuda-so.path");

    put_library("/usr/lib64/libcuda.so.550.90.07", false);
    put_link("/usr/lib64/libcuda.so", "libcuda.so.550.90.07");
    observe_libcuda_copies(&facts, &staged);
    assert_fact("libcuda-so.file", "/usr/lib64/libcuda.so.550.90.07");
    assert_fact("libcuda-so.origin", "system");

    put_library("/mine/stubs/libcuda.so", false);
    observe_libcuda_copies(&facts, &staged);
    assert_fact("libcuda-so.path", "/mine/stubs/libcuda.so");
    assert_fact("libcuda-so.origin", "LD_LIBRARY_PATH");
    assert_fact("libcuda-so.size", "128");
}
END_TEST

static const char *const odd_directories[] = {"/a*", "/a?", "/a[b]", "/{ab,c}", "/a\\b", "/a,}"};

START_TEST(entries_of_search_paths_are_not_patterns)
{
    const char *directory = odd_directories[_i];
    put_variable("LD_LIBRARY_PATH", directory);
    put_variable("MODULEPATH", text_format(":%s", directory));
    put("/ab/libcuda.so.1", "x");
    put("/ab/cuda/12.4", "x");
    put("/cuda/12.4", "x");
    put(text_format("%s/libcuda.so.1", directory), "x");
    put(text_format("%s/CUDA/12.4", directory), "x");
    observe_libcuda_copies(&facts, &staged);
    observe_toolkit(&facts, &staged);
    ck_assert_str_eq(facts_of("copy", "path"), text_format("%s/libcuda.so.1", directory));
    assert_fact("toolkit.modulefile", text_format("%s/CUDA", directory));
}
END_TEST

START_TEST(long_paths_and_lists_are_kept_whole)
{
    const char *directory = text_format("/%0250d/%0250d/%0250d", 1, 2, 3);
    put_variable("LD_LIBRARY_PATH", directory);
    put_variable("PATH", directory);
    put_program(text_format("%s/nvcc", directory));
    for (int i = 100; i < 200; i++)
        put(text_format("%s/libcuda.so.%d", directory, i), "x");
    observe_libcuda_copies(&facts, &staged);
    observe_toolkit(&facts, &staged);
    assert_fact("copy.99.file", text_format("%s/libcuda.so.199", directory));
    assert_fact("program.nvcc", text_format("%s/nvcc", directory));
}
END_TEST

START_TEST(the_toolkit_is_where_nvcc_leads)
{
    put_variable("PATH", "/usr/bin");
    put_program("/opt/12.4/bin/nvcc");
    put_link("/usr/bin/nvcc", "../../opt/12.4/bin/nvcc");
    put("/usr/include/cuda_runtime_api.h", "#define CUDART_VERSION  11080\n");
    observe_toolkit(&facts, &staged);
    assert_fact("program.nvcc", "/usr/bin/nvcc");
    assert_fact("toolkit.root", "/usr");
    put("/opt/12.4/targets/sbsa-linux/include/cuda_runtime_api.h",
        "/* */\n#define CUDART_VERSION  12040\n");
    observe_toolkit(&facts, &staged);
    assert_fact("toolkit.root", "/opt/12.4");
    assert_fact("toolkit.version", "12040");
    put("/opt/12.4/targets/sbsa-linux/include/cuda_runtime_api.h", "\n");
    put("/opt/12.4/conda-meta/cuda-nvcc-tools-12.9.86-he02047a_2.json", "{}");
    observe_toolkit(&facts, &staged);
    assert_fact("toolkit.version", "12090");
}
END_TEST

START_TEST(toolkits_off_the_path_are_found)
{
    put_program("/usr/local/cuda-13.0/bin/nvcc");
    put("/etc/modulefiles/cuda/13.0", "x");
    observe_toolkit(&facts, &staged);
    assert_fact("toolkit.other-nvcc", "/usr/local/cuda-13.0/bin/nvcc");
    assert_fact("toolkit.modulefile", "/etc/modulefiles/cuda");
    put_variable("CUDA_HOME", "/sw");
    put_program("/sw/bin/nvcc");
    put("/sw/include/cuda_runtime_api.h", "#define CUDART_VERSION 12090\n");
    observe_toolkit(&facts, &staged);
    assert_fact("toolkit.other-nvcc", "/sw/bin/nvcc");
    assert_fact("toolkit.version", "12090");
}
END_TEST

void add_tests(TCase *tests)
{
    use_staged_root(tests);
    tcase_add_test(tests, the_platform_is_read);
    tcase_add_test(tests, a_file_that_cannot_be_read_is_not_absent);
    tcase_add_test(tests, only_the_given_environment_is_read);
    tcase_add_loop_test(tests, a_virtual_machine_is_known_by_processor_or_firmware, 0, 2);
    tcase_add_test(tests, copies_of_libcuda_are_found_with_their_origins);
    tcase_add_test(tests, the_first_libcuda_so_that_would_load_is_found);
    tcase_add_loop_test(tests, entries_of_search_paths_are_not_patterns, 0,
                        COUNT_OF(odd_directories));
    tcase_add_test(tests, long_paths_and_lists_are_kept_whole);
    tcase_add_test(tests, the_toolkit_is_where_nvcc_leads);
    tcase_add_test(tests, toolkits_off_the_path_are_found);
}
