#!/bin/bash
# A site's pass marks for cuda-triage burn.
# shellcheck source=tests/triage/burn/stage.sh
. "${top_srcdir:?}/tests/triage/burn/stage.sh"

rules() { printf '%s\n' '[group all]' 'hosts = *' "$@"; }

# judged CAPTURE SETTING FINDINGS
judged() {
    run cuda-triage burn --json --replay="$1" --config=<(rules "$2")
    expect_findings "$3"
}

# A real H200 passes a mark just below each of its rates, and misses one just above.
h200=$top_srcdir/tests/triage/burn/h200.json
for row in memory:9:card shared:9:card {tensor,fp32,fp64,integer}:12:card {up,down}load:9:link; do
    IFS=: read -r unit exponent part <<<"$row"
    rate=$(jq ".facts[\"burn.gpu.0.$unit.rate\"] | tonumber / 1e$exponent | floor" "$h200")
    judged "$h200" "burn-$unit = $rate" ''
    judged "$h200" "burn-$unit = $((rate + 1))" "warning burn-$part-slow 00:06.0"
    expect_out 'that the site expects'
done
peak=$(jq -r '.facts["burn.card.0.peak-temperature"]' "$h200")
judged "$h200" "burn-temperature = $peak" ''
judged "$h200" "burn-temperature = $((peak - 1))" 'warning burn-card-hot 00:06.0'

jq '.facts["burn.gpu.0.mig"] = "1"' "$h200" >"$scratch/instance"
judged "$scratch/instance" 'burn-memory = 9000' ''

# A lower mark replaces ours.
burns slow-fabric 0 'warning burn-link-slow 3b,3c, warning burn-link-slow 3c,3b' --only=links
judged "$scratch/slow-fabric" 'burn-nvlink = 19' ''
judged "$scratch/slow-fabric" 'burn-nvlink = 21' 'warning burn-link-slow 3b,3c, warning burn-link-slow 3c,3b'

# A live burn reads the file once, and keeps it in its capture.
burns none 0 'warning gpu-model-wrong 3b, warning gpu-model-wrong 3c' --only=memory --config=<(rules 'model = H100')

: >"$STANDIN_CALLS"
run cuda-triage --check-config --config=<(rules $'burn-memory = 2500.5\nburn-temperature = 85')
expect_out 'burn-memory = 2500.5 GB/s'
expect_out 'burn-temperature = 85 C'
run cuda-triage burn --config=<(rules 'burn-memory = fast')
expect_status 3
expect_err 'line 3: burn-memory: "fast" is not'
expect 'no GPU was touched' test ! -s "$STANDIN_CALLS"
finish
