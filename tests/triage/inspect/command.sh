#!/bin/bash
# cuda-triage inspect, on what nvcc really builds. It needs no GPU.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require_cuda
# shellcheck source=tests/triage/inspect/stage.sh
. "$top_srcdir/tests/triage/inspect/stage.sh"
require ar
cd "$top_builddir/tests/triage/inspect" || exit
release=$("${NVCC:?}" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
major=${release%.*} minor=${release#*.}

fits() { finds 0 "" "--arch=$2" "$1"; }
misfits() { finds 1 "error no-kernel-image" "--arch=$2" "$1"; }

# link PROGRAM ARGUMENT...
link() {
    # shellcheck disable=SC2086 # CC may have options.
    ${CC:?} -o "$scratch/$1" "${@:2}" "${CUDA_LIBDIR:?}/libcudart_static.a" -ldl -lrt -lpthread
}

fits sm80 8.0,8.6,8.9
expect_json '.files[0] | [.status, .runtime, .machine_code, .ptx, .fits[1]]' \
    '["ok","'"$release"'",[{"target":"sm_80","count":1}],[],{"arch":"sm_86","machine_code":1,"ptx":0,"ptx_too_new":0,"none":0}]'
misfits sm80 75
misfits sm80 90
run cuda-triage inspect --arch=sm_90 sm80
expect_out "machine code  sm_80"
expect_out "no code for sm_90 (error 209) [no-kernel-image]"
expect_out "nvcc -arch=sm_90"
for spelling in sm_90 SM_90 sm90 90 9.0 " 9.0 " compute_90 sm_90a "90; 9.0" $'90\r'; do
    fits sm90 "$spelling"
    expect_equal "$(grep -o '"arch":"[^"]*"' <<<"$out")" '"arch":"sm_90"'
done

fits ptx 75,90,121
misfits ptx 70
fits rdc 75,90
expect_json '[.files[0].fits[] | .ptx]' '[0,1]'
misfits rdc 70
if ((major >= 12)); then
    fits sma 90
    expect_json '.files[0].machine_code[0].target' sm_90a
    fits ptxa 90
    misfits ptxa 100
else
    echo "SKIP: CUDA $release has no a targets"
fi
if ((100 * major + minor >= 1209)); then
    fits smf 100,103
    expect_json '[.files[0].ptx[].target]' '["compute_100f"]'
    misfits smf 120
else
    echo "SKIP: CUDA $release has no f targets"
fi

for name in H100 "NVIDIA H100 80GB HBM3" gh200 Hopper "H100, 9.0" "h100 H200"; do
    fits sm90 "$name"
    expect_equal "$(grep -o '"arch":"[^"]*"' <<<"$out")" '"arch":"sm_90"'
done
fits ptx "T4,A100;RTX 4090,a10g"
expect_json '[.files[0].fits[].arch]' '["sm_75","sm_80","sm_89","sm_86"]'
run cuda-triage inspect --arch="RTX 4090,90,T4 8.0" ptx
expect_equal "$(grep -o '[A-Z][A-Z0-9 ]* is sm_.*' <<<"${out//GPU/}" | xargs)" "RTX 4090 is sm_89 T4 is sm_75"
for driver in 535 535.104.05 " R535 " 12.2 "CUDA 12.2"; do
    run cuda-triage inspect --json --arch=90 --driver-cuda="$driver" sm90
    expect_out '"driver_cuda":"12.2"'
done

# An object for link-time optimisation holds neither machine code nor PTX.
"$NVCC" -rdc=true -gencode arch=compute_80,code=lto_80 -c "$top_srcdir/tests/triage/inspect/launch.cu" -o "$scratch/lto.o"
fits "$scratch/lto.o" 80,90
expect_json '.files[0] | [.has_kernels, .lto[].target, .fits[1].lto]' '[true,"lto_80",1]'
misfits "$scratch/lto.o" 75

finds 0 "" --arch=90 --driver-cuda="$release" ptx
finds 0 "" --arch=80 --driver-cuda="$major.0" sm80
finds 1 "error toolkit-too-new" --arch=75 --driver-cuda=$((major - 1)).2 ptx
if ((minor > 0)); then
    finds 1 "error ptx-too-new" --arch=80 --driver-cuda="$major.0" ptx
fi

# nvcc's link step adds a fat binary without kernels, which neither helps nor harms.
"$NVCC" -Wno-deprecated-gpu-targets -arch=sm_75 -L"$CUDA_LIBDIR" -dlink launch-sm90.o -o "$scratch/empty.o"
link mixed launch-sm90.o "$scratch/empty.o"
fits "$scratch/mixed" 90
misfits "$scratch/mixed" 75

# Without kernels, nothing tells whether a program calls the runtime that nvcc links into it.
"$NVCC" -Wno-deprecated-gpu-targets -L"$CUDA_LIBDIR" "$top_srcdir/samples/01-host.c" -o "$scratch/host"
finds 0 "warning toolkit-too-new" --arch=75 --driver-cuda=$((major - 1)).2 "$scratch/host"
expect_out "needs CUDA $major if it calls CUDA"

# Some kernels fit, and some do not.
link partial launch-sm90.o launch-sm80.o -Wl,--allow-multiple-definition
finds 0 "warning no-kernel-image" --arch=90 "$scratch/partial"
ar rc "$scratch/both.a" launch-sm90.o launch-sm80.o
finds 0 "note no-kernel-image" --arch=90 "$scratch/both.a"

# A shared runtime is known by its name.
$CC -shared -o "$scratch/libcudart.so.99" -Wl,-soname,libcudart.so.99 -x c /dev/null
$CC -shared -o "$scratch/user.so" -Wl,--no-as-needed "$scratch/libcudart.so.99"
finds 1 "error toolkit-too-new" --arch=90 --driver-cuda=13.0 "$scratch/user.so"
expect_json '.files[0].runtime_library' libcudart.so.99
finds 1 "error toolkit-too-new" --arch=90 --driver-cuda=13.0 "$scratch/libcudart.so.99"

# shellcheck disable=SC2016 # the loader expands it.
link "it's stubbed" launch-sm90.o -Wl,-rpath,'/opt/a b:$ORIGIN/stubs/'
fits "$scratch/it's stubbed" 90
mkdir "$scratch/stubs"
finds 0 "warning libcuda-stub" --arch=90 "$scratch/it's stubbed"
expect_json '.files[0].findings[0].fix[1]' \
    "Or: patchelf --set-rpath '/opt/a b' '$scratch/it'\\''s stubbed'"
ln -s "$CUDA_LIBDIR/stubs/libcuda.so" "$scratch/stubs/libcuda.so.1"
if [[ -e $scratch/stubs/libcuda.so.1 ]]; then
    finds 1 "error libcuda-stub" --arch=90 "$scratch/it's stubbed"
    run env -u LD_LIBRARY_PATH "$scratch/it's stubbed"
    expect_equal "$out" 34
else
    echo "SKIP: this toolkit has no stub"
fi
link innocent launch-sm90.o -Wl,-rpath,/opt/stubs/lib:/opt/nostubs
fits "$scratch/innocent" 90

cp "$BASH" "$scratch/"$'\e[31m'
run cuda-triage inspect --arch=90 "$scratch/"$'\e[31m'
expect_status 0
expect_out '\x1b[31m: no GPU code'

inspect=(cuda-triage inspect --arch=90)
head -c 300000 sm90 >"$scratch/cut"
head -c 20 sm90 >"$scratch/stump"
head -c 3000 "$scratch/both.a" >"$scratch/cut.a"
LC_ALL=C sed 's/\x50\xed\x55\xba/XXXX/' sm90 >"$scratch/spoilt"
: >"$scratch/empty"
mkfifo "$scratch/pipe"
for file in cut stump cut.a spoilt; do
    refuses damaged "${inspect[@]}" "$scratch/$file"
done
refuses "not an ELF" "${inspect[@]}" "$scratch/empty"
refuses "not an ELF" "${inspect[@]}" "$top_srcdir/LICENSE"
refuses "is a script" "${inspect[@]}" "$top_srcdir/tests/triage/inspect/command.sh"
refuses "is a directory, and not a Python environment" "${inspect[@]}" "$scratch"
refuses "not a regular file" "${inspect[@]}" "$scratch/pipe"
refuses "No such file" "${inspect[@]}" "$scratch/absent"
refuses "name a program" "${inspect[@]}"
mkdir -p "$scratch/my env"/{conda-meta,lib/python3.12/site-packages}
VIRTUAL_ENV=/gone CONDA_PREFIX="$scratch/my env" refuses "for the active one, add '$scratch/my env'" "${inspect[@]}"
cp -a "$scratch/my env" "$scratch/inner"
VIRTUAL_ENV=$scratch/inner CONDA_PREFIX="$scratch/my env" refuses "add $scratch/inner" "${inspect[@]}"
PATH=$scratch:$PATH finds 0 "" --arch=90 mixed
expect_json '.files[0].path' "$scratch/mixed"
for wrong in "" 9 h900 sm_9000 -90 "RTX 6000" "A100 RTX 4090"; do
    refuses "not an architecture" cuda-triage inspect "--arch=$wrong" sm90
done
refuses "not a CUDA version" "${inspect[@]}" --driver-cuda=5350 sm90
refuses "driver 990 is not in cuvet's table of drivers, which is from 20" "${inspect[@]}" --driver-cuda=990.1 sm90
refuses "one program or environment" "${inspect[@]}" --capture="$scratch/capture" sm80 sm90
cp sm90 "$scratch/precious"
refuses precious "${inspect[@]}" --capture="$scratch/precious" "$scratch/precious"

# A capture answers for other GPUs too.
finds 0 "" --arch=80 --capture="$scratch/capture" sm80
live=$out
finds 0 "" --replay="$scratch/capture"
expect_equal "$out" "$live"
finds 1 "error no-kernel-image" --replay="$scratch/capture" --arch=V100
refuses "holds no program" cuda-triage inspect --replay="$top_srcdir/tests/lib/diagnose/machines/healthy.healthy.json"

run "${inspect[@]}" --json "$scratch/absent" sm80 sm90
expect_status 2
expect_json '[.files[].status]' '["unreadable","error","ok"]'

if ! has_gpu; then
    run cuda-triage inspect sm90
    expect_status 3
    expect_out "--arch=sm_90"
fi

finish
