#!/bin/bash
# A student copies the installed samples, and types make and make check.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require_cuda
require pkg-config
unset MAKEFLAGS MAKELEVEL CFLAGS LD_LIBRARY_PATH PKG_CONFIG_PATH
root=$scratch/root course=$scratch/course

run "${MAKE:?}" -C "$top_builddir" install DESTDIR="$root"
expect_status 0
cp -r "$(find "$root" -path '*/examples/01-host.c' -printf %h)" "$course"
cd "$course" || exit
pc_dir=$(find "$root" -name cuvet.pc -printf %h)
expect "the Makefile knows where cuvet.pc is" grep -qx "CUVET_PC_DIR = ${pc_dir#"$root"}" Makefile

# Move the prefix from where it was configured to where it was staged.
sed -i -E "s#^([a-z_]+=|CUVET_PC_DIR = )/#\1$root/#" Makefile "$pc_dir/cuvet.pc"
# Under /usr the loader would find the library by itself.
grep -qx "prefix=$root/usr" "$pc_dir/cuvet.pc" && export LD_LIBRARY_PATH=${pc_dir%/*}

run "$MAKE" NVCC=no-such-nvcc 02-hello
expect_status 2
expect_err "module load cuda"

run "$MAKE" -j"$(nproc)" ARCH=sm_75
expect_status 0
expect "PTX for the architecture" grep -q '^.target sm_75' 01-kernel.ptx
expect "machine code" test -s 01-kernel.cubin
run ./01-host-gcc
expect_out "Built by the C compiler"
run ./01-host-nvcc
expect_out "Built by nvcc"
expect_status 0
cd / || exit
run ldd "$course/11-caller" "$course/12-mistakes"
expect_out "=> $root/"
expect_out "=> $course/libscale.so"
expect_no_out "not found"
cd "$course" || exit
run ./12-mistakes
expect_status 2
expect_err wrong-architecture

# The commands in the comments work as they are printed.
cp -r "$course" "$scratch/typed"
mapfile -t commands < <(sed -nE 's/^ \* {5}((nvcc|gcc) .*)/\1/p' 01-host.c 01-kernel.cu 11-library.cu 11-caller.c)
for command in "${commands[@]}"; do
    PATH=$(dirname "$NVCC"):$PATH PKG_CONFIG_PATH=$pc_dir run env -C "$scratch/typed" bash -c "$command"
    expect_status 0
done

run "$MAKE" NVCC=no-such-nvcc check
if has_gpu; then
    expect_status 0
    expect_out "ok    12-mistakes wrong-architecture"
else
    expect_status 2
    expect_out "ok    01-host-nvcc"
    expect_out "FAIL  01-kernel"
    expect_out "cuvet_init(0): error"
fi

run "$MAKE" clean
expect_equal "$(find . -type f ! -name '*.c' ! -name '*.cu' ! -name '*.h')" ./Makefile

finish
