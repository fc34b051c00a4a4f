# Workloads that divide tests among shards. Durations are written into a journal, not slept.

# timed_suite PROGRAMS CASES START: programs with seeded Pareto durations, in build/durations as
# "program<TAB>case<TAB>seconds" and in the journal history.jsonl. A process takes START seconds.
timed_suite() {
    local i
    for ((i = 1; i <= $1; i++)); do
        cases "P$i" "$2" | ctest_program "p$i"
        sed "s/^/p$i\t/" "build/p$i.cases"
    done | awk -v seed=6 '{
        seed = seed * 16807 % 2147483647
        printf "%s\t%.3f\n", $0, 0.05 / (seed / 2147483647 + 0.0001) ^ 0.9
    }' > build/durations
    awk -v start="$3" 'BEGIN { print "{\"version\":1,\"type\":\"rtest-journal\"}" }
        !seen[$1]++ { printf "{\"type\":\"start-cost\",\"program\":\"%s\",\"total\":%s}\n", $1, start }
        { printf "{\"type\":\"result\",\"run_index\":0,\"program_index\":%d,\"index\":%d,\"run\":\"all\",", substr($1, 2) - 1, seen[$1] - 1
          printf "\"program\":\"%s\",\"name\":\"%s\",\"status\":\"passed\",\"seconds\":%s}\n", $1, $2, $3 }
    ' build/durations > history.jsonl
    testset ctest
}

# cost_of START: the seconds that the "program<TAB>case" lines on standard input take.
cost_of() {
    awk -v start="$1" 'NR == FNR { seconds[$1, $2] = $3; next }
        { sum += seconds[$1, $2] + (seen[$1]++ ? 0 : start) } END { printf "%.1f\n", sum }' build/durations -
}

# A listing ignores GoogleTest's shard variables, so this has to run the programs.
gtest_shard() {
    rm -f trace
    PUPPET_TRACE=$PWD/trace GTEST_SHARD_INDEX=$(($1 - 1)) GTEST_TOTAL_SHARDS=8 ctest --test-dir build > /dev/null
    cat trace
}

rtest_shard() {
    rtest list -t s --shard "$1/8" --history history.jsonl
}

# longest_shard FUNCTION START
longest_shard() {
    local k
    for k in {1..8}; do "$1" "$k" | cost_of "$2"; done | sort -n | tail -n 1
}

bench_balance() {
    local start=2 ideal own baseline
    timed_suite 10 1000 $start
    ideal=$(jq -n "$(cost_of $start < build/durations) / 8")
    own=$(longest_shard rtest_shard $start)
    baseline=$(longest_shard gtest_shard $start)
    slowdown 'longest of 8 shards, to the ideal' "$ideal" "$own" 1.05
    speedup "the same, to GoogleTest's split" "$baseline" "$own" 1
}

# added_by LABEL BASELINE_SECONDS OPTIONS
added_by() {
    local own
    own=$(seconds "rtest list -t s -j2 $3")
    check "$1" "$(printf '%.3f s against %.3f s' "$own" "$2")" "$(jq -n "$own - $2")" '<=' 2 's more'
}

# The baseline lists the same cases, and prints as few of them as a shard has.
bench_split() {
    local baseline
    timed_suite 20 50000 0.2
    baseline=$(seconds "rtest list -t s -j2 --filter 'DeviceP1Algorithm?Tests/?.Operation?Keys'")
    added_by '1,000 shards, no history' "$baseline" '--shard 500/1000'
    rtest history --history history.jsonl --export times.jsonl
    added_by '1,000 shards, with history' "$baseline" '--shard 500/1000 --history times.jsonl'
}
