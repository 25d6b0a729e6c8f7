#!/usr/bin/env bash
# Networks and tables as their owners write them: U-Nets, ResNets and TorchRec's files.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

unet=(--set platform=dgx-h100 --set model.type=unet3d --set 'model.input=[1,4,240,240,160]'
    --set model.levels=4 --set model.channels=32)
check "recomputation buys a U-Net memory with time" holds '.points | .[0].time_s < .[1].time_s and
    .[0].activation_bytes > .[1].activation_bytes and .[0].comm_s < .[1].comm_s' \
    "${unet[@]}" --set n_shards=2 --set shard_dim=4 --sweep train.recompute=none,full
check "one sample is cut where its extents allow" holds '.points[0] | .shard_dim == 4 and .n_shards == 2' \
    search "${unet[@]}" --set gpus=2 --set train.global_batch=1 --sweep shard_dim=2,3,4
check "a search that finds nothing says why cutting fails too" refused 'global_batch 1 .*; .*extent 15 ' \
    search "${unet[@]}" --set train.global_batch=1
check "an extent that cannot be halved" refused 'extent 155 cannot be halved 4 times.*multiple of 16' \
    "${unet[@]}" --set model.input.4=155
check "an input without N and C" refused 'needs N, C, D, H and W' \
    "${unet[@]}" --set 'model.input=[240,240,160]'

resnet=(--set platform=dgx-h100 --set model=resnet50 --set 'model.input=[1,3,8192,8192]' --set gpus=2)
check "a search recomputes a ResNet that does not fit otherwise" holds \
    '.points | length == 1 and .[0].n_shards == 2 and .[0]["train.recompute"] == "full"' \
    search "${resnet[@]}" --set train.global_batch=1 --set platform.gpu_memory=20GiB

tables=(--set platform=dgx-h100 --set model.type=embedding --set model.tables=tables.csv)
cat >tables.csv <<'END'
Name,Num Embeddings,embedding_dim,feature_names,pooling,pooling_factors,sharding_type,data_type,owner,dtpe
a,8000,128,"['x', 'y']",SUM,"[1.5, 4]",RW,FP16,"1,024",x
b,1000,64,z,MEAN,3,DP,FP32,feed,y
END
check "TorchRec's columns" holds '.points[0].param_bytes == 1000 * 128 * 2 + 1000 * 64 * 4' "${tables[@]}"
simshard "${tables[@]}" >/dev/null 2>warnings
check "another column is left out aloud" grep 'tables.csv: the column "owner" is left out' warnings
check "and a typo is pointed out" grep '"dtpe" is left out; did you mean "dtype"' warnings
printf 'rows,num_embeddings,dim\n1,2,4\n' >tables.csv
check "two names for one field" refused 'line 2: .*mean the same' "${tables[@]}"
printf 'size,embedding_dim\n1,4\n' >tables.csv
check "no size" refused 'line 2: "rows" is missing' "${tables[@]}"

criteo=(--set platform=dgx-h100 --set model=criteo --set gpus=16 --set train.micro_batch=2048)
auto_s=$(simshard "${criteo[@]}" --set model.sharding=auto --json | jq '.points[0].time_s')
check "a search is no slower than auto" holds \
    ".points[0] | .time_s <= $auto_s and .[\"model.sharding\"] == \"auto\"" search "${criteo[@]}"
check "but keeps the cut that it is given" holds ".points[0].time_s > $auto_s" \
    search "${criteo[@]}" --set shard_dim=0 --set n_shards=16

reshard=(plan --set platform=dgx-h100 --set 'reshard={"shape": [64, 64], "mesh": [2, 4]}')
for layout in '(Shard(dim=0), Replicate())' '[Shard(-2), Replicate()]' 'S(0)R' \
    'Spec(S(0)R on (64, 64))' 'Spec(bf16[64, 64](S(0)R))'; do
    check "the layout $layout" holds '.path[0] == "Shard(0),Replicate()"' \
        "${reshard[@]}" --set "reshard.from=\"$layout\""
done
finish
