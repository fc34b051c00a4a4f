#!/usr/bin/env bats
# Each finding of rtest lint, beside a testset that is nearly the same and has none.
# shellcheck disable=SC2016 # the testsets hold shell text
# bats file_tags=windows

load helpers
load selection_helpers

# finds CODES COMMAND [OTHER [ATTRIBUTES]]
finds() {
    one_run "${@:2}"
    run rtest lint --json out.json ${static:+--no-build}
    same "$(jq -r '[.findings[].code] | unique | join(" ")' out.json)" "$1" "the codes for ${*:2}"
}

@test "faults in filters" {
    local static=1
    finds duplicate-pattern './p --gtest_filter=-A.a:A.a'
    finds '' './p --gtest_filter=A.a-A.a'
    finds covered-pattern './p --gtest_filter=-A.*:A.?'
    finds '' './p --gtest_filter=-A.?b:A.*c'
    finds covered-pattern ./p '<exclude>A.*</exclude><exclude>A.b</exclude>'
    finds '' ./p '<exclude when="k=v">A.*</exclude><exclude>A.b</exclude>'
    finds second-dash './p --gtest_filter=-A.a:-A.b'
    finds '' './p --gtest_filter=A.*-A.b'
    finds space-in-pattern './p "--gtest_filter=A.a: A.b"'
    finds '' $'./p "--gtest_filter=A.a:\n :A.b"'
    finds empty-filter './p --gtest_filter='
    finds '' './p --gtest_filter=$FILTER'
    finds filter-overridden 'GTEST_FILTER=A.a ./p --gtest_filter=A.b'
    finds '' 'GTEST_FILTER=A.a ./p'
}

@test "faults in the structure" {
    local static=1
    finds unused-variable ./p '<var name="V" value="1"/>'
    finds '' './p {V}' '<var name="V" value="1"/>'
    finds undefined-variable './p {V}'
    finds unknown-element ./p '<exlude>A.a</exlude>'
    finds unknown-attribute ./p '<exclude reasn="x">A.a</exclude>'
    finds '' ./p '<exclude reason="x" sets="s" until="2999-01-01">A.a</exclude>'
    finds expired ./p '<exclude until="2020-01-01">A.a</exclude>'
    finds unknown-set ./p '<exclude sets="t">A.a</exclude>'
    finds invalid-entry ./p '<exclude/>'
    finds invalid-run ./p '<test sets="t"><run split="x">./p</run></test>'
    finds ignored-element ./p '<env name="A">1</env>'
    finds empty-set ./p '<test sets="t"/>'
    finds '' ./p '<test sets="t"><run split="suite">./p</run></test>'
}

# bats test_tags=posix
@test "faults in commands" {
    local static=1
    finds stray-argument 'ctest -E a b'
    finds '' 'ctest -E "a|b" -j 4'
    finds failure-regex ctest '' 'failure-regex="tests failed"'
    finds '' ctest '' 'failure-regex="[1-9]\d* tests failed"'
    finds bash-syntax 'if [[ -e a ]]; then ./p; fi'
    finds '' 'echo "[[ a ]]" source'
    finds '' ./p '<test sets="t"><run shell="bash">[[ -e a ]]</run></test>'
}

@test "faults that need the cases" {
    typed_program
    local all='<test sets="t"><run>./p</run></test>'
    finds unmatched-pattern './p --gtest_filter=-Gone.*'
    finds unmatched-pattern ./p '<known-failure type="float">T/*</known-failure>'
    finds '' ./p '<exclude when="k=v">Gone.*</exclude>'
    finds greedy-pattern './p --gtest_filter=-T/*.Sort*' "$all"
    finds '' './p --gtest_filter=-T/*.SortDown*:A.*' "$all"
    finds type-index './p --gtest_filter=-T/1.Sort' "$all"
    json_is '.findings[0].message | contains("unsigned char")' true
    finds '' ./p "$all"'<exclude sets="s" type="*char">T/*.Sort</exclude>'
    finds never-run './p --gtest_filter=-A.b'
    finds '' './p --gtest_filter=-A.b' "$all"
}

@test "a filter that ctest ignores, and a program that no set runs" {
    ctest_program p A.{a,b}
    ctest_program q A.a
    local all='<test sets="t"><run>ctest</run></test>'
    finds '' 'GTEST_FILTER=-A.b ctest' "$all"
    finds never-run 'ctest -E q'
    discovered_program d D.a
    finds ignored-filter 'GTEST_FILTER=-A.b ctest' "$all"
    finds '' ctest "$all"'<exclude sets="s">D.a</exclude>'
}

@test "saved cases stand in for the build, and a failed listing is the only finding" {
    typed_program
    one_run ./p
    rtest list -t s --excluded --json saved.json
    program p A.a '@list | exit 1'
    finds not-listed './p --gtest_filter=-Gone.*'
    rm -r build
    expect_exit 1 rtest lint --strict --cases saved.json
    says 'rtest.xml:3: warning: Gone.* matches no case [unmatched-pattern]'
}

@test "errors exit 1, warnings only with --strict" {
    one_run './p --gtest_filter=-A.a:A.a'
    expect_exit 0 rtest lint --no-build
    expect_exit 1 rtest lint --no-build --strict
    one_run './p --gtest_filter='
    expect_exit 1 rtest lint --no-build
}

@test "rocPRIM's 720 patterns are 678 distinct and 496 minimal, in a few lines" {
    need_shared
    local file=$SHARED/testsets/rocPRIM-e5103bef.xml
    rtest lint --no-build -f "$file" --json out.json
    json_is '[.filters[] | .set, .patterns, .distinct, .minimal]' '["smoke",720,678,496]'
    json_is '.findings | length' 224
    same "$(rtest lint --no-build -f "$file" | wc -l)" 9
    same "$(rtest tidy -f "$file" -t smoke | wc -l)" 496
}
