#!/usr/bin/env bash
# tools/check-layout notices each kind of fault.
# shellcheck disable=SC2317 # check calls the functions
source "$(dirname "$0")/lib.sh"

# notices PATTERN FILE:INCLUDE...
notices() {
    local pattern=$1 item
    shift
    rm -rf tree
    for item; do
        mkdir -p "tree/$(dirname "${item%%:*}")"
        echo "#include ${item#*:}" >>"tree/${item%%:*}"
    done
    ! "$source_dir/tools/check-layout" tree >faults && grep -q "$pattern" faults
}

check "our own sources pass" "$source_dir/tools/check-layout"
check "a later folder" notices 'later folder' 'io/a.c:"cli/b.h"'
check "another workload" notices 'another workload' 'workload/x/a.c:"workload/y/b.h"'
check "a workload from outside" notices 'table of workloads' 'sim/a.c:"workload/y/b.h"'
check "a circle" notices 'circle' 'io/a.c:"io/b.h"' 'io/b.h:"io/a.h"'
check "SimGrid" notices 'may include SimGrid' 'sim/run/a.c:<simgrid/actor.h>'
check "an unknown folder" notices 'no place' 'misc/a.c:"io/b.h"'
check "a crowded folder" notices '13 source files' io/{1..13}'.c:"base/b.h"'
finish
