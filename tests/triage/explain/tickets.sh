#!/bin/bash
# Staged tickets: what people paste about a machine is judged by the rules of the check and of inspect.
# shellcheck source=tests/triage/explain/answers.sh
. "${top_srcdir:?}/tests/triage/explain/answers.sh"

# table DRIVER CUDA GPU [SECOND-ROW [MIG-MODE [MIG-ROWS]]]
table() {
    cat <<END
+-----------------------------------------------------------------------------------------+
| NVIDIA-SMI $1              Driver Version: $1      CUDA Version: $2     |
|-----------------------------------------+------------------------+----------------------+
| GPU  Name                 Persistence-M | Bus-Id          Disp.A | Volatile Uncorr. ECC |
| Fan  Temp   Perf          Pwr:Usage/Cap |           Memory-Usage | GPU-Util  Compute M. |
|                                         |                        |               MIG M. |
|=========================================+========================+======================|
|   0  $3          On  |   00000000:3B:00.0 Off |                    0 |
| ${4:-N/A   31C    P0             70W /  700W |       1MiB /  81559MiB |      0%      Default} |
|                                         |                        |             ${5:-Disabled} |
+-----------------------------------------+------------------------+----------------------+
${6:-}
| Processes:                                                                              |
|  No running processes found                                                             |
+-----------------------------------------------------------------------------------------+
END
}

# collect_env TORCH ITS-CUDA AVAILABLE GPU DRIVER
collect_env() {
    printf '%s\n' "PyTorch version: $1" "CUDA used to build PyTorch: $2" 'Python version: 3.11.9 (main) (64-bit runtime)' \
        "Is CUDA available: $3" "GPU models and configuration: GPU 0: $4" "Nvidia driver version: $5"
}

h100='NVIDIA H100 80GB HBM3'
healthy=$(table 550.54.15 12.4 "$h100")
reads '' "$healthy"
expect_err 'and no fault in its description of the machine'
reads '' "$(collect_env 2.6.0+cu126 12.6 True "$h100" 535.154.05)"
reads '' "$(table 550.54.15 12.4 "$h100" 'ERR!   31C    P0   70W /  700W |  1MiB /  81559MiB | 0% Default')"
reads container-without-compute "$(table 550.54.15 N/A "$h100")"
run cuda-triage explain - < <(table 550.54.15 12.4 "$h100" 'ERR!  ERR! ERR!   ERR! / ERR! |  1MiB /  81559MiB | ERR! Default')
expect_status 0
expect_out 'ERR!'
reads mig-without-instance "$(table 550.54.15 12.4 "$h100" '' Enabled $'| MIG devices:   |\n|  No MIG devices found   |')"

# A traceback beside a table gets the one cause and its command, however the packages are listed.
too_old=$(traceback 'RuntimeError: The NVIDIA driver on your system is too old (found version 12040).')
for list in 'torch      2.9.1+cu130' 'torch==2.9.1+cu130' '[pip3] torch==2.9.1+cu130' 'torch  2.9.1+cu130  pypi_0  pypi'; do
    reads 'package-too-new 35' "$too_old" "$healthy" "$list"
    expect_out 'pip install torch==2.9.1+cu12'
done
ticket=$(printf '%s\n' 'Hello, my job fails:' "$too_old" "$healthy" 'torch==2.9.1+cu130')
run cuda-triage explain - <<<"$ticket"
clean=$(grep -v '^  line' <<<"$out")
for edit in 's/$/\r/' 's/^/    /' 's/^/> /' G; do
    run cuda-triage explain - < <(sed "$edit" <<<"$ticket")
    expect_equal "$(grep -v '^  line' <<<"$out")" "$clean"
done
run cuda-triage --json --replay - <<<"$ticket"
expect_status 1
expect_json '[.findings[] | select(.severity == "error") | .id]' '["package-too-new"]'

# Such text never gives an all-clear.
run cuda-triage --replay - <<<"$healthy"
expect_status 3
expect_out 'nvidia-smi -q'

no_code=$(traceback 'RuntimeError: CUDA error: no kernel image is available for execution on the device')
reads 'no-kernel-image 209' "$no_code" "$(collect_env 2.6.0+cu124 12.4 True 'NVIDIA GeForce RTX 5090' 575.57.08)"
expect_out cu128
reads 'no-kernel-image 209' 'A New Card with CUDA capability sm_120 is not compatible with the current PyTorch installation.' 'torch==2.6.0+cu124'

reads package-cpu-only "$(collect_env 2.6.0+cpu None False "$h100" 550.54.15)"
reads driver-not-installed "$(collect_env 2.6.0+cu124 12.4 False 'Could not collect' 'Could not collect')"
reads package-conflict 'onnxruntime==1.20.1' 'onnxruntime-gpu==1.20.1'
reads 209 'solver.cu:40: no kernel image is available for execution on the device' 'Device 0: "Tesla T4"' \
    '  CUDA Capability Major/Minor version number:    7.5'
expect_out -arch=sm_75

# Two machines are not one, and a machine without an NVIDIA GPU needs no build for CUDA.
reads 209 "$no_code" "$(table 575.57.08 12.9 'NVIDIA GeForce RTX 5090')" "$(table 575.57.08 12.9 'NVIDIA GeForce RTX 4090')"
expect_no_out ARCH_LIST=8.9
reads '' "$(collect_env 2.6.0+xpu None False 'No CUDA' 'No CUDA')"
reads '' "$healthy" 'On the large node I use CUDA_VISIBLE_DEVICES=4,5'
reads package-cpu-only "$(table 576.02 12.9 'NVIDIA GeForce RTX 5070' | sed 's/Persistence-M/Driver-Model/')" 'torch==2.6.0+cpu'
expect_out cu128

# What does not bear on the failure is left out, and a command that installs a package is no list.
reads 2 "$(traceback 'RuntimeError: CUDA error: out of memory')" 'onnxruntime==1.20.1' 'onnxruntime-gpu==1.20.1'
reads '' "$healthy" '$ pip install torch==2.9.1+cu130'

# It asks for the one fact that would decide it.
reads 209 'solver.cu:40: no kernel image is available for execution on the device'
expect_out 'also paste the driver and the GPU: nvidia-smi'
reads 35 'File "/env/lib/python3.11/site-packages/torch/cuda/__init__.py"' "$too_old" "$healthy"
expect_out "also paste PyTorch's build"
finish
