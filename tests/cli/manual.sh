#!/usr/bin/env bash
# The man page: it renders, agrees with --help, and its examples run.
source "$(dirname "$0")/lib.sh"

command -v groff >/dev/null || skip "groff is not installed"
groff -man -ww -Tascii -P-cbou -rLL=200n "$build_dir/simshard.1" >page 2>warnings
check "it renders without warnings" diff /dev/null warnings
check "it has the program's version" grep -Fq "$(simshard --version)" page

check "it describes exactly the options of --help" \
    diff <(simshard --help | sed -n 's/^  \(-[a-z-]*\).*/\1/p' | sort) \
    <(sed -n '/^OPTIONS/,/^EXIT/s/^       \(-[a-z-]*\).*/\1/p' page | sort)
check "it describes exactly the commands of --help" \
    diff <(simshard --help | sed -n '/^Usage/,/^Options/s/^  simshard \([a-z]\+\).*/\1/p') \
    <(sed -n '/^COMMANDS/,/^OPTIONS/s/^       \([a-z]\+\).*/\1/p' page)

sed -n '/^EXAMPLES/,/^SEE ALSO/s/^ \{14\}//p' page >examples
check "it has examples" grep -q '^simshard ' examples
check "the examples run" bash -e examples
finish
