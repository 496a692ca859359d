#!/bin/bash
# cuda-triage burn on real GPUs, which must be idle: no false alarm, and no flipped bit missed.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/burn/flips.sh
. "$top_srcdir/tests/triage/burn/flips.sh"
require_gpu

for _ in {1..10}; do
    run cuda-triage burn --time=3 --capture "$scratch/capture"
    contains "$out" 'was skipped' && skip 'others are using a GPU'
    expect_status 0
    expect_out 'Passed: '
    expect_no_out 'warning: '
done

flips_are_caught "$(sed -n 's/.*"libcuda.file": *"\([^"]*\)".*/\1/p' "$scratch/capture")"

run timeout --preserve-status -s INT 4 cuda-triage burn --time=1h --only=memory,compute
expect_status 3
expect_out 'No verdict: the burn was interrupted'
run cuda-triage burn --time=0.05 --only=links
expect 'nothing was left on the GPU' test "$status" = 0
finish
