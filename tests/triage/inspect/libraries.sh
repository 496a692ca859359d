#!/bin/bash
# inspect finds libraries as the loader does. Each program is also run, and must bear the verdict out.
# shellcheck source=tests/support/harness.sh disable=SC2016 # the loader expands $ORIGIN.
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/inspect/stage.sh
. "$top_srcdir/tests/triage/inspect/stage.sh"
cd "$scratch" || exit
unset LD_LIBRARY_PATH

# program PATH FUNCTION [LINKER ARGUMENT]...
program() {
    "${cc[@]}" -o "$1" -x c - -x none <<<"void $2(void); int main(void) { $2(); return 0; }" \
        -Wl,--no-as-needed,--allow-shlib-undefined "${@:3}"
}

# agrees "SEVERITY ID" PROGRAM: it starts exactly if there is no error.
agrees() {
    local starts=0
    { "$2"; } 2>/dev/null || starts=1
    finds $starts "$1" --arch=80 "$2"
}
finds_at() { expect_json ".files[0].libraries[] | select(.name == \"$1\").path" "$2"; }

library new/libinner.so.1 "$(defines old_call new_call)"
library old/libinner.so.1 "$(defines old_call)"
library outer/libouter.so.1 "$(uses new_call)" new/libinner.so.1
program plain use_new_call outer/libouter.so.1
program with-rpath use_new_call outer/libouter.so.1 -Wl,--disable-new-dtags,-rpath,'$ORIGIN/outer:${ORIGIN}/new'
program with-runpath use_new_call outer/libouter.so.1 -Wl,--enable-new-dtags,-rpath,'$ORIGIN/outer:$ORIGIN/new'
program direct new_call new/libinner.so.1 -Wl,--enable-new-dtags,-rpath,'$ORIGIN/new'

agrees "error library-missing" ./plain
expect_out "plain needs libouter.so.1, which is not found"
finds_at libouter.so.1 null
LD_LIBRARY_PATH="$scratch/outer;$scratch/new" agrees "" ./plain

# An RPATH serves a library's libraries and beats the variable. A RUNPATH does neither.
LD_LIBRARY_PATH=$scratch/old agrees "" ./with-rpath
finds_at libinner.so.1 "$scratch/new/libinner.so.1"
agrees "error library-missing" ./with-runpath
expect_out "libinner.so.1 is not found for $scratch/outer/libouter.so.1"
LD_LIBRARY_PATH=$scratch/old agrees "error library-shadowed" ./direct
expect_out "needs the symbol new_call"
expect_out "$scratch/old/libinner.so.1 is found first, through LD_LIBRARY_PATH"
expect_out "$scratch/new/libinner.so.1 would work"
expect_out "Take $scratch/old out of LD_LIBRARY_PATH"
fix=$(jq -r '.files[0].findings[0].fix[1] | sub(".*first: "; "")' <<<"$out")
expect "the fix works" env LD_LIBRARY_PATH="$scratch/old" bash -c "$fix; ./direct"
LD_LIBRARY_PATH=$scratch/outer:$scratch/old agrees "error library-mismatch" ./plain

# A program's $ORIGIN is where its links lead, and an empty entry is the current directory.
mkdir elsewhere
ln -s ../direct elsewhere/link
agrees "" elsewhere/link
cd old || exit
LD_LIBRARY_PATH=:/nowhere agrees "error library-shadowed" ../direct
cd ..

# A sanitizer's runtime insists on coming first, so cuda-triage itself cannot take a preload there.
if LD_PRELOAD=$scratch/old/libinner.so.1 cuda-triage --version >/dev/null 2>&1; then
    LD_PRELOAD=$scratch/old/libinner.so.1 agrees "error library-shadowed" ./with-rpath
    expect_out "Take $scratch/old/libinner.so.1 out of LD_PRELOAD"
else
    echo "SKIP: this build cannot run with LD_PRELOAD"
fi

# Versions of symbols, and a library with only the old kind of hash table.
echo 'V1 { old_call; }; V2 { new_call; };' >two.map
echo 'V1 { old_call; };' >one.map
library v2/libversioned.so.1 "$(defines old_call new_call)" -Wl,--version-script=two.map,--hash-style=sysv
library v1/libversioned.so.1 "$(defines old_call new_call)" -Wl,--version-script=one.map
program versioned new_call v2/libversioned.so.1
LD_LIBRARY_PATH=$scratch/v2 agrees "" ./versioned
LD_LIBRARY_PATH=$scratch/v1 agrees "error library-mismatch" ./versioned
expect_out "symbol version V2"

# Modules, in Tcl and in Lua.
mkdir -p modules/{inner,other}
printf '#%%Module\nset root %s\nprepend-path LD_LIBRARY_PATH $root/old\n' "$scratch" >modules/other/1
printf 'prepend_path("LD_LIBRARY_PATH", "%s/new")\n' "$scratch" >modules/inner/2.lua
LOADEDMODULES=gcc/12:other/1 _LMFILES_=/nowhere:$scratch/modules/other/1 LD_LIBRARY_PATH=$scratch/old \
    agrees "error library-shadowed" ./direct
expect_out "module unload other/1"
MODULEPATH=$scratch/modules agrees "error library-missing" ./with-runpath
expect_out "module load inner/2"

# NVIDIA's libraries are known by name, and the driver's need not be on a login node.
library gone/libcufft.so.10 "$(defines cufftPlan1d)"
library gone/libcuda.so.1 "$(defines cuInit)"
library fourier.so "$(uses cufftPlan1d cuInit)" gone/libcufft.so.10 gone/libcuda.so.1
finds 1 "error library-missing" --arch=80 ./fourier.so
expect_no_out '"name":"libcuda.so.1","path":null'
expect "a copy, or the package that holds it" grep -qE 'would work|nvidia-cufft-cu11' <<<"$out"
LD_LIBRARY_PATH=$scratch/gone finds 0 "" --arch=80 ./fourier.so

# A plugin may use its host's symbols.
library plugin.so "$(uses host_function)"
finds 0 "" --arch=80 ./plugin.so

# What is in the way: a file that is cut short or empty, links in a circle, another processor's code.
mkdir cut empty circle foreign
head -c 2000 new/libinner.so.1 >cut/libinner.so.1
: >empty/libinner.so.1
ln -s libinner.so.1 circle/libinner.so.1
cp new/libinner.so.1 foreign
printf '\x08' | dd of=foreign/libinner.so.1 bs=1 seek=18 conv=notrunc status=none
LD_LIBRARY_PATH=$scratch/cut agrees "error library-damaged" ./direct
expect_out "cut/libinner.so.1 is damaged or cut short"
LD_LIBRARY_PATH=$scratch/empty agrees "error library-damaged" ./direct
LD_LIBRARY_PATH=$scratch/foreign agrees "" ./direct
LD_LIBRARY_PATH=$scratch/outer:$scratch/circle agrees "error library-missing" ./plain
expect_out "Too many levels of symbolic links"
library a/liba.so "$(defines a)"
library a/libb.so "$(uses a)" a/liba.so
library a/liba.so "$(defines a)" a/libb.so
program mutual a a/liba.so -Wl,--disable-new-dtags,-rpath,'$ORIGIN/a'
agrees "" ./mutual

# Kernels and runtimes in needed libraries count.
library gpu/libcudart.so.12 ''
library gpu/libsolver.so "$(kernels 75; defines solve)" gpu/libcudart.so.12
program solver solve gpu/libsolver.so -Wl,--disable-new-dtags,-rpath,'$ORIGIN/gpu'
finds 0 "" --arch=75 ./solver
finds 1 "error no-kernel-image" --arch=80 ./solver
expect_out "Rebuild libsolver.so with: nvcc -arch=sm_80"
finds 1 "error toolkit-too-new" --arch=75 --driver-cuda=470 ./solver
# NVIDIA's own libraries choose among kernels for single architectures.
library gpu/libcublas.so.12 "$(kernels 75; kernels 80)"
finds 0 "" --arch=80 gpu/libcublas.so.12
finds 1 "error no-kernel-image" --arch=70 gpu/libcublas.so.12
cp gpu/libcublas.so.12 gpu/libmine.so
finds 0 "note no-kernel-image" --arch=80 gpu/libmine.so
library zstd.so "$(flags=0x8011 kernels 80)"
finds 0 "" --arch=80 --driver-cuda=12.4 zstd.so
finds 1 "error compression-too-new" --arch=80 --driver-cuda=12.2 zstd.so

# Code that fits is of no use with a driver that cannot run the GPU.
library every.so "$(kernels 35 60 70 90 100 120)"
for pair in 5090:12.4 B200:535 B200:12.7 B300:575 H100:510 P100:590 V100:13.1 35:495 P100,B200:590; do
    finds 1 "error gpu-unsupported-by-driver" --arch="${pair%:*}" --driver-cuda="${pair#*:}" every.so
done
expect_out "branch 580 or older"
for pair in 5090:12.8 B200:570 B300:580 H100:515 P100:580.95.05 V100:13.0 35:470 P100,B200:13.0; do
    finds 0 "" --arch="${pair%:*}" --driver-cuda="${pair#*:}" every.so
done
finds 0 "" --arch=B200 --driver-cuda=535 "$BASH"

# Login nodes limit the address space to less than a framework's libraries take.
if (ulimit -v 200000 && cuda-triage --version) >/dev/null 2>&1; then
    library large/libinner.so.1 "$(defines new_call new_call_{1..2000}; kernels 80)"
    truncate -s 1G large/libinner.so.1
    LD_LIBRARY_PATH=$scratch/large run bash -c 'ulimit -v 200000 && cuda-triage inspect --arch=80 direct'
    expect_status 0
    expect_out 'every kernel fits'
else
    echo "SKIP: this build cannot run under ulimit -v"
fi

# The system's own programs, against its loader.
toolkits_libraries=()
! built_with_cuda || toolkits_libraries=("${CUDA_LIBDIR:?}"/libcu{blas,dart}.so)
run "$top_srcdir/tests/triage/inspect/compare-loader" "$BASH" "$(command -v jq)" "$(command -v ls)" \
    "${toolkits_libraries[@]}" plain with-rpath with-runpath elsewhere/link mutual solver
expect_status 0
echo "$out"

finish
