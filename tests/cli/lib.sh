# shellcheck shell=bash
# What the command-line tests share. A test sources this, makes checks, and ends with `finish`.
# It runs in an empty folder, with the program on PATH and the source tree in $source_dir.
set -u
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$(cd "${SIMSHARD_BUILD_DIR:-$source_dir/build}" && pwd)
PATH=$build_dir:$PATH
work_dir=$(mktemp -d)
trap 'rm -rf "$work_dir"' EXIT
cd "$work_dir" || exit 1
passed=0 failed=0

# check NAME COMMAND...: the command must succeed.
check() {
    local name=$1
    shift
    if "$@" >check.log 2>&1; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $name"
        head -n 20 check.log
    fi
}

# refused PATTERN ARGUMENT...: exit 2, nothing on standard output, and one matching line of error.
refused() {
    local pattern=$1 status=0
    shift
    simshard "$@" >refused.out 2>refused.err || status=$?
    cat refused.err
    [ "$status" = 2 ] && [ ! -s refused.out ] && [ "$(wc -l <refused.err)" = 1 ] &&
        grep -Eq -- "$pattern" refused.err
}

# holds FILTER ARGUMENT...: the jq filter is true of the JSON that simshard prints.
holds() {
    local filter=$1
    shift
    simshard "$@" --json >holds.json && jq -e "$filter" holds.json
}

# eventually COMMAND...: waits for the command to succeed, for a minute or so.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || return 1
        sleep 0.05
    done
}

# skip REASON: ends a test whose tools are not installed, except in CI, where that is a failure.
skip() {
    echo "SKIPPED: $1"
    if [ -n "${CI:-}" ]; then exit 1; fi
    exit 77
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
