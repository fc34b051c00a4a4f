#!/usr/bin/env bats
# The options that decide what a failure leads to.
# shellcheck disable=SC2317 # each_framework calls the functions
# bats file_tags=windows

load helpers
load case_helpers

@test "--retries makes a case that then passes flaky, however it failed" {
    program p 'A.fails | once 1 | fail no' A.ok 'B.dies | once 2 | segv' 'B.quits | once 3 | exit 0'
    expect_run 0 --retries 1 -- build/p
    results_are A.fails=flaky A.ok=passed B.dies=flaky B.quits=flaky
    rm 1 2 3
    expect_run 1 --retries 1 --fail-on-flaky -- build/p
    results_are A.fails=flaky A.ok=passed B.dies=flaky B.quits=flaky
}

@test "--retries N tries N more times" {
    program p 'A.bad | fail no' A.ok
    expect_run 1 --retries 3 -- build/p
    results_are A.bad=failed A.ok=passed
    same "$(attempt_count)" 5
}

@test "a skip on a retry does not undo a failure" {
    program p 'A.bad | skip why | once mark | fail no' A.ok
    expect_run 1 --retries 1 -- build/p
    results_are A.bad=failed A.ok=passed
}

# bats test_tags=posix
@test "retries keep twins apart" {
    program p A.twin 'A.twin | fail no' A.twin
    expect_run 1 --retries 2 -- build/p
    results_are A.twin=passed A.twin=failed A.twin=passed
    program p A.twin 'A.twin | once mark | fail no' A.twin
    expect_run 0 --retries 2 -- build/p
    results_are A.twin=passed A.twin=flaky A.twin=passed
    program p 'A.twin | fail no' 'A.twin | once other | fail no'
    expect_run 1 --retries 2 -- build/p
    results_are A.twin=failed A.twin=flaky
}

# bats test_tags=posix
@test "a retry under --gtest_repeat must pass every round" {
    program p 'A.odd | shell if [ -e m ]; then rm m; else touch m; false; fi'
    expect_run 1 --retries 2 -- build/p --gtest_repeat=2
    results_are A.odd=failed
}

# bats test_tags=posix
@test "ctest's tests are retried, with and without cases" {
    shell_test flaky '! mkdir mark'
    shell_test bad 'echo >> tries; false'
    ctest_program ruled 'A.fails | once 1 | fail no' A.ok
    properties ruled 'FAIL_REGULAR_EXPRESSION FAILED'
    expect_run 1 --retries 2 -- ctest --test-dir build
    results_are flaky=flaky bad=failed A.fails=flaky A.ok=passed
    same "$(wc -l < build/tries)" 3
}

@test "--fail-on-skip fails a matching reason only" {
    program p A.ok 'A.big | skip Out of memory' 'A.other | skip no fp16'
    expect_run 1 -j2 --fail-on-skip 'out of memory' -- build/p
    says 'because of --fail-on-skip'
    expect_run 0 -j2 --fail-on-skip 'no device' -- build/p
}

@test "--fail-fast ends what runs, and starts nothing more" {
    program p A.ok 'A.bad | fail no' 'A.hangs | hang' A.late
    testset '<run name="first">./p</run><run name="second">touch reached</run>'
    expect_run 1 -t s -j1 --fail-fast
    results_are A.ok=passed A.bad=failed A.hangs=not_run A.late=not_run second=not_run
    [ ! -e build/reached ]
}

@test "--fail-fast first sees whether rtest caused the failure, but does not wait for a hang" {
    discovered_program p 'A.marks | mark' 'A.fresh | unmarked'
    expect_run 0 -j1 --fail-fast -- ctest --test-dir build
    results_are A.marks=passed A.fresh=flaky
    program q 'A.bad | await hanging | fail no' 'A.hangs | touch hanging | hang'
    expect_run 1 -j2 --fail-fast -- build/q
    results_are A.bad=failed A.hangs=not_run
}

@test "--fail-fast waits for the retries" {
    program p 'A.flaky | once mark | fail no' A.ok
    expect_run 0 --retries 1 --fail-fast -- build/p
    results_are A.flaky=flaky A.ok=passed
}

@test "--max-fail stops a running process at that many failures, counted over all runs" {
    program p 'A.bad | fail no'
    program q B.ok 'B.one | fail no' B.between 'B.two | fail no' 'B.hangs | hang' B.late
    testset '<run>./p</run><run>./q</run><run name="last">true</run>'
    expect_run 1 -t s --max-fail 3
    json_is '[.results[] | select(.status == "failed") | .name]' '["A.bad","B.one","B.two"]'
    message_has last 'stopped by --max-fail'
    expect_run 1 -t s --max-fail 3 --fail-fast
    json_is .summary.failed 1
    expect_run 2 -t s --max-fail 0
}

@test "--max-fail counts only failures that stand" {
    program p 'A.known | fail no' 'A.flaky | once mark | fail no' 'A.poisons | poison | fail no' A.victim A.other
    testset '<run>./p</run><run name="last">true</run>' '<known-failure>A.known</known-failure>'
    expect_run 1 -t s -j1 --retries 1 --max-fail 2
    json_is '.summary | [.failed, .not_run]' '[1,0]'
    program p 'A.one | segv' A.ok 'A.two | segv' 'A.three | segv' A.late
    expect_run 1 -j1 --max-fail 2 -- build/p
    results_are A.one=crashed A.ok=passed A.two=crashed A.three=not_run A.late=not_run
}

@test "--max-fail ends a process that goes on failing, and loses none of its cases" {
    program p 'A.one | fail no' 'A.two | fail no' 'A.waits | hang' A.late
    expect_run 1 -j1 --max-fail 2 -- build/p
    results_are A.one=failed A.two=failed A.waits=not_run A.late=not_run
    # The case hangs only in the first process, which is therefore ended. Its one failure is not enough.
    program p 'A.poisons | set x | fail no' 'A.victim | if x | fail no' 'A.waits | if x | hang' A.late
    local jobs
    for jobs in 1 2; do
        expect_run 1 -j "$jobs" --split suite --max-fail 2 -- build/p
        results_are A.poisons=failed A.victim=flaky A.waits=passed A.late=passed
    done
}

@test "--max-fail stops real ctest, and the rounds of --repeat" {
    ctest_program p A.ok 'A.bad | fail no'
    shell_test bad false
    shell_test hangs 'sleep 600'
    expect_run 1 --max-fail 2 -- ctest --test-dir build
    results_are A.ok=passed A.bad=failed bad=failed hangs=not_run
    expect_run 1 --max-fail 3 --repeat 10 -- build/p
    json_is '.results[] | select(.name == "A.bad") | .failed_rounds' 3
}

# bats test_tags=posix
@test "ctest's --stop-on-failure is honoured" {
    shell_test bad false
    shell_test late true
    expect_run 1 -j1 -- ctest --test-dir build --stop-on-failure
    results_are bad=failed late=not_run
}

# bats test_tags=posix
@test "--rerun-failed runs what failed, until nothing is left" {
    ctest_program p A.ok 'A.mends | once 1 | fail no' 'A.dies | once 2 | segv'
    discovered_program d D.ok 'D.mends | once 3 | fail no'
    shell_test script '! mkdir 4'
    shell_test fine true
    expect_run 1 -j2 --split process -- ctest --test-dir build
    expect_run 0 --rerun-failed -- ctest --test-dir build
    results_are A.mends=passed A.dies=passed D.mends=passed script=passed
    expect_run 4 --rerun-failed -- ctest --test-dir build
}

@test "--rerun-failed runs no more after a job that selected nothing" {
    program p A.ok 'B.mends | once 1 | fail no'
    program q C.ok
    testset '<run split="process">./p</run><run>./q</run>'
    expect_run 1 -t s
    expect_run 4 -t s --filter Nope
    expect_run 0 --rerun-failed
    results_are B.mends=passed
    expect_run 4 -t s --filter Nope
    expect_run 4 --rerun-failed
    expect_run 4 --rerun-failed
    says 'nothing failed last time'
}

# bats test_tags=posix
@test "--rerun-failed takes up what a stopped run left" {
    program p A.ok 'A.mends | once 1 | fail no' A.late
    testset '<run name="first" split="process">./p</run><run name="second">true</run>'
    expect_run 1 -t s -j1 --fail-fast
    expect_run 0 -t s --rerun-failed
    results_are A.mends=passed A.late=passed second=passed
}

# bats test_tags=posix
@test "--rerun-failed runs all of a program that failed outside its cases, and its fixtures" {
    ctest_program p '@teardown A | once mark | fail no' A.one A.two
    shell_test up true 'FIXTURES_SETUP f'
    shell_test other true
    properties p 'FIXTURES_REQUIRED f'
    expect_run 1 -j1 -- ctest --test-dir build
    expect_run 0 --rerun-failed -- ctest --test-dir build
    results_are up=passed A.one=passed A.two=passed
}

@test "--rerun-failed is not green when a failed case or test has vanished" {
    ctest_program p 'A.mends | fail no' 'A.goes | fail no'
    expect_run 1 -j1 -- ctest --test-dir build
    program p A.mends
    expect_run 3 --rerun-failed -- ctest --test-dir build
    says A.goes

    program p 'A.mends | once mark | fail no'
    shell_test script false
    expect_run 1 -j1 -- ctest --test-dir build
    sed -i /script/d build/CTestTestfile.cmake
    expect_run 3 --rerun-failed -- ctest --test-dir build
    says script
}

@test "--rerun-failed copes with runs of one name" {
    program p 'A.mends | once 1 | fail no'
    program q 'B.mends | once 2 | fail no'
    testset '<run name="r">./p</run><run name="r">./q</run>'
    expect_run 1 -t s
    expect_run 0 -t s --rerun-failed
    results_are A.mends=passed B.mends=passed
}

@test "--rerun-failed runs a case after those that came before it, until it passes there" {
    program p A.first 'A.marks | mark' 'A.fresh | unmarked' A.last
    expect_run 1 -- build/p
    expect_run 0 --filter A.fresh -- build/p
    expect_run 1 --rerun-failed -j2 -- build/p
    results_are A.first=passed A.marks=passed A.fresh=failed
    program p A.first A.marks 'A.fresh | unmarked' A.last
    expect_run 0 --rerun-failed -- build/p
    expect_run 4 --rerun-failed -- build/p
}

@test "--rerun-failed starts no earlier case while the failures come again without them" {
    check() {
        rm -rf .rtest
        program p 'A.first | set x' 'A.bad | fail no' 'A.worse | fail never' A.last
        expect_run 1 -- build/p
        for _ in 1 2; do
            rm "$PUPPET_TRACE"
            expect_run 1 --rerun-failed -j2 -- build/p
            results_are A.first=not_run A.bad=failed A.worse=failed
            same "$(started_cases | cut -f 2 | uniq | xargs)" 'A.bad A.worse'
        done
        # A pass alone clears nothing.
        program p 'A.first | set x' 'A.bad | if x | fail no' A.worse A.last
        expect_run 1 --rerun-failed -j2 -- build/p
        results_are A.first=passed A.bad=failed A.worse=passed
    }
    each_framework check
}

@test "--rerun-failed goes on to the earlier cases after another failure alone, or a crash" {
    local fault
    for fault in 'fail no' segv; do
        program p 'A.first | set x' "A.needs | $fault"
        expect_run 1 -- build/p
        program p 'A.first | set x' "A.needs | unless x | ${fault/no/unprepared}"
        expect_run 0 --rerun-failed -- build/p
        results_are A.first=passed A.needs=passed
        expect_run 4 --rerun-failed -- build/p
    done
}

# bats test_tags=posix
@test "--rerun-failed gives a case its earlier ones at once in a new build, which may have mended those" {
    program p A.first 'A.needs | unless x | fail no'
    expect_run 1 -- build/p
    program p 'A.first | set x' 'A.needs | unless x | fail no'
    strip -o build/rebuilt build/p
    mv build/rebuilt build/p
    expect_run 0 --rerun-failed -- build/p
}

@test "the journal of a rerun that left out the earlier cases still names them" {
    program p 'A.first | mark' 'A.bad | fail no'
    expect_run 1 --results r.jsonl -- build/p
    expect_run 1 --rerun-failed --history r.jsonl --results r.jsonl -- build/p
    results_are A.first=not_run A.bad=failed
    program p 'A.first | mark' 'A.bad | unmarked'
    expect_run 1 --rerun-failed --history r.jsonl -j2 -- build/p
    results_are A.first=passed A.bad=failed
}

# bats test_tags=posix
@test "--rerun-failed trusts no pass in a process that a signal cut short" {
    local signal
    for signal in TERM KILL; do
        rm -f hanging once
        program p 'A.leaks | at-exit 23' 'A.hangs | once once | touch hanging | hang'
        rtest -j1 -- build/p > /dev/null &
        wait_for test -e hanging
        wait_for grep -q A.leaks .rtest/runs/*/journal.jsonl
        kill -s "$signal" $!
        wait $! || true
        expect_run 1 --rerun-failed -- build/p
        results_are A.leaks=passed A.hangs=passed p=failed
        rm -r .rtest
    done
}

@test "--rerun-failed needs an earlier run" {
    program p A.ok
    expect_run 2 --rerun-failed -- build/p
}

# bats test_tags=posix
@test "a case that has failed is no pass for being ended before its end" {
    check() {
        program p 'A.Fails | fail real | touch failed | hang' A.Next
        rm -f failed
        rtest --json out.json -j1 -- build/p > screen 2>&1 3>&- &
        wait_for test -e failed
        kill -TERM $!
        wait $! || true
        results_are A.Fails=failed A.Next=not_run
    }
    each_framework check
}

# bats test_tags=posix
@test "--fail-fast does not interrupt a test without cases to examine a failure" {
    ctest_program p 'A.Flaky | once mark | fail race' 'A.Second | once again | fail race' 'A.Slow | once slow | hang'
    ctest_file 'add_test(script sh -c "echo script >> ran; sleep 3.5")'
    expect_run 0 --retries 1 --fail-fast -- ctest -j2 --test-dir build
    ran script
}
