#!/usr/bin/env bats
# What the output of a command that rtest does not recognise shows of its tests.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers

# run_command CODE COMMAND
run_command() {
    testset "<run name='r' failure-regex=''><![CDATA[$2]]></run>" "${entries-}"
    expect_run "$1" -t s
}

@test "a case that visibly fails or never ends fails the run, by its name" {
    program p A.One 'A.Exits | exit 0'
    program q 'B.Bad | fail no'
    run_command 1 './p 2>&1 | tee log'
    results_are A.Exits=crashed r=passed
    says "no cases are seen in run 'r'"
    run_command 1 'rm absent || true; for t in p q; do ./$t; done; echo done'
    results_are A.Exits=crashed B.Bad=failed r=passed
    run_command 1 './q | tail -n 6'
    entries='<known-failure>B.Bad</known-failure>' run_command 0 './q | cat'
}

@test "the author's word wins where it is the whole command" {
    program q 'B.Bad | fail no'
    program flaky 'B.Flake | once mark | fail no'
    program leaky C.One '@environment-teardown | fail leak'
    run_command 0 './q || true'
    run_command 0 '! ./q'
    run_command 0 './flaky || ./flaky'
    rm build/mark
    run_command 1 './flaky; ./flaky'
    run_command 1 './flaky || true; ./q | tee log'
    run_command 1 './q || echo never mind'
    run_command 1 './leaky || echo never mind'
}

@test "a command that runs out of time has timed out in its open case" {
    program p A.One 'A.Hangs | hang'
    testset '<run name="r" time_max="2">./p | cat</run>'
    expect_run 1 -t s
    results_are A.Hangs=timeout r=timeout
}

@test "a sanitizer's report counts although it overtakes its program's output" {
    program p 'A.Overflows | shell echo a.c:3:9: runtime error: overflow >&2'
    run_command 1 './p > log; cat log'
}

@test "filtered or mixed output is no crash" {
    numbered A.c 5 ' | sleep 30' | program p
    numbered B.c 5 ' | sleep 30' | program q
    run_command 0 './p & ./q; wait'
    run_command 0 './p | grep -v OK'
    run_command 0 './p | grep RUN'
    run_command 0 './p | tail -n 5'
}

@test "ctest's verdicts stand in its output" {
    ctest_program p 'A.Bad | fail no'
    run_command 1 'ctest | tee log'
    results_are p=failed r=passed
    # Standard error can overtake the pipe, in the middle of a line.
    run_command 1 "ctest 2> /dev/null | sed 's/[*]*Failed  /Errors while running CTest\n&/'"
    results_are p=failed r=passed
    properties p 'WILL_FAIL TRUE'
    run_command 0 'ctest -V | tee log'
}

@test "the default regex spares the output of cases and of ctest, and nothing else" {
    ctest_program error_paths 'A.HandlesError | print max error 1e-7'
    program q 'B.Known | fail an error'
    local command
    for command in 'ctest -V | cat' './error_paths | cat' './q | cat' 'rtest -- ./q; true'; do
        testset "<run>$command</run>" '<known-failure>B.Known</known-failure>'
        expect_run 0 -t s
    done
    ctest_program undefined 'C.Overflows | print a.c:3:9: runtime error: overflow'
    for command in 'ctest -V | cat' './undefined | cat' 'echo error; ./error_paths' './q | cat; echo error' 'ctest; echo error' './q || true'; do
        testset "<run>$command</run>" '<known-failure>B.Known</known-failure>'
        expect_run 1 -t s
    done
}
