#!/usr/bin/env bash
# The bash completion: what it offers for a typed line.
source "$(dirname "$0")/lib.sh"
source "$source_dir/tools/simshard-completion.bash"

offers() {
    COMP_LINE=$1 COMP_POINT=${#1} _simshard simshard
    printf '%s\n' "${COMPREPLY[@]}" | sort
}

# completes LINE WORD...
completes() {
    diff <(offers "$1") <(printf '%s\n' "${@:2}" | sort)
}

# The options of --help that the program does not refuse for this command.
options_of() {
    local option
    for option in $(simshard --help | sed -n 's/^  \(-[a-z-]*\).*/\1/p'); do
        simshard "$@" "$option" 1 2 3 2>&1 | grep -q 'is not an option' || echo "$option"
    done | sort
}

mapfile -t commands < <(simshard --help | sed -n '/^Usage/,/^Options/s/^  simshard \([a-z]\+\).*/\1/p')
check "a simulation's options" diff <(offers "simshard hsdp -") <(options_of hsdp)
for command in "${commands[@]}"; do
    check "the command $command" grep -qx "$command" <(offers "simshard ")
    check "the options of $command" diff <(offers "simshard $command -") <(options_of "$command")
done
for topic in $(offers "simshard list "); do check "list $topic" simshard list "$topic"; done

touch "my points.csv"
check "a scenario" completes "simshard plan hs" hsdp
check "a platform" completes "simshard platform dgx-b" dgx-b200
check "a file" completes "simshard --points my" "my points.csv"
check "a key" completes "simshard --set train.seq_" train.seq_len=
check "a word" completes "simshard --set train.dp=f" fsdp1 fsdp2
check "a word after --set=" completes "simshard --set=optimizer.name=mu" muon
check "a flag" completes "simshard --set train.compile=" true false
check "a model" completes "simshard --set model=llama3-7" llama3-70b
check "the next value of a sweep" completes "simshard --sweep train.dp=ddp,z" ddp,zero{1,2,3}
check "a collective" completes "simshard calibrate --op all_" all_reduce all_gather all_to_all
check "a program" completes "simshard export hsdp --to m" megatron
check "nothing for a number" completes "simshard -j "
finish
