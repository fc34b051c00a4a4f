#!/usr/bin/env bats
# rtest selects what GoogleTest selects.
# shellcheck disable=SC2034,SC2154 # roll and pick share variables
# bats file_tags=windows

load helpers
load case_helpers

# Sets $filter.
random_filter() {
    local length
    filter=
    roll 7
    for ((length = rolled + 1; length > 0; length--)); do
        pick '*' '*' '*' '*a*' '*.b' 'A.*' '?' : : - A. AB a b /0 'DISABLED_*' A.a-b A.twin
        filter+=$picked
    done
}

# bats test_tags=posix
@test "random filters select what GoogleTest selects" {
    program p {A,AB,T/0,I/A,DISABLED_A}.{a,b,ab,a/0,DISABLED_a} A.{twin,twin,a-b,a+b,'a b','é'}
    local seed=1 round wanted selecting=0
    for ((round = 0; round < 50; round++)); do
        random_filter
        : > "$PUPPET_TRACE"
        build/p "--gtest_filter=$filter" > /dev/null
        wanted=$(started_cases)
        selecting=$((selecting + (${#wanted} > 0)))
        : > "$PUPPET_TRACE"
        case $((round % 3)) in
        0) rtest --allow-empty -j3 -- build/p "--gtest_filter=$filter" ;;
        1) GTEST_FILTER=$filter rtest --allow-empty -j1 -- build/p ;;
        2) rtest --allow-empty -j2 "--filter=$filter" -- build/p ;;
        esac > log
        same "$(started_cases)" "$wanted" "the selection by '$filter'"
    done
    at_most 15 "$selecting" "the filters that select something"
}

@test "a doubled colon in --filter leaves out no case unnoticed" {
    program p A.a B.b C.c 'D.d::e'
    expect_run 0 --filter 'A.*::B.*:C.*:*::e' -- build/p
    results_are C.c=passed 'D.d::e=passed'
    says "'A.*::B.*' in --filter matches no case"
    never_says "'*::e'"
}

# bats test_tags=posix
@test "odd and repeated names each have one result, however they are split" {
    local names=(A.{a-b,a:b,'a*b','a?b',a+b,'a b',a.b,twin,twin,'<&>"','%41=&',é} -.- 'B:C.d')
    program p "${names[@]}"
    local split
    for split in none case process; do
        expect_run 0 -j4 --split "$split" -- build/p
        results_are "${names[@]/%/=passed}"
        never_says 'ran whole'
    done
}

@test "a failure is not pinned on a name that looks like it" {
    program p A.a-b 'A.a:b | fail no' 'A.a*b' 'A.a+b | segv'
    expect_run 1 -j2 --split process -- build/p
    json_is '[.results[] | select(.name != "p") | .status]' '["passed","failed","passed","crashed"]'
}

@test "the last filter wins, and --filter narrows it" {
    program p {A,B}.{one,two}
    echo '--gtest_filter=B.*' > flags
    expect_run 0 -j2 --filter '*.one' -- env GTEST_FILTER=A.one build/p --gtest_filter=A.two --gtest_flagfile=flags
    results_are B.one=passed
}

@test "--filter may empty a run, but not all of them" {
    program p A.one
    program q B.one
    testset '<run name="p">./p</run><run name="q">./q</run>'
    expect_run 0 -t s --filter 'B.*'
    results_are B.one=passed
    expect_run 4 -t s --filter 'C.*'
}

# bats test_tags=posix
@test "--filter keeps the fixtures of what it selects, which do not count as a selection" {
    ctest_program p A.one A.two
    properties p 'FIXTURES_REQUIRED f'
    shell_test up true 'FIXTURES_SETUP f'
    shell_test down true 'FIXTURES_CLEANUP f'
    shell_test other false
    expect_run 0 --filter A.one -- ctest --test-dir build
    results_are up=passed A.one=passed down=passed
    expect_run 4 --filter Typo -- ctest --test-dir build
}

@test "GTEST_FILTER in front of ctest applies to discovered tests" {
    discovered_program d D.one 'D.bad | fail no'
    expect_run 0 -j2 -- env GTEST_FILTER=-D.bad ctest --test-dir build
    results_are D.one=passed
}

@test "a GTEST_FILTER that is too long for the environment is applied in case mode" {
    ctest_program p A.one 'A.bad | fail no'
    testset "<run name=\"r\">GTEST_FILTER=-$(numbered Other.case 12000 : | tr -d '\n')A.bad ctest</run>"
    expect_run 0 -t s
    results_are A.one=passed
}
