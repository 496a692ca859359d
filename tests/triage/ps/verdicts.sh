#!/bin/bash
# What cuda-triage ps says of a job of one process.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/ps/stage.sh
. "$top_srcdir/tests/triage/ps/stage.sh"

finds 0 ''
expect_out 'no process'
STANDIN_GPUS=0 finds 0 ''
expect_out 'No GPU and no process'

SLURM_JOB_ID=4211 start save_checkpoint
on_gpus '0 0'
finds 0 'warning no-progress'
expect 'its row' grep -qE "^ +0 +${pids[0]} +$(id -un) +4211 +- +1 GiB +0% +sleeps in save_checkpoint \(job.py:$(line_of save_checkpoint)\)$" <<<"$out"
expect_out 'no progress was seen in 1 s in job 4211'
expect_no_out 'is stuck'
run cuda-triage --replay <(jq '.facts["ps.earlier-ms"] = "600000"' capture)
expect_status 1
expect_out 'job 4211 is stuck'
run cuda-triage ps --json --replay capture
expect_json '[.tool, .status, .findings[0].subject.kind, (.jobs[0] | .slurm_job, .verdict, .processes[0].waits_for, .processes[0].gpus[0].index)]' \
    '["cuda-triage ps","warning","job","4211","no progress","sleep",0]'
finds 0 'warning no-progress' --job=4211
expect_no_out 'no process'
refuses 'job 4212 has no process here' cuda-triage ps --job=4212

# A thread that cannot be woken is staged in the capture.
for case in 'rpc_wait_bit_killable stuck-in-storage' 'os_acquire_rwlock_write stuck-in-driver'; do
    run cuda-triage ps --replay <(jq --arg channel "${case% *}" '.facts += {"ps.process.0.thread.0.state": "D", "ps.process.0.thread.0.channel": $channel}' capture)
    expect_out "[${case#* }]"
    expect_out "${case% *}"
done

kill -STOP "${pids[0]}"
finds 1 'error process-stopped'
expect_out "kill -CONT ${pids[0]}"
expect_equal "$(cut -d' ' -f3 "/proc/${pids[0]}/stat")" T

if [[ $EUID == 0 ]] && command -v setpriv >/dev/null; then
    start compute
    chmod 755 "$scratch" && cp "$(command -v cuda-triage)" ./triage
    run setpriv --reuid=65534 --regid=65534 --clear-groups env -u LD_LIBRARY_PATH ./triage ps --time=1 "${pids[0]}"
    expect_status 3
    expect_out "it is another user's"
    expect_no_out 'is working'
fi

start compute
finds 0 working "${pids[0]}"
on_gpus '90 40'
finds 0 working
expect_no_out 'The stacks'
finds 0 working --stacks
expect_out 'compute ('
on_gpus '0 0'
run cuda-triage ps --time=1 --capture=capture
for case in '0 note.*works-on-cpu' '900 warning.*starved-by-cpu'; do
    run cuda-triage ps --replay <(jq --arg ms "${case% *}" '.facts["ps.process.0.thread.0.queued-ms"] = $ms' capture)
    expect "${case#* }" grep -q "${case#* }" <<<"$out"
done
start tick
finds 0 working "${pids[0]}"

start take_from_queue
finds 0 'warning waits-for-lock' "${pids[0]}"
exec 8>lock && flock 8
start take_lock 8>&-
finds 0 'warning waits-for-lock' "${pids[0]}" 8>&-
expect_out "the file is $scratch/lock"
expect_out 'holds the lock'
start fill_pipe
finds 0 'warning waits-for-pipe' "${pids[0]}"
start load_nothing
finds 0 'warning loader-stuck' "${pids[0]}"
expect_out 'waits for a lock in take_from_queue'
start load_slowly
on_gpus '5 1'
run cuda-triage ps --time=1 --capture=capture
run cuda-triage ps --replay <(jq '.facts |= with_entries(select(.key | endswith("queued-ms") | not))' capture)
expect_out '[starved-by-input]'
start build
finds 0 'note compiling' "${pids[0]}"
expect_out 'compiles with cicc'
start serve
on_gpus '0 0'
finds 0 'note holds-idle-gpu'

# A wait for the GPU takes a whole core, and that is no progress.
start wait_for_gpu
on_gpus '100 0'
finds 0 'warning kernel-does-not-end'
expect_out "waits for the GPU in wait_for_gpu (job.py:$(line_of wait_for_gpu))"
run cuda-triage ps --replay <(jq '.facts |= with_entries(select(.key | test("native|moved") | not))' capture)
expect_out '[kernel-does-not-end]'
# NVML cannot say whose kernels use a shared GPU's memory or power. The figures are an H200's.
# shared OWN-SHARE OTHERS-SHARE MEMORY-BUSY WATTS [OWN-PID]
shared() {
    run cuda-triage ps --replay <(jq '$ARGS.positional as [$own, $others, $memory, $watts, $pid] | .facts += {
        "ps.gpu.0.process.0.pid": $pid, "ps.gpu.0.process.0.busy": $own, "ps.gpu.0.process.1.pid": "1",
        "ps.gpu.0.process.1.busy": $others, "ps.gpu.0.memory-busy": $memory, "ps.gpu.0.power-mw": ($watts + "000"),
        "ps.gpu.0.power-limit-mw": "700000"} | del(.facts["ps.gpu.1.answers"])' capture --args "${@:1:4}" "${5:-${pids[0]}}")
}
for figures in '53 47 38 252' '60 40 3 358' '20 80 0 468' '0 100 5 485' '55 0 30 252' '53 47 38 252 2'; do
    # shellcheck disable=SC2086 # They are numbers.
    shared $figures
    expect_no_out 'is working'
    expect_out 'other processes use its GPU too'
    expect_no_out '[kernel-does-not-end]'
done
shared 53 47 0 125
expect_out '[kernel-does-not-end]'
shared 100 0 7 618
expect_out 'is working'
on_gpus '100 35'
finds 0 working

for case in '600000 warning kernel-does-not-end' '200 working'; do
    end_job
    ./waiter "${case%% *}" &
    pids=($!)
    on_gpus '100 0'
    finds 0 "${case#* }"
    expect_out 'waits for the GPU in solve'
done
STANDIN_FAULT=ecc finds 1 'error ecc-error working'
end_job

refuses 'there is no process 4194304' cuda-triage ps 4194304
refuses 'a process id' cuda-triage ps train.py
refuses '--time' cuda-triage ps --time=2h
refuses 'not a capture of running jobs' cuda-triage ps --replay "$top_srcdir/tests/lib/diagnose/machines/healthy.healthy.json"
finish
