#!/usr/bin/env bash
# The benchmark still runs and gives a figure for every goal. How fast is not this test's concern.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

run_quickly() {
    SIMSHARD_BUILD_DIR=$build_dir SIMSHARD_RELEASED=$build_dir/simshard "$source_dir/tools/bench" --quick "$@" >table
}

check "every case runs" run_quickly
check "each goal has a ratio and a verdict" \
    test "$(grep -Ec ' [0-9.]+ +[<>]=? [0-9.]+ +(holds|MISSED)$' table)" = 25
run_quickly no-such-case 2>/dev/null
check "an unknown case is bad usage" test $? = 2
finish
