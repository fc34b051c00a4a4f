#!/usr/bin/env bats
# `rtest report` on the files of other tools.

load helpers

expect_report() {
    rm -f out.json
    expect_exit "$1" rtest report --json out.json "${@:2}"
}

mixed_program() {
    program mixed "A.Pass" "A.Fail | fail expected 9" "A.Skip | skip no GPU"
}

is_mixed() {
    expect_report 1 "$1"
    results_are A.Pass=passed A.Fail=failed A.Skip=skipped
    message_has A.Fail "expected 9"
}

@test "GoogleTest's XML, JSON and log say the same" {
    mixed_program
    run build/mixed --gtest_output=xml:a
    run build/mixed --gtest_output=json:b
    echo "$output" > c
    is_mixed a
    message_has A.Skip "no GPU"
    is_mixed b
    is_mixed c
    iconv -t UTF-16 b > wide
    is_mixed wide
    is_mixed <(cat a)
}

@test "a log reads the same with colour, CRLF, UTF-16 or timestamps" {
    mixed_program
    build/mixed --gtest_color=yes | sed 's/$/\r/' > log || true
    local prefix
    for prefix in '' '2026-01-31T12:00:00.1234567Z ' '2026-01-31T12:00:00.123456Z 01O ' \
        '[2026-01-31T12:00:00.123Z] ' '12:00:00  ' 'job\tstep\t2026-01-31T12:00:00.1Z '; do
        sed "s/^/$prefix/" log > stamped
        is_mixed stamped
        json_is '.results[1].message' "expected 9"
    done
    sed 's/ /\xc2\xa0/g; s/\r/  /' log > pasted
    is_mixed pasted
    iconv -t UTF-16 log > wide
    is_mixed wide
    iconv -t UTF-16BE log > wide
    is_mixed wide
}

@test "a log holds several programs, and a crash in one is not undone by its rerun" {
    program dies "A.One" "A.Two | abort"
    program lives "A.Two"
    { build/dies || build/lives; } > log
    expect_report 1 log
    results_are A.One=passed A.Two=crashed A.Two=passed
}

@test "a program that a case starts is part of that case" {
    program child "C.Fails | fail on purpose"
    program parent "P.Runs | shell ! build/child"
    build/parent > log
    expect_report 0 log
    results_are P.Runs=passed
}

@test "no file that is cut short at a line passes" {
    ctest_program good "A.One" "A.Two"
    build/good --gtest_output=json:report.json | sed '/PASSED/d' > gtest.log
    build/good --gtest_output=xml:report.xml
    ctest --test-dir build -V --output-junit junit.xml | sed -n '1,/tests passed/p' > ctest.log
    local file lines
    for file in gtest.log ctest.log report.json report.xml build/junit.xml; do
        expect_report 0 "$file"
        for ((lines = $(wc -l < "$file") - 1; lines >= 0; lines--)); do
            head -n $lines "$file" > short
            ! rtest report short > /dev/null || { echo "$file passes with $lines lines" && false; }
        done
    done
}

@test "a listing, or a report of cases that never started, is no pass" {
    program p "@setup A | fail no memory" "A.One"
    build/p --gtest_list_tests --gtest_output=xml:list.xml
    build/p --gtest_list_tests --gtest_output=json:list.json
    expect_report 3 list.xml
    says "lists cases without their results"
    expect_report 3 list.json
    build/p --gtest_output=xml:report.xml > log || true
    expect_report 1 log
    run rtest report report.xml
    [[ $status == [13] ]]
}

@test "GoogleTest's XML passes with disabled cases, but not with an error that a script added" {
    program p "A.One" "A.DISABLED_Two"
    build/p --gtest_output=xml:report.xml
    expect_report 0 report.xml
    results_are A.One=passed A.DISABLED_Two=skipped
    sed -i 's|</testsuite>|<error message="crashed at exit"/>&|' report.xml
    expect_report 3 report.xml
}

@test "a brief log gives its failures, and one result for the rest" {
    mixed_program
    build/mixed --gtest_brief=1 > brief.log || true
    expect_report 1 brief.log
    results_are A.Fail=failed brief=passed
}

@test "ctest's logs and JUnit give cases where the output is there" {
    ctest_program good "G.One"
    ctest_program bad "B.One" "B.Two | fail expected 9"
    ctest_program dies "D.One | segv"
    ctest_file "add_test(absent /no/such/program)" 'add_test(skips sh -c "exit 7")' \
        "set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 7)"
    ctest --test-dir build > plain.log 2>&1 || true
    ctest --test-dir build --output-on-failure > failures.log 2>&1 || true
    ctest --test-dir build -j3 -V --output-on-failure --output-junit junit.xml 2>&1 |
        sed 's/^/12:00:00 /' > verbose.log
    local others=(absent=failed skips=skipped) cases=(B.One=passed B.Two=failed D.One=crashed)
    expect_report 1 plain.log
    results_are good=passed bad=failed dies=crashed "${others[@]}"
    expect_report 1 failures.log
    results_are good=passed "${cases[@]}" "${others[@]}"
    expect_report 1 verbose.log
    results_are G.One=passed "${cases[@]}" "${others[@]}"
    expect_report 1 build/junit.xml
    results_are G.One=passed "${cases[@]}" "${others[@]}"
}

@test "an early exit that ctest passed is a crash" {
    ctest_program early "A.One | exit 0"
    ctest --test-dir build -V > log
    expect_report 1 log
    results_are A.One=crashed
}

@test "a ctest log that stops inside a test gives a crash, and a repeat gives flaky" {
    ctest_file 'add_test(t sh -c "test -e once || ! touch once")'
    ctest --test-dir build --repeat until-pass:2 > log
    expect_report 0 log
    results_are t=flaky
    sed '/Start/q' log > short
    expect_report 1 short
    results_are t=crashed
}

@test "a step that failed after its tests passed is incomplete" {
    program p "A.One"
    { build/p && echo '##[error]Process completed with exit code 139.'; } > log
    expect_report 3 log
}

@test "rtest's own JUnit keeps every status" {
    program p "A.Pass" "A.Fail | fail expected 9" "A.Skip | skip no GPU" "A.Crash | abort" \
        "A.Known | fail old" "A.Fixed" "A.Flaky | shell ! mkdir once"
    testset '<run name="r">./p</run>' '<known-failure reason="bug">A.Known A.Fixed</known-failure>'
    expect_run 1 -t s --retries 1 --no-stacks --junit junit.xml
    local query='[.results[] | [.program, .name, .status, (select(.status != "flaky") | .message)]]' before
    before=$(jq -c "$query" out.json)
    expect_report 1 junit.xml
    json_is .summary.flaky 1
    json_is "$query" "$before"
    expect_run 1 --fail-on-skip GPU --filter A.Skip --junit junit.xml -- build/p
    expect_report 1 junit.xml
    expect_run 4 --junit junit.xml -- build/p --gtest_filter=None
    expect_report 4 junit.xml
}

@test "pytest's JUnit" {
    cat > junit.xml << 'EOF'
<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="own" errors="1" failures="1" tests="8">
<testcase classname="t.test_a" name="ok[1]" time="0.5"/>
<testcase classname="t.test_a" name="bad"><failure message="assert 1 == 2">def bad():
E   assert 1 == 2

t/test_a.py:7: AssertionError</failure></testcase>
<testcase classname="t.test_a" name="broken"><error message="failed on setup"/></testcase>
<testcase classname="t.test_a" name="skips"><skipped type="pytest.skip" message="no GPU"/></testcase>
<testcase classname="t.test_a" name="xfails"><skipped type="pytest.xfail" message="bug"/></testcase>
</testsuite></testsuites>
EOF
    expect_report 1 junit.xml
    results_are 't.test_a.ok[1]=passed' t.test_a.{bad=failed,broken=failed,skips=skipped,xfails=known_failure}
    message_has t.test_a.bad "assert 1 == 2"
    says t/test_a.py:7
    never_says "a suite counts" # the other three are subtests
}

@test "JUnit that tells of a failure in any way does not pass" {
    local code body
    while read -r code body; do
        echo "<testsuite name='s' $body</testsuite>" > junit.xml
        expect_report "$code" junit.xml
    done << 'EOF'
1 ><testcase name="a"><failure type="passed"/></testcase>
1 ><testcase name="a"><skipped/><error type="known_failure"/></testcase>
1 ><testcase name="a"/><error message="the suite broke"/>
1 ><testcase name="a" status="FAILED"/>
1 ><testcase name="a"><rerunFailure type="x"/></testcase>
3 ><testcase name="a" status="notrun"/>
3 failures="1"><testcase name="a"/>
3 tests="2"><testcase name="a"/>
4 tests="0">
EOF
}

@test "an empty, unknown or missing file is named, and the others still count" {
    echo '<testsuite><testcase name="a"/></testsuite>' > good.xml
    : > empty
    echo hello > text
    echo '<?xml version="1.0"?><html/>' > page
    local cause
    for cause in "empty: the file is empty" "text: not an rtest journal" "page: XML, but not JUnit" \
        "absent: No such file" "build: Is a directory"; do
        expect_report 3 good.xml "${cause%%:*}"
        says "$cause"
        results_are a=passed
    done
}

@test "files in which every test skipped are empty, unless --allow-empty accepts that" {
    program p 'A.One | skip no GPU'
    program q B.One
    build/p --gtest_output=xml:skips.xml > skips.log
    build/q --gtest_output=xml:passes.xml
    expect_report 4 skips.xml skips.log
    expect_report 0 skips.xml passes.xml
    expect_report 0 --allow-empty skips.xml
    expect_exit 4 rtest --results empty.jsonl -- build/q --gtest_filter=None
    expect_report 0 --allow-empty empty.jsonl
    says 'matches no case), which --allow-empty accepts'
}

@test "ctest's LastTest.log gives each test the verdict that ctest gave it" {
    ctest_program leaks 'A.One | at-exit 1'
    ctest_program good B.One
    ctest_file 'add_test(script false)' 'add_test(absent /no/such/program)'
    run ctest --test-dir build
    expect_report 1 build/Testing/Temporary/LastTest.log
    results_are A.One=passed leaks=failed B.One=passed script=failed absent=failed
}

@test "a log that ends in a sanitizer's report is no pass" {
    program p A.Leaks
    local report
    for report in '==7==ERROR: LeakSanitizer: detected memory leaks' '========= ERROR SUMMARY: 2 errors' \
        '==7== ERROR SUMMARY: 1 errors from 1 contexts' 'ThreadSanitizer: reported 1 warnings'; do
        { build/p && echo "$report"; } > p.log
        expect_report 1 p.log
        results_are A.Leaks=passed p=failed
    done
    { build/p && echo '========= ERROR SUMMARY: 0 errors'; } > p.log
    expect_report 0 p.log
}

@test "output that stands on a JUnit suite goes to its failures" {
    echo '<testsuite name="s" tests="9"><testcase name="bad"><failure message="no"/></testcase>
        <system-out>the device was reset</system-out></testsuite>' > suite.xml
    expect_report 1 suite.xml
    json_is '.results[0].output | test("was reset")' true
}

@test "a log that ends in a fatal report of any sanitizer fails" {
    program p A.One
    local line
    for line in 'u.cpp:3:42: runtime error: signed integer overflow' 'AddressSanitizer:DEADLYSIGNAL' \
        '==1==LeakSanitizer has encountered a fatal error.' \
        '========= RACECHECK SUMMARY: 2 hazards displayed (2 errors, 0 warnings)'; do
        { build/p && echo "$line"; } > p.log
        expect_exit 1 rtest report p.log
    done
}

@test "a discovered test that ran no case is no pass, also where its name has the case's value" {
    program p A.One
    ctest_file "add_test(I/P.Case/42 $PWD/build/p --gtest_filter=I/P.Case/0 --gtest_also_run_disabled_tests)"
    ctest --test-dir build -V > ctest.log
    expect_exit 3 rtest report ctest.log
}

@test "doctest's warnings are no failures" {
    echo '<testsuite name="s"><testcase name="a"><failure type="WARN" message="0"/></testcase></testsuite>' > d.xml
    expect_exit 0 rtest report d.xml
}

@test "a stack trace inside a failure starts on a line of its own" {
    echo '<testsuite name="s"><testcase name="a"><failure>no device<stackTrace>at open</stackTrace></failure></testcase></testsuite>' > s.xml
    expect_report 1 s.xml
    json_is '.results[0].message' $'no device\nat open'
}
