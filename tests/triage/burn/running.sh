#!/bin/bash
# Which GPUs a burn takes, and how it ends: on time, at a hang, in the heat and at Ctrl-C.
# shellcheck source=tests/triage/burn/stage.sh
. "${top_srcdir:?}/tests/triage/burn/stage.sh"

# Whatever a burn starts inherits this variable.
export STARTED_BY_TEST=$scratch
burn_processes() {
    grep -lsaF "STARTED_BY_TEST=$scratch" /proc/[0-9]*/environ | sed 's/environ$/cmdline/' |
        xargs -r grep -lsa observe-bur[n]
}
expect_nothing_running() { expect 'no worker is left' test -z "$(burn_processes)"; }
expect_uuids() { expect_json '[.burn.gpus[].uuid[:6]] | join(" ")' "$1"; }

for use in 'busy:process 1 ' 'hidden-user:other processes hold 2'; do
    burns "${use%:*}" 3 '' --only=links
    expect_results 'passed incomplete'
    expect_out "${use#*:}"
    expect 'a GPU in use gets no context' lacks "$(<"$STANDIN_CALLS")" 'context on 1'
done
burns busy 0 '' --only=links --force
expect_json '[.burn.gpus[].comparable]' '[true,false]'

STANDIN_GPUS=3 CUDA_VISIBLE_DEVICES=2,0 burns none 0 '' --only=links
expect_uuids 'GPU-00 GPU-02'
expect 'a hidden GPU gets no context' lacks "$(<"$STANDIN_CALLS")" 'context on 1'
burns mig 0 ''
expect_uuids 'GPU-00 MIG-8 MIG-9'
expect_results 'passed passed passed'
expect_json '.burn.pairs' '[]'
CUDA_VISIBLE_DEVICES=MIG-9 burns mig 0 '' --only=memory
expect_uuids MIG-9
CUDA_VISIBLE_DEVICES=0 burns mig 0 '' --only=memory
expect_uuids GPU-00
run env CUDA_VISIBLE_DEVICES= cuda-triage burn
expect 'no GPU is no pass' test "$status" = 1 -o "$status" = 3
run cuda-triage burn --time=0.05 --only=links --expect-gpus=3
expect_status 1

# These three mostly wait, so they run at once.
for fault in hang peer-hang overheat; do
    only=compute time=0.05
    [[ $fault == peer-hang ]] && only=links
    [[ $fault == overheat ]] && only=memory time=3
    STANDIN_FAULT=$fault cuda-triage burn --only=$only --time=$time --timeout=6 --capture "$scratch/$fault" >/dev/null &
done
wait
expect_nothing_running
run cuda-triage burn --json --replay "$scratch/hang"
expect_findings 'error burn-gpu-failed 3c'
expect_results 'passed failed'
expect_out 'no answer for 6 s while testing'
run cuda-triage burn --json --replay "$scratch/peer-hang"
expect_findings 'error burn-gpu-failed 3c,3b'
run cuda-triage burn --json --replay "$scratch/overheat"
expect_findings 'error burn-overheated 3c'
expect_results 'passed failed'
expect_json '.burn | [.elapsed_ms >= 3000, (.gpus[1].untested | length)]' '[true,1]'

# A terminal sends Ctrl-C to the whole process group, and Slurm sends its SIGTERM likewise.
set -m
for signal in INT TERM; do
    : >"$STANDIN_CALLS"
    STANDIN_GPUS=1 env --default-signal=INT cuda-triage burn --time=1h --strict --json --output "$scratch/report" &
    until [[ -s $STANDIN_CALLS ]] || ! kill -0 $!; do sleep 0.1; done
    sleep 1
    kill -$signal -- -$!
    wait $!
    expect_equal $? 3
    expect_nothing_running
    run cat "$scratch/report"
    expect_json '[.status, .burn.interrupted, .burn.gpus[0].result]' '["unknown",true,"incomplete"]'
    expect_json '.burn.gpus[0].units.upload.passes > 0' true
    ! reads_kernel_log 'a strict burn without findings' || expect_findings ''
done
set +m

run cuda-triage burn --time=0.05 --only=links
expect_equal "$err" ''
expect_out 'Passed: '
if command -v script >/dev/null; then
    run env TERM=xterm script -qec 'cuda-triage burn --time=1 --only=links' /dev/null </dev/null
    expect_out ' of 1 s, 60 C, 796 W, no wrong result: '
fi
finish
