# shellcheck shell=bash
# Sourced by every test script. A script runs commands, states what it expects, and ends in `finish`.
set -u
: "${top_srcdir:?}" "${top_builddir:?}"
PATH=$top_builddir/bin:$PATH
# This machine's own cuvet.conf must not change what a test finds.
export CUVET_CONFIG=/dev/null
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
passed=0 failed=0 last_command='' status=0 out='' err=''

# run COMMAND...: sets $status, $out and $err.
run() {
    last_command=$*
    "$@" >"$scratch/stdout" 2>"$scratch/stderr"
    status=$?
    out=$(<"$scratch/stdout") err=$(<"$scratch/stderr")
}

# expect WHAT COMMAND...: COMMAND must succeed.
expect() {
    if "${@:2}"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAIL: %s\n  after: %s (status %s)\n  stdout: %s\n  stderr: %s\n' \
            "$1" "$last_command" "$status" "${out:0:3000}" "${err:0:3000}"
    fi
}

contains() { [[ $1 == *"$2"* ]]; }
lacks() { [[ $1 != *"$2"* ]]; }

expect_status() { expect "status $1" test "$status" = "$1"; }
expect_out() { expect "\"$1\" on stdout" contains "$out" "$1"; }
expect_no_out() { expect "no \"$1\" on stdout" lacks "$out" "$1"; }
expect_err() { expect "\"$1\" on stderr" contains "$err" "$1"; }
expect_equal() { expect "\"$1\" equals \"$2\"" test "$1" = "$2"; }

# expect_json FILTER VALUE: what jq makes of stdout. GPU nodes may lack jq, so not for GPU tests.
expect_json() { expect_equal "$(jq -cr "$1" <<<"$out")" "$2"; }

# refuses TEXT COMMAND...: status 2, nothing on stdout, and one line on stderr that holds TEXT.
refuses() {
    run "${@:2}"
    expect_status 2
    expect_err "$1"
    expect "one line, on stderr only" test -z "$out" -a "$(wc -l <"$scratch/stderr")" = 1
}

skip() {
    echo "SKIP: $*"
    exit 77
}

require() {
    local program
    for program; do command -v "$program" >/dev/null || skip "$program is not installed"; done
}

# A build that was configured --without-cuda has cuda-triage alone, and sets NVCC to nothing.
built_with_cuda() { [[ -n ${NVCC-unnamed} ]]; }
require_cuda() { built_with_cuda || skip "this build was configured --without-cuda"; }

# natively WHAT: fails, and says so, under qemu, which has memory, files and signals of its own.
natively() { [[ -z ${UNDER_QEMU-} ]] || ! echo "SKIP: $1, under qemu"; }

# A driver's library can be installed without a GPU, as Debian's toolkit does.
has_system_libcuda() { [[ $(PATH=$PATH:/sbin ldconfig -p) == *libcuda.so.1* ]]; }

# Without it, --strict adds a finding of its own. Most systems let only root read it.
reads_kernel_log() { { : </dev/kmsg; } 2>/dev/null || ! echo "SKIP: $1, which needs the kernel log"; }

built_tools() {
    echo cuda-triage
    ! built_with_cuda || printf '%s\n' cuda-{devinfo,hello,vecadd}
}

has_gpu() { cuda-devinfo >/dev/null 2>&1; }
require_gpu() {
    require_cuda
    has_gpu || skip "there is no usable GPU"
}

finish() {
    echo "$passed checks passed, $failed checks failed"
    [[ $failed == 0 && $passed != 0 ]]
    exit
}
