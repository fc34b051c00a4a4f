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
