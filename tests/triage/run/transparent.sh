#!/bin/bash
# Through pipes and files, a command behaves under cuda-triage run as it does under env.
# shellcheck disable=SC2016 # The inner shells expand these.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/run/waiting.sh
. "$top_srcdir/tests/triage/run/waiting.sh"
require flock perl
cd "$scratch" || exit
export TMPDIR=$scratch/tmp
mkdir "$TMPDIR"

run cuda-triage run -- sh -c 'cat; echo "$0 $1" >&2; exit 42' --json 'two words' <<<input
expect_status 42
expect_equal "$out|$err" 'input|--json two words'
run cuda-triage run echo --help -V
expect_equal "$status|$out|$err" '0|--help -V|'

# Its own failures
run cuda-triage run -- no-such-program
expect_equal "$status|$err" '127|cuda-triage run: cannot run no-such-program: No such file or directory'
run cuda-triage run -- "$scratch"
expect_status 126
# hints STATUS HINT WORD...
hints() {
    run env -C "$scratch/slips" cuda-triage run "${@:3}"
    expect_status "$1"
    expect_err "$2"
}
mkdir "$scratch/slips"
touch "$scratch/slips/"{'my train.py',job.sh}
install /dev/null "$scratch/slips/twice"
hints 127 " 'my train.py'" 'my train.py'
expect_err '; try python'
hints 126 " './my train.py'" './my train.py'
hints 126 'try bash ./job.sh' ./job.sh
hints 127 'try ./twice' twice
hints 127 'leave out the quotes' 'python train.py'
hints 127 'leave out the quotes' './twice 3'
hints 127 "try bash -c 'make && ./twice'" 'make && ./twice'
hints 127 'put the variable before cuda-triage' VAR=0 python train.py
hints 127 'No such file' './no such/program'
expect 'a path with a space gets no hint' lacks "$err" ';'
if ! has_system_libcuda; then
    LD_LIBRARY_PATH='' hints 125 'no NVIDIA driver library' --guard true
fi
for usage in '' '--' '--no-such-option true' '--output' '--no-core --keep-core true' \
    '--output=same --capture=./same true'; do
    read -ra words <<<"$usage"
    run cuda-triage run "${words[@]}"
    expect_status 125
    expect_err 'cuda-triage run: '
done

# Every byte, in order, with no newline added
head -c 20000000 /dev/urandom >random
expect 'binary output is unchanged' cmp random <(cuda-triage run -- cat random)
cuda-triage run -- sh -c 'cat random >&2 & cat random; wait' >one 2>two
expect 'both outputs at once' cmp one two
expect 'standard error is unchanged' cmp random two
alternate='i=0; while [ $((i += 2)) -le 2000 ]; do echo $((i - 1)); echo $i >&2; done'
cuda-triage run -- sh -c "$alternate" >both 2>&1
expect 'one file keeps the order' cmp both <(seq 2000)
expect 'one pipe keeps the order' cmp <(cuda-triage run -- sh -c "$alternate" 2>&1) <(seq 2000)
expect 'another descriptor for the pipe too' cmp <(cuda-triage run -- sh -c "exec 2>&3; $alternate" 3>&1) <(seq 2000)
echo before >appended
cuda-triage run -- echo after >>appended
expect_equal "$(xargs <appended)" 'before after'

# Whole lines from several jobs stay whole.
lines() { cuda-triage run -- perl -e '$| = 1; print $ARGV[0] x 70 . "\n" for 1 .. 20000' "$1"; }
four_jobs() { lines a & lines b & lines c & lines d; wait; }
expect_equal "$(four_jobs | sort | uniq -c | awk '{ print $1 }' | xargs)" '20000 20000 20000 20000'
four_jobs >>shared
expect_equal "$(sort shared | uniq -c | awk '{ print $1 }' | xargs)" '20000 20000 20000 20000'

# A file is the command's own, to seek in and to sync.
run cuda-triage run -- perl -MIO::Handle -e 'syswrite STDOUT, "xbc"; sysseek STDOUT, 0, 0 or die;
    syswrite STDOUT, "a"; STDOUT->sync or die'
expect_equal "$status|$out" '0|abc'
run sh -c 'cuda-triage run -- sh -c "echo lost || exit 9" >/dev/full'
expect_status 9

# A pipe takes no more of the user's quota than any other.
pipe_size=(perl -e 'print fcntl STDOUT, 1032, 0')
expect_equal "$(cuda-triage run -- "${pipe_size[@]}")" "$("${pipe_size[@]}")"

# Memory does not grow, even for a line without end.
{ cuda-triage run -- sh -c 'head -c 100000000 /dev/zero | tr "\0" x >&2
    for pid in $PPID $(cat /proc/$PPID/task/*/children); do cat /proc/$pid/status; done' >statuses; } 2>&1 | cat >/dev/null
kibibytes=$(awk '/^Rss(Anon|Shmem)/ { sum += $2 } END { print sum }' statuses)
! natively 'memory' || expect "$kibibytes KiB is little" test "$kibibytes" -lt 20000

# A part of a line arrives before the command goes on.
mkfifo answer
cuda-triage run -- sh -c 'printf "name? "; read -r name <answer; echo "$name"' | cat >prompt &
expect 'output is not held back' eventually grep -q 'name? ' prompt
echo given >answer
wait $!
expect_equal "$(<prompt)" 'name? given'

# Each end of a pipeline sees the other close.
cuda-triage run -- yes 2>complaints | head -n 1 >/dev/null
expect_equal "${PIPESTATUS[0]}|$(<complaints)" '141|'
cuda-triage run -- sh -c 'trap "" PIPE; while echo more; do :; done 2>&-; exit 7' | true
expect_equal "${PIPESTATUS[0]}" 7
cuda-triage run -- sh -c 'exec >&-; read -r _ <answer' | { cat && echo >answer; }
expect_equal "${PIPESTATUS[*]}" '0 0'
{ env yes; echo >answer; } | cuda-triage run -- sh -c 'exec <&-; read -r _ <answer'
expect_equal "${PIPESTATUS[1]}" 0

# A lock is free once the command has closed it. A descriptor for the report stays open.
expect 'a lock is let go' sh -c 'exec 7>lock; flock 7
    exec cuda-triage run -- sh -c "exec 7>&-; flock --wait 30 lock true"'
expect 'a lock on the output too' sh -c 'exec >lock; flock 1
    exec cuda-triage run -- sh -c "exec >&-; flock --wait 30 lock true"'
failure=(sh -c 'echo "CUDA error: misaligned address" >&2; exit 1')
for name in /dev/fd/7 - /dev/stdout; do
    expect "a report to $name" grep -q kernel-fault < <(cuda-triage run --output=$name "${failure[@]}" 7>&1 2>noise)
done

# The command has exactly the files, signal mask and ignored signals that it would have had.
# Only the first 32 signals count: glibc takes the next for itself once there are threads.
describe() { "$@" ls /proc/self/fd && "$@" sed -nE 's/^(SigBlk|SigIgn):.*(.{8})$/\1 \2/p' /proc/self/status; }
if natively 'inherited files and signals'; then
    expect_equal "$(describe cuda-triage run -- 7<random)" "$(describe env 7<random)"
    odd=(env '--ignore-signal=HUP,CHLD,PIPE' --block-signal=USR1)
    expect_equal "$(describe "${odd[@]}" cuda-triage run --)" "$(describe "${odd[@]}")"
    cuda-triage run -- sh -c 'test -e /proc/$$/fd/0 || test -e /proc/$$/fd/1 || echo closed >&2' <&- >&- 2>closed
    expect_equal "$?|$(<closed)" '0|closed'
fi

# A background child neither holds us up nor loses its output.
cuda-triage run -- sh -c '(read -r _ <answer; echo late; echo later >&2) & echo early' > >(cat >out) 2> >(cat >err)
expect_equal "$?" 0
echo >answer
expect 'its output arrives' eventually grep -q late out
expect 'its errors arrive' eventually grep -q later err
cuda-triage run -- sh -c 'yes & echo $! >pid' > >(cat >/dev/null)
expect_equal "$?" 0
kill "$(<pid)"

# Trouble of our own does not stop the job.
run env TMPDIR=/no/such/directory cuda-triage run -- sh -c 'echo "ran${CUDA_COREDUMP_FILE:-}"'
expect_equal "$status|$out|$err" '0|ran|'
for limit in 5 6 7 8 9 10 11 12; do
    run prlimit --nofile=$limit "$top_builddir/bin/cuda-triage" run -- sh -c 'echo out; exit 3'
    expect_equal "$status|$out|$err" '3|out|'
    expect_equal "$(prlimit --nofile=$limit "$top_builddir/bin/cuda-triage" run -- sh -c 'echo out; exit 3' 2>&1; echo $?)" $'out\n3'
done

expect_equal "$(ls -A "$TMPDIR")" ''
finish
