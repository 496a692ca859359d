#!/bin/bash
# The python line of the plain check, live and replayed on staged machines.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/inspect/stage.sh
. "$top_srcdir/tests/triage/inspect/stage.sh"
triage=$(command -v cuda-triage)
line='.layers[] | select(.name == "python") | .state + ": " + .text'
findings='[.findings[] | .severity, .id] | join(" ")'

# on MACHINE [OPTION]...: replays that machine, with this environment's facts added.
on() {
    VIRTUAL_ENV=$venv cuda-triage --passive --capture="$scratch/here.json" >/dev/null
    jq --slurpfile here "$scratch/here.json" '.facts += ($here[0].facts |
        with_entries(select(.key | test("^(python|binary|load)\\."))))' \
        "$top_srcdir/tests/lib/diagnose/machines/$1.json" >"$scratch/staged.json"
    run cuda-triage --json --replay="$scratch/staged.json" "${@:2}"
}

new_environment
add_torch
described="ok: torch 2.5.1+cu124 (CUDA 12.4) in $venv"
for activation in VIRTUAL_ENV="$venv" CONDA_PREFIX="$venv" PATH="$venv/bin:$PATH"; do
    run env "$activation" "$triage" --passive --json
    expect_json "$line" "$described"
done
run env VIRTUAL_ENV="$venv" "$triage" --passive --json --node
expect_json "$line" "not checked: --node does not check it"
mkdir "$scratch/tools"
ln -s "$(command -v bash)" "$(command -v sed)" "$scratch/tools"
run env PATH="$scratch/tools" "$triage" --passive --json
expect_json "$line" "not checked: no environment is active"

on healthy.h200-hardware
expect_status 0
expect_json "$line" "$described"

# The toolkit is too new, which matters only to a job that does not bring its own CUDA.
machine=toolkit-too-new.toolkit-13-driver-535
on $machine
expect_status 0
expect_json "$findings" "note toolkit-too-new"
run cuda-triage --json --replay="$top_srcdir/tests/lib/diagnose/machines/$machine.json"
expect_json "$findings" "error toolkit-too-new"

# Without starting CUDA, the GPU is known by its name.
library "$site/torchvision/_C.so" "$(kernels 90)" "$site/torch/lib/libc10.so" "$site/nvidia/cuda_runtime/lib/libcudart.so.12"
on $machine
expect_json .findings[0].summary "torchvision 0.20.1 has no code for sm_80 (error 209)"

rm "$site/nvidia/nccl/lib/libnccl.so.2"
on healthy.h200-hardware
expect_status 1
expect_json '.findings[0] | [.id, .who]' '["library-missing","user"]'
expect_json "$line" "${described/ok/failed}; see the findings"
on healthy.h200-hardware --node
expect_status 0

# A warning about a display card hides no error in a library.
new_environment
add_torch
rm -r "$site"/torchvision*
with_display_card() {
    on healthy.h200-hardware
    run cuda-triage --json --replay=<(jq '.facts += (.facts | with_entries(
        select(.key | startswith("cuda.gpu.0.")) | .key |= sub("0"; "1"))) |
        .facts["cuda.gpu.1.capability"] = "35"' "$scratch/staged.json")
}
with_display_card
expect_json "$findings" "warning no-kernel-image"
library "$site/nvidia/cublas/lib/libcublas.so.12" "$(kernels 100)"
with_display_card
expect_status 1
expect_out "libcublas.so.12, which torch"

new_environment
torch_says 2.6.0+cpu None
on healthy.h200-hardware
expect_status 0
expect_json '[.status, .findings[0].id]' '["warning","package-cpu-only"]'
on healthy.h200-hardware --node
expect_json .status ok

finish
