#!/usr/bin/env bats
# Listing programs, cutting them into batches, and what comes out.
# bats file_tags=windows

load helpers
load case_helpers

all_results() {
    jq -r '.results[] | [.program, .name, .status] | @tsv' out.json | sort
}

# both_ways CODE COMMAND...
both_ways() {
    expect_run "$1" -- "${@:2}"
    local written option
    written=$(all_results)
    for option in -j1 -j3 --case-timeout=100; do
        expect_run "$1" "$option" -- "${@:2}"
        same "$(all_results)" "$written" "the results under $option"
    done
}

@test "both ways give the same cases and verdict for a program" {
    program p A.ok 'A.bad | fail no' 'A.skips | skip why' A.DISABLED_off 'T/0.typed | type int' \
        'D.dies | death threadsafe' A.twin A.twin
    both_ways 1 build/p
    both_ways 0 build/p --gtest_filter=-A.bad --gtest_also_run_disabled_tests
    both_ways 4 build/p --gtest_filter=None.*
    both_ways 4 build/p --gtest_filter=A.skips
    both_ways 0 env GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 build/p --gtest_filter=A.ok:A.twin
}

# bats test_tags=posix
@test "both ways give the same cases and verdict for a ctest tree" {
    ctest_program p A.ok 'A.skips | skip why' A.DISABLED_off
    discovered_program d D.one 'D.skips | skip why' 'D.bad | fail no'
    shell_test script true
    both_ways 1 ctest --test-dir build
    both_ways 0 ctest --test-dir build -E bad
    both_ways 4 ctest --test-dir build -R nothing
}

@test "both ways agree on failures outside cases" {
    local hook
    for hook in '@setup A | fatal no' '@teardown A | fail no' '@environment-teardown | fail no'; do
        program p "$hook" A.one B.two
        both_ways 1 build/p
    done
}

# bats test_tags=posix
@test "a crash after the last case fails the program" {
    # shellcheck disable=SC2016 # the program's shell expands it
    program p '@atexit | shell if [ -e ran ]; then kill -ABRT $PPID; fi' 'A.one | shell touch ran'
    expect_run 1 -j1 -- build/p
    results_are A.one=passed p=crashed
}

@test "every case runs once, however many workers there are" {
    { numbered A.c 150 && numbered B/0.c 150; } | program p
    local jobs
    for jobs in 1 7 auto; do
        rm -f "$PUPPET_TRACE"
        expect_run 0 -j "$jobs" -- build/p
        counts_are passed=300
        same "$(started_cases)" "$(sed 's/^/p\t/' build/p.cases | sort)"
    done
}

@test "batches of one program run side by side" {
    program p "A.one | shell $(meet one two)" "A.two | shell $(meet two one)"
    expect_run 0 -j2 -- build/p
}

@test "without -j the processes are those of the command" {
    numbered A.c 5 | ctest_program p
    numbered D.c 3 | discovered_program d
    expect_run 0 --retries 1 -- ctest --test-dir build -j4
    same "$(process_count)" 4
}

# bats test_tags=posix
@test "without -j, ctest's own --parallel holds" {
    shell_test one "$(meet one two)"
    shell_test two "$(meet two one)"
    expect_run 0 --retries 1 -- ctest --test-dir build --parallel 2
}

@test "-j joins discovered tests, but only those with the same properties" {
    numbered D.c 6 | discovered_program d
    properties D.c6 'ENVIRONMENT X=1'
    expect_run 0 -j1 -- ctest --test-dir build -E c1
    results_are D.c{2..6}=passed
    json_is '[.results[].program] | unique' '["d"]'
    same "$(process_count)" 2
}

@test "a discovered case that the program has lost is not run" {
    discovered_program d D.kept D.lost
    echo D.kept > build/d.cases
    expect_run 3 -j2 -- ctest --test-dir build
    results_are D.kept=passed D.lost=not_run
}

@test "discovery's skip regex does not hide a failed set-up" {
    discovered_program d '@setup D | fatal no memory' D.one
    expect_run 1 -j2 -- ctest --test-dir build
    message_has d 'no memory'
}

@test "split names the smallest piece" {
    { numbered A.c 4 && numbered B.c 4 && numbered C.c 4; } | program p
    testset '<run name="r" split="suite">./p</run>'
    expect_run 0 -t s -j6
    same "$(sed 's/\.c[0-9]*//' "$PUPPET_TRACE" | sort -u | wc -l)" 3 "pairs of suite and process"
    rm "$PUPPET_TRACE"
    expect_run 0 -t s -j6 --split none
    same "$(process_count)" 1
    rm "$PUPPET_TRACE"
    expect_run 0 -t s -j2 --split process
    same "$(process_count)" 12
}

@test "jobs caps a run's workers" {
    numbered A.c 4 " | shell $ALONE" | program p
    testset '<run name="r" jobs="1" split="process">./p</run>'
    expect_run 0 -t s -j4
    counts_are passed=4
}

# bats test_tags=posix
@test "banners are not cases" {
    program p '@main | print Fake.\n  Case\n[ RUN      ] Fake.Other' A.one A.two
    expect_run 0 -j2 -- build/p
    results_are A.one=passed A.two=passed
}

@test "a program that gives no listing runs whole" {
    ctest_program crashes '@list | segv' A.one
    ctest_program quits '@list | exit 0' A.one
    ctest_program refuses '@list | print no device | exit 3' A.one
    ctest_program works B.one
    expect_run 0 -j2 -- ctest --test-dir build
    results_are A.one=passed A.one=passed A.one=passed B.one=passed
    says 'note: cannot list the cases of'
    expect_exit 1 rtest list -- ctest --test-dir build
    says 'refuses: cannot list its cases: it exited with status 3'
}

@test "a listing that hangs runs into --list-timeout" {
    program p '@list | hang' A.one
    expect_run 1 -j2 --list-timeout 0.2 -- build/p
    results_are p=timeout
    message_has p --list-timeout
}

@test "discovered cases have results even if their program cannot be listed" {
    discovered_program d '@list | hang' D.one D.two
    expect_run 1 -j2 --list-timeout 0.2 -- ctest --test-dir build
    results_are d=timeout D.one=not_run D.two=not_run
}

@test "a missing program fails, whatever the filter" {
    ctest_program p A.one
    ctest_file "add_test(gone \"$PWD/build/gone\")"
    expect_run 1 -j2 --filter 'A.*' -- ctest --test-dir build
    results_are A.one=passed gone=failed
}

@test "a program that samples its cases is run whole" {
    numbered A.c 200 ' | sampled' | program p
    local jobs
    for jobs in 1 4; do
        expect_run 0 -j "$jobs" --filter 'A.*' -- build/p
        says 'fix the seed'
        json_is '[.results[].name] | length == (unique | length) and length > 50' true
        json_is '[.results[].status] | unique' '["passed"]'
    done
}

@test "the failures of sampled cases count" {
    { numbered A.c 60 ' | sampled' && numbered B.c 60 ' | sampled | fail no'; } | program p
    expect_run 1 -j4 -- build/p
    json_is '[.results[] | .name[:1] + " " + .status] | unique' '["A passed","B failed"]'
}

@test "a main that overrides its filter gives each case one result" {
    { echo '@run | filter *' && numbered A.c 30 && echo 'B.bad | fail no'; } | program p
    expect_run 1 -j4 -- build/p
    counts_are failed=1 passed=30
    says 'ignore the filter'
}

# bats test_tags=posix
@test "a program without a stream or without a printer still gives every result" {
    local hook
    for hook in '@main | no-stream' '@run | no-printer'; do
        program p "$hook" A.ok 'A.bad | fail no' 'B.skips | skip why' 'C.dies | segv' C.last
        expect_run 1 -j1 -- build/p
        results_are A.ok=passed A.bad=failed B.skips=skipped C.dies=crashed C.last=passed
    done
}

@test "with neither, halving finds a crash" {
    program p '@main | no-stream' '@run | no-printer' A.c{1..9} 'A.dies | segv' 'A.bad | fail no' \
        'A.skips | skip why' 'B.quits | exit 0'
    expect_run 1 -j1 --filter '*.*' -- build/p
    results_are A.c{1..9}=passed A.dies=crashed A.bad=failed A.skips=skipped B.quits=crashed
}

# bats test_tags=posix
@test "a crash that halving does not meet again still fails the program" {
    program p '@main | no-stream' A.one 'A.dies | once mark | segv' A.two
    expect_run 1 -j1 --filter 'A.*' -- build/p --gtest_brief=1
    results_are A.one=passed A.dies=passed A.two=passed p=crashed
}

@test "under --gtest_repeat a case has one result, and any failed round fails it" {
    program p A.ok 'A.first | once mark | fail no' A.last
    expect_run 1 -j2 --split none -- build/p --gtest_repeat=3
    results_are A.ok=passed A.first=failed A.last=passed
    same "$(attempt_count)" 9
    program p 'A.later | shell mkdir made' A.ok
    expect_run 1 -j1 -- build/p --gtest_repeat=2
    results_are A.later=failed A.ok=passed
    run rtest -j2 -- build/p --gtest_repeat=0
    [ "$status" != 0 ]
}

@test "GoogleTest's own fail-fast does not turn cases into skips" {
    program p 'A.bad | fail no' A.next
    expect_run 1 -j1 -- env GTEST_FAIL_FAST=1 build/p
    results_are A.bad=failed A.next=passed
}

# bats test_tags=posix
@test "--gtest_output=xml and --output-junit hold every case" {
    { numbered A.c 30 && echo 'A.dies | segv'; } | ctest_program p
    expect_run 1 -j4 -- build/p --gtest_output=xml:own.xml
    same "$(grep -c '<testcase ' own.xml)" 31
    shell_test script true
    expect_run 1 -j4 -- ctest --test-dir build --output-junit all.xml
    same "$(grep -c '<testcase ' build/all.xml)" 32
}

@test "a report that cannot be written makes the run incomplete" {
    program p A.one
    touch file
    expect_run 3 -j2 -- build/p --gtest_output=xml:file/own.xml
}

@test "a command that asks for JSON is not split" {
    numbered A.c 30 | program p
    expect_run 0 -j4 -- build/p --gtest_output=json:own.json
    same "$(process_count)" 1
    same "$(jq '[.testsuites[].testsuite[]] | length' own.json)" 30
}

@test "failure-regex sees a test's own output, and cites the line" {
    program p A.failover 'A.noisy | print HIP Error 7'
    testset '<run name="r">./p</run>' '' 'failure-regex="error|fail"'
    expect_run 1 -t s -j2
    says 'HIP Error 7'
    says 'printed by A.noisy'
    expect_run 0 -t s --filter A.failover
}

@test "failure-regex does not see excused attempts" {
    program p 'A.flaky | once mark | print error | fail no' A.ok
    testset '<run name="r">./p</run>' '' 'failure-regex="error|fail"'
    expect_run 0 -t s --retries 1
    results_are A.flaky=flaky A.ok=passed
    rm build/mark
    echo 'A.noisy | print error' >> build/p.cases
    expect_run 1 -t s --retries 1
}

# bats test_tags=posix
@test "failure-regex sees ctest's tests only where ctest would show them" {
    ctest_program p 'A.noisy | print error'
    shell_test script 'echo error'
    testset '<run name="r">ctest</run>' '' 'failure-regex="error"'
    expect_run 0 -t s -j2
    testset '<run name="r">ctest -V</run>' '' 'failure-regex="error"'
    expect_run 1 -t s --filter A.noisy
    expect_run 1 -t s --filter script
}

@test "time_max blames the open case, and the rest is not run" {
    uses_clock
    ctest_program p A.ok 'A.hangs | hang' A.late
    discovered_program d D.one
    properties D.one 'DEPENDS p'
    testset "<run name='r' time_max='$SCALE'>ctest</run>"
    expect_run 1 -t s -j1
    results_are A.ok=passed A.hangs=timeout A.late=not_run D.one=not_run
    message_has A.hangs time_max
}

# bats test_tags=posix
@test "a signal ends the tests, and every case has a result" {
    program p A.ok 'A.hangs | shell touch reached | hang' A.late
    rtest -j1 --json out.json -- build/p > log 2>&1 3>&- &
    local pid=$! code=0
    wait_for test -e reached
    kill -TERM "$pid"
    wait "$pid" || code=$?
    same "$code" 143
    results_are A.ok=passed A.hangs=not_run A.late=not_run
    [ ! -e "/proc/$(tail -n 1 "$PUPPET_TRACE" | cut -f 3)" ]
}
