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

@test "a test that names its own part, and a script that asks the CI system for one, lose no case" {
    inner A.a A.b A.c A.d
    program q B.a B.b
    ctest_file "add_test(first $CALL --shard 1/2)" "add_test(second $CALL --shard=2/2)"
    shell_test script "rtest --shard auto -- $PWD/build/q"
    local k
    for k in 1 2; do
        SHARD_INDEX=$k TOTAL_SHARDS=2 expect_exit 0 rtest --shard auto --results $k.jsonl "${CTEST[@]}"
    done
    expect_exit 0 rtest report 1.jsonl 2.jsonl --json out.json
    says 'ran only part 1/2'
    results_are {A.a,A.b,A.c,A.d,B.a,B.b}=passed
}

@test "a second call is a retry only where the script says so" {
    inner "A.a | once $PWD/failed | fail"
    local script
    for script in "$CALL || $CALL" "$CALL; $CALL --rerun-failed"; do
        rm -f failed
        testset "<run name=\"script\" failure-regex=\"\">$script</run>"
        expect_run 0 -t s
        json_is '.results[] | select(.name == "A.a") | .status' flaky
    done
    rm failed
    testset "<run name=\"script\">for gpu in 0 1; do HIP_VISIBLE_DEVICES=\$gpu $CALL > /dev/null; done</run>"
    expect_run 1 -t s
    json_is '[.results[] | select(.name == "A.a") | .status]' '["failed","passed"]'
}

@test "a test whose script lets rtest fail is taken at its word" {
    inner 'A.bad | fail'
    shell_test negated "! $CALL"
    shell_test waived "$CALL > /dev/null 2>&1 || true"
    local options
    for options in --color=never -j2; do
        expect_run 0 "$options" "${CTEST[@]}"
        results_are negated=passed waived=passed
    done
}

@test "behind ctest, a failure counts although the script hides all output" {
    inner 'A.bad | fail'
    shell_test script "$CALL > /dev/null 2>&1; exit 0"
    expect_run 1 "${CTEST[@]}"
    results_are A.bad=failed script=passed
}

@test "an interrupted ctest keeps the inner failures so far" {
    driver 'A.bad | fail' 'A.hangs | hang'
    rtest --json out.json "${CTEST[@]}" > log 2>&1 3>&- &
    local pid=$! code=0
    wait_for grep -qs A.hangs "$PUPPET_TRACE"
    kill -TERM $pid
    wait $pid || code=$?
    same $code 143
    json_is '.results[] | select(.name == "A.bad") | .status' failed
}

@test "an inner job in which every test skips does not make the outer one empty" {
    driver 'A.a | skip'
    expect_run 4 "${CTEST[@]}"
    shell_test other true
    expect_run 0 "${CTEST[@]}"
    results_are A.a=skipped other=passed
}

@test "--fail-fast does not stop the inner rtest at a failure that the outer one knows" {
    driver 'A.known | fail' A.later
    testset '<run>ctest</run>' '<known-failure reason="outer">A.known</known-failure>'
    expect_run 0 -t s --fail-fast -j1
    results_are A.known=known_failure A.later=passed
}

@test "the inner rtest gets what is left of --max-fail" {
    driver 'A.one | segv' 'A.two | segv' 'A.three | segv' A.later
    testset '<run name="first">false</run><run>ctest</run>'
    expect_run 1 -t s --max-fail 3 -j1
    results_are first=failed A.one=crashed A.two=crashed A.three=not_run A.later=not_run
}

@test "a launcher goes before the test program, not before the driver" {
    driver A.a
    tool note "echo \"\${1##*/}\" >> '$PWD/build/ran'; exec \"\$@\""
    expect_run 0 --launcher note "${CTEST[@]}"
    same "$(sort -u build/ran)" p
}

@test "diagnose, debug and log go on to the inner job" {
    driver 'A.pollutes | set x' 'A.victim | if x | fail' 'A.talks | print hello'
    ctest_program q 'B.bad | fail'
    expect_run 1 "${CTEST[@]}"
    expect_exit 0 rtest diagnose --json out.json A.victim B.bad
    json_is '[.findings[] | [.name, .kind, .with]]' '[["A.victim","polluted",["A.pollutes"]],["B.bad","always",[]]]'
    expect_exit 0 rtest debug --debugger echo A.talks
    says '/p --gtest_filter=A.talks'
    expect_exit 0 rtest log A.talks
    says hello
    never_says A.victim
    rm -r build/.rtest
    expect_exit 2 rtest diagnose A.victim
    says 'no longer keeps it'
}

@test "a case that one tier's driver skips has run if another test runs it" {
    driver "A.a | once $PWD/skipped | skip" A.b 'A.never | skip'
    ctest_file 'add_test(standard python3 p_rtest.py -t s)'
    expect_exit 0 rtest --tag tier=quick --results 1.jsonl "${CTEST[@]}" -R quick
    expect_exit 0 rtest --tag tier=standard --results 2.jsonl "${CTEST[@]}" -R standard
    expect_exit 0 rtest report 1.jsonl 2.jsonl --json out.json
    json_is '[.ran_nowhere[].name]' '["A.never"]'
}

@test "workers, retries and the limit of a case go down to the inner rtest" {
    uses_clock
    driver A.good 'A.bad | fail' 'A.hangs | hang'
    expect_run 1 --retries 1 --case-timeout "$SCALE" "${CTEST[@]}"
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
    says 'cannot reach into a test such as quick'
    expect_run 1 --filter quick "${CTEST[@]}"
    says 'an rtest of its own runs them'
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

@test "a test that starts its own set again ends with an error" {
    git init -q
    ctest_file "add_test(again rtest -t s)"
    testset '<run>ctest --output-on-failure</run>'
    expect_run 1 -t s
    says 'would never end'
}
