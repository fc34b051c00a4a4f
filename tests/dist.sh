#!/usr/bin/env bash
# dist.sh FOLDER VERSION CTEST_EXE: runs the example with each file that `make dist` has put in FOLDER, outside the
# checkout. All of them must give the same results.
set -euo pipefail
out=$(cd "$1" && pwd) name=rtest-$2 ctest_exe=$3

scratch=$(mktemp -d)
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8
trap 'wineserver --kill 2> /dev/null; wineserver --wait; rm -rf "$scratch"' EXIT
cd "$scratch"
unset MAKEFLAGS MFLAGS MAKELEVEL BUILD

# Shows the command's output only if it fails.
quietly() {
    "$@" > "$scratch/log" 2>&1 < /dev/null || { cat "$scratch/log" && echo "not ok: $*" && exit 1; }
}

# check WHAT COMMAND...: in the example's folder.
check() {
    quietly "${@:2}" --version
    grep -qx "rtest ${name#rtest-}" "$scratch/log" || { echo "not ok: $1 has another version" && exit 1; }
    quietly "${@:2}" -t smoke -j2 --json out.json
    quietly jq -e '.verdict == "passed" and .summary.passed > 100' out.json
    jq -r '.results[] | "\(.program) \(.name) \(.status)"' out.json | sort > results
    [ -e "$scratch/results" ] || cp results "$scratch"
    quietly diff "$scratch/results" results
    echo "ok: $1 runs the example, with $(wc -l < results) results"
}

tar -xzf "$out/$name.tar.gz"
dpkg -x "$out/rtest_$2"_*.deb package
unzip -q "$out/$name-windows-x86_64.zip"
quietly make -C "$name" -j "$(nproc)" CFLAGS=-O0 all example

cd "$scratch/$name/examples/scanbits"
check 'the tarball' "$scratch/$name/build/rtest"
check 'the package' "$scratch/package/usr/bin/rtest"
check 'the static file' "$out/$name-linux-$(uname -m)"

quietly make -C "$scratch/$name" windows-example WINDOWS_EXAMPLE_SOURCE="$scratch/$name-windows-x86_64/examples/scanbits"
cd "$scratch/$name-windows-x86_64/examples/scanbits"
WINEPATH=Z:${ctest_exe%/*} check 'the zip' wine "$scratch/$name-windows-x86_64/rtest.exe"
