#!/usr/bin/env bats
# Whose a sanitizer's report is, in a script that calls rtest.
# shellcheck disable=SC2016,SC2030,SC2031 # other programs expand these; each test has its own variables

load helpers
load case_helpers

# script_gives STATUS TEXT: so it does as a run of its own, and as a ctest test in both modes.
script_gives() {
    local wanted=$1 mode
    echo "the script: $2"
    tool script "cd $PWD; $2"
    expect_run "$wanted" -- script
    rm -f build/CTestTestfile.cmake
    ctest_file 'add_test(t script)'
    for mode in --color=never -j2; do
        expect_run "$wanted" "$mode" -- ctest --test-dir build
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

# The script's first start has a report, and its later ones pass.
race_once() {
    program racy 'A.Racy | print WARNING: ThreadSanitizer: data race'
    program clean A.Racy
    tool once "[ -e $PWD/raced ] && exec $PWD/build/clean \"\$@\"; touch $PWD/raced; exec $PWD/build/racy \"\$@\""
}

@test "no outer retry excuses an inner job's report" {
    race_once
    tool script "cd $PWD; rtest -- once"
    tool quiet 'script > /dev/null'
    tool nameless 'script 2> /dev/null'
    local test mode
    for test in script quiet; do
        echo "add_test(t $test)" > build/CTestTestfile.cmake
        for mode in --color=never -j2; do
            rm -f raced
            expect_run 1 "$mode" --retries 1 -- ctest --test-dir build
            says 'data race'
            rm raced
            expect_run 1 "$mode" -- ctest --test-dir build --repeat until-pass:2
            says 'data race'
        done
    done
    echo 'add_test(t nameless)' > build/CTestTestfile.cmake
    rm raced
    expect_run 1 -- ctest --test-dir build --repeat until-pass:2
}

@test "a second call of rtest does not excuse a report" {
    program racy 'A.Racy | print WARNING: ThreadSanitizer: data race'
    testset '<run>./p</run>'
    program p A.Racy
    script_gives 1 'cp build/racy.cases build/p.cases; rtest -t s; echo A.Racy > build/p.cases; rtest -t s --rerun-failed'
    results_are A.Racy=failed A.Racy=passed
}

@test "a report that the inner job excuses stays excused in each of ctest's rounds" {
    build_faults
    tool script "cd $PWD; rtest -t s"
    ctest_file 'add_test(t script)'
    expect_run 0 -- ctest --test-dir build --repeat until-fail:2
}

@test "an outer known failure must describe an inner job's report, or its missing program" {
    program racy 'A.Racy | print WARNING: ThreadSanitizer: data race'
    tool script "cd $PWD; rtest -- build/racy"
    testset '<run>script</run>' '<known-failure>A.Racy</known-failure>'
    expect_run 1 -t s
    json_is '.results[0].sanitizer_report | contains("data race")' true
    testset '<run>script</run>' '<known-failure message="data race">A.Racy</known-failure>'
    expect_run 0 -t s

    ctest_file 'add_test(gone /no/such/program)'
    tool script "cd $PWD; rtest -j1 -- ctest --test-dir build"
    testset '<run>script</run>' '<known-failure>gone</known-failure>'
    expect_run 1 -t s
    json_is '.results[0].outside' true
}

@test "ctest's own report, which has no inner results, counts an inner job's report" {
    build_faults
    tool script "cd $PWD; rtest -- build/faults overflow; true"
    ctest_file 'add_test(t script)'
    expect_run 1 -- ctest --test-dir build --output-junit "$PWD/ctest.xml"
    expect_exit 1 rtest report ctest.xml
    says 'signed integer overflow'
}

@test "no outer retry excuses the report of an inner job that was cut short" {
    # Only the first start has a report. Once its rtest has that, it sends that rtest the signal.
    tool stops '[ -e raced ] && exit
        touch raced
        report="a.c:3:9: runtime error: overflow"
        log=$(echo "$UBSAN_OPTIONS" | tr -d "\"\047" | tr : "\n" | sed -n "s/^log_path=//p" | tail -n 1)
        if [ -n "$log" ]; then
            echo "$report" > "$log.$$"
        else
            echo "$report"
            until grep -q "inner rtest" shown; do sleep 0.05; done
        fi
        kill -s "$SIGNAL" "$(cat pid)"
        exec sleep 20'
    tool inner 'echo $$ > pid; exec rtest -- stops'
    tool script "cd $PWD; rm -f shown; inner > shown || { cat shown; exit 1; }"
    ctest_file 'add_test(t script)'
    local mode wanted
    export SIGNAL UBSAN_OPTIONS
    for SIGNAL in TERM KILL; do
        for UBSAN_OPTIONS in '' "log_path=$PWD/ubsan"; do
            for mode in --color=never -j2; do
                rm -f raced
                # Where only the cut journal and the console are left, the job is incomplete.
                [ "$SIGNAL$UBSAN_OPTIONS" = KILL ] && wanted=3 || wanted=1
                expect_run "$wanted" "$mode" --retries 1 -- ctest --test-dir build
                rm raced
                expect_run 1 "$mode" -- ctest --test-dir build --repeat until-pass:2
            done
        done
    done
}

@test "a report counts in a round of ctest although the script hides the inner job's output" {
    race_once
    tool script "cd $PWD; rtest -- once > /dev/null 2>&1"
    ctest_file 'add_test(t script)'
    expect_run 1 -- ctest --test-dir build --repeat until-pass:2
    says 'data race'
}

@test "an inner job's JSON may quote a report that it has excused" {
    build_faults
    script_gives 0 'rtest -t s --json -'
    script_gives 0 'rtest -t s --json kept.json; cat kept.json'
    script_gives 1 'rtest -t s --json -; build/faults overflow'
    script_gives 1 'rtest --json - -- build/faults overflow; true'
    results_are faults=failed
}

@test "an inner test that may have a report may write it to the outer job's log_path" {
    build_faults
    export UBSAN_OPTIONS=log_path=$PWD/ubsan
    script_gives 0 'rtest --framework none -- build/faults overflow'
    script_gives 1 'rtest --framework none -- build/faults overflow; build/faults overflow'
    testset '<run>! UBSAN_OPTIONS=$UBSAN_OPTIONS:halt_on_error=1 ./faults overflow</run>'
    script_gives 0 'rtest -t s'
    testset '<run>ctest --test-dir inner</run>' '<program name="ub" framework="none"/>'
    script_gives 0 'rtest -t s'
    script_gives 0 'rtest -t s -j2'
    testset '<run framework="none">ctest --test-dir inner</run>'
    script_gives 0 'rtest -t s'
    script_gives 0 'rtest -t s -j2'
}

@test "under ctest -j an inner rtest does not take a neighbour's report away" {
    build_faults
    export UBSAN_OPTIONS=log_path=$PWD/ubsan
    tool waits "touch $PWD/began; until [ -e $PWD/reported ]; do sleep 0.05; done"
    tool script "cd $PWD; rtest --framework none -- waits; touch ended"
    tool neighbour "cd $PWD; until [ -e began ]; do sleep 0.05; done; build/faults overflow; touch reported
        until [ -e ended ]; do sleep 0.05; done"
    ctest_file 'add_test(t script)' 'add_test(n neighbour)'
    expect_run 1 -- ctest --test-dir build -j2
    says 'signed integer overflow'
}
