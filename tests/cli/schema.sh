#!/usr/bin/env bash
# The JSON Schema, tried with a real validator: it must agree with the program on good and bad files.
source "$(dirname "$0")/lib.sh"

# Debian's comes first: a shim of the same name may stand before it on PATH.
validator=$(PATH=/usr/bin:$PATH command -v jsonschema) || skip "python3-jsonschema is not installed"
simshard list schema >schema.json

accepts() {
    local file instances=()
    for file; do instances+=(--instance "$file"); done
    "$validator" "${instances[@]}" schema.json
}

check "every shipped scenario is accepted" accepts "$source_dir"/scenarios/*.json

has_every_key() {
    diff <(simshard list keys | grep -o '^[^ ]\+' | sort) \
        <(jq -r '.properties | keys[]' schema.json |
            grep -Evx '[$]schema|num_shards|platform|model|train|optimizer|comm|collective|reshard|run' | sort)
}
check "it has the keys that list keys shows" has_every_key

# write NAME CHANGE: a small good scenario, changed by a jq filter.
write() {
    jq -n '{platform: "dgx-h100", model: {base: "gpt2", layers: 1}} | '"$2" >"$1.json"
}

# shellcheck disable=SC2016 # a key, not a variable
write good-schema '."$schema" = "schema.json" | .num_shards = 2 | .train.global_batch = null'
write good-units '.platform = {base: "dgx-a100", nic_bandwidth: "200Gbps", nic_latency: 5e-6}'
write good-dtype '.train.param_dtype = "torch.bfloat16" | ."train.recompute" = 0.5'
write good-sweep '.slow = [{gpu: 1, factor: 0.5}] | .sweep = [{"slow.0.factor": [1]}, {tp: [2]}]'
check "other good scenarios are accepted" accepts good-*.json
for file in good-*.json; do check "the program runs $file" simshard "$file"; done

write bad-key '.n_shard = 2'
write bad-inner-key '.train.seqlen = 2'
write bad-word '.optimizer.name = "lion"'
write bad-range '.gpus = 0'
write bad-fraction '.gpus = 1.5'
write bad-unit '.platform = {base: "dgx-h100", nic_bandwidth: 400}'
write bad-field '.slow = [{gpu: 1}]'
write bad-length '.slow = [{link: [1], factor: 0.5}]'
write bad-section '.train = "fast"'
write bad-axis '.sweep = {tp: 2}'
write bad-axis-key '.sweep = {tensor: [2]}'
write bad-axis-value '.sweep = {"train.dp": ["ddp", "zero9"]}'
write bad-workloads '.collective = {op: "all_reduce", bytes: 8}'
bad_files=(bad-*.json)
"$validator" --output pretty "${bad_files[@]/#/--instance=}" schema.json >verdicts 2>&1
for file in "${bad_files[@]}"; do
    check "the schema refuses $file" grep -Fq "[ValidationError]===($file)" verdicts
    check "the program refuses $file" refused . "$file"
done
finish
