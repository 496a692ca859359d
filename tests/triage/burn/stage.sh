# shellcheck shell=bash
# Puts the stand-in driver in place of the real one, for the tests of cuda-triage burn.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require jq
[ ! -e /proc/driver/nvidia ] || skip 'a real driver would mix with the stand-in'
standin=$top_builddir/tests/triage/burn/.libs/standin.so
ln -s "$standin" "$scratch/libcuda.so.1"
ln -s "$standin" "$scratch/libcuda.so"
ln -s "$standin" "$scratch/libnvidia-ml.so.1"
export LD_LIBRARY_PATH=$scratch STANDIN_GPUS=2 STANDIN_CALLS=$scratch/calls
unset CUDA_VISIBLE_DEVICES SLURM_JOB_ID

# expect_findings LIST: each error and warning, with the PCI buses of its subject.
expect_findings() {
    expect_json '[.findings[] | select(.severity != "note") |
        [.severity, .id, (.subject.name // "" | gsub("0000:|:00.0"; ""))] | join(" ")] | join(", ")' "$1"
}

expect_results() { expect_json '[.burn.gpus[].result] | join(" ")' "$1"; }

# burns FAULT STATUS FINDINGS [OPTION...]: live, and the same again from $scratch/FAULT.
burns() {
    : >"$STANDIN_CALLS"
    run env STANDIN_FAULT="$1" cuda-triage burn --time=0.05 --json --capture "$scratch/$1" "${@:4}"
    expect_status "$2"
    expect_findings "$3"
    expect_equal "$(cuda-triage burn --json --replay "$scratch/$1")" "$out"
}
