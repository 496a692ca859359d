#!/bin/bash
# cuda-triage summarize: every way in which reports arrive gives the same summary.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/summarize/stage.sh
. "$top_srcdir/tests/triage/summarize/stage.sh"
require jq
cd "$scratch" || exit

{
    stage_nodes 01 03 cause=reboot-needed
    stage_nodes 04 04 width=8
    stage_nodes 05 12
} >clean
expect 'reports of 4 KB' test "$(head -n1 clean | wc -c)" -gt 4096
run cuda-triage summarize --json clean
expect_json '[.answered, .skipped_lines, .causes[0].hostlist]' '[12,0,"gpu[01-03]"]'
reference=$(jq -c 'del(.skipped_lines)' <<<"$out")

# same_summary SKIPPED_LINES FILE...
same_summary() {
    run cuda-triage summarize --json "${@:2}"
    expect_status 1
    expect_equal "$err" ''
    expect_json 'del(.skipped_lines)' "$reference"
    expect_json .skipped_lines "$1"
}

as_srun_delivers 12 <clean >labelled
same_summary 0 <labelled
same_summary 0 <(head -n5 clean) - < <(tail -n+6 clean)
same_summary 0 <(printf '\xef\xbb\xbf' && sed 's/$/\r/; G' labelled)
same_summary 0 <(head -c-1 labelled)
same_summary 0 <(awk '{ print "gpu" NR ": " $0 }' clean)
same_summary 0 <(sed 's/^/\x1b[34mnode: \x1b[0m/' clean)
same_summary 0 <(sed 's/^/login1: /' labelled)
same_summary 0 <(sed 's/_width":[0-9]*/&.0/g' clean)
same_summary 0 <(jq -S . clean)
same_summary 0 <(jq -sc . clean)
same_summary 0 <(jq -c '.later = {members: [1.5, null]}' clean)
same_summary 5 <(sed -e '1i srun: job 7 queued and waiting for resources' \
    -e '20a \     7: a message on stderr' -e '30a srun: error: gpu01: task 0: Exited with exit code 1' \
    -e '40a {"schema":1,"tool":"cuda-devinfo","host":"login1"}' -e '$a \\x00\xff {broken' labelled)

# A task that was killed while it wrote, and a piece that was lost.
run cuda-triage summarize --json --expect-nodes='gpu[01-12]' \
    <(awk '!($1 == "2:" && ++killed > 3) && !($1 == "4:" && ++lost == 2)' labelled)
expect_err 'skipped 2 cut or garbled reports'
expect_json '[.damaged_reports, .skipped_lines, .nodes.missing.hostlist]' '[2,7,"gpu[03,05]"]'

run cuda-triage summarize <(jq -c '.schema = 2' clean)
expect_status 2
expect_err 'skipped 12 reports with a schema above 1'

refuses 'no report in the input (0 lines skipped)' cuda-triage summarize --expect-nodes=a1 /dev/null
refuses 'no report in the input (1 line skipped)' cuda-triage summarize <<<'0: command not found'
refuses 'cannot read absent: No such file' cuda-triage summarize clean absent
refuses '. is a directory; name its files' cuda-triage summarize .
refuses 'a line of more than 4 MiB' cuda-triage summarize /dev/zero
finish
