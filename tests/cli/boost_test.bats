#!/usr/bin/env bats
# Boost.Test. one_judge.bats tries the faults that all frameworks share.

load helpers

boost_program() {
    FRAMEWORK=boost ctest_program p "$@"
    testset '<run>ctest</run>' "${ENTRIES-}"
}

# each_way CODE NAME=STATUS...: the same results directly and behind ctest, as written and in batches.
each_way() {
    local way
    for way in '-- build/p' '-j2 -- build/p' '-t s' '-t s -j2'; do
        echo "with $way"
        # shellcheck disable=SC2086 # several words
        expect_run "$1" $way
        results_are "${@:2}"
        never_says 'status 201'
    done
}

started_are() {
    same "$(started_cases | cut -f 2 | paste -sd ' ')" "$1" "the cases that started"
    rm -f "$PUPPET_TRACE"
}

@test "each case has a result, and a failed check its message and place" {
    boost_program top 'a/b/deep | write no line break' 'a/bad | print a clue | check 9' 'a/throws | throw oh no'
    each_way 1 top=passed a/b/deep=passed a/bad=failed a/throws=failed
    for way in '' -j2; do
        expect_run 1 -t s $way
        json_is '.results[] | select(.name == "a/bad") | [(.file | endswith("boost_puppet.cpp")), .line > 0]' '[true,true]'
        json_is '.results[] | select(.name == "a/bad") | .output | contains("a clue")' true
        message_has a/bad $'has failed [9 != 27]\nFailure occurred in a following context:\n    with 9'
        message_has a/throws 'std::runtime_error: oh no'
    done
    run sh -c "$(jq -r '.results[] | select(.name == "a/bad") | .reproduce' out.json)"
    says 'Running 1 test case...'
    says '[9 != 27]'
}

@test "the console shows what the command's log level asks for" {
    boost_program 'a | message hello' 'b | fail wrong'
    expect_run 1 -- build/p
    says 'error: in "b": wrong'
    never_says Entering
    never_says hello
    BOOST_TEST_LOG_LEVEL=message expect_run 1 -- build/p
    says hello
    never_says Entering
    expect_run 1 -- build/p -l test_suite
    says 'Entering test case "a"'
    expect_run 1 -j2 -- build/p --run_test=a --log_level=mistyped
}

@test "disabled cases and failed preconditions are skips" {
    boost_program a 'off | disabled' 'unmet | unmet' 'gone/x | disabled' '@skip s' s/one s/inner/two
    each_way 0 a=passed off=skipped unmet=skipped gone/x=skipped s/one=skipped s/inner/two=skipped
    message_has s/one 'precondition failed: no device'
}

@test "a test that has only disabled cases fails, as in ctest" {
    boost_program 'off | disabled'
    expect_run 1 -t s
    expect_run 1 -t s -j2
}

@test "a case may have the failures that it expects, and no more" {
    boost_program 'just | expects 1 | fail one' 'fewer | expects 1'
    each_way 0 just=known_failure fewer=passed
    rm build/CTestTestfile.cmake
    boost_program 'just | expects 1 | fail one' 'more | expects 1 | fail one | fail two' 'throws | expects 1 | throw up'
    each_way 1 just=known_failure more=failed throws=failed
}

@test "a fixture's failure is red, although other cases' expected failures hide it from Boost.Test" {
    boost_program 'a | expects 5' '@teardown s | fail a leak' s/x
    build/p
    each_way 1 a=passed s/x=passed p=failed
    message_has p 'a leak'
}

@test "a set-up that fails or crashes costs only its suite" {
    boost_program a '@setup s | throw no handle' s/x s/y z
    each_way 1 a=passed s/x=not_run s/y=not_run z=passed p=failed
    FRAMEWORK=boost program p a '@setup s | _exit 0' s/x s/y z
    expect_run 1 -- build/p
    results_are a=passed s/x=not_run s/y=not_run z=passed p=crashed
    message_has p 'the set-up of s'
    FRAMEWORK=boost program p '@setup | throw no device' a s/x
    each_way 1 a=not_run s/x=not_run p=failed
}

@test "a signal is a crash, whether or not Boost.Test catches it" {
    boost_program a 'aborts | abort' 'dies | segv' z
    for option in '' --catch_system_errors=yes; do
        expect_run 1 -- build/p $option
        results_are a=passed aborts=crashed dies=crashed z=passed
    done
    expect_run 1 -t s
    results_are a=passed aborts=crashed dies=crashed z=not_run
    never_says 'status 201'
}

@test "a case that runs past its timeout() has timed out" {
    boost_program 'slow | timeout 1 | hang' z
    expect_run 1 -- build/p
    results_are slow=timeout z=passed
}

@test "the command's filter selects what it does by hand" {
    boost_program 's/a | label x' s/ab 's/off | disabled | label x' 't/a | needs s/ab' t/u/b 'last | needs s/off'
    local filter expected
    for filter in s 's/a*' '*/a' s/a,ab:t/u @x '!s' '!@x' +s/off +s t/a 't/a:!s' last s:s/a s/a:s; do
        build/p "--run_test=$filter"
        expected=$(started_cases | cut -f 2 | paste -sd ' ')
        rm -f "$PUPPET_TRACE"
        expect_run 0 --allow-empty --split process -- build/p -t "$filter"
        started_are "$expected"
        never_says warning
    done
    BOOST_TEST_RUN_FILTERS=t/u expect_run 0 -j2 -- build/p
    results_are t/u/b=passed
    says 'narrows the selection: BOOST_TEST_RUN_FILTERS=t/u'
}

@test "entries and --filter take paths and labels" {
    ENTRIES='<exclude tag="slow" reason="r"/><known-failure reason="r">s/bad</known-failure>' \
        boost_program s/a 's/b | label slow' 's/bad | fail wrong' t/a t/b
    expect_run 0 -t s
    results_are s/a=passed s/bad=known_failure t/a=passed t/b=passed
    expect_run 0 -t s --filter 't/*'
    results_are t/a=passed t/b=passed
}

@test "cases that depend on each other stay in one process and on one shard" {
    boost_program 's/first | set ready' x y 't/second | needs s/first | unless ready | fail too early' z
    expect_run 0 -j2 --split process -- build/p
    started_are 's/first t/second x y z'
    for shard in 1 2 3; do expect_run 0 --shard $shard/3 -- build/p; done
    started_are 's/first t/second x y z'
    expect_run 0 --filter t/second -- build/p
    results_are s/first=passed t/second=passed
}

@test "a dependency that is excluded or disabled is not brought along" {
    ENTRIES='<exclude reason="r">a</exclude>' boost_program a 'b | needs a' 'off | disabled' 'c | needs off' z
    expect_run 0 -t s
    results_are b=skipped off=skipped c=skipped z=passed
    started_are z
}

@test "a dependency that fails or crashes costs only its dependants" {
    ENTRIES='<known-failure reason="r">a</known-failure>' boost_program 'a | fail wrong' 'b | needs a' z
    expect_run 0 -t s
    results_are a=known_failure b=skipped z=passed
    FRAMEWORK=boost program p 'a | segv' 'b | needs a' 'c | needs b' z
    expect_run 1 -- build/p
    results_are a=crashed b=not_run c=not_run z=passed
}

@test "a retry that its dependency prevents excuses nothing" {
    boost_program 'a | every 2 count | fail a race' 'b | needs a | fail wrong'
    expect_run 1 --retries 1 -- build/p
    json_is '.results[] | select(.name == "b") | .status' failed
}

@test "the command's own logs are written, and its arguments passed on" {
    boost_program 'a | message hello' 'b | fail wrong'
    expect_run 1 -j2 -- build/p --logger=HRF,message,own.log:JUNIT,all,own.xml --report_sink=report.txt -- --help
    results_are a=passed b=failed
    says 'cannot split'
    grep -q hello own.log
    same "$(grep -c '<testcase' own.xml) $(grep -c Entering own.log)" '2 0'
    grep -q '1 failure' report.txt
    cp own.xml before.xml
    expect_exit 0 rtest list -- build/p --logger=JUNIT,all,own.xml
    cmp own.xml before.xml
}

@test "options that would hide a failure from ctest hide none" {
    FRAMEWORK=boost program p a 'b | fail wrong'
    testset '<run>ctest</run>'
    for options in --result_code=no '--log_level=nothing --report_level=no -c no' --output_format=XML '--log_sink=own.log'; do
        echo "add_test(p \"$PWD/build/p\" $options)" > build/CTestTestfile.cmake
        expect_run 1 -t s
        results_are a=passed b=failed
        message_has b wrong
    done
}

@test "behind real ctest, a regex or a log level of the test's own leaves the passes as one result" {
    boost_program a test_failure 'known | expects 1 | fail as expected'
    ctest_file 'set_tests_properties(p PROPERTIES FAIL_REGULAR_EXPRESSION test_failure)'
    expect_run 0 -t s
    results_are p=passed known=known_failure
    says 'with -j1'
    expect_run 0 -t s -j1
    results_are a=passed test_failure=passed known=known_failure

    FRAMEWORK=boost program p a 'b | fail wrong' 'c | _exit 0'
    echo "add_test(p \"$PWD/build/p\" --log_level=message)" > build/CTestTestfile.cmake
    expect_run 1 -t s
    message_has b wrong
    json_is '.results[] | select(.name == "c") | .status' crashed
}

@test "a program that changes its log is still judged" {
    boost_program '@setup | log-to-cout' a 'b | fail wrong'
    each_way 1 a=passed b=failed
    FRAMEWORK=boost program p '@setup | quiet' a 'b | fail wrong' z
    expect_run 1 -- build/p
    message_has b wrong
    FRAMEWORK=boost program p '@setup | quiet' a z
    expect_run 0 -- build/p
    results_are p=passed
    says 'one result'
    FRAMEWORK=boost program p '@setup | quiet' a 'b | _exit 0'
    expect_run 1 -- build/p
}

@test "a program that ignores its arguments is judged by its console" {
    boost_program '@main | deaf' a 'b | fail wrong'
    each_way 1 a=passed b=failed
    message_has b wrong
}

@test "a forked child that finishes the run changes no result" {
    boost_program s/a 's/b | fork' t/c
    each_way 0 s/a=passed s/b=passed t/c=passed
}

@test "a shuffled order can be repeated" {
    boost_program a b c d e f g 'h | fail wrong'
    expect_run 1 -- build/p --random
    json_is '.results[] | select(.name == "h") | .seed > 1' true
    rm "$PUPPET_TRACE"
    expect_run 1 --shuffle=1 -- build/p
    local order
    order=$(cut -f 2 "$PUPPET_TRACE" | head -8)
    [ "$order" != "$(sort <<< "$order")" ]
}

@test "a wrapper is declared as boost-test" {
    boost_program a b
    tool wrap "exec '$PWD/build/p' \"\$@\""
    expect_run 0 -j2 --framework boost-test -- wrap
    results_are a=passed b=passed
}

@test "a static build with data and template cases" {
    cat > t.cpp <<'END'
#define BOOST_TEST_MODULE t
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
using types = std::tuple<int, std::pair<int, char>>;
BOOST_AUTO_TEST_CASE_TEMPLATE(sizes, T, types) { BOOST_CHECK_EQUAL(sizeof(T), 4); }
BOOST_DATA_TEST_CASE(values, boost::unit_test::data::xrange(2), n) { BOOST_CHECK_EQUAL(n, 0); }
END
    c++ -s -o t t.cpp -l:libboost_unit_test_framework.a
    expect_run 1 -j2 --split process -- ./t
    results_are 'sizes<int>=passed' 'sizes<std__pair<int_ char>>=failed' values/_0=passed values/_1=failed
    message_has values/_1 'n = 1;'
}

@test "the default failure-regex spares the lines that a framework prints when all is well" {
    FRAMEWORK=boost program p a
    FRAMEWORK=doctest program d a b
    tool hide "$PWD/build/p && $PWD/build/d && echo \"\$1\""
    testset "<run>hide \"\$LINE\"</run>"
    LINE='No errors detected.' expect_run 0 -t s
    LINE='error: *** No errors detected' expect_run 1 -t s
    LINE='[doctest] assertions: 9 | 8 passed | 1 failed |' expect_run 1 -t s
    testset '<run>hide ok</run>' '' 'failure-regex="No errors"'
    expect_run 1 -t s
}
