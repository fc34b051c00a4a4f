#!/usr/bin/env bash
# Installs the last commit in each of the three ways, and runs the example with each result: from
# outside the checkout, as an ordinary user.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
umask 022
unset MFLAGS MAKELEVEL BUILD
MAKEFLAGS="--silent -j$(nproc)"
export MAKEFLAGS WERROR=1

fail() {
    echo "not ok: $*" >&2
    exit 1
}

# Shows the command's output only if it fails.
quietly() {
    "$@" > "$scratch/log" 2>&1 || { cat "$scratch/log" && fail "$*"; }
}

as_user() {
    if [ "$(id -u)" -eq 0 ]; then
        setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
    else
        "$@"
    fi
}

build_example() {
    cp -R "$scratch/clone/examples/scanbits" "$scratch/example"
    # The Catch2 program would double the time, and says no more about an installation.
    quietly cmake -S "$scratch/example" -B "$scratch/example/build" -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON
    quietly cmake --build "$scratch/example/build" --parallel "$(nproc)"
    [ "$(id -u)" -ne 0 ] || chown -R 65534:65534 "$scratch/example"
}

# check_installation WHAT PREFIX
check_installation() (
    for file in man/man1/rtest.1 man/man5/rtest.xml.5 bash-completion/completions/rtest 'zsh/*/_rtest' \
        rtest/rtest.xsd doc/rtest/README.md doc/rtest/CHANGELOG.md doc/rtest/docs/journal.md; do
        compgen -G "$2/share/$file*" > /dev/null || fail "$1 lacks $file"
    done
    [ -z "$(find "$2" ! -perm -o=r)" ] || fail "$1 has files that not everyone can read"
    cd "$scratch/example"
    rm -f out.json
    quietly as_user env -i PATH="$2/bin:$(dirname "$(command -v ctest)"):/usr/bin:/bin" \
        "$2/bin/rtest" -t smoke --json out.json --html out.html
    quietly jq -e '.verdict == "passed" and .summary.passed > 100' out.json
    echo "ok: installed from $1, rtest runs the example"
)

git clone --quiet . "$scratch/clone" 2> /dev/null || fail "this is not a git checkout"
build_example

quietly make -C "$scratch/clone" BUILD="$scratch/out" deb CC=gcc
tarball=$(echo "$scratch"/out/rtest-*.tar.gz)
quietly as_user env HOME=/nonexistent lintian --fail-on error,warning "$scratch"/out/rtest_*.deb
echo "ok: the package passes lintian"
dpkg -x "$scratch"/out/rtest_*.deb "$scratch/from-package"
check_installation "the package" "$scratch/from-package/usr"

(umask 077 && TZ=Asia/Tokyo quietly make BUILD="$scratch/again" tarball)
cmp "$tarball" "$scratch"/again/rtest-*.tar.gz || fail "two tarballs of one commit differ"
echo "ok: the tarball is reproducible"

# The package was optimised. These two are not, which takes a third of the time.
tar -xzf "$tarball" -C "$scratch"
quietly make -C "$scratch/$(basename "$tarball" .tar.gz)" install CC=clang CFLAGS=-O0 PREFIX="$scratch/from-tarball"
check_installation "the tarball, with clang" "$scratch/from-tarball"

destination=(DESTDIR="$scratch/from clone" PREFIX=/opt/rtest)
quietly make -C "$scratch/clone" install CC=gcc CFLAGS=-O0 "${destination[@]}"
check_installation "a clone, with gcc" "$scratch/from clone/opt/rtest"
[ -z "$(git -C "$scratch/clone" status --porcelain)" ] || fail "building leaves files that git does not ignore"
quietly make -C "$scratch/clone" uninstall "${destination[@]}"
left=$(find "$scratch/from clone/opt/rtest" -mindepth 1 -type f -o -mindepth 1 -name '*rtest*')
[ -z "$left" ] || fail "uninstall leaves $left"
echo "ok: uninstall removes it all"
