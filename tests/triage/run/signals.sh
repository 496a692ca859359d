#!/bin/bash
# Signals reach the command once, whoever they were sent to, and we end as it ends.
# shellcheck disable=SC2016 # The inner shells expand these.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/run/waiting.sh
. "$top_srcdir/tests/triage/run/waiting.sh"
require perl
cd "$scratch" || exit
export TMPDIR=$scratch
# Each job gets a process group of its own, as it does at a prompt.
set -m

# A shell reports death by a signal and "exit 143" alike.
# SIGINT is reset, since tests that were started in the background inherit it ignored.
ending_of() {
    perl -e '$SIG{INT} = "DEFAULT"; system @ARGV; printf "signal %d, status %d", $? & 255, $? >> 8' -- "$@"
}
expect_equal "$(ending_of cuda-triage run -- sh -c 'exit 143')" 'signal 0, status 143'
for number in 2 9 13 15 40; do
    expect_equal "$(ending_of cuda-triage run -- sh -c "kill -$number \$\$")" "signal $number, status 0"
done
# We leave no core of our own.
expect_equal "$(ulimit -c hard && ending_of cuda-triage run -- sh -c 'ulimit -c 0; kill -SEGV $$')" \
    'signal 11, status 0'

# Besides the command, two children tell a group's signals and a job's from ours.
children() { cat "/proc/$wrapper/task/$wrapper/children"; }
has_probes() { [[ $(children | wc -w) == 3 ]]; }
are_new() { has_probes && [[ $(children) != "$1" ]]; }

# start [PERL]: sets $wrapper and $command. The command prints each signal's name.
# A handler in %SIG runs once for signals that arrive together, so RTMIN's is set by sigaction.
start() {
    : >heard
    cuda-triage run -- perl -MPOSIX -e "${1:-}"'; $| = 1;
        $SIG{$_} = sub { print "$_[0]\n" } for qw(HUP INT QUIT USR1 USR2 ALRM NUM35);
        sigaction SIGRTMIN, POSIX::SigAction->new(sub { syswrite STDOUT, "RTMIN\n" });
        $SIG{TERM} = sub { print "saved\n"; exit 9 };
        print STDERR "$$\n"; select undef, undef, undef, 0.05 while 1' >heard 2>pid &
    wrapper=$!
    eventually test -s pid
    command=$(<pid)
    rm pid
    eventually has_probes
}

start
for name in HUP INT QUIT USR1 USR2 ALRM; do
    kill -$name "$wrapper"
    expect "$name is passed on" eventually grep -qx $name heard
done
kill "$wrapper"
wait "$wrapper"
expect_equal "$?|$(xargs <heard)" '9|HUP INT QUIT USR1 USR2 ALRM saved'

# Real-time signals are queued and taken in order, so a second copy could not hide.
start
if natively 'real-time signals'; then
    kill -RTMIN -- "-$wrapper"
    kill -35 "$wrapper"
    eventually grep -q NUM35 heard
    expect_equal "$(xargs <heard)" 'RTMIN NUM35'
    kill -RTMIN "$wrapper"
    expect 'the same signal, to us alone, is passed on' eventually awk 'END { exit NR != 3 }' heard
fi

# heard_in_all COUNT: the marker comes after any copy that is still on its way.
heard_in_all() {
    local markers
    markers=$(grep -c NUM35 heard)
    kill -35 "$wrapper"
    eventually awk -v before="$markers" '/NUM35/ { count++ } END { exit count <= before }' heard
    expect_equal "$(grep -c RTMIN heard)" "$1"
}

if natively 'real-time signals'; then
    # A burst is not passed on as if its later signals were ours alone.
    for pause in 0 0 0.005 0.01 0.02 0.02 0.03; do
        kill -RTMIN -- "-$wrapper"
        sleep $pause
    done
    heard_in_all 9
    kill "$wrapper"
    wait "$wrapper"
    start 'setpgrp'
    read -ra others < <(children)
    kill -RTMIN "$wrapper" "${others[@]}"
    heard_in_all 1
    kill -RTMIN -- "-$wrapper"
    heard_in_all 2
    before=$(children)
    read -ra others <<<"$before"
    kill -RTMIN "${others[@]}"
    eventually are_new "$before"
    kill -RTMIN "$wrapper"
    heard_in_all 4
    kill "$wrapper"
    wait "$wrapper"

    # Alone, a command that left a script's group would not hear that group's signals.
    : >heard
    sh -c 'trap : RTMIN; cuda-triage run -- perl -e "$0"; :' 'setpgrp; $| = 1;
        $SIG{$_} = sub { print "$_[0]\n" } for qw(RTMIN NUM35);
        print STDERR getppid, "\n"; select undef, undef, undef, 0.05 while 1' >heard 2>pid &
    eventually test -s pid
    wrapper=$(<pid)
    eventually has_probes
    kill -RTMIN -- "-$!"
    heard_in_all 0
    kill "$wrapper"
    rm pid
    start
fi

kill -TSTP "$wrapper"
expect 'the command stops' eventually is_stopped "$command"
expect 'we stop with it' eventually is_stopped "$wrapper"
kill -CONT "$wrapper"
expect 'the command continues' eventually is_running "$command"

# As a profiler does it
kill -STOP "$command"
eventually is_stopped "$command"
kill -USR1 "$wrapper"
kill -CONT "$command"
expect 'we go on when only the command was stopped' eventually grep -q USR1 heard

kill -KILL "$wrapper"
expect 'the command dies with us' eventually has_gone "$command"

# timeout signals its child, and then the child's group.
run timeout --preserve-status 0.5 cuda-triage run -- perl -e 'setpgrp; sleep 20'
expect_status 143

# Such a second signal may come after the command has ended, and must not cut the diagnosis short.
for name in TERM HUP INT; do
    : >report
    cuda-triage run --json --output=report -- perl -e '
        $SIG{$_} = sub { print "CUDA error: an illegal memory access was encountered\n"; exit 9 } for qw(TERM HUP INT);
        print STDERR "$$\n"; select undef, undef, undef, 0.05 while 1' >heard 2>pid &
    wrapper=$!
    eventually test -s pid
    perl -MTime::HiRes=time,sleep -e '($name, $wrapper, $command) = @ARGV; kill $name, $wrapper;
        do { $end = time + 0.5; sleep 0.001 } while kill 0, $command;
        sleep 0.001 while time < $end && kill $name, -$wrapper' $name "$wrapper" "$(<pid)"
    wait "$wrapper"
    expect_equal "$name $?" "$name 9"
    expect "the diagnosis survives a repeated $name" grep -q kernel-fault report
    rm pid
done

# What the command has written survives SIGKILL, even while the reader is slow.
mkfifo slow
for target in '$PPID' 0; do
    { sleep 0.3; tail -c 11 >"last $target"; } <slow &
    cuda-triage run -- sh -c "head -c 100000 /dev/zero; echo last words; kill -KILL $target" >slow &
    wait $!
    expect "after a SIGKILL to $target" eventually grep -qx 'last words' "last $target"
done 2>/dev/null

# A reader that is stuck holds back neither signals nor our own end.
mkfifo stuck
exec 3<>stuck
cuda-triage run -- sh -c 'echo $$ >pid; head -c 100000 /dev/zero; echo >written; exec sleep 60' >stuck &
wrapper=$!
eventually test -s written
kill "$wrapper"
expect 'the command is signalled' eventually has_gone "$(<pid)"
ends_when_signalled() { kill "$wrapper"; has_gone "$wrapper"; }
expect 'we can be ended' eventually ends_when_signalled
finish
