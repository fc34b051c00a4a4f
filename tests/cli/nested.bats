#!/usr/bin/env bats
# An rtest inside another hands its results up, and rtest.py starts rtest.
# shellcheck disable=SC2016,SC2154 # the tests expand their own variables; bats sets $output

load helpers
load case_helpers

CTEST=(-- ctest --test-dir build)

# inner [LINE...]: the program build/p, and build/p_rtest.xml with a set `s` that runs it.
inner() {
    program p "$@"
    testset '<run name="inner">./p</run>' "${INNER_RULES-}"
    mv rtest.xml build/p_rtest.xml
    CALL="rtest -f $PWD/build/p_rtest.xml --test_dir $PWD/build -t s"
}

# driver [LINE...]: the same, behind a ctest test as rocBLAS installs it.
driver() {
    inner "$@"
    cp "$ROOT/packaging/rtest.py" build/p_rtest.py
    ctest_file 'add_test(quick python3 p_rtest.py -t s)'
}

@test "a ctest test that calls the driver gives a result for each case" {
    driver A.good 'A.bad | fail' 'A.skips | skip'
    local options
    for options in --color=never -j2; do
        expect_run 1 "$options" "${CTEST[@]}"
        results_are A.good=passed A.bad=failed A.skips=skipped
        json_is '[.results[].program] | unique' '["quick"]'
        never_says 'exit status alone'
    done
    expect_exit 1 sh -c "$(jq -r '.results[] | select(.name == "A.bad") | .reproduce' out.json)"
}

@test "tests that run side by side under ctest keep their own results" {
    driver A.good
    program q 'B.bad | fail'
    ctest_file "add_test(other rtest -- $PWD/build/q)"
    expect_run 1 "${CTEST[@]}" -j2
    json_is '[.results[] | "\(.program) \(.name)"] | sort' '["other B.bad","quick A.good"]'
}

@test "a script's failure after a green inner rtest is a failure of its own" {
    inner A.good
    testset "<run name=\"script\">$CALL &amp;&amp; exit 7</run>"
    expect_run 1 -t s
    results_are A.good=passed script=failed
}

@test "a script that swallows the inner status hides no failure" {
    inner 'A.bad | fail'
    shell_test script "$CALL; true"
    expect_run 1 "${CTEST[@]}"
    results_are A.bad=failed
    testset "<run name=\"script\">$CALL > /dev/null; true</run>"
    expect_run 1 -t s
    json_is '.results[] | select(.name == "A.bad") | .status' failed
}

@test "an inner rtest that is empty, refuses its call or is killed is never green" {
    inner A.good 'A.hangs | hang'
    shell_test refused "$CALL --name absent"
    shell_test empty "rtest -- $PWD/build/p --gtest_filter=None.*"
    shell_test killed "$CALL" 'TIMEOUT 2'
    local options
    for options in --color=never -j2; do
        expect_run 1 "$options" "${CTEST[@]}" -R refused
        results_are refused=failed
        expect_run 4 "$options" "${CTEST[@]}" -R empty
        says "run 'p' selected no tests"
        expect_run 1 "$options" "${CTEST[@]}" -R killed
        json_is '.results[] | select(.name == "killed") | .status' timeout
    done
}

@test "the inner testset's known failures stand, and the outer one's apply on top" {
    INNER_RULES='<known-failure reason="inner">A.old</known-failure>' driver 'A.old | fail' 'A.new | fail' A.good
    testset '<run>ctest</run>' '<known-failure reason="outer">A.new</known-failure>'
    local options
    for options in --color=never -j2; do
        expect_run 0 -t s "$options"
        results_are A.old=known_failure A.new=known_failure A.good=passed
    done
}

@test "a test that must fail is judged by ctest's rule, not by what is inside" {
    driver 'A.bad | fail'
    properties quick 'WILL_FAIL TRUE'
    expect_run 0 "${CTEST[@]}"
    results_are quick=passed
}

@test "shards divide the inner cases, once" {
    numbered A.c 8 | driver
    expect_exit 0 rtest --shard 1/2 --results 1.jsonl "${CTEST[@]}"
    same "$(attempt_count)" 4
    expect_exit 0 rtest --shard 2/2 --results 2.jsonl "${CTEST[@]}"
    same "$(started_cases | uniq -u | wc -l)" 8
    expect_exit 0 rtest report 1.jsonl 2.jsonl --json out.json
    counts_are passed=8

    numbered A.c 9 | program p
    expect_exit 0 rtest --shard 2/2 --results 2.jsonl "${CTEST[@]}"
    expect_exit 3 rtest report 1.jsonl 2.jsonl
}

@test "a shard that gets none of the inner cases passes" {
    driver A.only
    expect_exit 0 rtest --shard 1/2 --results 1.jsonl "${CTEST[@]}"
    expect_exit 0 rtest --shard 2/2 --results 2.jsonl "${CTEST[@]}"
    expect_exit 0 rtest report 1.jsonl 2.jsonl --json out.json
    results_are A.only=passed
}

@test "a script that shards again inside a shard makes the job incomplete" {
    inner A.a A.b
    shell_test script "$CALL --shard 1/2"
    expect_run 3 --shard 1/1 "${CTEST[@]}"
    says 'ran just part 1/2'
}

@test "workers, retries and the limit of a case go down to the inner rtest" {
    driver A.good 'A.hangs | hang' 'A.bad | fail'
    expect_run 1 --retries 1 --case-timeout 1 "${CTEST[@]}"
    results_are A.good=passed A.hangs=timeout A.bad=failed
    same "$(started_cases | grep -c A.bad)" 2
    same "$(started_cases | grep -c A.good)" 1
}

@test "a failure inside is run again by --rerun-failed, and is the last run's" {
    driver A.good 'A.bad | fail'
    shell_test other true
    cd build
    expect_run 1 -- ctest
    expect_exit 1 rtest report --json out.json
    results_are A.good=passed A.bad=failed other=passed
    expect_run 1 --rerun-failed -- ctest
    json_is '[.results[].program] | unique' '["quick"]'
}

@test "a filter that cannot reach the inner cases is not taken for a pass" {
    driver A.good 'A.bad | fail'
    expect_run 4 --filter A.bad "${CTEST[@]}"
    expect_run 1 --filter quick "${CTEST[@]}"
}

@test "rtest.py passes flags and the exit code on, and says when rtest is absent" {
    program p 'A.bad | fail'
    testset '<run>./p</run>'
    cp "$ROOT/packaging/rtest.py" .
    expect_exit 1 python3 rtest.py -t s --json out.json
    results_are A.bad=failed
    local python
    python=$(python3 -c 'import sys; print(sys.executable)')
    expect_exit 1 env PATH=/nonexistent "$python" rtest.py -t s
    says 'rtest is neither beside this script nor on PATH'
}
