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
    click '#failures [open] .choices :last-child'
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
    is location.hash '#failures?rows=cxx&columns=%28none%29&job=cxx=gcc10+std=17'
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
    browser_open 'page.html#failures?test=p:+Scan.Exclusive&in=gone'
    texts_are '#matches [open] .name' Scan.Exclusive
    browser_open 'page.html#failures?test=<img+src=x+onerror=window.ran=1>'
    is '[one("#search").value, all("img").length]' '["<img src=x onerror=window.ran=1>",0]'
    shows '#matches' 'No results match'
    browser_open 'page.html#"]%?job=%E0&status=constructor&rows=__proto__&nth=-1&timeline=9'
    texts_are '#match-count' '4 of 4 results'
}
