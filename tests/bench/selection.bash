# Reading a long filter: lint and tidy, beside plan, which only expands it.

# 720 exclusions in 41 KB, a quarter of them covered by others.
generated_filter() {
    awk 'BEGIN {
        for (i = 0; i < 720; i++)
            printf "%s*RocprimDeviceAlgorithm%dTestsIntegral/%d.Operation%d%s*", (i ? ":" : ""),
                i / 80, i / 4 % 20, i % 4 % 3, (i % 4 == 3 ? "KeysByValue" : "Keys")
    }'
}

bench_selection() {
    local file=$BENCH/../../../shared/testsets/rocPRIM-e5103bef.xml set=smoke command baseline time
    if [ ! -e "$file" ]; then
        echo "rocPRIM's testset is absent, so this is a generated one of its size"
        testset "env GTEST_FILTER=-'$(generated_filter)' ctest"
        file=rtest.xml set=s
    fi
    baseline=$(runs=10 seconds "rtest plan -f '$file' -t $set" --shell none)
    for command in 'lint --no-build' "tidy -t $set"; do
        time=$(runs=10 seconds "rtest $command -f '$file'" --shell none)
        check "${command%% *}, 720 patterns" "$(printf '%.1f times plan' "$(jq -n "$time / $baseline")")" \
            "$(jq -n "$time * 1000")" '<=' 100 ms
    done
}

# 100,000 cases: four tests with six axes, and times of 1 to 100 ms. `list` gets the same cases, and reads the same history.
bench_pairs() {
    awk 'BEGIN {
        for (i = 0; i < 100000; i++)
            printf "All/Gemm.Test%d/t%d_m%d_n%d_k%d_a%d_b%d\n", i % 4, i / 4 % 10, i / 40 % 10, i / 400 % 5,
                i / 2000 % 5, i / 10000 % 5, i / 50000
    }' | program p
    testset p
    rtest -t s -j2 --results instant.jsonl > /dev/null
    jq -c 'if .type == "result" then .seconds = (.index * 7919 % 100 + 1) / 1000 else . end' instant.jsonl > history.jsonl
    rtest list -t s --excluded --json cases.json
    local options='-t s --cases cases.json --history history.jsonl' budget baseline
    baseline=$(seconds "rtest list $options")
    for budget in 2s 30m; do
        slowdown "smoke of 100,000 cases, for $budget" "$baseline" "$(seconds "rtest smoke $options --budget $budget")" 20
    done
}
