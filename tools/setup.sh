# shellcheck shell=bash
# The set-up that tools/quickstart, tools/check and .ci/run share. They source this from the top folder.

# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(gcc g++ libc6-dev make autoconf automake pkg-config
    libsimgrid-dev libcjson-dev libcsv-dev libcminpack-dev libexpat1-dev libyaml-dev
    libtomlplusplus-dev libjs-chart.js)
# shellcheck disable=SC2034
test_packages=(libcunit1-dev jq python3-jsonschema locales groff-base procps)

say() {
    echo "==> $*" >&2
}

fail() {
    echo "$0: $*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        say "This system has no apt, so nothing is installed for you. If a step below fails, see" \
            "Install in README.md, or install your system's equivalents of these Debian packages: $*"
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || command -v sudo >/dev/null ||
        fail "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
    say "Installing with apt-get: ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
    # One unreachable third-party source fails the update, though Debian's own lists have arrived.
    as_root "${apt[@]}" update || say "apt-get update failed; trying the package lists at hand"
    as_root "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "apt-get could not install: ${missing[*]}"
}

# make_in FOLDER ARGUMENT...: make on all cores.
make_in() {
    make --silent --no-print-directory --jobs="$(getconf _NPROCESSORS_ONLN)" --directory "$@"
}

# configure_in FOLDER [OPTION...]: without options, a folder keeps those it was configured with.
configure_in() {
    local folder=$1 top=$PWD
    shift
    if [ ! -x configure ] || [ configure.ac -nt configure ]; then
        autoreconf --install --force 2> >(grep -v ': installing ' >&2)
    fi
    mkdir -p "$folder"
    if [ $# = 0 ] && [ -x "$folder/config.status" ]; then
        (cd "$folder" && ./config.status --quiet --recheck >/dev/null && ./config.status --quiet)
    else
        (cd "$folder" && "$top/configure" --quiet "$@")
    fi
}

# build_simshard [CONFIGURE_OPTION...]
build_simshard() {
    say "Building build/simshard"
    configure_in build "$@"
    make_in build
}
