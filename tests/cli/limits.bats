#!/usr/bin/env bats
# The limits of docs/faults.md.
# shellcheck disable=SC2016 # the commands' own shell expands these

load helpers

MIB=$((1024 * 1024))

refused() {
    expect_exit 2 rtest -t s
    says "$1"
    says "${2-}"
    never_says Running
}

letters() {
    head -c "$1" /dev/zero | tr '\0' a
}

repeated() {
    yes "$2" | head -n "$1" | tr -d '\n'
}

# with_doctype DOCTYPE RUNS
with_doctype() {
    printf '<!DOCTYPE testset %s>\n<testset><test sets="s">%s</test></testset>\n' "$1" "$2" > rtest.xml
}

# within MEMORY_MIB CODE ARGUMENT...: a run whose last command is `peak`. It leaves small files.
within() {
    local code=0
    tool peak 'grep VmHWM "/proc/${RTEST_PROCESS%%.*}/status" | tr -dc 0-9 > peak'
    rm -rf .rtest build/peak
    timeout -k 10 120 rtest -t s --json out.json "${@:3}" > /dev/null || code=$?
    same "$code" "$2" "the exit code"
    same "$(find .rtest out.json -size +34M -o -name '*.json*' -size +1M)" '' 'the large files'
    echo "the peak is $(cat build/peak) KiB"
    grep -q __asan_init "$RTEST" || [ "$(cat build/peak)" -lt $(($1 * 1024)) ]
}

@test "a testset may have 8 MiB, and no more" {
    testset '<run>true</run>'
    local size
    size=$(wc -c < rtest.xml)
    letters $((8 * MIB - size)) | tr a '\n' >> rtest.xml
    expect_run 0 -t s
    echo >> rtest.xml
    refused rtest.xml '8 MiB'
    ln -sf /dev/zero rtest.xml
    refused rtest.xml '8 MiB'
}

@test "an exclusion file without end" {
    testset '<run>true</run>' '<exclude file="/dev/zero"/>'
    refused 'rtest.xml:5: ' '8 MiB'
}

@test "an expanded command may have 8 MiB, and no more" {
    testset "<run>$(repeated 8 '{A}')</run>" "<var name='A'>$(letters $MIB)</var>"
    rtest plan -t s > /dev/null
    testset "<run>$(repeated 100000 '{A}')</run>" "<var name='A'>$(letters $MIB)</var>"
    refused 'rtest.xml:3: ' '8 MiB'
}

@test "entities expand, but not without bound" {
    with_doctype '[<!ENTITY word "true">]' '<run name="&word;">&word; &amp;&amp; &word;</run>'
    expect_run 0 -t s
    results_are true=passed
    local i entities leaf
    for leaf in ha ''; do
        entities="<!ENTITY e0 '$leaf'>"
        for i in {1..12}; do entities+="<!ENTITY e$i '$(repeated 10 "&e$((i - 1));")'>"; done
        with_doctype "[$entities]" '<run>echo &e12;</run>'
        refused 'rtest.xml:' entit
        with_doctype "[$entities]" '<run name="&e12;">true</run>'
        refused 'rtest.xml:' entit
    done
    with_doctype "[<!ENTITY a '$(letters 100000)'>]" "<run>echo $(repeated 10000 '&a;')</run>"
    refused 'rtest.xml:2: ' entit
    with_doctype '[<!ENTITY a "&b;"><!ENTITY b "&a;">]' '<run>echo &a;</run>'
    refused 'rtest.xml:' entit
}

@test "external entities and DTDs are never opened" {
    mkfifo blocks # whoever opens it waits for ever
    with_doctype 'SYSTEM "blocks"' '<run>true</run>'
    expect_run 0 -t s
    with_doctype '[<!ENTITY % outer SYSTEM "blocks"> %outer;]' '<run>true</run>'
    expect_run 0 -t s
    with_doctype '[<!ENTITY x SYSTEM "blocks">]' '<run>echo &x;</run>'
    refused 'rtest.xml:2: ' 'never read'
    with_doctype 'SYSTEM "blocks"' '<run>echo &x;</run>'
    refused 'rtest.xml:2: ' 'never read'
    printf '<!DOCTYPE testset SYSTEM "blocks">\n<testset failure-regex="&x;"/>' > rtest.xml
    refused 'rtest.xml:2: ' 'never read'
}

@test "deep nesting in XML, in a regex and in a command" {
    testset "$(repeated 62 '<a>')<run>true</run>$(repeated 62 '</a>')"
    expect_run 0 -t s
    local depth
    for depth in 63 100000; do
        testset "$(repeated $depth '<a>')<run>true</run>$(repeated $depth '</a>')"
        refused 'rtest.xml:3: ' 'nested more than 64 deep'
    done
    testset '<run>true</run>' '' "failure-regex='$(repeated 10000 '(')a$(repeated 10000 ')')'"
    refused 'rtest.xml:1: failure-regex' nested
    testset "<run>echo $(repeated 100000 '"$(')</run>"
    rtest plan -t s > /dev/null
}

@test "a regex that runs past its match limit never gives a pass" {
    local regex='^(a|aa)+\1b' text
    text=$(letters 70)'!b'
    ctest_program p "A.Prints | print $text" "A.Fails | fail $text" "A.Skips | skip $text" A.Passes
    testset '<run>p --gtest_filter=A.Prints</run>' '' "failure-regex='$regex'"
    expect_run 1 -t s -j2
    says 'match limit'
    testset '<run>p --gtest_filter=A.Fails</run>' "<known-failure message='$regex'>A.Fails</known-failure>"
    expect_run 1 -t s
    expect_run 1 --fail-on-skip "$regex" -- build/p --gtest_filter=A.Skips:A.Passes
}

@test "a log keeps the head and the tail" {
    program p 'A.Loud | print first words | shell head -c 60000000 /dev/zero | print last words'
    testset '<run>p</run><run>peak</run>'
    within 32 0 -o copy.log
    local log
    for log in .rtest/runs/*/*-p.log copy.log; do
        same "$(grep -aoE '(first|last) words|bytes left out' "$log")" $'first words\nbytes left out\nlast words'
        [ "$(wc -c < "$log")" -lt $((34 * MIB)) ]
    done
}

@test "output without end is stopped by the time limit" {
    uses_clock
    ctest_program p 'A.Loud | shell yes'
    testset '<run time_max="0.3">yes</run><run time_max="0.3">cat /dev/zero</run>
        <run time_max="0.3">p</run><run>peak</run>'
    within 32 1
    json_is .summary.timeout 3
    testset '<run>ctest</run><run>peak</run>'
    within 32 1 --case-timeout "$SCALE"
    results_are A.Loud=timeout peak=passed
}

@test "a flood of output behind ctest" {
    tool flood 'yes "a line of output that is of an ordinary length" | head -c 18000000; head -c 18000000 /dev/zero | tr "\0" a'
    ctest_program p 'A.Loud | shell flood | fail at last' A.Quiet
    testset '<run>ctest --output-on-failure</run><run>peak</run>'
    within 32 1
    results_are A.Loud=failed A.Quiet=passed peak=passed
}

# Lines such as GoogleTest prints, about cases that do not exist.
marker_flood() {
    tool flood 'seq -f "$(printf "%03000d" 0)%.0f" 15000 | awk '\''{
        printf "[----------] 1 test from T%s, where TypeParam = int\n", $1
        printf "[ RUN      ] S.c%d\nf.cpp:1: Failure\n%s\n[  FAILED  ] S.c%d (0 ms)\n", NR, $1, NR
        printf "[  FAILED  ] S%s: SetUpTestSuite or TearDownTestSuite\n", $1 }'\'
}

@test "a flood of markers in a case, and outside" {
    marker_flood
    ctest_program inside 'A.Loud | shell flood'
    program outside '@environment | shell flood' A.Quiet 'A.Fails | fail expected 9' 'A.Skips | skip no GPU'
    testset '<run>ctest</run><run>outside</run><run>peak</run>'
    within 128 1 --case-timeout 100
    results_are A.Loud=passed A.Quiet=passed A.Fails=failed A.Skips=skipped peak=passed
    message_has A.Fails 'expected 9'
}

@test "a flood of failures in one case" {
    program p "A.Loud$(repeated 1500 " | fail $(letters 10000)")" A.Quiet
    testset '<run>p</run><run>peak</run>'
    within 16 1
    results_are A.Loud=failed A.Quiet=passed peak=passed
}
