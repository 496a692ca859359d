#!/bin/bash
# The pass marks: what is named as slow or hot, and where the same figures must raise no alarm.
# shellcheck source=tests/triage/burn/stage.sh
. "${top_srcdir:?}/tests/triage/burn/stage.sh"

# capture FAULT [OPTION...]
capture() {
    STANDIN_FAULT=$1 cuda-triage burn --time=0.05 --capture "$scratch/$1" "${@:2}" >/dev/null
}

# judged FAULT FACTS FINDINGS [OPTION...]: that capture, with these facts, as if from bare metal.
judged() {
    jq --argjson facts "{$2}" '.facts |= del(.["virtual-machine"]) + ($facts | map_values(tostring))' \
        "$scratch/$1" >"$scratch/edited"
    run cuda-triage burn --json --replay "$scratch/edited" "${@:4}"
    expect_findings "$3"
}
guest='"virtual-machine": 1'
geforce='"burn.card.0.name": "GeForce", "burn.card.1.name": "GeForce"'

# From hardware: a healthy H200 in a virtual machine, without its host name, UUID and serial number.
cp "$top_srcdir/tests/triage/burn/h200.json" "$scratch/h200"
judged h200 '' '' --strict
expect_status 0
expect_json '.burn.gpus[0] | [.result, .pin_rate, .slowdowns.power_cap > 0]' '["passed",4814304000000,true]'
judged h200 '"burn.gpu.0.upload.rate": 12000000000' 'warning burn-link-slow 00:06.0'
judged h200 "$guest"', "burn.gpu.0.upload.rate": 12000000000' ''

capture slow-link --only=links
judged slow-link '' 'warning burn-link-slow 3c'
expect_status 0
expect_results 'passed warning'
expect_out 'copies from the host: 3 GB/s, 10% of the 31.5 GB/s of PCIe 4 x16'
expect_out '12% of the 25 GB/s of the other cards of its model'
judged slow-link '"log.errno": 0' 'error burn-link-slow 3c' --strict
expect_status 1
judged slow-link "$guest" 'warning burn-link-slow 3c'
judged slow-link '"burn.card.1.path-width": 4, "burn.card.1.path-generation": 3' ''
judged slow-link '"burn.card.1.name": "GeForce", "burn.card.1.peak-pcie-width": 2' ''
judged slow-link '"burn.card.1.name": "Another"' 'warning burn-link-slow 3c'
judged slow-link "$guest"', "burn.card.1.name": "Another"' ''
judged slow-link '"burn.gpu.1.mig": 1' ''

capture old-link --only=links
judged old-link '' 'warning burn-link-slow 3c'
expect_out 'stayed at PCIe 3'
judged old-link "$guest" ''
judged old-link "$geforce" ''

STANDIN_GPUS=3 capture slow-peer --only=links
judged slow-peer '' 'warning burn-link-slow 3d,3b'
expect_out 'from 0000:3d:00.0 to 0000:3b:00.0: 50 GB/s, 56% of the 90 GB/s of other GPU pairs'
# With bridges, a pair is held to the links that join those two.
judged slow-peer '"burn.card.2.nvlinks-to-switch": 0, "burn.card.2.nvlink-peers": "00000000:3B:00.0,00000000:3B:00.0"' ''
stuck='"burn.worker.peers.end": "timeout", "burn.worker.peers.silent-ms": 60000, "burn.pair.4.rate": 0'
judged slow-peer "$stuck" 'error burn-gpu-failed 3d,3c'
expect_no_out IOMMU
judged slow-peer "$stuck"', "burn.card.2.nvlinks-to-switch": 0' 'error burn-gpu-failed 3d,3c'
expect_out IOMMU
capture slow-fabric --only=links
judged slow-fabric '' 'warning burn-link-slow 3b,3c, warning burn-link-slow 3c,3b'
expect_out '20% of the 100 GB/s of 4 NVLinks'

capture slow-memory --only=memory
judged slow-memory '' 'warning burn-card-slow 3c'
expect_out "29% of the 1024 GB/s theoretical memory bandwidth"
judged slow-memory '"burn.gpu.1.mig": 1' ''
judged slow-memory '"burn.card.1.virtual-gpu": 1' ''
judged slow-memory '"burn.gpu.1.process-count": 1' ''

capture slow-compute --only=compute
judged slow-compute '' 'warning burn-card-slow 3c'
expect_out 'tensor cores: 1.4 TFLOP/s, 70% of the 2 TFLOP/s of the other cards of its model'
judged slow-compute '"burn.card.1.power-limit-mw": 250000' ''
judged slow-compute "$geforce" ''
STANDIN_GPUS=1 capture crawl --only=compute
judged crawl '' 'warning burn-card-slow 3b'

capture hot --only=memory
judged hot '' 'warning burn-card-hot 3c'
expect_out 'reached 84 C, and the other cards of its model 60 C'
judged hot "$geforce" ''
cool='"burn.card.1.peak-temperature": 79, "burn.card.1.samples": 600'
judged hot "$cool" ''
judged hot "$cool"', "burn.card.1.slowdown.power-cap": 600, "burn.card.1.slowdown.hardware": 2' ''
judged hot "$cool"', "burn.card.1.slowdown.software-heat": 300' 'warning burn-throttled 3c'
judged hot "$cool, $geforce"', "burn.card.1.slowdown.software-heat": 300' ''
capture brake --only=links --time=1
judged brake '"burn.card.1.slowdown.power-brake": 3' 'warning burn-throttled 3c'
expect_json '.burn.gpus[1].slowdowns | keys' '["hardware","power_brake"]'

# The kernel log's Xids are dated, and only those of the burn count against it.
log='"log.errno": 0, "uptime": 1060, "burn.start-uptime": 1000, "burn.start-time": 1800000000,
    "burn.start-log-time": 400,
    "log.0.text": "NVRM: Xid (PCI:0000:3c:00): 92, High single-bit ECC error rate"'
judged hot "$cool, $log"', "log.0.time": 1030' 'warning burn-errors-rose 3c'
expect_json '.burn.gpus[1].xids | map([.number, .date, .during_burn])' '[[92,"2027-01-15T08:00:30Z",true]]'
run cuda-triage burn --replay "$scratch/edited"
expect_out '2027-01-15T08:00:30Z  NVRM: Xid'
judged hot "$cool, $log"', "log.0.time": 400' ''
# The log's clock may be behind the uptime, or ahead of it.
judged hot "$cool, $log"', "log.0.time": 700' 'warning burn-errors-rose 3c'
judged hot "$cool, $log"', "log.0.time": 1030, "burn.start-log-time": 1030' ''

# An integrated GPU passes on half of the memory that it shares, and has no real PCIe link.
STANDIN_GPUS=1 capture integrated
judged integrated '"burn.card.0.peak-pcie-generation": 1' ''
expect_results passed
judged integrated '"burn.gpu.0.memory.bytes": 1000000' ''
expect_results incomplete
judged old-link '"burn.card.1.name": "NVIDIA GB10"' ''
judged slow-link '"firmware.chassis": 10' 'warning burn-link-slow 3c'
expect_no_out reseat

# A desktop keeps an eighth of this small GPU's free memory, and the rest is enough to pass.
STANDIN_GPUS=1 capture desktop
run jq '.facts | (.["burn.gpu.0.memory.bytes"] | tonumber) / (.["burn.gpu.0.memory.free"] | tonumber) |
    . > 0.86 and . <= 0.875' "$scratch/desktop"
expect_out true
judged desktop '' ''
expect_results passed

# Memory that the kernel manages stays in use after a job. Only a container could hide a process.
capture cached --only=memory --force
jq '.facts |= with_entries(select(.key | test("^(exists|container|env|set)[.]") | not))' \
    "$scratch/cached" >"$scratch/on-host"
expect_comparable() { expect_json '.burn.gpus[1].comparable' "$1"; }
judged on-host '' ''
expect_comparable true
expect_results 'passed passed'
judged on-host '"exists./.dockerenv": 1' ''
expect_comparable false
judged on-host '"burn.gpu.1.process-count": 1' ''
expect_comparable false
judged on-host '"burn.gpu.1.numa-node": -1' ''
expect_comparable false
judged on-host '"burn.gpu.1.numa-node": -1, "burn.card.1.name": "NVIDIA GH200 480GB"' ''
expect_comparable true
judged on-host '"burn.gpu.1.memory.total": 8000000' ''
expect_results 'passed incomplete'
expect_out drop_caches

# A card that CUDA does not list was not burnt.
judged hot "$cool"', "nvml.gpu.2.address": "0000:99:00.0"' 'warning gpu-unverified 99'
expect_status 3

# Silence while CUDA starts may be a cold node's.
silent='"burn.worker.load-1.end": "timeout", "burn.worker.load-1.silent-ms": 60000'
judged hot "$cool, $silent"', "burn.worker.load-1.step": "creating a context"' ''
expect_status 3
finish
