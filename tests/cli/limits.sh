#!/usr/bin/env bash
# Each limit is refused by name, and the sizes that are promised below them work.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

echo '{"platform": "dgx-h100", "model": "gpt2"}' >one.json

# above LIMIT KEY=VALUE...: the message has the limit in it.
above() {
    local settings=("${@:2}")
    check "$(printf '%.100s' "${settings[*]}")" refused "limit(ed)? (of|to) $1" one.json \
        "${settings[@]/#/--set=}"
}

# repeated TEXT COUNT
repeated() {
    yes "$1" | head -n "$2" | tr -d '\n'
}

above 4194304 gpus=4194305
above 1024 platform.gpus_per_node=1025
above '64 GPUs' platform.intra=mesh platform.gpus_per_node=65
above 65536 model.layers=65537
above 65536 train.grad_accum=65537
above 65536 train.global_batch=524296
above 67108864 train.seq_len=67108865
above '2\^50 parameters' model.hidden=67108864 model.heads=1
above '256 PiB' train.seq_len=67108864 train.micro_batch=67108864
above '4194304 blocks' optimizer.name=shampoo optimizer.max_preconditioner_dim=1
deep=(gpus=1024 pp=1024 model.layers=65536 train.virtual_stages=64)
above '131072 stages or 67108864 in all' "${deep[@]}" train.grad_accum=65535
above '20000000 operations' "${deep[@]}" train.grad_accum=1023
above '[0-9]+ units' 'model={"type": "tensors", "units": [{"params": [[2]], "repeat": 65536},
    {"params": [[2]], "repeat": 65536}]}'
above '8 items' 'model={"type": "tensors", "units": [[[1,1,1,1,1,1,1,1,1]]]}'
check "elements of a resharding" refused 'limit of 2\^50 elements' --set platform=dgx-h100 \
    --set 'reshard.shape=[1e8,1e8]'
check "ranks that are simulated one by one" refused 'limit of 32768' one.json --set gpus=32776 --no-fold
check "workers" refused '1 to 512' one.json -j 513
check "the XML of a huge cluster" refused 'limit of 4000000 links' platform dgx-h100 --gpus 1048576
check "the plan of every rank" refused 'limit of 250000000 numbers' plan one.json --set gpus=32768 --json

echo "{\"description\": $(repeated [ 100000)$(repeated ] 100000)}" >deep.json
check "nesting" refused 'limit of 64 levels' deep.json
echo "{\"slow\": [$(repeated 0, 1048576)0]}" >long.json
check "a list" refused 'limit of 1048576 items' long.json
truncate -s $((2 ** 30 + 1)) huge.json
check "a file's size" refused 'limit of 1 GiB' huge.json
echo '{"base": "loop.json"}' >loop.json
above '[0-9]+ files deep' platform=loop.json

axes=(--sweep "train.seq_len=$(seq -s, 1000)" --sweep "train.micro_batch=$(seq -s, 100)"
    --sweep "model.layers=$(seq -s, 100)")
check "points" refused 'limit of 1000000000 points' one.json "${axes[@]}" \
    --sweep "train.grad_accum=$(seq -s, 101)"
check "a slice of 10 million points" holds '[.points[] |
    [.point, .status, .["train.seq_len"], .["train.micro_batch"], .["model.layers"]]] ==
    [[4999999, "ok", 500, 100, 100], [9999999, "oom", 1000, 100, 100]]' \
    one.json "${axes[@]}" --slice 5000000/5000000 --set platform.gpu_memory=250GB

# One ring in rank order leaves each node by one NIC, of 50 GB/s.
check "1,048,576 GPUs" holds '.points[0].time_s / (2 * 1048575 / 1048576) - 1 | fabs < 1e-6' \
    --set platform=dgx-h100 --set gpus=1048576 --set collective.op=all_reduce \
    --set collective.bytes=50GB --set comm.model=ideal --set comm.ring=rank \
    --set platform.nic_latency=0 --set platform.intra_latency=0
check "and training on them" holds '.points[0] | .n_replicas == 131072 and .status == "ok"' \
    one.json --set gpus=1048576 --set n_shards=8
check "65,536 micro-batches" holds '.points[0] | .global_batch == 8 * 65536 and .time_s > 0' \
    one.json --set train.grad_accum=65536
finish
