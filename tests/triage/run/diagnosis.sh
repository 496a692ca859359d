#!/bin/bash
# What cuda-triage run concludes. The driver is a stand-in, and the commands are scripts that print,
# log and dump what real programs did.
# shellcheck disable=SC2016 # The inner shells expand these.
# shellcheck source=tests/triage/run/verdicts.sh
. "${top_srcdir:?}/tests/triage/run/verdicts.sh"

started_no_cuda() { expect 'CUDA was not started' test ! -s calls; }

# Silence
gives 0 '' 'echo "CUDA error: out of memory"; refuse 2 cuMemAlloc_v2'
expect_equal "$err" ''
gives 3 '' 'refuse 201 cuCtxGetDevice_v2; echo "Invalid argument" >&2; exit 3'
expect_equal "$err" $'Invalid argument\ncuda-triage run: no sign of a GPU failure was found, so capture was not written'
gives 139 '' 'ulimit -c 0; kill -SEGV $$'
gives 1 '' 'echo "CUDA out of memory; retrying"; refuse 2 cuMemAlloc_v2; raise "KeyError: 7"'
gives 1 '' 'echo "CUDA out of memory; retrying"; (raise "KeyError: 7" "[rank1]: "); raise "errors.ChildFailedError:"'
gives 1 '' 'refuse 2 cuMemAlloc_v2; touch -d "1 minute ago" "$CUDA_LOG_FILE"; exit 1'
gives 143 '' 'echo "CUDA out of memory; retrying"; kill $$'
gives 143 'error kernel-fault' 'echo "CUDA out of memory; retrying"; echo "CUDA error: misaligned address"; kill $$'
gives 143 'error gpu-memory-full' '(raise "RuntimeError: CUDA out of memory"); kill $$'
gives 1 '' 'echo "test cudaErrorIllegalAddress: passed"; exit 1'
gives 1 '' 'echo "watching for CUDA_ERROR_LAUNCH_FAILED"; raise "KeyError: 7"'
gives 1 'error kernel-fault' 'echo cudaErrorIllegalAddress; exit 1' --no-core
gives 1 'error kernel-fault' 'refuse 700 cuCtxSynchronize; echo cudaErrorIllegalAddress; exit 1'
gives 1 'error kernel-fault' 'echo "a.cu:9 code=700(cudaErrorIllegalAddress)"; exit 1'

# A package that is missing would be missing on a node with a GPU too.
STANDIN_GPUS=0 run cuda-triage run -- bash -c "raise \"ModuleNotFoundError: No module named 'torch'\""
expect 'the package leads' grep -q 'PyTorch cannot be imported' < <(grep -m 1 '^error: ' <<<"$err")
expect_err "The job's environment is at fault."

# So would these fail there, and the lack of a GPU is blamed only for what follows from it.
without_gpu() {
    LD_LIBRARY_PATH='' run cuda-triage run -- bash -c 'echo "importing torch.cuda"; echo "$0" >&2; exit 1' "$1"
    err=$(grep -m 1 '^error: ' <<<"$err")
    expect_err "$2"
}
without_gpu 'RuntimeError: DataLoader worker (pid 7) is killed by signal: Killed.' 'worker was killed'
without_gpu 'RuntimeError: DataLoader worker (pid(s) 7) exited unexpectedly' 'DataLoader worker ended'
without_gpu 'ProcessExitedException: process 0 terminated with signal SIGSEGV' 'crashed in compiled code'
without_gpu 'ImportError: libGL.so.1: cannot open shared object file: No such file' 'could not be loaded'
without_gpu 'ImportError: /env/torch/_C.so: undefined symbol: frobnicate' 'needs a symbol'
if [[ $(LD_LIBRARY_PATH='' cuda-triage) == *'[no-gpu]'* ]]; then
    without_gpu 'ValueError: ProcessGroupNCCL is only supported with GPUs, no GPUs found!' '[no-gpu]'
fi

# One run inside another gives one diagnosis.
for script in 'echo CUDA error: invalid device ordinal; exit 1' 'echo no kernel image is available; exit 1'; do
    run cuda-triage run -- cuda-triage run -- bash -c "$script"
    expect_equal "$(grep -c '^error: ' <<<"$err")" 1
done

# A kernel's fault
gives 134 'error kernel-fault' 'echo $$; dump illegal; abort'
expect_err 'error: kernel gather(int*, unsigned long) used an address that it does not own [kernel-fault]'
expect_err "failing.cu:31, on NVIDIA H200, in process $out"
expect_err 'in block (3,0,0), among threads (32,0,0) to (63,0,0)'
expect_err 'The program is at fault. No fault was seen on'
started_no_cuda
gives 1 'error kernel-fault error kernel-fault' \
    'for name in trap assert assert assert; do bash -c "dump $name"; done; exit 1'
expect 'the first leads' contains "${err%%check_bound*}" 'give_up() stopped itself'
expect_err 'the same in 2 more processes'
gives 134 'error kernel-fault' 'dump illegal; truncate -s 5000 "$(core_path)"; abort'
expect_err 'a GPU core dump could not be read: it is cut short'
gives 1 'error kernel-fault' 'echo "CUDA error: misaligned address"; env | grep -E "^CUDA.*COREDUMP|^PYTHONFAULT"; exit 1' --no-core
expect_equal "$out" 'CUDA error: misaligned address'
expect_err 'the kernel is not named: --no-core was given'
expect 'it does not advise itself' lacks "$err" 'cuda-triage run'
TMPDIR=/no/room gives 1 'error kernel-fault' 'echo "CUDA error: misaligned address"; exit 1'
expect_err '/no/room: No such file'
STANDIN_FAULT=ecc STANDIN_GPUS=3 gives 134 'error ecc-error warning kernel-fault' 'dump illegal; abort'
expect_err ', is at fault.'

# Of an Xid, only one that names the command's process while it ran counts.
with_xid() {
    jq --arg text "NVRM: Xid (PCI:0000:3b:00): 31, pid=$1, name=solver, MMU Fault" --arg time "$2" '.facts |=
        with_entries(select(.key | test("^(core|log)[.][0-9]") | not)) + {"log.0.text": $text, "log.0.time": $time,
        "log.errno": "0", uptime: "900", "run.started": "800", "run.cuda-pid": "77", "run.status": "0",
        "run.cores-written": "0"} | del(.facts["run.signal"])' capture >edited
    run cuda-triage --replay edited
}
gives 134 'error kernel-fault' 'dump illegal; abort'
with_xid 77 899
expect_out 'saw no error, and exited with 0'
expect_out 'pid=77, name=solver'
with_xid 770 899
expect_no_out kernel-fault
with_xid 77 700
expect_no_out kernel-fault

# Our cores hid a fault from the command, so it must not succeed. Without them, the status is its own.
if unshare --mount true 2>/dev/null && [[ -e /dev/kmsg ]]; then
    lost() {
        : >kmsg
        run unshare --mount sh -c 'mount --bind kmsg /dev/kmsg && exec "$@"' - cuda-triage run "$@" bash -c 'use_cuda
            echo "4,1,$(cut -d. -f1 /proc/uptime)000000,-;NVRM: Xid (PCI:0000:3b:00): 31, pid=$$, name=solver, MMU Fault" >kmsg'
    }
    lost --keep-core
    expect_status 134
    expect_err 'saw no error, and exited with 0'
    lost --keep-core sh -c '"$@"; exit 0' script
    expect_status 0
    expect_err 'saw no error, and exited with 0'
    lost
    expect_equal "$status|$err" '0|'
else
    echo 'SKIP: a lost fault, which needs root'
fi

# A hardware Xid during the run explains a command that failed without a word.
for xid in '79, GPU has fallen off the bus.' '48, pid=1, An uncorrectable double bit error'; do
    run cuda-triage --replay <(jq --arg text "NVRM: Xid (PCI:0000:3b:00): $xid" '.facts |=
        with_entries(select(.key | test("^(core|log)[.][0-9]") | not)) + {"log.0.text": $text, "log.0.time": "899",
        "log.errno": "0", uptime: "900", "run.started": "800", "run.cuda-pid": "77", "run.status": "1"} |
        del(.facts["run.signal"])' capture)
    expect_out 'logged while it ran: NVRM: Xid'
done

# Cores are private and bounded.
rm -r tmp/*
gives 134 'error kernel-fault' 'stat -c %a "${CUDA_COREDUMP_FILE%/*}"
    truncate -s 2G "$(core_path)"; eventually test ! -e "$(core_path)" && echo gone; abort'
expect_equal "$out" $'700\ngone'
expect_err 'core dumps are limited to 1'
gives 0 '' 'truncate -s 20M "$CUDA_LOG_FILE"; eventually test ! -s "$CUDA_LOG_FILE"'
expect_equal "$(ls -A tmp)" ''
gives 134 'error kernel-fault' 'dump call; abort'
expect_err "the core dump is kept in $(echo "$TMPDIR"/*/*/core.*)"
run cuda-triage inspect tmp/*/*/core.*
expect_status 1
expect_out 'in the function fetch(int const*, unsigned long)'
truncate -s 5000 tmp/*/*/core.*
run cuda-triage inspect tmp/*/*/core.*
expect_err 'cut short'
rm -r tmp/*

# The user's own settings win, and an earlier run's files are not this run's.
zcat "$top_srcdir/tests/triage/run/cores/trap.gz" >mine.1
touch -d yesterday mine.1
CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 CUDA_COREDUMP_FILE=mine.%p gives 134 'error kernel-fault' \
    'env | grep -c COREDUMP; zcat "$cores/assert.gz" >"$(core_path)"; abort'
expect_equal "$out $(compgen -G 'mine.*' | wc -l)" '2 2'
expect_err 'check_bound(int) failed an assertion'
gives 1 'error no-kernel-image' 'refuse 209 cuLibraryGetModule; touch -d "1 minute ago" "$CUDA_LOG_FILE"; exit 1'
CUDA_LOG_FILE=my.log gives 1 'error not-an-allocation' 'refuse 1 cuMemFree_v2; exit 1'
gives 1 'error no-kernel-image' 'refuse 209 cuLibraryGetModule; touch -d "1 minute ago" "$CUDA_LOG_FILE"; exit 1'
CUDA_LOG_FILE=my.log gives 1 '' 'exit 1'
CUDA_LOG_FILE=my.log gives 0 '' 'truncate -s 20M my.log; sleep 0.3; test -s my.log'

# The driver's log gives the reason.
gives 1 'error copy-out-of-bounds' 'refuse 1 cuMemcpyHtoD_v2 "Copy is larger than memobj size"
    echo "CUDA error: invalid argument"; refuse 201 cuCtxGetDevice_v2; exit 1'
expect_err "the driver's reason: Copy is larger than memobj size"
started_no_cuda
gives 2 'error launch-refused' 'refuse 1 cuLaunchKernel "block dimensions of (1025,1,1) exceed"; exit 2'

# A symptom ends with the cause that holds here, under the variables that the program had.
no_gpu='raise "RuntimeError: No CUDA GPUs are available"'
CUDA_VISIBLE_DEVICES='' STANDIN_FAULT=mig-empty gives 1 'error devices-hidden error mig-without-instance' "$no_gpu"
expect_err 'printed: RuntimeError: No CUDA GPUs are available'
STANDIN_FAULT=mig-empty gives 1 'error mig-without-instance' "$no_gpu"
expect_err 'The node,'
gives 1 'error mig-without-instance' "for _ in {1..80}; do sleep 60 & idle+=(\$!); done >/dev/null 2>&1
    STANDIN_FAULT=mig-empty bash -c 'use_cuda; $no_gpu'; kill \${idle[*]}; exit 1"
gives 1 'error mig-without-instance' "STANDIN_FAULT=mig-empty bash -c 'use_cuda; $no_gpu'; exit 1"
# A later process that was too brief to be seen must not get an earlier one's variables.
gives 1 'error environment-failed' "STANDIN_FAULT=mig-empty bash -c use_cuda; use_log; $no_gpu"
run cuda-triage run -- env STANDIN_FAULT=mig-empty bash -c "$no_gpu"
expect_err '[mig-without-instance]'
gives 1 'error environment-failed' "$no_gpu"
expect_err 'though CUDA finds one here'
gives 1 'error forked-after-init' 'echo "CUDA error: initialization error"; exit 1'
gives 1 'error bad-ordinal' 'echo "CUDA error: invalid device ordinal"; exit 1'
expect_err 'it can see 1 GPU,'
gives 1 'error no-kernel-image' 'raise "RuntimeError: CUDA error: no kernel image is available for execution on the device"'
gives 1 'error program-failed' 'raise "RuntimeError: Expected all tensors to be on the same device, but found cuda:0 and cpu"'
gives 1 'error command-failed' 'echo "CUDA error: unknown error"; exit 1'
expect_err 'It is not known what is at fault'
gives 1 'warning node-suspected' 'echo "CUDA error: uncorrectable ECC error encountered"; exit 1'
expect_err 'A node is suspected. No fault was seen on'

# A node's fault is blamed only for a failure that it can have caused.
on_faulty_node() { STANDIN_GPUS=3 STANDIN_FAULT=$1 gives 1 "$2" "echo '$3'; exit 1"; }
refused='NCCL WARN Connect to 192.0.2.1<4000> failed : Connection refused'
timed_out='Watchdog caught collective operation timeout: WorkNCCL(SeqNum=4, OpType=ALLREDUCE)'
on_faulty_node ecc 'error ecc-error error program-failed' \
    'RuntimeError: Expected all tensors to be on the same device, but found cuda:0 and cpu'
expect_err 'The program is at fault. The node,'
on_faulty_node ecc 'error ecc-error error command-failed' "$refused"
expect_err 'not known what is at fault. The node,'
on_faulty_node mig-empty 'error command-failed warning mig-without-instance' "$refused"
expect_err NCCL_SOCKET_IFNAME
on_faulty_node mig-empty 'error command-failed warning mig-without-instance' "$timed_out"
on_faulty_node mig-empty 'error command-failed warning mig-without-instance' \
    'RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [192.0.2.1]:4000'
on_faulty_node ecc 'error ecc-error' "$timed_out"
expect_err ', is at fault.'

out_of_memory='raise "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB."'
STANDIN_FAULT=full gives 1 'error gpu-memory-full' "$out_of_memory"
expect_err 'process 1 '
started_no_cuda
run cuda-triage --replay <(jq '.facts["nvml.gpu.0.free-memory"] = .facts["nvml.gpu.0.total-memory"]' capture)
expect_out 'The program is at fault'

# The first of several failures leads, but not one that the program got over.
gives 1 'error gpu-memory-full' "($out_of_memory); raise 'RuntimeError: CUDA error: invalid device ordinal'"
expect_err 'also printed: RuntimeError: CUDA error: invalid device ordinal'
gives 1 'error gpu-memory-full' "($out_of_memory '[rank2]: '); raise 'RuntimeError: Socket closed' '[rank0]: '"
gives 1 'error bad-ordinal' 'echo "CUDA out of memory; retrying" >&2; raise "RuntimeError: CUDA error: invalid device ordinal"'
gives 1 'error kernel-fault' 'yes | head -c 20M; echo "CUDA error: misaligned address"; yes | head -c 20M; exit 1'
expect_err 'from the middle of its output was not read in full'
for script in 'yes | head -c 20M; echo "CUDA error: misaligned address"; yes | head -c 20M; exit 1' \
    'echo "CUDA error: misaligned address" >&2; exit 1'; do
    cuda-triage run --output=piped -- bash -c "$script" 2>&1 | cat >/dev/null
    expect 'a pipe is read too' grep -q kernel-fault piped
    rm -f piped
done

# A script's tee may write its last words just after the script has ended.
cuda-triage run --output=piped -- bash -c '(while kill -0 $$; do :; done 2>&-; echo illegal memory access) & exit 1' | cat >/dev/null
expect 'they are read' grep -q kernel-fault piped
cuda-triage run --output=piped -- sh -c 'truncate -s 300M /dev/stdout; echo illegal memory access >>/dev/stdout; exit 1' >sparse
expect 'what is passed over in a file is counted' grep -qE '29[0-9.]+ MiB from the middle' piped
rm sparse

# Only what the command wrote to a file counts, and the diagnosis overwrites none of it.
echo 'CUDA error: misaligned address' >log
cuda-triage run -- false >>log 2>&1
{ cat log && cuda-triage run -- false; } >second 2>&1
expect_equal "$(cat log second | grep -c '^error: ')" 0
cuda-triage run -- sh -c 'echo illegal memory access >/dev/stdout; exit 1' >>log 2>report
expect 'a file that was emptied is read from its start' grep -q kernel-fault report
run cuda-triage run -- perl -e 'print STDERR "CUDA error: misaligned address\n"; seek STDERR, 0, 0; exit 1'
expect_err $'CUDA error: misaligned address\n\nerror: '

# A fall back to the CPU is one warning, with the real reason.
fell_back='echo "An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed. Falling back to cpu." >&2'
STANDIN_FAULT=mig-empty gives 0 'warning ran-on-cpu' "refuse 100 cuInit; $fell_back"
expect_err 'a framework fell back to the CPU: '
expect_err 'MIG mode'

# The program's own libraries are examined.
$CC -shared -Wl,-soname,libcudart.so.12 -x c /dev/null -o libgone.so
$CC -x c - -x none -Wl,--no-as-needed libgone.so -o program <<<'int main(void) { return 0; }'
run cuda-triage run ./program
expect_status 127
! natively "the program of a running process" || expect_err '[library-missing]'

# A broken package is blamed only for a failure that it can cause.
mkdir -p env/bin env/lib/python3.12/site-packages/torch/lib
printf 'home = /nowhere\nversion = 3.12.3\n' >env/pyvenv.cfg
printf "__version__ = '2.5.1+cu124'\ncuda = '12.4'\n" | tee env/lib/python3.12/site-packages/torch/{__init__,version}.py >/dev/null
$CC -shared -x c /dev/null -x none -Wl,--no-as-needed libgone.so -o env/lib/python3.12/site-packages/torch/lib/libtorch_cuda.so
cp /bin/sh env/bin/python
python_fails() {
    run cuda-triage run env/bin/python -c 'echo "importing torch.cuda"; sleep 0.3; echo "$0" >&2; exit 1' "$1"
    expect_equal "$(sed -nE 's/^error: .*\[([a-z-]+)\]$/\1/p' <<<"$err")" "$2"
}
python_fails 'ImportError: libcudart.so.12: cannot open shared object file: No such file or directory' library-missing
python_fails 'RuntimeError: cuDNN error: CUDNN_STATUS_NOT_INITIALIZED' library-missing
python_fails 'RuntimeError: DataLoader worker (pid 7) is killed by signal: Killed.' command-failed
python_fails 'NCCL WARN Bootstrap : no socket interface found' environment-failed

# Reports go where they are sent, hold no secrets, and feed summarize.
SECRET=hunter2 gives 134 '' 'echo hunter2; dump illegal; abort' --json --output=report.json --capture=ticket
expect 'no secret' lacks "$(<ticket)" hunter2
expect_equal "$(cuda-triage --json --replay ticket)" "$(<report.json)"
expect_equal "$(jq -r '[.tool, .status, .findings[0].id, .findings[0].who] | join(" ")' report.json)" \
    'cuda-triage run error kernel-fault author'
run cuda-triage summarize --json report.json
expect_json '[.causes[0].id, .nodes.error.count]' '["kernel-fault",0]'
STANDIN_FAULT=mig-empty cuda-triage run --json -- bash -c "$no_gpu" 2>job.err
run cuda-triage summarize --json job.err
expect_json '[.causes[0].id, .nodes.error.count]' '["mig-without-instance",1]'
gives 134 'error kernel-fault' 'dump illegal; abort' --output=/no/such/report
expect_err /no/such/report

# A capture holds none of the job's text but the lines that the report quotes, and those are masked.
gives 1 'error kernel-fault' 'echo "CUDA error: misaligned address in serve --token=hunter2"
    for n in 2 100 101 209 218 222; do echo "cudaError_t $n: CUDA error $n at https://me:hunter2@example.org"; done
    refuse 716 cuCtxSynchronize; raise "ValueError: CUDA cannot take dear diary, HF_TOKEN=hunter2" 2>&1'
expect_err 'serve --token=***'
for text in "$err" "$(<capture)"; do
    expect 'no secret' lacks "$text" hunter2
    expect 'no text of the user' lacks "$text" diary
done
expect_equal "$(grep -c example.org capture)" "$(grep -c example.org <<<"$err")"
expect_equal "$(stat -c %a capture)" 600
chmod 644 capture
long="RuntimeError: prompt=\"$(printf 'word %.0s' {1..300})dear diary\" CUDA error: out of memory"
run cuda-triage run --capture=capture -- sh -c 'echo "$0"; exit 1' "$long"
expect_err '***" CUDA error'
expect 'no prompt' lacks "$err$(<capture)" diary
expect_equal "$(stat -c %a capture)" 600

# A script's tee writes its last words just after the script has ended.
# shellcheck disable=SC2317 # It is called by name.
late_words_count() {
    cuda-triage run -- bash -c '(while kill -0 $$; do :; done 2>/dev/null; sleep 0.03
        echo "CUDA error: out of memory") & exit 1' 2>&1 | grep -c gpu-memory-full >/dev/null
}
expect 'the last words are read' eventually late_words_count

# A driver that wrote its log past this limit would kill the job.
run bash -c 'ulimit -f 100; cuda-triage run -- sh -c "echo \${CUDA_LOG_FILE-unset}"'
expect_equal "$out" unset
finish
