#!/usr/bin/env bash
# Ranges, the busy network, the capacity columns, and the verdict with its ties.
# shellcheck disable=SC2016 # variables of jq
source "$(dirname "$0")/lib.sh"

model=(--set platform=dgx-h100 --set model=llama3-8b --set model.layers=4 --set train.seq_len=4096)
node=("${model[@]}" --set n_shards=8)
wide=("${model[@]}" --set gpus=64 --set n_shards=64 --set optimizer.name=shampoo
    --set optimizer.precondition_frequency=10)
reduce=(--set platform=dgx-h100 --set collective.op=all_reduce --set collective.bytes=1GiB)
spread='def spread: .time_s / .time_low_s | log; def near(x): (. / x - 1 | fabs) < 1e-6;'
constant() {
    jq ".$1.default" "$source_dir/src/data/constants/ranges.fitted.json"
}
says() {
    simshard "${@:2}" 2>&1 | tr '\n' ' ' | tee said.txt | grep -E -- "$1" || ! cat said.txt
}

check "the spreads of a step add as squares" holds "$spread"'.points[0] | . as $p | spread | near(
    [('"$(constant step_spread)"'), '"$(constant comm_spread)"' * $p.exposed_comm_s / $p.time_s,
     '"$(constant host_spread)"' * $p.host_bound_s / $p.time_s] | map(. * .) | add | sqrt)' \
    "${node[@]}" --set train.seq_len=256
check "a formula has no spread" holds '.points[0] | .time_low_s == .time_s and .time_high_s == .time_s' \
    "${reduce[@]}" --set comm.model=ideal --set gpus=128
check "a collective has that of its size" holds "$spread"'.points | (.[0] | spread |
    near('"$(constant small_collective_spread)"')) and (.[1] | spread | near('"$(constant large_collective_spread)"'))' \
    "${reduce[@]:0:4}" --sweep collective.bytes=1KiB,1GiB
check "an unmeasured GPU widens it" holds "$spread"'.points | map(spread) | .[1] > 0.25 and .[0] < 0.25' \
    "${node[@]}" --set gpus=1 --set n_shards=1 --sweep platform.gpu=h100,l4
check "a calibration narrows it" holds "$spread"'.points | map(spread) | .[1] < 0.8 * .[0]' \
    "${node[@]}" --set gpus=1 --set n_shards=1 --sweep 'platform.calibration=[{}, {"matmul_time": 1.01}]'

simshard "${wide[@]}" --set platform.network_wait=60us --json >busy.json
busy_s=$(jq '.points[0].time_s' busy.json)
check "the busy time is that of a 60 us wait, and the range reaches past it" holds "$spread"'.points[0] |
    (.time_busy_s | near('"$busy_s"')) and .time_busy_s > 1.02 * .time_s and
    (.time_high_s / .time_busy_s) as $up | .time_s / .time_low_s | near($up)' "${wide[@]}"
check "without folding too" holds "$spread"'.points[0].time_busy_s | near('"$busy_s"')' "${wide[@]}" --no-fold
check "a given wait is believed" jq -e '.points[0].time_busy_s == null' busy.json
check "few nodes have no busy time" holds '.points[0].time_busy_s == null' "${node[@]}" --set gpus=56
check "the explanation has it" says 'in 8 runs of 10; [0-9.]+ m?s on a busy network' "${wide[@]}"
check "a gain within the noise has no figure" says 'compute +[0-9.]+ m?s +[0-9.]+% less +NVLink or PCIe +about the same' \
    "${node[@]}" --set train.micro_batch=4 --set model.layers=8 --set train.recompute=full

check "oom is needing more than there is" holds '.points | map(.status) == ["oom", "ok"] and
    map(.hbm_capacity_bytes) == [4e9, 6e10] and all(.hbm_needed_bytes > .peak_hbm_bytes and
    (.hbm_needed_bytes > .hbm_capacity_bytes) == (.status == "oom"))' "${node[@]}" --sweep platform.gpu_memory=4GB,60GB

rates=("${node[@]}" --sweep 'platform.intra_bandwidth=20GBps,440GBps,445GBps,450GBps')
check "a small gain is a tie, and a large one is not" holds '.verdict | map([.best, .ties]) == [[3, [1, 2]]]' "${rates[@]}"
check "the table marks and names the ties" says '= 2 .*\* 3 .*intra_bandwidth 440 GB/s to 450 GB/s cannot be told apart. Take 450 GB/s' "${rates[@]}"
check "so does the report" test "$(simshard "${rates[@]}" --report - | grep -c '^<tr class="tie"')" = 2
# Two lists of 1,100 points, too long to be kept in memory. A rate that the run never uses ties.
long=("${reduce[@]}" --set comm.model=ideal --sweep "platform.nic_bandwidth=$(seq -s, -f '%.0fGbps' 550)"
    --sweep 'platform.intra_bandwidth=100GBps,200GBps' --sweep 'platform.intra_latency=1us,2us' --per platform.intra_latency)
all_tie='.verdict | map([.best] + .ties) == [[range(2; 2200; 4)], [range(3; 2200; 4)]]'
check "a long sweep names all its ties" holds "$all_tie" "${long[@]}"
holds_without_disk() {
    (ulimit -f 16 && simshard "${long[@]}" --json 2>/dev/null) | jq -e "$all_tie" >/dev/null
}
check "also when the disk is full" holds_without_disk
check "a gap larger than the whole wait for the host is no tie" holds '(.points[1] as $slow |
    $slow.time_s - .points[0].time_s > $slow.host_bound_s and $slow.host_bound_s > 0.1 * $slow.time_s) and
    .verdict[0].ties == []' hsdp --set shard_dim=0 --sweep n_shards=8,64
check "formulas tie only when equal" holds '.verdict[0] | .best == 1 and .ties == []' \
    "${reduce[@]}" --set comm.model=ideal --sweep platform.intra_bandwidth=445GBps,450GBps
check "errors on different GPUs do not cancel" holds '.verdict[0].ties | length == 1' \
    "${node[@]}" --set train.micro_batch=2 --sweep platform.gpu=h100,h200
needed=$(simshard "${node[@]}" --json | jq '.points[0].hbm_needed_bytes | ceil')
check "of tied points, one with room is taken" holds '.verdict[0] | .best == 1 and .ties == [0]' \
    "${node[@]}" --sweep "platform.gpu_memory=$((needed * 101 / 100)),$((needed * 2))"
check "and one whose shards stay in a node, though it is slower" holds '.points[0].time_s < .points[1].time_s and
    (.verdict[0] | .best == 1 and .ties == [0] and (.reason | test("inside a node")))' \
    "${model[@]}" --set train.micro_batch=4 --set gpus=16 --sweep n_shards=16,8
unet=(--set platform=dgx-h100 --set model=scaffold --set model.problem_scale=8 --set train.global_batch=8)
check "what the framework refuses is never taken" holds '.points[0].refusal != null and
    (.verdict[0] | .best == 1 and .ties == [])' "${unet[@]}" --sweep n_shards=8,4
check "even alone" holds '.points[0].status == "ok" and .verdict == []' "${unet[@]}" --set n_shards=8
check "different jobs have no verdict" holds '.verdict == []' "${model[@]:0:2}" --set model=gpt2 --set train.seq_len=512 \
    --sweep model.layers=1,2
check "nor have points that do not fit" holds '.verdict == []' "${node[@]}" --set platform.gpu_memory=4GB
simshard "${rates[@]}" --csv whole.csv --json >whole.json
check "a resumed sweep has the same verdict" cmp whole.json <(simshard "${rates[@]}" --csv whole.csv --resume --json)

few=(search "${model[@]}" --set tp=1 --set pp=1 --set cp=1 --set train.micro_batch=1 --set train.recompute=none)
check "a search has ranges and a verdict" holds '(.verdict | length) == 1 and (.points | all(.time_low_s < .time_s))' "${few[@]}"
check "one that tried all layouts speaks of no others" says 'tried all 4 layouts at a global batch of 8 simshard' "${few[@]}"
check "it names the keys that it held" says 'held fixed.* tp=1 .*train.tp_overlap=false' "${few[@]}"
deep=(search schedules --set sweep=null --set n_shards=null --set cp=1 --set train.micro_batch=1)
check "it varies the schedule and the chunks" holds '.points[0]["train.schedule"] != "1f1b" and
    (.points | map(.["train.virtual_stages"]) | unique | length > 1)' "${deep[@]}"
check "and says the same with any -j" cmp <(simshard "${deep[@]}" -j 1 2>&1) <(simshard "${deep[@]}" -j 5 2>&1)
finish
