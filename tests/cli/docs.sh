#!/usr/bin/env bash
# Whatever the manual and --help name is there: commands run and print what the manual shows, links
# resolve, keys are accepted.
# shellcheck disable=SC2016 # the backquotes are Markdown's
source "$(dirname "$0")/lib.sh"
pages=("$source_dir/README.md" "$source_dir"/doc/*.md)
export SIMSHARD_BUILD_DIR=$build_dir

commands() { sed -n '/^```sh$/,/^```$/p' "$@"; }
prose() { sed '/^```/,/^```$/d' "$@"; }

# The page's commands run, and its output blocks and tables are what the program prints today.
is_current() {
    cat "$1" >page.md
    "$source_dir/tools/update-docs" page.md || return 1
    cmp -s "$1" page.md && return
    echo "The page differs from the program's output. If the program is right, run tools/update-docs."
    diff -U1 -L "$1" -L "what the program prints" "$1" page.md
}

has_anchor() {
    prose "$1" | sed -n 's/^#* //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -qx -- "$2"
}

resolves() {
    local page=$1 file=${2%%#*} anchor=${2#*#} target=$1
    if [ -n "$file" ]; then target=$(dirname "$page")/$file; fi
    [ -e "$target" ] && { [ "$anchor" = "$2" ] || has_anchor "$target" "$anchor"; }
}

for page in "${pages[@]}"; do
    name=${page#"$source_dir"/}
    check "$name: every command runs and prints what the page shows" is_current "$page"
    for link in $(prose "$page" | grep -o ']([^):]*)' | tr -d ']()' | sort -u); do
        check "$name: the link $link resolves" resolves "$page" "$link"
    done
    for path in $(prose "$page" | grep -oE '`(src|tools|tests|doc|scenarios|platforms)/[^` *]*' |
        tr -d '`'); do
        check "$name: $path exists" test -e "$source_dir/$path"
    done
    if [ "$name" != README.md ]; then
        check "the README leads to $name" grep -qF "]($name)" "$source_dir/README.md"
    fi
done

# All this must notice a bad command, even in a pipe, and old output, which the tool then replaces.
is_noticed() { ! is_current "$1" >noticed.log 2>&1 && grep -q -- "$2" noticed.log; }
printf '%s\n' '```sh' 'simshard --no-such-option | head -n 1' '```' >bad.md
check "a failing example is noticed" is_noticed bad.md 'this failed'
printf '%s\n' '<!-- list keys -->' old '<!-- /list -->' >stale.md
check "an old table is noticed" is_noticed stale.md '^-old$'
printf '%s\n' '```sh' 'echo new' '```' '```output' old '```' >stale.md
check "old output is noticed" is_noticed stale.md '^-old$'
"$source_dir/tools/update-docs" stale.md
check "old output is replaced" test "$(sed -n 5p stale.md)" = new

simshard list keys | grep -o '^[^ ]*' | grep . >keys.txt
is_accepted() { ! simshard plan --set "$1=null" 2>&1 | grep -i 'unknown\|did you mean'; }
is_refused() { ! is_accepted "$1"; }
check "a key that is not there would be noticed" is_refused train.no_such_key
{
    cat keys.txt
    prose "${pages[@]}" |
        grep -oE '`(comm|platform|model|train|optimizer|collective|reshard)\.[a-z0-9_]+' |
        tr -d '`' | grep -vE '\.(json|xml|csv|c|h)$'
} | sort -u >named.txt
while read -r key; do
    check "the key $key is accepted" is_accepted "$key"
done <named.txt

simshard --help >help.txt
is_offered() {
    grep -qE -- "^ +$1( |\$)" help.txt || grep -rqE -- "^Usage: .*$1[] =]" "$source_dir/tools"
}
for option in $(prose "${pages[@]}" | grep -oE '`(simshard [^`]* )?--[a-z-]+' |
    grep -oE -- '--[a-z-]+$' | sort -u); do
    check "$option is in --help, or in a tool's usage" is_offered "$option"
done

# What --help names must be run here, if no page runs it.
sed -n '/^Examples:/,$s/^  //p' help.txt >more.sh
cat >>more.sh <<'END'
simshard --help
simshard --version
simshard all-reduce --slice 1/2 --csv 1.csv
simshard all-reduce --slice 2/2 --csv 2.csv --resume
simshard merge 1.csv 2.csv
printf '%s\n' collective.op,collective.bytes,measured.time_s all_reduce,1GiB,0.005 >timed.csv
simshard calibrate timed.csv --platform dgx-h100 --op all_reduce
END
check "the examples of --help run" bash -e more.sh
commands "${pages[@]}" | cat - more.sh >run.txt
for word in $(sed -nE 's/^  (-[a-z-]+) .*/\1/p; /^Examples:/q; s/^  simshard ([a-z]+) .*/\1/p' \
    help.txt | xargs); do
    check "an example runs $word" grep -qE -- " $word( |\$)" run.txt
done
finish
