#!/usr/bin/env bats
# A report of an earlier call never stands for a new one.

load helpers

REPORTS=(--json r.json --junit r.xml --markdown r.md --html r.html)

green_run() {
    program p A.One
    testset '<run>./p</run>'
    expect_exit 0 rtest -t s "${REPORTS[@]}" --results r.jsonl -o r.log
}

reports_left() {
    same "$(find . -maxdepth 1 -name 'r.*' -size +0 | sort | xargs)" "$1" 'what is left'
}

@test "the reports are gone after a call that fails early, in whatever way" {
    local fault
    for fault in --no-such-option stray '--color never-ever' '-t absent' '-f absent.xml' '-j x' '--history absent'; do
        green_run
        # shellcheck disable=SC2086 # several words
        expect_exit 2 rtest run $fault -t s "${REPORTS[@]}" --results r.jsonl -o r.log
        reports_left ''
    done
    green_run
    expect_exit 0 rtest run --help "${REPORTS[@]}"
    expect_exit 0 rtest plan -t s -o r.log
    expect_exit 2 rtest report --state-dir absent "${REPORTS[@]}"
    reports_left './r.jsonl ./r.log'
}

@test "the reports are gone before the first test starts, also those that the command asks for" {
    green_run
    mv r.xml target.xml && ln -s target.xml r.xml
    touch build/own.xml
    program p 'A.One | shell test ! -e own.xml -a ! -e ../r.json -a ! -e ../r.md -a ! -e ../r.html -a ! -s ../r.xml'
    testset '<run>./p --gtest_output=xml:own.xml</run>'
    expect_exit 0 rtest -t s "${REPORTS[@]}"
    [ -L r.xml ] && [ -s target.xml ] && [ -s build/own.xml ]
}

@test "a call that fails early removes no history and no part of a testset" {
    green_run
    expect_exit 2 rtest -t absent --history . --results r.jsonl
    echo A.One > r.skip
    echo '<testset><exclude file="r.skip"/>' > rtest.xml
    expect_exit 2 rtest -t s --json r.skip --junit r.xml --html r.html
    says 'part of the testset'
    reports_left './r.json ./r.jsonl ./r.log ./r.md ./r.skip'
}

@test "a dash is refused where it cannot mean standard output" {
    local option
    for option in --results -o --state-dir; do
        expect_exit 2 rtest "$option" - -- true
        says 'cannot write to standard output'
    done
    [ ! -e - ]
}
