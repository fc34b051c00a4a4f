# --reuse, on 100 programs that each start in 20 ms and have 20 cases of 20 ms.

bench_reuse() {
    # hyperfine gives this variable another value each time.
    local i baseline reusing='env -u HYPERFINE_RANDOMIZED_ENVIRONMENT_OFFSET -u HYPERFINE_ITERATION rtest -t s -j8 --reuse'
    for i in {1..100}; do
        { echo '@main | sleep 20' && cases "P$i" 20 'sleep 20'; } | ctest_program "p$i"
        cp --remove-destination "$WORK/puppet" "build/p$i" # so that each has to be read
    done
    testset ctest
    baseline=$(seconds 'rtest -t s -j8' --warmup 1)
    slowdown 'reuse, empty store' "$baseline" "$(seconds "$reusing" --prepare 'rm -rf .rtest/reuse')" 1.05
    speedup 'reuse, nothing changed' "$baseline" "$(seconds "$reusing")" 20
    rtest -t s -j8 --reuse > /dev/null
    echo P7.New >> build/p7.cases
    rtest -t s -j8 --reuse --json out.json > /dev/null
    check 'reuse, one file changed' '' "$(jq '[.results[] | select(.reused | not) | .program] | unique | length' out.json)" '<=' 1 'program runs'
}
