#!/usr/bin/env bash
# Installs from a `make dist` tarball and from a git clone, and uses each with its source tree gone.
# Usage: tests/install.sh TARBALL
tarball=$(realpath -e "${1:?expected the tarball of make dist}") || exit 1
source "$(dirname "$0")/cli/lib.sh"

# install_from TREE PREFIX: without CUnit, which only the tests need.
install_from() (
    mkdir -p libraries
    local name
    for name in simgrid libcjson cminpack expat yaml-0.1 tomlplusplus; do
        cp "$(pkg-config --path "$name")" libraries || return
    done
    cd "$1" && PKG_CONFIG_LIBDIR=$work_dir/libraries ./configure --quiet --prefix="$2" CFLAGS=-O0 &&
        make --silent --jobs="$(getconf _NPROCESSORS_ONLN)" install
)

use_installed() {
    local prefix=$1 name
    local program=$prefix/bin/simshard data=$prefix/share/simshard
    check "a scenario by name" "$program" all-reduce
    check "a copy of a scenario, and the XML file that it names" "$program" "$data/scenarios/ring-of-nodes.json"
    for name in $("$program" list platforms | grep -o '^[^ ]\+'); do
        check "the platform $name" "$program" platform "$name"
    done
    for name in $("$program" list models | grep -o '^[^ ]\+'); do
        check "the model $name" "$program" plan --set platform=dgx-h100 --set model="$name" --rank 0
    done
    check "the scenarios" diff -r "$source_dir/scenarios" "$data/scenarios"
    check "the platforms" diff -r "$source_dir/platforms" "$data/platforms"
    check "the schema" diff <("$program" list schema) "$data/scenario.schema.json"
    check "the man page" grep -Fq "$data/scenarios" "$prefix/share/man/man1/simshard.1"
    check "the completion" bash -c "source '$prefix/share/bash-completion/completions/simshard' && complete -p simshard"
    for name in $(git -C "$source_dir" ls-files README.md 'doc/*.md'); do
        check "the page $name" cmp "$source_dir/$name" "$prefix/share/doc/simshard/$name"
    done
}

mkdir unpacked
tar -xzf "$tarball" -C unpacked --strip-components=1
for name in $(git -C "$source_dir" ls-files); do [ -e "unpacked/$name" ] || echo "$name"; done >left-out
check "every committed file is in the tarball" diff /dev/null left-out
git clone --quiet "$source_dir" cloned
check "autoreconf in a clone" autoreconf --install cloned

for tree in unpacked cloned; do
    check "make install in the $tree tree" install_from "$tree" "$work_dir/from-$tree"
    rm -rf "$tree"
    use_installed "$work_dir/from-$tree"
done
finish
