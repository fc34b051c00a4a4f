#!/usr/bin/env bats
# shellcheck disable=SC2317 # each_framework calls the functions
# rtest debug, with real gdb on a pseudo-terminal.

load helpers

# debugs CASE INPUT...: types each input at a prompt of gdb's, and leaves the screen in $output.
debugs() {
    local input prompts=0
    has_prompt() { [ "$(grep -o '(gdb) ' screen | wc -l)" -gt "$prompts" ]; }
    rm -f keys && mkfifo keys && : > screen
    mkdir -p home && echo 'set pagination off' > home/.gdbinit
    HOME=$PWD/home TERM=dumb DEBUGINFOD_URLS='' timeout 100 script -qefc "exec rtest debug '$1'" /dev/null < keys > screen &
    local pid=$!
    {
        for input in "${@:2}" $'kill\ny' quit; do
            wait_for has_prompt >&2
            printf '%s\n' "$input"
            prompts=$((prompts + 1))
        done
        wait "$pid"
    } > keys
    output=$(< screen)
    echo "$output"
}

frame_of_case() {
    local -A frames=([gtest]=TestBody [catch2]=::invoke [doctest]=doctest::Context::run)
    echo "${frames[$FRAMEWORK]}"
}

@test "gdb stops at the failed assertion, with only that case run" {
    check() {
        program p A.a 'A.bad | fail wrong sum | print too far' A.c
        expect_run 1 -- build/p
        debugs A.bad backtrace
        says SIGTRAP
        says "$(frame_of_case)"
        never_says 'too far'
        same "$(cut -f 2 "$PUPPET_TRACE" | tail -n 2 | xargs)" 'A.bad A.bad'
    }
    each_framework check
}

@test "the case has its test's directory, environment and fixtures, and Ctrl-C is gdb's" {
    mkdir build/sub
    program p 'A.crashes | segv'
    ctest_file 'add_test(up touch ready)' 'add_test(down rm ready)' "add_test(p timeout 60 $PWD/build/p)" \
        'set_tests_properties(up PROPERTIES FIXTURES_SETUP f)' 'set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)' \
        "set_tests_properties(p PROPERTIES FIXTURES_REQUIRED f ENVIRONMENT WORD=yes WORKING_DIRECTORY $PWD/build/sub)"
    expect_run 1 -- ctest --test-dir build
    debugs crash 'show environment WORD' 'info proc cwd' 'shell ls ..' $'\003'
    says SIGSEGV
    says 'WORD = yes'
    says "cwd = '$PWD/build/sub'"
    says ready
    says 'without its launcher, timeout'
    [ ! -e build/ready ]
}

@test "an exit in a case stops too, and a polluted case gets its predecessors" {
    program p 'A.a | set x' 'A.victim | if x | exit 0'
    expect_run 1 -- build/p
    debugs A.victim backtrace
    says 'A.victim passes alone, so the 1 case before it runs too'
    says 'call to syscall exit_group'
    says "$(frame_of_case)"
}

@test "--debugger takes any command, whose status is rtest's" {
    program p A.a A.b 'A.bad | segv'
    expect_run 1 -- build/p
    tool mine 'printf "%s\n" "$@"; exit 7'
    expect_exit 7 rtest debug --debugger 'mine "a b"' A.a
    same "${lines[*]:1:3}" "a b $PWD/build/p --gtest_filter=A.a"
    expect_exit 0 rtest debug --debugger 'gdb -batch -ex run -ex backtrace' 'A.*'
    says SIGSEGV
    expect_exit 2 rtest debug 'A.?'
    says "2 cases match; name one, such as:"
    expect_exit 2 rtest debug --debugger absent A.a
    says 'absent was not found'
    expect_exit 2 rtest debug
}
