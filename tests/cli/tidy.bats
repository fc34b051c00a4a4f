#!/usr/bin/env bats
# rtest tidy shortens a filter without changing what it selects.
# shellcheck disable=SC2016,SC2034,SC2154 # the testsets hold shell text; roll and pick share variables
# bats file_tags=windows

load helpers
load case_helpers
load selection_helpers

# add_patterns COUNT: to $filter.
add_patterns() {
    local count
    for ((count = $1; count > 0; count--)); do
        pick '' '*' '*' a '?' 'a*' b
        filter+=$picked
        pick . . '*.' '?.' 'b.'
        filter+=$picked
        pick '*' '*' a '?' '*b' '?*' '**' ab
        filter+=$picked:
    done
}

selected_by() {
    build/p --gtest_list_tests "--gtest_filter=$1"
}

@test "a tidied filter selects what the original does in GoogleTest" {
    program p {a,b,aa,ab,ba,abb}.{a,b,aa,ab,ba,abb}
    local seed=2 round filter tidied shorter=0
    for ((round = 0; round < 40; round++)); do
        filter=
        roll 4 && add_patterns "$rolled"
        pick - - - :-
        filter+=$picked
        roll 6 && add_patterns "$rolled"
        one_run "./p '--gtest_filter=$filter'"
        tidied=$(rtest tidy -t s --format gtest)
        same "$(selected_by "$tidied")" "$(selected_by "$filter")" "'$tidied', from '$filter',"
        shorter=$((shorter + (${#tidied} < ${#filter} - 2)))
    done
    at_most 10 "$shorter" "the filters that got shorter"
}

@test "the output is sorted, and works as an exclusion file" {
    typed_program
    one_run './p --gtest_filter=-T/1.Sort:A.b:T/1.*:A.b' '<exclude>T/0.Sort</exclude>'
    prints A.b T/0.Sort 'T/1.*' -- tidy -t s
    rtest tidy -t s > s.skip
    mv rtest.xml old.xml
    one_run ./p '<exclude file="s.skip"/>'
    prints -- list -t s --diff old.xml
}

@test "tidy says what its output does not stand for" {
    one_run './p --gtest_filter=A.*-A.b' '<exclude when="k=v">A.c</exclude>'
    expect_exit 0 rtest tidy -t s
    says 'must keep the filter A.*'
    says 'left out'
    never_says A.c
    testset '<run name="a">./p --gtest_filter=-A.b</run><run name="b">./q</run>'
    expect_exit 0 rtest tidy -t s
    says "run 'b' has none of these"
    testset '<run name="a">./p --gtest_filter=-A.b</run><run name="b">./q --gtest_filter=-A.c</run>'
    expect_exit 2 rtest tidy -t s
    prints A.c -- tidy -t s --name b
    one_run './p --gtest_filter=-$SLOW'
    expect_exit 2 rtest tidy -t s
    one_run './p "--gtest_filter=-A.a b"'
    prints '"A.a b"' -- tidy -t s
}
