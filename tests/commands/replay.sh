#!/bin/bash
# Saved captures: each gives its cause, and a bad one is refused.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require jq
machines=$top_srcdir/tests/lib/diagnose/machines

for capture in "$machines"/*.json; do
    name=${capture##*/}
    run cuda-triage --replay "$capture" --json
    case ${name%%.*} in
    healthy) errors='' wanted=0 ;;
    no-verdict) errors='' wanted=3 ;;
    *) errors=${name%%.*} wanted=1 ;;
    esac
    expect_json '[.findings[] | select(.severity == "error") | .id] | unique | join("+")' "$errors"
    expect_status $wanted
done

good=$machines/healthy.h200-hardware.json
clean=$(cuda-triage --replay "$good")
expect_equal "$( (printf '\xef\xbb\xbf\n'; sed 's/$/\r/' "$good") | cuda-triage --replay -)" "$clean"
run cuda-triage --replay "$good" --expect-gpus=2
expect_out '[gpu-count-wrong]'

jq '.facts.host = "a\u001b[2J\u009b\nb" | .facts["later.fact"] = "x" | .later = 1' "$good" >"$scratch/file"
run cuda-triage --replay "$scratch/file"
expect_out 'a\x1b[2J\xc2\x9b\x0ab ran a kernel'

# is_refused WORDS COMMAND...: what COMMAND prints is refused as a capture.
is_refused() {
    "${@:2}" >"$scratch/file"
    refuses "$1" cuda-triage --replay "$scratch/file"
}
is_refused 'it is empty' true
is_refused 'cut short' head -c 900 "$good"
is_refused 'not valid JSON' echo $'{\e[2J'
is_refused 'not a capture, an NVIDIA bug report or' echo 'hello'
is_refused 'not a file from cuda-triage --capture' echo '{"name": "something else"}'
is_refused 'give it to cuda-triage summarize' cuda-triage --replay "$good" --json
is_refused 'give it to cuda-triage summarize' sed 's/^/gpu1: /' <(cuda-triage --replay "$good" --json)
is_refused 'version 2, and this cuda-triage reads up to 1' jq '.version = 2' "$good"
is_refused 'is not a string' jq '.facts.host = 1' "$good"
is_refused 'UTF-16' iconv -t UTF-16 "$good"
is_refused 'limit of 4 MiB' printf '{%5000000s' ''
refuses 'not a capture' cuda-triage --replay /dev/zero
refuses 'Is a directory' cuda-triage --replay "$scratch"
refuses 'would overwrite' cuda-triage --replay "$scratch/file" --output "$scratch/file"

# The other commands send a capture here.
cuda-triage --replay "$good" --capture "$scratch/fresh" >/dev/null
sed 's/$/\r/' "$scratch/fresh" >"$scratch/crlf"
for capture in "$good" "$scratch/fresh" "$scratch/crlf"; do
    refuses 'give it to cuda-triage --replay' cuda-triage explain "$capture"
    refuses 'is a capture' cuda-triage summarize "$capture"
done

# A report of an error names its host, and says who can fix it only if that is known.
run cuda-triage --replay "$machines/gpu-off-bus.off-the-bus.json"
expect_out "This is the report of $(jq -r .facts.host "$machines/gpu-off-bus.off-the-bus.json")."
run cuda-triage --replay <(echo 'RuntimeError: CUDA error: unknown error')
expect_out '[cuda-call-failed]'
expect_no_out '  who  '

run cuda-triage summarize <(cuda-triage --replay "$machines/no-verdict.short-silence.json" --json)
expect_out 'unknown: time ran out while'
finish
