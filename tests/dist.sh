#!/usr/bin/env bash
# dist.sh FOLDER VERSION CTEST_EXE: runs the example with each file that `make dist` has put in FOLDER, outside the
# checkout. All of them must give the same results.
set -euo pipefail
out=$(cd "$1" && pwd) name=rtest-$2 ctest_exe=$3

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset MAKEFLAGS MFLAGS MAKELEVEL BUILD

# Shows the command's output only if it fails.
quietly() {
    "$@" > "$scratch/log" 2>&1 < /dev/null || { cat "$scratch/log" && echo "not ok: $*" && exit 1; }
}

# check WHAT COMMAND...: in the example's folder, with its tests in $tests. Those for a GPU are built only on Linux.
check() {
    quietly "${@:2}" --version
    grep -qx "rtest ${name#rtest-}" "$scratch/log" || { echo "not ok: $1 has another version" && exit 1; }
    quietly "${@:2}" --test_dir "$tests" -t smoke -j2 --json out.json
    quietly jq -e '.verdict == "passed" and .summary.passed > 100' out.json
    jq -r '.results[] | "\(.program) \(.name) \(.status)"' out.json | grep -v '^scanbits.device' | sort > results
    [ -e "$scratch/results" ] || cp results "$scratch"
    quietly diff "$scratch/results" results
    echo "ok: $1 runs the example, with $(wc -l < results) results"
}

tar -xzf "$out/$name.tar.gz"
dpkg -x "$out/rtest_$2"_*.deb package
unzip -q "$out/$name-windows-x86_64.zip"
quietly make -C "$name" -j "$(nproc)" CFLAGS=-O0 all windows-example

cd "$scratch/$name/examples/scanbits"
tests=build/test
check 'the tarball' "$scratch/$name/build/rtest"
check 'the package' "$scratch/package/usr/bin/rtest"
check 'the static file' "$out/$name-linux-$(uname -m)"

cd "$scratch/$name-windows-x86_64/examples/scanbits"
tests=Z:$scratch/$name/build/windows/example/native
export WINEPATH=Z:${ctest_exe%/*}
check 'the zip' "$scratch/$name/tests/windows/wine.sh" "$scratch/$name/build/windows" wine ../../rtest.exe
