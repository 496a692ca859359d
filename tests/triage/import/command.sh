#!/bin/bash
# cuda-triage --replay on NVIDIA's own files: verdicts, causes and refusals.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require jq gzip
smi=$top_srcdir/tests/triage/import/smi-580.txt
report=$scratch/nvidia-bug-report.log
sed -e "/@SMI@/{r $smi" -e 'd}' "$top_srcdir/tests/triage/import/bug-report.txt" >"$report"

# gives VERDICT COMMAND...: the status and the ids of errors and warnings for what COMMAND prints.
# A capture of it must replay to the same report.
gives() {
    "${@:2}" >"$scratch/file"
    run cuda-triage --replay - --json --capture "$scratch/capture" <"$scratch/file"
    expect_json '[.status] + ([.findings[] | select(.severity != "note") | .id] | unique) | join(" ")' "$1"
    expect_equal "$(cuda-triage --replay "$scratch/capture" --json)" "$out"
}

# with_smi TEXT [SED_OPTION...]: the report, with TEXT as all that nvidia-smi printed.
with_smi() {
    sed -e "/nvidia-smi --query\$/,/^___/c/usr/bin/nvidia-smi --query\\n$1\\n$(head -n 1 "$report")" \
        "${@:2}" "$report"
}
safe_mode() { sed -e 's|^/usr/bin/nvidia-smi --query$|Skipping nvidia-smi|' "$@" "$report"; }
logged() { echo "/number 509/a[ $1.0] NVRM: $2"; }

gives ok cat "$smi"
gives ok gzip -c "$report"
expect_json '[.host, (.gpus | length)]' '["node07",2]'
expect_json '.findings[] | .id, .evidence[]' \
    $'earlier-fault\nkernel log, Feb 28 23:41:02: NVRM: Xid (PCI:0000:af:00): 79, GPU has fallen off the bus.'
run cuda-triage --replay "$report"
expect_out 'libcuda      not checked'
gives ok safe_mode
gives 'warning gpu-throttled' sed '/Brake/s/Not //' "$smi"
expect_out 'HW Power Brake Slowdown'
run cuda-triage --replay <(sed '/Brake/s/Not //' "$smi")
expect_out 'has 2 warnings, and no kernel was run'
gives 'error ecc-error gpu-needs-replacing' sed '/Failure/s/No/Yes/' "$report"
gives 'error gpu-needs-reset' sed 's/P0/GPU requires reset/' "$smi"
gives 'error gpu-off-bus' safe_mode -e "$(logged 900 'Xid (PCI:0000:3b:00): 79, GPU has fallen off')"
gives 'warning uvm-broken' sed '/Addressing/s/None/Unknown Error/' "$smi"

gives unknown head -n 30 "$smi"
expect_equal "$status" 3
gives unknown sed '/^GPU 00000000:AF/Q' "$smi"
gives ok sed -e '1i# nvidia-smi -q -i 0' -e '/^GPU 00000000:AF/Q' "$smi"
gives unknown head -n 120 "$smi"
gives unknown sed '/^dmesg/q' "$report"
gives unknown head -c 900 <(gzip -c "$report")

mismatch='Failed to initialize NVML: Driver/library version mismatch'
complaint='API mismatch: the client has the version 580.105.08, but'
gives 'error reboot-needed' echo "$mismatch"
gives 'error reboot-needed' with_smi "$mismatch" -e "$(logged 90000 "$complaint")"
expect_out 'libraries (580.105.08)'
gives 'error driver-half-upgraded' with_smi "$mismatch" -e "$(logged 12 "$complaint")"
mixed='/number 509/a[ 5.0] nvidia-modeset: Version mismatch: nvidia.ko(580.95.05) nvidia-modeset.ko(570.86.15)'
gives 'error driver-half-upgraded libcuda-missing' with_smi "NVIDIA-SMI couldn't find libnvidia-ml.so" -e "$mixed"
gives ok sed "$mixed" "$report"
gives 'warning reboot-needed' safe_mode -e "$(logged 90000 "$complaint")"
gives ok safe_mode -e "$(logged 900 "$complaint")" -e "$(logged 950 'loading NVIDIA UNIX')"
gives ok sed "$(logged 90000 "$complaint")" "$report"

unreached="NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
unloaded=(-e 's|nvidia/./version$|& does not exist|' -e '/driver in use: nvidia/d')
gives 'error module-not-loaded' echo "$unreached"
gives 'error device-nodes-missing' with_smi "$unreached"
gives 'error module-not-loaded' with_smi "$unreached" "${unloaded[@]}"
gives 'error module-not-built' with_smi "$unreached" "${unloaded[@]}" -e '/^vermagic/d'
gives 'error module-not-loaded' with_smi "$unreached" "${unloaded[@]}" -e '/^vermagic/d' -e 's/^Ubuntu/Debian/'
gives 'error libcuda-missing' echo "NVIDIA-SMI couldn't find libnvidia-ml.so library in your system."
gives 'error gpu-init-failed' echo 'No devices were found'
gives 'unknown nvml-failed' echo 'Failed to initialize NVML: Unknown Error'

handle='Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error'
gives 'error gpu-off-bus' echo "$handle"
gives 'error gpu-off-bus' echo 'Unable to determine the device handle for GPU1: Unknown Error'
gives 'error gpu-needs-reset' with_smi "$handle" -e "$(logged 900 'Xid (PCI:0000:3b:00): 119, Timeout')"
expect_out 'power-cycle'

# is_refused WORDS COMMAND...
is_refused() {
    "${@:2}" >"$scratch/file"
    refuses "$1" cuda-triage --replay "$scratch/file"
}
many_gpus() { for n in {0..1024}; do printf 'GPU %x:3b:00.0\n' "$n"; done; }
too_large() { cat "$report" && truncate -s 257M "$scratch/file"; }
is_refused 'not a capture' cat /bin/sh
is_refused 'without -x' echo '<nvidia_smi_log>'
is_refused 'packed twice' gzip -c <(gzip -c "$report")
is_refused 'unzip -p' cat <(printf 'PK\3\4') "$report"
is_refused xzcat printf '\3757zXZ\0'
is_refused 'UTF-16' iconv -t UTF-16 "$smi"
is_refused 'more than one bug report' cat "$report" "$report"
is_refused 'more than one machine' cat "$smi" <(sed 's/aaaa/eeee/' "$smi")
is_refused 'compressed data is damaged' cat <(gzip -c "$report" | head -c -8) <(echo 'not its sum')
is_refused 'limit of 1024' many_gpus
is_refused 'limit of 2048' safe_mode -e "/number 509/r "<(seq -f '[ 9.0] NVRM: RmInitAdapter failed %g' 2100)
is_refused 'limit of 256 MiB' too_large
finish
