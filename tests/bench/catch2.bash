# shellcheck disable=SC2034 # run.sh reads $runs
# Workloads of Catch2 programs. Each bench_ function starts in an empty directory.

# catch2_program NAME COUNT: build/NAME, with instant cases that are named as those of templates are.
catch2_program() {
    cp "$CATCH2_PUPPET" "build/$1"
    awk -v program="$1" -v count="$2" 'BEGIN {
        for (i = 0; i < count; i++)
            printf "%s algorithm %d works with operation %d - type<%d>\n", program, i / 250, i / 10 % 25, i % 10
    }' > "build/$1.cases"
}

bench_catch2_tiny() {
    local i baseline
    for i in {1..10}; do
        catch2_program "p$i" 500
        awk -v path="$PWD/build/p$i" -v directory="$PWD/build" '{
            printf "add_test([==[%s]==] %s [==[%s]==])\n", $0, path, $0
            printf "set_tests_properties([==[%s]==] PROPERTIES WORKING_DIRECTORY %s SKIP_RETURN_CODE 4)\n", $0, directory
        }' "build/p$i.cases" >> build/CTestTestfile.cmake
    done
    testset ctest
    baseline=$(runs=1 seconds 'ctest --test-dir build -j2')
    speedup 'Catch2, discovered tests' "$baseline" "$(first_run 'rtest -t s -j2')" 15
}

# As in CUB: each program's main takes longer than its cases, and a CMake script starts it.
bench_startup() {
    local i baseline
    # shellcheck disable=SC2016 # CMake expands it
    printf '%s\n' 'if(TEST MATCHES debug)' 'message(FATAL_ERROR skipped)' 'endif()' \
        'execute_process(COMMAND ${TEST} ${ARGS} COMMAND_ERROR_IS_FATAL ANY)' > build/run.cmake
    for i in {1..24}; do
        cp "$CATCH2_PUPPET" "build/p$i"
        printf '%s\n' '@main | sleep 300' {a,b}' | tags [small-mem] | sleep 50' > "build/p$i.cases"
        echo "add_test(p$i cmake -DTEST=$PWD/build/p$i -DARGS=[small-mem] -P run.cmake)" >> build/CTestTestfile.cmake
    done
    testset ctest
    baseline=$(runs=1 seconds 'ctest --test-dir build')
    slowdown 'start-up, as written' "$baseline" "$(runs=1 first_run 'rtest -t s')" 1.05
    baseline=$(seconds 'ctest --test-dir build -j4')
    slowdown 'start-up, first run' "$baseline" "$(seconds 'rtest -t s -j4' --prepare 'rm -rf .rtest build/Testing')" 1.25
    slowdown 'start-up, with history' "$baseline" "$(seconds 'rtest -t s -j4')" 1.05
}

bench_catch2_half() {
    local baseline
    catch2_program p 20000
    awk 'BEGIN { srand(1) } rand() < 0.5 { printf "\"%s\"\n", $0 }' build/p.cases > half.skip
    testset p
    sed -i 's|</testset>|<exclude file="half.skip"/>&|' rtest.xml
    baseline=$(seconds build/p)
    slowdown 'Catch2, a random half against all' "$baseline" "$(first_run 'rtest -t s')" 20
}
