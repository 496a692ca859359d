#!/bin/bash
# cuda-triage run tells the kinds of memory shortage apart, and warns of what a program ignored.
# shellcheck disable=SC2016 # The inner shells expand these.
# shellcheck source=tests/triage/run/verdicts.sh
. "${top_srcdir:?}/tests/triage/run/verdicts.sh"

# runs_out REQUEST FREE PROCESS TENSORS SPARE [MORE]: PyTorch's message, on a GPU of 80 GiB.
runs_out() {
    gives 1 'error gpu-memory-full' "raise 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate $1 GiB. GPU 0 has a total capacity of 80.00 GiB of which $2 GiB is free. Including non-PyTorch memory, this process has $3 GiB memory in use. ${6:-}Of the allocated memory $4 GiB is allocated by PyTorch, and $5 GiB is reserved by PyTorch but unallocated.'"
}
runs_out 200.00 79.00 1.00 0.10 0.01
expect_err "larger than the GPU's total memory"
runs_out 8.00 2.00 78.00 50.00 27.00
expect_err expandable_segments
runs_out 4.00 79.00 1.00 0.10 0.01 '1.60 GiB allowed; '
expect_err 'reached its own limit'
runs_out 30.00 19.00 61.00 0.10 0.01
expect_err XLA_PYTHON_CLIENT_PREALLOCATE
STANDIN_FAULT=full runs_out 30.00 19.00 1.00 0.10 0.01
expect_err 'Wait for the processes that hold the memory'
jq '.facts["nvml.gpu.0.free-memory"] = .facts["nvml.gpu.0.total-memory"] | .facts["message.0.rank"] = "1"' capture >gone
run cuda-triage --replay gone
expect_out 'ranks share one GPU'
runs_out 2.00 1.00 79.00 77.00 0.50
expect_err 'own tensors take 77 GiB'
jq '.facts += {"run.shortage.steps": "60", "run.shortage.grown": "70000000000", "run.shortage.seconds": "90"}' capture >grown
run cuda-triage --replay grown
expect_out 'grew step by step'
gives 1 'error host-memory-full' 'refuse 2 cuMemHostAlloc; raise "RuntimeError: CUDA error: out of memory"'

# The variables are a rank's, though its launcher started CUDA first.
gives 1 'error program-failed' 'use_cuda; WORLD_SIZE=1 bash -c "use_cuda; use_log; echo Watchdog caught collective operation timeout"; exit 1'
expect_err 'a kernel did not finish'

# Status 0 stays, with one warning.
gives 0 'warning launch-refused' 'for _ in 1 2 3; do refuse 1 cuLaunchKernel "Block dimension (2048,1,1) exceeds the maximum"; done'
expect_err '(2048,1,1)'
expect_err 'its results may be wrong'
gives 0 'warning direction-swapped' 'refuse 1 cuMemcpyHtoD_v2 "Allocation not found"'
gives 0 'warning no-kernel-image' 'refuse 209 cuLibraryGetModule'
gives 0 '' 'refuse 1 cuLaunchKernel; echo "CUDA error: invalid argument; trying a smaller block"'
gives 0 '' 'refuse 1 cuMemHostGetFlags; refuse 201 cuCtxGetDevice_v2; refuse 1 cuPointerGetAttribute; refuse 209 cuModuleLoadData'

# The first failure is quoted, with its secrets masked. Another exception stays out of a capture.
lost='raise "RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.2]:4711" "[rank0]: "'
gives 1 'error program-failed' "(raise 'FileNotFoundError: https://me:hunter2@example.org/shard' '[rank1]: '); $lost"
expect_err 'rank 1 failed first, with FileNotFoundError'
expect 'no password is saved' lacks "$(<capture)" hunter2
gives 1 'error gpu-memory-full' '(raise "RuntimeError: CUDA error: out of memory"); raise "ValueError: cuda worker read dear diary"'
expect 'only what is quoted is saved' lacks "$(<capture)" 'dear diary'
finish
