#!/usr/bin/env bash
# Nothing that a user gives is overwritten, ignored without a word, or met with a misleading hint.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

gpt2=(--set platform=dgx-h100 --set model=gpt2)

# Outputs and inputs
mkdir hf
echo '{"model_type": "gpt2", "n_layer": 2, "n_embd": 64, "n_head": 2, "vocab_size": 100}' >hf/config.json
echo '{"base": "inner.json"}' >outer.json
echo '{"base": "dgx-h100"}' >inner.json
echo '{"platform": "dgx-h100", "model": "gpt2"}' >job.json
printf 'rows,dim\n1000,64\n' >tables.csv
printf 'platform\ndgx-a100\ninner.json\n' >points.csv
ln -s inner.json link.json
simshard platform dgx-h100 >machine.xml

# spares FILE ARGUMENT...
spares() {
    cp "$1" before
    refused 'is an input' "${@:2}" && cmp "$1" before
}
check "a table file" spares tables.csv --set platform=dgx-h100 --set model.type=embedding \
    --set model.tables=tables.csv --csv tables.csv
check "a base's base" spares inner.json job.json --set platform=outer.json --ranks inner.json
check "through a link" spares inner.json job.json --set platform=inner.json --trace link.json
check "a model's folder" spares hf/config.json job.json --set model=hf --report hf/config.json
check "a late point's XML" spares machine.xml job.json --sweep platform=dgx-a100,machine.xml \
    --csv ./machine.xml
check "a file that a row names" spares inner.json job.json --points points.csv --csv inner.json
check "in a search" spares inner.json search job.json --set platform=inner.json --csv inner.json
overridden=(--set platform=dgx-a100 --set model=gpt2)
echo '{"platform": {"base": "outer.json"}, "model": {"type": "embedding", "tables": "tables.csv"},
    "sweep": {"platform": ["machine.xml", "broken.json"]}}' >names.json
echo '{' >broken.json
for file in outer.json inner.json tables.csv machine.xml broken.json; do
    check "$file, though --set overrides it" spares $file names.json "${overridden[@]}" --csv $file
done
check "and a row's file" spares inner.json --points points.csv "${overridden[@]}" --csv inner.json
# shellcheck disable=SC2094 # that is the slip
check "standard input" spares job.json - --csv job.json <job.json

# warns PATTERN ARGUMENT...
warns() {
    simshard "${@:2}" >/dev/null 2>err && grep -E -- "warning: .*$1" err
}
is_quiet() {
    simshard "$@" >/dev/null 2>err && ! grep warning err
}

# Axes and options that another overrides
rates=(--sweep 'platform.intra_bandwidth=10GBps,450GBps')
check "an axis that the GPU renews" warns 'intra_bandwidth does not vary' \
    job.json --set platform.gpu=h200 "${rates[@]}"
check "not if the GPU is swept too" is_quiet job.json --sweep platform.gpu=h200 "${rates[@]}"
check "an axis that another key replaces" warns 'grad_accum does not vary' \
    job.json --set train.global_batch=16 --sweep train.grad_accum=1,2
check "an axis inside a section" warns 'seq_len does not vary' \
    job.json --set 'train={"seq_len": 8}' --sweep train.seq_len=1,2
check "not beside the section's other keys" is_quiet \
    job.json --set 'train={"micro_batch": 2}' --sweep train.seq_len=1,2
check "a column of a points file" warns 'platform does not vary' "${gpt2[@]}" --points points.csv
check "--sweep against --set" warns 'sweep of gpus is ignored' job.json --sweep gpus=1,2 --set gpus=4
check "--sweep twice" warns 'last --sweep of gpus' job.json --sweep gpus=1,2 --sweep gpus=4
check "--csv twice" warns 'last --csv' job.json --csv a.csv --csv b.csv
jq '.platform = {base: "dgx-h100", gpu_memory: "40GiB"}' job.json >small.json
check "a file's key that the GPU renews" warns 'gpu_memory is ignored' \
    small.json --sweep platform.gpu=h100,h200
simshard hsdp --set description=Mine --set n_shards=8 --report page.html >/dev/null
check "--set description is the report's title" grep -q '<h1[^>]*>Mine</h1>' page.html

# is_idle KEY=VALUE CURE...: a warning, which goes once the other keys are set.
is_idle() {
    local cures=("${@:2}")
    warns "${1%%=*} has no effect" "${base[@]}" --set "$1" &&
        is_quiet "${base[@]}" --set "$1" "${cures[@]/#/--set=}"
}
base=(job.json)
check "tp_overlap" is_idle train.tp_overlap=true tp=2
check "balance_stages" is_idle train.balance_stages=true pp=2
check "accumulate" is_idle train.accumulate=no_sync train.grad_accum=2
check "shard_dim" is_idle shard_dim=1 n_shards=2
check "a NIC's rate" is_idle platform.nic_bandwidth=100Gbps gpus=16
check "a window" is_idle model.sliding_window=4096 train.seq_len=8192
check "a multiplier of the network" is_idle platform.calibration.network_rate=0.5 gpus=16
check "one of kernels" is_quiet job.json --set comm.model=ideal --set platform.calibration.matmul_time=2
base=(job.json --set comm.model=ideal)
check "one of NCCL" is_idle platform.calibration.intra_rate=0.5 comm.model=nccl
check "a swept one, beside one that acts" warns 'protocol_time has no effect' job.json \
    --sweep platform.calibration.protocol_time=1,2 --set platform.calibration.intra_rate=0.5
base=(job.json --set forward_only=true)
check "an optimizer in inference" is_idle optimizer.name=sgd forward_only=false
check "recomputation in inference" is_idle train.recompute=full forward_only=false
base=(job.json --set gpus=1)
check "an algorithm on one GPU" is_idle comm.algorithm=tree gpus=16
base=(--set platform=dgx-h100 --set model.type=embedding --set model.tables=tables.csv)
check "min_width" is_idle model.min_width=32 shard_dim=1
check "cross_rank" is_idle model.cross_rank=8 model.cross_layers=1
check "plan warns too" warns 'tp_overlap has no effect' plan job.json --set train.tp_overlap=true
check "a key that some point uses" is_quiet job.json --set train.tp_overlap=true --sweep tp=1,2
check "a default that is spelled out" is_quiet job.json --set train.tp_overlap=false
check "a framework's own choice" is_quiet job.json --set train.framework=megatron-core

# slow_says PART MESSAGE, on one ring in rank order.
slow_says() {
    holds ".points[0].message | test(\"$2\")" --set platform=dgx-h100 --set comm.ring=rank \
        --set collective.op=all_reduce --set collective.bytes=1GB --set "slow=[{$1, \"factor\": 0.5}]"
}
check "a slow link between neighbours" slow_says '"link": [0, 1]' '^$'
check "one that the ring does not cross" slow_says '"link": [0, 2]' 'slow.0 has no effect'
check "a slow NIC on one node" slow_says '"nic": 0' 'no traffic crosses that NIC'
check "a slow GPU that computes nothing" slow_says '"gpu": 0' 'no GPU computes'

# Measurements
printf 'gpus,measured.mfu,measured.time_s\n8,50%%,2 s\n8,41,fast\n' >measured.csv
check "a percentage is read" holds '.points[0] | .["measured.mfu"] == 0.5 and
    (.["error.mfu"] - (2 * .mfu - 1) | fabs) < 1e-9' job.json --points measured.csv
check "one without its sign is said" warns 'line 3: measured.mfu "41"' job.json --points measured.csv
check "so is text" warns 'line 3: measured.time_s "fast"' job.json --points measured.csv
printf 'gpus,measured.time_s\n8,fast\n8,0\n8,-1\n8,0\n' >faults.csv
check "each fault has its own cause" warns 'line 3: .*is 0.*and 1 more' job.json --points faults.csv
check "the last too" warns 'line 4: .*is negative$' job.json --points faults.csv

# Rows that start like comments
printf 'note.run,gpus\n# the small ones\n# 1,2\nb,4\n' >hash.csv
check "a point" warns 'line 3 .*like a comment' job.json --points hash.csv
check "but no plain comment" test "$(grep -c warning err)" = 1
printf 'name,rows,dim\n# of clicks,1000,64\nitems,1000,64\n' >hash.csv
check "a table" warns 'line 2 .*like a comment' "${base[@]}" --set model.tables=hash.csv
printf 'device,load\n# 1,5\n2,1\n3,1\n' >hash.csv
check "a load" warns 'line 2 .*like a comment' imbalance hash.csv

# The tensor that PyTorch prints around a layout
base=(--set platform=dgx-h100 --set 'reshard={"shape": [8, 8], "mesh": [2, 4], "to": "R,R"}')
check "another type" warns 'type f32 is ignored' "${base[@]}" --set 'reshard.from=Spec(f32[8, 8](S(0)R))'
check "another shape" warns 'shape \[8,4\] is ignored' "${base[@]}" --set 'reshard.to=Spec(bf16[8, 4](S(0)R))'
check "in the older form" warns 'via: its shape' "${base[@]}" --set 'reshard.via=[["Spec(S(0)R on (8,))"]]'
check "the same tensor" is_quiet "${base[@]}" --set 'reshard.from=Spec(bf16[8, 8](S(0)R))'

echo '{"model_type": "gpt2", "num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 2,
    "vocab_size": 100}' >hf/config.json
check "GPT-2's sizes under their generic names are not absent" is_quiet job.json --set model=hf

# Spellings. reads KEY TYPED MEANT
reads() {
    holds ".points[0][\"$1\"] == $3" job.json --sweep "$1=$2"
}
check "hyphens and capitals" reads train.dp ZeRO-1 '"zero1"'
check "a Python constant" reads train.param_dtype torch.float16 '"fp16"'
check "an abbreviation" reads platform.fabric IB '"infiniband"'
check "a Python tuple" reads comm.ring '(0, 1, 2, 3, 4, 5, 7, 6)' '[0,1,2,3,4,5,7,6]'
check "hsdp is a matter of n_shards" refused 'n_shards below gpus' job.json --set train.dp=hsdp
check "so is a count of replicas" refused 'what is left of gpus' job.json --set dp=4
has_no_hint() {
    refused . job.json --set "$1" && ! grep 'did you mean' refused.err
}
for typed in train.dp=zero4 train.dtype=fp4 optimizer.name=lion platform=dgx-h200 \
    model=llama2-70b model=llama3-7b model=llama3-40b platform.gpu=a40 train.pg=2; do
    check "$typed is no slip for something else" has_no_hint "$typed"
done
check "a later Llama of the same shape" refused 'mean "llama3-8b"' job.json --set model=Llama-3.1-8B
check "a slip beside a number" refused 'mean "llama3-70b"' job.json --set model=lama3-70b
finish
