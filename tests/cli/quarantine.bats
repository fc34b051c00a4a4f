#!/usr/bin/env bats
# Intermittent known failures, and what `rtest history` calls flaky.

load helpers
load case_helpers

QUARANTINE='<known-failure intermittent="true" reason="bug 1">A.a</known-failure>'

# flakiest_are NAME...
flakiest_are() {
    same "$(rtest history --json - | jq -r '[.flakiest[].name] | join(" ")')" "$*" "the flakiest"
}

# either_way ARGUMENT...: a run whose verdict does not matter.
either_way() {
    rtest "$@" > /dev/null || true
}

@test "a case in quarantine may pass or fail, with each framework and however it is started" {
    check() {
        local command action
        ctest_program p A.a A.b
        for command in ./p ctest 'ctest --schedule-random'; do
            testset "<run>$command</run>" "$QUARANTINE"
            program p 'A.a | fail' A.b
            expect_run 0 -t s
            json_is '.results[] | select(.quarantined) | .status' known_failure
            program p A.a A.b
            expect_run 0 -t s
        done
        testset '<run>./p</run>' "$QUARANTINE"
        for action in -j1 -j2; do
            rm "$PUPPET_TRACE"
            expect_run 0 -t s "$action" --fail-on-flaky
            json_is '[.results[] | [.status, .quarantined]]' '[["passed",true],["passed",null]]'
            same "$(attempt_count)" 2 "the number of tries"
        done
    }
    each_framework check
}

@test "quarantine hides no crash and no failure at exit" {
    testset '<run>./p</run>' "$QUARANTINE"
    program p 'A.a | segv' A.b
    expect_run 1 -t s --no-stacks
    results_are A.a=crashed A.b=passed
    program p 'A.a | fail' 'A.b | at-exit 1'
    expect_run 1 -t s
}

@test "an entry covers a missing program, or a failure around a discovered case, only by its message" {
    local command
    ctest_program p B.a
    discovered_program d 'A.a | at-exit 23'
    testset '<run>ctest -R A.a</run>' "$QUARANTINE"
    expect_run 1
    results_are A.a=failed
    testset '<run>ctest -R A.a</run>' '<known-failure intermittent="true" message="status 23">A.a</known-failure>'
    expect_run 0
    rm build/p build/d
    for command in ctest 'ctest --schedule-random'; do
        testset "<run>$command</run>" '<known-failure intermittent="true">p A.a</known-failure>'
        expect_run 1
        results_are p=failed A.a=failed
    done
}

@test "a whole ctest test may be in quarantine, and a case in it may still have to fail" {
    ctest_program p A.a A.b
    shell_test script true
    testset '<run>ctest</run>' '<known-failure intermittent="true">p script</known-failure>'
    expect_run 0 -t s
    testset '<run>ctest</run>' '<known-failure intermittent="true">p</known-failure><known-failure>A.*</known-failure>'"$QUARANTINE"
    expect_run 1 -t s
    results_are A.a=passed A.b=unexpected_pass script=passed
}

@test "history gives the rate of a case in quarantine, and says when it has stopped failing" {
    program p "A.a | every 2 $PWD/count | fail" A.b
    testset '<run>./p</run>' "$QUARANTINE"
    expect_run 0 -t s
    expect_run 0 -t s --repeat 3
    expect_exit 0 rtest history
    says $'Flakiest: none\n'
    says $'In quarantine:\n    failed in 2 of 4  p: A.a'
    never_says stopped
    program p A.a A.b
    expect_run 0 -t s --repeat 9
    expect_exit 0 rtest history A.a
    says 'p: A.a: in quarantine, failed in 2 of 13 (passed the last 9)'
    expect_run 0 -t s
    expect_exit 0 rtest history
    says 'p: A.a (has stopped failing: passed the last 10)'
    rtest history --json out.json
    json_is '.quarantined[] | [.runs, .failures, .passes_in_a_row, .stopped_failing]' '[14,2,10,true]'
    testset '<run>./p</run>'
    expect_run 0 -t s
    expect_exit 0 rtest history
    never_says quarantine
}

@test "a case is flaky only if it passed and failed with the same program, of which a copy is one" {
    local action
    ctest_program p A.a
    for action in pass fail pass; do
        program p "A.a$([ $action = pass ] || echo ' | fail')"
        rm build/p && cp "$PUPPET" build/p && echo $action >> build/p
        either_way -- ctest --test-dir build
    done
    flakiest_are
    echo 'A.a | fail' > build/p.cases
    touch -d yesterday build/p
    either_way --tag arch=other -- ctest --test-dir build
    flakiest_are
    either_way -j2 -- ctest --test-dir build
    flakiest_are A.a
    sed -i 's/"build":"[^"]*",//' .rtest/runs/*/journal.jsonl
    flakiest_are
}

@test "a rebuilt shared library makes another program" {
    local status
    mkdir build/lib
    echo 'int answer(void); int main(void) { return answer(); }' > main.c
    ctest_file "add_test(t \"$PWD/build/t\")" "set_tests_properties(t PROPERTIES ENVIRONMENT LD_LIBRARY_PATH=$PWD/build/lib)"
    for status in 0 1 0; do
        echo "int answer(void) { return $status; }" | cc -shared -fPIC -x c -o build/lib/libanswer.so -
        [ -e build/t ] || cc -o build/t main.c -Lbuild/lib -lanswer
        expect_run "$status" -- ctest --test-dir build
    done
    flakiest_are
}

@test "a changed Python module anywhere in the project makes another program, and what a test writes does not" {
    local status
    mkdir package
    printf '%s\n' 'import os, sys' 'sys.path.append("..")' 'import package.module as m' \
        'sys.exit(m.STATUS or os.path.exists("unlucky"))' > build/check.py
    testset '<run name="py">sleep 0.03; echo $$ > out.log; python3 -B check.py</run>'
    for status in 0 1 0; do
        echo "STATUS = $status" > package/module.py
        expect_run "$status" -t s
    done
    flakiest_are
    touch build/unlucky
    expect_run 1 -t s
    flakiest_are py
}

@test "a script is another program when a tool in its folder has changed" {
    local status
    # shellcheck disable=SC2016 # the script expands it
    printf '%s\n' '#!/bin/sh' 'exec "$(dirname "$0")/tool"' > build/script
    ctest_file "add_test(t \"$PWD/build/script\")"
    for status in 0 1 0; do
        printf '#!/bin/sh\nexit %s\n' "$status" > build/tool
        chmod +x build/{script,tool}
        expect_run "$status" -- ctest --test-dir build
    done
    flakiest_are
}
