#!/usr/bin/env bash
# simshard calibrate, on measurements that are made up from a formula so that the answer is known.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# An all_gather on one node of 8 that takes 12 us + 7/8 of its bytes at RATE GB/s, as a table's rows.
rows() { # FORMAT RATE
    awk -v format="$1" -v rate="$2" 'BEGIN { for (size = 1024; size <= 2^32; size *= 4)
        printf format "\n", size, size / 4, 12 + size * 7 / 8 / rate / 1000 }'
}
ranks() { for rank in 0 1 2 3 4 5 6 7; do printf '%b\n' "${1//RANK/$rank}"; done; }

{
    echo '# Collective test starting: all_gather_perf'
    echo '# nThread 1 nGpus 1 minBytes 1024 maxBytes 4294967296 step: 4(factor)'
    ranks '#  Rank  RANK Group  0 Pid 10RANK on box device  RANK [0000:1b:00] NVIDIA H100 80GB HBM3'
    echo '#                  out-of-place                       in-place'
    echo '#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong'
    rows '%.0f %.0f float none -1 %.2f 1.00 1.00 0 99.00 1.00 1.00 N/A' 250
    echo '# Collective test concluded: all_gather_perf'
} >new.log
{
    echo '# nThread 1 nGpus 1 minBytes 1024 maxBytes 4294967296 step: 4(factor)'
    ranks '#   Rank  RANK Pid 10RANK on box device  RANK [0x00] NVIDIA H100 80GB HBM3'
    echo '#  size count type time algbw busbw error time algbw busbw error'
    rows '%.0f %.0f float %.2f 1.00 1.00 0e+00 99.00 1.00 1.00 N/A' 250
} >old.log
sed 's/^/[1,0]<stdout>:/; 5a box:7:7 [0] NCCL INFO Channel 00 : 0 1 2 3' new.log >mpirun.log
sed 's/^/ 0: /; s/$/\r/' new.log >srun.log
sed -E 's/^(4096 1024 float none -1) /\1box:7:7 [0] NCCL INFO Connected all rings\n /' new.log >torn.log

big=(--set collective.op=all_gather --set collective.bytes=1e9)
time_is() { # PLATFORM SECONDS SHARE ARGUMENT...
    holds ".points[0].time_s / $2 - 1 | debug | fabs < $3" --set "platform=$1" "${@:4}"
}
same_as_new() { simshard calibrate "$@" | cmp - new.json; }
says() { simshard calibrate "${@:2}" 2>&1 >said.json | grep -E "$1"; }

simshard calibrate new.log >new.json 2>new.err
check "the fit predicts a size that it has not seen" time_is new.json 0.003512 0.06 "${big[@]}"
check "errors before and after" grep -E '12 collectives: median error .* before, .* after' new.err
check "the GPU comes from the log" jq -e '.gpu == "h100" and .gpus_per_node == 8' new.json
check "old columns" same_as_new old.log --op all_gather
for variant in mpirun srun torn; do
    check "a log from $variant" same_as_new $variant.log
done
cat new.log new.log >twice.log
check "several runs in a file" says 'read 24 timings in 2 runs' twice.log
check "a log without its collective" refused '--op' calibrate old.log
check "an unknown collective" refused 'did you mean "all_gather"' calibrate old.log --op all_gathr
check "no measurements at all" refused 'nccl-tests' calibrate new.json
head -n 12 new.log >empty.log
check "a log without timings" refused 'no timings' calibrate empty.log
sed '/Rank  [4-7]/s/on box/on other/' new.log >two-nodes.log
check "two nodes need a NIC" refused 'nic_bandwidth' calibrate two-nodes.log

points() { # RATE...: one row for each, of doubling sizes
    echo 'platform,collective.op,collective.bytes,measured.time_s'
    awk 'BEGIN { for (i = 1; i < ARGC; i++) { size = 2^(28 + i)
        printf "dgx-h100,all_gather,%.0f,%g\n", size, size * 7 / 8 / ARGV[i] / 1e9 } }' "$@"
}
points 280 280 280 >three.csv
simshard calibrate three.csv >three.json 2>three.err
check "three measurements help" time_is three.json 0.003125 0.05 "${big[@]}"
points 280 280 14 280 >wild.csv
check "a wild measurement is named" says 'line 4: left out' wild.csv
check "and does no harm" time_is said.json 0.003125 0.05 "${big[@]}"
points 4 4 4 >crawl.csv
simshard calibrate crawl.csv >crawl.json 2>crawl.err
check "a link that is 100 times too slow is found as such" time_is crawl.json 14 0.03 \
    --set collective.op=all_gather --set collective.bytes=64e9
sed '3s/[^,]*$/n\/a/' three.csv >gap.csv
check "a row without a time is named" says 'line 3: left out, since it has no measured.time_s' gap.csv
sed '1s/$/,gpus,measured.mfu/; 2s/$/,1,0.4/; 3,$s/$/,8,0.4/' three.csv >more.csv
check "so is a collective on one GPU" says 'line 2: left out, since one GPU' more.csv
check "and a column that is not fitted" says 'left out the column measured.mfu' more.csv
check "an algorithm that the rows cannot use" says 'comm.algorithm tree' three.csv --set comm.algorithm=tree
check "--op without a log" says '\-\-op has no effect' three.csv --op all_reduce
points 900 900 900 >fast.csv
check "faster than the links" says 'contradict the datasheet' fast.csv
check "the datasheet is kept" jq -e '.intra_bandwidth == 450e9' said.json

# A tree over two nodes reports nearly twice the NICs' rate as its bus bandwidth, and rightly.
printf 'platform,gpus,collective.op,collective.bytes,measured.time_s\ndgx-h100,16,all_reduce,8GiB,0.0335\n' >bus.csv
simshard calibrate bus.csv >bus.json 2>bus.err
check "bus bandwidth is not taken for a link's rate" \
    jq -e '.nic_bandwidth == 50e9 and (.calibration.network_rate - 1 | fabs) < 0.05' bus.json

# Steps that all take 1.3 times as long as predicted: so should one of another size.
step=(--set model=gpt2 --set train.seq_len=1024)
simshard --set platform=dgx-a100 "${step[@]}" --sweep train.micro_batch=8,16,32,24 --json >steps.json
jq -r '"model,train.seq_len,train.micro_batch,measured.time_s",
       (.points[:3][] | "gpt2,1024,\(.["train.micro_batch"]),\(1.3 * .time_s)")' steps.json >steps.csv
check "training steps" says '3 training steps' steps.csv --platform dgx-a100
check "carry over to another batch" time_is said.json "$(jq '1.3 * .points[3].time_s' steps.json)" 0.04 \
    "${step[@]}" --set train.micro_batch=24

# Times from a network with a known wait give that wait back.
wait_is() { # LEAST MOST, then the arguments of calibrate
    simshard calibrate "${@:3}" --platform dgx-h100 | jq -e ".network_wait | . >= $1 and . <= $2"
}
for wait in 0 120; do
    simshard --set platform=dgx-h100 --set "platform.network_wait=${wait}us" --set collective.op=all_gather \
        --sweep gpus=8,16,64,256 --sweep collective.bytes=4KiB,16MiB,4GiB --json |
        jq -r '"gpus,collective.op,collective.bytes,measured.time_s",
               (.points[] | "\(.gpus),all_gather,\(.["collective.bytes"]),\(.time_s)")' >"wait$wait.csv"
done
check "a quiet network" wait_is 0 1e-6 wait0.csv
check "a busy network" wait_is 100e-6 130e-6 wait120.csv
check "a wait that is given stays" wait_is 7e-6 7e-6 wait120.csv --set network_wait=7us
check "one node says nothing of it" jq -e 'has("network_wait") | not' said.json
printf '%s\n' 'gpus,n_shards,model,measured.time_s' "256,256,llama3-8b,$(simshard --set platform=dgx-h100 \
    --set model=llama3-8b --set gpus=256 --set n_shards=256 --set platform.network_wait=120us --json |
    jq '.points[0].time_s')" >busy.csv
check "one busy FSDP run" wait_is 100e-6 130e-6 busy.csv

# A calibration as version 1 stores it. Halving the links' rate doubles the time on them.
cat >stored.json <<'JSON'
{"version": 1, "gpu": "h100", "calibration": {"version": 1, "launch_time": 1, "local_hop_time": 1,
 "network_hop_time": 1, "protocol_time": 1, "intra_rate": 0.5, "network_rate": 1, "ramp_time": 1,
 "all_to_all_rate": 1, "matmul_time": 1, "attention_time": 1, "elementwise_time": 1, "host_time": 1}}
JSON
check "a stored calibration opens" holds '.points[1].time_s / .points[0].time_s | . > 1.95 and . <= 2' \
    --sweep platform=dgx-h100,stored.json --set collective.op=all_gather --set collective.bytes=64GiB

# Descriptions that version 1.0 wrote: every key keeps its value.
for file in "$source_dir"/tests/fixtures/v1/calibration/*.json; do
    check "${file##*/} opens whole" holds "contains($(cat "$file"))" platform "$file"
    check "${file##*/} trains" holds '.points[0].time_s > 0' --set "platform=$file" --set model=gpt2
done

mkdir refitted
check "refit moves the constants" refit --quick refitted three.csv
# shellcheck disable=SC2016 # a variable of jq
check "towards the measurements" jq -e --slurpfile old "$source_dir/src/data/constants/network.fitted.json" \
    '.nvswitch_efficiency.hopper < 0.9 * $old[0].nvswitch_efficiency.hopper' refitted/network.fitted.json
finish
