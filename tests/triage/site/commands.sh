#!/bin/bash
# How the commands find cuvet.conf, and what becomes of its text.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require jq
cd "$scratch" || exit
healthy=$top_srcdir/tests/lib/diagnose/machines/healthy.h200-hardware.json

printf '%s\n' '[group all]' "hosts = $HOSTNAME" 'gpus = 63' >demanding
printf '%s\n' '[group all]' 'hosts = *' 'gpus = many' >mistaken
check() { run cuda-triage --node --passive --format=line "$@"; }

# The option comes before the variable, and --expect-gpus before the file.
CUVET_CONFIG=demanding check --capture=captured
expect_status 1
expect_out 'error gpu-count-wrong: 63 GPUs'
line=$out
CUVET_CONFIG=demanding check --config=/dev/null
expect_no_out gpu-count-wrong
check --config=demanding --expect-gpus=62
expect_out 'error gpu-count-wrong: 62 GPUs'

# A replay goes by the rules of its capture, unless --config replaces them.
CUVET_CONFIG=mistaken run cuda-triage --format=line --replay=captured
expect_equal "$out" "$line"
run cuda-triage --format=line --replay=captured --config=/dev/null
expect_no_out gpu-count-wrong
CUVET_CONFIG=mistaken run cuda-triage --replay="$healthy"
expect_status 0
refuses "the site's file" cuda-triage --config=demanding --output=demanding

# gives_no_verdict FILE TEXT
gives_no_verdict() {
    check --config="$1" --expect-gpus=63
    expect_status 1
    expect_out 'error gpu-count-wrong: 63 GPUs'
    expect_out site-file-invalid
    run cuda-triage --node --format=line --replay="$healthy" --config="$1" --strict --capture=captured
    expect_status 3
    expect_out "unknown: no verdict was reached: $2"
    expect_equal "$(cuda-triage --format=line --replay=captured)" "$out"
}
iconv -t UTF-16 demanding >wide
ln -s nowhere dangling
gives_no_verdict mistaken 'mistaken, line 3: gpus: many is not a number'
gives_no_verdict wide 'wide, line 1: there is a zero byte'
gives_no_verdict dangling 'dangling cannot be read: No such file'
gives_no_verdict . '. cannot be read: Is a directory'
gives_no_verdict /dev/zero '/dev/zero cannot be read: it is larger than the limit of 1'
run cuda-triage --replay="$healthy" --config=mistaken --format=nagios
expect_status 3
run cuda-triage --replay="$healthy" --config=mistaken --format=prometheus
expect_out $'\ncuvet_status 3\n'
expect_out 'cuvet_findings{id="site-file-invalid"'

# A file is tested for other hosts on any machine.
printf '%s\n' '[group all]' 'hosts = gpu[001-200]' 'gpus = 8' '[group few]' 'hosts = gpu003' 'gpus = 4' >good
run cuda-triage --check-config --config=<(cat good) --host='gpu[001-003]' --host=login1
expect_status 0
expect_out $'gpu001 to gpu002 (2 hosts): in all\n  gpus = 8\ngpu003: in all, few\n  gpus = 4\nlogin1: in no group\n'
run cuda-triage --check-config --config=good
expect_status 0
run cuda-triage --check-config --config=good --host=gpu17
expect_status 1
expect_out 'mistake: good, line 1: hosts: "gpu[001-200]" does not have gpu17'
run cuda-triage --check-config --config=/dev/null --host=gpu001
expect_status 0
run cuda-triage --check-config --config=good --host=gpu001
expect_status 0
sed 's/gpu\[/gup[/' good >misspelt
run cuda-triage --check-config --config=misspelt --host='gpu[001-200]'
expect_status 1
expect_out 'mistake: misspelt, line 1: [group all] has none of these hosts, and gpu001 is in no group'
expect_no_out 'No mistake'
run cuda-triage --check-config --config=mistaken --host='gpu[1-9]'
expect_status 1
expect_equal "$(grep -c 'line 3' <<<"$out")" 1
refuses 'cannot be read' cuda-triage --check-config --config=dangling
refuses 'runs backwards' cuda-triage --check-config --config=good --host='gpu[9-1]'
refuses 'needs --check-config' cuda-triage --host=gpu1
refuses 'takes only' cuda-triage --check-config --json

# The site's text stays text.
odd=$'"a\\" $(b) `c` %s%n | \e[2J \xff \xc3\xa9'
shown=$'"a\\" $(b) `c` %s%n | \\x1b[2J \\xff \xc3\xa9'
printf '%s\n' '[group all]' 'hosts = *' 'gpus = 2' '[cause gpu-count-wrong]' "fix = $odd" >advice
printf '%s\n' '[group all]' 'hosts = *' "gpus = $odd" >odd-mistake
replay() { run cuda-triage --node --replay="$healthy" "$@"; }
replay --config=advice --capture=captured
expect_out "  fix       $shown"$'\n'
expect_equal "$(cuda-triage --replay=captured)" "$out"
replay --config=advice --json
expect_json '.findings[0].fix[]' "$shown"
replay --config=advice --format=nagios
expect_equal "$(grep -c '|' <<<"$out")" 1
for format in line prometheus; do
    replay --config=advice --format=$format
    expect_equal "$out" "$(cuda-triage --node --replay="$healthy" --expect-gpus=2 --format=$format)"
done
replay --config=odd-mistake --json
expect_json '.findings[0].summary | split(" is not")[0]' "odd-mistake, line 3: gpus: \"$shown\""
replay --config=odd-mistake --format=line
expect 'a plain line' grep -qxE '[A-Za-z0-9 +,./:=@_%-]+' <<<"$out"

# The other commands give the advice, and a mistake does not keep them from their work.
printf '%s\n' '[cause gpu-off-bus]' 'fix = Ring the operators.' '[cause gpu-memory-full]' \
    'severity = note' 'extra-fix = Try the partition "big".' >advice
run cuda-triage explain --config=advice xid 79
expect_out 'Ring the operators.'
run cuda-triage explain --config=advice --json gpu-off-bus
expect_out 'Ring the operators.'
run cuda-triage explain --config=advice xid 13
expect_no_out Ring
run cuda-triage explain --config=mistaken xid 79
expect_status 0
expect_err 'mistaken, line 3'

fail='echo "RuntimeError: CUDA out of memory" >&2; exit 7'
run cuda-triage run --config=advice -- sh -c "$fail"
expect_status 7
expect_err 'Try the partition "big".'
expect 'still an error' grep -q '^error: .*\[gpu-memory-full\]' <<<"$err"
run cuda-triage run --config=mistaken -- sh -c "$fail"
expect_status 7
expect_err '[gpu-memory-full]'
expect_err 'mistaken, line 3'
run cuda-triage run --config=mistaken -- true
expect_equal "$status$err" 0

run cuda-triage inspect --arch=90 --config=mistaken /bin/sh
expect_status 3
expect_err 'mistaken, line 3'

# The installed file has no rules, and its examples and the manual's have no mistake.
replay --config="$top_srcdir/share/cuvet.conf"
expect_equal "$out" "$(cuda-triage --node --replay="$healthy")"
sed 's/^#\([^ ]\)/\1/' "$top_srcdir/share/cuvet.conf" >examples
run cuda-triage --check-config --config=examples --host=gpu017
expect_status 0
sed -n '/^\[/,/^\.Ed/{/^\.Ed/d; p}' "$top_srcdir"/man/{cuvet.conf.5,cuvet-cluster.7} >>examples
replay --config=examples
expect_status 0
expect_out 'site         examples'

# Once edited, it outlasts both install and uninstall.
site_make() { MAKEFLAGS='' "${MAKE:-make}" -s -C "$top_builddir" -o Makefile DESTDIR= sysconfdir="$scratch/etc" "$1"; }
site_make install-site-file
expect 'it is installed' cmp "$top_srcdir/share/cuvet.conf" etc/cuvet.conf
site_make uninstall-site-file
expect 'it is removed' test ! -e etc/cuvet.conf
cp demanding etc/cuvet.conf
site_make install-site-file
site_make uninstall-site-file
expect 'it is kept' cmp demanding etc/cuvet.conf

# A list that misses many hosts is one mistake, and a directory that cannot take records gets a note.
printf '[group a]\nhosts = gpu[1-200]\ngpus = 8\n[group b]\nhosts = *\nrecord = %s\n' "$scratch/records" >"$scratch/zeros"
run cuda-triage --check-config --config="$scratch/zeros" --host='gpu[001-200]'
expect_equal "$(grep -c ^mistake: <<<"$out")" 1
expect_out 'is not found on this machine'
mkdir -m 755 "$scratch/records"
run cuda-triage --check-config --config="$scratch/zeros" --host=login
expect_status 0
expect_out 'its usual mode is 1777'
finish
