# shellcheck disable=SC2034 # run.sh reads $runs
# Workloads that run tests. Each bench_ function starts in an empty directory.

bench_overhead() {
    local runs=200 baseline own
    testset true
    echo 'add_test(trivial /bin/true)' > build/CTestTestfile.cmake
    baseline=$(seconds 'ctest --test-dir build' --shell=none --warmup 12)
    own=$(seconds 'rtest -t s' --shell=none --warmup 12)
    slowdown 'overhead' "$baseline" "$own" 1
}

bench_output() {
    local runs=10 baseline own
    awk 'BEGIN { for (i = 0; i < 2000000; i++) printf "[       OK ] DeviceScanTests/%d.InclusiveScan (%d ms)\n", i, i % 97 }' > build/lines
    baseline=$(seconds 'cat build/lines | tee log')
    testset 'cat lines'
    own=$(first_run 'rtest -t s')
    slowdown 'output, default regex' "$baseline" "$own" 2
    testset 'cat lines' 'failure-regex="[1-9]\d* tests failed"'
    own=$(first_run 'rtest -t s')
    slowdown "output, rocPRIM's regex" "$baseline" "$own" 2
    check 'output, memory' '' "$(peak_megabytes rtest -t s)" '<=' 32 MB
}

# A program's 200 ms are spent in main, so a listing pays them too.
bench_skewed() {
    local i baseline
    for i in {1..8}; do
        { echo '@main | sleep 200' && cases "P$i" $((i == 5 ? 200 : 20)) 'sleep 50'; } | ctest_program "p$i"
    done
    testset ctest
    baseline=$(runs=1 seconds 'ctest --test-dir build -j8')
    speedup 'skewed, first run' "$baseline" "$(first_run 'rtest -t s -j8')" 3
    speedup 'skewed, with history' "$baseline" "$(seconds 'rtest -t s -j8')" 3.4
}

# Each pattern drops one case, so nearly all still run.
bench_smoke() {
    local i filter baseline
    for i in {1..8}; do cases "P$i" 5000 | ctest_program "p$i"; done
    filter=$(cat build/*.cases | awk 'NR % 55 == 0 && count++ < 720 { printf "%s*%s*", (count > 1 ? ":" : ""), $0 }')
    testset "env GTEST_FILTER=-'$filter' ctest"
    baseline=$(GTEST_FILTER=-$filter seconds 'ctest --test-dir build -j2')
    speedup 'smoke, first run' "$baseline" "$(first_run 'rtest -t s -j2')" 2.5
    speedup 'smoke, with history' "$baseline" "$(seconds 'rtest -t s -j2')" 2.5
}

bench_tiny() {
    local i baseline
    for i in {1..20}; do
        cases "P$i" 500 | program "p$i"
        awk -v path="$PWD/build/p$i" -v directory="$PWD/build" '{
            printf "add_test([=[%s]=] %s [==[--gtest_filter=%s]==] --gtest_also_run_disabled_tests)\n", $0, path, $0
            printf "set_tests_properties([=[%s]=] PROPERTIES WORKING_DIRECTORY %s SKIP_REGULAR_EXPRESSION [==[\\[  SKIPPED \\]]==])\n", $0, directory
        }' "build/p$i.cases" > "build/p${i}_tests.cmake"
        echo "include(\"$PWD/build/p${i}_tests.cmake\")" >> build/CTestTestfile.cmake
    done
    testset ctest
    baseline=$(runs=1 seconds 'ctest --test-dir build -j2')
    speedup 'tiny, first run' "$baseline" "$(first_run 'rtest -t s -j2')" 20
    speedup 'tiny, with history' "$baseline" "$(seconds 'rtest -t s -j2')" 20
}

bench_queued() {
    local baseline
    { echo "@first | lock $PWD/gpu 200" && cases P 120 'sleep 12'; } | program p
    testset p
    baseline=$(seconds build/p)
    slowdown 'queued start-up, first run' "$baseline" "$(first_run 'rtest -t s -j8')" 1.2
    slowdown 'queued start-up, with history' "$baseline" "$(seconds 'rtest -t s -j8')" 0.75
}

# A real driver shares its time among start-ups, so that they all finish late together.
bench_shared() {
    local baseline
    { echo "@first$(printf " | lock $PWD/gpu 10 | sleep 0.1%.0s" {1..20})" && cases P 120 'sleep 12'; } | program p
    testset p
    baseline=$(seconds build/p)
    slowdown 'shared start-up, first run' "$baseline" "$(first_run 'rtest -t s -j8')" 1.2
    slowdown 'shared start-up, with history' "$baseline" "$(seconds 'rtest -t s -j8')" 0.75
}

bench_overlap() {
    { echo '@main | sleep 100' && cases P 3 'sleep 30'; } | program p
    echo "<testset><test sets='s'>$(seq -f '<run name="r%g">p</run>' 40)</test></testset>" > rtest.xml
    speedup '40 runs that overlap' "$(runs=1 first_run 'rtest -t s -j8')" "$(first_run 'rtest -t s -j8 --overlap-runs')" 5
}

bench_large() {
    local i baseline
    testset ctest
    for i in {1..20}; do cases "P$i" 5000 | ctest_program "p$i"; done
    baseline=$(first_run 'rtest -t s -j2')
    for i in {21..200}; do cases "P$i" 5000 | ctest_program "p$i"; done
    slowdown 'large, 200 programs against 20' "$baseline" "$(runs=1 first_run 'rtest -t s -j2')" 12
    check 'large, memory with history' '' "$(peak_megabytes rtest -t s -j2)" '<=' 400 MB
}
