#!/bin/bash
# cuda-triage run beside a job that falls silent: --stall, the notice, the end, and --summary.
# shellcheck disable=SC2016 # The inner shells expand these.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/ps/stage.sh
. "$top_srcdir/tests/triage/ps/stage.sh"

declare -A started
# begin NAME COMMAND...: the cases run side by side, since each mostly waits.
begin() {
    STANDIN_USERS=$scratch/$1.users "${@:2}" >"$1.out" 2>"$1.err" </dev/null &
    started[$1]=$!
}
result() {
    wait "${started[$1]}"
    status=$? last_command=$1 out=$(<"$1.out") err=$(<"$1.err")
}

two_ranks='for rank in 0 1; do RANK=$rank WORLD_SIZE=2 "$@" & done; wait'
begin stalled cuda-triage run --stall=3s --capture=stalled.json -- bash -c "$two_ranks" - "$python" "$job" reduce save_checkpoint
begin ticking timeout 8 cuda-triage run --stall=2s -- "$python" "$job" tick
begin computing timeout 8 cuda-triage run --stall=2s -- "$python" "$job" compute
begin scripted timeout 8 cuda-triage run --stall=2s -- bash -c 'while :; do /bin/true; done'
begin remote timeout 8 cuda-triage run --stall=2s -- bash -c 'cp /bin/sleep srun; ./srun 600'
begin told timeout 180 cuda-triage run -- bash -c "$two_ranks" - "$python" "$job" reduce save_checkpoint
begin noticed timeout 52 cuda-triage run --stall=24s -- bash -c "$two_ranks" - "$python" "$job" reduce save_checkpoint
begin ended timeout 27 cuda-triage run --json -- env RANK=0 WORLD_SIZE=1 "$python" "$job" take_from_queue
begin unrelated timeout 22 cuda-triage run -- sleep 600
begin summary env CUDA_VISIBLE_DEVICES=0,1 cuda-triage run --summary --capture=summary.json -- bash -c 'echo "0 $$ 10 5" >"$STANDIN_USERS"; sleep 21'
begin busy cuda-triage run --summary --json -- bash -c 'echo "1 $$ 95 50" >"$STANDIN_USERS"; sleep 3; exit 7'
if strace -o /dev/null true 2>/dev/null; then
    begin delayed strace -o /dev/null -e trace=readlink -e inject=readlink:delay_enter=3000000:when=40 \
        cuda-triage run --stall=2s -- sleep 45
else
    echo 'SKIP: a delay in cuda-triage itself, which needs strace'
fi

result stalled
expect_status 124
expect_err '[rank-not-joined]'
expect_err 'sleeps in save_checkpoint'
expect_err 'ended, since it made no progress for 3 seconds'
expect 'the replay says the same' contains "$err" "$(cuda-triage --replay stalled.json)"
for pid in $(jq -r '.facts | to_entries[] | select(.key | test("^ps.process.[0-9]+.pid$")).value' stalled.json); do
    expect 'no process is left' test "$(cut -d' ' -f3 "/proc/$pid/stat" 2>/dev/null || echo Z)" = Z
done

for name in ticking computing scripted remote unrelated; do
    result $name
    expect_equal "$err" ''
done

result busy
expect_status 7
out=$err
expect_json '[.findings[] | select(.severity != "note")] + [.use.gpus[] | .index, .used, .mean_busy > 70, .joules > 100]' '[1,true,true,true]'
result summary
expect_status 0
expect_err '▁▁▁▁▁▁▁▁| '
expect_err ' Wh, or '
expect_err 'did not use GPU 1 [gpu-unused]'
expect_err '[gpu-underused]'
expect 'the replay says the same' contains "$err" "$(cuda-triage --replay summary.json)"

# The notice makes the command's log grow, which must not start the count again.
result noticed
expect_err 'ended, since it made no progress for 24 seconds'

result ended
out=$err
expect_json '[.tool, .findings[0].id, .jobs[0].processes[0].waits_for]' '["cuda-triage run","waits-for-lock","lock"]'
# One slow look, as on a loaded node, must not put off the next ones.
if [[ ${started[delayed]:-} ]]; then
    result delayed
    expect_status 124
fi
# A loaded machine may put off the notice. One more look follows it, and must not repeat it.
while kill -0 "${started[told]}" && ! grep -q 'is stuck' told.err; do sleep 0.2; done
sleep 17
kill "${started[told]}"
result told
expect_equal "$(grep -c 'is stuck: rank 1 has not joined' <<<"$err")" 1
expect_equal "$(grep -c 'was stuck: rank 1 has not joined' <<<"$err")" 1
finish
