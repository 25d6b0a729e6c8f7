#!/usr/bin/env bash
# Predictions against the published timings that a few constants were set from.
# doc/accuracy.md names their sources. Each tolerance is the error that it reports, rounded up.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# near FILTER MEASURED SHARE ARGUMENT...: the filter's number is within that share of the measurement.
near() {
    local filter=$1 measured=$2 share=$3
    shift 3
    holds "($filter) | debug | (. / $measured - 1 | fabs) < $share" "$@"
}

cat >nanogpt.json <<'JSON'
{"platform": "dgx-h100",
 "model": {"type": "transformer", "architecture": "olmo", "layers": 12, "hidden": 768, "heads": 6,
           "vocab": 50304, "tied_embeddings": true},
 "train": {"dp": "ddp", "compile": true, "seq_len": 1024, "micro_batch": 64},
 "optimizer": {"max_preconditioner_dim": 8192, "precondition_frequency": 10,
               "precondition_embeddings": false},
 "sweep": [{"optimizer.name": ["adamw", "shampoo"]},
           {"optimizer.name": ["soap"], "optimizer.num_trainers_per_group": [1]}]}
JSON
simshard nanogpt.json --json | jq '.points | map({key: .["optimizer.name"], value: {
    refresh: ((.worst_step_s - .time_s) / 0.9), ordinary: (.time_s - (.worst_step_s - .time_s) / 9)}})
    | from_entries' >optimizers.json
cat optimizers.json
within() { jq -e "($1) / $2 - 1 | fabs < $3" optimizers.json; }
check "Adam's step" within .adamw.ordinary 0.137 0.2
check "Shampoo's refresh" within .shampoo.refresh 0.380 0.05
check "SOAP's refresh" within .soap.refresh 1.040 0.05
check "what SOAP adds to a step" within '.soap.ordinary - .adamw.ordinary' 0.058 0.2
# The 3 ms are a difference of two step times, each rounded to a millisecond and from its own host.
check "what Shampoo adds" within '.shampoo.ordinary - .adamw.ordinary' 0.003 0.5

mi300a='{"gpu": "mi300x", "gpu_flops": "980TFLOPS", "gpus_per_node": 1}'
while read -r input channels pass time_s share; do
    model="{\"type\": \"conv\", \"input\": $input, \"input_grad\": true, \"channels_last\": true,
            \"layers\": [{\"op\": \"conv\", \"out_channels\": $channels, \"kernel\": 3, \"padding\": 1}]}"
    check "$pass convolution of $input" near \
        "[.ranks[0].ops[] | select(.work == \"$pass\").time_s] | add" "$time_s" "$share" \
        plan --set "platform=$mi300a" --set "model=$model"
done <<'TIMINGS'
[1,64,128,128,128] 64 forward 0.00193 0.1
[1,64,128,128,128] 64 backward 0.00685 0.15
[1,64,64,256,256] 64 forward 0.00378 0.1
[1,64,64,256,256] 64 backward 0.01259 0.05
[1,64,128,256,256] 64 forward 0.00698 0.2
[1,64,128,256,256] 64 backward 0.02567 0.1
[1,128,128,128,128] 64 forward 0.00438 0.1
[1,128,128,128,128] 64 backward 0.00985 0.25
[1,128,64,256,256] 64 forward 0.00827 0.05
[1,128,64,256,256] 64 backward 0.02042 0.2
[1,256,32,64,64] 256 forward 0.00134 0.05
[1,256,32,64,64] 256 backward 0.00409 0.05
TIMINGS
check "a step of the U-Net" near '.points[0].time_s' 0.187 0.28 --set "platform=$mi300a" --set model=scaffold
finish
