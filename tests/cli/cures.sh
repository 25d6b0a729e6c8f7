#!/usr/bin/env bash
# The changes that an oom point's explanation lists really fit, at the time that it gives.
source "$(dirname "$0")/lib.sh"

# cures_of ARGUMENT...: a line for each: the time, a bar, and its sets.
cures_of() {
    simshard "$@" | sed -n '/^Changes that make it fit/,/simshard search/p' | sed '1,2d;$d' |
        sed -Ez 's/\n {20,}/ /g' | sed -E 's/^ *([0-9.]+ m?s) .*B   /\1|/; s/ \(less precise\)//'
}

# all_work ARGUMENT...
all_work() {
    local batch time sets count=0
    batch=$(simshard "$@" --json | jq '.points[0] | select(.status == "oom").global_batch')
    while IFS='|' read -r time sets; do
        read -ra sets <<<"$sets"
        holds ".points[0] | .status == \"ok\" and .global_batch == $batch" "$@" "${sets[@]/#/--set=}" &&
            simshard "$@" "${sets[@]/#/--set=}" | sed -n 2p | grep -Fq " $time " || return 1
        count=$((count + 1))
    done < <(cures_of "$@")
    [ "$count" -gt 0 ]
}

llama=(--set platform=dgx-h100 --set model=llama3-8b)
check "replicated weights" all_work "${llama[@]}" --set train.seq_len=8192
check "a large micro-batch" all_work "${llama[@]}" --set n_shards=8 --set train.micro_batch=16 \
    --set train.grad_accum=2
check "DeepSpeed" all_work "${llama[@]}" --set train.framework=deepspeed --set train.dp=zero1 \
    --set train.seq_len=8192
check "one that needs two changes" all_work llama-70b
check "a U-Net" all_work --set platform=dgx-h100 --set model=scaffold --set model.problem_scale=9
check "tables" all_work --set platform=dgx-a100 --set platform.gpu=a100-40gb --set gpus=4 \
    --set model=criteo

# 16 bytes a parameter are 120 GiB, so a quarter of them is sure to fit.
cures_of "${llama[@]}" --set train.seq_len=2048 >mild.txt
check "the mildest value that fits is given" grep -Eq '\|n_shards=[24]$' mild.txt
simshard "${llama[@]}" --set gpus=1 >one.txt
check "a loss of precision is marked" grep -q 'bf16.*(less precise)' one.txt
check "offloading is offered" grep -q 'train.offload=optimizer' one.txt
simshard "${llama[@]}" --set model=llama3-405b >hopeless.txt
check "a hopeless point says so" grep -q '^No memory saver' hopeless.txt
check "a point that fits has no list" test -z "$(cures_of "${llama[@]}" --set n_shards=8)"
finish
