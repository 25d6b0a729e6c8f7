# shellcheck shell=bash
# Bash completion for simshard. Keys, their values and shipped names come from the program itself.

# _simshard_names WHAT: the first column of `simshard list WHAT`.
_simshard_names() {
    "$program" list "$1" 2>/dev/null | sed -n 's/^\([^ ][^ ]*\).*/\1/p'
}

# _simshard_values KEY: the words that `simshard list keys` gives for a key.
_simshard_values() {
    "$program" list keys 2>/dev/null |
        awk -v key="$1" '/^[^ ]/ { wanted = $1 == key } wanted { $1 = $1; printf "%s ", $0 }' |
        sed -n -e 's/.*Takes true or false.*/true false/p' -e 's/.*Takes one of \([^,;]*\).*/\1/p'
}

# _simshard_offer WORDS [COMPGEN_OPTION...]
_simshard_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" "${@:2}" -- "$current")
}

_simshard_offer_files_and() {
    compopt -o filenames 2>/dev/null
    _simshard_offer "${1:-}" -f
}

# KEY, KEY=VALUE, or KEY=V1,V2 of a sweep.
_simshard_setting() {
    if [[ $current != *=* ]]; then
        compopt -o nospace 2>/dev/null
        _simshard_offer "platform model $(_simshard_names keys)" -S =
        return
    fi
    local key=${current%%=*} values=${current#*=}
    current=${values##*,}
    case $key in
    platform | model | platform.base | model.base)
        _simshard_offer_files_and "$(_simshard_names "${key%.base}s")"
        ;;
    model.tables) _simshard_offer_files_and ;;
    *) _simshard_offer "$(_simshard_values "$key")" ;;
    esac
    COMPREPLY=("${COMPREPLY[@]/#/${values%"$current"}}")
}

_simshard_options() {
    case $1 in
    plan) echo --set --sweep --points --json --point --no-fold --rank ;;
    search) echo --set --sweep --csv --json --report -j --no-fold --top --per --by --columns ;;
    imbalance) echo --json ;;
    platform) echo --set --json --gpus ;;
    calibrate) echo --set --json -j --gpus --platform --op ;;
    import) echo --set --measured ;;
    export) echo --set --sweep --points --point --to ;;
    merge) echo --csv ;;
    list) ;;
    *) echo --set --sweep --points --csv --ranks --json --trace --report --point -j --resume \
        --slice --no-fold --per --by --columns ;;
    esac
    echo --help --version
}

_simshard_operand() {
    case ${words[1]:-} in
    list) _simshard_offer "platforms models gpus scenarios keys columns schema" ;;
    platform) _simshard_offer_files_and "$(_simshard_names platforms)" ;;
    imbalance | calibrate | import | merge) _simshard_offer_files_and ;;
    *)
        local commands=
        if [ ${#words[@]} = 1 ]; then commands="plan search imbalance platform calibrate import export merge list"; fi
        _simshard_offer_files_and "$commands $(_simshard_names scenarios)"
        ;;
    esac
}

_simshard() {
    # COMP_WORDS is also cut at "=", so the line is split anew.
    local program=${1/#\~/$HOME} line=${COMP_LINE:0:COMP_POINT} words current previous
    current=${line##*[[:space:]]}
    read -ra words <<<"${line%"$current"}"
    previous=${words[-1]}
    if [[ $current == --*=* ]]; then previous=${current%%=*} current=${current#*=}; fi
    COMPREPLY=()
    case $previous in
    --set | --sweep) _simshard_setting ;;
    --points | --csv | --ranks | --trace | --report) _simshard_offer_files_and ;;
    --platform) _simshard_offer_files_and "$(_simshard_names platforms)" ;;
    --per) _simshard_offer "platform model $(_simshard_names keys)" ;;
    --by | --columns) _simshard_offer "$(_simshard_names columns)" ;;
    --to) _simshard_offer "torchtitan megatron" ;;
    --op) _simshard_offer "$(_simshard_values collective.op)" ;;
    --point | -j | --slice | --rank | --top | --gpus) ;;
    *)
        if [[ $current == -* ]]; then
            _simshard_offer "$(_simshard_options "${words[1]:-}")"
        else
            _simshard_operand
        fi
        ;;
    esac
}

complete -F _simshard simshard
