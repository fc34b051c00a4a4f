#!/usr/bin/env bats
# What rtest does in GitHub Actions.
# bats file_tags=windows

load helpers
load case_helpers
load report_helpers

in_actions() {
    GITHUB_ACTIONS=true GITHUB_WORKSPACE=$PWD GITHUB_STEP_SUMMARY=${summary:-$PWD/summary.md} \
        expect_exit "$1" rtest "${@:2}"
}

@test "runs are folded, failures annotated at their line, and the summary appended to" {
    program p A.One 'A.Two | fail 100%\nsure'
    testset '<run name="first">./p</run><run name="second">true</run>'
    echo earlier > summary.md
    in_actions 1 -t s
    same "$(obeyed <<< "$output" | sed 's/file=[^,]*,line=[0-9]*/AT/')" \
        $'::group::first\n::endgroup::\n::group::second\n::endgroup::\n::error AT,title=p%3A A.Two::100%25%0Asure'
    [[ ${output##*::endgroup::} == *'failed p: A.Two'* ]]
    same "$(head -n 3 summary.md)" $'earlier\n\n## ❌ rtest: failed'
}

@test "elsewhere there are no commands" {
    GITHUB_STEP_SUMMARY=summary.md expect_run 1 -- false
    never_says ::
    [ ! -e summary.md ]
}

@test "an annotation's file is relative to the checkout" {
    mkdir test
    touch test/a.cpp
    header="\"directory\":\"$PWD/build\"," job 1 '' 'A=failed=a","line":7,"file":"../test/a.cpp' \
        "B=failed=b\",\"line\":8,\"file\":\"$PWD/test/b,c.cpp" 'C=flaky=c","line":9,"file":"test/c.cpp'
    in_actions 1 report 1.jsonl
    same "$(obeyed <<< "$output")" '::error file=test/a.cpp,line=7,title=p%3A A::a
::error file=test/b%2Cc.cpp,line=8,title=p%3A B::b
::warning file=test/c.cpp,line=9,title=p%3A C::c'
}

@test "a cause has one annotation, and there are at most ten errors" {
    job 1 '' A{1..30}=failed=same B=failed={a..n}
    in_actions 1 report 1.jsonl
    same "$(obeyed <<< "$output" | grep -c ^::error)" 10
    says '::error title=p%3A A1 and 29 more::same'
    in_actions 3 report absent
    says '::error title=rtest::'
}

# bats test_tags=posix
@test "no name, tag or output becomes a command" {
    local evil='::error::evil\n  ::add-mask::evil\x0d::endgroup::\nx ##[error]evil' mode
    program p "A.Prints | print $evil" "A.Fails | print $evil | fail $evil" "A.Skips | skip $evil"
    testset '<run name="##[error]evil">./p</run><run name="unended">printf ::error::evil</run>' '' 'failure-regex=""'
    for mode in --color=never -j2; do
        in_actions 1 -t s "$mode" --tag 'k=##[error]evil'
        same "$(obeyed <<< "$output" | sed 's/ file=.*//')" \
            $'::group::## [error]evil\n::endgroup::\n::group::unended\n::endgroup::\n::error'
        never_says "$(grep -m 1 -o '^::stop-commands::.*' <<< "${last-::stop-commands::none}")"
        local last=$output
    done
    for mode in --markdown --json --junit --html; do
        same "$(rtest report "$mode" - 2> /dev/null | obeyed)" '' "what $mode issues"
    done
    rtest report --junit - 2> /dev/null | xmllint --xpath 'string(//failure)' - | grep -qF 'x ##[error]evil'
}

@test "a summary that cannot be written is a warning" {
    summary=/dev/null/summary in_actions 0 -- true
    says 'no step summary'
}

# bats test_tags=posix
@test "an rtest inside another leaves the step summary to the outer one" {
    program p 'A.Two | fail once'
    in_actions 1 -- build/p
    mv summary.md alone.md
    shell_test inner 'rtest -- ./p'
    in_actions 1 -- ctest --test-dir build
    same "$(grep -c -e once -e '^## ' summary.md)" "$(grep -c -e once -e '^## ' alone.md)"
}
