#!/usr/bin/env bash
# The table adds up and fits the terminal, and --per, --by and --columns shape it and the verdict.
# shellcheck disable=SC2016 # the variables are jq's and awk's
source "$(dirname "$0")/lib.sh"
cat >job.json <<'END'
{"platform": {"base": "dgx-h100", "gpu_hour_price": 2}, "model": "llama3-8b", "gpus": 16,
 "n_shards": -1, "train": {"recompute": "full", "global_batch": 64}}
END

titles() { simshard "$@" | sed -n 1p | xargs; }
has_titles() { test "$(titles "${@:2}")" = "$1"; }
lacks_title() { ! titles "${@:2}" | grep -wF -- "$1"; }
says() { simshard "${@:2}" 2>&1 | xargs -0 | tr -s ' \n' ' ' | grep -E -- "$1"; }

# Each row ends in the step's time and its three parts, printed to three digits.
parts_add_up() {
    simshard "$@" --columns time,compute,exposed,optim | awk '
        function seconds(i) { return $i * ($(i + 1) == "ms" ? 1e-3 : $(i + 1) == "us" ? 1e-6 : 1) }
        NF == 0 { exit }
        NR > 1 {
            rows++
            ratio = (seconds(NF - 5) + seconds(NF - 3) + seconds(NF - 1)) / seconds(NF - 7)
            if (ratio < 0.99 || ratio > 1.01) is_wrong = 1
        }
        END { exit is_wrong || rows < 2 }'
}
check "the parts add up under Shampoo, which also communicates" parts_add_up hsdp
check "the parts add up on a slow network" parts_add_up slow-network
check "the refresh step is shown" says ' refresh ' hsdp
check "AdamW has none" lacks_title refresh job.json --sweep n_shards=8,16
check "even ranks get no imbalance column" lacks_title max/mean hsdp
check "a straggler is named" says 'GPU 13' straggler

width_at() { COLUMNS=$1 simshard hsdp | wc -L; }
check "the table fits 72 columns" test "$(width_at 72)" -le 72
check "a wide terminal gets more" test "$(width_at 160)" -gt 100

check "--columns takes columns and titles" has_titles '# n_shards mfu free' \
    job.json --sweep n_shards=8,16 --columns n_shards,mfu,free
check "a misspelt column gets a hint" refused 'did you mean "time_s"' job.json --columns time_z
check "--columns with --json is pointed out" says 'columns has no effect' job.json --columns mfu --json

sizes=(--sweep 'gpus=8,16,32' --set n_shards=8)
best='.points[.verdict[0].best]'
check "by default the fastest is best" holds "$best.gpus == 32" job.json --set run.tokens=1B "${sizes[@]}"
check "--by gpus takes the fewest" holds "$best.gpus == 8" job.json --set run.tokens=1B "${sizes[@]}" --by gpus
check "--by gpus passes over what does not fit" \
    holds "(.points[0].status == \"oom\") and $best.gpus == 8" job.json --sweep gpus=1,8,16 --by gpus
check "--by cost takes the lower price" holds "${best}[\"platform.gpu_hour_price\"] == 1" \
    job.json --set run.tokens=1B --sweep platform.gpu_hour_price=3,1,2 --by cost
check "--by cost needs a price" refused 'gpu_hour_price' hsdp --set run.steps=5 --by cost
check "--by needs a number" refused 'not a number' job.json --by status

check "--per gives each value a verdict among its own points" holds '.points as $points |
    (.verdict | map(.per.gpus)) == [16, 32] and
    (.verdict | all(.per.gpus as $gpus | [.best] + .ties | all($points[.].gpus == $gpus)))' \
    job.json --sweep gpus=16,32 --sweep n_shards=8,16 --per gpus
check "--per gives each value its layouts in a search" \
    holds '.points | map(.gpus) | sort == [2, 2, 4, 4]' \
    search --set platform=dgx-h100 --set model=gpt2 --set train.global_batch=8 --sweep gpus=2,4 \
    --per gpus --top 2
check "--per needs a swept key" refused 'not swept' job.json --sweep n_shards=8,16 --per gpus
finish
