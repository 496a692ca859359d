#!/bin/bash
# cuda-triage explain, as people type it and pipe logs into it.
# shellcheck source=tests/triage/explain/answers.sh
. "${top_srcdir:?}/tests/triage/explain/answers.sh"

explains 804 804
expect_out "error 804 (cudaErrorCompatNotSupportedOnDevice): forward compatibility"
expect_out CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE
expect_out reboot
explains 100 cudaErrorNoDevice
explains 100 " CUDAERRORNODEVICE "
explains 100 no device
explains 700 CUDA_ERROR_ILLEGAL_ADDRESS
expect_out "(cudaErrorIllegalAddress)"
explains 700 illegal memory access
explains 700 CUDA error: 700
explains 700 700 cudaErrorIllegalAddress
explains 209 "no kernel image is available"
explains 209 No Kernel $'Image\r'
explains 2 out of memory
explains 2 RuntimeError: CUDA out of memory. Tried to allocate 700 MiB - GPU 1
explains 1 "RuntimeError: invalid argument"
explains 0 0
explains "700 804 100" 700, 804 and cudaErrorNoDevice
explains "2 1 35" "out of memory" "invalid argument" 35
explains "804 209" 804 no kernel image
explains 700 cuda error 77
expect_out "error 77, before CUDA 10.1"
explains toolkit-not-on-path nvcc: command not found
explains driver-version-mismatch version mismatch
for spelling in "xid 79" XID79 Xid=79 "Xid: 79" 79 "NVRM: Xid (PCI:0000:3b:00): 79, pid=1"; do
    explains x79 "$spelling"
done
explains "x13 x31 700" xid 13 31 700
explains 13 13
explains "x79 13" xid 79 and error 13
explains 2 torch.cuda.OutOfMemoryError
explains nvml-failed Failed to initialize NVML
explains "209 x48" 48
explains 209 cuda error 48
explains "s20034 s12028" sxid 20034, 12028
explains s20034 SXID20034
explains "uvm-missing secure-boot" UVM-missing, '[secure-boot]'
expect_out "error 999"
expect_out mokutil
explains libcuda-stub libcuda stub
explains nccl-timeout nccl-timeout

for nothing in 12345 99999999999999999999 banana invalid cudaErrorBanana "cuda error" "command not found" \
    xid "xid 9999" "segmentation fault" ""; do
    explains "" "$nothing"
    expect "a complaint" test -n "$err"
done
explains 700 700 banana
expect_err '"banana"'
explains "" "$top_srcdir/LICENSE"
expect_err "found no CUDA error to explain in $top_srcdir/LICENSE"
refuses "Is a directory" cuda-triage explain "$top_srcdir"
refuses "name an error" cuda-triage explain
refuses "unknown" cuda-triage explain --nonsense
refuses "cannot read standard input" cuda-triage explain - <"$scratch"

while IFS='|' read -r expected line; do
    [[ $line ]] || continue
    explains "${expected#-}" - <<<"$line"
done < <(grep -v '^#' "$top_srcdir/tests/triage/explain/lines.txt")

printf '\xef\xbb\xbfstart\r\n 1%%|#\r 2%%|#\r\e[1;31mCUDA\e[0m \terror:\e[K out of\xc2\xa0memory\a\r\n%s\n%s\n%s' \
    "CUDA error 700" "CUDA error: out of memory" $'\xc2\x9b\xff cudaErrorNoDevice' >"$scratch/log"
explains "2 700 100" - <"$scratch/log"
expect_out "line 2    CUDA error: out of memory"
expect_out '\xc2\x9b\xff cudaErrorNoDevice'
expect_no_out $'\e'
explains 700 - < <(echo "CUDA error 700" | iconv -t UTF-16)

run cuda-triage explain --json - "xid 79 " "xid 9999" nvcc: not found <"$scratch/log"
expect_json '[.schema, .tool, .unknown]' '[1,"cuda-triage explain",["Xid 9999"]]'
expect_json '[.explanations[] | [.kind, .code, .line]]' \
    '[["cuda",2,2],["cuda",700,3],["cuda",100,5],["xid",79,null],["message",null,null]]'
expect_json '.explanations[1] | [.name, .driver_name, .sticky, .quote]' \
    '["cudaErrorIllegalAddress","CUDA_ERROR_ILLEGAL_ADDRESS",true,"CUDA error 700"]'
run cuda-triage explain --json banana
expect_status 1
expect_json '[.explanations, .unknown]' '[[],["banana"]]'

# advises TEXT LINE: the advice for the line holds the text.
advises() {
    run cuda-triage explain --json - <<<"$2"
    out=$(jq -r '.explanations[0] | .meaning, .usual_causes, .next_step' <<<"$out")
    expect_out "$1"
}

# Advice suits the program that spoke.
advises 'pip, uv or conda' 'RuntimeError: CUDA error: no kernel image is available for execution on the device'
expect_no_out rebuild
advises rebuild 'solver.cu:40: no kernel image is available for execution on the device'
advises shapes 'RuntimeError: CUDA error: invalid argument'
expect_no_out cuvet_
advises NCCL_NVLS_ENABLE=0 "n1:7:9 [0] transport/nvls.cc:157 NCCL WARN Cuda failure 1 'invalid argument'"
advises -ngl 'ggml_backend_cuda_buffer_type_alloc_buffer: cudaMalloc failed: out of memory'
advises labels 'Loss.cu:250: block: [0,0,0], thread: [3,0,0] Assertion '\''t >= 0 && t < n_classes'\'' failed.'
advises --shm-size 'NCCL error in: comm.cpp:10, unhandled system error, NCCL version 2.21.5'
advises 'smaller batch' 'NCCL error in: comm.cpp:10, unhandled cuda error, NCCL version 2.21.5'
expect_no_out --shm-size
advises 'no more ranks' 'NCCL error in: comm.cpp:10, invalid argument, NCCL version 2.4.8'
advises cupy-cuda12x 'ERROR: Failed building wheel for cupy'
expect_no_out PyTorch
advises TRITON_PTXAS_PATH 'RuntimeError: Triton Error [CUDA]: device kernel image is invalid'
advises NUMBA_ENABLE_CUDASIM 'numba.cuda.cudadrv.driver.CudaAPIError: [700] Call to cuMemcpyDtoH results in CUDA_ERROR_ILLEGAL_ADDRESS'
advises 'blown up' 'Error: an illegal memory access was encountered launching kernel kReduceForces'

# Where the line does not show the program, the log may, before it or after.
advises -ngl $'CUDA error: out of memory\n  current device: 0, in function alloc at ggml-cuda.cu:40'
advises 'blown up' $'GROMACS version: 2024.1\nCUDA error #700 (cudaErrorIllegalAddress)'
advises 'pip, uv or conda' $'what(): CUDA error: no kernel image is available\nframe #0: c10::Error::Error()'
advises NCCL_NVLS_ENABLE=0 $'ggml_cuda_init: found 2 CUDA devices\nNCCL WARN Cuda failure 1'

# Each server is told its own options, and each library what suits it.
advises --max-model-len $'File "vllm/worker.py", line 9\nRuntimeError: CUDA error: out of memory'
advises --mem-fraction-static $'File "sglang/srt/a.py", line 9\nRuntimeError: CUDA error: out of memory'
advises --lowvram $'File "ComfyUI/execution.py", line 9\ntorch.OutOfMemoryError: Allocation on device'
advises SDPA 'CUDA error (xformers/third_party/flash-attention/hopper/launch.h:188): invalid argument'
advises trtexec '[TRT] [E] 1: Error Code 1: Cuda Runtime (invalid argument)'
advises FORCE_BUILD 'ImportError: flash_attn_2_cuda.so: undefined symbol: _ZN3c104cuda9SetDeviceEi'
advises 'wsl --update' $'Linux-5.15-microsoft-standard-WSL2\nfailed call to cuInit: CUDA_ERROR_OUT_OF_MEMORY'
advises /proc/iomem 'NVRM: request_mem_region failed for 16M @ 0xf6000000. This can'

# And it uses the names and figures in the line.
advises 'cuSPARSE of CUDA 11' 'ImportError: libcusparse.so.11: cannot open shared object file'
expect_out nvidia-cusparse-cu11
advises 'sm_120 needs CUDA 12.8' "nvcc fatal   : Unsupported gpu architecture 'compute_120'"
advises 'sm_35 needs CUDA 11.8 or earlier' "nvcc fatal   : Value 'sm_35' is not defined for option 'gpu-architecture'"
advises arch=sm_90 "nvcc fatal   : Unsupported gpu architecture '90'"
advises pkg-config "twice.cu:(.text+0x14): undefined reference to \`cuvet_init'"
run cuda-triage explain 'torch.cuda.is_available() returns False'
expect_out no-gpu-available
advises g++-11 '#error -- unsupported GNU version! gcc versions later than 11 are not supported!'
advises 'needs 128 KiB' 'OutOfResources: out of resource: shared memory, Required: 131072, Hardware limit: 101376.'
advises 'utilization can be 0.24' 'Free memory on device (6.0/24.0 GiB) on startup is less than desired GPU memory utilization'
# out_of_memory REQUEST FREE PROCESS TENSORS SPARE
out_of_memory() {
    echo "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate $1. GPU 0 has a total capacity of" \
        "24.00 GiB of which $2 is free. Including non-PyTorch memory, this process has $3 memory in use." \
        "Of the allocated memory $4 is allocated by PyTorch, and $5 is reserved by PyTorch but unallocated."
}
advises 'One array of 96 GiB' "$(out_of_memory '96.00 GiB' '20.00 GiB' '4.00 GiB' '3.00 GiB' '2.00 MiB')"
advises 'About 19 GiB' "$(out_of_memory '2.00 GiB' '1.00 GiB' '4.00 GiB' '3.00 GiB' '2.00 MiB')"
advises expandable_segments "$(out_of_memory '2.00 GiB' '1.00 GiB' '23.00 GiB' '16.00 GiB' '6.50 GiB')"
advises 'own tensors take 22 GiB' "$(out_of_memory '2.00 GiB' '512 bytes' '23.90 GiB' '22.00 GiB' '90.00 MiB')"
advises --gpu-memory-utilization "File \"/env/site-packages/vllm/worker.py\", line 9"$'\n'"$(out_of_memory '2.00 GiB' '512 bytes' '23.90 GiB' '22.00 GiB' '90.00 MiB')"
advises 'own tensors take 9.5 GiB' 'CUDA out of memory. Tried to allocate 2.00 GiB (GPU 0; 11.00 GiB total capacity; 9.50 GiB already allocated; 300.00 MiB free; 9.75 GiB reserved in total by PyTorch)'

# A cause leads, whatever the log's order, and every GPU that it struck is named.
cat >"$scratch/dmesg" <<'END'
RuntimeError: CUDA error: unspecified launch failure
[  100.1] NVRM: Xid (PCI:0000:3b:00): 45, pid=7, name=python, Ch 00000008
[  100.2] NVRM: Xid (PCI:0000:3b:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x00000001)
[  200.2] NVRM: Xid (PCI:0000:5e:00): 79, GPU has fallen off the bus.
[  200.3] NVRM: GPU 0000:86:00.0: GPU has fallen off the bus.
[2700000.0] eth0: link up
END
explains "x149 x79 719 x45" "$scratch/dmesg"
expect_out "This likely follows from Xid 149"
expect_out "at the same time as Xid 149"
expect_no_out "needs no reset"
run cuda-triage explain --json "$scratch/dmesg"
expect_json '.explanations[1] | [.subjects, .count, .fault]' '[["0000:5e:00","0000:86:00"],2,"node"]'
expect_json '.explanations[0].when' '31 days before the log ends'
for format in '[%a %b %e %T %Y]' '%FT%T,000000+00:00' '%b %e %T host kernel:'; do
    explains x79 - <<<"$(LC_ALL=C date -d '-40 days -6 hours' "+$format") NVRM: Xid (PCI:0000:5e:00): 79, lost"
    expect_out "40 days ago"
done
explains x79 - <<<"$(date '+%F %T') NVRM: Xid (PCI:0000:5e:00): 79, lost"
expect_no_out "  when"

# TensorFlow's doubts at import count only if it never gets a GPU.
doubt='I cudart_stub.cc:28] Could not find cuda drivers on your machine, GPU will not be used.'
explains gpu-not-used - <<<"$doubt"
explains "" - <<<"$doubt"$'\nCreated device /job:localhost/replica:0/task:0/device:GPU:0 with 9000 MB memory'

# A failure that the program says it gets over is passed over, but not the same one much later.
excuse='A matching Triton is not available, some optimizations will not be enabled'
failure="ModuleNotFoundError: No module named 'triton'"
explains "" - <<<"$excuse"$'\nTraceback (most recent call last):\n'"$failure"
explains triton-missing - <<<"$excuse"$'\n'"$(seq 20)"$'\n'"$failure"
explains 700 - <<<"$excuse"$'\nCUDA error 700'

# gzip: several members, cut short, and with other data after it.
{ gzip <<<'CUDA error 700' && gzip <<<'CUDA error 804'; } >"$scratch/log.gz"
explains "700 804" - <"$scratch/log.gz"
expect_equal "$err" ""
explains "700 804" "$scratch/log.gz"
explains 700 - < <(head -c -20 "$scratch/log.gz")
expect_err "cut short"
explains "700 804" - < <(cat "$scratch/log.gz" "$top_srcdir/LICENSE")
expect_err damaged
explains 700 - < <({ head -c 3000000 /dev/zero && echo 'CUDA error 700'; } | gzip)

explains "" - <<<$'==============NVSMI LOG==============\n\nTimestamp : Sun Jan 11 09:52:01 2026\nDriver Version : 580.95.05'
expect_err "cuda-triage --replay"

run cuda-triage explain - < <(seq -f 'NVRM: Xid (PCI:0000:5e:00): %g, unknown' 1001 1300)
expect_err "over 256 different errors"

# One line of 40 MB, in less address space than that.
if natively 'a limit on memory'; then
    run bash -c 'ulimit -v 30000; cuda-triage explain -' \
        < <(head -c 40000000 /dev/zero | tr '\0' '#' && echo " CUDA error 804")
    expect_equal "$(topics)" 804
fi

# An answer comes while the log is still open.
coproc cuda-triage explain -
echo "CUDA error 700" >&"${COPROC[1]}"
read -r -t 60 first <&"${COPROC[0]}"
expect "an answer before the end" contains "$first" cudaErrorIllegalAddress

run bash -c 'cuda-triage explain 700 >/dev/full'
expect_status 3

# The numbers in a drain reason are no errors.
run cuda-triage explain --json 'gpu-count-wrong: 8 GPUs are expected, but the driver has 0 - also uvm-missing [cuvet]'
expect_json '[([.explanations[].id] | sort), .unknown]' '[["gpu-count-wrong","uvm-missing"],[]]'

run cuda-triage explain 'RuntimeError: DataLoader worker (pid(s) 123) exited unexpectedly'
expect_err 'only says that a worker failed'
run cuda-triage explain - <<<$'error: job 1 is stuck [rank-not-joined]\n  evidence  rank 1 sleeps'
expect_err 'already holds a diagnosis'
finish
