#!/usr/bin/env bash
# Steps, duration, goodput and cost, against Daly's formula worked out here.
# shellcheck disable=SC2016 # the variables are jq's
source "$(dirname "$0")/lib.sh"

# 64 GPUs x 2,048 tokens are 131,072 tokens a step. 640 h for one GPU are 10 h for all.
echo '{"platform": "dgx-h100", "gpus": 64, "n_shards": 8, "model": "llama3-8b"}' >job.json
failing=(--set run.steps=1M --set platform.mtbf=640h)

# gives FILTER ARGUMENT...: the filter is true of the first point.
gives() {
    holds 'def near($other): (. / $other - 1 | fabs) < 1e-6;
        def daly($i; $c; $r): $i / (36000 * ($r / 36000 | exp) * ((($i + $c) / 36000 | exp) - 1));
        .points[0] | '"$1" job.json "${@:2}"
}

check "without a run, its columns are empty" gives '[.steps, .run_s, .goodput, .cost] | all(. == null)'
check "rates per GPU" gives '.time_s as $t | .mfu as $mfu |
    (.tokens_per_gpu_s | near(2048 / $t)) and (.flops_per_gpu_s | near($mfu * 989e12))'
check "the job is named" gives \
    '[.platform, .model, .seq_len, .optimizer] == ["dgx-h100", "llama3-8b", 2048, "adamw"]'
check "tokens round up to steps" gives '.steps == 114440918' --set run.tokens=15T
check "B is a billion" gives '.steps == 2288819' --set run.tokens=300B
check "samples too" gives '.steps == 2' --set run.samples=65
check "days, hours and cost" gives '.time_s as $t | .goodput == 1 and (.run_s | near(3600 * $t)) and
    (.gpu_hours | near(64 * $t)) and (.cost | near(160 * $t))' \
    --set run.steps=3600 --set platform.gpu_hour_price=2.5
check "checkpoints without failures" gives '.goodput | near(1 / 1.1)' --set run.steps=1k \
    --set run.checkpoint_time=6min --set run.checkpoint_interval=1h
check "failures" gives '.time_s as $t | daly(3600; 60; 600) as $g |
    (.goodput | near($g)) and (.run_s | near(1e6 * $t / $g))' "${failing[@]}" \
    --set run.checkpoint_time=60s --set run.checkpoint_interval=1h --set run.restart_time=10min
check "the best interval beats its neighbours" gives '.checkpoint_interval_s as $i |
    daly($i; 60; 0) > ([daly($i * 0.999; 60; 0), daly($i * 1.001; 60; 0)] | max)' \
    "${failing[@]}" --set run.checkpoint_time=60s
for sharding in n_shards=8 n_shards=64 train.dp=zero1; do
    check "a checkpoint is 12 bytes a parameter with $sharding" gives \
        '.goodput | near(daly(3600; 8030261248 * 12 / 1e9; 0))' "${failing[@]}" --set $sharding \
        --set platform.storage_bandwidth=1GBps --set run.checkpoint_interval=1h
done
check "Muon's is 8" gives '.goodput / daly(3600; 8030261248 * 8 / 1e9; 0) - 1 | fabs < 1e-4' \
    "${failing[@]}" --set optimizer.name=muon \
    --set platform.storage_bandwidth=1GBps --set run.checkpoint_interval=1h
check "free checkpoints are pointed out" gives '.message | contains("cost nothing")' "${failing[@]}"
check "a run that never ends says so" gives '.run_s == null and (.message | contains("never end"))' \
    --set run.steps=10 --set platform.mtbf=1h --set run.checkpoint_time=2d
check "an XML platform takes a price" gives '.cost > 0' --set platform=h100-64.xml \
    --set run.steps=10 --set platform.gpu_hour_price=2

jq '.run = {tokens: "1T"}' job.json >long.json
check "--set replaces the file's length" holds '.points[0].steps == 5' long.json --set run.steps=5
check "two lengths" refused 'only one of' job.json --set run.steps=5 --set run.tokens=1T
check "tokens without any" refused 'has no tokens' --set platform=dgx-h100 --set model=scaffold \
    --set run.tokens=1T
check "a bad count" refused 'run.tokens: "15X".*"15T"' job.json --set run.tokens=15X
check "a bad time" refused 'platform.mtbf: "5 years".*50000h' job.json --set 'platform.mtbf=5 years'
simshard job.json --set platform.gpu_hour_price=2 --set run.restart_time=1h >/dev/null 2>idle.txt
check "a price without a length is pointed out" grep -q 'gpu_hour_price.*run.tokens' idle.txt
check "and a restart without failures" grep -q 'restart_time.*platform.mtbf' idle.txt

simshard job.json --sweep model=gpt2,llama3-8b --sweep train.seq_len=512 --csv - | head -n 1 |
    tr , '\n' >names.txt
check "every column is there once" test -z "$(sort names.txt | uniq -d)"
check "a swept model keeps its place" test "$(sed -n 6p names.txt)" = model
finish
