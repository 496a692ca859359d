#!/bin/bash
# cuda-hello, cuda-vecadd and cuda-devinfo on a real GPU.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require_gpu

run cuda-hello
expect_status 0
expect_equal "$(head -n 1 <<<"$out")" 'Hello from the CPU'
expect_equal "$(grep -c '^Hello from block 0, thread [0-4]$' <<<"$out")" 5
run cuda-hello -b 2,3 -t 2,2,2
expect_out 'Hello from block (1,2,0), thread (1,1,1)'
expect_equal "$(cuda-hello -b 1000 -t 1000 | sort -u | grep -c block)" 1000000
expect_equal "$(cuda-hello -b 34 -t 10,10,10 | grep -c block)" 34000
refuses 'allows at most 1024' cuda-hello -t 1025
run sh -c 'cuda-hello >/dev/full'
expect_status 1

for job in '-n 1' '-n 3 --type=double' '-n 4099 --type=int' '-n 1000003 --threads=33' \
    '-n 5000001 --type=double --threads=1' '-n 1025 --plain' '-n 9e6 --memory=pinned' '--all' \
    '--sweep -n 4Mi' '--overlap -n 1' '--overlap' '--overlap --memory=pageable -n 100000003'; do
    # shellcheck disable=SC2086
    run cuda-vecadd $job
    expect_status 0
    expect_out 'Verified: every element is right.'
done
run cuda-vecadd --print
expect_out '-9 + 81 = 72'
expect_no_out '% of peak'
run cuda-vecadd --min-bandwidth=1%
expect_out '% of peak bandwidth'
expect_status 0
run cuda-vecadd --min-bandwidth=100%
expect_status 1
run cuda-vecadd -d 99
expect_status 1
expect_err '[bad-ordinal]'

run cuda-vecadd -n 4294967299 --type=int
if contains "$err" 'three vectors of'; then
    echo "SKIP: more than 2^32 elements: $err"
else
    expect_status 0
    expect_out '4294967299 ints'
fi

run cuda-devinfo -d 0 --verbose
expect_status 0
expect_out '-arch=sm_'
expect_out 'Warp size              32'
if command -v nvidia-smi >/dev/null; then
    expect_no_out unknown
    expect_out "$(nvidia-smi --query-gpu=driver_version --format=csv,noheader | head -n 1)"
    expect "nvidia-smi lists the UUID" contains "$(nvidia-smi -L)" "$(awk '$1 == "UUID" { print $2 }' <<<"$out")"
fi
finish
