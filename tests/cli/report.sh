#!/usr/bin/env bash
# --report: the file itself, and then the page at work in headless Chromium.
# shellcheck disable=SC2317 # check calls the functions
source "$(dirname "$0")/lib.sh"

browser=$(command -v chromium || command -v chromium-browser) || skip "Chromium is not installed"
command -v node >/dev/null || skip "Node.js is not installed"
small=(--set platform=dgx-h100 --set model=gpt2 --set model.layers=2 --set train.seq_len=512)
grid=("${small[@]}" --sweep 'n_shards=1,2,3,8' --sweep 'shard_dim=0,1')
rows_in() { grep -c '^<tr class=' "$1"; }

same_however_run() {
    simshard "${grid[@]}" -j 1 --csv grid.csv --report one.html &&
        simshard "${grid[@]}" -j 3 --report - >three.html &&
        head -n 4 grid.csv >part.csv &&
        simshard "${grid[@]}" --csv part.csv --resume --report resumed.html &&
        cmp one.html three.html && cmp one.html resumed.html && [ "$(rows_in one.html)" = 8 ]
}
check "the page is the same for any -j, on standard output and after --resume" same_however_run
check "it refers to no other file" test "$(grep -Ec '<(script|link|img)[^>]* (src|href)=' one.html)" = 0

check "a key without effect is named on the page" \
    grep -q 'id="warnings"><p>.*tp_overlap' <(simshard "${grid[@]}" --set train.tp_overlap=true --report -)

echo kept >old.html
check "no possible point" refused 'no point is possible' "${small[@]}" --sweep n_shards=3,5 --report old.html
check "an impossible --point" refused 'point 4: ' "${grid[@]}" --point 4 --report old.html
check "refusals leave the file alone" test "$(cat old.html)" = kept

# Impossible points are the cheapest; only the last of 7,000 is possible.
samples_large_sweep() {
    simshard "${small[@]}" --sweep "n_shards=$(seq -s, 9 7007),8" --report large.html &&
        grep -q 'of the 7000 points' large.html && grep -q '^<tr class="best"><td data-v="6999"' large.html &&
        [ "$(rows_in large.html)" -gt 4800 ] && [ "$(rows_in large.html)" -lt 5200 ]
}
check "a large sweep gives a sample that has the best point" samples_large_sweep

names_common_key() {
    simshard --set platform=dgx-h100 --set collective.op=all_reduce --set collective.bytes=1GB \
        --set comm.model=ideal --sweep platform.intra_bandwidth=100GBps,200GBps \
        --sweep "platform.intra_latency=$(seq -s, -f %gus 110)" --report - |
        grep 'class="verdict">Best: intra_bandwidth 200 GB/s, intra_latency 1.00 us'
}
check "the verdict names a key on which all the best points agree" names_common_key

if ! grep -q 'Drawn with Chart.js' one.html; then
    [ "$failed" = 0 ] || finish || exit
    skip "simshard was built without Chart.js"
fi

without_timeline() {
    simshard "${small[@]}" --set model.layers=12 --set train.grad_accum="$1" --report long.html &&
        grep -q "$2" long.html && grep -q 'id="ranks"' long.html && ! grep -q 'id="trace"' long.html
}
check "a long step is left to --trace" without_timeline 1000 'too long for this page'
check "a step too long to record keeps its tables" without_timeline 65536 'There is no timeline'

check "the page at work" timeout 900 node "$source_dir/tests/cli/report_cases.js" "$browser"
[ "$failed" != 0 ] || cat check.log
finish
