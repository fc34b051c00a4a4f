#!/usr/bin/env bats
# The JUnit files that real Catch2 and doctest write.
# shellcheck disable=SC2154 # the Makefile sets UPSTREAM

load ../cli/helpers

# statuses_are NAME=STATUS...: without the class names, which differ between versions.
statuses_are() {
    same "$(jq -r '.results[] | "\(.name | sub(".*\\."; ""))=\(.status)"' out.json | sort)" \
        "$(printf '%s\n' "$@" | sort)" 'the results'
}

@test "Catch2 counts assertions, and marks a failure that the test tolerates" {
    "$UPSTREAM/catch2_cases" -r junit -o good.xml '~[bad]'
    expect_exit 0 rtest report --json out.json good.xml
    statuses_are 'asserts thrice=passed' 'may fail=known_failure'
}

@test "a failed Catch2 case has both its failures and its output" {
    run "$UPSTREAM/catch2_cases" -r junit -o all.xml
    expect_exit 1 rtest report --json out.json all.xml
    statuses_are 'asserts thrice=passed' 'may fail=known_failure' 'fails twice=failed'
    json_is '.results[] | select(.status == "failed") | [.message, .output] | add | [test("9 == 27", "4 == 16", "was reset")]' \
        '[true,true,true]'
}

@test "doctest counts assertions too" {
    "$UPSTREAM/doctest_cases" -r=junit -o=good.xml -tce='fails*'
    expect_exit 0 rtest report --json out.json good.xml
    statuses_are 'asserts thrice=passed'
    run "$UPSTREAM/doctest_cases" -r=junit -o=all.xml
    expect_exit 1 rtest report --json out.json all.xml
    statuses_are 'asserts thrice=passed' 'fails twice=failed'
}

@test "their files give a script its cases" {
    echo "'$UPSTREAM/catch2_cases' -r junit -o c.xml '~[bad]'" > build/suite.sh
    testset '<run results="c.xml">sh suite.sh</run>'
    expect_run 0 -t s
    statuses_are 'asserts thrice=passed' 'may fail=known_failure'
}
