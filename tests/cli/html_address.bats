#!/usr/bin/env bats
# The HTML report's address: links, reloads and Back.

load html_helpers

# send: opens the present address anew.
send() {
    browser_open "page.html$(once_drawn location.hash)"
}

@test "the address of an open failure leads to it, in its job and far down a list" {
    local job
    for job in 1 2; do
        journal "$job" "{cxx: \"c$job\"}" "range(40) | {name: \"A.n\(.) #&?%+=é\", status: \"failed\", message: \"in $job\"}"
    done
    open_page 1 report 1 2
    click '#failures .more'
    click '#failures details:nth-of-type(35) summary'
    click '#failures [open] .chip:last-child'
    send
    texts_are '#failures [open] :is(.name, pre)' 'A.n34 #&?%+=é' 'in 2'
    in_sight '#failures [open] pre' 1
    click '#failures [open] summary'
    is location.hash '#failures'
}

@test "the address tells twins apart, and leads into every list" {
    journal j '{}' '{name: "A.a", status: "failed", message: ("first", "second")},
        {name: "A.f", status: "flaky", message: "once", seconds: 3}'
    open_page 1 report j
    click '#matches details:nth-child(2) summary'
    send
    texts_are '#matches [open] pre' second
    local section
    for section in excused slowest; do
        click "#$section summary"
        send
        in_sight "#$section [open] pre" 1
    done
}

@test "reload and Back keep the job, the search, the statuses and the axes" {
    matrix_journals
    open_page 1 report 1 2 3
    local view='[one("#job-filter").selectedIndex, one("#search").value,
        all("#status-filters [aria-pressed=true]").length, all("#matches details").length, one("#column-axis").value]'
    click '#column-axis :last-child'
    click '#grid .job.failed'
    press / a . a
    click '#status-filters button:has(.passed)'
    webdriver refresh '{}'
    is "$view" '[2,"a.a",1,0,"(none)"]'
    in_sight '#search' 1
    webdriver back '{}'
    is "$view" '[2,"a.a",0,1,"(none)"]'
    webdriver back '{}'
    is "$view" '[2,"",0,1,"(none)"]'
    webdriver back '{}'
    webdriver back '{}'
    is "$view" '[0,"",0,3,"std"]'
    webdriver forward '{}'
    webdriver forward '{}'
    click '#contents :first-child'
    is location.hash '#failures?rows=cxx&columns=%28none%29&job=cxx=gcc10+os=linux+std=17'
}

@test "Back returns to the failure that was open before" {
    journal j '{}' 'range(12) | {name: "A.n\(.)", status: "failed", message: "bad"}'
    open_page 1 report j
    click '#failures details:nth-of-type(3) summary'
    click '#counts a'
    in_sight '#status-filters [aria-pressed=true]' 1
    click '#matches summary'
    webdriver back '{}'
    texts_are '#matches [open] .name'
    webdriver back '{}'
    texts_are '#failures [open] .name' A.n2
    in_sight '#failures [open] pre' 1
}

@test "an address from another report, or a bad one, still gives a page" {
    mixed_journal
    open_page 1 report j
    browser_open 'page.html#failures?test=p:+Scan.Exclusive'
    texts_are '#matches [open] .name' Scan.Exclusive
    browser_open 'page.html#failures?test=<img+src=x+onerror=window.ran=1>'
    is '[one("#search").value, all("img").length]' '["<img src=x onerror=window.ran=1>",0]'
    shows '#matches' 'No results match'
    browser_open 'page.html#"]%?job=%E0&status=constructor&rows=__proto__&nth=-1&timeline=9'
    texts_are '#match-count' '4 of 4 results'
}

@test "a link leads to its own job in a report of other jobs, or says that the job is not there" {
    local job link
    for job in gcc-17 gcc-20 clang-17 clang-20; do
        journal "$job" "{cxx: \"${job%-*} 1\", std: \"${job#*-}\", runner: \"r$RANDOM\"}" "{name: \"A.a\", status: \"failed\", message: \"in $job\"}"
    done
    open_page 1 report gcc-20 clang-20
    click '#matches details:last-child summary'
    link=page.html$(once_drawn location.hash)
    sed -i 's/"runner":"r/&other/' clang-20
    open_page 1 report gcc-17 clang-17 gcc-20 clang-20
    browser_open "$link"
    texts_are '#matches [open] pre, #absent' '' 'in clang-20'
    open_page 1 report gcc-17 clang-17
    browser_open "${link/results/failures}"
    texts_are '[open] pre, #absent, #matches .name' \
        'The job cxx=clang 1 std=20 is not in this report. Below is what this report has of the test.' A.a A.a
    in_sight '#absent' 1
    click '#matches summary'
    texts_are '#absent'
    open_page 1 report clang-20
    link=page.html$(once_drawn location.hash)
    open_page 1 report gcc-17 clang-17 clang-20
    browser_open "$link"
    texts_are '[open] pre' 'in clang-20'
    sed 's/"tags":{/&"sanitizer":"asan",/' clang-20 > asan
    open_page 1 report gcc-17 asan
    browser_open "$link"
    shows '#absent' 'is not in this report'
}

@test "a link tells jobs with the same tags apart by their whole files" {
    local job link
    for job in a/gfx90a a/gfx942 b/gfx942; do
        mkdir -p "artifacts-of-the-nightly-tests/$job"
        journal "artifacts-of-the-nightly-tests/$job/j" '{os: "linux"}' "{name: \"A.a\", status: \"failed\", message: \"in $job\"}"
    done
    open_page 1 report artifacts*/a/*/j
    click '#matches details:last-child summary'
    link=page.html$(once_drawn location.hash)
    open_page 1 report artifacts*/*/*/j
    browser_open "$link"
    texts_are '#matches [open] pre' 'in a/gfx942'
    browser_open 'page.html#failures?test=p:+A.a&in=os=linux'
    shows '#absent' 'does not say which of the 3 jobs'
}

@test "a link to a job that is absent, missing or without the test says so" {
    journal 1 '{cxx: "gcc", os: "linux"}' '{name: "A.a", worker: 1}'
    journal 2 '{cxx: "icx", os: "linux"}' '{name: "A.b", worker: 1}'
    echo '[{"cxx": "gcc"}, {"cxx": "icx"}, {"cxx": "clang"}]' > expected
    open_page 3 report 1 2 --expect-jobs expected
    click '#grid .job.missing'
    is 'one("#results").innerText.match(/No results match|The job.*/g)' '["The job cxx=clang is missing: it was expected, but left no journal."]'
    browser_open 'page.html#failures?test=p:+A.a&in=cxx=clang+os=linux'
    shows '#absent' 'cxx=clang os=linux is missing'
    browser_open 'page.html#failures?test=p:+A.a&in=cxx=icx+os=linux'
    shows '#absent' 'p: A.a has no result in the job cxx=icx os=linux.'
    browser_open 'page.html#results?job=cxx=icx'
    texts_are '#matches .name' A.b
    browser_open 'page.html#results?job=cxx=nvcc'
    texts_are '#absent, #timeline-absent' 'The job cxx=nvcc is not in this report. Below are the results of all jobs.' \
        'The job cxx=nvcc is not in this report. Below is that of cxx=gcc.'
}

@test "the failure that opens by itself is in the address, and leaves the verdict in sight" {
    mixed_journal
    open_page 1 report j
    is location.hash '#failures?test=p:+Sort.Keys'
    send
    in_sight '#verdict, #failures [open] pre' 2
    click '#contents a'
    texts_are '#failures [open] .name' Sort.Keys
    click '#failures summary'
    send
    texts_are '#failures [open] .name'
}
