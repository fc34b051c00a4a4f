#!/usr/bin/env bats
# The HTML report, in a real browser.

load helpers
load browser

setup_file() {
    if has_browser; then browser_start "$BATS_FILE_TMPDIR"; fi
}

teardown_file() {
    browser_stop
}

teardown() {
    if has_browser; then same "$(console_messages)" "" "the console"; fi
}

# open_page CODE ARGUMENT...: runs rtest, and opens its page.
open_page() {
    has_browser || skip "chromium, chromedriver or curl is not installed"
    expect_exit "$1" rtest "$2" --html page.html "${@:3}"
    browser_open page.html
}

# journal FILE TAGS RESULTS: a finished job. Both are jq expressions; a result needs only a name.
journal() {
    jq -nc "[$3] as \$results | {version: 1, type: \"rtest-journal\", tags: $2, sets: [\"s\"]},
        (\$results | to_entries[] | {type: \"result\", index: .key, run: \"all\", program: \"p\",
                                     status: \"passed\", seconds: 0.01} + .value),
        {type: \"end\", seconds: 10, records: (\$results | length + 1)}" > "$1"
}

is() {
    same "$(evaluate "$1")" "$2" "$1"
}

# texts_are SELECTOR TEXT...: of all elements that match.
texts_are() {
    is "all('$1').map(element => element.textContent).join('\n')" "$(printf '%s\n' "${@:2}")"
}

# shows SELECTOR TEXT...: each is visible in the element, once the page has drawn again.
shows() {
    local output text
    output=$(evaluate "new Promise(requestAnimationFrame).then(() => one('$1').innerText)")
    for text in "${@:2}"; do says "$text" || { echo "it shows: $output" && return 1; }; done
}

mixed_journal() {
    journal j '{}' '{name: "Scan.Inclusive", type_param: "vector<int>"}, {name: "Scan.Exclusive"},
        {name: "Sort.Keys", status: "failed", message: "off by one (a+b)"},
        {name: "Sort.Pairs", status: "skipped", message: "no GPU"}'
}

matrix_journals() {
    journal 1 '{os: "linux", cxx: "gcc9", std: "17"}' '{name: "A.a"}'
    journal 2 '{os: "linux", cxx: "gcc10", std: "17"}' '{name: "A.a", status: "failed", message: "in 17"}'
    journal 3 '{os: "linux", cxx: "gcc10", std: "20"}' '{name: "A.a", status: "failed", message: "in 20"}'
}

@test "the page goes to standard output, and names no other file" {
    rtest --html - -- true > page.html 2> /dev/null
    same "$(head -n 1 page.html) $(tail -n 1 page.html)" '<!DOCTYPE html> </html>'
    expect_exit 1 grep -E 'https?://|src=|@import|url\(' page.html
}

@test "a run's verdict comes first, then each failure with all that is known of it" {
    program p 'A.Passes' 'A.Fails | sleep 5 | print some context | fail expected 9' 'A.Crashes | segv' \
        "A.Flaky | once $PWD/tried | fail first try" 'A.Known | fail off by one' '@teardown B | fail leaked' 'B.Passes'
    testset '<run name="all">p</run>' '<known-failure reason="bug 456">A.Known</known-failure>
        <exclude reason="too slow">A.Passes</exclude>'
    open_page 1 run -t s --retries 1
    is document.title 'Failed · s · rtest'
    texts_are '#verdict, section:not([hidden]) h2' Failed Failures 'Flaky and known' Results Slowest Timeline
    shows '#failures [open]' A.Fails 'expected 9' 'some context' Location 'Attempt 1' --gtest_filter=
    shows '#failures' A.Crashes crashed leaked
    click '#excused details:nth-child(1) summary'
    click '#excused details:nth-child(2) summary'
    click '#notices summary'
    shows '#excused' flaky 'first try' 'known failure' 'bug 456'
    shows '#notices' '1 case: too slow'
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

@test "a skip that an option refuses is a failure" {
    journal j '{}' '{name: "A.a", status: "skipped", refused: true, message: "out of memory"}'
    open_page 1 report j
    shows '#failures' skipped 'out of memory' 'makes this a failure'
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

@test "a long list is built a part at a time, and searched whole" {
    journal j '{}' 'range(4100) | {name: "A.n\(.)", worker: 1, started: (. / 1000), seconds: 0.001}'
    open_page 0 report j
    is 'all("#page *").length < 1000' true
    click '#matches .more'
    is '[all("#matches details").length, document.activeElement.querySelector(".name").textContent]' '[120,"A.n20"]'
    press / n 4 0 9 9
    texts_are '#matches .name' A.n4099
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
    devtools Emulation.setDeviceMetricsOverride '{"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false}'
    is 'document.documentElement.scrollWidth <= 360' true
    devtools Emulation.clearDeviceMetricsOverride '{}'
}

@test "names, output and tags stay text" {
    export TEXT='</script><!--<script>window.ran=1</script><img src=x onerror="window.ran=1">&amp;/* results */'
    local job
    for job in 1 2; do
        # shellcheck disable=SC2016 # jq's variable
        journal "$job" "{constructor: (env.TEXT + \"$job\"), \"__proto__\": \"$job\"}" 'env.TEXT as $text |
            {status: "failed", worker: 1, attempts: [{status: "failed", message: $text, output: $text}]} +
            ([{key: ("run", "program", "name", "type_param", "device", "message", "file", "output",
                     "reproduce", "log", "reason", "culprit"), value: $text}] | from_entries)'
    done
    open_page 1 report 1 2
    texts_are '#failures :is(.name, pre)' "$TEXT" "$TEXT" "$TEXT" "$TEXT" "$TEXT" "$TEXT"
    shows '#grid' "${TEXT}2"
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

@test "jobs form a grid, and a failure that they share shows once" {
    matrix_journals
    open_page 1 report 1 2 3
    shows header '3 jobs (2 failed)' os=linux 'Exactly the jobs with cxx=gcc10 fail.'
    texts_are '#grid :is(th, .cell)' 17 20 gcc9 passed '' gcc10 '1 failed' '1 failed'
    texts_are '#failures :is(.where, pre)' '2 jobs' 'in 17'
    click '#failures .choices :last-child'
    texts_are '#failures pre' 'in 20'
    click '#column-axis :last-child'
    texts_are '#grid .job' passed '1 failed std=17' '1 failed std=20'
    click '#grid .job.passed'
    texts_are '#matches .where' 'cxx=gcc9 std=17'
}

@test "an expected job that left no journal is missing in the grid" {
    matrix_journals
    echo '[{"cxx": "gcc9", "std": 17}, {"cxx": "gcc9", "std": 20}]' > expected
    open_page 3 report 1 --expect-jobs expected
    shows header Incomplete '2 jobs (1 missing)' os=linux
    texts_are '#grid tbody :is(th, .job)' 17 passed 20 missing
}

@test "a baseline puts new failures first, and lists what changed" {
    journal before '{}' '{name: ("A.old", "A.fixed"), status: "failed"}, {name: ("A.new", "A.slow", "A.gone")}'
    journal now '{}' '{name: ("A.old", "A.new"), status: "failed"}, {name: "A.fixed"}, {name: "A.slow", seconds: 9}'
    open_page 1 report now --baseline before
    texts_are '#failures :is(.name, .badge)' A.new new A.old
    click '#baseline .vanished'
    shows '#baseline' 'New failures' Fixed Vanished A.gone 'Much slower'
}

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

@test "the cases that took the most GPU memory are listed" {
    journal j '{}' '{name: "A.a", gpu_memory: 520}, {name: "A.b", gpu_memory: 46600}, {name: "A.c"}'
    open_page 0 report j
    texts_are '#hungriest :is(.name, .amount)' A.b '45.5 GiB' A.a '520 MiB'
    click '#hungriest details:nth-child(1) summary'
    shows '#hungriest' '45.5 GiB of GPU memory'
}
