#!/bin/bash
# inspect on staged Python environments, whole and broken. tests/gpu/inspect-python.sh uses real ones.
# shellcheck source=tests/support/harness.sh disable=SC2016 # the loader expands $ORIGIN.
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/inspect/stage.sh
. "$top_srcdir/tests/triage/inspect/stage.sh"

# judges STATUS "SEVERITY ID..." [OPTION]...: the current environment, for an A100 and CUDA 12.4.
judges() { finds "$1" "$2" --arch="${arch:-A100}" --driver-cuda=550 "${@:3}" "$venv"; }
pip_does() { expect_out "$venv/bin/python -m pip $1"; }

# Which of PyTorch's wheels exist is known for x86-64 alone. Elsewhere the advice is in words.
is_x86() { [[ $("${cc[@]}" -dumpmachine) == x86_64-* ]]; }
advises_companion() { if is_x86; then pip_does "$1"; else expect_out "from the same source as that torch"; fi; }
advises_torch() {
    if is_x86; then
        expect_out "$1"
    else
        expect_out "Install a build of torch for CUDA"
    fi
}

new_environment
judges 0 ""
add_torch
whole=$venv
judges 0 ""
expect_json '[.files[0].python.packages[] | .name, .version, .cuda]' '["torch","2.5.1+cu124","12.4","torchvision","0.20.1","12.0"]'

# Every way of naming it.
printf '#!%s/bin/python -u\r\n' "$venv" >"$scratch/direct.py"
printf '#!/usr/bin/env -S python3 -u\n' >"$scratch/by-path.py"
printf "#!/bin/sh\n'''exec' \"%s/bin/python\" \"\$0\" \"\$@\"\n" "$venv" >"$scratch/long.py"
mkdir "$scratch/project"
ln -s "$venv" "$scratch/project/.venv"
for name in "$venv"/{,bin/python3} "$site" "$scratch"/{direct.py,by-path.py,long.py,project}; do
    PATH=$venv/bin:$PATH finds 0 "" --arch=80 "$name"
    expect_json '.files[0].python.packages[0].directory' "$site/torch"
done

# Another driver, and other GPUs.
judges 1 "error package-too-new" --driver-cuda=470
advises_torch "$venv/bin/python -m pip install torch==2.5.1+cu118 torchvision==0.20.1+cu118 --index-url https://download.pytorch.org/whl/cu118"
arch=5090 judges 1 "error no-kernel-image" --driver-cuda=570
advises_torch "$venv/bin/python -m pip install torch==2.7.1+cu128 torchvision==0.22.1+cu128 --index-url https://download.pytorch.org/whl/cu128"
arch=P100 judges 1 "error no-kernel-image"
expect_out "torchvision 0.20.1 has no code for sm_60"
arch=T4,L4,H100 judges 0 ""

# A newer driver is a way out only if the package has code for the GPU, and the driver knows it.
judges 1 "error package-too-new" --driver-cuda=470
expect_out "driver to 525"
arch=B200 judges 1 "error gpu-unsupported-by-driver error package-too-new" --driver-cuda=470
expect_no_out "needs driver"
copy_environment "$whole"
library "$site/torch/lib/libtorch_cuda.so" "$(kernels 100)"
library "$site/nvidia/cudnn/lib/libcudnn_ops.so.9" "$(kernels 100)"
arch=B200 judges 1 "error gpu-unsupported-by-driver error package-too-new" --driver-cuda=470
expect_out "This build needs driver 570"
expect_no_out "Or have the admin"
finds 1 "error package-too-new" --driver-cuda=470 "$venv"
expect_out "No GPU is known here"

# CUDA 12.8 has code that a B300 can run, but its NVRTC does not know that GPU.
torch_says 2.10.0+cu128 "'12.8'"
rm -r "$site"/torchvision*
library "$site/nvidia/cublas/lib/libcublas.so.12" "$(kernels 100)"
arch=B200 judges 0 "" --driver-cuda=580
arch=B300 judges 0 "warning no-kernel-image" --driver-cuda=580
advises_torch torch==2.10.0+cu130

# That is only a warning, so it must not hide an error in an extension.
add_extension flash-attn 2.7.4 "$(kernels 80)"
arch=B300 judges 1 "error no-kernel-image warning no-kernel-image" --driver-cuda=580
: >"$site/flash_attn/_C.so"
wheel flash-attn 2.7.4 flash_attn/_C.so torch
arch=B300 judges 1 "error library-damaged warning no-kernel-image" --driver-cuda=580
rm -r "$site"/flash*

# A capture without the list of wheels, and a pip that is too old for --dry-run.
torch_says 2.11.0+cu130 "'13.0'"
cuda-triage inspect --arch=80 --capture="$scratch/new.json" "$venv" >/dev/null
jq 'del(.facts["python.wheels"])' "$scratch/new.json" >"$scratch/old.json"
finds 1 "error package-too-new" --driver-cuda=550 --replay="$scratch/old.json"
advises_torch "uninstall -y nvidia-cudnn-cu13 nvidia-nccl-cu13"
wheel pip 22.0.2
wheel nvidia-nvshmem-cu13 3.4.5
judges 1 "error package-too-new"
advises_torch "-m pip download --no-deps"
expect_no_out --dry-run

# PyTorch has no wheel for CUDA 11 on Python 3.14, and few for a free-threaded Python.
for version in 3.14 3.13t; do
    mv "$venv"/lib/python3.* "$venv/lib/python$version"
    judges 1 "error package-too-new" --driver-cuda=470
    advises_torch "No build of torch for Python $version is known to suit"
    expect_no_out "-m pip"
done

# Before 2.11.1, torchaudio does not import beside a torch for another minor release of CUDA.
copy_environment "$whole"
add_extension torchaudio 2.5.1 "$(kernels 80 90)" "$site/nvidia/cuda_runtime/lib/libcudart.so.12"
write torchaudio/version.py "__version__ = '2.5.1+cu124'"
judges 0 ""
write torchaudio/version.py "__version__ = '2.5.1+cu121'"
judges 1 "error extension-mismatch"
expect_out "was built for CUDA 12.1, and torch for CUDA 12.4"
advises_companion "install --force-reinstall --no-deps torchaudio==2.5.1+cu124"
mv "$site"/torchaudio-2.{5,11}.1.dist-info
write torchaudio/version.py "__version__ = '2.11.1+cu121'"
judges 0 ""

# The newest torchaudio names no torch, so pip would put it beside any.
copy_environment "$whole"
add_extension torchaudio 2.5.1 ''
add_extension flash-attn 2.7.4 "$(kernels 80 90)"
arch=B200 judges 1 "error no-kernel-image" --driver-cuda=570
advises_torch "$venv/bin/python -m pip install torch==2.7.1+cu128 torchvision==0.22.1+cu128 torchaudio==2.7.1+cu128"
advises_torch "flash-attn must suit the new torch"
arch=V100 judges 1 "error no-kernel-image"
expect_out "No build of flash-attn runs on GPUs before sm_80"
expect_no_out TORCH_CUDA_ARCH_LIST
wheel flash-attn 2.7.4 flash_attn/_C.so torch==2.4.0
judges 0 "warning package-conflict"
expect_out "Or go back to torch 2.4.0."
rm -r "$site"/flash*
add_extension torchaudio 2.5.1 "$(uses _ZN3c104cuda9SetDeviceEab)"
judges 1 "error extension-mismatch"
advises_companion "install --force-reinstall --no-deps torchaudio==2.5.1+cu124"

# PyTorch's index has neither a vendor's build nor a nightly one.
torch_says 2.6.0a0+df5bbc0.nv24.12 "'12.6'"
judges 1 "error extension-mismatch"
expect_no_out "-m pip"
copy_environment "$whole"
mv "$site"/torch-2.{5.1,6.0.dev20241101+cu124}.dist-info
rm "$site/torch/_C.cpython-312.so"
judges 1 "error library-missing"
expect_no_out "-m pip"
enter "$whole"

# A package's files get one finding between them, with the package's fix.
run cuda-triage inspect --arch=120 "$site"/torch/lib/*.so "$site/torch/_C.cpython-312.so"
expect_status 1
expect_equal "$(grep -c '^error: torch .* has no code' <<<"$out")" 1
advises_torch "pip install torch==2.7.1+cu128 torchvision==0.22.1+cu128"
expect_no_out nvcc
finds 0 "" --arch=80 "$site/torchvision/_C.so"

copy_environment "$whole"
torch_says 2.11.0+cu130 "'13.0'"
library "$site/torch/lib/libtorch_cuda.so" "$(kernels 75 80 90 100 120)" -Wl,-rpath,'$ORIGIN' "$site/torch/lib/libc10.so"
echo uv >"$site/torch-2.5.1.dist-info/INSTALLER"
arch=V100 judges 1 "error no-kernel-image" --driver-cuda=580
advises_torch "uv pip install --python $venv/bin/python torch==2.11.0+cu126 torchvision==0.26.0+cu126 --torch-backend=cu126"
arch=V100 judges 1 "error package-too-new"
expect_no_out "driver to 580"
judges 1 "error extension-mismatch" --driver-cuda=580
torch_says 2.40.0+cu130 "'13.0'"
judges 1 "error package-too-new"
advises_torch "torch==2.14.0+cu126"

copy_environment "$whole"
torch_says 2.6.0+cpu None
rm -r "$site"/torchvision*
judges 0 "warning package-cpu-only"
advises_torch "$venv/bin/python -m pip install torch==2.6.0+cu124 --index-url https://download.pytorch.org/whl/cu124"
expect_no_out PYTHONPATH
mkdir -p "$scratch/empty/lib/python3.12/site-packages"
cp "$venv/pyvenv.cfg" "$scratch/empty"
PYTHONPATH=$site finds 0 "warning package-cpu-only" --arch=80 "$scratch/empty"
expect_out "If PYTHONPATH has $site, take it out"
write torch/version.py "__version__ = '2.6.0+rocm6.2'" "cuda = None" "hip = '6.2'"
judges 0 "warning package-cpu-only"
expect_out AMD

# NVIDIA's wheels: a file gone, a wheel gone, a file cut short, and one that only linear algebra needs.
copy_environment "$whole"
rm "$site/nvidia/nccl/lib/libnccl.so.2"
judges 1 "error library-missing"
pip_does "install --force-reinstall --no-deps nvidia-nccl-cu12==2.21.5"
rm -r "$site"/nvidia_nccl* "$site/nvidia/cublas/lib/libcublas.so.12"
judges 1 "error library-missing"
pip_does "install nvidia-nccl-cu12==2.21.5"
expect_out nvidia-cublas-cu12==12.4.5.8
copy_environment "$whole"
truncate -s 1000 "$site/nvidia/cudnn/lib/libcudnn_graph.so.9"
judges 1 "error library-damaged"
copy_environment "$whole"
rm "$site/nvidia/cusolver/lib/libcusolver.so.11"
judges 0 "warning library-missing"
copy_environment "$whole"
rm "$site/torch/_C.cpython-312.so"
judges 1 "error library-missing"
pip_does "install --force-reinstall --no-deps torch==2.5.1"

copy_environment "$whole"
library "$site/nvidia/nccl/lib/libnccl.so.2" ''
judges 1 "error library-mismatch"
expect_out ncclCommRegister
pip_does "install --force-reinstall --no-deps nvidia-nccl-cu12==2.21.5"
mv "$site"/nvidia_nccl_cu12-2.{21.5,18.1}.dist-info
judges 1 "error library-mismatch"
pip_does "install nvidia-nccl-cu12==2.21.5"

# cuDNN: older than torch's, newer than the GPU allows, twice over, and mixed with the system's.
copy_environment "$whole"
mv "$site"/nvidia_cudnn_cu12-9.{1.0.70,0.0.312}.dist-info
judges 1 "error library-mismatch"
pip_does "install nvidia-cudnn-cu12==9.1.0.70"
mv "$site"/nvidia_cudnn_cu12-9.{0.0.312,19.0.56}.dist-info
library "$site/nvidia/cudnn/lib/libcudnn_ops.so.9" "$(kernels 75 80 90)"
judges 0 ""
arch=V100 judges 1 "error no-kernel-image"
pip_does "install 'nvidia-cudnn-cu12<9.11'"
wheel nvidia-cudnn-cu13 9.19.0.56
judges 0 "warning package-conflict"
pip_does "uninstall -y nvidia-cudnn-cu12 nvidia-cudnn-cu13"
enter "$whole"
library "$scratch/cudnn/libcudnn_graph.so.9.8.0" ''
ln -s libcudnn_graph.so.9.8.0 "$scratch/cudnn/libcudnn_graph.so.9"
LD_LIBRARY_PATH=$scratch/cudnn judges 1 "error library-shadowed"
for part in ops cnn adv heuristic engines_precompiled engines_runtime_compiled; do
    cp "$scratch"/cudnn/libcudnn_{graph,$part}.so.9.8.0
    ln -s "libcudnn_$part.so.9.8.0" "$scratch/cudnn/libcudnn_$part.so.9"
done
LD_LIBRARY_PATH=$scratch/cudnn judges 0 ""
copy_environment "$whole"
rm "$site/nvidia/cudnn/lib/libcudnn_engines_precompiled.so.9"
judges 0 "warning library-missing"
pip_does "install --force-reinstall --no-deps nvidia-cudnn-cu12==9.1.0.70"
enter "$whole"

# An old nvJitLink on the path hides the wheel's, except from a torch that loads the wheel's first.
library "$scratch/cuda-12.1/libnvJitLink.so.12" "$(defines __nvJitLinkCreate_12_1)"
LD_LIBRARY_PATH=$scratch/cuda-12.1 judges 1 "error library-shadowed"
expect_out __nvJitLinkCreate_12_4
expect_out "$site/nvidia/nvjitlink/lib/libnvJitLink.so.12 would work"
copy_environment "$whole"
write torch/__init__.py 'with open("/proc/self/maps") as f:'
LD_LIBRARY_PATH=$scratch/cuda-12.1 judges 0 ""

# Wheels in another directory of sys.path are found by torch, though not by the loader.
mkdir "$scratch/more"
mv "$site"/nvidia* "$scratch/more"
PYTHONPATH=$scratch/more judges 0 ""
write more.pth "import os" "$scratch/more"$'\r'
judges 0 ""

# Extensions.
copy_environment "$whole"
add_extension flash-attn 2.7.4 "$(kernels 80 90; uses _ZN3c104cuda9SetDeviceEab)"
judges 1 "error extension-mismatch"
expect_out "c10::cuda::SetDevice(signed char, bool)"
expect_out "--no-build-isolation --no-binary flash-attn flash-attn"
echo '{"dir_info": {}}' >"$site/flash_attn-2.7.4.dist-info/direct_url.json"
judges 1 "error extension-mismatch"
expect_no_out --no-binary
library "$scratch/absent/libavcodec.so.58" ''
library "$scratch/absent/libcudart.so.11.0" ''
add_extension flash-attn 2.7.4 "$(uses avcodec_open2)" "$scratch/absent/libavcodec.so.58"
judges 0 ""
add_extension torchvision 0.20.1 '' "$scratch/absent/libcudart.so.11.0"
judges 1 "error extension-mismatch"
advises_companion "install --force-reinstall --no-deps torchvision==0.20.1+cu124 --index-url https://download.pytorch.org/whl/cu124"
add_extension torchvision 0.20.1 ''
judges 0 "warning package-cpu-only"

enter "$whole"
mkdir -p "$scratch"/toolkit/{bin,include}
install /dev/null "$scratch/toolkit/bin/nvcc"
echo '#define CUDART_VERSION 13000' >"$scratch/toolkit/include/cuda_runtime_api.h"
CUDA_HOME=$scratch/toolkit judges 0 "note nvcc-mismatch"
expect_out "because CUDA_HOME points there"

# conda, whose libraries are found through its python.
new_environment
rm "$venv/pyvenv.cfg"
installer=conda add_torch
mkdir "$venv/conda-meta"
mv "$site"/nvidia/*/lib/* "$venv/lib"
library "$venv/lib/libcusparse.so.12" ''
library "$venv/lib/libcudnn.so.9" ''
rm -r "$site"/nvidia*
echo '# cmd: /opt/bin/mamba create -n a' >"$venv/conda-meta/history"
echo '{"files": ["lib/libnccl.so.2"]}' >"$venv/conda-meta/nccl-2.21.5.1-h0_0.json"
judges 0 ""
judges 1 "error package-too-new" --driver-cuda=11.8
advises_torch "CONDA_OVERRIDE_CUDA=11.8 mamba install -p $venv -c conda-forge 'pytorch=2.5.*=cuda118*' cuda-version=11.8"
finds 1 "error no-kernel-image" --arch=B200 "$venv"
expect_out "CONDA_OVERRIDE_CUDA=12.9 mamba install -p $venv -c conda-forge 'pytorch=*=cuda129*'"
mkdir -p "$HOME/.local/lib/python3.12"
cp -a "$whole/lib/python3.12/site-packages" "$HOME/.local/lib/python3.12"
judges 0 "warning package-conflict"
expect_out PYTHONNOUSERSITE=1
rm "$venv/lib/libnccl.so.2"
PYTHONNOUSERSITE=1 judges 1 "error library-missing"
expect_out "mamba install -p $venv --force-reinstall nccl==2.21.5.1"
rm -r "$HOME/.local"

# JAX opens its libraries by name.
copy_environment "$whole"
rm -r "$site"/torch*
write jaxlib/__init__.py ''
wheel jaxlib 0.7.2
judges 0 "warning package-cpu-only"
pip_does "install 'jax[cuda12]==0.7.2'"
arch=V100 judges 0 "warning package-cpu-only" --driver-cuda=580
pip_does "install 'jax[cuda12]==0.7.2' 'nvidia-cudnn-cu12<9.11'"
library "$site/jax_plugins/xla_cuda12/xla_cuda_plugin.so" "$(kernels 70 80 90)"
wheel jax-cuda12-plugin 0.7.2 'nvidia-cudnn-cu12<10.0,>=9.1; extra == "with-cuda"'
nvidia_wheel cuda-cupti 12.4.127 cuda_cupti libcupti.so.12 ''
judges 1 "error library-missing"
pip_does "install nvidia-cufft-cu12"
mv "$site"/nvidia{/cudnn,_cudnn*} "$scratch/absent"
arch=V100 judges 1 "error library-missing"
pip_does "install 'nvidia-cudnn-cu12>=9.1,<9.11'"
mv "$scratch/absent/cudnn" "$site/nvidia"
mv "$scratch"/absent/nvidia_cudnn* "$site"
nvidia_wheel cufft 11.2.1.3 cufft libcufft.so.11 ''
judges 0 ""
with_jax=$venv
wheel jax-cuda12-plugin 0.7.2 'nvidia-cudnn-cu12<10.0,>=9.8; extra == "with-cuda"'
judges 1 "error library-mismatch"
wheel jax-cuda12-plugin 0.7.2
mv "$site"/jaxlib-0.{7.2,8.0}.dist-info
judges 0 "warning package-conflict"
mv "$site"/jax_plugins/xla_cuda1{2,3}
mv "$site"/jax_cuda1{2,3}_plugin-0.7.2.dist-info
mv "$site"/jaxlib-0.{8.0,7.2}.dist-info
judges 1 "error package-too-new"
pip_does "uninstall -y jax-cuda13-plugin jax-cuda13-pjrt"

# TensorFlow, and ONNX Runtime, whose CPU build is no fault beside a framework that has CUDA.
copy_environment "$with_jax"
rm -r "$site"/jax*
write onnxruntime/__init__.py ''
wheel onnxruntime 1.22.0
judges 0 "warning package-cpu-only"
! is_x86 || pip_does "uninstall -y onnxruntime"
write tensorflow/python/platform/build_info.py "build_info = collections.OrderedDict([('cuda_version', '12.5.1'), ('cudnn_version', '9'), ('is_cuda_build', True)])"
library "$site/tensorflow/libtensorflow_cc.so.2" "$(kernels 60 70 80)"
judges 0 ""
library "$site/onnxruntime/capi/libonnxruntime_providers_cuda.so" "$(kernels 80)" "$site/nvidia/cublas/lib/libcublas.so.12"
wheel onnxruntime-gpu 1.22.0
judges 0 "warning package-conflict note library-missing"
expect_out "preload_dlls()"
rm -r "$site"/onnxruntime* "$site/nvidia/cusolver"
judges 1 "error library-missing"
write tensorflow/python/platform/build_info.py "build_info = collections.OrderedDict([('is_cuda_build', False)])"
judges 0 "warning package-cpu-only"

# CuPy and Numba compile their kernels as they run.
new_environment
write cupy/.data/_wheel.json '{"cuda": "13.x", "packaging": "pip"}'
library "$site/cupy_backends/cuda/api/runtime.cpython-312.so" ''
wheel cupy-cuda13x 14.0.1
judges 1 "error library-missing" --driver-cuda=13.0
pip_does "install 'cuda-toolkit[nvrtc]==13.*'"
library "$site/nvidia/cu13/lib/libnvrtc.so.13" ''
write numba/__init__.py ''
wheel numba 0.62.0
judges 0 "" --driver-cuda=13.0
arch=V100 judges 1 "error no-kernel-image" --driver-cuda=13.0
pip_does "uninstall -y cupy-cuda13x"
pip_does "install 'cupy-cuda12x[ctk]==14.0.1'"
wheel cupy-cuda12x 14.0.1
judges 0 "warning package-conflict" --driver-cuda=13.0
write torch/__init__.py ''
torch_says 2.8.0 "'12.8'"
judges 0 "warning package-conflict" --driver-cuda=13.0
pip_does "install 'cupy-cuda12x[ctk]==14.0.1'"
rm -r "$site"/cupy* "$site/torch"
wheel numba-cuda 0.30.0
wheel cuda-bindings 13.0.3
library "$site/nvidia/cu13/lib/libnvvm.so.4" ''
judges 0 "" --driver-cuda=13.0
judges 1 "error package-too-new"
pip_does "install 'numba-cuda[cu12]==0.30.0'"

# Damaged metadata, and what cannot be read.
copy_environment "$whole"
head -c 3000 "$BASH" >"$site/torch/version.py"
head -c 3000 "$BASH" | tee "$site"/torch*.dist-info/{METADATA,RECORD,INSTALLER} "$venv/pyvenv.cfg" >/dev/null
judges 0 "warning package-damaged"
rm "$site/torch/version.py"
mkfifo "$site/torch/version.py"
judges 0 "warning package-damaged"
copy_environment "$whole"
ln -s jaxlib "$site/jaxlib"
judges 0 "warning package-damaged"
copy_environment "$whole"
ln -sf python3 "$venv/bin/python"
judges 0 "warning package-damaged"
expect_out "Too many levels of symbolic links"
as_user=()
[[ $EUID != 0 ]] || as_user=(setpriv '--bounding-set=-dac_override,-dac_read_search' --inh-caps=-all)
chmod 0 "$site"
if "${as_user[@]}" true && ! "${as_user[@]}" ls "$site" 2>/dev/null; then
    refuses "site-packages: Permission denied" "${as_user[@]}" cuda-triage inspect --arch=80 "$venv"
else
    echo "SKIP: this user reads every directory"
fi
chmod 755 "$site"
rm -r "$site"
ln -s site-packages "$site"
refuses site-packages cuda-triage inspect --arch=80 "$venv"

expect "no Python was started" test ! -e "$scratch/python-was-run"
finish
