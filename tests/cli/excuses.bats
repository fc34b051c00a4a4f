#!/usr/bin/env bats
# An excuse covers only what it names, and rtest excuses only what it has shown.
# shellcheck disable=SC2317 # each_framework calls the functions
# bats file_tags=windows

load helpers
load case_helpers

KNOWN='<known-failure message="expected 9">A.Known</known-failure>'
COMMANDS=(./p ctest 'ctest --repeat until-fail:1')

# with_known CODE COMMAND [OPTION...]: runs the command with A.Known declared.
with_known() {
    rm -f build/mark "$PUPPET_TRACE"
    testset "<run>$2</run>" "$KNOWN"
    expect_run "$1" -t s "${@:3}"
}

result_is() {
    json_is ".results[] | select(.name == \"$1\") | [.status, .cause, .culprit] | map(values) | join(\" \")" "$2"
}

@test "a known failure's victims pass without it, and fail again after it" {
    ctest_program p 'A.Known | fail expected 9 | poison' B.One B.Two
    local command
    for command in "${COMMANDS[@]}"; do
        with_known 0 "$command"
        result_is A.Known known_failure
        result_is B.Two 'flaky victim A.Known'
        json_is .flaky_causes.victim 2
        json_is '.flaky_causes | keys | join(" ")' 'contention device joining memory retry splitting tracing victim'
        same "$(process_count)" 3 'the number of processes'
    done
    says 'Flaky, victims of another case'
}

@test "what fails after a known failure for its own reasons stands" {
    ctest_program p A.One
    local command
    for command in "${COMMANDS[@]}"; do
        program p 'A.Known | fail expected 9' 'B.Pollutes | mark' 'C.Polluted | unmarked'
        with_known 1 "$command"
        result_is C.Polluted failed
        program p 'A.Known | fail expected 9' 'D.Racy | once mark | fail a race'
        with_known 1 "$command"
        result_is D.Racy failed
    done
    with_known 0 ./p --retries 1
    result_is D.Racy 'flaky retry'
}

@test "a known failure does not excuse another case's match of ctest's regex, but its own" {
    ctest_program p 'A.Known | fail expected 9' 'B.Overflows | print runtime error'
    properties p 'FAIL_REGULAR_EXPRESSION "runtime error;FAILED"'
    with_known 1 ctest
    message_has p 'without A.Known'
    program p 'A.Known | print runtime error | fail expected 9' B.Quiet
    with_known 0 ctest
    program p 'A.Known | fail expected 9' '@run | print runtime error'
    with_known 1 ctest
}

@test "a known failure does not excuse a sanitizer's report, or what precedes a known crash" {
    ctest_program p 'A.Known | fail expected 9' '@atexit | print ==1==ERROR: LeakSanitizer: detected memory leaks'
    with_known 1 ./p
    message_has p LeakSanitizer
    program p 'A.Leaks | at-exit 1' 'A.Known | segv' A.Last
    testset '<run>./p</run>' '<known-failure status="crashed">A.Known</known-failure>'
    expect_run 1 -t s
    results_are A.Leaks=passed A.Known=known_failure A.Last=passed p=failed
}

@test "the cases after a known crash run, also behind real ctest and under its rules" {
    ctest_program p A.First 'A.Known | segv' A.Last
    properties p 'SKIP_RETURN_CODE 77'
    local command
    for command in "${COMMANDS[@]}"; do
        testset "<run>$command</run>" '<known-failure status="crashed">A.Known</known-failure>'
        expect_run 0 -t s
        results_are A.First=passed A.Known=known_failure A.Last=passed
    done
}

@test "a program's own fail-fast loses no case to a known failure" {
    program p '@run | fail-fast' 'A.Known | fail expected 9' B.Good
    with_known 0 ./p
    results_are A.Known=known_failure B.Good=passed
    program p '@run | fail-fast' 'A.Known | fail expected 9' 'B.Real | fail no'
    with_known 1 ./p
    result_is B.Real failed
}

# bats test_tags=posix
@test "a test with a fixture is checked through real ctest, or the summary says that it was not" {
    ctest_program p 'A.Known | fail expected 9' 'B.Leaks | shell test -e up | at-exit 1'
    shell_test up 'touch up' 'FIXTURES_SETUP f'
    shell_test down 'rm up' 'FIXTURES_CLEANUP f'
    properties p 'FIXTURES_REQUIRED f'
    with_known 1 'ctest --repeat until-fail:1'
    results_are up=passed down=passed A.Known=known_failure B.Leaks=passed p=failed
    with_known 0 'ctest --repeat until-fail:1 -O log'
    says 'note: could not check that the other cases of p exit with status 0'
}

@test "a program that overrides its filter cannot be checked, and the summary says so" {
    program p '@run | filter *' 'A.Known | fail expected 9' B.One
    with_known 0 ./p
    says 'note: could not check'
}

@test "under -j a known failure has its own process, so that nothing runs twice" {
    { numbered A.c 30 && echo 'A.Known | fail expected 9'; } | program p
    with_known 0 ./p -j2
    same "$(attempt_count)" 31 'the number of cases started'
}

@test "a further failure that the entry does not describe gets a warning" {
    ctest_program p 'A.Known | fail expected 9 | fail out of bounds'
    local command
    for command in "${COMMANDS[@]}"; do
        with_known 0 "$command"
        says 'has a further failure'
        says 'out of bounds'
    done
    program p 'A.Known | fail expected 9 | fail expected 9 again'
    with_known 0 ./p
    never_says warning
}

@test "a known failure is found where its ctest test has the case's name" {
    program p 'A.Known | fail expected 9'
    ctest_file "add_test(A.Known \"$PWD/build/p\" --gtest_filter=A.Known)"
    with_known 0 ctest
    program p A.Known
    with_known 1 ctest
    results_are A.Known=unexpected_pass
}

@test "--retries does not help a program that always outlasts its TIMEOUT" {
    uses_clock
    numbered A.c 4 " | sleep $((700 * SCALE))" | ctest_program p
    properties p "TIMEOUT $((2 * SCALE))"
    expect_run 1 --retries 1 -- ctest --test-dir build
    json_is .summary.timeout 1
    program p A.One 'A.Slow | once mark | hang'
    expect_run 0 --retries 1 -- ctest --test-dir build
    result_is A.Slow 'flaky retry'
}

@test "a known failure explains the framework's summary also in colour" {
    program p 'A.Known | fail no' A.Good
    testset '<run failure-regex="FAILED">./p --gtest_color=yes</run>' '<known-failure>A.Known</known-failure>'
    expect_run 0 -t s
}

@test "a known failure that is its program's only case hides no failure at exit" {
    check() {
        program p 'A.Known | fail expected 9'
        with_known 0 ./p
        never_says 'could not check'
        program p 'A.Known | fail expected 9' '@atexit | _exit 1'
        with_known 1 ./p
    }
    each_framework check
}

@test "a failure outside the cases that comes with a known failure is not put down to splitting" {
    program p 'A.Known | fail expected 9' B.Other '@teardown A | segv'
    with_known 1 ./p -j2
    result_is p crashed
}

@test "a known failure excuses a FAIL_REGULAR_EXPRESSION only in its own output" {
    ctest_program p 'A.Known | print BAD | fail expected 9' B.Other
    properties p 'FAIL_REGULAR_EXPRESSION "BAD;FAILED"'
    with_known 0 ctest
    program p 'A.Known | fail expected 9' B.Other '@teardown A | print BAD'
    with_known 1 ctest
    result_is p failed
}

@test "the cases before and after an excused crash have to pass in one process" {
    local KNOWN='<known-failure status="crashed">A.Known</known-failure>'
    program p 'A.Sets | set x' 'A.Known | segv' 'A.Minds | if x | fail no'
    with_known 1 ./p
    result_is A.Minds failed
    program p 'A.Sets | set x' 'A.Known | segv' A.Last
    with_known 0 ./p
}

@test "a known failure that needs the cases before it is no unexpected pass under -j" {
    program p 'A.Sets | set x' 'A.Known | if x | fail expected 9' A.Last
    with_known 0 ./p -j2
    result_is A.Known known_failure
    program p A.Sets A.Known A.Last
    with_known 1 ./p -j2
    result_is A.Known unexpected_pass
}

@test "a declared case that skips keeps its place in the command's own order" {
    program p 'A.Known | set x | skip not here' 'A.Needs | unless x | fail no' A.Last
    with_known 0 ./p -j2
    result_is A.Needs 'flaky splitting'
}

@test "--rerun-failed keeps the victim of a case that passed" {
    program p 'A.Sets | set x' 'A.Bad | fail no' 'A.Minds | if x | fail no'
    expect_run 1 -j1 -- build/p
    result_is A.Minds 'flaky victim A.Sets'
    program p 'A.Sets | set x' A.Bad 'A.Minds | if x | fail no'
    expect_run 1 --rerun-failed -- build/p
    result_is A.Minds failed
}
