#!/usr/bin/env bats
# Searching the HTML report.

load html_helpers

# finds QUERY NAME...
finds() {
    click h1
    press / Backspace
    devtools Input.insertText "{\"text\": $(json_quote "$1")}"
    texts_are '#matches .name' "${@:2}"
}

@test "search and status filters narrow the results together" {
    mixed_journal
    open_page 1 report j
    texts_are '#matches .name' Sort.Keys Scan.Inclusive Scan.Exclusive Sort.Pairs
    press / s c a n ' ' '<' I
    texts_are '#matches .name' Scan.Inclusive
    click h1
    press / '(' a +
    texts_are '#matches .name, #match-count' '1 of 4 results' Sort.Keys
    click '#status-filters button:has(.skipped)'
    shows '#matches' 'No results match'
    press / Backspace
    click '#status-filters button:has(.failed)'
    texts_are '#matches .name' Sort.Keys Sort.Pairs
}

@test "a long list is built a part at a time, and searched whole" {
    journal j '{}' 'range(4100) | {name: "A.n\(.)", worker: 1, started: (. / 1000), seconds: 0.001}'
    open_page 0 report j
    is 'all("#page *").length < 1000' true
    click '#matches .more'
    is '[all("#matches details").length, document.activeElement.querySelector(".name").textContent]' '[120,"A.n20"]'
    press / n 4 0 9 9
    texts_are '#matches .name' A.n4099
}

@test "a search takes titles, globs and filters" {
    journal j '{}' '{program: ("prog", "other"), name: "Scan.Empty"}, {program: "prog", name: ("DeviceScan.Big", "Sort.Keys/3")},
        {name: ("sort: in place", "in a place"), type_param: "int*"}'
    open_page 0 report j
    finds 'prog: Scan.Empty' Scan.Empty
    finds 'prog:Scan.Empty' Scan.Empty
    finds 'Scan.*' Scan.Empty Scan.Empty
    finds 'prog: *scan.*' Scan.Empty DeviceScan.Big
    finds 'Keys/?' Sort.Keys/3
    finds '*.Big:Sort.*' DeviceScan.Big Sort.Keys/3
    finds '"in place" int*' 'sort: in place'
    finds 'other: Sort.Keys'
}

@test "a search takes the tags of jobs and cases, reasons and what else a result shows" {
    journal 1 '{arch: "gfx90a", project: "scanbits"}' '{name: "A.known", status: "known_failure", reason: "bug 456", message: "off"},
        {name: "Scan.a", tags: ["large-mem"]}'
    journal 2 '{arch: "sm_90", project: "scanbits"}' '{name: "B.b", status: "flaky", message: "m", file: "src/b.cpp", line: 7,
        output: "watchdog", properties: {ticket: "T-1"}, attempts: [{status: "timeout", message: "hung"}]}'
    open_page 0 report 1 2
    shows '#excused' 'bug 456'
    local query
    for query in sm_90 arch=sm_90 'sm_*' sm_9 b.cpp:7 watchdog T-1 hung; do finds "$query" B.b; done
    finds 'bug 456' A.known
    finds 'gfx90a known' A.known
    finds '[large-mem]' Scan.a
    finds scan Scan.a
}

@test "the case that a search names exactly comes first" {
    journal j '{}' '{name: "Scan.EmptyRange", status: "failed"}, {name: ("scan.empty", "Scan.Empty", "sorts in place twice", "sorts in place")}'
    open_page 1 report j
    local query
    for query in Scan.Empty 'p: Scan.Empty'; do finds "$query" Scan.Empty scan.empty Scan.EmptyRange; done
    finds SCAN.EMPTY scan.empty Scan.Empty Scan.EmptyRange
    for query in 'sorts in place' '"sorts in place"'; do finds "$query" 'sorts in place' 'sorts in place twice'; done
}
