#!/usr/bin/env bash
# tools/update-fit, in a copy of the files that it changes.
source "$(dirname "$0")/lib.sh"

mkdir -p tools doc src/data/constants
cp "$source_dir/tools/update-fit" tools/
printf '%s\n' before '<!-- refit ranges -->' stale '<!-- /refit -->' '<!-- refit tensors -->' \
    '<!-- /refit -->' '<!-- refit kernels -->' kept '<!-- /refit -->' after >doc/accuracy.md

# No constant can explain times that are off both ways. Of each ten, seven are off by 2%, two by
# 30% and one by 100%, so the range that holds eight has a spread of ln(1.3) = 0.26.
reduce=(--set platform=dgx-h100 --set collective.op=all_reduce --set collective.bytes=1GiB)
simshard "${reduce[@]}" --json | jq -r '.points[0].time_s as $time |
    "note.system,platform,collective.op,collective.bytes,measured.time_s",
    (range(4) as $system | (1.02, 1 / 1.02, 1.02, 1, 1 / 1.02, 1.02, 1 / 1.02, 1.3, 1 / 1.3, 2) |
    "s\($system),dgx-h100,all_reduce,1GiB,\($time * .)")' >timed.csv
simshard --set platform=dgx-h100 --set model=gpt2 --set train.seq_len=512 --json | jq -r '
    "note.family,platform,model,train.seq_len,measured.peak_hbm_bytes",
    "gpt,dgx-h100,gpt2,512,\(.points[0].peak_hbm_bytes / 1.1)"' >traced.csv
check "it runs" env SIMSHARD_BUILD_DIR="$build_dir" tools/update-fit timed.csv traced.csv
check "the spread holds 8 runs of 10" jq -e '.large_collective_spread.default | . > 0.23 and . < 0.3' \
    src/data/constants/ranges.fitted.json
check "a spread without data stays" cmp <(jq .step_spread src/data/constants/ranges.fitted.json) \
    <(jq .step_spread "$source_dir/src/data/constants/ranges.fitted.json")
check "the page has the coverage" grep -E '^\| collectives \| 40 \| [789][0-9]% \|' doc/accuracy.md
check "and the error on traced peaks" grep -F '| gpt | 1 | 10.0% (10%) |' doc/accuracy.md
check "and loses only its old tables" test "$(grep -E '^[a-z]+$' doc/accuracy.md | xargs)" = 'before kept after'
check "the plot is there" test -s doc/collectives.svg
finish
