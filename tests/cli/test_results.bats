#!/usr/bin/env bats
# `results` on a <program>: the cases in the JUnit files that a ctest test writes.

load helpers

GOOD='<testcase name="good"/>'
BAD='<testcase name="bad"><failure message="no"/></testcase>'

# junit_test NAME FILE CASES [COMMAND]: a ctest test that writes the file, and then runs the command.
junit_test() {
    tool "$1" "echo '<testsuite name=\"suite\">$3</testsuite>' > $2; ${4-}"
    ctest_file "add_test($1 $TOOLS/$1)"
}

entries() {
    testset "<run>ctest ${2-}</run>" "$1"
}

# both_ways CODE NAME=STATUS...
both_ways() {
    expect_run "$1" -t s
    results_are "${@:2}"
    expect_run "$1" -t s -j2
    results_are "${@:2}"
}

@test "the cases of the file take the place of the test's result" {
    junit_test py py.xml "$GOOD$BAD" 'exit 1'
    entries '<program name="py" results="py.xml"/>'
    both_ways 1 good=passed bad=failed
    message_has bad no
    json_is '[.results[].program] | unique' '["py"]'
    never_says 'no cases'
    expect_run 1 -t s --rerun-failed
    results_are good=passed bad=failed
}

@test "a failed case is red although the test passes, and a failing status is although no case fails" {
    junit_test a a.xml "$BAD"
    junit_test b b.xml "$GOOD" 'exit 3'
    entries '<program name="a" results="a.xml"/><program name="b" results="b.xml"/>'
    both_ways 1 bad=failed good=passed b=failed
}

@test "an old file, an empty one or a damaged one is never green" {
    ctest_file 'add_test(py true)'
    echo "<testsuite>$GOOD</testsuite>" > build/py.xml
    entries '<program name="py" results="py.xml"/>'
    both_ways 3 py=not_run
    message_has py 'py.xml was there before it started'
    rm build/CTestTestfile.cmake
    junit_test py py.xml ''
    both_ways 3 py=not_run
    junit_test py py.xml "$GOOD<testcase"
    run rtest -t s -R py
    [ "$status" -ne 0 ]
}

@test "a skipped test needs no file" {
    ctest_file 'add_test(py sh -c "exit 77")' 'set_tests_properties(py PROPERTIES SKIP_RETURN_CODE 77)' 'add_test(other true)'
    entries '<program name="py" results="py.xml"/>'
    both_ways 0 py=skipped other=passed
}

@test "a known failure names a case or the whole test, and an exclusion says that it cannot apply" {
    junit_test py py.xml "$GOOD$BAD" 'exit 1'
    entries '<program name="py" results="py.xml"/><known-failure reason="r">bad</known-failure>'
    both_ways 0 good=passed bad=known_failure
    says 'could not check'
    expect_exit 0 rtest lint
    never_says warning
    entries '<program name="py" results="py.xml"/><known-failure reason="r">py</known-failure>'
    both_ways 0 py=known_failure
    entries '<program name="py" results="py.xml"/><exclude reason="r">bad</exclude>'
    both_ways 1 good=passed bad=failed
    says 'cannot leave out cases of py'
}

@test "a retry has its own file" {
    junit_test py py.xml "$GOOD" "[ -e seen ] && exit; touch seen; echo '<testsuite>$BAD</testsuite>' > py.xml; exit 1"
    entries '<program name="py" results="py.xml"/>'
    expect_run 0 -t s --retries 1
    results_are good=passed py=flaky
}

@test "tests that share a pattern each get their own cases" {
    junit_test py_a py-a.xml "$GOOD"
    junit_test py_b py-b.xml "$BAD" 'exit 1'
    junit_test py_c py-a.xml '<testcase name="third"/>'
    entries '<program name="py_*" results="py-*.xml"/>'
    for way in '' -j3; do
        expect_run 1 -t s $way
        json_is '[.results[] | "\(.program):\(.name)"] | sort' '["py_a:good","py_b:bad","py_c:third"]'
    done
    ctest_file 'set_tests_properties(py_b PROPERTIES WILL_FAIL ON)'
    expect_run 0 -t s -j3
    results_are good=passed py_b=passed third=passed
    sed -i /WILL_FAIL/d build/CTestTestfile.cmake
    entries '<program name="py_*" results="py-*.xml"/>' '--repeat until-fail:1'
    expect_run 1 -t s
    results_are py_a=passed py_b=failed py_c=passed
    says 'not read'
}

@test "explain and lint know the attribute" {
    junit_test py py.xml "$GOOD"
    entries '<program name="py" results="py.xml"/>'
    expect_exit 0 rtest explain -t s py
    says 'takes its cases from py.xml'
    xmllint --noout --schema "$ROOT/packaging/rtest.xsd" rtest.xml
    testset '<run>py</run>' '<program name="py" results="py.xml"/>'
    run rtest lint
    says 'put results on its <run>'
    entries '<program name="py" results=" "/>'
    expect_exit 2 rtest -t s
    says 'rtest.xml:5: results is empty'
}

@test "a note that offers -j1 says what would keep that from working" {
    FRAMEWORK=doctest ctest_program d a b
    entries ''
    expect_run 0 -t s
    says 'with -j1, each has its own'
    never_says 'once rid of'
    entries '' '--repeat until-fail:1'
    expect_run 0 -t s
    says 'once rid of --repeat'
}

@test "a test with results is never reused, since its status does not show its cases" {
    junit_test py py.xml "$BAD"
    entries '<program name="py" results="py.xml"/>'
    expect_run 1 -t s --reuse
    expect_run 1 -t s --reuse
    results_are bad=failed
}
