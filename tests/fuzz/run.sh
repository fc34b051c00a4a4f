#!/usr/bin/env bash
# Usage: run.sh BUILD SECONDS|brief TARGET...
# Runs the fuzzers one after the other, and stops at the first finding. Once that is fixed, its
# input belongs in tests/fuzz/corpus/TARGET/, under a name that says what it shows.
set -euo pipefail

build=$1 length=$2
shift 2

# A fuzzer that aborts leaves its files behind.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR UBSAN_OPTIONS=print_stacktrace=1

for target in "$@"; do
    if [ "$length" = brief ]; then
        # Comparisons would bring addresses and temporary names into the mutations.
        grown=$TMPDIR/$target
        options=(-seed=1 -runs=2000 -reload=0 -use_cmp=0 -use_memmem=0)
    else
        grown=$build/corpus/$target
        options=(-max_total_time="$length")
    fi
    mkdir -p "$grown"
    log=$build/$target.log
    if ! "$build/fuzz_$target" "${options[@]}" -max_len=4096 -timeout=60 \
        -artifact_prefix="$build/$target-" "$grown" "$(dirname "$0")/corpus/$target" 2> "$log"; then
        grep -av '^#[0-9]' "$log" | tail -n 100 >&2
        echo "$target: failed; $build/fuzz_$target FILE repeats one input" >&2
        exit 1
    fi
    echo "$target: $(tail -n 1 "$log")"
done
