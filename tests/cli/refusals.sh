#!/usr/bin/env bash
# Bad input gets one message and exit 2, and unusual but valid SimGrid platforms work.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

echo '{"platform": "dgx-h100", "model": "gpt2", "gpus": 8}' >one.json

# file_refused PATTERN TEXT: of a scenario file.
file_refused() {
    printf '%s\n' "$2" >bad.json
    check "the scenario $2" refused "$1" bad.json
}

# keys_refused PATTERN KEY=VALUE...: on top of a valid scenario.
keys_refused() {
    local settings=("${@:2}")
    check "${settings[*]}" refused "$1" one.json "${settings[@]/#/--set=}"
}

# Files
file_refused 'bad.json: .*line 2' $'{"gpus": 8,\n "model" "gpt2"}'
file_refused 'bad.json: ' '{"gpus": 8'
file_refused 'bad.json: ' '{"gpus": 8} {"gpus": 4}'
file_refused 'bad.json: ' '[1, 2]'
file_refused 'bad.json: ' ''
file_refused 'duplicate key "gpus"' '{"gpus": 8, "gpus": 16}'
file_refused 'one key' '{"n_shards": 2, "num_shards": 2}'
file_refused 'did you mean "n_shards"' '{"n_shard": 2}'
file_refused 'did you mean "train.seq_len"' '{"train": {"seqlen": 2}}'
file_refused 'sweep: .*did you mean "shard_dim"' '{"sweep": {"sharddim": [0]}}'
file_refused 'sweep: gpus: 8 .*list' '{"sweep": {"gpus": 8}}'
file_refused 'exactly one of model, collective and reshard' '{"platform": "dgx-h100"}'
file_refused 'platform is needed' '{"model": "gpt2"}'
check "no such file" refused 'absent.json' absent.json
check "a folder" refused 'directory' .
check "a program" refused 'not a text file' "$build_dir/simshard"

# Keys and values
keys_refused 'did you mean "gpus"' gpsu=8
keys_refused 'did you mean "dgx-h100"' platform=dgx-h10
keys_refused 'did you mean "llama3-8b"' model=llama-8b
keys_refused 'did you mean "shampoo"' optimizer.name=shampo
keys_refused 'expected KEY=VALUE' gpus
for value in 0 -8 2.5 NaN eight '[8]' true; do keys_refused 'gpus: .*whole number' "gpus=$value"; done
keys_refused 'gpus: the number is above' gpus=1e400
keys_refused 'train: 3 .*object' train=3
keys_refused 'sweep: 3 ' sweep=3
keys_refused 'version: 2' version=2
keys_refused 'model.top_k is needed' model.experts=8
keys_refused 'needs a model with model.experts' ep=2
keys_refused 'no such item' slow.0.factor=0.5
keys_refused 'factor: 0 is out of range' 'slow=[{"gpu": 0, "factor": 0}]'
keys_refused 'exactly one of gpu, nic and link' 'slow=[{"gpu": 0, "nic": 0, "factor": 0.5}]'

# Keys of another workload or model type
keys_refused 'exactly one of model, collective and reshard' collective.op=reduce
keys_refused 'model.input does not apply' 'model.input=[1,3,8,8]'
keys_refused 'tp does not apply' model=scaffold tp=2
check "a training key on a collective" refused 'train.seq_len does not apply' \
    all-reduce --set train.seq_len=8

# Rates that are missing, or lack their unit
keys_refused 'platform.nic_bandwidth is needed' 'platform={"gpu": "h100"}' gpus=16
keys_refused 'platform.gpu' 'platform={"gpus_per_node": 8}'
for setting in nic_bandwidth=400 intra_bandwidth=450 gpu_memory=80 gpu_flops=989 nic_latency=5; do
    keys_refused 'lack its unit' "platform.$setting"
done
keys_refused 'expected a rate' platform.nic_bandwidth=400GB
keys_refused 'platform.nic_bandwidth: 0 ' platform.nic_bandwidth=0

# Impossible layouts
keys_refused 'n_shards 3 does not divide gpus 8' n_shards=3
keys_refused 'n_shards 16' n_shards=16
keys_refused 'tp 8 does not divide the 12' tp=8
keys_refused '12 layers' gpus=16 pp=16
keys_refused 'ranks_per_node: 9' ranks_per_node=9
keys_refused 'shard_dim: 2' shard_dim=2 n_shards=2
keys_refused 'n_shards must be 1' train.dp=ddp n_shards=2
keys_refused 'global_batch 12 is not a multiple' train.global_batch=12
keys_refused 'disagree' train.global_batch=32 train.grad_accum=2
keys_refused 'no rank 8' 'slow=[{"gpu": 8, "factor": 0.5}]'
keys_refused 'comm.ring: .*once' 'comm.ring=[0,1,1]'
keys_refused 'comm.ring: .*3 members' 'comm.ring=[0,1,2]'
keys_refused 'pat can be used nowhere' comm.algorithm=pat

# Options
check "no arguments" refused 'nothing to simulate'
check "a slip in an option" refused 'did you mean --sweep' one.json --swep gpus=8
check "a slip in a command" refused 'did you mean "plan"' pln one.json
check "another command's option" refused 'not an option of' one.json --rank 0
check "a missing value" refused 'needs a value' one.json --csv
check "no workers" refused '-j: "0"' one.json -j 0
for slice in 0/2 3/2 1 1/0 a/b; do
    check "--slice $slice" refused 'K from 1 to N' one.json --slice "$slice"
done
check "an empty axis" refused 'one or more values' one.json --sweep 'gpus=[]'
check "an empty value" refused 'value is empty' one.json --sweep gpus=8,
check "a plan of a sweep" refused '--point 0 to 13' plan hsdp
check "a rank beyond the last" refused '--rank: .*0 to 7' plan one.json --rank 8

# Outputs
echo kept >out.csv
check "a bad value in the last point" refused 'gpus: "x"' one.json --sweep gpus=8,16,x --csv out.csv
check "leaves the output alone" grep -qx kept out.csv
check "an output in no folder" refused 'cannot write' one.json --csv absent/out.csv
check "an output that is a folder" refused 'is a folder' one.json --csv .
check "an output that is the input" refused 'is an input' one.json --csv ./one.json
check "two outputs in one file" refused 'its own place' one.json --csv new.csv --ranks ./new.csv
check "two on standard output" refused 'taken by --json' one.json --csv - --json

# points_refused PATTERN LINE...
points_refused() {
    printf '%s\n' "${@:2}" >points.csv
    check "the points ${*:2}" refused "$1" one.json --points points.csv
}
points_refused 'no rows' gpus
points_refused 'did you mean "n_shards"' gpus,nshards 8,2
points_refused 'line 3: gpus: "x"' gpus 8 x
points_refused 'line 2: .*quote' gpus,note.a '8,"open'
points_refused 'duplicate column' n_shards,num_shards 2,2
points_refused 'did you mean "measured.time_s"' gpus,measured.times 8,1
check "points and a sweep" refused 'leave out --sweep' one.json --points points.csv --sweep tp=1
finish
