#!/usr/bin/env bats
# Whose a sanitizer's report is, in a script that calls rtest.

load helpers
load case_helpers

# script_gives STATUS TEXT [OPTION...]: so it does as a run of its own, and as a ctest test in both modes.
script_gives() {
    local wanted=$1 mode
    echo "the script: $2"
    tool script "cd $PWD; $2"
    shift 2
    expect_run "$wanted" "$@" -- script
    rm -f build/CTestTestfile.cmake
    ctest_file 'add_test(t script)'
    for mode in --color=never -j2; do
        expect_run "$wanted" "$mode" "$@" -- ctest --test-dir build
    done
}

# In the set `s`, a known failure covers the report.
build_faults() {
    cc -g -pthread -fsanitize=undefined -o build/faults "$ROOT/tests/fixtures/faults.c"
    mkdir build/inner
    echo "add_test(ub $PWD/build/faults overflow)" > build/inner/CTestTestfile.cmake
    testset '<run>ctest -V --test-dir inner</run>' '<known-failure message="overflow">ub</known-failure>'
}

@test "a report from beside an inner rtest fails the script" {
    build_faults
    script_gives 1 'rtest -- true; build/faults overflow'
    message_has t 'signed integer overflow'
    script_gives 1 'build/faults overflow; rtest -- true'
    script_gives 1 'rtest -t s | head -n 2; build/faults overflow'
    script_gives 1 'rtest -t s; build/faults overflow'
    results_are ub=known_failure t=failed
}

@test "a report that an inner rtest accepts does not fail the script" {
    build_faults
    script_gives 0 'rtest --framework none -- build/faults overflow'
    script_gives 0 'rtest -t s'
    results_are ub=known_failure
    script_gives 0 'rtest -t s -v --color=always > kept; tail -n 20 kept'
    script_gives 0 'rtest -- sh -c "rtest -t s"'
}

@test "a report that an inner rtest fails is one failure" {
    build_faults
    script_gives 1 'rtest -- build/faults overflow'
    results_are faults=failed
    expect_run 1 -- script
    results_are faults=failed
}

@test "a report in a log counts unless an inner rtest has read that log" {
    build_faults
    export UBSAN_OPTIONS=log_path=$PWD/ubsan
    script_gives 0 'rtest -t s'
    script_gives 0 'rtest -t s -j2'
    script_gives 1 'rtest -- true; build/faults overflow'
    message_has t "$PWD/ubsan."
    script_gives 1 'rtest -t s; build/faults overflow'
}

@test "a case's report counts although an inner rtest has a case of that name" {
    program clean A.Racy
    program racy 'A.Racy | print WARNING: ThreadSanitizer: data race'
    testset '<run>./racy</run>' '<known-failure message="data race">A.Racy</known-failure>'
    script_gives 0 'rtest -t s'
    script_gives 1 'rtest -- build/clean; build/racy'
}

@test "a checker's report about the inner rtest itself counts" {
    tool compute-sanitizer '"$@"; echo "========= ERROR SUMMARY: 9 errors"'
    expect_run 1 -- compute-sanitizer rtest -- true
    cc -g -pthread -o build/faults "$ROOT/tests/fixtures/faults.c"
    script_gives 0 'rtest --framework none -- valgrind build/faults overrun'
    script_gives 1 'rtest -- valgrind build/faults none; valgrind build/faults overrun'
}

@test "a test whose inner results are left out answers for their reports" {
    build_faults
    tool script "cd $PWD; rtest -- build/faults overflow"
    ctest_file 'add_test(t script)'
    local mode
    for mode in --color=never -j2; do
        testset '<run>ctest</run>' '<known-failure>t</known-failure>'
        expect_run 1 "$mode" -t s
        testset '<run>ctest</run>' '<known-failure message="overflow">t</known-failure>'
        expect_run 0 "$mode" -t s
    done
}
