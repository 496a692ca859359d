#!/bin/bash
# cuda-triage run on real jobs that run out of memory in each way, or that ignore a refused call.
# shellcheck source=tests/gpu/cases.sh
. "${top_srcdir:?}/tests/gpu/cases.sh"
memory='[gpu-memory-full]'

start request "1|$memory|larger than the GPU's total memory" "$failing" memory
start big-block '0|warning: |[launch-refused]|2048|may be wrong' "$failing" ignore-block
start swapped '0|warning: |[direction-swapped]' "$failing" ignore-swap
start probes 0 "$failing" probe
if has_module torch; then
    start cap "1|$memory|its own limit" python3 "$script" torch-cap
    start pinned '1|[host-memory-full]' python3 "$script" torch-pinned
    start on-cpu '0|[ran-on-cpu]|CUDA_VISIBLE_DEVICES' env CUDA_VISIBLE_DEVICES=99 python3 "$script" torch-anywhere
    start anywhere 0 python3 "$script" torch-anywhere
fi
wait "${jobs[@]}"

# Each of these fills the GPU.
start growth "1|$memory|grew step by step" "$failing" leak
wait $!
for name in "${names[@]}"; do check "$name"; done
finish
