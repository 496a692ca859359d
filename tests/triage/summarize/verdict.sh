#!/bin/bash
# cuda-triage summarize: lost results are no pass, and --strict passes only a flawless sweep.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/summarize/stage.sh
. "$top_srcdir/tests/triage/summarize/stage.sh"
require jq
cd "$scratch" || exit

stage_nodes 1 3 gpus=2 >checks
for node in 1 2 3; do stage_run gpu$node 0 2900 && stage_run gpu$node 1 2900; done >runs
stage_nodes 4 4 gpus=2 >fourth
: >empty

# gives STATUS OBJECTION <INPUT: with --strict, any objection is status 1.
gives() {
    cat >input
    run cuda-triage summarize input "${@:3}"
    expect_status "$1"
    [[ $1 != 3 ]] || expect_out "no verdict: $2"
    run cuda-triage summarize --strict input "${@:3}"
    expect_status $((${#2} > 0))
    [[ -z $2 ]] || expect_out "no pass: $2"
}

gives 0 '' <checks
gives 0 '' runs <checks
gives 0 '' <runs
gives 0 '' < <(cat checks && printf '%s\n' 'Welcome {' '{"note":"other JSON"}' \
    'srun: error: gpu1: task 0: Exited with exit code 1' '{"schema":1,"tool":"cuda-devinfo"}')

cut='a report is cut or garbled'
gives 3 "$cut" < <(cat checks && head -c 4 fourth)
gives 3 "$cut" < <(head -c 900 fourth && echo && cat checks)
gives 3 "$cut" < <(cat checks && tail -c 900 fourth)
gives 3 "$cut" < <(cat checks fourth | jq . | head -n-20)
gives 3 "$cut" < <(cat checks && jq -Sc . fourth | head -c 200)
gives 3 "$cut" < <(cat fourth checks | as_srun_delivers 4 | sed 1d)
gives 3 "$cut" < <(cat checks && jq -c 'del(.status)' fourth)
gives 3 'a report is of a newer schema' < <(cat checks && jq -c '.schema = 2' fourth)
gives 3 'empty has no report' empty <checks

for message in 'srun: error: gpu2: task 1: Killed' 'clush: gpu2: exited with exit code 137' \
    'gpu2: bash: line 1: 4242 Segmentation fault      cuda-vecadd --all --json'; do
    gives 3 'a command was killed' < <(cat checks && echo "$message")
done

# cuda-vecadd was killed before its first card, before its last, and on every node alike.
lacks='a node lacks results'
gives 3 "$lacks" checks < <(grep -v gpu2 runs)
gives 3 "$lacks" < <(sed '$d' runs)
gives 3 "$lacks" < <(jq -c '.device_count = 3' runs)
gives 3 "$lacks" runs < <(stage_nodes 1 3 gpus=4)
run cuda-triage summarize --json checks <(sed '3d' runs)
expect_json '[.status, .strict, .nodes.ok.hostlist, .nodes.partial.hostlist, .gaps]' \
    '["unknown",false,"gpu[1,3]","gpu2",[{"lacks":"cuda-vecadd","count":1,"hostlist":"gpu2"}]]'
gives 3 "$lacks" checks < <(jq -c '.tool = "cuda-triage burn"' checks | sed 1d)
# One card on each node is what cuda-vecadd does without --all.
gives 0 '' checks < <(sed -n '1~2p' runs)

gives 0 "$lacks" runs < <(sed 1d checks)
gives 0 "$lacks" checks < <(jq -c '.passive = true | .gpus[].verified = false' fourth)
gives 0 "$lacks" checks < <(jq -c '.gpus[1].verified = false' fourth)
gives 0 "$lacks" < <(jq -c '.gpus[].verified = false' checks)
gives 0 '' < <(jq -c '.passive = true | .gpus[].verified = false' checks)
gives 0 'a node has a warning' checks < <(stage_nodes 4 4 gpus=2 cause=gpu-throttled severity=warning)
unread="a node's kernel log was not read"
gives 0 '' checks < <(jq -c '.coverage.kernel_log = "observed"' fourth)
gives 0 "$unread" checks < <(jq -c '.layers += [{name: "kernel log", state: "not checked"}]' fourth)
gives 0 "$unread" checks < <(jq -c '.coverage.kernel_log = "refused"' fourth)
expect_out 'kernel log on gpu4'
gives 0 'some nodes differ from the rest' checks < <(stage_nodes 4 4 gpus=1)
gives 0 'a card is slow' < <(sed '$d' runs && stage_run gpu3 1 900)

# A failure outranks a loss.
run cuda-triage summarize --json empty <(stage_nodes 1 1 cause=ecc-error)
expect_status 1
expect_json '[.status, .empty_inputs, .objections]' '["error",["empty"],["empty has no report"]]'
finish
