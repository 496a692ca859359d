#!/bin/bash
# With --keep-core, a program that ends while the driver writes its core does not get away with a
# success. The driver is a stand-in.
# shellcheck disable=SC2016 # The inner shells expand these.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/run/standin/build.sh
. "$top_srcdir/tests/triage/run/standin/build.sh"
# shellcheck source=tests/triage/run/waiting.sh
. "$top_srcdir/tests/triage/run/waiting.sh"
cd "$scratch" || exit
[[ $(findmnt -no OPTIONS -T .) != *noexec* ]] || skip 'TMPDIR is mounted noexec'
mkdir tmp
build_driver lib
build_program job.c job
unset "${!CUDA_@}" PYTHONFAULTHANDLER
export LD_LIBRARY_PATH=$scratch/lib TMPDIR=$scratch/tmp
ulimit -Sc 0

names_the_kernel() {
    zcat "$top_srcdir/tests/triage/run/cores/exited.gz" >core-to-be
    RANK=5 run cuda-triage run --keep-core -- ./job read-at=0 launch=count "$@"
    expect_status 134
    expect_err 'kernel count(int*, unsigned long) used an address'
    expect_equal "$(grep -c '^error: ' <<<"$err")" 1
}

names_the_kernel
expect_err '(rank 5)'
expect_err 'near NULL'
expect_err "the core dump is kept in $(echo "$TMPDIR"/*/*/*)"
names_the_kernel reset
expect_no_out reset
names_the_kernel unload
expect_no_out unloaded
zcat "$top_srcdir/tests/triage/run/cores/exited.gz" >core-to-be
run cuda-triage run --keep-core -- cuda-triage run -- ./job read-at=0 launch=count
expect_status 134
rm -r tmp/*

run cuda-triage run --keep-core -- ./job launch=count reset
expect_equal "$status|$(sort <<<"$out" | xargs)|$err|$(ls tmp)" '0|reset started||'
# The stand-in ends with 98 if a debugger's exit handler runs, as it may once nothing is being written.
run cuda-triage run --keep-core -- ./job read-at=0 launch=count
expect 'a core that cannot be written holds nothing up for good' test "$status" = 98
expect_err 'near NULL'

# Without the watch library there are no cores, and the flags are those that the driver knows.
run cuda-triage run -- env
expect_no_out COREDUMP
expect_no_out PYTHONFAULTHANDLER
LD_LIBRARY_PATH='' run cuda-triage run --keep-core -- env
has_system_libcuda || expect_no_out COREDUMP
mkdir cut && head -c 3000 lib/libcuda.so.1 >cut/libcuda.so.1
LD_LIBRARY_PATH=$scratch/cut run cuda-triage run --keep-core -- env
expect_no_out COREDUMP
run cuda-triage run --keep-core -- env
expect_out CUDA_ENABLE_LIGHTWEIGHT_COREDUMP=1
expect_out PYTHONFAULTHANDLER=1
expect_no_out GENERATION_FLAGS
printf 'skip_global_memory\0skip_abort\0skip_local_memory\0' >>lib/libcuda.so.1
run cuda-triage run --keep-core -- env
expect 'only known flags' grep -qx CUDA_COREDUMP_GENERATION_FLAGS=skip_global_memory,skip_local_memory <<<"$out"
expect_no_out LIGHTWEIGHT

# A child that outlives us still has cores on, so it must still be held.
mkfifo go
zcat "$top_srcdir/tests/triage/run/cores/exited.gz" >core-to-be
cuda-triage run --keep-core -- sh -c '(read -r _ <go; ./job read-at=0 launch=count; echo "status $?") &' >late 2>&1
echo >go
expect 'it is aborted' eventually grep -q 'status 134' late

# Only an abort that follows a GPU core leaves no host core.
if [[ $(ulimit -Hc) == unlimited && $(</proc/sys/kernel/core_pattern) == core ]]; then
    with_host_cores() { run prlimit --core=1000000 cuda-triage run "$@"; }
    zcat "$top_srcdir/tests/triage/run/cores/exited.gz" >core-to-be
    with_host_cores --keep-core ./job read-at=0 launch=count
    expect_equal "$status|$(compgen -G 'core*')" '134|'
    for option in --keep-core --json; do
        with_host_cores $option ./job abort
        expect 'another abort leaves one' rm core*
    done
    with_host_cores ./job read-at=0 launch=count ignore abort
    expect 'so does an abort after a fault without --keep-core' rm core*
fi
finish
