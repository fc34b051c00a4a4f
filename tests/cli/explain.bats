#!/usr/bin/env bats
# rtest explain names the step that decided.
# bats file_tags=windows

load helpers
load selection_helpers

@test "a filter's pattern is shown with its line and the case's type" {
    typed_program
    one_run './p --gtest_filter={F}' $'<var name="F">T/*-T/1.SortDown:\n:T/1.Sort</var>'
    sed -i 's/={F}/="{F}"/' rtest.xml
    prints 'p: T/1.Sort, where TypeParam = unsigned char: does not run' \
        "    rtest.xml:6: the command's filter excludes it by the pattern T/1.Sort" -- explain -t s T/1.Sort
    expect_exit 0 rtest explain -t s A.a
    says "no pattern of the command's filter selects it"
}

@test "an exclusion is shown with its file, line and reason, also from saved cases" {
    typed_program
    printf '# slow\nA.b\n' > s.skip
    one_run ./p '<exclude file="s.skip" reason="bug 1"/>'
    rtest list -t s --excluded --json saved.json
    rtest explain -t s A.b --json out.json
    json_is '.cases[] | [.step, .file, .line, .pattern, .reason]' '["exclude","s.skip",2,"A.b","bug 1"]'
    rm -r build
    prints 'p: A.b: does not run' '    s.skip:2: <exclude> has the pattern A.b: bug 1' -- \
        explain -t s --cases saved.json A.b
}

@test "the set, ctest's selection, DISABLED_ and --filter are each named" {
    typed_program ctest_program
    ctest_program q Q.a
    program other O.a
    one_run 'ctest -E q' '<test sets="t"><run name="o">./other</run></test>'
    rtest explain -t s --filter=-A.b --json out.json 'A.*' Q.a O.a
    json_is '[.cases[] | "\(.name)=\(.step)"] | join(" ")' \
        'A.a=null A.b=filter-option A.DISABLED_c=disabled Q.a=ctest O.a=set'
    expect_exit 0 rtest explain -t s Q.a
    says "rtest.xml:3: ctest's selection (-E q) leaves out the test q"
}

@test "a case that runs shows the entries that nearly apply" {
    typed_program
    one_run ./p '<exclude when="k=v" reason="hangs">A.a</exclude><known-failure reason="bug">A.*</known-failure>'
    prints 'p: A.a: runs' "    rtest.xml:3: run 'r' selects it" \
        '    rtest.xml:5: <exclude> has the pattern A.a, but only when k=v: hangs' \
        '    rtest.xml:5: <known-failure> has the pattern A.*: bug' -- explain -t s A.a
}

@test "a part of a name is enough, and no match is exit 4" {
    typed_program
    one_run ./p
    rtest explain -t s Down --json out.json
    json_is '[.cases[].name]' '["T/0.SortDown","T/1.SortDown"]'
    expect_exit 4 rtest explain -t s Nothing
    expect_exit 2 rtest explain -t s
}

@test "explain, lint and list name a discovered test's case as run does, also from saved cases" {
    program p A.One 'A.Bad | fail no'
    ctest_file "add_test(x.A.One $PWD/build/p --gtest_filter=A.One)" "add_test(x.A.Bad $PWD/build/p --gtest_filter=A.Bad)"
    local entry saved
    for entry in '<exclude program="x.A.B*" reason="bug 1"/>' '<exclude reason="bug 1">x.A.Bad</exclude>'; do
        testset '<run>ctest</run>' "$entry"
        expect_run 0 -t s
        results_are A.One=passed
        rtest list -t s --excluded --json cases.json
        for saved in --color=never --cases=cases.json; do
            expect_exit 0 rtest list -t s "$saved"
            same "$output" $'p\tA.One'
            expect_exit 0 rtest explain -t s "$saved" A.Bad
            says 'bug 1'
            expect_exit 0 rtest lint "$saved"
            never_says unmatched-pattern
        done
    done
}
