#!/usr/bin/env bash
# import, export, and calibrate on training logs. The input files are also the fuzzer's seeds.
# shellcheck disable=SC2016 # the dollar signs are for simshard to see
source "$(dirname "$0")/lib.sh"
cp "$source_dir"/tests/fuzz/corpus/runs/* .
for kind in toml yaml; do
    for file in "$source_dir/tests/fuzz/corpus/$kind"/*; do cp "$file" "${file##*/}.$kind"; done
done

# gives FILTER ARGUMENT...: the jq filter is true of the imported scenario.
gives() {
    simshard import "${@:2}" >scenario.json 2>said
    cat scenario.json said
    jq -e "$1" scenario.json
}
said() { cat said && grep -Eq -- "$1" said; }
is_quiet() { cat said && [ ! -s said ]; }

# measures COLUMN VALUE ARGUMENT...
measures() {
    simshard import --measured "${@:3}" 2>said | tee points.csv | tr -d '\r' |
        awk -F, -v name="measured.$1" -v wanted="$2" '
            NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
            NR == 2 { got = column ? $column : 0; print got }
            END { exit !(got > 0.999999 * wanted && got < 1.000001 * wanted) }'
}

check "a pipeline cuts the local batch" gives '.gpus == 8 and .model == "llama3-8b" and (.train |
    .micro_batch == 2 and .grad_accum == 4 and .virtual_stages == 2 and .recompute == 0.25 and .fp8)' \
    pipeline.toml --set platform=dgx-h100
check "and nothing more is needed" is_quiet
check "the scenario runs" holds '.points[0].global_batch == 32' scenario.json
check "old names, defaults, and a float8 section alone" gives '.n_shards == -1 and .tp == 4 and (.train |
    .micro_batch == 3 and .seq_len == 2048 and .compile and .recompute == 0.5 and .fp8 == false)' old-names.toml
check "what is missing is named" said 'still needed: platform, gpus;'
check "the shards follow from --set gpus" gives '.n_shards == 8' old-names.toml --set gpus=32
check "flags override only what they name" gives '.tp == 2 and (.train | .seq_len == 1024 and
    .compile == false and .micro_batch == 3)' old-names.toml overrides
check "--set of the global batch replaces the accumulation" gives '.train | has("grad_accum") | not' \
    old-names.toml --set train.global_batch=96
printf '[training]\nprefetch_depth = 4\nsteps = 5\n[parallelism]\ndisable_loss_parallel = true\n' >fork.toml
check "a fork's file" gives 'has("model") | not' fork.toml
check "a setting without a key is named" said 'cannot be simulated.*disable_loss_parallel = true$'
check "so is an unknown one, but not a harmless one" said 'not known.*: training.prefetch_depth = 4$'

check "hybrid sharding by its number, with aliases and a bare no" gives '.gpus == 16 and .n_shards == 8 and (.train |
    .dp == "fsdp1" and .reshard_after_forward == false and .backward_prefetch == "post" and .param_dtype == "fp32")' \
    hybrid.yaml
check "accelerate without its DeepSpeed file" gives '.train | has("dp") | not' deepspeed.yaml
check "asks for it" said 'ds.json; add it'
echo '{"model_type": "llama", "hidden_size": 512, "intermediate_size": 1024, "num_hidden_layers": 2,
       "num_attention_heads": 8, "vocab_size": 1000}' >config.json
check "three files make one scenario: 64 = 4 x 2 x 8" gives '.n_shards == 8 and .model.hidden == 512 and (.train |
    .dp == "zero2" and .micro_batch == 4 and .param_dtype == "bf16" and .offload == "optimizer")' \
    deepspeed.yaml deepspeed config.json --set platform=dgx-a100 --set train.seq_len=128
check "which runs" holds '.points[0].status == "ok"' scenario.json

check "a script: 8/3 x 1024 rounded down to 64, 1000 padded to 256" gives '.gpus == 8 and .tp == 2 and (.model |
    .ffn == 2688 and .vocab == 1024 and .kv_heads == 16 and .tied_embeddings) and (.train | .micro_batch == 2 and
    .param_dtype == "fp16" and .dp == "ddp" and (.overlap_grad_reduce or .sequence_parallel or has("grad_accum") | not))' \
    script
check "an expansion is named" said 'expansions are unknown.*global_batch_size = \$\{BATCH\}'
check "and its key is needed" said 'still needed:.* train.global_batch'
echo '--num-layers 2 --hidden-size 64 --tensor-model-parallel-size $(touch ran)' >hostile.sh
check "an expansion takes no default" gives 'has("tp") | not' hostile.sh
check "and is never run" test ! -e ran
printf 'if [ "$Z" ]; then\nA="--use-distributed-optimizer"\nfi\nrun --num-layers 2 $MORE_ARGS\n' >branches.sh
check "a script with branches" gives '.train.dp == "zero1"' branches.sh
check "is warned of" said 'every branch.*: use_distributed_optimizer$'
check "and so are flags from elsewhere" said 'unknown: \$MORE_ARGS'
check "experts" gives '.ep == 4 and .model.experts == 8 and .model.dense_layers == 1' experts
simshard export deepseek-v3 --point 6 --to megatron --set 'train.recompute=["attention","mla_up"]' >mixture.sh 2>said
check "a mixture's flags come back" gives '.ep == 16 and .model.kv_rank == 512 and .model.expert_groups == [4, 8] and
    .train.dispatcher == "deepep" and .train.recompute == ["attention", "mla_up"]' mixture.sh
simshard export schedules --point 6 --to torchtitan >schedule.sh 2>said
check "and a schedule's" gives '.train.schedule == "zbv"' schedule.sh

check "the dump ends where it says" gives '.gpus == 8 and .train.global_batch == 256 and .model.ffn == 4096' megatron-log
check "the dump fills in a script's expansions" gives '.train.global_batch == 256' script megatron-log
check "the median after iteration 1" measures time_s 0.12 megatron-log
check "MB are MiB" measures peak_hbm_bytes $((2048 << 20)) megatron-log
echo 'iteration 4/ 9 | elapsed time per iteration (s): 0.5 | global batch size: 512 |' | cat megatron-log - >ramp
check "only the last batch size of a ramp counts" measures time_s 0.5 ramp
check "the GPU by its name and memory" gives '.platform.gpu == "h100-hbm2e" and .n_shards == 4 and .tp == 2' torchtitan-log
check "a whole log needs nothing more" is_quiet
check "8 x 8192 tokens at 4096 a second on 8 GPUs" measures time_s 2 torchtitan-log
check "the points file is one" simshard --points points.csv
check "the fullest rank" measures reserved_hbm_bytes $((31 << 30)) torchtitan-log
grep step: torchtitan-log | sed 's/4,096/7/' >steps
check "time stamps serve without the batch" measures time_s 2 steps

# same_import FILE OTHER
same_import() { simshard import "$1" >first.json && simshard import "$2" | diff first.json -; }
for file in pipeline.toml hybrid.yaml deepspeed script megatron-log torchtitan-log; do
    printf '\xef\xbb\xbf' | cat - "$file" | sed 's/$/\r/' >"windows-$file"
    check "$file from Windows" same_import "$file" "windows-$file"
    # shellcheck disable=SC2094 # both only read it
    check "$file is known on standard input" same_import "$file" - <"$file"
    check "$file is no scenario" refused "simshard import $file >" "$file"
done

# The time of the log's job on a platform, less the log's 2 s.
miss_on() {
    simshard import torchtitan-log "$@" | simshard - --json | jq '.points[0].time_s - 2 | fabs'
}
fits_log() {
    simshard calibrate "$@" >site.json &&
        jq -ne "$(miss_on --set platform=site.json) < 0.6 * $(miss_on)"
}
check "calibrate takes a log" fits_log torchtitan-log
check "from a pipe too" fits_log - <torchtitan-log
check "a log that lacks its job" refused 'does not give platform, model' calibrate steps
check "takes it from a configuration and --set" simshard calibrate old-names.toml steps --platform dgx-h100 \
    --set gpus=8 --set model.layers=2
check "a configuration alone" refused "put the run's log after it" calibrate pipeline.toml

# round_trip PROGRAM SETTING...: the flags need no warning, and give the same step and memory again.
round_trip() {
    local machine=(--set platform=dgx-h100 --set gpus=16) sets=() setting
    for setting in "${@:2}"; do sets+=(--set "$setting"); done
    simshard export --to "$1" "${machine[@]}" "${sets[@]}" >flags 2>said && cat flags said && ! grep warning said &&
        simshard import flags "${machine[@]}" >back.json || return
    local figures='.points[0] | [.time_s, .peak_hbm_bytes]'
    diff <(simshard back.json --json | jq "$figures") <(simshard "${machine[@]}" "${sets[@]}" --json | jq "$figures")
}
titan=(torchtitan train.framework=torchtitan model=llama3-8b)
check "HSDP in torchtitan" round_trip "${titan[@]}" n_shards=4 tp=2 train.fp8=true train.recompute=op train.grad_accum=2
check "a torchtitan pipeline" round_trip "${titan[@]}" n_shards=-1 pp=2 train.virtual_stages=4 train.grad_accum=4 \
    train.recompute=0.5 train.compile=true
core=(megatron train.framework=megatron-core model=llama3-8b)
check "a Megatron pipeline" round_trip "${core[@]}" tp=2 pp=2 cp=2 train.virtual_stages=2 train.grad_accum=4 \
    train.recompute=0.25 train.reduce_dtype=bf16 train.bucket_cap_mb=100
check "groups of ZeRO-1" round_trip "${core[@]}" n_shards=8 train.fp8=true model.sliding_window=512
check "a shell reads the flags back" grep -qx 511,0 <(eval "printf '%s\n' $(cat flags)")
check "older Megatron" round_trip megatron train.framework=megatron-legacy model=gpt2 train.seq_len=1024
simshard export --to megatron --set platform=dgx-h100 --set model=llama3-8b --set train.framework=megatron-core \
    --set train.lora_rank=8 >flags 2>said
check "what has no flag is named" said 'cannot be expressed: train.lora_rank 8'
large=(--set platform=dgx-h100 --set gpus=256 --set model=llama3-70b --set train.framework=torchtitan
    --set train.seq_len=8192 --set tp=1 --set pp=1 --set cp=1 --set n_shards=256 --set train.micro_batch=1)
simshard export --to torchtitan "${large[@]}" --set train.recompute=save_qkv >flags 2>said
check "flags that would not fit are pointed out" said 'what the flags mean does not fit'
check "search offers only the framework's recomputation" \
    holds '.points | map(.["train.recompute"]) == ["full"]' search "${large[@]}"
echo '{"platform": "dgx-h100", "model": "gpt2", "train": {"seq_len": 512, "grad_accum": 3}}' >job.json
simshard search job.json --set tp=2 --set pp=1 --set cp=1 2>&1 >/dev/null | sed -n 's/.*to run #[0-9]*://p' >line
read -ra sets <line
check "the search's --set line keeps its batch" holds '.points[0] | .tp == 2 and .global_batch == 12' \
    job.json "${sets[@]}"
printf '%s\n' '[model]' 'name = "llama3"' 'flavor = "8B"' '[training]' 'local_batch_size = 1' >small.toml
echo 'step: 10  loss: 9.88  memory: 70.00GiB(88.00%)  tps: 5,900' >full.log
simshard calibrate small.toml full.log --platform dgx-h100 --set gpus=8 >/dev/null 2>said
check "calibrate points out other memory" said 'it reserved 70.0 GiB, but simshard predicts'
check "a sweep needs a point" refused 'choose one with --point' export hsdp --to megatron
check "a program is needed" refused 'expected torchtitan or megatron' export hsdp --to jax
check "only transformers" refused 'trains transformers' export all-reduce --point 0 --to megatron

printf '[training]\nseq_len = = 3\n' >broken.toml
check "malformed TOML" refused 'broken.toml: line 2.*malformed TOML' import broken.toml
printf '[parallelism]\ntensor_parallel_degree = 0\n' >zero.toml
check "a bad degree" refused 'tensor_parallel_degree = 0.*expected a whole number' import zero.toml
echo '{"bf16": {"enabled": "maybe"}}' >maybe.json
check "a switch that is neither" refused 'bf16.enabled = maybe.*true or false' import maybe.json
echo 'learning_rate: 1' >other.yaml
check "another program's YAML" refused 'not a configuration of accelerate' import other.yaml
check "no format at all" refused 'expected torchtitan' import "$source_dir/.gitattributes"
check "no log" refused 'needs a torchtitan or Megatron log' import --measured pipeline.toml
{
    echo 'a0: &a0 [x, x]'
    for level in {1..60}; do echo "a$level: &a$level [*a$((level - 1)), *a$((level - 1))]"; done
} >laughs.yaml
check "aliases that multiply" refused 'aliases.*limit' import laughs.yaml
echo 'a: &a [*a]' >circle.yaml
check "an alias inside its anchor" refused 'no finished anchor' import circle.yaml
repeated() { yes "$1" | head -n "$2" | tr -d '\n'; }
repeated '[' 100000 >deep.yaml
check "deep YAML" refused 'deeper than the limit' import deep.yaml
{ repeated a. 100000 && echo 'a = 1'; } >deep.toml
check "a deep TOML name" refused 'limit' import deep.toml
repeated '# padding' 40000 >big.toml
check "a huge configuration" refused '256 KiB' import big.toml
finish
