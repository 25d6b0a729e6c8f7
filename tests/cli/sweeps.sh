#!/usr/bin/env bash
# Sweeps: which points there are, their rows, workers, resuming, slices and merging.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

echo '{"platform": "dgx-h100", "model": "gpt2", "gpus": 8}' >one.json
# Twelve points. The first three are impossible, and a cell of each row has quotes and a line feed.
cat >small.json <<'END'
{"platform": "dgx-h100", "model": "gpt2", "gpus": 8,
 "sweep": {"n_shards": [3, 1, 2, 8], "description": ["=A1", "a, \"b\"\nc", "'-x"]}}
END
simshard small.json -j 1 --csv small.csv --ranks small-ranks.csv >/dev/null
# Forty rows of 10 KB, which fill a pipe and so can be stopped on the way.
long=(one.json --sweep "train.seq_len=$(seq -s, 101 140)" --sweep "description=x$(printf %010000d 0)")
simshard "${long[@]}" --csv long.csv --ranks long-ranks.csv >/dev/null

# gives FILE ARGUMENT...: the program prints the bytes of the file.
gives() {
    simshard "${@:2}" >given && cmp given "$1"
}

# column_is NAME JSON-LIST ARGUMENT...
column_is() {
    holds "[.points[][\"$1\"]] == $2" "${@:3}"
}

# fails PATTERN COMMAND...: exit 1 and a matching message.
fails() {
    local status=0
    "${@:2}" >/dev/null 2>fails.err || status=$?
    cat fails.err
    [ "$status" = 1 ] && grep -Eq -- "$1" fails.err
}

# Axes and --set
check "the last key is fastest" holds '[.points[] | [.point, .gpus, .n_shards]] ==
    [[0,4,1], [1,4,2], [2,8,1], [3,8,2]]' one.json --sweep gpus=4,8 --sweep n_shards=1,2
check "--sweep replaces an axis in its place" column_is n_shards '[2,2,2,4,4,4]' \
    small.json --sweep 'n_shards=[2,4]'
check "--set removes an axis" column_is n_shards '[4,4,4]' small.json --set num_shards=4
check "--set wins over --sweep" column_is gpus '[2]' one.json --set gpus=2 --sweep gpus=4,8
check "grids follow one another" holds '[.points[] | [.gpus, .n_shards]] == [[2,1], [4,1], [8,8]]' \
    small.json --set 'sweep=[{"gpus": [2, 4]}, {"n_shards": [8]}]'
check "null unsets" column_is gpus '[16,8]' one.json --sweep gpus=16,null
check "commas in quotes do not split" column_is description '["a,b","c"]' \
    one.json --sweep 'description="a,b",c'
check "nor do those in brackets" column_is comm.ring '[[0,1,3,2],"rank"]' \
    one.json --set gpus=4 --sweep 'comm.ring=[0,1,3,2],rank'
check "one tuple is one point" holds '[.points[] | [.n_shards, .shard_dim]] == [[4,[2,3]]]' \
    --set platform=dgx-h100 --set model=scaffold --sweep 'n_shards=[[2,2]]' --set 'shard_dim=[2,3]'
check "swept values are in bytes and seconds" column_is platform.nic_bandwidth '[25e9,1073741824]' \
    one.json --sweep platform.nic_bandwidth=200Gbps,1GiBps
jq '.slow = [{gpu: 0, factor: 1}]' one.json >slow.json
check "an axis reaches into a list" holds '.points | .[0].time_s > .[1].time_s' \
    slow.json --sweep slow.0.factor=0.5,1
check "swept keys stand between shard_dim and status" \
    grep -q '^point,gpus,n_replicas,n_shards,shard_dim,description,status,message,' small.csv
check "an impossible point is a row" holds '.points | map(.status) == ["invalid", "ok"] and
    .[0].time_s == null and (.[0].message | test("3 does not divide"))' one.json --sweep n_shards=3,4
check "no possible point is bad input" refused 'no point is possible' \
    one.json --sweep n_shards=3,5 --csv none.csv
check "and leaves no file" test ! -e none.csv
check "but not in a slice" column_is status '["invalid"]' one.json --sweep n_shards=3,4 --slice 1/2
check "not fitting is a timed result" holds '.points[0] | .status == "oom" and .time_s > 0' \
    one.json --set platform.gpu_memory=1GiB
simshard one.json --set optimizer.grafting=sgd --sweep optimizer.name=sgd,adamw >/dev/null 2>unused
simshard one.json --set optimizer.grafting=sgd --sweep optimizer.name=sgd,shampoo >/dev/null 2>used
check "a key that no point uses is warned of" grep -q 'warning: optimizer.grafting' unused
check "and one that some point uses is not" test ! -s used

# Points files. An ideal send of 1 GB at 1 GB/s takes a second.
mkdir folder
echo '{"gpu": "h100", "intra_bandwidth": "1GBps", "intra_latency": 0}' >folder/machine.json
cat >folder/points.csv <<'END'
platform,gpus,collective.bytes,note.who,measured.time_s
machine.json,2,1GB,=cmd(),2
machine.json,,2GB,"b, c",
END
points=(--points folder/points.csv --set collective.op=sendrecv --set comm.model=ideal)
check "a row sets its keys, and an empty cell none" column_is gpus '[2,8]' "${points[@]}"
check "notes are copied" column_is note.who '["=cmd()","b, c"]' "${points[@]}"
check "errors are predicted / measured - 1" holds '.points | .[0]["measured.time_s"] == 2 and
    (.[0]["error.time_s"] + 0.5 | fabs) < 1e-6 and .[1]["error.time_s"] == null' "${points[@]}"
check "--set wins over a row" column_is gpus '[4,4]' "${points[@]}" --set gpus=4
simshard "${points[@]}" --csv - >points.out 2>points.err
check "the summary of errors goes to standard error" grep -q 'time_s.*50' points.err
check "a note never starts a formula" grep -q ",'=cmd()," points.out
check "nor does a swept value" grep -q ",'=A1," small.csv
check "a negative number stays a number" grep -Eq ',-0\.(5|49)' points.out
check "points take the sweep's place" column_is gpus '[2,4]' small.json --points - <<<$'gpus\n2\n4'

# Workers
for workers in 2 7; do
    check "the same bytes with -j $workers" gives small.csv small.json -j "$workers" --csv -
    check "and the same ranks" gives small-ranks.csv small.json -j "$workers" --ranks -
done
check "rows are in order behind a slow point" column_is point '[range(6)]' \
    one.json --sweep model.layers=2000,1,2,3,4,5 -j 4
check "a full disk is a failure" fails 'cannot write /dev/full' simshard small.json --csv /dev/full
check "for ranks too" fails 'cannot write /dev/full' simshard small.json --ranks /dev/full
check "and for the table" fails 'standard output' bash -c 'simshard small.json >/dev/full'

# has_lines FILE COUNT
has_lines() {
    [ -e "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]
}

# start ARGUMENT...: in the background and in a process group of its own, as a terminal would.
start() {
    set -m
    env --default-signal=INT simshard "$@" >/dev/null 2>started.err &
    pid=$!
    set +m
}

# Zombies aside, which are init's to clear.
group_is_gone() {
    ! pgrep --pgroup "$pid" --runstates D,R,S,T >/dev/null
}

# ends_with STATUS: of the program that was started.
ends_with() {
    wait "$pid"
    [ $? = "$1" ]
}

# The second point would take minutes, so the worker that is alive after the first row is its.
stuck=(one.json --no-fold --set model.layers=200 --sweep 'train.grad_accum=1,65536,2')
start "${stuck[@]}" -j 1 --csv crash.csv
eventually has_lines crash.csv 2
eventually pgrep -P "$pid" >worker
kill -KILL "$(cat worker)"
check "a worker's crash is exit 1" ends_with 1
check "with a message" grep -q '1 of 3 points failed; point 1: .*crashed' started.err
check "and a failed row that loses no other" \
    test "$(cut -d, -f7 crash.csv | paste -sd' ')" = "status ok failed ok"
check "a merge reports it" fails '1 of the points failed' simshard merge crash.csv

for signal in INT TERM KILL; do
    start "${stuck[@]}" -j 2 --csv "stuck-$signal.csv"
    eventually has_lines "stuck-$signal.csv" 2
    kill "-$signal" "$pid"
    check "SIG$signal ends the sweep" ends_with $((128 + $(kill -l "$signal")))
    check "and leaves no worker" eventually group_is_gone
done

# Resuming. resumes NAME ARGUMENT...: part.csv and part-ranks.csv become those of the unbroken run.
resumes() {
    simshard "${@:2}" --resume --csv part.csv --ranks part-ranks.csv >/dev/null &&
        cmp part.csv "$1.csv" && cmp part-ranks.csv "$1-ranks.csv"
}

# The JSON goes to a pipe that is never read, so the sweep cannot end before the signal comes.
mkfifo unread
for signal in INT KILL; do
    rm -f part.csv part-ranks.csv
    exec 3<>unread
    set -m
    env --default-signal=INT simshard "${long[@]}" --csv part.csv --ranks part-ranks.csv --json \
        >unread 2>"$signal.err" &
    pid=$!
    set +m
    eventually has_lines part.csv 4
    kill "-$signal" -- "-$pid"
    check "SIG$signal to the whole group" ends_with $((128 + $(kill -l "$signal")))
    exec 3<&-
    check "stops the rows" test "$(wc -l <part.csv)" -lt 41
    check "and --resume completes them" resumes long "${long[@]}"
done
check "Ctrl-C says how to go on" grep -q -- --resume INT.err

limited() {
    (ulimit -f "$1" && simshard "${@:2}")
}
rm part.csv part-ranks.csv
check "a file at its size limit is a failure" fails 'cannot write part' \
    limited 100 "${long[@]}" --csv part.csv --ranks part-ranks.csv
check "--resume after it" resumes long "${long[@]}"

csv_bytes=$(wc -c <small.csv) ranks_bytes=$(wc -c <small-ranks.csv)
header_bytes=$(head -n 1 small.csv | wc -c)
in_quotes=$(($(grep -abo '^c",ok' small.csv | head -n 1 | cut -d: -f1)))
for cut in 0 9 "$header_bytes" "$in_quotes" $((csv_bytes - 2)) $((csv_bytes - 1)) "$csv_bytes"; do
    head -c "$cut" small.csv >part.csv
    cp small-ranks.csv part-ranks.csv
    check "--resume from rows cut at byte $cut" resumes small small.json
done
for cut in 0 $((ranks_bytes / 2)) $((ranks_bytes - 1)); do
    head -c "$cut" small-ranks.csv >part-ranks.csv
    check "--resume from ranks cut at byte $cut" resumes small small.json
done
sed '0,/,ok,/s//,failed,/' small.csv >part.csv
check "--resume runs a failed point again" resumes small small.json
simshard small.json --json >small.out
head -c $((csv_bytes / 2)) small.csv >part.csv
check "kept rows are in the JSON too" gives small.out small.json --resume --csv part.csv --json
head -n 21 long.csv | sed '7s/,ok,/,ok,kept/' >part.csv
simshard "${long[@]}" --resume --csv part.csv >/dev/null
check "finished rows are kept, not run again" cmp part.csv <(sed '7s/,ok,/,ok,kept/' long.csv)

# is_foreign ARGUMENT...: refuses to go on from small.csv, and leaves it alone.
is_foreign() {
    cp small.csv part.csv
    refused "another sweep's" "$@" --resume --csv part.csv && cmp part.csv small.csv
}
check "other columns" is_foreign "${long[@]}"
check "other values on an axis" is_foreign small.json --sweep n_shards=3,1,4,8
check "fewer points" is_foreign small.json --sweep n_shards=3,1
check "another value of a key that is not swept" is_foreign small.json --set train.seq_len=512
check "another slice" is_foreign small.json --slice 1/2
check "--resume needs a file" refused 'needs --csv' small.json --resume
check "and not a pipe" refused 'plain file' small.json --resume --csv unread

# The progress bar. The sweep is held up until the bar is due.
printf -v slowly 'simshard %s --csv unread' "${long[*]}"
read_late() {
    (sleep 1 && cat) <unread >/dev/null &
}
read_late
script -qec "$slowly" terminal >/dev/null </dev/null
check "a terminal shows the progress" grep -Eq '\[#*\.*\] [0-9]+ of 40 points, [0-9:]+ left' terminal
read_late
bash -c "$slowly" >/dev/null 2>no-terminal
check "a file does not" test ! -s no-terminal

# Slices. slice_into FOLDER N: names that tell K and N.
slice_into() {
    mkdir "$1"
    for ((k = 1; k <= $2; k++)); do
        simshard small.json --slice "$k/$2" --csv "$1/slice-$k-of-$2.csv" >/dev/null
    done
}
slice_into five 5
slice_into many 14
for k in 1 2 3 4 5; do cp "five/slice-$k-of-5.csv" "$k.csv"; done
check "a slice has its share of the points" column_is point '[1,6,11]' small.json --slice 2/5
check "slices merge into the single run" gives small.csv merge five/*
check "in any order, under any names" gives small.csv merge 4.csv 1.csv 5.csv 3.csv 2.csv
check "from pipes" gives small.csv merge <(cat 1.csv) - 3.csv 4.csv 5.csv < <(cat 2.csv)
check "with empty slices" gives small.csv merge many/*
mkdir unnamed
for k in {1..14}; do cp "many/slice-$k-of-14.csv" "unnamed/$k.csv"; done
check "even unnamed ones" gives small.csv merge unnamed/*
check "a whole run is one slice" gives long.csv merge long.csv
check "into a file" gives /dev/null merge five/* --csv merged.csv
check "that holds the same" cmp merged.csv small.csv
check "a merge onto a full disk" fails 'cannot write' simshard merge five/* --csv /dev/full

# unmerged PATTERN FILE...: refused, with the output as it was.
unmerged() {
    refused "$1" merge "${@:2}" --csv merged.csv && cmp merged.csv small.csv
}
simshard small.json --slice 2/3 --csv third.csv >/dev/null
head -c -5 2.csv >torn.csv
head -n 1 2.csv >header.csv
sed '/^7,/,$d' 3.csv >short.csv
sed '2s/,/;/' 1.csv >damaged.csv
cp 1.csv misnamed-2-of-5.csv
: >empty.csv
check "missing slices are named" unmerged 'missing slices 2/5, 5/5$' 1.csv 3.csv 4.csv
check "an empty one too" unmerged 'missing slice 14/14$' many/slice-{1..13}-of-14.csv
check "and one of a single point" unmerged 'missing slices 2/12, 4/12' unnamed/1.csv unnamed/3.csv
check "a slice given twice" unmerged 'slice 2/5 is given twice' five/* 2.csv
check "a torn slice" unmerged 'torn.csv: .*torn' 1.csv torn.csv {3..5}.csv
check "an unfinished slice" unmerged '3/5 stops before point 7' 1.csv 2.csv short.csv 4.csv 5.csv
check "one with no row yet" unmerged '2/5 stops before point 1' 1.csv header.csv {3..5}.csv
check "one with no header yet" unmerged 'empty.csv: has no whole header' 1.csv empty.csv
check "an empty slice too many" unmerged 'header.csv has no rows' five/* header.csv
check "a damaged row" unmerged 'damaged.csv: row 1: is damaged' damaged.csv {2..5}.csv
check "a slice of another N" unmerged 'third.csv is not one of 5 slices' 1.csv third.csv
check "a slice of another sweep" unmerged 'long.csv: belongs to another sweep' 1.csv long.csv
check "a name that the rows belie" unmerged 'has point 0 where slice 2/5' misnamed-2-of-5.csv
check "a file of ranks" unmerged 'not a file that --csv wrote' small-ranks.csv
check "no such file" unmerged 'absent.csv: cannot open' absent.csv
check "a slice as the output" refused 'is an input' merge {1..5}.csv --csv 3.csv

# The shipped XML files
platforms=$source_dir/platforms
results_of() {
    simshard "$@" --json | jq '.points[] | del(.fingerprint, .platform)'
}
check "the XML of 64 H100s gives the description's results" \
    cmp <(results_of hsdp) <(results_of hsdp --set "platform=$platforms/h100-64.xml")
check "h100-64.xml is what platform prints" gives "$platforms/h100-64.xml" platform dgx-h100 --gpus 64
check "dgx1-v100.xml too" gives "$platforms/dgx1-v100.xml" platform dgx1-v100
check "fat-tree.xml too" gives "$platforms/fat-tree.xml" platform dgx-h100 --gpus 64 \
    --set network=fat_tree --set nodes_per_leaf=2 --set oversubscription=4 --set \
    "description=8 DGX H100 nodes, 2 under each leaf of a fat tree that is 4 times oversubscribed"
check "ring-of-nodes.xml too" gives "$platforms/ring-of-nodes.xml" platform dgx-h100 --gpus 64 \
    --set network=ring --set "description=8 DGX H100 nodes cabled in a ring"
finish
