#!/bin/bash
# cuda-triage run at an interactive shell, in tmux.
# shellcheck disable=SC2016 # The shell in tmux expands these.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/run/waiting.sh
. "$top_srcdir/tests/triage/run/waiting.sh"
require less perl tmux
cd "$scratch" || exit
export TMPDIR=$scratch PS1='$ ' HISTFILE=/dev/null

terminal() { tmux -S "$scratch/tmux" -f /dev/null "$@"; }
trap 'terminal kill-server; rm -rf "$scratch"' EXIT
terminal new-session -d -x 100 -y 30 env --default-signal bash --norc --noprofile

has_line() { out=$(terminal capture-pane -p) && grep -qE "^($1) *\$" <<<"$out"; }
lacks_line() { ! has_line "$1"; }
shows() { expect "the screen shows $1" eventually has_line "$1"; }
press() { terminal send-keys "$@"; }
enter() { press -l "$1" && press Enter; }
has_size() { [[ $(stty -F "$(terminal display -p '#{pane_tty}')" size) == "$1 $2" ]]; }
# resize ROWS COLUMNS: tmux holds back a resize that follows another closely.
resize() { terminal resize-window -y "$1" -x "$2" && eventually has_size "$@"; }
# start SCRIPT: on a clean screen.
start() {
    printf '%s\n' "$1" >script
    enter 'clear; echo cleared'
    eventually has_line cleared
    enter 'clear; cuda-triage run -- bash script; echo "status $?"'
}

start 'test -t 0 && test -t 1 && test -t 2 && echo terminals; printf "a\nb\n"
    printf "\e[31mred\e[0m\n"; echo reopened >/dev/stderr; printf "10%%\r99%%"; read -r line; echo "got $line"'
shows terminals
shows b
shows reopened
shows 99%
expect 'colour' contains "$(terminal capture-pane -pe)" $'\e[31mred'
enter typed
shows 'got typed'
shows 'status 0'

# The terminal receives the same bytes with and without us.
bytes_of() {
    terminal pipe-pane "cat >'$scratch/$1'"
    enter "$1 printf '<%s\n\t%s\r\n>' x y; echo \"ended \$?\""
    eventually grep -q 'ended 0' "$1"
    terminal pipe-pane
    tr '\r\n' RN <"$1" | grep -o '<x.*y[RN]*>'
}
expect_equal "$(bytes_of 'cuda-triage run')" "$(bytes_of env)"

enter 'clear; cuda-triage run -- sh -c "test -t 1 || test ! -t 2 || echo only stderr" | cat'
shows 'only stderr'

# What the command does not read is left for the shell.
mkfifo go
start 'echo waiting; read -r _ <go'
shows waiting
enter 'echo "typed $((6 * 7))"'
echo >go
shows 'typed 42'

# The signal may come twice in quick succession, and bash drops one that comes during its trap.
cat >sizes.pl <<'END'
my $is_stale = 1;
$SIG{WINCH} = sub { $is_stale = 1 };
while (1) {
    if ($is_stale) { $is_stale = 0; print `stty size <&2` }
    select undef, undef, undef, 0.02;
}
END
start 'exec perl sizes.pl'
shows '30 100'
resize 25 90
shows '25 90'
press C-c

start 'trap "echo; echo interrupt \$((++count))" INT; trap "echo; echo total \$count; exit 5" QUIT
    echo ready; ulimit -c 0; while :; do sleep 0.05; done'
shows ready
press C-c
shows 'interrupt 1'
press "C-\\"
shows 'total 1'
shows 'status 5'

# One Ctrl-C ends a diagnosis, which here waits for a reader.
mkfifo unread
echo 'echo $$ $PPID >pids; echo "CUDA error: misaligned address"; exit 1' >script
enter 'clear; cuda-triage run --output=unread -- bash script'
shows 'CUDA error: misaligned address'
read -r command wrapper <pids
takes_interrupt() { ! (($(awk '/^SigBlk/ { print "0x" $2 }' "/proc/$wrapper/status") & 2)); }
eventually takes_interrupt
expect 'the diagnosis is under way' is_running "$wrapper"
press C-c
expect 'Ctrl-C ends it' eventually has_gone "$wrapper"
has_gone "$wrapper" || kill -KILL "$wrapper"

# Job control
start 'echo $$ $PPID >pids; echo ready; read -r line; echo "got $line"; stty size <&2; exit 4'
shows ready
read -r command wrapper <pids
press C-z
shows 'status 148'
expect 'the command has stopped' is_stopped "$command"
resize 30 100
enter 'set -b; clear; bg; wait; echo "it wants the terminal"'
shows 'it wants the terminal'
expect 'we stop with it' eventually is_stopped "$wrapper"
enter 'fg; echo "status $?"'
eventually is_running "$command"
enter resumed
shows 'got resumed'
shows '30 100'
shows 'status 4'

# A command that ignores Ctrl-Z is not stopped, and neither are we.
start 'trap "" TSTP; echo ready; read -r line; echo "got $line"'
shows ready
press C-z
enter on
shows 'got on'
shows 'status 0'

# Curses sets the modes through standard output, and reads standard input.
start 'stty -icanon -echo <&1; echo ready; key=$(head -c 1); stty icanon echo <&1; echo "key $key"'
shows ready
press k
shows 'key k'
shows 'status 0'
enter 'stty -a | grep -oE " -?(icanon|echo|opost|extproc)\b|^-?opost" | xargs'
shows 'opost icanon echo -extproc'

# less reads its keys from the terminal that standard error is on.
start 'seq 100 | less; read -r line; echo "got $line"'
shows 29
press G
shows 100
press q
eventually lacks_line '\(END\)'
enter after
shows 'got after'

# When the terminal goes, the command hears of it and nothing is left.
start 'echo $$ $PPID >pids; trap "echo >hung-up; exit" HUP; echo ready; while :; do sleep 0.05; done'
shows ready
read -r command wrapper <pids
terminal new-window -d
terminal kill-pane
expect 'the command is told' eventually test -e hung-up
expect 'we end' eventually has_gone "$wrapper"
expect_equal "$(compgen -G 'cuda-triage-*')" ''
finish
