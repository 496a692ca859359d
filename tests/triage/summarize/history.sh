#!/bin/bash
# cuda-triage summarize --history, on staged records and syslogs.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/summarize/stage.sh
. "$top_srcdir/tests/triage/summarize/stage.sh"
require jq gzip
cd "$scratch" || exit
export TZ=UTC

# record DAY[THH:MM] HOST SLOT CARD ID [JOB USER]: a check's, or with a job that of run.
record() {
    local who=admin tool=cuda-triage job='' time=$1
    [[ $1 == *T* ]] || time+=T12:00
    [[ $5 != @(kernel-fault|command-failed|gpu-memory-full) ]] || who=author
    [[ $# == 5 ]] || tool+=' run' job="\"job\":\"$6\",\"user\":\"$7\","
    printf '{"schema":1,"time":"2026-03-%s:00Z","host":"%s","tool":"%s",%s"status":"error","gpu_count":8,' "$time" "$2" "$tool" "$job"
    printf '"findings":[{"id":"%s","severity":"error","who":"%s"' "$5" "$who"
    [[ $3 == - ]] || printf ',"subject":{"kind":"gpu","name":"0000:%s:00.0"}' "$3"
    printf '}],"gpus":[{"pci_address":"0000:%s:00.0","uuid":"GPU-%s"}]}\n' "${3/-/00}" "$4"
}

# gives STATUS FILTER VALUE [ARGUMENT]...
gives() {
    run cuda-triage summarize --history --json "${@:4}"
    expect_status "$1"
    expect_json "$2" "$3"
}
ids='[.findings[].id]'

# Three users fail on one card, which moves to another node on the way.
{
    record 01 gpu1 3b a kernel-fault 11 u1
    record 02 gpu1 3b a kernel-fault 12 u2
    record 02 gpu1 3b a kernel-fault 12 u2
} >two
{
    cat two
    record 09 gpu2 86 a kernel-fault 13 u3
    record 10 gpu1 3b b kernel-fault 14 u4
    record 11 gpu3 3b c gpu-memory-full 15 u5
} >moved
gives 0 "$ids" '[]' two
run cuda-triage summarize --history two <(record 09 gpu1 3b a kernel-fault 13 u3)
expect_out 'no other node has a record'
gives 1 "$ids" '["card-keeps-failing"]' moved
expect_json '.gpus[0] | [.uuid, .failures, .jobs, .first, .last, .slots, .blamed]' \
    '["GPU-a",3,["11","12","13"],"2026-03-01T12:00:00Z","2026-03-09T12:00:00Z",["gpu1 0000:3b:00.0","gpu2 0000:86:00.0"],true]'
expect_json '[.nodes[] | [.host, .failures]]' '[["gpu1",3],["gpu2",1]]'
usual=$out
for change in tac "sed s/\$/\r\n/" gzip; do
    run cuda-triage summarize --history --json < <($change <moved)
    expect_equal "$out" "$usual"
done
run cuda-triage summarize --history moved
expect_out 'gpu2 0000:86:00.0 GPU-a         3     3      3  2026-03-01  2026-03-09  kernel-fault (3)'
expect_out 'ssh gpu2 cuda-triage burn'
for since in 2026-03-09 ' 2026-03-09 12:00 ' 2026-03-09T13:00:00+01:00 "$((($(date +%s) - $(date -d 2026-03-05 +%s)) / 86400)) Days ago"; do
    gives 0 '[.reports, .gpus[0].failures]' '[3,1]' --since="$since" moved
done

# One user's bug is no card's fault, in one place or in many.
for job in {1..7}; do record "0$job" gpu1 3b a kernel-fault "$job" u1; done >one-user
gives 0 "[$ids, .gpus[0].failures]" '[[],7]' one-user
for node in gpu{1..4}; do for slot in 3b 86; do record 05 "$node" $slot "$node$slot" kernel-fault 50 u9; done; done >program
gives 0 "[$ids, .nodes, .gpus]" '[["program-keeps-failing"],[],[]]' program
expect_out 'job 50 of user u9 faulted on 8 GPUs'
gives 1 "$ids" '["card-keeps-failing","program-keeps-failing"]' program moved

# Nor is a card blamed for users who fail elsewhere too, or for what chance gives on a busy cluster.
for user in 1 2 3; do record 15 gpu4 3$user d$user kernel-fault 2$user u$user; done >elsewhere
gives 0 "$ids" '[]' moved elsewhere
RANDOM=1
for job in {1..300}; do
    node=$((RANDOM % 20)) slot=$((10 + RANDOM % 8))
    record "1$((job % 10))" gpu$node $slot $node-$slot kernel-fault "$job" "u$job"
done >chance
gives 0 "[$ids, .gpus[0].failures >= 3]" '[[],true]' chance
for job in {401..412}; do record 20 gpu3 11 3-11 kernel-fault "$job" "u$job"; done >>chance
gives 1 '[.gpus[] | select(.blamed).uuid]' '["GPU-3-11"]' chance

# A node is blamed where no card is named, but not when another node's card ended the jobs.
for job in 1 2 3; do record 0$job gpu7 - x command-failed $job u$job; done >node
gives 1 "$ids" '["node-keeps-failing"]' node
for job in 1 2 3; do record 0$job gpu8 3b y gpu-off-bus $job u$job; done >>node
gives 1 "[$ids, [.nodes[].host]]" '[["card-keeps-failing"],["gpu8"]]' node

# One card ends many users' jobs, whose other ranks fault too and name no card.
xid_in_job() {
    echo "{\"schema\":1,\"time\":\"2026-03-0$1T12:00:00Z\",\"host\":\"gpu1\",\"job\":\"$1\",\"user\":\"$2\",\"passive\":true,\"status\":\"ok\",\"findings\":[],\"xids\":[{\"number\":13,\"pci_address\":\"0000:3b:00.0\"}]}"
}
for job in 1 2 3 4; do
    xid_in_job $job u$job
    for node in gpu{1..3}; do record 0$job "$node" - "$node" kernel-fault $job u$job; done
done >victims
gives 1 "[$ids, [.nodes[] | [.host, .failures]]]" '[["card-keeps-failing"],[["gpu1",4]]]' victims

# One standing fault blames no card, however many epilogs or days see it.
for job in 1 2 3; do record 01 gpu1 3b a ecc-error $job u$job; done | jq -c '.tool = "cuda-triage" | .passive = true' >epilogs
gives 0 "[$ids, .gpus[0].failures]" '[[],1]' epilogs
for day in 01 02 03; do record $day gpu1 3b a ecc-error; done >days
gives 0 "$ids" '[]' days

# A fault that the health check keeps finding is one failure, until a check passes.
for minute in {10..50..5}; do record 01T12:"$minute" gpu1 3b a ecc-error; done >checks
gives 0 .gpus[0].failures 1 checks
for minute in 22 42; do
    echo "{\"schema\":1,\"time\":\"2026-03-01T12:$minute:00Z\",\"host\":\"gpu1\",\"status\":\"ok\",\"findings\":[]}"
done >>checks
gives 1 "[$ids, .gpus[0].failures]" '[["card-keeps-failing"],3]' checks

# A syslog has many hosts, forms of date and lines for one fault. Records may be among its lines.
xid() { echo "$1 kernel: [ 12.5] NVRM: Xid (PCI:0000:3b:00): $2, pid=1, name=python, text"; }
{
    echo '2026-03-01T11:00:00+00:00 gpu1 kernel: NVRM: GPU at PCI:0000:3b:00: GPU-a'
    for second in {10..40}; do xid "2026-03-01T12:59:$second.123456+01:00 GPU1.example.org" 13; done
    xid '2026-03-01T12:00:01+0000 gpu1' 43
    xid '2026-03-03T12:00:00Z gpu2' 79
    xid '2026-03-04T12:00:00Z gpu2' 45
    xid "$(date -d '2 hours ago' '+%b %e %T') gpu3" 79
    echo '<4>1 2026-03-05T12:00:00Z gpu4 kernel - - - NVRM: Xid (PCI:0000:3b:00): 48, text'
    echo '2026-03-05T12:00:00Z gpu5 other[1]: {"a": NVRM: Xid (PCI:0000:3b:00): 79, quoted'
    echo "Mar  1 12:00:00 gpu1 cuvet-record: $(head -n1 two)"
} >syslog
gives 0 '[.nodes[] | [.host, .failures, .jobs]]' '[["gpu1",1,["11"]],["gpu2",1,[]],["gpu3",1,[]],["gpu4",1,[]]]' syslog
expect_json '.gpus[] | select(.uuid == "GPU-a").causes' '{"Xid 13":1,"kernel-fault":1,"Xid 43":1}'
gives 0 '[.nodes[].host]' '["gpu3"]' --since=1d syslog
xid '[ 1.0]' 79 >>syslog
gives 3 .lost_inputs 1 syslog
expect_err '1 Xid without a date and a host'

# Reports without a time count, whatever --since says, and are too little to blame a card.
for _ in 1 2 3; do stage_nodes 1 1 cause=reboot-needed && record 01 gpu2 3b a ecc-error; done | jq -c 'del(.time)' >old
gives 0 '[.undated_reports, [.nodes[] | [.failures, .undated, .first]]]' '[6,[[3,3,null],[3,3,null]]]' --since=1h old

# One bad file in a directory hides no other, and other people's text stays text.
mkdir -p records/deeper
cp moved records/deeper
mkfifo records/pipe
ln -s /dev/zero records/link
head -c 5M /dev/zero >records/long
# shellcheck disable=SC2016 # It is meant as it stands.
record 01 '$(reboot)' 3b '\u001b[2J' ecc-error >records/odd
run cuda-triage summarize --history records
expect_status 1
expect_err 'records/long has a line of more than'
expect_out '%24%28reboot%29'
expect_no_out $'\e'

refuses 'no record, report or Xid' cuda-triage summarize --history /dev/null
refuses 'cannot read absent' cuda-triage summarize --history absent
printf '\xfd7zXZ\0' >packed
refuses 'xz' cuda-triage summarize --history two packed
refuses 'needs --history' cuda-triage summarize --since=1d two
refuses 'takes only' cuda-triage summarize --history --strict two
for since in '' 7 soon 2026-13-01 '2026-03-01 noon'; do
    refuses 'is not a date' cuda-triage summarize --history --since="$since" two
done
finish
