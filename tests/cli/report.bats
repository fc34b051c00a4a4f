#!/usr/bin/env bats
# rtest report, and what all formats have in common.
# bats file_tags=windows

load helpers
load report_helpers

xml_is() {
    same "$(xmllint --xpath "$1" out.xml)" "$2" "$1"
}

# The Markdown outside fenced blocks and code spans.
prose() {
    awk 'fence { if ($0 == fence) fence = ""; next } /^```+$/ { fence = $0; next } { gsub(/`[^`]*`/, ""); print }' out.md
}

# bats test_tags=posix
@test "each format shows crashes, retries, known failures and failures outside cases" {
    program p 'A.Dies | segv' 'A.Known | fail off by one' 'A.Flaky | once seen | fail not yet'
    program q B.One '@environment-teardown | fail leaked'
    testset '<run name="p">./p</run><run name="q">./q</run>' '<known-failure reason="bug 456">A.Known</known-failure>'
    expect_run 1 -t s --retries 1 --junit out.xml --markdown out.md
    results_are A.Dies=crashed A.Known=known_failure A.Flaky=flaky B.One=passed q=failed
    json_is '.results[] | select(.name == "A.Flaky") | [.attempts[].status]' '["failed"]'
    xml_is 'string(//*[@name="A.Dies"]/error/@type)' crashed
    xml_is 'count(//*[@name="A.Flaky"]/flakyFailure)' 1
    xml_is 'contains(//*[@name="A.Known"]/skipped/@message, "bug 456")' true
    xml_is 'contains(//testcase[@name="q"]/failure, "leaked")' true
    output=$(< out.md)
    says '1 test crashed in 2 attempts'
    says SIGSEGV
    says '--gtest_filter=A.Dies'
    says 'Flaky: 1'
    says "1 × bug 456 (\`p: A.Known\`)"
    says leaked

    expect_exit 1 rtest report --json again.json --junit again.xml --markdown again.md
    diff out.md again.md
    same "$(jq '.results[] | del(.started)' again.json)" "$(jq '.results[] | del(.started)' out.json)"
    same "$(sed 's/time="[^"]*"//' again.xml)" "$(sed 's/time="[^"]*"//' out.xml)"
}

@test "names, tags and messages stay text in every format" {
    # shellcheck disable=SC2016 # the backticks and dollars are the test
    local evil texts=('<img src\u003dx></details>@team #12 GH-3 :smile: [a](http://b.c) www.d.e **f** $g$ \u001b[31m\u001b]0;t\u0007\u009b\n# h'
        '`</code>@team | <b>\n```\n<i>@team\n````\n]]>')
    for evil in "${texts[@]}"; do
        evil=${evil// /\\u0020}
        job 1 "project=$evil runner=$evil $evil=$evil" "$evil="{failed,skipped,flaky,known_failure,not_run}"=$evil"
        job 2 "project=$evil $evil=plain" A=passed
        expect_exit 1 rtest report ./*.jsonl --baseline 2.jsonl --json out.json --junit out.xml --markdown out.md
        same "$(LC_ALL=C grep -c $'[\x01-\x08\x0b-\x1f]\\|\xc2\x9b' - out.{json,xml,md} <<< "$output" | cut -d : -f 2 | xargs)" '0 0 0 0'
        json_is .summary.total 6
        xml_is 'count(//testcase) + count(//img | //b | //i)' 6
        output=$(prose | sed -E 's,</?(details|summary|code)>,,g')
        for text in '<' '>' @ '`' ' #12' '&#35;12' '&#64;team' GH-3 :smile: '](' :// www. '**f' '$' $'\n# h'; do
            never_says "$text"
        done
        same "$(prose | grep -o '<details>' | wc -l)" "$(prose | grep -o '</details>' | wc -l)"
    done
}

@test "a test's name is in the raw Markdown as it is" {
    job 1 '' 'Scan/Typed__x<int*>.Case_[0]=failed'
    roll_up 1
    says "\`p: Scan/Typed__x<int*>.Case_[0]\`"
}

@test "a report replaces its file by rename" {
    job 1 '' A=passed
    local format
    for format in json junit markdown html; do
        echo old > "build/$format"
        ln "build/$format" "$format.old"
        expect_exit 0 rtest report 1.jsonl "--$format" "build/$format"
        same "$(< "$format.old")" old
        grep -q rtest "build/$format" || grep -q verdict "build/$format"
    done
    same "$(find build -type f | wc -l)" 4
}

# bats test_tags=posix
@test "a report that cannot be written makes the verdict incomplete, and the others say so" {
    job 1 '' A=passed
    roll_up 3 --junit /dev/null/out.xml
    says /dev/null/out.xml
    json_is .verdict incomplete
    expect_exit 3 rtest report 1.jsonl --markdown /dev/full
    says 'No space left'
    expect_run 3 --markdown /dev/null/out.md -- true
}

@test "a damaged or unknown file is named with the cause, and the others still count" {
    job good n=1 A=passed B=passed
    echo 'shopping list' > unknown
    : > empty
    sed 2d good.jsonl > lost
    sed '2s/:/;/' good.jsonl > garbled
    sed '1s/"version":1/"version":2/' good.jsonl > newer
    local file
    for file in absent build unknown empty lost garbled newer; do
        roll_up 3 "$file"
        json_is "any(.notices[]; .kind == \"incomplete\" and (.message | contains(\"$file\")))" true
        json_is '.jobs[0].summary.passed' 2
        says '❌ rtest: incomplete'
        never_says '🟩 CI finished'
    done
    says 'needs a newer rtest'
    job bad n=2 A=failed
    roll_up 1 unknown
}

@test "unknown records and members are passed over" {
    job 1 '' 'A=passed=x","later":"y'
    sed -i -e '2a {"type":"later"}' -e 's/"records":2/"records":3/' 1.jsonl
    roll_up 0
    results_are A=passed
}

@test "without a file, report reads the last run" {
    expect_exit 2 rtest report
    says 'there is no earlier run'
    expect_run 0 -- true
    expect_run 1 -- false
    expect_exit 1 rtest report --json out.json
    results_are false=failed
    expect_run 0 --state-dir other -- true
    expect_exit 0 rtest report --state-dir other
}

@test "a journal cut at any byte is incomplete, and gives the whole records before the cut" {
    job whole '' A=passed B=passed
    # Each cut is a job of one report.
    awk '{ text = text $0 "\n" } END {
        for (size = 1; size < length(text); size++) {
            file = sprintf("build/%03d", size); cut = substr(text, 1, size)
            printf "%s", cut > file; close(file)
            lines = gsub(/\n/, "", cut); print "incomplete", (lines > 1 ? lines - 1 : 0)
        } }' whole.jsonl > expected
    expect_exit 3 rtest report build/* --json out.json
    jq -r '.jobs[] | "\(.verdict) \(.summary.passed)"' out.json | diff expected -
}
