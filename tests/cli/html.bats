#!/usr/bin/env bats
# The HTML report as a whole: its verdict, the keyboard, colours, and what keeps it safe.

load html_helpers

@test "the page goes to standard output, and names no other file" {
    rtest --html - -- true > page.html 2> /dev/null
    same "$(head -n 1 page.html) $(tail -n 1 page.html)" '<!DOCTYPE html> </html>'
    expect_exit 1 grep -E 'https?://|src=|@import|url\(' page.html
}

@test "a passing page has no failures, and an incomplete one says why" {
    journal j '{}' '{name: "A.a"}'
    open_page 0 report j
    texts_are '#verdict, section:not([hidden]) h2' Passed Results Slowest
    echo nonsense > damaged
    open_page 3 report j damaged
    shows header Incomplete damaged
    open_page 3 report damaged
    shows '#page' Incomplete 'No results match'
}

@test "the keyboard reaches filters and results" {
    mixed_journal
    open_page 1 report j
    press Tab Tab Enter
    is location.hash '#results'
    press / Tab Tab Tab ' '
    texts_are '#status-filters [aria-pressed=true], #matches .name' 'skipped 1' Sort.Pairs
    press Tab Enter
    shows '#matches [open]' Message 'no GPU'
    is 'getComputedStyle(document.activeElement).outlineStyle' solid
}

@test "both colour schemes are readable, and a narrow window does not scroll sideways" {
    matrix_journals
    open_page 1 report 1 2 3
    local scheme brightness='(element, property) =>
        getComputedStyle(element)[property].match(/\d+/g).reduce((sum, part) => sum + part / 765, 0)'
    for scheme in dark light; do
        devtools Emulation.setEmulatedMedia "{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$scheme\"}]}"
        is "(of => {
            const page = of(document.body, 'backgroundColor');
            const faint = all('h2, .status, .quiet, a').filter(text => Math.abs(of(text, 'color') - page) < 0.4);
            return (page < 0.5 ? 'dark ' : 'light ') + faint.length;
        })($brightness)" "$scheme 0"
    done
    screen_size 360 700
    is 'document.documentElement.scrollWidth <= 360' true
}

@test "on a phone, every control is large enough for a finger" {
    local job
    for job in 1 2; do
        journal "$job" "{n: \"$job\"}" '{name: "A.a", status: "crashed", message: "m", reproduce: "./p", worker: 1,
                threads: [{frames: [{function: "f", own: true}, {}]}, {frames: [{}]}]},
            {name: "b", program: "b", status: "skipped"}, {name: "c", status: "flaky", message: "m", culprit: "A.a"}'
    done
    width=360 open_page 1 report 1 2 --baseline 1
    tap .track
    is 'all("details").forEach(fold => fold.open = true)' ''
    is 'all("a, button, input, select, summary, .track").filter(each => each.checkVisibility() &&
        Math.min(each.offsetWidth, each.offsetHeight) < 44).map(each => each.outerHTML)' '[]'
    is document.documentElement.scrollWidth 360
}

@test "names, output and tags stay text" {
    export TEXT='</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">&amp;/* results */'
    local job
    for job in 1 2; do
        # shellcheck disable=SC2016 # jq's variable
        journal "$job" "{constructor: (env.TEXT + \"$job\"), \"__proto__\": \"$job\"}" 'env.TEXT as $text |
            {status: "failed", worker: 1, attempts: [{status: "failed", message: $text, output: $text}]} +
            ([{key: ("run", "program", "name", "type_param", "value_param", "device", "message", "file", "output",
                     "reproduce", "log", "reason", "culprit"), value: $text}] | from_entries)'
    done
    open_page 1 report 1 2
    texts_are '#failures :is(.name, pre)' "$TEXT" "$TEXT" "$TEXT" "$TEXT" "$TEXT" "$TEXT"
    is 'all("#grid tbody th")[1].title' "${TEXT}2"
    shows '#failures dl' "constructor=${TEXT}1"
    is '[window.ran, all("script").length, all("img, [onerror]").length]' '[null,3,0]'
}

@test "bytes that are no text do not break the page" {
    open_page 1 run -- sh -c 'printf "before \377\033[31m\0\342\200\250 after\n"; exit 1'
    shows '#failures' before after
}

@test "the page's policy forbids the network" {
    open_page 0 run -- true
    is "fetch('$DRIVER/status', {mode: 'no-cors'}).then(() => 'fetched', () => 'refused')" refused
    output=$(console_messages)
    says 'Content Security Policy'
}
