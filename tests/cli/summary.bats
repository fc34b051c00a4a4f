#!/usr/bin/env bats
# The closing summary: enough to act on from the last screen of a log.
# shellcheck disable=SC2016 # the commands' own shell expands these

load helpers

# reproduces CASE...: the summary's one command fails and starts just these.
reproduces() {
    local command
    command=$(sed -n 's/^ *reproduce: //p' <<< "$output")
    echo "$command"
    rm -f "$PUPPET_TRACE"
    run sh -c "$command"
    [ "$status" -ne 0 ]
    same "$(started_cases | cut -f 2)" "$(printf '%s\n' "$@")" "the cases"
}

@test "the last screen has counts, time, skips by reason, and each failure" {
    program p 'A.Loud | shell seq 500' 'A.Bad | print context | fail expected 9' 'A.S1 | skip no GPU' 'A.S2 | skip no GPU' 'A.S3 | skip too big'
    expect_run 1 -- build/p
    output=$(tail -n 16 <<< "$output")
    says 'Skipped: no GPU (2); too big (1)'
    says 'p: A.Bad'
    says 'expected 9'
    [[ ${output##*$'\n'} == 'rtest: failed: 5 tests in '*'s (1 passed, 1 failed, 3 skipped)' ]]
    grep -qx context "$(sed -n 's/^ *log: //p' <<< "$output")"
}

@test "the command reproduces a directly called case, with the run's settings" {
    mkdir "it's here"
    program p A.Good 'A.Bad | shell test "$MODE" != "a b"'
    mv build/* "it's here"
    testset '<run>MODE="a b" GTEST_FILTER=A.* p --gtest_filter=*</run>'
    expect_run 1 -t s --test_dir "it's here"
    reproduces A.Bad
}

@test "the command reproduces a case behind ctest, with the test's environment" {
    ctest_program p.c++ A.Good 'A.Bad | shell test "$MODE" != on'
    ctest_program p.c++2 A.Bad
    ctest_file 'set_tests_properties(p.c++ PROPERTIES ENVIRONMENT MODE=on)'
    testset '<run>env GTEST_FILTER=A.* ctest -j2</run>'
    expect_run 1 -t s
    reproduces A.Bad
}

@test "the command reproduces a discovered case" {
    discovered_program p A.BadNot 'A.Bad | segv'
    expect_run 1 -- ctest --test-dir build
    reproduces A.Bad
}

@test "the command reproduces a shell command" {
    program p 'A.Bad | fail no'
    testset "<run>true 'a b' &amp;&amp; p</run>"
    expect_run 1 -t s
    reproduces A.Bad
}

@test "the command reproduces a run that is too long to print" {
    program p 'A.Bad | fail no'
    testset "<run name='long one'>: $(seq -s ' ' 500); {P}</run><run>p --gtest_filter=None</run>"
    expect_run 1 -t s -a P p
    reproduces A.Bad
}

@test "the command reproduces words that were given after --" {
    program p A.Good 'A.Bad | shell test "$MODE" != "a b"'
    expect_run 1 -- MODE='a b' build/p
    reproduces A.Bad
}

@test "a test's message cannot put escape codes into the summary" {
    program p 'A.Bad | fail \x1b[2Jwiped\xff'
    expect_run 1 -- build/p
    output=${output##*Failures:}
    says wiped
    never_says $'\e'
}

@test "colour appears on a terminal only" {
    command -v script > /dev/null || skip "script is absent; install util-linux, or bsdutils on Debian"
    export TERM=xterm
    expect_exit 1 rtest -- false
    never_says $'\e['
    expect_exit 1 script -qec 'rtest -- false' /dev/null
    says $'\e['
    NO_COLOR=1 expect_exit 1 script -qec 'rtest -- false' /dev/null
    never_says $'\e['
    TERM=dumb expect_exit 1 script -qec 'rtest -- false' /dev/null
    never_says $'\e['
}
