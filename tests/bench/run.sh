#!/usr/bin/env bash
# Measures rtest beside a baseline in the same run: run.sh [WORKLOAD...]. docs/performance.md has the
# method. Exits 1 if a target is missed.
# shellcheck disable=SC2317 # the workloads call the helpers
set -euo pipefail

BENCH=$(cd "$(dirname "$0")" && pwd)
: "${RTEST:=$BENCH/../../build/rtest}" "${PUPPET:=$BENCH/../../build/puppet}" "${RUNS:=3}"
: "${CATCH2_PUPPET:=$BENCH/../../build/catch2-puppet}"
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
mkdir "$WORK/bin"
ln -s "$RTEST" "$WORK/bin/rtest"
cp "$PUPPET" "$WORK/puppet"
PATH=$WORK/bin:$PATH
unset GITHUB_ACTIONS
missed=0

# seconds COMMAND [OPTION...]: the median wall time, by hyperfine.
seconds() {
    hyperfine --style none --runs "${runs:-$RUNS}" --export-json "$WORK/times.json" "${@:2}" "$1" \
        2> "$WORK/errors" || { cat "$WORK/errors" >&2 && return 1; }
    jq '.results[0].median' "$WORK/times.json"
}

first_run() {
    seconds "$1" --prepare 'rm -rf .rtest'
}

# peak_megabytes COMMAND...: of the command, or of its largest child.
peak_megabytes() {
    /usr/bin/time -f %M -o "$WORK/memory" "$@" > /dev/null || true
    echo $(($(tail -n 1 "$WORK/memory") / 1024))
}

# own_usage COMMAND...: the processor seconds and the peak kilobytes of the command itself, without its
# children, as medians. Its parent never collects it, so that its counters outlast it.
own_usage() {
    local i pid parent peak line
    for ((i = 0; i < RUNS; i++)); do
        rm -rf .rtest "$WORK/pid"
        sh -c '"$@" > /dev/null & echo $! > "$0"; exec sleep 3600' "$WORK/pid" "$@" &
        parent=$!
        until [ -s "$WORK/pid" ]; do sleep 0.01; done
        pid=$(< "$WORK/pid")
        peak=0
        while line=$(grep VmHWM "/proc/$pid/status"); do peak=${line//[^0-9]/} && sleep 0.02; done
        awk -v peak="$peak" '{ print $1 / 1e9, peak }' "/proc/$pid/schedstat"
        kill "$parent"
        wait "$parent" || true
    done | jq -Rrn '[inputs | split(" ") | map(tonumber)] | transpose | map(sort | .[length / 2 | floor]) | join(" ")'
}

# check LABEL DETAIL VALUE '<='|'>=' TARGET UNIT
check() {
    local verdict=ok
    awk "BEGIN { exit !($3 $4 $5) }" || { verdict=MISSED && missed=1; }
    printf '%-34s %-26s %7.2f %s (target %s %s) %s\n' "$1" "$2" "$3" "$6" "$4" "$5" "$verdict"
}

# speedup and slowdown: LABEL BASELINE_SECONDS RTEST_SECONDS TARGET
speedup() {
    check "$1" "$(printf '%.3f s against %.3f s' "$3" "$2")" "$(jq -n "$2 / $3")" '>=' "$4" 'times as fast'
}

slowdown() {
    check "$1" "$(printf '%.3f s against %.3f s' "$3" "$2")" "$(jq -n "$3 / $2")" '<=' "$4" 'times the time'
}

# program NAME: build/NAME, a GoogleTest program whose script is standard input.
program() {
    ln "$WORK/puppet" "build/$1"
    cat > "build/$1.cases"
}

ctest_program() {
    program "$1"
    echo "add_test($1 \"$PWD/build/$1\")" >> build/CTestTestfile.cmake
}

# cases PROGRAM COUNT [ACTION]: typed suites of 10 types and 25 tests.
cases() {
    awk -v program="$1" -v count="$2" -v action="${3:+ | $3}" 'BEGIN {
        for (i = 0; i < count; i++)
            printf "Device%sAlgorithm%dTests/%d.Operation%dKeys%s\n", program, i / 250, i / 25 % 10, i % 25, action
    }'
}

testset() {
    printf '<testset %s><test sets="s"><run name="all">%s</run></test></testset>\n' "${2-}" "$1" > rtest.xml
}

# shellcheck source=tests/bench/running.bash
source "$BENCH/running.bash"
# shellcheck source=tests/bench/catch2.bash
source "$BENCH/catch2.bash"
# shellcheck source=tests/bench/heavy_tails.bash
source "$BENCH/heavy_tails.bash"
# shellcheck source=tests/bench/growth.bash
source "$BENCH/growth.bash"
# shellcheck source=tests/bench/page.bash
source "$BENCH/page.bash"
# shellcheck source=tests/bench/selection.bash
source "$BENCH/selection.bash"
# shellcheck source=tests/bench/reports.bash
source "$BENCH/reports.bash"
# shellcheck source=tests/bench/reuse.bash
source "$BENCH/reuse.bash"
# shellcheck source=tests/bench/shards.bash
source "$BENCH/shards.bash"

[ $# -gt 0 ] || mapfile -t all < <(compgen -A function bench_ | sed 's/^bench_//')
for workload in "${@:-${all[@]}}"; do
    mkdir -p "$WORK/$workload/build"
    cd "$WORK/$workload"
    "bench_$workload"
    rm -rf "${WORK:?}/$workload"
done
exit "$missed"
