#!/usr/bin/env bats
# rtest log and rtest history, on the kept runs.

load helpers

logs() {
    same "$(rtest log "$1")" "$2" "the output of $1"
}

@test "log prints one case's output, also if it passed, however it ran" {
    ctest_program p 'A.a | print first\nsecond' 'A.b | write no line break' 'A.bad | print before | segv' 'A.last | print last'
    discovered_program q 'B.a | print discovered' 'B.b | print other'
    local options
    for options in --color=never --split=none; do
        expect_run 1 "$options" -- ctest --test-dir build
        logs A.a $'first\nsecond'
        logs A.b 'no line break'
        logs A.bad before
        logs 'q: B.a' discovered
    done
    expect_run 1 -- build/p
    logs A.last last
    logs B.b other
    logs 'B.*' $'==> q: B.a (passed) <==\ndiscovered\n==> q: B.b (passed) <==\nother'
    expect_exit 2 rtest log Z.z
}

@test "log has a script's output, and a flaky case's failed attempt" {
    program p "A.flake | print attempt | once $PWD/first | fail at first"
    ctest_file 'add_test(greeting echo hello)'
    testset '<run name="script">echo one; echo two</run><run>./p</run><run>ctest</run>'
    expect_run 0 -t s --retries 1
    logs script $'one\ntwo'
    logs greeting hello
    expect_exit 0 rtest log A.flake
    says 'at first'
    rm build/CTestTestfile.cmake
    discovered_program q 'B.leaks | at-exit 23' '@environment-teardown | print 5 bytes leaked'
    expect_run 1 -- ctest --test-dir build
    expect_exit 0 rtest log B.leaks
    says '5 bytes leaked'
}

@test "log has what Catch2 captured, and says where it cannot tell cases apart" {
    FRAMEWORK=catch2 program p 'one | cout first' 'two | cout second'
    expect_run 0 -- build/p
    logs one first
    FRAMEWORK=doctest program p 'one | print first' 'two | print second'
    expect_run 0 -- build/p
    expect_exit 0 rtest log one
    says 'this is all of its process'
    expect_run 0 --split process -- build/p
    logs one first
}

@test "history ranks the flakiest, the slowest and what got slower, and follows a case" {
    uses_clock
    expect_exit 4 rtest history
    local i
    for i in 1 2 3 4; do
        program p A.first "A.slow | sleep $((150 * SCALE))" "A.flake | every 2 $PWD/count | fail now and then" \
            "A.grows | sleep $((i < 4 ? 1 : 600 * SCALE))"
        rtest --results "$i.jsonl" -- build/p > /dev/null || true
    done
    expect_exit 0 rtest history
    says $'Flakiest:\n    failed in 2 of 4  p: A.flake\nSlowest:'
    rtest history --json out.json
    json_is '[(.flakiest, .slowest[:2], .slower) | map(.name)]' '[["A.flake"],["A.grows","A.slow"],["A.grows"]]'
    expect_exit 0 rtest history flake
    says 'p: A.flake: failed in 2 of 4'
    same "$(tail -n +2 <<< "$output" | awk '{ print $3 }' | xargs)" 'failed passed failed passed'
    says 'now and then'
    rtest history A.flake --history 2.jsonl --history 1.jsonl --json out.json
    json_is '.cases[0].results | map(.status)' '["failed","passed"]'
    rtest history --export times.jsonl
    expect_exit 0 rtest history --history times.jsonl A.slow
    says '(only its time)'
    expect_exit 4 rtest history Z.z
}
