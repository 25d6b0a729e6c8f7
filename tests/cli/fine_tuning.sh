#!/usr/bin/env bash
# Adapters, DeepSpeed and memory savers, as a user meets them.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

llama=(--set platform=dgx-h100 --set model=llama3-8b)
gpt2=(--set platform=dgx-h100 --set model=gpt2)

# 32 layers of 16 x (4096 + 4096) + 16 x (4096 + 1024)
check "trainable parameters" holds '.trainable_parameters == 6815744' \
    plan "${llama[@]}" --set train.lora_rank=16 --rank 0
check "all are trained without adapters" holds '.trainable_parameters == .parameters' \
    plan "${gpt2[@]}" --rank 0
check "70B fits on one GPU only when quantized" holds '[.points[].status] == ["oom", "ok"]' \
    --set platform=dgx-h100 --set model=llama3-70b --set gpus=1 --set train.lora_rank=16 \
    --set train.recompute=full --sweep train.frozen_dtype=bf16,nf4
check "zero3 takes all ranks" holds '.points[0].n_shards == 8' "${gpt2[@]}" --set train.dp=ZeRO-3
check "-1 with convolutions" holds '.points[0].n_shards == 4' \
    --set platform=dgx-h100 --set model=scaffold --set gpus=4 --set n_shards=-1
check "an unmeasured saver widens the range" holds \
    '.points | map(.time_high_s / .time_low_s) | .[1] > 1.1 * .[0]' \
    "${llama[@]}" --set n_shards=8 --sweep train.offload_activations=false,true
check "a search keeps a given -1" holds '.points[0] | .status == "ok" and .n_shards == 8' \
    search "${llama[@]}" --set n_shards=-1 --set tp=1 --set pp=1 --set cp=1
check "a search finds what fits only when offloaded" holds '.points[0].status == "ok"' \
    search "${llama[@]}" --set gpus=1 --set train.offload=all

check "copies are in the trace" simshard "${gpt2[@]}" --set train.offload=all --trace trace.json
check "on a stream of their own" jq -e \
    'any(.traceEvents[]; .args.name == "from host") and any(.traceEvents[]; .cat == "offload")' \
    trace.json

check "no shards" refused 'n_shards: 0 is out of range; expected -1 or' "${gpt2[@]}" --set n_shards=0
check "offloading whole weights" refused 'offload all needs train.dp fsdp1, fsdp2 or zero3' \
    "${gpt2[@]}" --set train.dp=zero2 --set train.offload=all
check "Shampoo on the CPU" refused 'train.offload must be none' \
    "${gpt2[@]}" --set optimizer.name=shampoo --set train.offload=optimizer
check "Muon on flat slices" refused 'zero3 flattens' \
    "${gpt2[@]}" --set optimizer.name=muon --set train.dp=zero3
check "unreduced slices" refused 'train.accumulate must be sync' \
    "${gpt2[@]}" --set train.dp=zero2 --set train.accumulate=no_sync
check "fp8 weights for 16-bit matmuls" refused 'fp8_gather needs train.fp8' \
    "${gpt2[@]}" --set train.fp8_gather=true
check "a rank above the matrix's" refused 'lora_rank 1000 is above the full rank' \
    "${gpt2[@]}" --set train.lora_rank=1000
check "more chunks than tokens" refused 'loss_chunks 4096 is more than the 2048 tokens' \
    "${gpt2[@]}" --set train.loss_chunks=4096
check "nf4 under the wrong key" refused 'train.frozen_dtype stores' \
    "${gpt2[@]}" --set train.dtype=nf4

simshard "${gpt2[@]}" --set train.frozen_dtype=nf4 >/dev/null 2>warnings
check "nothing is frozen" grep -q 'frozen_dtype has no effect here.*train.lora_rank' warnings

finish
