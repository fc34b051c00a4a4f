#!/usr/bin/env bats
# Where the time went, in the HTML report.

load html_helpers

@test "the timeline puts each result on its worker, and the slowest are listed" {
    journal j '{}' '{name: "A.a", worker: 1, started: 0, seconds: 2}, {name: "A.b", worker: 1, started: 2, seconds: 3},
        {name: "A.c", worker: 2, started: 1, seconds: 8, status: "timeout"}, {name: "A.d", seconds: 0}'
    open_page 1 report j
    texts_are '#slowest :is(.name, .time)' A.c '8 s' A.b '3 s' A.a '2 s'
    is 'all(".track").map(track => [...track.children].map(bar => bar.style.left + "+" + bar.style.width))' \
        '[["0%+20%","20%+30%"],["10%+80%"]]'
    shows '#chart' '50% busy' '80% busy'
    click '#chart .bar.timeout'
    texts_are '#readout' 'p: A.c · timed out · 8 s from 1 s on worker 2'
    press Up Right
    texts_are '#readout' 'p: A.b · passed · 3 s from 2 s on worker 1'
}

@test "a result without a time shows none, and is not on the timeline" {
    journal timed '{}' '{name: "A.a", worker: 1, started: 0, seconds: 2}, {name: "A.b", status: "failed", worker: 1, started: 2}'
    jq -c 'if .name == "A.b" then del(.seconds) else . end' timed > j
    open_page 1 report j
    texts_are '#failures .time, #slowest .name' A.a
    is 'all("#chart .bar").length' 1
}

@test "the cases that took the most GPU memory are listed" {
    journal j '{}' '{name: "A.a", gpu_memory: 520}, {name: "A.b", gpu_memory: 46600}, {name: "A.c"}'
    open_page 0 report j
    texts_are '#hungriest :is(.name, .amount)' A.b '45.5 GiB' A.a '520 MiB'
    click '#hungriest details:nth-child(1) summary'
    shows '#hungriest' '45.5 GiB of GPU memory'
}

# processes_journal: a listing, a slow start, a hang, its retry and an experiment, in 10 s on one worker.
processes_journal() {
    journal j '{}' '{name: "A.Hangs", status: "flaky", worker: 1, started: 7.5, seconds: 0.5,
            attempts: [{status: "timeout", worker: 1, started: 3, seconds: 4}]},
        {name: "A.Brief", status: "failed", message: "brief", worker: 1, started: 8, seconds: 0},
        ({type: "process", worker: 1} + ({kind: "listing", started: 0, seconds: 1},
            {kind: "tests", started: 1, seconds: 6, start_up: 2, case_seconds: 4},
            {kind: "tests", started: 7, seconds: 1.75, start_up: 0.5, case_seconds: 0.5},
            {kind: "experiment", started: 8.75, seconds: 0.25}))'
}

@test "attempts, listings and start-ups are drawn, ranked and counted as work" {
    processes_journal
    open_page 1 report j
    texts_are '#slowest :is(.status, .time)' flaky '4.5 s' start-up '2.5 s' listing '1 s' 'outside cases' '750 ms' experiment '250 ms'
    shows '#slowest' '2 attempts' '2 times, up to 2 s each'
    shows '#timeline' '10 s on 1 worker' '90% busy'
    click '.bar.timeout'
    texts_are '#readout' 'p: A.Hangs · attempt 1 timed out · 4 s from 3 s on worker 1'
    press Left
    texts_are '#readout' 'p · start-up · 2 s from 1 s on worker 1'
    click '.bar.listing'
    texts_are '#readout' 'p · listing · 1 s from 0 ms on worker 1'
}

@test "a real run's hang and slow start reach Slowest and the timeline" {
    uses_clock
    ctest_program hangs "A.Hangs | once $PWD/tried | hang"
    ctest_program slow "@run | sleep $((300 * SCALE))" B.b
    ctest_file "set_tests_properties(hangs PROPERTIES TIMEOUT $SCALE)"
    open_page 0 run -j1 --retries 1 -- ctest --test-dir build
    is 'all("#slowest .result").map(row => row.querySelector(".status").textContent + " " + row.querySelector(".name").textContent)
        .filter(text => ["flaky A.Hangs", "start-up slow"].includes(text)).length' 2
    shows '.legend' 'timed out' flaky listing start-up
    click '.bar.timeout'
    shows '#readout' 'hangs: A.Hangs · attempt 1 timed out'
}

@test "on a phone, a tap on or beside a bar describes it, and leads to its result" {
    processes_journal
    width=360 open_page 1 report j
    tap '.bar.start-up'
    shows '#readout' 'start-up · 2 s'
    tap '.bar.failed' 6
    shows '#readout' 'p: A.Brief · failed'
    in_sight '#readout a' 1
    click '#readout a'
    in_sight '#failures [open] .message' 1
}

@test "many short start-ups are ranked by their sum" {
    journal j '{}' '{name: "A.a", seconds: 2}, ({type: "process", kind: "tests", worker: 1} +
        ({program: "once", seconds: 1, start_up: 1}, (range(100) | {program: "often", started: (1 + . / 20), seconds: 0.05, start_up: 0.05})))'
    open_page 0 report j
    texts_are '#slowest :is(.name, .time)' often '5 s' A.a '2 s' once '1 s'
}

@test "the recheck of a known failure has its own name, and a retry's time stays with its case" {
    program p A.a 'A.Known | fail off'
    testset '<run name="all">p</run>' '<known-failure reason="bug">A.Known</known-failure>'
    open_page 0 run -t s
    is 'all(".bar.process, .bar.recheck").map(bar => bar.className)' '["bar process","bar recheck"]'
    shows .legend recheck
    journal j '{}' '{name: "A.a", worker: 1, started: 0, seconds: 3},
        {name: "A.f", status: "flaky", worker: 1, started: 8, seconds: 2, attempts: [{status: "failed", worker: 1, started: 3, seconds: 0.5}]},
        ({type: "process", kind: "tests", worker: 1} + ({started: 0, seconds: 3.5, case_seconds: 3.5},
            {recheck: true, started: 3.5, seconds: 4, case_seconds: 3}, {recheck: true, started: 7.5, seconds: 2.5, case_seconds: 2}))'
    open_page 0 report j
    texts_are '#slowest :is(.status, .time)' recheck '4.5 s' passed '3 s' flaky '2.5 s'
    click .bar.recheck
    texts_are '#readout' 'p · recheck · 4 s from 3.5 s on worker 1'
}
