#!/bin/bash
# cuda-vecadd on the CPU, and on stand-in GPUs.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
require_cuda
require jq
standin=$top_builddir/tests/standin/cuda-vecadd

for type in int ' Float' DOUBLE; do
    run cuda-vecadd --cpu --print -n 4096 --type="$type"
    expect_status 0
    expect_equal "$(sed -n '1p; 10p; 4096p' <<<"$out" | xargs -d '\n')" '0 + 0 = 0 -9 + 81 = 72 -4095 + 16769025 = 16764930'
    run "$standin" -n 600001 --type="$type" --json
    expect_json '[.result, .count, .wrong]' '["ok",600001,0]'
done
run cuda-vecadd --cpu -n 1Mi --threads=3 --json
expect_json '[.device, .count, .cpu.threads, .upload]' '[null,1048576,3,null]'
run cuda-vecadd --cpu -n 1Mi --min-bandwidth='1e6 GB/s'
expect_status 1
run prlimit --as=$((200 << 20)) cuda-vecadd --cpu -n 32Mi
expect_status 1
expect_err 'cannot allocate 384 MiB'

run "$standin" --print --json
expect_json '.sums[9]' '[-9,81,72]'
run "$standin" -n 1Mi --json --memory=pinned --plain
expect_json '[.memory, .plain, .add.gb_per_s, .add.share_of_peak]' '["pinned",true,50.3316,0.0323635]'
run "$standin" -n 1000 --json
expect_json .add.share_of_peak null
run "$standin" -n 1Mi
expect_out '3.2% of peak bandwidth'
expect_out 'times as fast'
expect_no_out $'\e'

for skipped in 0 299999 600000; do
    run env STANDIN_SKIP=$skipped "$standin" -n 600001
    expect_status 3
    expect_err "GPU 0 got 1 of 600001 elements wrong, first at $skipped:"
    expect_no_out Verified
done

for job in '-n 1' '-n 8193 --type=double' '-n 600001' '-n 5000003 --type=int -d 1'; do
    for memory in '' pinned pageable; do
        # shellcheck disable=SC2086
        run env STANDIN_GPUS=2 CUVET_COPY_THREADS=2 "$standin" ${memory:+--memory=$memory} --overlap --json $job
        expect_json '[.result, .wrong, .memory, .overlapped.ms > 0]' "[\"ok\",0,\"${memory:-pinned}\",true]"
        expect_json '.overlapped.parts | IN(1, 4)' "$([ "$memory" = pageable ] && echo true || echo false)"
    done
done
run "$standin" --overlap -n 1000 --csv
expect_equal "$(awk -F, '{ print NF }' <<<"$out" | xargs)" '16 16'
expect_out ,overlapped_ms,
run env STANDIN_SKIP=5 "$standin" --overlap --memory=pageable -n 600001
expect_status 3
expect_err 'got 4 of 600001 elements wrong, first at 5:'
run env STANDIN_SKIP=5 "$standin" --overlap -n 600001
expect_status 3
expect_err 'got 8 of 600001 elements wrong, first at 5:'
expect_no_out Verified
refuses '--overlap and --plain' "$standin" --overlap --plain

for tool in hello vecadd devinfo; do
    refuses "\"gpu0\" is not a whole number; give a GPU's number" "cuda-$tool" -d gpu0
done
refuses '64M or 1Gi' cuda-vecadd -n lots
run cuda-vecadd --threads=lots
expect_equal "$(grep -c 64M <<<"$err")" 0
for options in '' --all; do
    run env CUDA_VISIBLE_DEVICES= cuda-vecadd $options
    expect_status 1
    expect_err 'use --cpu'
done
run "$standin" -d 7
expect_equal "$(grep -c -- --cpu <<<"$err")" 0

run "$standin" -n 1Mi --min-bandwidth=51 --json
expect_status 1
expect_json .result slow
run "$standin" -n 1Mi --min-bandwidth=3%
expect_status 0
refuses 'size of its cache' "$standin" -n 1000 --min-bandwidth=1
refuses 'allows at most 1024' "$standin" -n 1 --threads=1025
refuses 'need 2.2 GiB, but GPU 0 has 1 GiB free of 2 GiB' "$standin" -n 200M
run env STANDIN_FREE_BYTES=1000000 "$standin" -n 1M
expect_status 1
expect_err 'need 11.4 MiB, but GPU 0 has 976.6 KiB free'
run env STANDIN_FREE_BYTES=30000000 "$standin" --json
expect_json .count 1048576

run env STANDIN_GPUS=3 STANDIN_BUSY_GPU=1 "$standin" --all -n 100 --json
expect_json '.device_count // empty' $'3\n3'
expect_status 1
expect_json '[.device.index, .result, .error.cause]' $'[0,"ok",null]\n[1,"failed","gpu-exclusive-busy"]\n[2,"ok",null]'

run "$standin" --sweep -n 20000 --csv
expect_equal "$(cut -d, -f4 <<<"$out" | xargs)" 'vector_bytes 4096 16384 65536 80000'
run "$standin" --sweep -n 1Mi
expect_out '50.3 ############'
expect_out '12.6 ###  '
finish
