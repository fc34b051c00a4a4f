#!/usr/bin/env bats
# A run says little, and only about what ran. The arithmetic of idle workers is in tests/unit/idleness_test.c.

load helpers

# A tree with a program, and a script that gets a note whenever it runs.
tree_with_script() {
    ctest_program p "$@"
    ctest_file 'add_test(script /bin/true)'
}

@test "a green run ends in three short lines, and -v and the reports have the rest" {
    local i cases=(A.Passes 'A.Again | skip this is reason 7')
    for i in {1..15}; do cases+=("A.S$i | skip this is reason $i"); done
    tree_with_script "${cases[@]}"
    ctest_file 'add_test(script2 /bin/true)'
    expect_run 0 -j2 --state-dir state --html out.html -- ctest --test-dir build
    same "${#lines[@]}" 4 "the number of lines"
    same "${lines[0]}" 'Running ctest --test-dir build'
    [[ ${lines[1]} == 'Skipped: this is reason 7 (2); '*' more reasons, see rtest report -v --state-dir=state' ]]
    [[ ${lines[2]} == 'note: no cases are seen in script and 1 more, '* && ${#lines[2]} -lt 130 ]]
    json_is '[.notices[].details | values | endswith("script, script2")]' '[true]'
    grep -q 'script, script2' out.html

    expect_exit 0 rtest report -v --state-dir=state
    same "$(grep -c 'this is reason' <<< "$output")" 15
    says 'script, script2'
    expect_run 0 -j2 -v -- ctest --test-dir build
    says '2  this is reason 7'
}

@test "a reason that is cut says where to read it" {
    program p A.Passes "A.Skips | skip $(seq -s ' ' 40)"
    expect_run 0 -j1 -- build/p
    says '… (1), see rtest report -v'
}

@test "rtest.py's lines appear when a set is named, and not otherwise" {
    testset '<run name="r">false</run>'
    expect_run 1 -t s -j2
    says $'***\n*** Running: r\n***\nfalse\n'
    says 'FAILED xml test suite!'
    expect_run 1 -- false
    never_says '***'
    never_says 'FAILED xml'
    same "${lines[0]}" 'Running false'
}

@test "the reruns that examine failures get one line, and with -v one each" {
    ctest_program p A.a 'A.b | fail no' 'A.c | fail no' A.d
    ctest_program q A.a 'A.b | fail no' 'A.c | fail no' A.d
    expect_run 1 -j1 -- ctest --test-dir build
    same "$(grep ' again' <<< "$output")" 'rtest: running some cases again, to examine a failure'
    expect_run 1 -j1 -v -- ctest --test-dir build
    says 'of p again'
    says 'of q again'
}

@test "a warning that comes after the tests is printed once" {
    ctest_program p A.a
    ctest_file "add_test(none $PWD/build/p --gtest_filter=None)"
    expect_run 0 -j2 --allow-empty -- ctest --test-dir build
    same "$(grep -c 'warning: .*passed without running any case' <<< "$output")" 1
}

@test "the summary repeats an early warning only if it is out of sight" {
    local warning='warning: .*--history'
    expect_run 0 --history . --results out.jsonl -- seq 3
    same "$(grep -c -- "$warning" <<< "$output")" 1
    json_is '.notices | map(select(.kind == "warning")) | length' 1
    expect_exit 0 rtest report out.jsonl
    same "$(grep -c -- "$warning" <<< "$output")" 1
    expect_run 0 --history . -- seq 30
    same "$(grep -c -- "$warning" <<< "$output")" 2
    GITHUB_ACTIONS=true expect_run 0 --history . -- seq 3
    same "$(grep -c -- "^$warning" <<< "$output")" 1
}

@test "no note names a test that a filter, an exclusion or ctest leaves out" {
    tree_with_script A.a
    ctest_program whole 'B.b | fail expected'
    ctest_file 'set_tests_properties(whole PROPERTIES WILL_FAIL ON)'
    expect_run 0 -j2 -- ctest --test-dir build
    says 'no cases are seen in script'
    says 'cannot split whole'
    expect_run 0 -j2 --filter A.a -- ctest --test-dir build
    json_is '[.notices[].message]' '["options narrow the selection: --filter=A.a"]'
    expect_run 0 -j2 -- ctest --test-dir build -R '^p$'
    never_says note:
    testset '<run>ctest</run>' '<exclude reason="r">script whole</exclude>'
    expect_run 0 -t s -j2
    never_says note:
}

@test "no note names a test of another shard, or one that --rerun-failed or --fail-fast leaves out" {
    tree_with_script 'A.a | fail no'
    local k flags
    for k in 1 2; do
        run rtest --json out.json --shard "$k/2" --history /dev/null -- ctest --test-dir build
        json_is 'any(.results[]; .name == "script") == any(.notices[]; .message | contains("script"))' true
    done
    expect_run 1 -- ctest --test-dir build
    says 'no cases are seen in script'
    for flags in --rerun-failed --fail-fast '--fail-fast -j1 --history /dev/null'; do
        # shellcheck disable=SC2086 # several words
        expect_run 1 $flags -- ctest --test-dir build
        never_says 'no cases are seen'
    done
}

@test "no note names a test whose fixture failed" {
    ctest_program p 'A.a | fail no'
    ctest_file 'add_test(script /bin/true)' 'set_tests_properties(p PROPERTIES FIXTURES_SETUP f)' \
        'set_tests_properties(script PROPERTIES FIXTURES_REQUIRED f)'
    expect_run 1 -- ctest --test-dir build
    never_says 'no cases are seen'
    expect_run 1 -j2 -- ctest --test-dir build
    never_says 'no cases are seen'
}

@test "a property that kept the workers of -j idle is named, once" {
    uses_clock
    local name
    for name in a b c; do ctest_program $name A.{x,y}" | sleep $((150 * SCALE))"; done
    cp build/CTestTestfile.cmake plain
    expect_run 0 -j3 -- ctest --test-dir build
    never_says 'workers idle'
    ctest_file 'set_tests_properties(a b c PROPERTIES RESOURCE_LOCK db)'
    expect_run 0 -j3 --repeat 2 -- ctest --test-dir build
    same "$(grep -c 'note: RESOURCE_LOCK db kept 2 of the 3 workers idle' <<< "$output")" 1
    cp plain build/CTestTestfile.cmake
    ctest_file 'set_tests_properties(a b c PROPERTIES RUN_SERIAL ON)'
    expect_run 0 -j3 -- ctest --test-dir build
    says 'note: RUN_SERIAL on '
}
