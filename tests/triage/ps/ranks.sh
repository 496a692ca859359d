#!/bin/bash
# What cuda-triage ps says of ranks that wait for each other. RAS is a stand-in, with staged replies.
# shellcheck source=tests/cluster/servers.sh
. "${top_srcdir:?}/tests/cluster/servers.sh"
# shellcheck source=tests/triage/ps/stage.sh
. "$top_srcdir/tests/triage/ps/stage.sh"

start_ranks reduce reduce save_checkpoint reduce
finds 1 'error rank-not-joined' "${pids[0]}"
expect_out 'rank 2 has not joined the collective that ranks 0-1, 3 wait in'
expect_out "waits in all_reduce (job.py:$(line_of reduce))"
expect_equal "$(grep -c '^      all_reduce (torch/' <<<"$out")" 1
kill -STOP "${pids[1]}"
finds 1 'error process-stopped' "${pids[0]}"
kill -KILL "${pids[1]}" && wait "${pids[1]}" 2>/dev/null
finds 1 'error rank-gone' "${pids[0]}"
expect_out 'rank 1 has ended'

start_ranks reduce compute
finds 0 'note waits-for-busy-rank' "${pids[0]}"
start_ranks reduce barrier
finds 0 'warning rank-not-joined' "${pids[0]}"
expect_out 'in different places'
ranks=16 start_ranks reduce reduce
finds 0 'warning collective-stuck' "${pids[0]}"
expect_out 'every rank on this node'
ranks=4 start_ranks meet meet
finds 0 'warning rendezvous-stuck' "${pids[0]}"
expect_out '2 of its 4 ranks'
expect_out 'nothing has answered at MASTER_ADDR and MASTER_PORT, localhost:29500'

# replies COUNT...: as NCCL does from 2.28.7, with each rank's count of all-reduces.
replies() {
    local rank=0 count ranks=()
    for count; do
        ranks+=("{\"rank\": $rank, \"host\": \"10.0.0.1\", \"pid\": PID$rank, \"collective_counts\": {\"Broadcast\": 0, \"AllReduce\": $count}}")
        rank=$((rank + 1))
    done
    printf 'SERVER PROTOCOL 2\nOK\nOK\n{"communicators": [{"ranks": [%s], "missing_ranks": []}]}\n' "$(IFS=, && echo "${ranks[*]}")" >ras.txt
}

replies 4 3
RAS_RANK=0 start_ranks wait_for_gpu save_checkpoint
on_gpus '100 0' '0 0'
finds 1 'error rank-not-joined'
expect_out 'rank 1 has not joined the all_reduce that rank 0 waits in'
expect_out "waits in all_reduce (job.py:$(line_of wait_for_gpu))"
expect_out 'NCCL counts 3 of all_reduce in rank 1, and 4'
# Another job's work on rank 0's GPU hides whether rank 0 computes.
beside_a_stranger() {
    run cuda-triage ps --replay <(jq '.facts += {"ps.gpu.0.memory-busy": "30", "ps.gpu.0.process.0.busy": "60",
        "ps.gpu.0.process.1.pid": "1", "ps.gpu.0.process.1.busy": "40"} + '"${1:-{\}}" capture)
}
beside_a_stranger
expect_out 'other processes use its GPU too'
expect_no_out '[rank-not-joined]'
beside_a_stranger '{"ps.job.0.ras-missing": "7 99 10.0.0.2 AllReduce 0 0"}'
expect_status 1
expect_out '[rank-gone]'
replies 4 4
finds 0 'warning kernel-does-not-end'
replies 1POLL 1POLL
finds 0 working

cat >ras.txt <<'END'
Errors
======

Warnings
========

#0-0 (27a079b828ff1a75) MISMATCH
  Communicator ranks have different AllGather operation counts
  Rank 0 has launched up to operation 9 -- GPU 0 managed by process PID0 on node 10.0.0.1
  Rank 1 has not launched any operations -- GPU 1 managed by process PID1 on node 10.0.0.1
END
finds 1 'error rank-not-joined'
expect_out 'the all_gather that rank 0 waits in'

# Another job's socket is not asked, not even one on the same port.
rm ras.asked
"$python" -c 'import socket, time; s = socket.create_server(("127.0.0.1", 28028), reuse_port=True); print(flush=True); time.sleep(600)' >listening &
stranger=$!
eventually test -s listening
finds 0 'warning rank-not-joined'
expect_out 'another process listens on port 28028'
expect 'RAS was not asked' test ! -e ras.asked
kill $stranger && wait $stranger 2>/dev/null

start_ranks wait_for_gpu compute
on_gpus '100 0' '90 40'
finds 0 'note waits-for-busy-rank'
beside_a_stranger
expect_out 'is working'

replies 1 1
RAS_RANK=0 start_ranks wait_for_gpu wait_for_gpu
on_gpus '100 0' '100 0'
finds 0 'warning first-collective-stuck'
sed -i 's/"missing_ranks": \[\]/"missing_ranks": [{"rank": 7, "host": "10.0.0.2", "pid": 99, "status": {"unresponsive": true}}]/' ras.txt
finds 1 'error rank-gone'
expect_out 'rank 7 (process 99 on 10.0.0.2)'
end_job
finish
