#!/usr/bin/env bash
# --report: the file itself, and then the page at work in headless Chromium.
# shellcheck disable=SC2016,SC2317 # jq expands the variables, and check calls the functions
source "$(dirname "$0")/lib.sh"

browser=$(command -v chromium || command -v chromium-browser) || skip "Chromium is not installed"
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
        grep 'id="verdict">Best: intra_bandwidth 200 GB/s, intra_latency 1.00 us'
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

# look PAGE: leaves in seen.json what report_probe.js saw of the page.
look() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync "--user-data-dir=$(mktemp -d -p "$work_dir")"
        '--window-size=1280,1000')
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    {
        sed 's|^<body>$|&<script>errors = []; onerror = message => errors.push(message);</script>|' "$1"
        echo "<script>$(cat "$source_dir/tests/cli/report_probe.js")</script>"
    } >probed.html
    local encoded
    encoded=$(timeout 300 "$browser" "${flags[@]}" --dump-dom "file://$work_dir/probed.html" 2>browser.err |
        sed -n 's/.*<body>SEEN \([^<]*\).*/\1/p')
    printf '%b' "${encoded//%/\\x}" >seen.json
}

# saw FILTER: the jq filter is true of what was seen. It may use the results, $points.
saw() {
    [ -s seen.json ] && jq -e --slurpfile rows rows.json '
        def chart($caption): first(.charts[] | select(.caption == $caption)) // null;
        def near($values): length == ($values | length) and
            ([., $values] | transpose | all(.[0] - .[1] | fabs < 1e-6));
        $rows[0].points as $points | '"$1" seen.json
}

# show NAME ARGUMENT...: makes a report, looks at it, and checks what holds of every page.
show() {
    local name=$1
    shift
    rm -f page.html
    simshard "$@" --report page.html --json >rows.json 2>simshard.err
    look page.html
    check "$name: no script fails" saw '.errors == []'
    check "$name: all charts are drawn, with titles on both axes" \
        saw '.charts != [] and all(.charts[]; .colouredPixels > 20 and all(.axes[]; length > 0))'
    check "$name: the table sorts by value, with empty cells last" saw '
        ($points | map(.time_s | values) | sort) as $times | ($points | map(.time_s | nulls)) as $none |
        .rising == $times + $none and .falling == ($times | reverse) + $none'
}

show "a grid" hsdp --sweep n_shards=1,3,8,64 --set platform.gpu_memory=90GiB \
    --set train.grad_accum=2 --point 4
check "time is drawn in seconds, by key" saw '
    chart("Time by n_shards") | .axes == ["n_shards", "time (s)"] and
    (.series["shard_dim 1"] | near($points | map(select(.shard_dim == 1).time_s | values)))'
check "points that do not fit are marked" saw '
    ($points | map(select(.status == "oom"))) as $oom | $oom != [] and .heat == {cells: 6, oom: ($oom | length)} and
    (chart("Peak memory by n_shards").series["does not fit"] | near($oom | map(.peak_hbm_bytes / 1073741824)))'
check "the capacity is the platform's" grep -q "id=\"sweep\" data-capacity=\"$((90 << 30))\"" page.html
check "the stacked parts add up to the time" saw '
    [chart("Where the time goes").series[]] | transpose | map(add) | near($points | map(.time_s | values))'
check "the verdict is that of --json" saw '.verdict == $rows[0].verdict[0].reason'
check "the chosen point has a timeline that zooms" saw 'chart("Timeline") and .zoomed < 0.3 and .unzoomed == 1'
check "and a bar for each rank" saw '.ranks == 64 and
    ([chart("Time of each rank").series[]] | transpose | map(add) | near([range(64) | $points[4].time_s]))'

awk '/^<script>$/ && !scripts++ { skips = 1 } !skips; /^<\/script>$/ { skips = 0 }' page.html >bare.html
look bare.html
check "without Chart.js, the table sorts and the heat map is there" \
    saw '.errors == [] and .charts == [] and .heat.cells == 6 and .rising[0] < .rising[5]'

show "one point" "${small[@]}" --set pp=2 --set train.grad_accum=4
check "one point has a timeline and no verdict" saw 'chart("Compute streams side by side") and .verdict == null'

show "2,000 points" --set platform=dgx-h100 --set collective.op=all_reduce --set comm.model=ideal \
    --sweep "gpus=$(seq -s, 2 21)" --sweep "collective.bytes=$(seq -s, 1000000 1000000 100000000)"
check "all are in the heat map, and the table starts short" saw '.heat.cells == 2000 and .rowsAtFirst == 100'

show "two lists" unet --sweep 'n_shards=[[2,4],[4,2]]' --set 'shard_dim=[2,3]' --set model.problem_scale=7
show "a search" search "${small[@]}" --set train.global_batch=8 --set tp=1 --set cp=1

evil='</script><img src=x onerror=errors.push(1)><b a="'\''&amp;<!--'
jq -n --arg evil "$evil" '{description: $evil, platform: "dgx-h100",
    model: {type: "embedding", tables: [{name: $evil, rows: 1000, dim: 64}]}}' >evil.json
jq -rn --arg evil "$evil" '["n_shards", "model.description", "note.\($evil)", "measured.time_s"],
    [2, $evil, $evil, 0.001], [8, "<b>", "", 0.002] | @csv' >evil.csv
show "a points file" evil.json --points evil.csv --point 0
check "users' names stay text" saw "$(jq -n --arg evil "$evil" '$evil') as \$evil |
    .title == \$evil and .foreignElements == 0 and (.text | index(\$evil) and index(\"note.\" + \$evil))"
check "measurements are drawn against predictions" saw 'chart("Predicted against measured time").series.points | length == 2'
finish
