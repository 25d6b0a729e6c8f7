#!/usr/bin/env bash
# --trace: the timeline agrees with the results, the plan and textbook formulas.
# shellcheck disable=SC2016,SC2317 # jq expands the variables, and check calls the functions
source "$(dirname "$0")/lib.sh"

small=(--set platform=dgx-h100 --set model=gpt2 --set model.layers=4 --set train.seq_len=512)
hsdp=("${small[@]}" --set gpus=16 --set n_shards=8)

# traced FILTER ARGUMENT...: the jq filter is true of the trace. It may use $row and $ranks.
traced() {
    local filter=$1
    shift
    simshard "$@" --trace trace.json --ranks ranks.csv --json >row.json &&
        jq -e --slurpfile rows row.json --rawfile lines ranks.csv '
            def slices: .traceEvents[] | select(.ph == "X");
            def tracks: .traceEvents[] | select(.name == "process_name");
            def near($value): (. - $value | fabs) <= 1e-5 * $value + 0.002;
            $rows[0].points[0] as $row |
            ($lines | split("\r\n")[1:-1] | map(split(",") |
                {compute_s: (.[3] | tonumber), peak: ("0" + .[7] | tonumber)})) as $ranks | '"$filter" trace.json
}

# 1 GB over 8 ranks at 100 GB/s: 2 x 7/8 x 10 ms.
check "an ideal all_reduce lasts as its formula says, and names its size, group and algorithm" \
    traced '[slices] | length == 1 and (.[0] | (.dur | near(17500)) and .cat == "all_reduce" and
        .args.bytes == 1e9 and .args.group_size == 8 and .args.group == "ranks 0, 1 .. 7" and
        .args.algorithm == "ring" and (.args.protocol | type) == "string")' \
    --set platform=dgx-h100 --set platform.intra_bandwidth=100GBps --set platform.intra_latency=0 \
    --set comm.model=ideal --set collective.op=all_reduce --set collective.bytes=1GB

agrees='. as $trace |
    ([slices | .ts + .dur] | max | near($row.time_s * 1e6)) and
    ([tracks.args.ranks] | add == $row.gpus) and
    ([slices] | group_by(.tid) | all(sort_by(.ts, .dur) | . as $s |
        all(range(1; length); $s[.].ts >= $s[. - 1].ts + $s[. - 1].dur - 1e-4))) and
    ([slices.tid] | unique) == ([.traceEvents[] | select(.name == "thread_name").tid] | sort) and
    all(tracks; . as $track | $ranks[$track.args.rank].peak ==
        ([$trace.traceEvents[] | select(.ph == "C" and .pid == $track.pid).args.bytes] | max))'
name="ends with the step, covers all ranks, never overlaps on a stream and peaks with memory"
check "HSDP $name" traced "$agrees" "${hsdp[@]}"
check "DDP $name" traced "$agrees" "${small[@]}" --set train.dp=ddp --set train.grad_accum=6
check "Shampoo $name" traced "$agrees" "${hsdp[@]}" --set optimizer.name=shampoo
check "a peak in the update $name" traced "$agrees" "${small[@]}" --set train.dp=ddp \
    --set train.micro_batch=1 --set model.vocab=128 --set model.hidden=3072
ordinary='($row.time_s - 0.1 * $row.worst_step_s) / 0.9'
check "a step between refreshes $name" traced "${agrees/\$row.time_s/$ordinary}" "${hsdp[@]}" \
    --set optimizer.name=soap --set optimizer.precondition_frequency=10
check "overlapped gathers $name" traced "$agrees" "${small[@]}" --set pp=2 \
    --set train.framework=megatron-core --set train.grad_accum=4
check "a pipeline $name" traced "$agrees" "${small[@]}" --set pp=4 --set tp=2 --set train.grad_accum=9
check "inference $name" traced "$agrees" "${hsdp[@]}" --set forward_only=true
check "a U-Net $name" traced "$agrees" --set platform=dgx-h100 \
    --set model=scaffold --set n_shards=4 --set shard_dim=3
check "embedding $name" traced "$agrees" --set platform=dgx-h100 --set model=criteo
check "a resharding $name" traced "$agrees" planners --set reshard.to=S01,R --set reshard.planner=dtensor

check "with no waiting for the host, kernels add up to a rank's compute time" traced '
    (.traceEvents | map(select(.name == "thread_name" and .args.name == "compute"))[0].tid) as $tid |
    [slices | select(.tid == $tid and .args.bytes == null).dur] | add |
    near($ranks[0].compute_s * 1e6)' "${hsdp[@]}" --set train.cuda_graphs=true
check "a host that is the limit has a track that fills the step" traced '
    [slices | select(.cat == "host" and .pid == 1).dur] | add / 1e6 / $row.time_s | . > 0.99 and . < 1.00001' \
    "${hsdp[@]}" --set train.layer_operators=1000000
check "CUDA graphs leave the host no track" \
    traced 'all(slices; .cat != "host")' "${hsdp[@]}" --set train.cuda_graphs=true
check "folded ranks say what they stand for" \
    traced '[tracks.args.name] == ["rank 0, standing for 16 ranks: 0-15"]' "${hsdp[@]}" \
    --set n_shards=1 --set train.dp=ddp
check "a slow rank has its own track" traced 'any(tracks; .args.name == "rank 13")' \
    "${hsdp[@]}" --set 'slow=[{"gpu": 13, "factor": 0.5}]'
check "--no-fold gives every rank a track" \
    traced '[tracks.args.name] == [range(16) | "rank \(.)"]' "${hsdp[@]}" --no-fold

check "the busiest expert's rank has its own track" traced 'any(tracks; .args.name == "rank 0") and
    $ranks[0].compute_s > 1.1 * $ranks[1].compute_s' --set platform=dgx-h100 --set model=mixtral-8x7b \
    --set model.layers=2 --set train.seq_len=4096 --set n_shards=8 --set ep=8 --set train.routing=2
simshard llama-405b --point 2 --trace large.json >/dev/null
check "16,384 GPUs have one track per stage, in a file that opens" \
    test "$(grep -c process_name large.json)" = 16 -a "$(wc -c <large.json)" -lt 20000000

same_transfers_as_plan() {
    simshard "$@" --no-fold --trace - | jq -c '[.traceEvents[] | select(.pid == 6).args |
        select(.algorithm) | [.bytes, .algorithm, .protocol, .peer]] | sort' >traced.txt &&
        simshard plan "$@" --rank 5 --json | jq -c '[.ranks[0].ops[] |
            select(.algorithm) | [.bytes, .algorithm, .protocol, .peer]] | sort' >planned.txt &&
        [ "$(jq length traced.txt)" -gt 20 ] && cmp traced.txt planned.txt
}
check "standard output has rank 5's transfers, as its plan does" \
    same_transfers_as_plan "${small[@]}" --set pp=2 --set n_shards=2 --set train.grad_accum=7

point_of_sweep() {
    simshard "${small[@]}" --sweep n_shards=1,4,8 --point 1 --trace chosen.json --csv all.csv &&
        simshard "${small[@]}" --set n_shards=4 --trace alone.json &&
        cmp chosen.json alone.json && [ "$(wc -l <all.csv)" = 4 ]
}
check "--point picks the point, and the whole sweep still runs" point_of_sweep

echo kept >old.json
check "a sweep needs --point" refused 'choose one with --point 0 to 13' hsdp --trace old.json --csv new.csv
check "--point must be in the sweep" refused '--point.*13' hsdp --trace old.json --point 14
check "--point needs an output" refused '--trace or --report' hsdp --point 1
check "an impossible point" refused 'point 1: .*3' "${small[@]}" --sweep n_shards=2,3 --point 1 \
    --trace old.json --csv new.csv
check "too many events" refused 'above the limit of 2000000' "${hsdp[@]}" \
    --set train.grad_accum=60000 --trace old.json
check "standard output serves one output" refused 'taken by --json' "${hsdp[@]}" --trace - --json
check "refusals leave files alone" test "$(cat old.json)" = kept -a ! -e new.csv

fails_on_full_disk() {
    simshard "${hsdp[@]}" --trace /dev/full 2>full.err
    [ $? = 1 ] && grep 'cannot write /dev/full' full.err
}
check "a failed write is an error" fails_on_full_disk
finish
