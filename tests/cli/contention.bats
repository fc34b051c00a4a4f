#!/usr/bin/env bats
# Cases that share a port or a file turn no suite red under -j, and no other failure passes for that.

load helpers
load case_helpers

causes_are() {
    json_is '[.results[] | select(.status != "passed") | "\(.status) \(.cause)"] | unique | join(", ")' "$1"
}

@test "cases that share a port are excused, and history then keeps them apart" {
    uses_clock
    numbered A.c 4 " | taken $((100 * SCALE)) $PWD/port | fail address in use" | program p
    expect_run 0 -j2 -- build/p
    causes_are 'flaky contention'
    says 'Flaky, from clashing with another process'

    local options=() round
    for round in first second exported; do
        rm "$PUPPET_TRACE"
        expect_run 0 -j2 "${options[@]}" -- build/p
        counts_are passed=4
        same "$(process_count)" 1
        says 'ran one process at a time of p'
        rtest history --export times
        [ "$round" != second ] || options=(--history times)
    done
}

@test "that holds for discovered tests, for two programs, for scripts and under --fail-fast" {
    uses_clock
    local clash="taken $((100 * SCALE)) $PWD/port | fail address in use"
    numbered A.c 2 " | $clash" | discovered_program p
    expect_run 0 -j2 --fail-fast --split process -- ctest --test-dir build
    causes_are 'flaky contention'

    rm -r build/CTestTestfile.cmake .rtest
    ctest_program one "A.a | $clash"
    ctest_program two "B.b | $clash"
    expect_run 0 -j2 -- ctest --test-dir build
    causes_are 'flaky contention'
    # The command's own -j would clash too.
    expect_run 1 -j2 -- ctest --test-dir build -j2

    rm build/CTestTestfile.cmake
    shell_test one './one; exit $?'
    shell_test two './two; exit $?'
    expect_run 0 -j2 -- ctest --test-dir build
    causes_are 'flaky contention'
}

@test "a failure beside another process stands if it does not come back there, or comes alone too" {
    program p "A.a | shell $(meet a b)" "A.flake | shell $(meet b a) | once mark | fail a race"
    expect_run 1 -j2 --split process -- build/p
    causes_are 'failed null'
    message_has A.flake 'nothing shows that rtest caused it'

    rm a b
    program p "A.a | shell $(meet a b)" "A.flake | shell $(meet b a) | every 2 $PWD/count | fail a race"
    printf x > count
    expect_run 1 -j2 --split process -- build/p
    causes_are 'failed null'
}

@test "a GPU fault is never put down to a neighbour" {
    uses_clock
    numbered A.c 2 " | taken $((100 * SCALE)) $PWD/port | fail an illegal memory access was encountered" | program p
    expect_run 1 -j2 --split process -- build/p
    causes_are 'failed null'
}

@test "a clash excuses no failure with another message" {
    uses_clock
    ctest_program p "A.Waits | sleep $((50 * SCALE))" "A.Clashes | taken $((50 * SCALE)) $PWD/port | fail got 2" \
        'A.Flakes | once mark | fail got 511'
    ctest_program q "B.Holds | taken $((300 * SCALE)) $PWD/port"
    expect_run 1 -j2 --split none -- ctest --test-dir build
    causes_are 'failed null, flaky contention'
}

@test "in a program's own process, later cases see what a case does with the GPU to itself" {
    uses_clock
    ctest_program p "A.Returns | sleep $((50 * SCALE)) | taken 1 $PWD/gpu | print out of memory | set early" \
        'A.Later | unless early | fail no'
    ctest_program q "B.Holds | taken $((300 * SCALE)) $PWD/gpu"
    expect_run 1 -j2 --split none -- ctest --test-dir build
    results_are A.Returns=passed A.Later=failed B.Holds=passed
}

@test "a failure keeps its place in time where the framework gives none" {
    FRAMEWORK=catch2 program p 'a | fail no' 'b | sleep 50' c
    expect_run 1 -j1 --split none -- build/p
    json_is '[.results[].started] | .[0] <= .[1] and .[1] < .[2]' true
}
