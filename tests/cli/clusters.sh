#!/usr/bin/env bash
# Unequal nodes, rails and tiers, as a user meets them.
# shellcheck disable=SC2016 # the variables are jq's
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

small='{"gpu": "a100-40gb", "gpus_per_node": 4, "nics_per_node": 2, "nic_bandwidth": "200Gbps"}'
cards='{"gpu": "l40s", "gpus_per_node": 4, "nics_per_node": 4, "nic_latency": "5us"}'
levels='"nodes_per_leaf": 2, "oversubscription": 2, "tiers": [{"nodes": 4, "oversubscription": 3}]'

# describe NAME MEMBERS: a change to dgx-h100, as NAME.json.
describe() {
    echo "{\"base\": \"dgx-h100\", $2}" >"$1.json"
}
describe mixed "\"nodes\": [{\"count\": 1}, $small]"
describe cards "\"nodes\": [{\"count\": 1}, $cards]"
describe nics '"nodes": [{"count": 2}, {"nic_bandwidth": "25Gbps"}]'
describe peaks '"nodes": [{"count": 1}, {"gpu_flops": "500TFLOPS"}]'
describe newer '"nodes": [{"gpu": "b200"}]'
describe rails '"network": "rail"'
describe tiers "\"gpus_per_node\": 4, \"nics_per_node\": 4, \"network\": \"fat_tree\", $levels"
describe everything "\"nodes\": [{\"count\": 2}, ${small/\{/\{\"count\": 2, }, $cards],
    \"network\": \"rail\", $levels"

cat >train.json <<'END'
{"model": {"base": "llama3-8b", "layers": 4}, "train": {"seq_len": 4096, "grad_accum": 2}}
END
cat >layouts.csv <<'END'
n_shards,tp,pp,slow
32,1,1,
4,2,2,"[{""nic"": 1, ""factor"": 0.1}, {""gpu"": 30, ""factor"": 0.8}]"
END
cat >collectives.csv <<'END'
collective.op,collective.bytes,collective.group,n_shards
all_to_all,1GB,all,1
all_to_all,1kB,replica,2
all_reduce,1MB,shard,8
sendrecv,1GB,all,1
END

# agree A.json B.json: all numbers of all points are equal but for rounding, and so are the notes.
agree() {
    jq -en --slurpfile a "$1" --slurpfile b "$2" '[$a[0].points, $b[0].points] | transpose |
        length > 0 and all(.[0] as $x | .[1] as $y | ($x.status | IN("ok", "oom")) and
            $x.message == $y.message and $x.gpu == $y.gpu and
            ($x | to_entries | map(select(.value | type == "number")) |
                all((.value - $y[.key] | fabs) <= 1e-6 * (.value | fabs) + 1e-9)))'
}

for name in mixed cards nics peaks newer rails tiers everything; do
    simshard platform $name.json --gpus 32 >$name.xml
    simshard platform $name.json --json >printed.json
    for job in 'train.json --points layouts.csv' '--points collectives.csv'; do
        read -ra run <<<"$job --set gpus=32 --json"
        simshard "${run[@]}" --set platform=$name.json >described.out
        simshard "${run[@]}" --set platform=$name.xml >other.out
        check "$name as XML, $job" agree described.out other.out
        simshard "${run[@]}" --set platform=printed.json >other.out
        check "$name as printed, $job" agree described.out other.out
        simshard "${run[@]}" --set platform=$name.json --no-fold >other.out
        check "$name unfolded, $job" agree described.out other.out
    done
done

mixed=(train.json --set platform=mixed.json --set gpus=16 --set n_shards=16)
check "the small GPUs decide the fit" holds '.points[0] | .status == "oom" and
    .hbm_capacity_bytes == 40 * 1073741824 and .gpu == "h100+a100-40gb" and
    (.message | test("GPU 8 needs .*no measurement backs unequal nodes"))' \
    "${mixed[@]}" --set train.micro_batch=8
simshard "${mixed[@]}" --set platform.nodes=null --json >alike.out
check "MFU counts each GPU's peak" holds "$(jq '.points[0] | .mfu * .time_s * 16 * 989' alike.out) /
    (.points[0] | .mfu * .time_s * 8 * (989 + 312)) - 1 | fabs < 1e-6" "${mixed[@]}"
simshard "${mixed[@]}" --set 'platform.nodes=[{"count": 1}, {}]' --json >other.out
check "equal entries are one type" agree alike.out other.out
check "the ranks file names each GPU" test "$(simshard "${mixed[@]}" --ranks - |
    sed -n '1p; 9,10p' | tr -d '\r' | cut -d, -f2,11 | xargs)" = 'rank,gpu 7,h100 8,a100-40gb'
check "the slowest rank's reason" grep -q 'slower type' <(simshard "${mixed[@]}" | tr -s ' \n' ' ')
simshard train.json --set platform=dgx-h100 --set platform.gpu=b200 --json >alike.out
simshard train.json --set platform=newer.json --json >other.out
check "an entry's GPU brings its attention kernel" agree alike.out other.out
check "counts can be swept, and give gpus" holds '[.points[] | [.gpus, .gpu]] ==
    [[4, "a100-40gb"], [12, "h100+a100-40gb"], [28, "h100+a100-40gb"]]' \
    train.json --set platform=mixed.json --sweep platform.nodes.0.count=0,1,3
check "ranks_per_node leaves a smaller node whole" holds '[.ranks[].node] ==
    [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2]' plan train.json --set platform=mixed.json \
    --set gpus=12 --set ranks_per_node=6
check "search fits the small GPUs" holds '.points | length > 0 and
    all(.hbm_needed_bytes <= .hbm_capacity_bytes and .hbm_capacity_bytes < 45e9)' \
    search train.json --set platform=mixed.json --set gpus=16 --set train.seq_len=32768 \
    --set cp=1 --set pp=1 --top 2
echo '{"nodes": [{"count": 1, "gpu": "h100"}, {"gpu": "h20"}], "nics_per_node": 8,
    "nic_bandwidth": "400Gbps", "fabric": "roce"}' >own.json
check "a later GPU that no measurement backs" holds '.points[0].message | test("on the GPU h20")' \
    train.json --set platform=own.json

# says PATTERN ARGUMENT...: in a result or a warning.
says() {
    local pattern=$1
    shift
    simshard "$@" --json >says.out 2>&1 && grep -Eq -- "$pattern" says.out
}
reduce=(--set collective.op=all_reduce --set collective.bytes=1GB)
check "rails are unmeasured" says 'backs the model of rails' "${reduce[@]}" \
    --set platform=dgx-h100-superpod --set gpus=8192
check "tiers too" says 'backs tiers' "${reduce[@]}" --set platform=tiers.json --set gpus=32
check "and two racks" says 'backs collectives between racks' "${reduce[@]}" \
    --set platform=gb200-nvl72 --set gpus=144
check "tiers on a switch" says 'tiers has no effect unless' "${reduce[@]}" \
    --set platform=tiers.json --set gpus=32 --set platform.network=switch
check "a key that every entry overrides" says 'platform.gpu has no effect here' "${reduce[@]}" \
    --set platform=own.json --set platform.gpu=l4
check "an entry without ranks" says 'ranks end before platform.nodes.1' "${reduce[@]}" \
    --set platform=mixed.json --set platform.nodes.0.count=2 --set gpus=16

# bad PATTERN KEY=VALUE...: on dgx-h100.
bad() {
    local pattern=$1 sets=()
    shift
    for setting; do sets+=(--set "$setting"); done
    check "$*" refused "$pattern" train.json --set platform=dgx-h100 "${sets[@]}"
}
bad 'nodes.0: "count" is missing' 'platform.nodes=[{}, {}]'
bad 'every count is 0' 'platform.nodes=[{"count": 0}]'
bad 'unknown key "platform.nodes.0.fabric"' 'platform.nodes=[{"fabric": "efa"}]'
bad '24 is more than the 16 that platform.nodes' 'platform.nodes=[{"count": 2}]' gpus=24
bad 'more than the limit' 'platform.nodes=[{"count": 4000000}]'
bad 'nodes.1: .*nics_per_node' 'platform.nodes=[{"count": 1}, {"nics_per_node": 0}]'
bad 'nodes.1: .*cube_mesh has at most 8' 'platform.nodes=[{"count": 1}, {"gpu": "v100", "gpus_per_node": 9}]'
bad 'nodes.1: without platform.gpu: platform.gpu_flops' platform.gpu=null \
    'platform.nodes=[{"count": 1, "gpu": "h100"}, {"intra_bandwidth": "1GBps"}]'
bad 'a100-40gb cannot compute in fp8' "platform.nodes=[{\"count\": 1}, $small]" train.fp8=true
bad '5 types of GPU, and a run is limited to 4' \
    "platform.nodes=$(jq -cn '[range(5) | {count: 1, gpu_memory: (50e9 + .)}]')"
bad 'nodes.64: .*limited to 64 types' \
    "platform.nodes=$(jq -cn '[range(65) | {count: 1, nics_per_node: (1 + . % 2)}]')"
bad 'tiers.0.nodes: 6 is not a multiple of the 4' platform.network=fat_tree gpus=16 \
    platform.nodes_per_leaf=4 'platform.tiers=[{"nodes": 6}]'
bad 'oversubscribed rails: platform.nodes_per_leaf' platform.network=rail gpus=16 \
    platform.oversubscription=2
check "rails too large for XML" refused 'above the limit' platform dgx-h100-superpod --gpus 1024

# Times from a machine whose network has 0.6 of its rate give that rate back, and keep the nodes.
simshard --set collective.op=all_reduce --set platform=mixed.json --set platform.calibration.network_rate=0.6 \
    --sweep gpus=8,12,16 --sweep collective.bytes=1GB,4GB,16GB --json |
    jq -r '"collective.op,gpus,collective.bytes,measured.time_s",
        (.points[] | "all_reduce,\(.gpus),\(."collective.bytes"),\(.time_s)")' >times.csv
check "calibrate" holds '(.calibration.network_rate - 0.6 | fabs < 0.05) and
    .nodes[1].gpu == "a100-40gb"' calibrate times.csv --platform mixed.json

# log_on HOST...: an all_reduce of nccl-tests, with a rank for each word.
log_on() {
    echo '# Collective test starting: all_reduce_perf'
    echo '# Using devices'
    local rank=0 host
    for host; do
        echo "#  Rank $((rank++)) Group 0 Pid 1 on $host device 0 [0x18] NVIDIA H100 80GB HBM3"
    done
    echo '#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong'
    echo '#  (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)'
    echo '1000000000 250000000 float sum -1 50000.0 20.00 37.50 0 50000.0 20.00 37.50 0'
}
log_on a a a a a a a a b b b b c c c c >unequal.log
check "a log from unequal nodes" holds '.nodes | length == 2' calibrate unequal.log --platform mixed.json
log_on a a a a a a a a b b b b b b b b >equal.log
check "a log from other nodes" refused 'not how they fill platform.nodes' \
    calibrate equal.log --platform mixed.json
finish
