#!/bin/bash
# cuda-triage summarize over burns: the stand-in's report, as ten nodes would give it.
# shellcheck source=tests/triage/burn/stage.sh
. "${top_srcdir:?}/tests/triage/burn/stage.sh"

# A user who may not read the kernel log could never pass --strict.
cuda-triage burn --time=0.05 --json | jq -c '.coverage.kernel_log = "observed"' >"$scratch/report"

# summarizes FILTER [OPTION...]: the filter changes the second card of gpu7 alone.
summarizes() {
    jq -c 'range(10) as $n | .host = "gpu\($n)" | if $n == 7 then .burn.gpus[1] |= ('"$1"') else . end' \
        "$scratch/report" >"$scratch/fleet"
    run cuda-triage summarize "${@:2}" "$scratch/fleet"
}

summarizes . --strict --json
expect_status 0
expect_json '[.answered, .compared_cards, .odd_ones, .slow_cards, .hot_cards]' '[10,20,[],[],[]]'

summarizes '.units.tensor.rate *= 0.75 | .units.upload.rate *= 0.5 | .peak_temperature += 19' --json
expect_json '[.hot_cards, (.slow_cards[] | .host, .pci_address, .phase, .unit, .gb_per_s)]' \
    '[[],"gpu7","0000:3c:00.0","tensor","TFLOP/s",null]'
summarizes '.units.memory.rate *= 0.5 | .peak_temperature += 20'
expect_status 0
expect_out 'gpu7 GPU 1 at 0000:3c:00.0: memory 450.0 GB/s, 50% of the median for Stand-in (900.0)'
expect_out 'gpu7 GPU 1 at 0000:3c:00.0: 80 C, where the median for Stand-in is 60 C'
summarizes '.peak_temperature += 20' --strict
expect_status 1
expect_out 'a card is hot'
summarizes '.units.memory.rate *= 0.2 | .comparable = false' --strict
expect_status 0

summarizes '.vbios = "96.00.30.00.01" | .ecc = false | .pcie_generation = 3' --strict
expect_status 1
expect_out $'VBIOS     96.00.30.00.01 on gpu7 (usually 96.00.74.00.01)\n            gpu7 at 0000:3c:00.0'
expect_out 'ECC       off on gpu7 (usually on)'
expect_out 'PCIe      generation 3 on gpu7 (usually generation 4)'
summarizes '.power_limit_mw = 250000 | .units.fp32.rate *= 0.6' --json
expect_json '[.slow_cards, (.odd_ones[] | .property, .value, .cards)]' \
    '[[],"power_limit","250 W",[{"host":"gpu7","pci_address":"0000:3c:00.0"}]]'

# A node on which only one card was burnt lacks what the others have.
summarizes '.pci_address = "0000:3b:00.0"' --json
expect_status 3
expect_json '.nodes.partial.hostlist' gpu7
summarizes '.units = 7 | .vbios = {} | .ecc = "x"' --json
expect_status 0

STANDIN_FAULT=bad-sm cuda-triage burn --time=0.05 --only=compute --json >"$scratch/failed"
run cuda-triage summarize "$scratch/failed"
expect_status 1
expect_out '[burn-compute-fault]'
expect_out 'on SM 2'

# The acceptance test of cuvet-cluster(7), with this machine for the cluster.
reads_kernel_log 'the acceptance test' || finish
# shellcheck disable=SC2317 # the page's command calls it
clush() { "${@:3}" --time=0.05 | jq -c '.host = "gpu1"' | sed 's/^/gpu1: /'; }
acceptance=$(sed -n '/^clush .* burn /,/^\.Ed/{/^\.Ed/q; p}' "$top_srcdir/man/cuvet-cluster.7" |
    sed 's/\\e$/\\/; s/\[001-200\]/1/; s/gpus=8/gpus=2/; s|/var/tmp/||')
cd "$scratch" || exit
run eval "$acceptance"
expect_status 0
expect_out '1 node answered'
STANDIN_FAULT=slow-compute run eval "$acceptance"
expect_status 1
expect_out '[burn-card-slow]'
finish
