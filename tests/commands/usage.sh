#!/bin/bash
# What every command does with options, bad input and a full disk.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"

for tool in $(built_tools); do
    run "$tool" --help
    expect_status 0
    expect_out "Usage: $tool"
    expect_out '--json'
    run "$tool" --version
    expect_out "$tool (cuvet) "
    refuses 'unknown or ambiguous option --nope' "$tool" --nope
    refuses 'unknown option -q' "$tool" -q
    refuses '--json takes no value' "$tool" --json=1
    refuses 'unexpected argument "a\x1b[2J\x0ab"' "$tool" $'a\e[2J\nb'
    run sh -c "$tool --help >/dev/full"
    expect_status "$([[ $tool == cuda-triage ]] && echo 3 || echo 1)"
    expect_err 'No space left on device'
done

refuses 'not a number above 0' cuda-triage --timeout=0
refuses 'not one of text, json' cuda-triage --format=xml
refuses 'try: cuda-triage explain 804' cuda-triage 804
refuses "try: cuda-triage explain 'out of memory'" cuda-triage 'out of memory'
for word in explian Explain explan; do refuses 'try: cuda-triage explain' cuda-triage $word 804; done
refuses 'try: cuda-triage explain Xid 79' cuda-triage Xid 79
refuses "try: cuda-triage run -- sh -c 'exit 1'" cuda-triage sh -c 'exit 1'
refuses 'try: cuda-triage --help' cuda-triage help
refuses 'try: cuda-triage --replay job.json' cuda-triage replay job.json
refuses 'try: cuda-triage run -- python train.py -v' cuda-triage train.py -v
refuses 'try: cuda-triage run -- sh x' cuda-triage -- sh x
refuses 'try: cuda-triage run --guard -- COMMAND' cuda-triage --guard run true
refuses 'try: cuda-triage summarize' cuda-triage summarise
refuses 'try: cuda-triage inspect /bin/sh' cuda-triage /bin/sh
refuses 'try: cuda-triage --replay /dev/null' cuda-triage /dev/null
refuses "own use" cuda-triage observe cuda 2
run cuda-triage --nope --format nagios
expect_status 3

built_with_cuda || finish
refuses '-b needs a value' cuda-hello -b
refuses '0 is too small' cuda-hello -t 0
refuses 'more than three sizes' cuda-hello -b 1,2,3,4
refuses 'not thousands' cuda-hello -t 1,024
refuses 'more lines than the 8000000 that fit' cuda-hello -b 1e6 -t 1000
refuses 'is negative' cuda-devinfo -d -1
refuses 'cannot be used together' cuda-devinfo --json --csv
refuses '"1.5" is not a whole number' cuda-vecadd -n 1.5
refuses 'too large' cuda-vecadd -n 2^63
refuses 'need 10.7 PiB, but the host has' cuda-vecadd -n 1e15
refuses 'not one of int, float, double' cuda-vecadd --type=half
refuses 'at most 4096 elements' cuda-vecadd --print -n 4097
refuses '--cpu and --all' cuda-vecadd --cpu --all
refuses 'not a number above 0' cuda-vecadd --min-bandwidth=nan
finish
