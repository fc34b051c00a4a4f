#!/usr/bin/env bats
# Failures in the HTML report: the first screen, output, culprits and victims.

load html_helpers

@test "a run's verdict comes first, then each failure with all that is known of it" {
    program p 'A.Passes' 'A.Fails | sleep 5 | print some context | fail expected 9' 'A.Crashes | segv' \
        "A.Flaky | once $PWD/tried | fail first try" 'A.Known | fail off by one' '@teardown B | fail leaked' 'B.Passes'
    testset '<run name="all">p</run>' '<known-failure reason="bug 456">A.Known</known-failure>
        <exclude reason="too slow">A.Passes</exclude>'
    height=1200 open_page 1 run -t s --retries 1
    is document.title 'Failed · s · rtest'
    texts_are '#verdict, section:not([hidden]) h2' Failed Failures 'Flaky and known' Results Slowest Timeline
    shows '#failures [open]' A.Fails 'expected 9' 'some context' Location 'Attempt 1' --gtest_filter= "rtest diagnose 'A.Fails'"
    shows '#failures' A.Crashes crashed leaked
    click '#excused details:nth-child(1) summary'
    click '#excused details:nth-child(2) summary'
    click '#notices summary'
    shows '#excused' flaky 'first try' 'known failure' 'bug 456'
    shows '#notices' '1 case: too slow'
}

@test "a skip that an option refuses is a failure" {
    journal j '{}' '{name: "A.a", status: "skipped", refused: true, message: "out of memory"}'
    open_page 1 report j
    shows '#failures' skipped 'out of memory' 'makes this a failure'
}

@test "all failures, their reasons and a command are on the first screen, and output opens at the failure" {
    local lines
    lines=$(printf 'line %s\\n' {1..60})
    program p "A.Loud | print $lines | fail expected 9 | print $lines" A.n{1..5}' | fail wrong' "A.Dies | print ${lines}last words | segv"
    open_page 1 run -j1 -- "$PWD/build/p"
    in_sight '#failures :is(.name, .gist)' 14
    in_sight '#failures .command pre' 1
    shows '#failures' 'expected 9' --gtest_filter=A.Loud
    click '#failures summary'
    in_sight '#failures [open] :is(.command pre, mark)' 2
    shows '#failures mark' ': Failure'
    click '#failures summary:has(.crashed)'
    is '(box => [box.scrollTop > 0, box.scrollHeight - box.scrollTop - box.clientHeight < 1])(
        one("#failures details:has(.crashed) .output"))' '[true,true]'
}

@test "the first screen holds a long message, and sixteen failures" {
    local failure='status: "failed", reproduce: ("./p " * 200), message: ("reason\n" * 60)'
    journal j '{}' "{name: \"A.a\", $failure, output: ((\"noise\\n\" * 60) + \"reason\\n\")}"
    open_page 1 report j
    in_sight '#failures :is(.message, .command pre)' 2
    journal j '{}' "range(16) | {name: \"A.n\(.)\", $failure}"
    open_page 1 report j
    in_sight '#failures :is(.name, .gist, .command pre)' 33
    texts_are '#failures .lead dt' Reproduce
}

@test "output without a location opens at the line that the message quotes" {
    tool noisy 'seq 60; echo "error: no device"; seq 60'
    testset '<run name="all">noisy</run>'
    open_page 1 run -t s
    texts_are '#failures mark' 'error: no device'
    in_sight '#failures mark' 1
}

@test "a culprit says how many it took down, and they do not bury a flaky case" {
    program p 'A.Culprit | poison | fail illegal address' A.n{1..30}
    program q "Z.Flaky | once $PWD/tried | fail sometimes"
    testset '<run name="p">p</run><run name="q">q</run>'
    open_page 1 run -t s --retries 1
    texts_are '#failures .badge' 'took down 30 cases'
    shows '#counts' '31 flaky (30 victims)'
    texts_are '#excused summary .title' 'q Z.Flaky' '30 victims of p A.Culprit'
    click '#counts .flaky a'
    texts_are '#matches details:first-child .name' Z.Flaky
    click '#excused summary:has(.victims)'
    click '#excused .choices .more'
    click '#excused .chip:last-child'
    shows '#excused [open] dl' --gtest_filter=A.n30
    click '#excused [open] dd a'
    in_sight '#failures [open] > summary' 1
    click '#failures dd summary'
    click '#failures dd a'
    texts_are '#matches [open] .name' A.n1
}

@test "failures that only may be victims stay failures, after the others" {
    journal j '{}' '{name: "A.first", status: "failed"}, {name: ("A.a", "A.b"), status: "failed", message: "m", culprit: "A.first"},
        {name: "B.other", status: "failed"}'
    open_page 1 report j
    texts_are '#failures summary :is(.name, .badge)' A.first '2 failed after it' B.other A.a A.b
}

@test "a failure shows its replay and its rounds" {
    journal j '{}' '{name: "A.a", status: "failed", message: "m", reproduce: "./p alone"}'
    open_page 1 report j
    # In the page's data, so that this holds whichever fields the journal's reader knows.
    sed -i 's|"reproduce":"./p alone"|&,"replay":"./p after","rounds":50,"failed_rounds":3|' page.html
    browser_open page.html
    texts_are '#failures :is(.badge, .command pre)' '3 of 50 rounds failed' './p alone' './p after'
}

@test "a value-parameterised case shows its parameter, from a listing, the output or a report" {
    program p 'Sizes/A.a/0 | value (4096, 0.5) | fail wrong' "Sizes/A.a/1 | value $(printf 'x%.0s' {1..300})"
    local file workers
    for workers in '' -j2; do
        expect_exit 1 rtest ${workers:+"$workers"} --results j -- "$PWD/build/p"
        open_page 1 report j --json out.json
        json_is '[.results[].value_param | length <= 101]' '[true,true]'
        texts_are '#failures .value' ' (4096, 0.5)'
        press / x x x
        texts_are '#matches .name' Sizes/A.a/1
    done
    build/p --gtest_output=xml:p.xml > p.log || true
    build/p --gtest_output=json:p.json > /dev/null || true
    for file in p.log p.xml p.json; do
        open_page 1 report "$file"
        shows '#failures dl' Parameter '(4096, 0.5)'
    done
}

@test "a case that fails for different reasons in its jobs has an entry for each reason" {
    local job messages=('off by 1' 'no such file' 'off by 2')
    for job in 0 1 2; do
        journal "$job" "{n: \"$job\"}" "{name: \"A.a\", status: \"failed\", message: \"${messages[job]}\"},
            {name: \"A.k\", status: \"known_failure\", reason: \"bug $((job / 2))\", message: \"m\"}"
    done
    open_page 1 report 0 1 2
    texts_are '#failures :is(.where, .gist)' '2 jobs' 'off by 1' n=1 'no such file'
    texts_are '#excused :is(.where, .gist)' '2 jobs' 'bug 0 · m' n=2 'bug 1 · m'
}
