#!/usr/bin/env bats
# <run results="...">: the cases in the files that a command writes.

load helpers

# junit FILE CASE...: a case is NAME, or !NAME if it fails.
junit() {
    local name
    {
        echo '<testsuite name="pytest">'
        for name in "${@:2}"; do
            echo "<testcase classname='m' name='${name#!}'>"
            [[ $name != '!'* ]] || echo '<failure message="off by one"/>'
            echo '</testcase>'
        done
        echo '</testsuite>'
    } > "$1"
}

# step COMMAND [OTHER [ATTRIBUTES]]
step() {
    testset "<run name='py' results='*_tests.xml' ${3-}>$1</run>" "${2-}"
}

@test "each case of each file is a result" {
    junit a_tests.xml one '!two'
    junit b_tests.xml one
    step 'cp ../*_tests.xml .; exit 2'
    expect_run 1 -t s
    results_are m.one=passed m.two=failed m.one=passed
    json_is '[.results[].run] | unique' '["py"]'
    step 'cp ../b_tests.xml .'
    expect_run 0 -t s
    results_are m.one=passed
}

@test "a simple command's failing case is reported" {
    junit a_tests.xml '!one'
    step 'cp ../a_tests.xml .'
    expect_run 1 -t s
    results_are m.one=failed
}

@test "a stale file does not count, and no file is incomplete" {
    step true
    expect_run 3 -t s
    junit build/a_tests.xml one
    expect_run 3 -t s
    results_are py=not_run
    message_has py "a_tests.xml was there before it started"
}

@test "a damaged file is incomplete, and one without tests is empty" {
    echo '<testsuite><testcase name="a"/>' > a_tests.xml
    step 'cp ../a_tests.xml .'
    expect_run 3 -t s
    says a_tests.xml
    junit a_tests.xml
    expect_run 4 -t s
    expect_run 0 -t s --allow-empty
}

@test "an exit status that no failed case explains fails" {
    junit a_tests.xml one
    step 'cp ../a_tests.xml .; exit 1'
    expect_run 1 -t s
    results_are m.one=passed py=failed
}

@test "a known failure excuses its case and status 1, but no other status" {
    junit a_tests.xml one '!two'
    local known='<known-failure reason="bug" message="off by">*.two</known-failure>'
    step 'cp ../a_tests.xml .; exit 1' "$known"
    expect_run 0 -t s
    results_are m.one=passed m.two=known_failure
    never_says "cannot apply"
    step 'cp ../a_tests.xml .; exit 2' "$known"
    expect_run 1 -t s
}

@test "the default failure-regex gives way to the results, but a sanitizer's report does not" {
    junit a_tests.xml one
    step 'cp ../a_tests.xml .; echo 1 xfailed'
    expect_run 0 -t s
    step 'cp ../a_tests.xml .; echo a.c:3:9: runtime error: overflow'
    expect_run 1 -t s
    tool undefined 'cp ../a_tests.xml .; echo a.c:3:9: runtime error: overflow'
    step 'undefined || true'
    expect_run 1 -t s
    says 'a sanitizer reported'
}
