#!/usr/bin/env bats
# What `lint` finds in a ctest tree: what never runs.
# bats file_tags=windows

load helpers
load case_helpers

# suite NAME PROGRAM FILTER LABELS [PROPERTIES]
suite() {
    ctest_file "add_test($1 \"$PWD/build/$2\" [[--gtest_filter=$3]])"
    properties "$1" "LABELS \"$4\" ${5-}"
}

# finds 'LINE CODE: MESSAGE'...: all findings.
finds() {
    rtest lint --json out.json -- ctest --test-dir build > /dev/null
    json_is '.findings[] | "\(.line) \(.code): \(.message)"' "$(printf '%s\n' "$@")"
}

@test "a tree whose tiers cover its cases has no finding" {
    program p A.a B.b A.DISABLED_c
    suite p_quick p 'A.*' quick
    suite p_full p '*' full
    finds
    expect_exit 0 rtest lint --strict --category quick
}

@test "a pattern is unmatched only if no program that has it has a case for it" {
    program p Exchange.a
    program q Store.a
    suite p_quick p 'Exchange:Exchange.*:Store.*-Gone.*' quick
    suite q_quick q 'Exchange:Exchange.*:Store.*-Gone.*' quick
    finds '1 unmatched-pattern: Exchange matches no case, in the filter of p_quick' \
        '1 unmatched-pattern: Gone.* matches no case, in the filter of p_quick'
}

@test "cases and tests that no tier runs are named, whichever tier is asked for" {
    program p A.a B.b C.c
    suite p_quick p 'A.*' quick
    suite p_standard p 'B.*' standard
    suite p_weekly p 'C.*' weekly
    shell_test script true
    finds '1 never-run: no tier runs C.c of p' '7 never-run: no tier runs script'
    expect_exit 1 rtest lint --strict --category quick
    says 'no tier runs C.c'
    never_says B.b
}

@test "a tier that is empty for a GPU is named, but not one that is DISABLED there" {
    program p A.a B.b
    suite p_quick_suite p 'A.*' quick
    suite p_standard_suite p '*' standard
    suite p_full_suite p '*' full
    suite p_quick_gfx950_suite p 'A.*-A.a' 'quick;ex_gpu_gfx950'
    suite p_full_gfx950_suite p '*-*' 'full;ex_gpu_gfx950' 'DISABLED TRUE'
    finds '3 empty-tier: the tier standard is empty for gfx950: it has no variant, although the tree has others' \
        '7 empty-tier: the tier quick is empty for gfx950: its tests select no case'
}

@test "a test without the variant that its tier has is named" {
    program p A.a
    program q B.b
    suite p_quick_suite p '*' quick
    suite p_quick_gfx950_suite p '*' 'quick;ex_gpu_gfx950'
    suite q_quick_suite q '*' quick
    finds '5 missing-variant: q_quick_suite has no variant for gfx950, so the tier quick does not run it there'
}

@test "nothing is said to be unmatched or unrun while a program cannot be listed" {
    program p A.a B.b
    suite p_quick p 'A.*:Other.*' quick
    suite q_full absent 'Other.*' full
    expect_exit 1 rtest lint --strict --category quick
    says not-listed
    never_says unmatched-pattern
    never_says never-run
}

@test "programs of one name in two folders are not taken for one" {
    program x/t A.a
    program y/t A.a A.b
    suite x_quick x/t '*' quick
    suite y_quick y/t A.b quick
    finds '3 never-run: no tier runs A.a of t'
}

@test "a tier's script may run what seems to be in no tier, and the finding says so" {
    program p A.a B.b
    suite p_quick p 'A.*' quick
    shell_test driver true 'LABELS full'
    finds '1 never-run: no tier runs B.b of p, unless a script such as driver does'
}
