#!/bin/bash
# cuda-triage run --guard raises no alarm on sound work and changes no result. It covers Python too.
# shellcheck source=tests/gpu/cases.sh
. "${top_srcdir:?}/tests/gpu/cases.sh"
here=$top_srcdir/tests/gpu/guarded
export TORCHINDUCTOR_CACHE_DIR=$scratch/inductor TORCHINDUCTOR_COMPILE_THREADS=1
export CUBLAS_WORKSPACE_CONFIG=:4096:8 OMP_NUM_THREADS=1
sound=()

# same NAME MODES COMMAND...
same() {
    local mode
    "${@:3}" >"$results/$1.alone" 2>"$results/$1.alone.err" &
    for mode in $2; do
        sound+=("$1.$mode")
        timeout --foreground 200 cuda-triage run --guard="$mode" "${@:3}" >"$results/$1.$mode" 2>"$results/$1.$mode.err" &
    done
}

past='[out-of-bounds]|wrote just past the end of an allocation of 4000 bytes|allocated at |programs.py:'
if has_module torch; then
    for work in training convolution; do same $work 'after before' python3 "$here/programs.py" $work; done
    for work in streams graph compiled sharing ranks; do same $work after python3 "$here/programs.py" $work; done
fi
if has_module cupy; then
    same arrays after python3 "$here/programs.py" arrays
    start cupy-past "123|kernel store|$past" --guard python3 "$here/programs.py" cupy_past
    start cupy-freed '123|[use-after-free]|freed at ' --guard python3 "$here/programs.py" cupy_freed
fi
! has_module triton || start triton-past "123|kernel unmasked|$past" --guard python3 "$here/programs.py" triton_past
! has_module numba || start numba-past "123|unchecked|$past" --guard python3 "$here/programs.py" numba_past
if nvcc -arch=native "$here/sound.cu" -lcublas -lcufft -o sound; then
    same libraries 'after before' ./sound
    # Thrust cuts a buffer of an odd size into aligned parts.
    start thrust-exact '134|[guard-misaligned]|The program itself may be correct' --guard=exact ./sound
else
    echo 'SKIP: the cases for cuBLAS, cuFFT and Thrust, which cannot be built here'
fi
wait

for name in "${names[@]}"; do check "$name"; done
for name in "${sound[@]}"; do
    last_command=$name out=$(<"$results/$name") err=$(tail -n 25 "$results/$name.err")
    expect 'it printed a result' test -s "$results/${name%.*}.alone"
    expect_equal "$out" "$(<"$results/${name%.*}.alone")"
    expect_err 'and found no mistake'
done

lessons=()
for lesson in "$top_builddir"/samples/{03,04,05-raw,06,08,09,10,11,13,14}*; do
    cuda-triage run --guard "$lesson" >/dev/null 2>"$results/${lesson##*/}.err" &
    lessons+=("${lesson##*/} $!")
done
for lesson in "${lessons[@]}"; do
    wait "${lesson#* }"
    status=$? last_command=$lesson err=$(<"$results/${lesson% *}.err")
    expect_status 0
    expect_err 'and found no mistake'
done
finish
