#!/bin/bash
# cuda-triage live, with a stand-in driver.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require jq
[ ! -e /proc/driver/nvidia ] || skip 'a real driver would mix with the stand-in'
ln -s "$top_builddir/tests/standin/.libs/driver.so" "$scratch/libcuda.so.1"
ln -s libcuda.so.1 "$scratch/libcuda.so"
ln -s libcuda.so.1 "$scratch/libnvidia-ml.so.1"
export LD_LIBRARY_PATH=$scratch STANDIN_GPUS=3 STANDIN_CALLS=$scratch/calls
unset CUDA_VISIBLE_DEVICES SLURM_JOB_ID

# gives FAULT STATUS FINDINGS [OPTION...]: live, and the same again from the capture.
gives() {
    : >"$STANDIN_CALLS"
    run env STANDIN_FAULT="$1" cuda-triage --json --capture "$scratch/capture" "${@:4}"
    expect_status "$2"
    expect_json '[.findings[] | select(.severity != "note") | .severity + " " + .id] | unique | join(", ")' "$3"
    expect_equal "$(cuda-triage --json --replay "$scratch/capture")" "$out"
}

long=$(printf 'é%.0s' {1..5000})
CUDA_HOME=$long gives none 0 '' --passive
expect_equal "$(jq -r '.facts["env.CUDA_HOME"]' "$scratch/capture")" "$long"
SECRET_TOKEN=hunter2 gives none 0 ''
expect_json '[.status, [.gpus[].verified]]' '["ok",[true,true,true]]'
expect 'a capture holds only listed variables' lacks "$(<"$scratch/capture")" hunter2
gives none 0 '' --passive
expect 'passive never calls cuInit' test ! -s "$STANDIN_CALLS"
SLURM_JOB_ID=7 gives none 1 'error job-without-gpu'
expect 'a job without a GPU gets no context' lacks "$(<"$STANDIN_CALLS")" context
gives none 1 'error gpu-count-wrong' --expect-gpus=4
gives mig 0 ''
expect_json '[.gpus[].verified]' '[true,true,true]'
gives mig-empty 1 'error mig-without-instance'
gives wrong 1 'error gpu-wrong-result'
gives fault 1 'error gpu-wrong-result'
gives first-faults 1 'error gpu-wrong-result'
expect_json '[.gpus[] | select(.verified) | .pci_address] | sort' '["0000:3c:00.0","0000:3d:00.0"]'
gives crash 1 'error driver-crashed'
gives ecc 1 'error ecc-error' --passive
expect_out '0000:3d:00.0 has a memory error'
gives reset 1 'error gpu-needs-reset'
gives hot 0 'warning gpu-throttled'
gives narrow 0 'warning pcie-link-narrow'
gives no-jit 0 'warning jit-missing'
gives full 1 'error gpu-memory-full'
gives busy 1 'error gpu-exclusive-busy'
expect_out 'process 1 '
gives busy 0 'warning gpu-unverified' --node
! reads_kernel_log 'a strict check' || gives busy 1 'error gpu-unverified' --node --strict
STANDIN_GPUS=8 gives slow 3 '' --timeout=2
gives nvml-hang 3 '' --timeout=2
gives hang 3 '' --timeout=2
gives hang 1 'error driver-hung' --timeout=18
expect 'the hung worker is gone' test ! -e "/proc/$(cut -d' ' -f2 "$STANDIN_CALLS")"

run cuda-triage
expect_out 'ran a kernel correctly on 3 GPUs'
expect_no_out $'\e'
for fault in none:0 hot:1 ecc:2; do
    run env STANDIN_FAULT=${fault%:*} cuda-triage --format=nagios
    expect_status ${fault#*:}
done

echo old >"$scratch/metrics"
ln "$scratch/metrics" "$scratch/reader"
run cuda-triage --format=prometheus --output "$scratch/metrics"
expect 'the file was replaced, not rewritten' test "$(<"$scratch/reader")" = old
expect 'it holds the metrics' grep -q '^cuvet_status 0' "$scratch/metrics"
run cuda-triage --capture "$scratch/none/capture"
expect_status 3
expect_out 'All clear'
expect_err 'No such file or directory'
finish
