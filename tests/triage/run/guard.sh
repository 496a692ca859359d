#!/bin/bash
# cuda-triage run --guard, with stand-ins for the driver and the GPU.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/run/standin/build.sh
. "$top_srcdir/tests/triage/run/standin/build.sh"
require_cuda
require jq python3
natively 'reserving the addresses for fences' || exit 77
cd "$scratch" || exit
[[ $(findmnt -no OPTIONS -T .) != *noexec* ]] || skip 'TMPDIR is mounted noexec'
[[ ! -e /proc/driver/nvidia ]] || skip 'a real driver would mix with the stand-in'
mkdir tmp
build_driver lib "$standin/mappings.c"
build_program guarded.c program -g
"$NVCC" -arch=sm_80 -lineinfo -cubin "$standin/kernels.cu" -o whole.cubin
unset "${!CUDA_@}" RANK
export LD_LIBRARY_PATH=$scratch/lib TMPDIR=$scratch/tmp STANDIN_CUBIN=$scratch/whole.cubin

# gives MODE STATUS 'TEXT|TEXT...' STEP...
gives() {
    local texts text
    run cuda-triage run --guard="$1" --capture=capture ./program "${@:4}"
    expect_status "$2"
    expect 'the replay says the same' contains "$err" "$(cuda-triage --replay capture)"
    out+=$err
    IFS='|' read -ra texts <<<"$3"
    for text in "${texts[@]}"; do expect_out "$text"; done
    expect_equal "$(grep -cE '^(error|warning): ' <<<"$err")" $(($2 != 0 && $2 != 125))
}

clean='and found no mistake'
past='kernel fill wrote just past the end of an allocation of 1000 bytes [out-of-bounds]|kernels.cu:|it was allocated at /|job.c:'
gives after 0 "at 0|checked 1 allocation, $clean" alloc=1000 alignment poke=0 poke=999 copy=1000 sync free
gives after 123 "$past|at offset 1003" alloc=1000 poke=1003
gives after 123 "$past" alloc=1000 poke=0 poke=0 poke=0 poke=0 poke=0 poke=1000 free
gives after 123 "$past" alloc=1000 poke=0 poke=0 poke=0 poke=0 poke=0 poke=1000 unload
gives after 123 "$past" alloc=1000 poke=1024 ignore
gives after 3 "$past" alloc=1000 poke=1024 sync
gives exact 123 "at 24|$past" alloc=1000 alignment poke=1000 ignore
gives before 123 "$past" alloc=1000 poke=1000
gives before 123 'just before the start' alloc=1000 poke=-1 ignore
gives exact 123 '[guard-misaligned]' alloc=1000 misalign=16 poke=0 ignore
gives exact 123 '[kernel-fault]' alloc=1000 misalign=5 poke=0 ignore
gives after 123 '[use-after-free]|it was freed at /|job.c:' alloc=1000 free poke=0 ignore
gives after 123 'a copy used an allocation of 1000 bytes that had been freed' alloc=1000 free-later copy=8
gives after 123 '1000 bytes was freed twice [double-free]' alloc=1000 free free
gives after 123 'a copy of 1001 bytes does not fit an allocation of 1000 bytes|guarded.c:' alloc=1000 copy=1001 copy=1001
gives after 123 'a memset of 1001 bytes does not fit' alloc=1000 set-rows=101
gives after 123 'a copy of 1001 bytes does not fit' alloc=1000 copy-rows=101
gives after 0 "$clean" alloc=1000 set-rows=100 copy-rows=100
gives after 123 '[double-free]' call=cuStreamBeginCapture_v2 alloc=1000 call=cuStreamEndCapture free free
gives after 123 "$past" set=STANDIN_UNJOINED call=cuStreamBeginCapture_v2 call=cuStreamEndCapture alloc=1000 poke=1000
gives after 0 '1 process ended before the last check' alloc=1000 poke=0 quit

# Memory is reused only once the work that was queued before its free has ended.
gives after 0 "32 addresses|$clean" addresses=100
STANDIN_IS_BUSY=1 gives after 0 "100 addresses|$clean" addresses=100
gives after 0 "100 addresses|$clean" set=STANDIN_IS_BUSY alloc=8 peer set=STANDIN_NEVER_ENDS addresses=100 quit
gives after 0 "shared|Shared between processes: 1" alloc=1000 share
gives after 0 'device 1 has access' alloc=1000 peer
gives after 0 'Not checked: 1 in managed memory' alloc=8 managed
gives after 0 'checked 65 allocations|Not checked: 19935 ' many
STANDIN_CANNOT_MAP=1 gives after 125 'checked 0 allocations. Not checked: 1 ' alloc=8

run cuda-triage run --guard --json ./program alloc=1000 poke=1000
out=$err
expect_json '[.findings[0].id, .guard.mode, .guard.fenced]' '["out-of-bounds","after",1]'
run cuda-triage run --guard true
expect_status 0
expect_err 'The guard checked nothing'
run cuda-triage run --guard=sometimes true
expect_status 125
expect_err sometimes
run cuda-triage run --guard --no-core true
expect_status 125

# Python names its own line, CuPy loses its pool, and the user's start-up file still runs.
mkdir -p modules/cupy
ln -s libcuda.so.1 lib/libcuda.so
echo 'class cuda: set_allocator = staticmethod(lambda pool: print("allocator", pool))' >modules/cupy/__init__.py
echo 'print("own start-up")' >modules/sitecustomize.py
cat >twice.py <<'END'
import ctypes, cupy
driver, start = ctypes.CDLL("libcuda.so"), ctypes.c_uint64()
driver.cuInit(0), driver.cuDevicePrimaryCtxRetain(ctypes.byref(start), 0)
driver.cuMemAlloc_v2(ctypes.byref(start), ctypes.c_size_t(12))
driver.cuMemFree_v2(start)
driver.cuMemFree_v2(start)
END
PYTHONPATH=modules run cuda-triage run --guard python3 twice.py
expect_status 123
expect_out $'own start-up\nallocator None'
for text in 'twice.py:6, in process' 'twice.py:4' 'twice.py:5'; do expect_err "$text"; done

# Only a framework's free is spared the wait. A program may rely on it.
cat >framework.c <<'END'
int release(int (*function)(long), long start) { return function(start) + 1; }
END
$CC -shared -fPIC framework.c -o libc10_cuda.so
cp libc10_cuda.so libextension.so
cat >frees.py <<'END'
import ctypes, os
driver, start = ctypes.CDLL("libcuda.so.1"), ctypes.c_uint64()
driver.cuInit(0), driver.cuDevicePrimaryCtxRetain(ctypes.byref(start), 0)
os.environ["STANDIN_NEVER_ENDS"] = "1"
for name in "c10_cuda", "c10_cuda", "extension":
    driver.cuMemAlloc_v2(ctypes.byref(start), ctypes.c_size_t(12))
    ctypes.CDLL(f"./lib{name}.so").release(driver.cuMemFree_v2, start)
    print(name, flush=True)
END
run cuda-triage run --guard python3 frees.py
expect_equal "$(xargs <<<"$out")" 'c10_cuda c10_cuda it waits for ever'
expect_equal "$(ls -A tmp)" ''
finish
