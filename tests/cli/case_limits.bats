#!/usr/bin/env bats
# <limits> and --timeout-factor.

load helpers
load case_helpers

@test "limits cover only their cases, with each framework and however the program is started" {
    uses_clock
    check() {
        local cases=("Net.a | once $PWD/once | fail" 'Net.b | hang' 'B.a | fail' "B.b | sleep $((300 * SCALE))")
        ctest_program p "${cases[@]}"
        local command
        for command in ./p 'env A=1 nice ./p' ctest; do
            rm -f once "$PUPPET_TRACE"
            testset "<run>$command</run>" "<limits case-timeout=\"$((200 * SCALE))ms\">Net.*</limits><limits retries=\"1\">Net.a</limits>"
            expect_run 1 -t s --no-stacks
            results_are Net.a=flaky Net.b=timeout B.a=failed B.b=passed
            message_has Net.b "the testset's case-timeout"
            same "$(started_cases | grep -c Net.b)" 1 "the number of tries"
        done
    }
    each_framework check
}

@test "the last entry that sets a limit wins, and entries win over the options" {
    program p A.{none,two,option,elsewhere}' | fail'
    testset '<run>./p</run>' '<limits retries="3">A.none A.two</limits><limits retries="2">A.two</limits>
        <limits retries="0">A.none</limits><limits case-timeout="1h"/>
        <limits retries="5" when="os=plan9">A.elsewhere</limits><limits retries="5" program="other"/>'
    expect_run 1 -t s --retries 1 --split process
    json_is '[.results[] | .attempts | length]' '[0,2,1,1]'
    expect_exit 0 rtest explain -t s --retries 1 --timeout-factor 2 A.two
    says 'rtest.xml:5: <limits> has the pattern A.two: retries 2'
    says 'its limits: case-timeout 2h 00m, retries 2'
    rtest explain -t s --retries 1 --json out.json 'A.*'
    json_is '[.cases[] | [.case_timeout, .retries]]' '[[3600,null],[3600,2],[3600,1],[3600,1]]'
    expect_exit 0 rtest plan -t s --timeout-factor 2
    says '# limits: rtest.xml:6: case-timeout 2h 00m'
    says '# limits: rtest.xml:7: retries 5, when os=plan9'
}

@test "an entry lifts the option's limit, also for joined tests" {
    uses_clock
    discovered_program p "A.slow | sleep $((600 * SCALE))" 'A.hangs | hang' A.quick
    testset '<run>ctest</run>' '<limits case-timeout="0">A.slow</limits>'
    expect_run 1 -t s -j1 --no-stacks --case-timeout "$((200 * SCALE))ms"
    results_are A.slow=passed A.hangs=timeout A.quick=passed
}

@test "limits reach a test without cases, and the command that repeats a timeout keeps them" {
    uses_clock
    shell_test net_once 'test -e seen || ! touch seen'
    shell_test net_hangs 'sleep 600'
    shell_test other 'test -e other || ! touch other'
    testset '<run>ctest</run>' "<limits retries=\"1\">net_o*</limits><limits program=\"*_hangs\" case-timeout=\"$((200 * SCALE))ms\"/>"
    expect_run 1 -t s --no-stacks
    results_are net_once=flaky net_hangs=timeout other=failed
    expect_exit 1 sh -c "$(jq -r '.results[] | select(.name == "net_hangs") | .reproduce' out.json)"
    says "the testset's case-timeout"
}

@test "list-timeout is for the programs that it names" {
    tool slow 'exec sleep 600'
    testset '<run framework="gtest">slow</run>' '<limits program="slow" list-timeout="0.1"/>'
    expect_exit 1 rtest list -t s
    says "the testset's list-timeout"
}

@test "an inner rtest gets the limits of its whole test, and a note names those that cannot reach it" {
    program p "A.a | once $PWD/once | fail"
    ctest_file "add_test(inner \"$RTEST\" -- ./p)"
    testset '<run>ctest</run>' '<limits retries="1">inner</limits>'
    expect_run 0 -t s
    results_are A.a=flaky
    never_says 'do not reach'
    testset '<run>ctest</run>' '<limits retries="1">A.a</limits>'
    expect_run 0 -t s
    says 'the patterns of <limits> do not reach the cases of inner'
}

@test "the summary says where limits cannot apply" {
    ctest_program p A.a
    testset '<run>ctest --schedule-random</run><run name="script">true; true</run>' '<limits retries="1"/>'
    expect_run 0 -t s --timeout-factor 2
    says 'needs for --schedule-random, so its <limits> do not apply'
    says 'the <limits> at rtest.xml:5 cannot apply'
    says "--timeout-factor does not reach a limit that is set inside run 'script'"
    expect_exit 0 rtest plan -t s
    says 'so its <limits> do not apply'
}

@test "bad limits are refused with their line" {
    local entry
    for entry in '<limits>A.a</limits>' '<limits retries="-1"/>' '<limits retries="1001"/>' '<limits case-timeout="soon"/>' \
        '<limits list-timeout="1">A.a</limits>' '<known-failure intermittent="yes">A.a</known-failure>'; do
        testset '<run>true</run>' "$entry"
        expect_exit 2 rtest -t s
        says 'rtest.xml:5: '
    done
    for entry in 0 -1 2x 1e9; do
        expect_exit 2 rtest --timeout-factor "$entry" -- true
    done
}

@test "--timeout-factor multiplies the limits of the options and of the testset" {
    program p 'A.hangs | hang'
    expect_run 1 --no-stacks --case-timeout 100 --timeout-factor 0.002 -- build/p
    says '--case-timeout of 200 ms'
    testset '<run time_max="200">sleep 600</run>'
    expect_run 1 -t s --no-stacks --timeout-factor 0.001
    says 'time_max of 200 ms'
    program p 'A.slow | sleep 100'
    testset '<run time_max="50ms">./p</run>' '<limits case-timeout="50ms"/>'
    expect_run 0 -t s --timeout-factor 1000
}

@test "--timeout-factor multiplies ctest's limits, also where real ctest runs the tests" {
    shell_test 'own' 'sleep 0.2' 'TIMEOUT 0.05'
    shell_test default 'sleep 0.2'
    echo 'TimeOut: 0.05' > build/DartConfiguration.tcl
    local options
    for options in '' '--timeout 0.06' --schedule-random '--repeat until-fail:1 --timeout 0.06 --output-junit own.xml'; do
        # shellcheck disable=SC2086 # several words
        expect_run 0 --timeout-factor 1000 -- ctest --test-dir build $options
        results_are own=passed default=passed
        never_says 'cannot change'
    done
    [ -s build/own.xml ]
    shell_test hangs 'sleep 600' 'TIMEOUT 200'
    expect_run 1 --no-stacks --timeout-factor 0.001 -- ctest --test-dir build --schedule-random -R hangs
    results_are hangs=timeout
    expect_run 1 --no-stacks --timeout-factor 1000 -- ctest --test-dir build -O log -E hangs
    results_are own=timeout default=passed
    says '--timeout-factor cannot change a TIMEOUT'
}

@test "diagnose takes the run's factor, or its own" {
    uses_clock
    ctest_program p 'A.slow | sleep 300'
    properties p 'TIMEOUT 10'
    expect_run 1 --no-stacks --timeout-factor 0.01 -- ctest --test-dir build
    run rtest diagnose --no-stacks --budget "${SCALE}s"
    never_says 'did not fail'
    run rtest diagnose --no-stacks --budget "${SCALE}s" --timeout-factor 100
    says 'did not fail'
}

@test "a run warns of an unknown attribute on what it uses, and of no other" {
    printf '%s\n' '<testset><test sets="s" overlapp="true">' '<run case-timeout="5s" timeout="5">true</run></test>' \
        '<test sets="other"><run elsewhere="1">true</run></test>' '<exclude program="x" resaon="slow"/>' \
        '<exclude when="os=plan9" idle="1">A.a</exclude>' '<limit retries="1"/><notes/>' \
        '<limits retries="1" sets="othr"/></testset>' > rtest.xml
    expect_run 0 -t s
    says "rtest.xml:1: <test> has no attribute 'overlapp'; did you mean 'overlap'?"
    says "rtest.xml:2: <run> has no attribute 'case-timeout'; did you mean <limits case-timeout>?"
    says "rtest.xml:2: <run> has no attribute 'timeout'; did you mean <limits case-timeout>?"
    says "rtest.xml:4: <exclude> has no attribute 'resaon'; did you mean 'reason'?"
    says "rtest.xml:6: <limit> is unknown, and ignored; did you mean 'limits'?"
    says "rtest.xml:7: there is no set 'othr'; did you mean 'other'?"
    never_says elsewhere
    never_says idle
    never_says notes
}
