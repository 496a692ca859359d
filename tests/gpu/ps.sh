#!/bin/bash
# cuda-triage ps and run --stall on real jobs that are stuck, are slow, or only look so.
# shellcheck source=tests/gpu/cases.sh
. "${top_srcdir:?}/tests/gpu/cases.sh"
has_module torch || exit 77
stuck=$top_srcdir/tests/gpu/stuck.py port=29700
export OMP_NUM_THREADS=1 TORCH_NCCL_ASYNC_ERROR_HANDLING=0
declare -A pids rank_counts

# launch WHAT [RANKS [WORLD-SIZE]]: each job has a directory, a port and a RAS of its own.
launch() {
    local rank variables=()
    mkdir "$1"
    rank_counts[$1]=${2:-1} port=$((port + 2))
    for ((rank = 0; rank < ${2:-1}; rank++)); do
        [[ $# == 1 ]] || variables=("RANK=$rank" "WORLD_SIZE=${3:-$2}" "LOCAL_WORLD_SIZE=$2" MASTER_ADDR=127.0.0.1 "MASTER_PORT=$port")
        env -C "$1" "${variables[@]}" NCCL_RAS_ADDR=127.0.0.1:$((port + 1)) python3 "$stuck" "$1" >"$results/ps-$1-$rank.log" 2>&1 &
        pids[$1]+="$! "
    done
}

# look 'WHAT|TEXT...'...: lets these jobs go, and looks at them side by side.
look() {
    local case name lookers=() texts text
    for case; do
        name=${case%%|*}
        for _ in {1..900}; do [[ ! ${rank_counts[$name]:-} || $(grep -cs "" "$name/ready") == "${rank_counts[$name]}" ]] || sleep 0.1; done
    done
    for case; do [[ ! -d ${case%%|*} ]] || touch "${case%%|*}/go"; done
    sleep 2
    for case; do
        name=${case%%|*}
        cuda-triage ps --capture="$results/ps-$name.json" "${pids[$name]%% *}" >"$results/ps-$name.out" 2>&1 &
        lookers+=($!)
    done
    wait "${lookers[@]}"
    cuda-triage ps --time=1 >"$results/ps-all-$name.out"
    for case; do
        IFS='|' read -ra texts <<<"$case"
        last_command=${texts[0]} out=$(<"$results/ps-${texts[0]}.out") err=''
        for text in "${texts[@]:1}"; do expect_out "$text"; done
        [[ $case == *error* || $case == *warning* ]] || expect 'no alarm' lacks "$(grep -E '^(error|warning)' <<<"$out")" :
        expect 'it is listed with all jobs' grep -qE "^ +[0-9]+ +${pids[${texts[0]}]%% *} " "$results/ps-all-$name.out"
        # shellcheck disable=SC2046,SC2086 # They are numbers.
        kill -KILL $(pgrep -P "${pids[${texts[0]}]%% *}") ${pids[${texts[0]}]} && wait ${pids[${texts[0]}]}
    done 2>/dev/null
}

for name in skip late stop die save sound; do launch "ranks-$name" 2; done
launch rendezvous 1 2
for name in kernel queue file-lock loader slow-loader few-cores long-wait training compile checkpoint; do launch $name; done

look 'queue|warning|[waits-for-lock]' 'file-lock|warning|[waits-for-lock]|holds the lock' 'loader|warning|[loader-stuck]|__getitem__' \
    'rendezvous|warning|[rendezvous-stuck]' 'ranks-late|error|[rank-not-joined]|sleeps in save_checkpoint' \
    'slow-loader|warning|[starved-by-input]' 'few-cores|warning|[starved-by-cpu]' 'compile|note|[compiling]' 'checkpoint|note|saves or loads'

"$failing" spin &
pids[plain-kernel]=$!
start stalled '124|[kernel-does-not-end]|wait_for_flag|no progress for 3 seconds' --stall=3s "$failing" spin
look 'ranks-skip|error|rank 1 has not joined the all_reduce that rank 0 waits in|waits in all_reduce (stuck.py:|sleeps in save_checkpoint' \
    'ranks-stop|error|[process-stopped]|rank 1' 'ranks-die|error|[rank-gone]|rank 1' 'ranks-save|note|[waits-for-busy-rank]' \
    'kernel|warning|[kernel-does-not-end]|no progress was seen in 3 s' 'plain-kernel|warning|[kernel-does-not-end]|waits for the GPU'

"$failing" short-spins &
pids[short-kernels]=$!
start quiet 0 --stall=2s "$failing" short-spins
look 'short-kernels|is working' 'ranks-sound|GPU'

cuda-triage run --summary "$failing" short-spins 2>"$results/ps-summary.out" &
jobs+=($!)
# The training's memory traffic must not pass for progress of a stuck kernel on the same GPU.
touch training/go
"$failing" spin &
pids[hidden-kernel]=$!
look 'hidden-kernel|other processes use its GPU too|No verdict'
wait "${jobs[@]}"
look 'training|is working'
look 'long-wait|is working'
for name in "${names[@]}"; do check "$name"; done
out=$(<"$results/ps-summary.out")
expect_out '█'
expect_out ' Wh, or '
finish
