#!/usr/bin/env bats
# -j turns no green suite red, and excuses only what it has caused.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers

# cause_is NAME CAUSE
cause_is() {
    json_is ".results[] | select(.name == \"$1\") | \"\(.status) \(.cause)\"" "flaky $2"
}

# added_tests PROGRAM FILTER...: the tests that gtest_add_tests makes.
added_tests() {
    local filter
    for filter in "${@:2}"; do
        ctest_file "add_test([=[$filter]=] \"$PWD/build/$1\" [=[--gtest_filter=$filter]=])"
    done
}

dependent_program() {
    { echo 'A.First | mark' && numbered A.c 8 " | sleep $((100 * SCALE))" && printf '%s\n' "$@"; } | program p
}

@test "a case that needs an earlier one is excused, with the setting that avoids it" {
    uses_clock
    dependent_program 'A.Needs'{1..9}' | sleep 50 | marked' 'A.Bad | fail no'
    expect_run 1 -j4 -- build/p
    json_is '[.results[] | select(.status != "passed") | "\(.name[:7]) \(.status) \(.cause)"] | unique[]' \
        $'A.Bad failed null\nA.Needs flaky splitting'
    jq -r '.results[].message' out.json | grep -q '<program name="p" split="none"/>'
    expect_run 0 -j4 --filter -A.Bad -- build/p
    expect_run 1 -j4 --filter -A.Bad --fail-on-flaky -- build/p
    expect_run 1 -j4 --filter -A.Bad:A.First -- build/p
}

@test "a failure that merely goes away stands" {
    uses_clock
    dependent_program 'A.Flake | once mark | fail a race'
    expect_run 1 -j4 -- build/p
    message_has A.Flake 'nothing shows that rtest caused it'
    discovered_program q A.One 'A.Flake | once other | fail a race'
    expect_run 1 -j1 -- ctest --test-dir build
    results_are A.One=passed A.Flake=failed
}

@test "a failure that had its own predecessors stands without a rerun" {
    program p 'A.Bad | fail no' A.Two
    expect_run 1 -j2 -- build/p
    same "$(attempt_count)" 2
}

@test "a failure outside the cases is excused only if the whole program lacks it" {
    uses_clock
    dependent_program '@environment-teardown | marked'
    expect_run 0 -j4 -- build/p
    cause_is p splitting
    dependent_program '@environment-teardown | fail a leak'
    expect_run 1 -j4 -- build/p
}

@test "an excused failure hides no failure at exit" {
    discovered_program p 'A.Marks | mark' 'A.Leaks | at-exit 1' 'A.Fresh | unmarked'
    expect_run 1 -j1 -- ctest --test-dir build
    results_are A.Marks=passed A.Leaks=failed A.Fresh=flaky
    cause_is A.Fresh joining
}

@test "a failure at exit is traced to each of its discovered tests, and can be a known one" {
    { numbered A.c 9 && echo 'A.Leaks | at-exit 23' && numbered B.c 9 && echo 'B.Leaks | at-exit 23'; } | discovered_program p
    expect_run 1 -j1 -- ctest --test-dir build
    json_is '[.results[] | select(.status != "passed") | .name]' '["A.Leaks","B.Leaks"]'
    testset '<run>ctest</run>' '<known-failure message="status 23">*.Leaks</known-failure>'
    expect_run 0 -t s -j1
}

@test "the tests of gtest_add_tests are joined, and one that the build left out is skipped" {
    program p A.One A.Two A.NoTest I/P.Case/0 I/P.Case/1 'T/0.Case | type int'
    added_tests p A.One A.Two '*/P.Case/*' 'T/*.Case' A.LeftOut
    expect_run 0 -j1 -- ctest --test-dir build
    results_are {A.One,A.Two,I/P.Case/0,I/P.Case/1,T/0.Case}=passed A.LeftOut=skipped
    same "$(process_count)" 1
    expect_run 0 -- ctest --test-dir build
    results_are {A.One,A.Two,I/P.Case/0,I/P.Case/1,T/0.Case}=passed A.LeftOut=skipped
    json_is '[.results[].program] | unique' '["p"]'
}

@test "ctest's fail and skip properties keep batches, and hit the right joined test" {
    uses_clock
    program p A.One 'A.Skips | exit 77' 'A.Warns | print WARNING' A.Last
    added_tests p A.One A.Skips A.Warns A.Last
    properties 'A.One A.Skips A.Warns A.Last' 'SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION WARNING'
    expect_run 1 -j1 -- ctest --test-dir build
    results_are A.{One,Last}=passed A.Skips=skipped A.Warns=failed
    rm build/CTestTestfile.cmake "$PUPPET_TRACE"
    numbered A.c 8 " | sleep $((100 * SCALE))" | ctest_program p
    properties p 'SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "  FAILED  " SKIP_REGULAR_EXPRESSION nothing'
    expect_run 0 -j4 --history /dev/null -- ctest --test-dir build
    [ "$(process_count)" -gt 1 ]
}

@test "one joined test's skip hides no other's failure" {
    program p 'A.Warns | print WARNING' 'A.Leaks | at-exit 3' 'A.Skips | print no GPU' A.Last
    added_tests p A.Warns A.Leaks A.Skips A.Last
    properties 'A.Warns A.Leaks A.Skips A.Last' 'SKIP_REGULAR_EXPRESSION "no GPU" FAIL_REGULAR_EXPRESSION WARNING'
    expect_run 1 -j1 -- ctest --test-dir build
    json_is '[.results[] | select(.status == "failed") | .name]' '["A.Warns","A.Leaks"]'
}

@test "tests with a timeout of their own in front are not joined" {
    uses_clock
    numbered A.c 4 " | sleep $((600 * SCALE))" | program p
    local name
    for name in A.c{1..4}; do ctest_file "add_test($name timeout $((2 * SCALE)) $PWD/build/p --gtest_filter=$name)"; done
    expect_run 0 -j1 -- ctest --test-dir build
    counts_are passed=4
}

@test "each batch has a temporary directory of its own, inside one that was given" {
    numbered A.c 8 ' | temporary 150 | shell echo $TEST_TMPDIR >> used' | program p
    mkdir given
    TEST_TMPDIR=$PWD/given expect_run 0 -j4 -- build/p
    counts_are passed=8
    same "$(xargs dirname < used | sort -u)" "$PWD/given"
    same "$(ls given)" ''
    expect_run 0 -j4 -- build/p
    counts_are passed=8
}

@test "properties reach the JSON, the journal, the JUnit and the command's own report" {
    program p 'A.One | property 4<2' 'B/0.Bad | type int | property 7 | fail no' A.Plain
    local mode
    for mode in --color=never -j2; do
        expect_run 1 "$mode" --junit j.xml -- build/p --gtest_output=xml:own.xml
        same "$(xmllint --xpath 'string(//testcase[@classname="A"][@name="One"]//property/@value)' own.xml)" '4<2'
        same "$(xmllint --xpath 'count(//property[@name="measured"])' j.xml)" 2
        expect_exit 1 rtest report --json out.json
        json_is '[.results[].properties.measured // empty] | sort' '["4<2","7"]'
    done
}

@test "a case that needs one before an excused crash is excused" {
    program p 'A.First | mark' 'A.Known | segv' 'A.Needs | marked'
    testset '<run>./p</run>' '<known-failure status="crashed">A.Known</known-failure>'
    expect_run 0 -t s
    cause_is A.Needs splitting
}

@test "the summary says where batches or shards change what a test means" {
    uses_clock
    numbered A.c 8 " | sleep $((200 * SCALE))" | ctest_program p
    properties p "TIMEOUT $SCALE"
    expect_run 0 -j8 -- ctest --test-dir build
    says "ctest's TIMEOUT held only for each batch of p"

    program q 'A.First | mark' 'A.Needs'{1..3}' | marked'
    { rtest --shard 1/2 -- build/q; rtest --shard 2/2 -- build/q; } > log || true
    grep -q 'other shards have some cases of q.*split=' log
}
