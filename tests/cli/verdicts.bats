#!/usr/bin/env bats
# What is green and what is not, for a GoogleTest program called directly and behind ctest.
# bats file_tags=windows

load helpers

# both CODE [RESULT...]: the program p gives this exit code, and these results, either way.
both() {
    directly "$@"
    behind_ctest "$@"
}

directly() {
    expect_run "$1" -- build/p
    [ $# -eq 1 ] || results_are "${@:2}"
}

behind_ctest() {
    expect_run "$1" -- ctest --test-dir build
    [ $# -eq 1 ] || results_are "${@:2}"
}

@test "every case has a result, with its message" {
    ctest_program p A.Passes 'A.Fails | fail expected 9' 'A.Skips | skip no GPU' A.DISABLED_Off \
        'B.FailsThenSkips | fail first | skip then' 'B.Succeeds | succeed fine'
    local way
    for way in directly behind_ctest; do
        $way 1 A.Passes=passed A.Fails=failed A.Skips=skipped A.DISABLED_Off=skipped \
            B.FailsThenSkips=failed B.Succeeds=passed
        message_has A.Fails 'expected 9'
        message_has A.Skips 'no GPU'
        message_has A.DISABLED_Off DISABLED_
        json_is '[.results[].program] | unique' '["p"]'
    done
}

@test "a failed run followed by a passing one" {
    ctest_program bad 'A.Bad | fail no'
    ctest_program good A.Good
    testset '<run>bad</run><run>good</run>' '<test sets="c"><run>ctest -R bad</run><run>ctest -R good</run></test>'
    expect_run 1 -t s
    results_are A.Bad=failed A.Good=passed
    expect_run 1 -t c
    results_are A.Bad=failed A.Good=passed
}

@test "an exit or a crash in a case; a direct call goes on after it" {
    ctest_program p A.One
    local death
    for death in 'exit 0' '_exit 0' segv; do
        program p A.Before "A.Dies | $death" A.After
        directly 1 A.Before=passed A.Dies=crashed A.After=passed
        behind_ctest 1 A.Before=passed A.Dies=crashed A.After=not_run
    done
}

@test "exit(0) in the last case, after output that imitates a good end" {
    ctest_program p 'A.Dies | print [       OK ] A.Dies (0 ms)\n[----------] 1 test from A (0 ms total)\n\n[----------] Global test environment tear-down\n[==========] 1 test from 1 test suite ran. (0 ms total)\n[  PASSED  ] 1 test. | exit 0'
    both 1
}

@test "exit(0) in a case that first ran another GoogleTest program" {
    program inner B.Inner
    ctest_program p "A.Dies | shell $PWD/build/inner | exit 0"
    both 1
}

@test "exit(0) outside the cases" {
    ctest_program p A.One
    local hook
    for hook in @environment '@setup A' '@teardown A' @environment-teardown; do
        program p A.One "$hook | exit 0"
        both 1
    done
}

@test "exit(0) before GoogleTest starts is a skip, with the program's last line" {
    ctest_program p A.One
    local hook way
    for hook in @main @run; do
        program p A.One "$hook | print probing\\nno AES here | exit 0"
        for way in directly behind_ctest; do
            $way 4 p=skipped
            message_has p 'before GoogleTest started: no AES here'
        done
    done
}

@test "a failure in a suite's set-up or tear-down" {
    ctest_program p A.One B.One '@setup A | fail no memory'
    both 1
    message_has p 'no memory'
    json_is '.results[] | select(.name == "B.One") | .status' passed
    program p A.One '@teardown A | fail leaked'
    both 1 A.One=passed p=failed
    message_has p leaked
}

@test "a failure in a global environment" {
    ctest_program p A.One
    local hook
    for hook in '@environment | fatal no driver' '@environment | fail no driver' '@environment-teardown | fail no driver'; do
        program p A.One "$hook"
        directly 1
        message_has p 'no driver'
        behind_ctest 1
        message_has p 'no driver'
    done
}

@test "a failure in an atexit handler" {
    ctest_program p A.One
    local action
    for action in '_exit 3' segv 'fail too late'; do
        program p A.One "@atexit | $action"
        both 1
        json_is '[.results[] | select(.status == "passed") | .name]' '["A.One"]'
    done
}

@test "a failed case whose program exits 0 all the same" {
    ctest_program p 'A.One | fail no' A.Two '@atexit | _exit 0'
    both 1 A.One=failed A.Two=passed
}

# bats test_tags=posix
@test "a forked child that returns into GoogleTest leaves the verdict to its parent" {
    ctest_program p 'A.One | fork' A.Two B.Three
    both 0 A.{One,Two}=passed B.Three=passed
    program p 'A.One | fork' 'A.Two | once child | fail in the child'
    both 0 A.{One,Two}=passed
    program p 'A.One | fork' 'A.Two | every 2 count | fail in the parent'
    both 1 A.One=passed A.Two=failed
}

# bats test_tags=posix
@test "the parent's report replaces its forked child's, although another test ends between the two" {
    ctest_program p 'A.One | fork' 'A.Two | every 2 count | touch parent | await go | fail in the parent'
    ctest_file 'add_test(other sh -c "until test -e parent; do sleep 0.01; done")'
    rtest --json out.json -- ctest --test-dir build -j2 > screen 3>&- &
    wait_for grep -q 'other .*Passed' screen
    touch build/go
    wait $! || same $? 1
    results_are A.One=passed A.Two=failed other=passed
}

# bats test_tags=posix
@test "tests that share a program find their reports, although a forked child prints cases twice" {
    program p 'A.One | fork' 'A.Two | every 2 count | fail in the parent' B.Three
    ctest_file "add_test(a $PWD/build/p --gtest_filter=A.*)" "add_test(b $PWD/build/p --gtest_filter=B.*)"
    behind_ctest 1 A.One=passed A.Two=failed B.Three=passed
}

# bats test_tags=posix
@test "a missing program, or one that is not executable" {
    ctest_file "add_test(p \"$PWD/build/p\")"
    both 1 p=failed
    testset '<run>p --gtest_filter=*</run><run name="good">true</run>'
    expect_run 1 -t s
    message_has p 'not found'
    program p A.One
    cp --remove-destination "$PUPPET" build/p
    chmod -x build/p
    both 1 p=failed
}

@test "a filter or a ctest -R that selects nothing, even beside a run that passes" {
    ctest_program p A.One
    local command
    for command in 'p --gtest_filter=None.*' 'GTEST_FILTER= p' 'ctest -R none' 'GTEST_FILTER=None.* ctest'; do
        testset "<run name='hollow'>$command</run><run>p</run>"
        expect_run 4 -t s
        json_is .verdict empty
        says "run 'hollow' selected no tests"
    done
}

@test "allow-empty and --allow-empty accept that, and say so" {
    ctest_program p A.One
    testset '<run allow-empty="true">ctest -R none</run><run allow-empty="true">p --gtest_filter=None</run>'
    expect_run 0 -t s
    says 'allow-empty accepts'
    expect_run 0 --allow-empty -- build/p --gtest_filter=None
    says '--allow-empty accepts'
}

@test "a set without runs, a program without cases and a directory without tests are empty" {
    testset ''
    expect_run 4 -t s
    program p ''
    both 4
}

@test "a mistyped flag that makes GoogleTest print its help and exit 0" {
    program p A.One
    run rtest -- build/p --gtest_fitler=A.One
    [ "$status" -ne 0 ]
}

@test "every test skipping itself is empty" {
    ctest_program p 'A.One | skip no GPU'
    both 4 A.One=skipped
    program p A.One '@environment | skip no GPU'
    both 4 A.One=skipped
}

@test "--fail-on-skip fails a matching reason" {
    ctest_program p A.One 'A.Two | skip out of memory'
    expect_run 1 --fail-on-skip 'of mem' -- build/p
    expect_run 1 --fail-on-skip 'of mem' -- ctest --test-dir build
    expect_run 0 --fail-on-skip 'no GPU' -- build/p
}

@test "a failure in only one round of --gtest_repeat" {
    ctest_program p "A.One | once $PWD/seen | fail the first time" A.Two
    export GTEST_REPEAT=2
    directly 1 A.One=failed A.Two=passed
    rm seen
    behind_ctest 1
}

# bats test_tags=posix
@test "a failure-regex match in a command that exits 0" {
    ctest_program p 'A.One | print HIP: memory leak'
    local command
    for command in p 'ctest -V' 'p | cat'; do
        testset "<run>$command</run>" '' 'failure-regex="memory LEAK"'
        expect_run 1 -t s
        json_is '[.results[] | select(.status == "failed") | .message | contains("HIP: memory leak")]' '[true]'
    done
}

@test "green: output with no final newline, and bytes that are not UTF-8" {
    ctest_program p 'A.Unended | write no newline' 'A.Bytes | print \xff\xfe\x00\x1b[31m\xc3' '@atexit | write bye'
    both 0 A.Unended=passed A.Bytes=passed
}

@test "green: output that imitates GoogleTest's markers" {
    ctest_program p 'A.One | print [  FAILED  ] A.One (0 ms)\n[ RUN      ] Fake.Case\n[  SKIPPED ] A.Two (0 ms)' \
        'A.Two | print x.cpp:1: Failure\n[  FAILED  ] 1 test, listed below:\n 1 FAILED TEST' 'A.Three | write [ RUN      ] Fake.Open'
    both 0 A.One=passed A.Two=passed A.Three=passed
}

# bats test_tags=posix
@test "green: a case that expects another GoogleTest program to fail" {
    program inner 'B.Inner | fail on purpose'
    ctest_program p "A.One | shell ! $PWD/build/inner" A.Two
    directly 0 A.One=passed A.Two=passed
    behind_ctest 0
}

@test "green: ctest's own '0 tests failed'" {
    ctest_program p A.One
    testset '<run>ctest</run><run failure-regex="[1-9]\d* tests failed">ctest</run>'
    expect_run 0 -t s
}

@test "green: death tests, and a program that hides its markers" {
    ctest_program p 'ADeathTest.Fast | death fast' 'ADeathTest.Safe | death threadsafe'
    both 0 ADeathTest.Fast=passed ADeathTest.Safe=passed
    program p A.One 'A.Two | skip why not' '@run | no-printer'
    both 0 A.One=passed A.Two=skipped
}

@test "a program that hides its markers or its events still cannot end early" {
    ctest_program p A.One 'A.Dies | exit 0' '@run | no-printer'
    both 1
    program p A.One 'A.Dies | exit 0' '@main | no-stream'
    directly 1 A.One=passed A.Dies=crashed
    program p A.One 'A.Dies | exit 0'
    GTEST_BRIEF=1 both 1
}

@test "a command's own GoogleTest report is still written" {
    program p A.One 'A.Two | fail no'
    expect_run 1 -- build/p --gtest_output=xml:own.xml
    same "$(xmllint --xpath 'count(//testcase)' own.xml)" 2
    expect_run 1 -- build/p --gtest_output=json:own.json
    results_are A.One=passed A.Two=failed
    same "$(jq .tests own.json)" 2
}

# bats test_tags=posix
@test "an old report does not vouch for a program that ends early" {
    ctest_program p A.One
    export GTEST_OUTPUT=xml:$PWD/own.xml
    both 0 A.One=passed
    program p 'A.One | exit 0'
    both 1
}

@test "the cases that a failed environment cost did not run" {
    program p A.One '@environment | fatal no driver'
    expect_run 1 -- build/p
    results_are A.One=not_run p=failed
}
