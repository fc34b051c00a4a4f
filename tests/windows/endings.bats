#!/usr/bin/env bats
# How processes end on Windows: by an exception, by rtest's hand, and with rtest.

load ../cli/helpers

teardown() {
    [ -z "${rtest_pid-}" ] || kill -KILL "$rtest_pid" 2> /dev/null || true
}

# A program whose second case starts a child that leaves the console, and hangs once that runs.
family() {
    program child 'Child.Hangs | touch child-runs | hang'
    program p A.Before 'A.Hangs | detach child.exe | await child-runs | touch ready | hang' A.After
    testset '<run>p</run>'
}

# signal_rtest SIGNAL: runs the family until it hangs, and leaves rtest's exit code in $status.
signal_rtest() {
    # A shell's background job would ignore SIGINT.
    env --default-signal=INT rtest -t s --json out.json > screen 2>&1 3>&- &
    rtest_pid=$!
    wait_for test -e build/ready
    kill "-$1" "$rtest_pid"
    status=0
    wait "$rtest_pid" || status=$?
    rtest_pid=
    output=$(< screen)
}

all_are_gone() {
    local pid
    [ -s "$PUPPET_TRACE" ]
    while read -r _ _ pid; do
        wait_for is_gone "$pid"
    done < "$PUPPET_TRACE"
}

@test "each framework's crash loses no other case" {
    crashes() {
        program p A.First 'A.Dies | segv' A.Last
        expect_run 1 -- build/p
        results_are A.First=passed A.Dies=crashed A.Last=passed
    }
    each_framework crashes
}

@test "an exception is named, and one that rtest does not know is a crash too" {
    program p 'A.Divides | exception C0000094' 'A.Odd | exception C0DE0001' 'A.Aborts | abort'
    expect_run 1 -- build/p
    results_are A.Divides=crashed A.Odd=crashed A.Aborts=crashed
    message_has A.Divides '0xC0000094 (integer division by zero)'
    message_has A.Odd 0xC0DE0001
}

@test "an exit code whose low byte is zero is no pass" {
    program p 'A.One | at-exit 256'
    expect_run 1 -- build/p
    message_has p 'status 256'
}

@test "Ctrl-C ends the whole tree, and keeps the cases that had finished" {
    family
    signal_rtest INT
    same "$status" 130
    says Ctrl-C
    results_are A.Before=passed A.Hangs=not_run A.After=not_run
    json_is .verdict incomplete
    all_are_gone
}

@test "rtest's own death ends the whole tree, and its journal says that it is cut off" {
    family
    signal_rtest KILL
    all_are_gone
    expect_exit 3 rtest report --json out.json
    json_is .verdict incomplete
}

@test "a time limit ends the whole tree" {
    uses_clock
    family
    expect_run 1 -t s --case-timeout $((2 * SCALE))
    results_are A.Before=passed A.Hangs=timeout A.After=passed
    [ -e build/ready ]
    all_are_gone
}

@test "a leftover child that holds the pipe is ended and reported" {
    program child 'Child.Hangs | touch child-runs | hang' '@flags | no-printer'
    program p 'A.One | start child.exe | await child-runs'
    testset '<run>p</run>'
    expect_run 0 -t s
    says 'p exited, but a leftover child'
    all_are_gone
}

@test "a server that one run starts serves the next, and ends with the job" {
    program server 'Server.Serves | touch listening | await question | touch answer | hang'
    program first 'A.Starts | detach server.exe | await listening'
    program second 'B.Asks | touch question | await answer'
    testset '<run>first</run><run>second</run>'
    expect_run 0 -t s --case-timeout 60
    says 'ended 1 process'
    all_are_gone
}

@test "a fixture's server serves the tests that need it, also under -j" {
    program server 'Server.Serves | touch listening | await question | touch answer | hang'
    ctest_program first 'A.Starts | detach server.exe | await listening'
    ctest_program second 'B.Asks | touch question | await answer'
    ctest_file 'set_tests_properties(first PROPERTIES FIXTURES_SETUP f)' \
        'set_tests_properties(second PROPERTIES FIXTURES_REQUIRED f)'
    expect_run 0 -j2 --case-timeout 60 -- ctest --test-dir build
    all_are_gone
}
