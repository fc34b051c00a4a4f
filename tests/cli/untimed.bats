#!/usr/bin/env bats
# A time that nothing measured is absent, and nothing takes it for 0.

load helpers
load case_helpers
load selection_helpers

# with_times JOURNAL NAME=SECONDS...: a copy of the journal `real`. A case that is not named has no time.
with_times() {
    jq -c --args '($ARGS.positional | map(split("=") | {(.[0]): (.[1] | tonumber)}) | add // {}) as $times
        | if .status and .name then (if $times[.name] then .seconds = $times[.name] else del(.seconds) end) else . end' \
        "${@:2}" < real > "$1"
}

timed_are() {
    json_is '[.results[] | select(has("seconds")) | .name] | join(" ")' "$1"
}

@test "a log or a JUnit file without times gives results without, in JSON and in JUnit" {
    program p A.Passes 'A.Fails | fail no'
    build/p --gtest_print_time=0 > bare.log || true
    expect_exit 1 rtest report bare.log --json out.json
    timed_are ''
    echo '<testsuite name="s"><testcase name="bare"/><testcase name="instant" time="0"/></testsuite>' > in.xml
    rtest report in.xml --json out.json --junit out.xml
    timed_are instant
    same "$(xmllint --xpath '//testcase[@time]/@name' out.xml | xargs)" name=instant
}

@test "a failure outside the cases has no time" {
    program p A.a '@atexit | exit 3'
    expect_run 1 -- build/p
    timed_are A.a
}

@test "an imported attempt has no time" {
    echo '<testsuite name="s"><testcase name="a" time="1"><flakyFailure message="no"/></testcase></testsuite>' > in.xml
    rtest report in.xml --json out.json
    json_is '.results[0] | [., .attempts[] | has("seconds")]' '[true,false]'
}

@test "a baseline and the history compare only measured times" {
    program p A.a A.b
    rtest --results real -- build/p
    with_times before A.b=1
    with_times after A.a=5 A.b=5
    rtest report after --baseline before --json out.json
    json_is '[.baseline.slower[].name]' '["A.b"]'
    rtest history --history after --history before --json out.json
    json_is '[.slower[].name]' '["A.b"]'
    rtest history --history before A.a --json out.json
    json_is '.cases[0] | [., .results[] | has("seconds")]' '[false,false]'
}

@test "after a run without times, history has those of the run before, and the new failure" {
    program p A.a A.b
    one_run ./p
    rtest -t s --results real
    local journals=(.rtest/runs/*/journal.jsonl)
    with_times "${journals[0]}" A.a=1 A.b=5
    program p 'A.a | fail' A.b
    expect_exit 1 rtest -t s --results real
    journals=(.rtest/runs/*/journal.jsonl)
    with_times "${journals[1]}"
    expect_exit 0 rtest smoke -t s --budget 2
    says A.b
    says '1 of 1 cases that failed'
}

@test "smoke drops no case of a program whose cases have no times" {
    ctest_program timed A.Quick A.Slow
    FRAMEWORK=catch2 ctest_program whole B.One B.Two
    rtest --results real -- ctest --test-dir build
    with_times history A.Quick=1 A.Slow=9 whole=0.5
    same "$(rtest smoke --budget 2 --history history -- ctest --test-dir build)" A.Slow
}
