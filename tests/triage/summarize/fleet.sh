#!/bin/bash
# cuda-triage summarize: causes, odd ones out, missing nodes and statuses.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/summarize/stage.sh
. "$top_srcdir/tests/triage/summarize/stage.sh"
require jq
cd "$scratch" || exit

{
    stage_nodes 001 017 cause=reboot-needed
    stage_nodes 018 018 gpus=7
    stage_nodes 019 019 width=8 cause=pcie-narrow severity=warning
    stage_nodes 020 020 cause=reboot-needed
    stage_nodes 021 021 cause=gpu-off-bus | jq -c '.findings += [
        {id: "ecc-error", severity: "warning", summary: "Staged too"},
        {id: "toolkit-not-on-path", severity: "note"}]'
    stage_nodes 022 023 driver=570.86.15
    stage_nodes 024 024 model='NVIDIA A100'
    stage_nodes 025 198
} >sweep

run cuda-triage summarize --expect-nodes='gpu[001-200]' sweep
expect_status 1
expect_equal "$err" ''
expect_equal "$out" '198 nodes answered, 0 lines skipped
  ok        gpu[018,022-198] (178)
  warning   gpu019 (1)
  error     gpu[001-017,020-021] (19)
  missing   gpu[199-200] (2)

error: Staged reboot-needed [reboot-needed]
  nodes     gpu[001-017,020] (18)
  example   gpu001
  evidence  seen on gpu001: {"a\
  fix       Mend reboot-needed
  who       the admin

error: Staged gpu-off-bus [gpu-off-bus]
  nodes     gpu021 (1)
  evidence  seen on gpu021: {"a\
  fix       Mend gpu-off-bus
  who       the admin
  also      ecc-error on gpu021

warning: Staged too [ecc-error]
  nodes     gpu021 (1)

warning: Staged pcie-narrow [pcie-narrow]
  nodes     gpu019 (1)
  evidence  seen on gpu019: {"a\
  fix       Mend pcie-narrow
  who       the admin

inventory:
  driver    580.95.05, open, on gpu[001-021,024-198] (196)
  driver    570.86.15, open, on gpu[022-023] (2)
  GPUs      8 x NVIDIA H100 80GB HBM3 on gpu[001-017,019-023,025-198] (196)
  GPUs      8 x NVIDIA A100 on gpu024 (1)
  GPUs      7 x NVIDIA H100 80GB HBM3 on gpu018 (1)

odd ones out:
  driver    570.86.15 on gpu[022-023] (usually 580.95.05)
  GPU model NVIDIA A100 on gpu024 (usually NVIDIA H100 80GB HBM3)
  GPU count 7 on gpu018 (usually 8)
  PCIe      x8 on gpu019 (usually x16)'
in_order=$out
run cuda-triage summarize --expect-nodes='gpu[001-200]' <(tac sweep)
expect_equal "$out" "$in_order"

run cuda-triage summarize --json --expect-nodes='gpu[001-199]' --expect-nodes=gpu200 sweep
expect_status 1
expect_json '[.schema, .tool, .status, .answered]' '[1,"cuda-triage summarize","error",198]'
expect_json '.nodes | .missing, .unknown' $'{"count":2,"hostlist":"gpu[199-200]"}\n{"count":0,"hostlist":""}'
expect_json '.causes[0] | [.id, .severity, .who, .fix, .example_host, .count, .hostlist]' \
    '["reboot-needed","error","admin",["Mend reboot-needed"],"gpu001",18,"gpu[001-017,020]"]'
expect_json '.causes[1].also' '[{"id":"ecc-error","count":1,"hostlist":"gpu021"}]'
expect_json '.odd_ones[2]' '{"property":"gpu_count","value":"7","usual":"8","count":1,"hostlist":"gpu018"}'

# Unrelated errors each get their fix, with the subjects that have them.
about() { echo "{id: \"$1\", severity: \"error\", fix: [\"Mend $1\"], subject: {kind: \"$2\", name: \"$3\"}}"; }
{
    stage_nodes 1 2 cause=x | jq -c ".findings = [$(about reboot-needed host gpu),
        $(about ecc-error gpu 0000:10:00.0), $(about libcuda-stub file '/a b/\u001b')]"
    stage_nodes 3 3 cause=x | jq -c ".findings = [$(about ecc-error gpu 0000:20:00.0),
        $(about ecc-error gpu 0000:10:00.0)]"
} >several
run cuda-triage summarize --json several
expect_json '[.causes[] | .fix[0], .count]' '["Mend ecc-error",3,"Mend libcuda-stub",2,"Mend reboot-needed",2]'
expect_json '[.causes[0].subjects[] | .kind, .name, .hostlist]' \
    '["gpu","0000:10:00.0","gpu[1-3]","gpu","0000:20:00.0","gpu3"]'
expect_json '.causes[2].subjects' '[]'
run cuda-triage summarize several
expect_out 'gpu       0000:20:00.0 on gpu3'
expect_out 'file      /a b/\x1b on gpu[1-2]'

# One card's fix does not stand for another's, in whatever order they come.
faulty() { # NODE ADDRESS FIX
    stage_nodes "$1" "$1" cause=ecc-error |
        jq -c --arg name "$2" --arg fix "$3" '.findings[0] += {fix: [$fix], subject: {kind: "gpu", $name}}'
}
{ faulty 1 a:0 'reset a:0 on gpu1' && faulty 2 b:0 'reset b:0 on gpu2' && faulty 2 c:0 replace; } >fixes
run cuda-triage summarize --json fixes
expect_json '[.causes[] | .fix[], (.other_fixes[] | .fix[], .hostlist, .subjects[].name)]' \
    '["reset a:0 on gpu1","replace","gpu2","c:0"]'
run cuda-triage summarize fixes
expect_out $'need another fix: Staged ecc-error\n  nodes     gpu2 (1)\n  gpu       c:0 on gpu2\n'
expect_out 'fix       replace'
expect_equal "$(tac fixes | cuda-triage summarize)" "$out"

# Nothing is cut: neither long text, nor names and ids that differ only at their ends.
long=$(printf '%05000d' 0)
run cuda-triage summarize <(stage_nodes 1 1 "cause=${long}a" && stage_nodes 2 2 "cause=${long}b")
expect_out "Mend ${long}a"
expect_out "Mend ${long}b"

# bare HOST STATUS: the least that a report holds.
bare() { jq -nc --arg host "$1" --arg status "$2" '{schema: 1, $host, $status, findings: []}'; }

for pair in ok:0 warning:0 error:1 unknown:1; do
    run cuda-triage summarize --json <(bare a1 ok && bare a2 "${pair%:*}")
    expect_status "${pair#*:}"
    expect_json ".nodes.${pair%:*}.count > 0" true
done
run cuda-triage summarize --expect-nodes=a1,a2 <(bare a1 ok)
expect_status 1

# Nodes without a verdict are grouped by the reason.
{
    for host in a1 a3; do bare $host unknown | jq -c '.why_unknown = "no GPU was tested"'; done
    bare a2 unknown | jq -c '.why_unknown = "the driver did not answer"'
    bare a4 ok
} >no-verdict
run cuda-triage summarize --json no-verdict
expect_json '[.why_unknown[] | [.reason, .hostlist]]' '[["no GPU was tested","a[1,3]"],["the driver did not answer","a2"]]'
run cuda-triage summarize no-verdict
expect_out 'the driver did not answer'

long=$(printf '%200s' '')
run cuda-triage summarize <(bare "a${long}x" ok && bare "a${long}y" ok)
expect_out '2 nodes answered'

# What a report does not say is not odd, an odd one is no error, and a tie has no usual value.
run cuda-triage summarize --json <(bare a1 ok && stage_nodes 1 1 && stage_nodes 2 2 driver=570.86.15)
expect_status 0
expect_json '[.odd_ones[] | [.value, .usual]]' '[["570.86.15",null],["580.95.05",null]]'
run cuda-triage summarize <(stage_nodes 1 2 && stage_nodes 3 3 gpus=0)
expect_out 'GPU count 0 on gpu3 (usually 8)'
run cuda-triage summarize <(stage_nodes 1 1 width=4)
expect_out 'x4 on gpu1 (usually x16)'

# A second report from a node never hides the first one's error.
run cuda-triage summarize <(stage_nodes 1 1 cause=ecc-error && stage_nodes 1 2)
expect_status 1
expect_out '2 nodes answered, 0 lines skipped, 1 repeated report'
expect_out 'error     gpu1 (1)'

# A node may be expected under another spelling, or under the name by which pdsh reached it.
run cuda-triage summarize --json --expect-nodes='a1, A2 a3.example.org,a4-ib,a5.example.com' \
    <(bare a1.example.org ok && bare a2 ok && bare a3 ok && bare a5.example.org ok &&
        echo "a4-ib: $(bare a4 ok)")
expect_json .nodes.missing.hostlist a5.example.com

# Text from a report stays text.
run cuda-triage summarize <(stage_nodes 1 1 cause=x |
    jq -c '.host = "a;b c[1]" | .findings[0].fix = ["\u001b[2J\n%s", 7]')
expect_out 'nodes     a%3Bb%20c%5B1%5D (1)'
expect_out 'fix       \x1b[2J\x0a%s'

refuses 'runs backwards' cuda-triage summarize --expect-nodes='gpu[9-1]' sweep
refuses 'names no host' cuda-triage summarize --expect-nodes= sweep
refuses 'unknown or ambiguous option --nodes' cuda-triage summarize --nodes sweep
run bash -c 'cuda-triage summarize sweep >/dev/full'
expect_status 3
expect_err 'cannot write'
finish
