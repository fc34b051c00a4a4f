#!/usr/bin/env bats
# shellcheck disable=SC2317,SC2034 # each_framework calls the functions, and `program` reads FRAMEWORK
# How often a program is started, and that one which is not listed loses nothing.

load helpers
load case_helpers

# counted NAME LINE...: a ctest test whose starts are counted.
counted() {
    ctest_program "$1" "@main | tally $PWD/starts" "${@:2}"
}

# starts_are COUNT: since the last call.
starts_are() {
    same "$(wc -l < starts)" "$1" 'the number of starts'
    : > starts
}

# with_history NAME LINE...: the program's new cases, after a run in which it had two instant ones.
with_history() {
    counted "$1" A.One A.Two
    expect_run 0 -j2 -- ctest --test-dir build
    : > starts
    program "$1" "@main | tally $PWD/starts" "${@:2}"
}

need_catch2_3() {
    ! grep -q list-test-names-only "$CATCH2_PUPPET" || skip "this is Catch2 2; install Catch2 3, or run .ci/newest.sh"
}

@test "behind ctest, tests that pass are started by ctest alone" {
    check() {
        counted p A.One A.Two
        discovered_program q "@main | tally $PWD/starts" B.One B.Two
        expect_run 0 -- ctest --test-dir build
        starts_are 3
    }
    each_framework check
}

@test "behind ctest, Catch2's and doctest's passes are one result, and no time is shared out" {
    for FRAMEWORK in catch2 doctest; do
        rm -f build/CTestTestfile.cmake
        counted p A.One A.Two
        expect_run 0 -- ctest --test-dir build
        results_are p=passed
        says 'ctest does not show which cases pass in p'
        program p A.One 'A.Two | fail no'
        expect_run 1 -- ctest --test-dir build
        results_are p=passed A.Two=failed
        json_is '[.results[] | select(has("seconds")) | .name]' '["p"]'
    done
}

@test "behind ctest, a failure with a wrapped name gets its exact name" {
    local name
    name="scan: $(printf 'type<int,long>-%.0s' {1..12})end"
    FRAMEWORK=catch2 counted p "$name | section inner | check 9" other
    expect_run 1 -- ctest --test-dir build
    results_are "$name=failed" p=passed
}

@test "behind ctest, a skip needs no listing, and --fail-on-skip sees it" {
    need_catch2_3
    FRAMEWORK=catch2 counted p 'skips | skip no GPU' passes
    expect_run 0 -- ctest --test-dir build
    results_are skips=skipped p=passed
    starts_are 1
    expect_run 1 --fail-on-skip GPU -- ctest --test-dir build
    local name
    name="scan $(printf 'type<int,long>,%.0s' {1..12})end"
    FRAMEWORK=catch2 program p "$name | skip no GPU" passes
    expect_run 0 -- ctest --test-dir build
    results_are "$name=skipped" p=passed
}

@test "behind ctest, no case of a shard that is drawn at random is taken to have passed" {
    need_catch2_3
    { echo 'bad | fail no' && numbered part 11; } | FRAMEWORK=catch2 program p
    ctest_file "add_test(s"{0,1,2}" $PWD/build/p --order rand --shard-count 3 --shard-index 0)"
    run rtest --json out.json -- ctest --test-dir build --repeat until-fail:1
    json_is '[.results[] | select(.status == "passed") | .name]' '["s0","s1","s2"]'
    json_is '[.results[] | select(.status == "failed")] | length' "$(started_cases | grep -c bad)"
}

@test "Catch2's own shards run each case once, in any order" {
    need_catch2_3
    { echo 'bad | fail no' && numbered part 11; } | FRAMEWORK=catch2 program p
    local order jobs k
    for order in '' '--order rand'; do
        rm -f build/CTestTestfile.cmake
        for k in 0 1 2; do ctest_file "add_test(s$k $PWD/build/p $order --shard-count 3 --shard-index $k)"; done
        for jobs in '' -j2 -j2; do
            expect_run 1 $jobs -- ctest --test-dir build
            json_is '[.results[].name] | [length, (unique | length)]' '[12,12]'
        done
    done
}

@test "behind ctest, a program that fails only at its exit is one failed result" {
    FRAMEWORK=catch2 ctest_program p 'a | at-exit 3' b '@atexit | barrier'
    expect_run 1 -- ctest --test-dir build
    results_are p=failed
}

@test "a filter that selects only disabled cases is not at fault" {
    program g A.One Z.DISABLED_Two
    FRAMEWORK=doctest program d one 'two | disabled'
    ctest_file "add_test(a $PWD/build/g --gtest_filter=A.*)" "add_test(z $PWD/build/g --gtest_filter=Z.*)" \
        "add_test(d $PWD/build/d -tc=t*)"
    for jobs in '' -j2 -j2; do
        expect_run 0 $jobs -- ctest --test-dir build
        results_are A.One=passed Z.DISABLED_Two=skipped
    done
}

@test "doctest's disabled cases, and those that --abort-after leaves out, need no listing first" {
    FRAMEWORK=doctest with_history p 'off | disabled' on
    expect_run 0 -j2 -- ctest --test-dir build
    results_are off=skipped on=passed
    starts_are 1
    FRAMEWORK=doctest program p first 'tolerated | may-fail | fail no' 'last | fail really'
    expect_run 1 -- build/p --abort-after=1
    results_are first=passed tolerated=known_failure last=failed
}

@test "a Catch2 program that is called directly is started once" {
    FRAMEWORK=catch2 counted p 'a | tags [small]' 'b | tags [small]' c
    expect_run 0 -- build/p '[small]'
    results_are a=passed b=passed
    starts_are 1
}

@test "a selection needs one listing of a Catch2 program" {
    # Catch2 ignores the case of letters, so only a tag keeps the third from running too.
    FRAMEWORK=catch2 counted p 'a | tags [small]' 'b | tags [small]' 'A | tags [large] | fail no' 'B | tags [.][small]'
    expect_run 0 --filter a -- build/p '[small]~[.]'
    results_are a=passed
    starts_are 2
    expect_run 0 --filter b -- build/p '[small]~[.]'
    same "$(started_cases | cut -f 2 | xargs)" 'a b'
}

@test "a program that splitting cannot speed up is not listed, and a new case is seen" {
    check() {
        with_history p A.One A.New A.Two
        expect_run 0 -j2 -- ctest --test-dir build
        results_are A.One=passed A.New=passed A.Two=passed
        starts_are 1
    }
    each_framework check
}

@test "a crash in a program that was not listed loses no other case" {
    check() {
        with_history p A.One 'A.Dies | segv' A.Two 'A.Leaves | exit 0' A.Last
        expect_run 1 -j2 -- ctest --test-dir build
        results_are A.One=passed A.Dies=crashed A.Two=passed A.Leaves=crashed A.Last=passed
    }
    each_framework check
}

@test "the failures of a program that was not listed are examined" {
    check() {
        with_history p A.One 'A.Poisons | poison | fail no' A.Victim 'A.Flake | once mark | fail a race'
        expect_run 1 -j2 --retries 1 -- ctest --test-dir build
        results_are A.One=passed A.Poisons=failed A.Victim=flaky A.Flake=flaky
        json_is '.results[] | select(.name == "A.Victim") | .culprit' A.Poisons
    }
    each_framework check
}

@test "a program that was not listed and has no case left is empty" {
    check() {
        with_history p
        run rtest -j2 -- ctest --test-dir build
        # Catch2 3 fails by itself.
        [[ $output == *'selected no tests'* || $output == *'exited with status 2'* ]]
        [ "$status" != 0 ]
    }
    each_framework check
}

@test "a main that refuses rtest's options runs without them" {
    FRAMEWORK=catch2 program p '@main | refuse --' a b
    expect_run 0 -- build/p
    results_are p=passed
    same "$(started_cases | cut -f 2 | xargs)" 'a b'
}

@test "a failure before the first case stands, although the next start works" {
    FRAMEWORK=catch2 program p '@main | once mark | print no context | exit 3' a b
    expect_run 1 -- build/p
    results_are p=failed a=passed b=passed
}

@test "every process of a program has one seed, and --rerun-failed keeps it" {
    need_catch2_3
    FRAMEWORK=catch2 ctest_program p "a | seed $PWD/seeds | segv" "b | seed $PWD/seeds | fail no"
    expect_run 1 --retries 1 -- ctest --test-dir build
    expect_run 1 --rerun-failed -- ctest --test-dir build
    json_is '[.results[].seed] | unique | join(" ")' "$(sort -u seeds)"
}

@test "under ctest's --repeat, the case that failed in an earlier round is the flaky one" {
    check() {
        ctest_program p A.One 'A.Flake | once mark | fail a race'
        expect_run 0 -- ctest --test-dir build --repeat until-pass:3
        json_is '[.results[] | select(.status != "passed") | "\(.name) \(.status)"]' '["A.Flake flaky"]'
        message_has A.Flake 'a race'
        rm build/mark
        expect_run 1 --fail-on-flaky -- ctest --test-dir build --repeat until-pass:3
    }
    each_framework check
}

@test "under ctest's --repeat, an early exit or a sanitizer's report counts in any round" {
    check() {
        ctest_program p A.One 'A.Leaves | once mark | exit 0' A.Last
        expect_run 1 -- ctest --test-dir build --repeat until-fail:3
        program p A.One 'A.Overflows | once other | print a.cc:1:2: runtime error: signed integer overflow'
        expect_run 1 -- ctest --test-dir build --repeat until-fail:3
        expect_run 0 -- ctest --test-dir build --repeat until-fail:3
    }
    each_framework check
}
