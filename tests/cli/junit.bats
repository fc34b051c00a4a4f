#!/usr/bin/env bats
# --junit, as Jenkins and GitLab read it.
# bats file_tags=windows

load helpers

xpath_is() {
    same "$(xmllint --xpath "$1" out.xml)" "$2" "$1"
}

# Every kind of result, awkward bytes, and names that repeat.
awkward_report() {
    program p A.Good A.Good 'A.Bad | print \x00\x1b[31m\xff\xef\xbf\xbe]]> | fail <a> & "b" \x01\xc3' \
        'A.Skips | skip no GPU' 'A.Dies | segv'
    testset '<run name="r">p</run><run name="r">p</run><run name="a &lt;b>">exit 3</run><run>p --gtest_filter=None</run>'
    expect_run 1 -t s --junit out.xml
}

@test "the report passes Jenkins' schema" {
    need_shared
    awkward_report
    xmllint --noout --schema "$SHARED/schemas/jenkins-junit-10.xsd" out.xml
    expect_run 0 --junit out.xml -- true
    xmllint --noout --schema "$SHARED/schemas/jenkins-junit-10.xsd" out.xml
}

@test "statuses become elements, the counts agree, and no two cases share a name" {
    awkward_report
    xpath_is 'concat(count(//testcase), " ", count(//failure), " ", count(//error), " ", count(//skipped))' '12 3 3 2'
    xpath_is 'concat(/*/@tests, " ", /*/@failures, " ", /*/@errors, " ", sum(//testsuite/@skipped))' '12 3 3 2'
    xpath_is 'contains(//testcase[@name="A.Bad"]/failure, "<a> & ")' true
    xpath_is 'string(//skipped/@message)' 'no GPU'
    same "$(xmllint --xpath '//testcase/@classname | //testcase/@name' out.xml | paste - - | sort -u | wc -l)" 12
}

@test "a verdict that no case explains is a case of its own" {
    program p A.Good
    expect_run 4 --junit out.xml -- build/p --gtest_filter=None
    xpath_is 'contains(//error, "selected no tests")' true
}

@test "the report stays under GitLab's 30 MB" {
    head -c 70000 /dev/zero | tr '\0' '"' | fold -w 100 > noise
    { echo "@first | print start" && seq -f "A.Case%.0f | fail $(head -c 9000 noise | tr -d '\n')" 400; } | program p
    rtest --junit out.xml -- build/p > /dev/null || true
    [ "$(wc -c < out.xml)" -lt 30000000 ]
    xpath_is 'count(//failure)' 400
}

@test "a report whose names alone pass GitLab's 30 MB comes with a warning" {
    local count
    for count in 2900 3000; do
        jq -nc --argjson count $count '{version: 1, type: "rtest-journal"},
            (range($count) | {type: "result", index: ., run: "r", program: "p", name: "\("n" * 10000)\(.)", status: "passed"}),
            {type: "end", records: ($count + 1)}' > $count.jsonl
    done
    expect_exit 0 rtest report 2900.jsonl --junit out.xml
    never_says GitLab
    expect_exit 0 rtest report 3000.jsonl --junit out.xml
    says 'warning: the JUnit report has 30.1 MB, and GitLab refuses'
    says --shard
}
