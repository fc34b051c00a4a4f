#!/usr/bin/env bats
# Crashes, hangs and poisoned processes in case mode.
# shellcheck disable=SC2034,SC2154 # roll and pick share variables
# bats file_tags=windows

load helpers
load case_helpers

# scatter SEED FATE...: a program in which about one case in eight meets one of the fates, each
# "ACTION=STATUS". Fills $expected.
scatter() {
    local seed=$1 i
    expected=()
    for ((i = 0; i < 64; i++)); do
        pick "${@:2}"
        roll 8
        [ "$rolled" = 0 ] || picked='succeed=passed'
        echo "S$((i / 10)).c$i | ${picked%=*}"
        expected+=("S$((i / 10)).c$i=${picked#*=}")
    done > script
    program p < script
}

@test "with crashes and exits scattered, every case has its one result" {
    local round
    for round in 1 2 3 4; do
        scatter "$round" segv=crashed abort=crashed 'exit 0=crashed' '_exit 0=crashed' \
            'exit 1=crashed' 'fail no=failed' 'skip why=skipped'
        expect_run 1 -j "$round" -- build/p
        results_are "${expected[@]}"
    done
}

@test "with hangs scattered too" {
    uses_clock
    scatter 5 hang=timeout segv=crashed 'exit 0=crashed'
    grep -q hang script
    expect_run 1 -j16 --case-timeout "$SCALE" -- build/p
    results_are "${expected[@]}"
    says "ran past the --case-timeout of $SCALE"
}

# bats test_tags=posix
@test "a crash in a suite's set-up costs only that suite" {
    program p '@setup B | segv' A.one B.one B.two C.one
    expect_run 1 -j1 -- build/p
    results_are A.one=passed B.one=not_run B.two=not_run C.one=passed p=crashed
    message_has p 'the set-up of B'
}

@test "a crash in a tear-down fails the program, and the rest runs" {
    program p '@teardown A | exit 0' A.one B.one
    expect_run 1 -j1 -- build/p
    results_are A.one=passed B.one=passed p=crashed
}

# bats test_tags=posix
@test "a program that exits before its cases is no pass, and is not started for ever" {
    { echo '@environment | exit 0' && numbered A.c 20; } | program p
    expect_run 1 -j3 -- build/p
    counts_are crashed=1 not_run=20
    { echo '@run | exit 0' && numbered A.c 20; } | program p
    expect_run 4 -j3 -- build/p
    counts_are skipped=20
}

@test "a crashing case with a twin does not cost the cases after it" {
    program p 'A.twin | segv' A.twin A.next B.last
    expect_run 1 -j1 -- build/p
    results_are A.twin=crashed A.twin=not_run A.next=passed B.last=passed
}

@test "one culprit fails, and its victims get one line" {
    { echo A.before && echo 'A.culprit | poison | fail illegal access' && numbered B.c 40; } | program p
    expect_run 1 -j1 -- build/p
    counts_are failed=1 flaky=40 passed=1
    json_is '[.results[].culprit // empty] | unique' '["A.culprit"]'
    same "$(process_count)" 3
    same "$(grep -c 'B\.c' <<< "$output")" 1 "the lines about victims"
}

@test "a culprit that passes is named, and the failure that it caused is printed once" {
    program p 'A.culprit | poison' A.victim{1,2}
    expect_run 1 -j1 -- build/p
    results_are A.culprit=passed A.victim1=failed A.victim2=flaky
    says 'culprit: A.culprit'
    same "$(grep -c '^failed p: A.victim1' <<< "$output")" 1
}

@test "a failure that gets no second try names no culprit" {
    program p 'A.culprit | poison | fail illegal access' A.victim{1,2}
    expect_run 1 -- build/p
    json_is '[.results[].culprit // empty]' '[]'
    says '2 of these failed after other cases'
}

# bats test_tags=posix
@test "several culprits fail, and nothing else" {
    local suite jobs
    for suite in A B C D E; do
        echo "$suite.culprit | poison | fail illegal access" && numbered "$suite.c" 10
    done | program p
    for jobs in 1 4; do
        expect_run 1 -j "$jobs" -- build/p
        json_is '[.results[] | select(.status != "passed" and .status != "flaky") | .name] | join(" ")' \
            "$(echo {A..E}.culprit)"
        json_is .summary.total 55
    done
}
