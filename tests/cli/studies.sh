#!/usr/bin/env bash
# Each shipped study runs, and shows the effect that doc/studies.md says it shows.
# shellcheck disable=SC2016 # the variables are jq's
source "$(dirname "$0")/lib.sh"

# shows STUDY EFFECT FILTER: the filter is true of the study's points.
shows() {
    touch "$1.shown"
    check "$1: $2" jq -e '
        def rising: . as $all | length > 1 and all(range(1; length); $all[.] > $all[. - 1]);
        def falling: reverse | rising;
        def best: map(select(.status == "ok")) | min_by(.time_s);
        def near($other; $share): (. / $other - 1 | fabs) < $share;
        .points | '"$3" "$1.json"
}

for file in "$source_dir"/scenarios/*.json; do
    study=$(basename "$file" .json)
    check "$study asks a question" jq -e '.description | contains("?")' "$file"
    check "$study is in the manual" grep -q "^### $study: " "$source_dir/doc/studies.md"
    check "$study runs" holds '.points | length > 0 and all(.status | IN("ok", "oom"))' "$file"
    mv holds.json "$study.json"
    simshard "$study" >"$study.txt" 2>warnings.txt
    check "$study runs by name" test -s "$study.txt"
    check "$study fits 100 columns" test "$(wc -L <"$study.txt")" -le 100
    check "$study warns of nothing" test ! -s warnings.txt
done

shows hsdp "one shard does not fit, and 64 do" 'first.status == "oom" and last.status == "ok"'
shows hsdp "shard_dim 1 costs time" \
    'group_by(.n_shards)[1:] | all(.[0].shard_dim == 0 and .[0].time_s < .[1].time_s)'
shows hsdp "more shards expose less" 'last.exposed_comm_s < first.exposed_comm_s'
shows hsdp "thin shards cost the optimizer time" 'last.optimizer_s > (map(.optimizer_s) | min)'
shows hsdp "a refresh is slower than the mean step" 'all(.worst_step_s > .time_s)'

shows special-cases "DDP loses time as HSDP, and more with sync" '.[0:3] | map(.time_s) | rising'
shows special-cases "FSDP loses memory and optimizer time" \
    '.[4].peak_hbm_bytes > .[3].peak_hbm_bytes and .[4].optimizer_s > .[3].optimizer_s'

shows trainers "trainers share the work and the state" \
    'map(select(.["optimizer.balance"] == "time")) |
     (map(.optimizer_s) | falling) and (map(.optimizer_bytes) | falling)'
shows trainers "balancing by time clearly gains" \
    '.[-2].time_s > 1.2 * .[-1].time_s and .[-2].idle_s > 2 * .[-1].idle_s'

shows straggler "all wait for one" '(map(.time_s) | rising) and (map(.idle_s) | rising)'
shows straggler "half the speed nearly doubles the step" 'last.time_s / first.time_s | near(2; 0.15)'

shows older-nodes "one older node sets the pace of all" \
    '.[6].time_s as $old | .[1].time_s | near($old; 0.05)'
shows older-nodes "four do not win that back, and six do" \
    'map(.samples_per_s) | .[3] < .[0] and .[4] > .[0]'
shows older-nodes "two jobs are faster than one" \
    'map(.samples_per_s) | .[0] + .[6] > .[3] and .[0] + .[7] > .[5]'

shows slow-network "a fast network hides the choice" \
    '.[0].time_s as $narrow | .[2].time_s | near($narrow; 0.1)'
shows slow-network "a slow one keeps shards in the node" \
    '.[-3].n_shards == 8 and ([.[-2:][].time_s] | min) > 1.3 * .[-3].time_s'

shows ring-of-nodes "neighbours need no switch" \
    '[.[1].time_s / .[0].time_s, .[7].time_s / .[6].time_s] | all(near(1; 0.05))'
shows ring-of-nodes "distant replicas do" \
    '.[3].time_s > 1.05 * .[2].time_s and .[5].time_s > 1.05 * .[4].time_s'

shows all-reduce "the bus rate rises with the size" \
    'group_by(.gpus) | all(map(.busbw_bytes_per_s) | rising)'
shows all-reduce "latency binds only small messages" \
    'group_by(.gpus) | all(first.bottleneck == "latency" and last.bottleneck != "latency")'

shows ring-orders "on the square [0,1,3,2] wins" '.[0:3] | map(.time_s) | falling'
shows ring-orders "on the DGX-1 the two tie" '.[3].time_s / .[4].time_s | near(1; 1e-6)'
shows ring-orders "the order of all 8 matters" '.[6:9] | map(.time_s) | falling'

shows llama-70b "it does not fit as it stands" 'first.status == "oom"'
check "llama-70b: search finds a layout" holds '.points[0].status == "ok"' \
    search llama-70b --set pp=1 --set cp=1 --top 1

shows llama-405b "interleaving shrinks the bubble" \
    '(map(.idle_s) | falling) and (map(.time_s) | falling)'

shows schedules "those that hold every micro-batch do not fit" \
    'map(select(.status == "oom")["train.schedule"]) == ["gpipe", "looped_bfs"]'
shows schedules "chunks and a split backward both shrink the bubble" \
    'map(.idle_s) | .[2] < .[1] / 2 and .[4] < .[1] / 2 and .[5] < .[4] and .[6] == min'
shows schedules "splitting also needs less memory than interleaving" '.[6].peak_hbm_bytes < .[4].peak_hbm_bytes'

shows deepseek-v3 "DeepEP wins everywhere" \
    'group_by(.ep, .["train.routing"]) | all(.[1].time_s < 0.8 * .[0].time_s)'
shows deepseek-v3 "a wider ep buys memory with time" \
    'group_by(.["train.dispatcher"], .["train.routing"]) | all((map(.time_s) | rising) and (map(.peak_hbm_bytes) | falling))'
shows deepseek-v3 "skew costs 10 to 40%, mostly in waiting" \
    'group_by(.ep, .["train.dispatcher"]) | all((.[1].time_s / .[0].time_s | near(1.25; 0.12)) and .[1].idle_s > 1.5 * .[0].idle_s)'

shows fine-tune-70b "all weights train only when offloaded" \
    'map(.status) == ["oom", "ok", "ok", "ok", "ok", "ok"]'
shows fine-tune-70b "adapters cost about 60%" '.[3].cost / .[1].cost | near(0.6; 0.15)'
shows fine-tune-70b "4-bit weights free memory" '.[5].hbm_free_bytes > .[3].hbm_free_bytes'

shows unet "a whole sample does not fit" 'first.status == "oom" and last.status == "ok"'
shows unet "shards buy memory with time" \
    'map(select(.shard_dim == 2)) | (map(.peak_hbm_bytes) | falling) and (map(.time_s) | rising)'
shows unet "the innermost dimension is dearest" \
    'map(select(.n_shards > 1 and (.shard_dim | type == "number"))) | group_by(.n_shards) |
     all(max_by(.time_s).shard_dim == 4)'
shows unet "cubes send less than slices" \
    'map(select(.n_shards == 8) | .intra_node_bytes) | last < first'

shows planners "optimal is never slower" \
    'group_by(.["reshard.to"]) | all(first.time_s == (map(.time_s) | min))'
shows planners "gathering everything costs several times as much" \
    '.[1].time_s > 2 * .[0].time_s and .[2].time_s > 2 * .[0].time_s'

shows solver "training and inference choose differently" 'map(.via) == [["S01,R"], ["S0,R"]]'
shows solver "inference sends nothing" 'last.intra_node_bytes + last.inter_node_bytes == 0'

shows criteo "the GPUs alone are too small" \
    'map(select(.["model.kernel"] == "fused")) | length == 2 and all(.status == "oom")'
shows criteo "auto wins, with some tables on the host" \
    'best.point == 4 and last.peak_ddr_bytes > 0 and last.peak_ddr_bytes < .[1].peak_ddr_bytes'

for file in "$source_dir"/scenarios/*.json; do
    check "$file has its effect tested here" test -e "$(basename "$file" .json).shown"
done

# What is said around the table.
check "ways to do one job have a best" grep -q '^\* ' hsdp.txt
check "different jobs have none" \
    test -z "$(grep -E '^(Best|\*)' all-reduce.txt planners.txt solver.txt)"
check "a remark on all points is made once" test "$(grep -c 'no measurement' unet.txt)" = 1
check "paths lose the folder that they share" grep -q ' ring-of-nodes.xml ' ring-of-nodes.txt
simshard straggler --sweep tp=2 >shared.txt
check "a key that all rows share is named" grep -qx 'All have tp 2.' shared.txt
simshard straggler --set 'slow=[{"gpu": 0, "factor": 0.5}]' >/dev/null 2>undone.txt
check "a sweep that --set undoes is pointed out" grep -q 'slow.0.factor does not vary' undone.txt
simshard solver --set forward_only=true >path.txt
check "a resharding is explained with its path" grep -q '^Path  *R,R > S0,R > S0,S1$' path.txt
check "a point that does not fit leads to search" grep -q 'simshard search' llama-70b.txt
finish
