#!/usr/bin/env bash
# Files as people save them give the result of clean ones, or a message that names the doubt.
source "$(dirname "$0")/lib.sh"

# A reader is a function that prints what simshard makes of a file.
scenario() { simshard "$1" --json; }
points() { simshard --points "$1" --set platform=dgx-h100 --set collective.op=all_reduce --csv -; }
tables() { simshard plan --set platform=dgx-h100 --set model.type=embedding --set model.tables="$1" --json --rank 0; }
loads() { simshard imbalance "$1" --json; }
topology() { simshard platform "$1" --json; }
model() { simshard plan --set platform=dgx-h100 --set model="$1" --json --rank 0; }

# says PATTERN ARGUMENT...: simshard succeeds, with a matching line on standard error.
says() {
    simshard "${@:2}" >says.out 2>says.err && cat says.err && grep -Eq -- "$1" says.err
}

reads_as_clean() { "$reader" variant >variant.out && diff clean.out variant.out; }

# same NAME: the file on standard input reads as the clean one did.
same() {
    cat >variant
    check "$reader: $1" reads_as_clean
}

read_clean() { "$reader" clean >clean.out && jq -e "$1" "${@:2}" clean.out; }

# clean READER FILTER [JQ_OPTION...]: checks the file on standard input, then the ways to save any text.
clean() {
    reader=$1
    cat >clean
    check "$reader: the clean file" read_clean "${@:2}"
    same "a byte order mark" < <(printf '\xef\xbb\xbf' | cat - clean)
    same "CRLF" < <(sed 's/$/\r/' clean)
    same "CR" < <(tr '\n' '\r' <clean)
    same "UTF-16" < <(sed 's/$/\r/' clean | iconv -f UTF-8 -t UTF-16)
    same "UTF-16BE without a mark" < <(iconv -f UTF-8 -t UTF-16BE clean)
    same "no last line end" < <(head -c -1 clean)
    same "a Markdown fence" < <(echo '```text' | cat - clean && echo '```')
}

clean scenario '.points[0] | .gpus == 2 and (.tokens_per_s * .time_s | round) == 2 * 128' <<'END'
{"platform": "dgx-h100", "gpus": 2, "model": {"base": "gpt2", "layers": 1},
 "train": {"seq_len": 128, "compile": true}, "slow": [{"gpu": 1, "factor": 0.5}]}
END
same "comments and trailing commas" <<'END'
// The "small" run
{"platform": "dgx-h100", "gpus": 2, /* for now, */ "model": {"base": "gpt2", "layers": 1,},
 "description": "a // b, ]", # not a key
 "train": {"seq_len": 128, "compile": true}, "slow": [{"gpu": 1, "factor": 0.5},],}
END
same "quoted numbers" < <(sed -E 's/: ([0-9.]+)/: "\1"/g' clean)
same "2.0 and True" < <(sed 's/"gpus": 2/&.0/; s/true/"True"/' clean)
sed 's/"gpus": 2/&, "gpus": 4/' clean >twice.json
check "a duplicate key" refused 'twice.json.*duplicate key "gpus"' twice.json
sed 's/"layers": 1/&, "layers": 1/' clean >twice.json
check "a duplicate inner key" refused 'duplicate key "layers"' twice.json
sed 's/"gpus": 2/"gpus": NaN/' clean >nan.json
check "NaN for a number" refused 'gpus: "NaN" is not valid' nan.json
sed 's/true}/true/' clean >open.json
check "an open bracket" refused 'open.json: line [23]' open.json

clean points 'split("\r\n") | length == 4 and (.[1] | startswith("0,8,") and contains(",1048576,1.5,"))' -Rs <<'END'
note.run,gpus,collective.bytes,platform.oversubscription,forward_only
café,8,1048576,1.5,false
b,4,2048,2.25,false
END
same "header case and spaces" < <(sed '1s/.*/note.run, GPUs ,Collective.Bytes,PLATFORM.oversubscription,Forward Only/' clean)
same "semicolons and decimal commas" < <(sed 's/,/;/g; 2,$s/\./,/; s/1048576/1.048.576/' clean)
same "tabs" < <(tr , '\t' <clean)
same "grouped digits" < <(sed 's/1048576/"1,048,576"/' clean)
same "title and blank rows" < <(printf 'Runs of 2025,,,,\n\n' && sed 's/$/\n,,,,/' clean)
same "Excel's sep line" < <(echo 'sep=;' && tr , ';' <clean)
same "pandas' index" < <(awk '{ print (NR > 1 ? NR - 2 : "") "," $0 }' clean)
same "8.0 and False" < <(sed 's/,8,/,8.0,/; s/false/False/' clean)
same "Windows-1252" < <(iconv -f UTF-8 -t WINDOWS-1252 clean)
same "UTF-8 with a Windows-1252 cell" < <(printf '\xef\xbb\xbf' && iconv -f UTF-8 -t WINDOWS-1252 clean)
printf 'note.run,gpus\n"a" x,2\nb,4\n"c",8\n' >quote.csv
check "a stray quote among points" refused 'line 2: a stray double quote' all-reduce --points quote.csv
printf 'note.run,gpus,note.by\n"a" x,2,"me"\n' >quote.csv
check "a stray quote that joins cells" refused 'line 2: a stray double quote' all-reduce --points quote.csv
printf 'gpus,GPUs\n2,4\n' >twice.csv
check "a duplicate column" refused 'duplicate column' all-reduce --points twice.csv
printf 'gpus,collective.bytes\n2,"1,024"\n' >doubt.csv
check "a doubtful comma" refused 'line 2.*"1,024" is ambiguous' all-reduce --points doubt.csv
printf 'gpus;collective.bytes\n2;1.000\n' >doubt.csv
check "a doubtful point" refused 'line 2.*"1.000" is ambiguous' all-reduce --points doubt.csv
printf 'note.run,gpus\na,2\nb,4\nTotal,6\n' >total.csv
check "totals are no point" refused 'line 4 looks like a row of totals' all-reduce --points total.csv

in_german() {
    local -x LOCPATH=$work_dir LC_ALL=de_DE.UTF-8
    [ "$(locale decimal_point)" = , ] && points clean | diff clean.out -
}
if localedef -i de_DE -f UTF-8 "$work_dir/de_DE.UTF-8" 2>/dev/null || [ -n "${CI:-}" ]; then
    check "a locale with a decimal comma" in_german
fi

clean tables '.parameters == 1000000 * 128 + 2500 * 64 and .scenario.model.tables[0].pooling == 1.5' <<'END'
name,rows,dim,pooling
users,1000000,128,1.5
items,2500,64,20
END
same "a German spreadsheet" <<'END'
Tabellen;;;

Name;Rows;Dim;Pooling
users;1.000.000;128;1,5
items;2.500;64;20,0
END
same "R's quoted index" < <(awk '{ print "\"" (NR > 1 ? NR - 1 : "") "\"," $0 }' clean)
same "a note of two lines" < <(sed '1s/$/,note.why/; 2s/$/,"big, and\nused a lot"/; 3s/$/,3.5" disk/' clean)
printf 'rows,dim,cache_ratio\n1000,64,20 %%\n' >share.csv
check "a percentage" holds '.scenario.model.tables[0].cache_ratio == 0.2' \
    plan --set platform=dgx-h100 --set model.type=embedding --set model.tables=share.csv --rank 0
echo 'Total,1002500,192,21.5' | cat clean - >total.csv
check "totals are no table" refused 'line 4 looks like a row of totals' \
    --set platform=dgx-h100 --set model.type=embedding --set model.tables=total.csv

clean loads 'keys == ["hbm", "perf"] and .perf.max_over_mean == 1.5 and .hbm.max_over_mean == 2' <<'END'
device,perf,hbm
a,0.5,2000
b,1.5,0
END
same "semicolons and decimal commas" < <(sed 's/,/;/g; s/\./,/; s/2000/2.000/' clean)
same "a title" < <(echo 'Loads, March 2025' | cat - clean)
same "a row of units" < <(sed '1a-,ms,(GiB)' clean)
same "a row of totals" < <(echo 'Total,2,2000' | cat clean -)
same "totals in pandas' index" < <(echo 'Total,2,2000' | cat clean - | sed 's/^device//')
sed 's/1\.5/n\/a/' clean >gap.csv
check "a gap among loads" refused 'perf.*line 3.*"n/a"' imbalance gap.csv
same "a title as wide as the header" < <(echo 'Loads,by device,March 2025' | cat - clean)
check "a title that might be data" says 'line 1 .*is left out' imbalance variant
check "a column of text" says 'no numbers: "device"' imbalance clean

# Each file has a row that could be lost, and the line that the refusal names.
while IFS='|' read -r name pattern rows; do
    printf '%b' "$rows" >lost.csv
    check "$name" refused "$pattern" imbalance lost.csv
done <<'END'
a gap in the first row|"time": line 2: "n/a"|host,time\na,n/a\nb,1\nc,2\n
a word in the first row|"time": line 2: "oom"|host,time\na,oom\nb,1\nc,2\n
a word in a lone column|"time": line 2: "oom"|time\noom\n1\n2\n
no header|line 1 holds numbers|1,2\n3,4\n5,6\n
no header, with labels|line 1 holds numbers|a,10\nb,20\n
no header, with units|line 1 holds numbers|0, 70000 MiB, 100 %\n1, 35000 MiB, 50 %\n
text after a quoted word|line 2: a stray double quote|load,name\n1,"a" x\n2,b\n30,"c"\n4,d\n
ditto marks|line 3: a stray double quote|load,name\n1,a\n2,"\n30,"\n4,d\n
unlike units|"load": line 3: "2 GB" has another unit|load\n1 s\n2 GB\n
an unknown suffix|"load": line 3: "2000" lacks the unit|load\n5k\n2000\n
END
printf ',0,1\n0,1,3\n1,1,1\n' >pandas.csv
check "pandas' numbered columns" holds '.["1"].max_over_mean == 1.5' imbalance pandas.csv

cat >smi.csv <<'END'
name, pci.bus_id, memory.used [MiB], utilization.gpu [%], power.draw [W], clocks.sm [MHz], fan.speed [%], power.limit [W]
NVIDIA A100, 00000000:07:00.0, 60000 MiB, 100 %, 350.50 W, 1400 MHz, [N/A], [Not Supported]
NVIDIA A100, 00000000:0F:00.0, 20000 MiB, 0 %, 49.50 W, 600 MHz, [N/A], 400.00 W
END
check "nvidia-smi's units" holds 'map(.max_over_mean * 1e4 | round) == [15000, 20000, 17525, 14000]' imbalance smi.csv
check "a reading that no GPU has" says 'no numbers: .*"fan.speed' imbalance smi.csv
check "a reading that one GPU lacks" says '"power.limit.*line 2.*left out' imbalance smi.csv

clean topology '.nics_per_node == 2 and .links == [["X","NV4","SYS"], ["NV4","X","PHB"], ["SYS","PHB","X"]]' <<'END'
      GPU0  GPU1  GPU2  NIC0  NIC1  CPU Affinity  NUMA Affinity  GPU NUMA ID
GPU0   X    NV4   SYS   PIX   SYS   0-15          0              N/A
GPU1  NV4    X    PHB   PXB   SYS   0-15          0              N/A
GPU2  SYS   PHB    X    SYS   NODE  16-31         1              N/A
NIC0  PIX   PXB   SYS    X    SYS
NIC1  SYS   SYS   NODE  SYS    X
END
same "tabs" < <(sed -E 's/  +/\t/g' clean)
same "colours" < <(sed '1s/GPU0.*/\x1b[4m&\x1b[0m/' clean)
same "colours that lost their escape" < <(sed '1s/GPU0.*/[4m&[0m/' clean)
same "NICs by their driver's names" < <(sed 's/NIC/mlx5_/g' clean)
same "a prompt and the legend" < <(echo '$ nvidia-smi topo -m' | cat - clean &&
    printf '\nLegend:\n\n  X    = Self\n  NV#  = a bond of # links\n\nNIC Legend:\n\n  NIC0: mlx5_0\n')
same "a brace in the prompt" < <(echo "\$ ssh \${NODE} nvidia-smi topo -m" | cat - clean)
same "a bracket in the prompt" < <(echo '<me@login> nvidia-smi topo -m' | cat - clean)
same "a line about a GPU" < <(echo 'GPU0 is the slow one' | cat - clean)
same "a second listing" < <(cat clean && sed 's/NV4/NV2/' clean)
check "a second listing is named" says '2 listings.*line 7 differs' platform variant --json
head -n 3 clean >cut.txt
check "a listing cut short" refused 'row of GPU2 is missing' platform cut.txt --json

clean model '.parameters == 124439808' <<'END'
{"model_type": "gpt2", "n_layer": 12, "n_embd": 768, "n_head": 12, "vocab_size": 50257, "n_inner": null}
END
same "quoted numbers" < <(sed -E 's/: ([0-9]+)/: "\1"/g' clean)
same "Python's NaN and Infinity" < <(sed 's/}/, "clip": NaN, "limits": [-Infinity, Infinity], "NaN": "NaN"}/' clean)
same "defaults alone" <<<'{"model_type": "gpt2"}'

# config TYPE LAYERS HIDDEN HEADS KV_HEADS FFN VOCAB [MORE]: writes checkpoint/config.json; "none" leaves one out.
config() {
    mkdir -p checkpoint
    jq -n --argjson more "{${8:-}}" '$ARGS.positional | map(tonumber? // .) | {model_type: .[0],
        num_hidden_layers: .[1], hidden_size: .[2], num_attention_heads: .[3], num_key_value_heads: .[4],
        intermediate_size: .[5], vocab_size: .[6]} + $more | del(.[] | select(. == "none"))' \
        --args "${@:1:7}" >checkpoint/config.json
}
checkpoint=(plan --set platform=dgx-h100 --set model=checkpoint --rank 0)

# The sizes of the released checkpoints.
while read -r name parameters type layers hidden heads kv_heads ffn vocab more; do
    config "$type" "$layers" "$hidden" "$heads" "$kv_heads" "$ffn" "$vocab" "$more"
    check "the parameters of $name" holds ".parameters == $parameters" "${checkpoint[@]}"
done <<'END'
Llama-2-7B    6738415616 llama       32 4096 32   none 11008 32000
Llama-3.2-1B  1235814400 llama       16 2048 32   8    8192  128256 "tie_word_embeddings": true
Mistral-7B    7241732096 mistral     32 4096 32   none 14336 32000
Qwen2.5-0.5B  494032768  qwen2       24 896  14   2    4864  151936 "tie_word_embeddings": true
Qwen2.5-7B    7615616512 qwen2       28 3584 28   4    18944 152064 "attention_bias": true
Qwen3-8B      8190735360 qwen3       36 4096 32   8    12288 151936
Gemma-2B      2506172416 gemma       18 2048 8    1    16384 256000
Gemma-2-2B    2614341888 gemma2      26 2304 8    4    9216  256000
Gemma-3-1B    999885952  gemma3_text 26 1152 4    1    6912  262144
Gemma-3-4B    3880263168 gemma3_text 34 2560 none none 10240 none
Phi-2         2779683840 phi         32 2560 32   32   10240 51200
Phi-3-mini    3821079552 phi3        32 3072 32   32   8192  32064
OLMo-1B       1176764416 olmo        16 2048 16   16   8192  50304  "tie_word_embeddings": true
OLMo-2-7B     7298617344 olmo2       32 4096 32   32   11008 100352
Olmo-3-7B     7298011136 olmo3       32 4096 32   32   11008 100278
Pythia-70M    70426624   gpt_neox    6  512  8    none 2048  50304
END

# Each count is that of the model which Transformers 5.17 builds from the same fields.
while read -r type parameters more; do
    config "$type" 2 256 8 2 512 1000 "$more"
    check "the parameters of a small $type" holds ".parameters == $parameters" "${checkpoint[@]}"
done <<'END'
gpt_neox         1566720 "head_dim": 64
granite          1629952 "mlp_bias": true
smollm3          1371392
ministral3       2610432
arcee            1365248
cohere2          1370880
ernie4_5         2360576 "use_bias": true
exaone4          1627520
glm              2613504
glm4             2611456 "attention_bias": false
hunyuan_v1_dense 1463616 "head_dim": 16
seed_oss         2613504
starcoder2       1113344
vaultgemma       3665152
END

types() { jq -nc '$ARGS.positional | map({s: "sliding_attention", f: "full_attention"}[.])' --args "$@"; }

# window NAME EXPECTED TYPE MORE
window() {
    config "$3" 4 256 8 8 512 1000 "$4"
    check "$1" holds ".scenario.model | [.sliding_window, .full_attention_every // .full_attention_layers] == $2" "${checkpoint[@]}"
}
window "Mistral's default window" '[4096, null]' mistral ''
window "a null window" '[null, null]' mistral '"sliding_window": null'
window "a window that Qwen does not use" '[null, null]' qwen2 '"sliding_window": 64'
window "listed layers" '[4096, 2]' gemma3_text '"layer_types": '"$(types s f s f)"
window "listed layers, all full" '[null, null]' olmo3 '"layer_types": '"$(types f f f f)"
window "listed layers, with no period" '[4096, [0, 3]]' mistral '"layer_types": '"$(types f s s f)"
window "Qwen's first layers" '[64, [0, 1, 2]]' qwen2 '"use_sliding_window": true, "sliding_window": 64, "max_window_layers": 3'
window "Qwen's default of 28 first layers" '[null, null]' qwen3 '"use_sliding_window": true'
window "Gemma 3's pattern" '[4096, 3]' gemma3_text '"sliding_window_pattern": 3'
window "a pattern that Gemma 2 ignores" '[4096, 2]' gemma2 '"sliding_window_pattern": 3, "use_sliding_window": false'
window "SmolLM3's layers without RoPE" '[64, [0, 1, 2]]' smollm3 '"use_sliding_window": true, "sliding_window": 64'
window "a window that Llama ignores" '[null, null]' llama '"sliding_window": 64'
check "an ignored field is named" says 'sliding_window is ignored' "${checkpoint[@]}"
# shellcheck disable=SC2016 # $n is jq's
check "only the listed layers attend in full" holds \
    '[.ranks[0].ops[] | select(.phase == "forward" and .op == "compute" and (.name | startswith("layers"))) | .time_s] |
     (length / 4) as $n | .[0] == .[3 * $n] and .[$n] == .[2 * $n] and .[0] > .[$n]' \
    "${checkpoint[@]}" --set train.seq_len=32768 --set model.sliding_window=64 --set 'model.full_attention_layers=[0,3]'
config qwen3 2 256 8 8 512 1000 '"use_sliding_window": true, "layer_types": ["linear_attention", "full_attention"]'
check "another kind of layer" refused 'has linear attention' "${checkpoint[@]}"

config mixtral 2 256 8 8 512 1000 '"num_local_experts": 8'
check "experts without their number per token" refused 'needs "num_experts_per_tok"' "${checkpoint[@]}"
config mixtral 2 256 8 8 512 1000 '"num_local_experts": 8, "num_experts_per_tok": 2'
check "experts" holds '.parameters == 2 * (4 * 256 * 256 + 2 * 256 + 8 * (3 * 256 * 512 + 256)) + 256 + 2 * 256000 and
    .parameters - .active_parameters == 2 * 6 * 3 * 256 * 512' "${checkpoint[@]}"
config llama 2 256 8 8 512 1000 '"num_experts": "8"'
check "experts in a dense family" refused 'mixture of experts' "${checkpoint[@]}"
config mamba 2 256 8 8 512 1000
check "an unknown architecture" refused '"mamba" is not known' "${checkpoint[@]}"
config gemma3 none none none none none none '"vision_config": {},
    "text_config": {"hidden_size": 2560, "intermediate_size": 10240, "num_hidden_layers": 34}'
check "the text part of Gemma-3-4B" holds '.parameters == 3880263168' "${checkpoint[@]}"
check "the vision part is said to be left out" says 'vision part is left out' "${checkpoint[@]}"
config llava none none none none none none '"text_config": {"num_experts": 8}'
check "experts in the text part" refused 'mixture of experts' "${checkpoint[@]}"
config llama 32 none 32 none 11008 32000
check "a default width" holds '.parameters == 6738415616' "${checkpoint[@]}"
check "a default width is named" says 'defaults.*hidden_size 4096' "${checkpoint[@]}"
config phi 2 256 8 8 512 1000 '"qk_layernorm": true'
check "a switch that is not simulated" refused 'only with qk_layernorm false' "${checkpoint[@]}"

reshard=(plan --set platform=dgx-h100 --set 'reshard={"shape": [64, 64], "mesh": [2, 4], "to": "R,R"}' --rank 0)
while read -r plain printed; do
    check "the layout $printed" holds ".path[0] == \"$plain\"" "${reshard[@]}" --set reshard.from="$printed"
done <<'END'
Shard(0),Replicate()    (Shard(dim=0), Replicate())
Shard(1),Replicate()    [Shard(-1), Replicate(),]
Shard(0),Replicate()    S(0)R
Replicate(),Replicate() RR
Partial(),Shard(1)      PS(1)
Shard(0),Partial()      (S(0), P(sum))
Shard(0),Partial()      (Shard(dim=0), _Partial(reduce_op=RedOpType.SUM))
Shard(0),Partial()      Shard(0), Partial(reduce_op="avg")
Partial(),Replicate()   (_MaskPartial(reduce_op=sum, offset_shape=torch.Size([9, 8]), offset_dim=0), Replicate())
Replicate(),Shard(1)    DTensor(local_tensor=tensor([1.]), placements=(Replicate(), Shard(dim=1)))
Shard(0),Shard(1)       Spec(f32[64, 64](S(0)S(1)))
Shard(0),Replicate()    Spec(S(0)R on (64, 64))
S10,R                   S(0)[1]S(0)[0]
S0,R                    [S0, R]
R,S01                   RS01
END
while IFS='|' read -r pattern printed; do
    check "the layout $printed" refused "$pattern" "${reshard[@]}" --set reshard.from="$printed"
done <<'END'
strided shard cannot|(_StridedShard(dim=0, sf=4), Shard(dim=0))
strided shard cannot|_S(0, 4)S(0)
expected 2, one for each mesh axis|(Shard(dim=0),)
no dimension -3|S(-3)R
"Partial\(1\)" is not|Partial(1),Replicate()
lack \[0\]|S(0)[1]S(0)[1]
END
finish
