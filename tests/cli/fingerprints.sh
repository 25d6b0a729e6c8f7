#!/usr/bin/env bash
# How --resume and merge know a sweep: by its fingerprint, or as version 1.0 did for its files.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

echo '{"base": "dgx-h100", "nic_bandwidth": "400Gbps"}' >machine.json
echo '{"platform": "machine.json", "model": "gpt2", "train": {"seq_len": 128}}' >job.json
sweep=(job.json --sweep 'optimizer.name=adamw,sgd,shampoo,adagrad')
simshard "${sweep[@]}" --csv whole.csv --ranks whole-ranks.csv >/dev/null

# resumes ARGUMENT...: goes on from two rows, and ends with the unbroken run's bytes, but for the
# platform's name.
resumes() {
    head -n 3 whole.csv >part.csv
    simshard "$@" --resume --csv part.csv >/dev/null &&
        sed 's/,dgx-h100,/,machine.json,/' part.csv | cmp - whole.csv
}

# is_foreign ARGUMENT...: refuses the same two rows, and leaves them alone.
is_foreign() {
    head -n 3 whole.csv >part.csv
    refused "part.csv: .*another sweep's" "$@" --resume --csv part.csv &&
        cmp part.csv <(head -n 3 whole.csv)
}

check "the same input, spelled another way" resumes  \
    --set model=gpt2 --set train.seq_len=128 --set description=Other "${sweep[@]:1}" \
    --set platform=dgx-h100 --set platform.nic_bandwidth=50GBps
check "a key that only a later point uses" is_foreign "${sweep[@]}" \
    --set optimizer.precondition_frequency=100
check "another value at the end of an axis" is_foreign job.json \
    --sweep optimizer.name=adamw,sgd,shampoo,muon
check "a longer axis" is_foreign job.json --sweep optimizer.name=adamw,sgd,shampoo,adagrad,soap
sed -i s/400/200/ machine.json
check "a change in a file that a key names, though no row shows it" is_foreign "${sweep[@]}"
sed -i s/200/400/ machine.json

fingerprint() {
    simshard "$@" --slice 1/1000 --json | jq -e '.points[0].fingerprint'
}
differ() {
    [ -n "$1" ] && [ -n "$2" ] && [ "$1" != "$2" ]
}
hidden=(--set model=gpt2 --sweep 'platform=dgx-h100,own.json' --sweep 'platform.gpu=h200,null')
echo '{"gpu_flops": 1e14, "gpu_memory": 1e11, "gpu_memory_bandwidth": 1e12}' >own.json
before=$(fingerprint "${hidden[@]}")
sed -i s/1e14/2e14/ own.json
check "a file's key that most points override" differ "$before" "$(fingerprint "${hidden[@]}")"
printf 'gpus,note.who\n2,a\n4,b\n' >points.csv
before=$(fingerprint job.json --points points.csv)
sed -i s/4,/8,/ points.csv
check "a later row of a points file" differ "$before" "$(fingerprint job.json --points points.csv)"
simshard platform dgx-h100 | sed '0,/<host /s//<host speed_file="speed.txt" /' >profiled.xml
echo '0 1' >speed.txt
before=$(fingerprint job.json --set platform=profiled.xml)
echo '0 0.5' >speed.txt
check "a profile that XML names" differ "$before" "$(fingerprint job.json --set platform=profiled.xml)"

# has_foreign_ranks FILE
has_foreign_ranks() {
    cp "$1" part-ranks.csv
    refused "part-ranks.csv: .*another sweep's" "${sweep[@]}" --resume --csv part.csv \
        --ranks part-ranks.csv && cmp part-ranks.csv "$1"
}
simshard "${sweep[@]}" --set platform.gpu_memory=1GiB --ranks other-ranks.csv >/dev/null
simshard "${sweep[@]}" --slice 2/2 --ranks slice-ranks.csv >/dev/null
head -n 3 whole.csv >part.csv
check "another sweep's ranks, with the same numbers" has_foreign_ranks other-ranks.csv
check "another slice's ranks" has_foreign_ranks slice-ranks.csv
check "a file that holds no ranks" has_foreign_ranks whole.csv
rm part.csv
check "another sweep's ranks, before any row" has_foreign_ranks other-ranks.csv

for k in 1 2 3; do simshard "${sweep[@]}" --slice $k/3 --csv $k.csv >/dev/null; done
simshard "${sweep[@]}" --set train.seq_len=64 --slice 2/3 --csv other.csv >/dev/null
check "merge refuses a slice with another --set" refused 'other.csv: .*another sweep' \
    merge 1.csv other.csv 3.csv
head -n 4 whole.csv >short.csv
check "and notices that the last point is missing" refused 'stops before point 3' merge short.csv
simshard "${sweep[@]}" --slice 1/4 --csv first.csv >/dev/null
check "or the last slices" refused 'missing slices 2/4, 3/4, 4/4' merge first.csv

# Files that version 1.0 wrote
old=$source_dir/tests/fixtures/v1/sweep
warns() {
    simshard "${@:2}" >out 2>err && grep -E "warning: .*$1" err
}
check "1.0's slices merge, with a warning" warns 'no fingerprint' merge "$old"/slice-?.csv
check "into 1.0's bytes" cmp out "$old/whole.csv"
simshard "$old/scenario.json" --slice 2/2 --csv new.csv >/dev/null
check "they merge with today's too" warns 'no fingerprint' merge "$old/slice-1.csv" new.csv
columns=$(head -n 1 "$old/whole.csv" | tr -cd , | wc -c)
check "and lose no cell" cmp <(cut -d, -f"1-$columns" out) <(cut -d, -f"1-$columns" "$old/whole.csv")
head -n 4 "$old/whole.csv" >part.csv
head -n 8 "$old/ranks.csv" >part-ranks.csv
resume=("$old/scenario.json" --resume --csv part.csv --ranks part-ranks.csv)
check "another sweep does not go on from them" refused "another sweep's.*time_s" \
    "${resume[@]:0:4}" --set platform.intra_bandwidth=40GBps
check "their own does, with a warning" warns 'another version' "${resume[@]}"
check "to 1.0's rows" cmp part.csv "$old/whole.csv"
check "and ranks" cmp part-ranks.csv "$old/ranks.csv"
finish
