#!/bin/bash
# cuda-triage run on real failures. OLD_LIBCUDA_DIR may name a directory with an older driver's libcuda.
# shellcheck source=tests/gpu/cases.sh
. "${top_srcdir:?}/tests/gpu/cases.sh"

line_of() { grep -Hn "line of $1" "$top_srcdir"/tests/gpu/failing.* | sed -E 's|.*/([^/:]*:[0-9]+):.*|\1,|'; }

# A copy of the environment, made of links, that lacks one of PyTorch's libraries.
break_environment() {
    local packages copy
    packages=$(python3 -c 'import site; print(site.getsitepackages()[0])')
    python3 -m venv --without-pip broken
    copy=$(echo "$scratch"/broken/lib/python*/site-packages)
    ln -s "$packages"/* "$copy"
    rm "$copy/torch" "$copy/nvidia" && cp -as "$packages/torch" "$packages/nvidia" "$copy" &&
        rm "$copy"/nvidia/cusparselt/lib/libcusparseLt.so*
}

author='The program is at fault' environment="The job's environment is at fault"
illegal="used an address that it does not own [kernel-fault]|$author"
hidden='[devices-hidden]' memory="[gpu-memory-full]"

if has_module torch; then
    start torch-fine 0 python3 "$script" torch-fine
    start torch-unrelated 1 python3 "$script" torch-unrelated
    start torch-index '1|indexSelect|failed an assertion|embedding|stack' python3 "$script" torch-index
    start torch-no-core '1|[kernel-fault]|--no-core' --no-core python3 "$script" torch-index
    start torch-memory "1|$memory" python3 "$script" torch-memory
    start torch-fork "1|[forked-after-init]|$author" python3 "$script" torch-fork
    start torch-hidden "1|$hidden|$environment" bash -c "export CUDA_VISIBLE_DEVICES=; python3 '$script' torch-fine; exit"
    start torchrun '1|failed an assertion|(rank ' torchrun --nproc-per-node=2 --master-addr=127.0.0.1 "$script" torch-index
    break_environment &&
        start torch-broken "1|libcusparseLt|[library-missing]|$environment" broken/bin/python "$script" torch-fine
fi
if has_module triton; then
    start triton "1|strided_copy $illegal|$(line_of strided_copy)|stack" python3 "$script" triton-illegal
fi
if has_module cupy; then
    start cupy-illegal "1|poke $illegal|wrote to the" python3 "$script" cupy-illegal
    start cupy-memory "1|$memory" python3 "$script" cupy-memory
fi
if has_module jax; then
    start jax-fine 0 python3 "$script" jax-fine
    start jax-memory "1|$memory" python3 "$script" jax-memory
    start jax-hidden "1|$hidden" env CUDA_VISIBLE_DEVICES= python3 "$script" jax-needs-gpu
    start jax-on-cpu '0|[ran-on-cpu]|CUDA_VISIBLE_DEVICES' env CUDA_VISIBLE_DEVICES= python3 "$script" jax-fine
    [[ ! ${OLD_LIBCUDA_DIR:-} ]] ||
        start jax-803 '1|803|[libcuda-shadowed]' env LD_LIBRARY_PATH="$OLD_LIBCUDA_DIR:${LD_LIBRARY_PATH:-}" python3 "$script" jax-needs-gpu
fi
[[ ${OLD_LIBCUDA_DIR:-} ]] || echo 'SKIP: error 803, since OLD_LIBCUDA_DIR is not set'

start none 0 "$failing"
scatter="scatter(int*, unsigned long, int) $illegal|$(line_of scatter)"
gather="gather(int*, unsigned long) $illegal|$(line_of gather)"
call="through_call<int>|function fetch(|$(line_of fetch)"
count="count(int*, unsigned long) $illegal|$(line_of count | tr -d ,)"
start store "1|$scatter|wrote to the|far from every allocation" "$failing" store
start graph "1|$scatter" "$failing" graph
start node "1|$count" "$failing" node
start illegal "1|$gather|read from the" "$failing" illegal
start again "1|$gather" "$failing" again
start blocking "1|$gather" env CUDA_LAUNCH_BLOCKING=1 "$failing" illegal
start call "1|$call" "$failing" call
start crowded "1|$call" "$failing" crowded
start exited "1|$count|atomic access" "$failing" exited
start reset "1|$count" "$failing" reset
start past "1|$scatter|just past the end of an allocation of 67108864 bytes" "$failing" past
start freed "1|$scatter|67108864 bytes|had been freed" "$failing" freed
start null "1|$scatter|near NULL" "$failing" null
start ignore "0|warning: kernel scatter(|ended with status 0" "$failing" ignore
start misaligned "1|used a misaligned address|$(line_of misaligned)|at byte 5 of an allocation of 40 bytes" "$failing" misaligned
start assert "1|kernel check_bound(int) failed an assertion|$(line_of check_bound)|thread (7,0,0)" "$failing" assert
start trap "1|give_up() stopped itself|$(line_of give_up)" "$failing" trap
start shared '1|past_shared(int*, int) went outside its shared memory' "$failing" shared
start stack '1|recurse(int*, int)|its stack' "$failing" stack
start jump '1|kernel jump(void (*)()) used an address' "$failing" jump
if "$failing" host 2>/dev/null; then
    echo "SKIP: a host pointer, which this GPU can use"
else
    start host "1|$gather|in the host's heap" "$failing" host
fi
if command -v nvcc >/dev/null; then
    # The first has only PTX for this GPU, which the driver compiles.
    for flags in -arch=compute_75 '-arch=native -rdc=true' '-arch=native -G' \
        '-arch=native -Xfatbin=-compress-all --default-stream=per-thread --cudart=shared'; do
        name=built${flags//[^A-Za-z0-9]/}
        # shellcheck disable=SC2086 # They are several words.
        nvcc -w -lineinfo $flags "$top_srcdir/tests/gpu/failing.cu" -o "$name" 2>/dev/null
        start "$name" "1|$call" "./$name" call
    done
else
    echo 'SKIP: other ways of building, since nvcc is not installed'
fi
start no-core '1|[kernel-fault]|illegal memory access' --no-core "$failing" illegal
start copy "1|[copy-out-of-bounds]|larger than|$author" "$failing" copy
start block '1|[launch-refused]|1025' "$failing" block
start ordinal '1|[bad-ordinal]' "$failing" ordinal
start fork '1|[forked-after-init]' "$failing" fork
start hidden "1|$hidden" env CUDA_VISIBLE_DEVICES= "$failing"
start 209 '1|[no-kernel-image]' "$top_builddir/tests/triage/inspect/sm75"
start script '1|misaligned(char*)|the same in 2 more processes' sh -c "for _ in 1 2 3; do '$failing' misaligned & done; wait; exit 1"
! command -v mpirun >/dev/null ||
    start mpirun "1|gather(|(rank " env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun -n 2 "$failing" illegal
wait "${jobs[@]}"

# On a crowded GPU, the driver can be too late with a core.
start core-illegal "134|$gather|block (3,0,0), among threads (32,0,0) to (63,0,0)|the core dump is kept" --keep-core "$failing" illegal
start core-store "134|$scatter" --keep-core "$failing" store
start core-exited "134|$count" --keep-core "$failing" exited
start core-reset "134|$count" --keep-core "$failing" reset
start core-none 0 --keep-core "$failing"
! has_module cupy || start core-cupy "134|poke $illegal" --keep-core python3 "$script" cupy-illegal
! has_module torch || start core-torch '134|indexSelect|failed an assertion|stack' --keep-core python3 "$script" torch-index
wait "${jobs[@]}"

coproc "$failing" hold
read -r _ <&"${COPROC[0]}"
start held "1|$memory|process $COPROC_PID (failing) holds|$environment" "$failing" most
wait $!
kill "$COPROC_PID"

for name in "${names[@]}"; do check "$name"; done
expect "no core of the host's" test -z "$(compgen -G 'core' || compgen -G 'core.*')"
kept=$(sed -n 's/.*the core dump is kept in //p' "$results/core-illegal.err")
run cuda-triage inspect "$kept"
expect_out "$(line_of gather)"
if command -v cuda-gdb >/dev/null; then
    run cuda-gdb -batch -ex "target cudacore $kept"
    expect_out 'block (3,0,0)'
fi
rm "$TMPDIR"/cuda-triage-*/*/core.*
expect 'only cores are left' test -z "$(find "$TMPDIR"/cuda-triage-* -type f)"
finish
