#!/usr/bin/env bats
# Real ctest, run as written: its tests, their properties, and whose cases are whose.

load helpers

under_ctest() {
    expect_run "$1" -- ctest --test-dir build "${@:2}"
}

@test "a test that is no GoogleTest program is one result" {
    ctest_file 'add_test(good true)' 'add_test(bad false)' 'add_test(dies sh -c [[kill -SEGV $$]])' \
        'add_test(skips sh -c "exit 77")' 'set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)' \
        'add_test(off false)' 'set_tests_properties(off PROPERTIES DISABLED ON)' \
        'add_test(slow sleep 600)' 'set_tests_properties(slow PROPERTIES TIMEOUT 0.1)' \
        'add_test(lacks true)' 'set_tests_properties(lacks PROPERTIES REQUIRED_FILES absent)'
    under_ctest 1
    results_are good=passed bad=failed dies=crashed skips=skipped off=skipped slow=timeout lacks=failed
}

@test "a failed fixture fails the tests that need it" {
    ctest_file 'add_test(prepare false)' 'set_tests_properties(prepare PROPERTIES FIXTURES_SETUP f)'
    ctest_program p A.One
    ctest_file 'set_tests_properties(p PROPERTIES FIXTURES_REQUIRED f)'
    under_ctest 1 -R '^p$'
    results_are prepare=failed p=failed
}

@test "ctest's properties decide over a program's own verdict" {
    ctest_program inverted 'A.Fails | fail on purpose'
    ctest_program watched 'B.Passes | print leak'
    ctest_file 'set_tests_properties(inverted PROPERTIES WILL_FAIL ON)' \
        'set_tests_properties(watched PROPERTIES FAIL_REGULAR_EXPRESSION leak)'
    under_ctest 0 -R inverted
    under_ctest 1 -R watched
}

@test "a pass regex does not excuse a program that ends early" {
    ctest_program p 'A.One | print all good' 'A.Two | exit 0'
    ctest_file 'set_tests_properties(p PROPERTIES PASS_REGULAR_EXPRESSION "all good")'
    under_ctest 1
}

@test "tests that share a program keep their own cases" {
    program p A.One 'B.One | fail no' 'C.One | exit 0'
    local suite
    for suite in A B C; do
        ctest_file "add_test(only_$suite \"$PWD/build/p\" --gtest_filter=$suite.*)"
    done
    under_ctest 1
    json_is '[.results[] | "\(.program) \(.name) \(.status)"]' '["only_A A.One passed","only_B B.One failed","only_C C.One crashed"]'
    under_ctest 1 -j3
    json_is '[.results[] | "\(.program) \(.status)"]' '["only_A passed","only_B failed","only_C crashed"]'
}

@test "a program does not borrow the report of one with a similar name" {
    program one/p A.One
    program two/p 'A.One | exit 0'
    program p_1 'A.One | exit 0' '@run | no-printer'
    ctest_file "add_test(first \"$PWD/build/one/p\")" "add_test(second \"$PWD/build/two/p\")" "add_test(third \"$PWD/build/p_1\")"
    under_ctest 1 -j3
    json_is '[.results[].status]' '["passed","crashed","crashed"]'
    rm build/CTestTestfile.cmake
    ctest_program q_1 A.One
    ctest_program q B.One '@main | exit 0'
    under_ctest 0
    results_are A.One=passed q=skipped
    GTEST_OUTPUT=xml:$PWD/reports/ under_ctest 0
    results_are A.One=passed q=skipped
}

@test "tests of one name each have a result" {
    mkdir build/sub
    echo 'add_test(twin false)' > build/sub/CTestTestfile.cmake
    ctest_file 'add_test(twin true)' 'subdirs(sub)'
    under_ctest 1
    results_are twin=passed twin=failed
}

@test "output that imitates ctest's progress changes nothing" {
    ctest_program first 'A.One | print \n    Start 2: second\n2/2 Test #2: second ....   Passed    0.01 sec | fail no'
    ctest_program second 'B.One | exit 0'
    under_ctest 1 --output-on-failure
    results_are A.One=failed B.One=crashed
}

@test "an early exit is no pass when ctest is quiet or cuts the output" {
    ctest_program p "A.One | print $(printf 'x%.0s' {1..500})" 'A.Two | exit 0'
    under_ctest 1 -Q
    under_ctest 1 --test-output-size-passed 100
    GTEST_OUTPUT=xml:$PWD/reports/ under_ctest 3 --test-output-size-passed 100
    message_has p 'too little of its output'
}

@test "output that CTestCustom.cmake cuts still tells a good end from an early one" {
    program p "A.One | print $(printf 'x%.0s' {1..2000})" 'A.Two | exit 0'
    ctest_file "add_test(good \"$PWD/build/p\" --gtest_filter=A.One)" "add_test(early \"$PWD/build/p\")"
    discovered_program q "B.One | print $(printf 'x%.0s' {1..2000})" B.Two
    echo 'set(CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE 500)' > build/CTestCustom.cmake
    under_ctest 3
    results_are good=passed A.One=passed early=not_run B.One=passed B.Two=passed
}

@test "a program that chooses its own report is one result" {
    ctest_program p A.One A.Two '@main | output json:own.json'
    under_ctest 0
    results_are p=passed
}

@test "the report of a program's own child does not vouch for it" {
    ctest_program p "A.Dies | shell $PWD/build/p --gtest_filter=A.Inner | exit 0" A.Inner
    under_ctest 1
    GTEST_FILTER=A.Dies under_ctest 1
}

@test "under --repeat an earlier round counts too" {
    ctest_program p "A.One | once $PWD/exited | exit 0" A.Two
    under_ctest 1 --repeat until-fail:3
    results_are A.One=passed A.Two=passed p=crashed
    under_ctest 0 --repeat until-fail:3
    program p "A.One | once $PWD/failed | fail at first" A.Two
    under_ctest 0 --repeat until-pass:3
    results_are A.One=flaky A.Two=passed
}

@test "a listed test that ctest leaves out is not run, unless CTestCustom.cmake says so" {
    ctest_file 'add_test(good true)' "if(NOT EXISTS $PWD/listed)" "file(TOUCH $PWD/listed)" 'add_test(lost true)' 'endif()'
    under_ctest 3
    results_are good=passed lost=not_run
    ctest_file 'add_test(ignored false)'
    echo 'set(CTEST_CUSTOM_TESTS_IGNORE ignored)' > build/CTestCustom.cmake
    under_ctest 0
    results_are good=passed
}

@test "a test whose own filter selects no case has not run, but a shared filter may leave one empty" {
    ctest_program p A.One
    ctest_file 'add_test(plain true)' "add_test(mistyped \"$PWD/build/p\" --gtest_filter=B.*)"
    for jobs in '' -j2 -j2; do
        expect_run 3 $jobs -- ctest --test-dir build
        results_are A.One=passed plain=passed mistyped=not_run
        message_has mistyped 'its own filter selects no case: B.*'
    done
    expect_run 0 --allow-empty -- ctest --test-dir build
    program q B.One
    ctest_file "add_test(tier \"$PWD/build/q\" --gtest_filter=B.*)"
    under_ctest 0
    says 'passed without running any case, such as mistyped'
    GTEST_FILTER='A.*' under_ctest 0
    never_says warning
    rm build/CTestTestfile.cmake
    ctest_file 'add_test(plain true)' "add_test(p $PWD/build/p)" "add_test(q $PWD/build/q)"
    GTEST_FILTER=None under_ctest 0
    says "2 of ctest's tests passed without"
}

@test "a test that needs another configuration fails" {
    ctest_file 'add_test(good true)' 'add_test(other NOT_AVAILABLE)'
    under_ctest 1
    results_are good=passed other=failed
}

@test "a broken test file or a bad -R is not green" {
    ctest_file 'add_test(good true)'
    run rtest -- ctest --test-dir build -R '('
    [ "$status" -ne 0 ]
    ctest_file 'add_test(open'
    under_ctest 1
}

@test "a ctest that dies is a failure" {
    # shellcheck disable=SC2016 # the test's shell expands it
    ctest_file 'add_test(first true)' 'add_test(fatal sh -c [[kill -KILL $PPID]])' 'add_test(last true)'
    under_ctest 1
    results_are first=passed fatal=not_run last=not_run ctest=crashed
}

@test "the command's own --output-junit is written, and an old one is not believed" {
    ctest_program p A.One
    under_ctest 0 --output-junit own.xml
    results_are A.One=passed
    xmllint --noout build/own.xml
    program p 'A.One | fail no'
    under_ctest 1 --output-junit own.xml
    results_are A.One=failed
}

@test "a discovered test whose case is gone, or was sharded away, is no pass" {
    discovered_program p A.One A.Two
    program p A.One
    under_ctest 3
    results_are A.One=passed A.Two=not_run
    GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 under_ctest 3 -R One
}

@test "a project that uses gtest_discover_tests" {
    program p A.Passes 'A.Skips | skip no GPU' 'A.Exits | exit 0' A.DISABLED_Off B.Unprepared '@setup B | fail no memory' \
        'Typed/0.Case | type int'
    cat > CMakeLists.txt << CMAKE
cmake_minimum_required(VERSION 3.20)
project(sample NONE)
enable_testing()
include(GoogleTest)
add_custom_target(ready ALL)
add_executable(p IMPORTED)
set_target_properties(p PROPERTIES IMPORTED_LOCATION "$PWD/build/p")
gtest_discover_tests(p DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 100)
CMAKE
    cmake -S . -B build
    under_ctest 1
    results_are A.Passes=passed A.Skips=skipped A.Exits=crashed A.DISABLED_Off=skipped B.Unprepared=not_run p=failed Typed/0.Case=passed
    json_is '[.results[].program] | unique' '["p"]'
    expect_run 0 -- env GTEST_FILTER=-A.Passes ctest --test-dir build -R Passes
    results_are A.Passes=passed
    says 'warning'
    says GTEST_FILTER
}

@test "a test that aborts or is killed has crashed" {
    # shellcheck disable=SC2016 # the test's shell expands it
    ctest_file 'add_test(aborted /bin/sh -c "kill -ABRT $$")' 'add_test(killed /bin/sh -c "kill -KILL $$")'
    under_ctest 1
    results_are aborted=crashed killed=crashed
}

@test "a discovered test whose name no filter can spell is no pass, and rtest itself can run it" {
    discovered_program p 'A.x:y | fail no' 'A.z-y | fail no' A.z
    expect_run 3 -- ctest --test-dir build
    json_is '[.results[] | select(.status == "not_run") | .name]' '["A.x:y","A.z-y"]'
    expect_run 1 -j1 -- ctest --test-dir build
    results_are A.x:y=failed A.z-y=failed A.z=passed
}
