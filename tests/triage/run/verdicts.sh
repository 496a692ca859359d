# shellcheck shell=bash
# Runs a script under cuda-triage run, with a stand-in driver, and checks the findings.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/run/waiting.sh
. "$top_srcdir/tests/triage/run/waiting.sh"
require jq perl
[ ! -e /proc/driver/nvidia ] || skip 'a real driver would mix with the stand-in'
cd "$scratch" || exit
mkdir lib tmp
ln -s "$top_builddir/tests/standin/.libs/driver.so" lib/libcuda.so.1
ln -s libcuda.so.1 lib/libcuda.so
ln -s libcuda.so.1 lib/libnvidia-ml.so.1
export LD_LIBRARY_PATH=$scratch/lib STANDIN_GPUS=1 STANDIN_CALLS=$scratch/calls TMPDIR=$scratch/tmp
export BASH_ENV=$top_srcdir/tests/triage/run/pretend.sh
unset CUDA_VISIBLE_DEVICES SLURM_JOB_ID CUDA_LOG_FILE PYTHONFAULTHANDLER "${!CUDA_ENABLE_@}" "${!CUDA_COREDUMP_@}"

# gives STATUS FINDINGS SCRIPT [OPTION]...: live, and the same again from the capture.
gives() {
    rm -f calls capture
    # Only --keep-core asks for a core.
    [[ $3 != *dump\ * && $3 != *core_path* ]] || set -- "$@" --keep-core
    run cuda-triage run --capture=capture "${@:4}" -- bash -c "$3"
    expect_status "$1"
    expect_equal "$(sed -nE 's/^(error|warning): .*\[([a-z-]+)\]$/\1 \2/p' <<<"$err" | xargs)" "$2"
    [[ ! $2 ]] || expect 'the replay says the same' contains "$err" "$(cuda-triage --replay capture)"
    [[ $2 ]] || expect 'nothing was observed' test ! -e calls -a ! -e capture
}
