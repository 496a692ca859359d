#!/bin/bash
# cuda-triage summarize: the inventory, and what --driver makes of each node.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/summarize/stage.sh
. "$top_srcdir/tests/triage/summarize/stage.sh"
require jq
cd "$scratch" || exit

v100=(model='Tesla V100' pci_id=1db5 flavor=proprietary)
b200=(model='NVIDIA B200' pci_id=2901)
{
    stage_nodes 01 04
    stage_nodes 04 04
    stage_nodes 05 06 "${v100[@]}" gpus=4 driver=535.261.03
    stage_nodes 07 07 "${b200[@]}"
} >sweep

run cuda-triage summarize --driver=590 --expect-nodes='gpu[01-08]' sweep
expect_out '
inventory:
  driver    580.95.05, open, on gpu[01-04,07] (5)
  driver    535.261.03, proprietary, on gpu[05-06] (2)
  GPUs      8 x NVIDIA H100 80GB HBM3 on gpu[01-04] (4)
  GPUs      4 x Tesla V100 on gpu[05-06] (2)
  GPUs      8 x NVIDIA B200 on gpu07 (1)
'
expect_out '
driver 590:
  fails     gpu[05-06] (2): Tesla V100 needs the proprietary module of branch 580 or older
  not known gpu08 (1): no report from a check or a burn arrived
  fits      gpu07 (1): only with the open module
  fits      gpu[01-04] (4): with the open or the proprietary module

no pass: that driver cannot run a node'\''s GPUs; it is not known whether that driver fits a node'

run cuda-triage summarize --json sweep
expect_status 0
expect_json '[.upgrade, .inventory.drivers[1], .inventory.models[1]]' \
    '[null,{"release":"535.261.03","flavor":"proprietary","count":2,"hostlist":"gpu[05-06]"},{"name":"Tesla V100","gpus":4,"count":2,"hostlist":"gpu[05-06]"}]'
run cuda-triage summarize --json --driver=' R580.105.08' sweep
expect_status 0
expect_json '.upgrade | [.driver, (.nodes | map_values(.hostlist))]' \
    '["580.105.08",{"stranded":"","unknown":"","proprietary":"gpu[05-06]","open":"gpu07","either":"gpu[01-04]","no_gpu":""}]'
for text in '' 13.0 59 latest 590. 590,595; do
    refuses "--driver: \"$text\" is not" cuda-triage summarize --driver="$text" sweep
done

# gives DRIVER OUTCOME [JQ_FILTER [NAME=VALUE]...]: for one node, staged and then edited.
gives() {
    run cuda-triage summarize --json --driver="$1" < <(stage_nodes 1 1 "${@:4}" | jq -c "${3:-.}")
    expect_json '.upgrade.groups[].outcome' "$2"
    case $2 in
    stranded) expect_status 1 ;;
    unknown) expect_status 3 ;;
    *) expect_status 0 ;;
    esac
}
gives 580 proprietary . "${v100[@]}"
gives 590.48.01 stranded . "${v100[@]}"
gives 999 stranded . "${v100[@]}"
gives 565 stranded . "${b200[@]}"
expect_out 'NVIDIA B200 needs the open module of branch 570 or later'
gives 590 open . pci_id=2342
gives 470 stranded
gives 510 proprietary . pci_id=20b0 driver=470.256.02 flavor=proprietary

# Every GPU counts, but for a guest's, and for an old one that is already unused beside others.
gives 580 proprietary '.gpus[7].pci_id = "1db5"' flavor=proprietary
gives 590 stranded '.gpus[7].pci_id = "1db5"' flavor=proprietary
gives 580 stranded '.gpus[7].pci_id = "2901"' "${v100[@]}"
gives 590 either '.gpus[7] += {pci_id: "1db5", for_guest: true}' flavor=proprietary
gives 590 either '.gpus[7].pci_id = "1db5"'
gives 590 either '.gpus[7].pci_id = "128b"' flavor=proprietary
gives 590 stranded . "${v100[@]}" driver=590.48.01

# What the report or the tables do not show is not known.
gives 590 unknown 'del(.gpus[7].pci_id)'
gives 590 unknown '.gpus[0].pci_id = "2330x"'
gives 590 stranded 'del(.gpus[0].pci_id)' "${v100[@]}"
gives 999 unknown
gives 535 unknown
gives 580.65.06 unknown . "${b200[@]}"
gives 580 open . "${b200[@]}"
gives 590 unknown '.gpus[].uuid = null' "${b200[@]}"
gives 590 either '.driver = null | .gpus[] += {uuid: null, name: null}'
expect_json '.inventory | [.drivers[].release, .models[].name]' '[null,"10de:2330"]'
gives 590 unknown '.passive = true' gpus=0
gives 590 no_gpu '.passive = true | .coverage.pci = "observed"' gpus=0
gives 590 unknown '., del(.gpus[].pci_id), .'
run cuda-triage summarize --driver=590 < <(stage_run gpu1 0 2900)
expect_out 'not known gpu1 (1): no report from a check or a burn arrived'
expect_no_out inventory
run cuda-triage summarize --driver=590 --strict < <(stage_nodes 1 1 pci_id=)
expect_status 1

# Real reports: the first release's lack the facts.
run cuda-triage summarize --json --driver=590 "$top_srcdir/tests/release/0.1.0/reports.jsonl"
expect_json '.upgrade.nodes.unknown.count == .answered' true
cuda-triage --json --replay="$top_srcdir/tests/lib/diagnose/machines/healthy.h200-hardware.json" >of-check
cuda-triage burn --json --replay="$top_srcdir/tests/triage/burn/h200.json" >of-burn
for report in of-check of-burn; do
    run cuda-triage summarize --driver=590 $report
    expect_out '580.178.04, open, on '
    expect_out '1 x NVIDIA H200 on '
    expect_out '(1): with the open or the proprietary module'
done

# A name stays text.
run cuda-triage summarize --driver=590 < <(stage_nodes 1 1 "${v100[@]}" | jq -c '.gpus[].name = "a\u001b[2J"')
expect_out '8 x a\x1b[2J on'
expect_out ': a\x1b[2J needs'
finish
