#!/usr/bin/env bats
# GoogleTest's own tests get the verdict that ctest gives them.
# shellcheck disable=SC2154 # the Makefile sets UPSTREAM

load ../cli/helpers

programs() {
    cat "$BATS_TEST_DIRNAME/googletest-programs.txt"
}

pattern() {
    echo "^($(programs | paste -s -d '|'))\$"
}

run_all() {
    expect_run "$1" -f "$BATS_TEST_DIRNAME/googletest.xml" -t all -a PROGRAMS "$(pattern)" \
        --test_dir "$UPSTREAM/googletest" "${@:2}"
}

cases() {
    jq -r '.results[] | "\(.program) \(.name) \(.status)"' out.json | sort
}

@test "ctest passes them" {
    expect_exit 0 ctest --test-dir "$UPSTREAM/googletest" -R "$(pattern)"
    says "0 tests failed out of $(programs | wc -l)"
    [ "$(programs | wc -l)" -ge 20 ]
}

@test "so does rtest, with the same result for each case as written and with -j2" {
    run_all 0
    same "$(jq -r '[.results[].program] | unique[]' out.json | sort)" "$(programs | sort)" 'the programs'
    json_is '.summary.passed > 300' true
    cases > as-written
    run_all 0 -j2
    cases | diff as-written -
}

@test "each program that is judged by exit status alone does fail on purpose" {
    local name
    for name in $(xmllint --xpath '//program/@name' "$BATS_TEST_DIRNAME/googletest.xml" | cut -d '"' -f 2); do
        expect_exit 0 "$UPSTREAM/googletest/googletest/$name"
        says ': Failure'
    done
}
