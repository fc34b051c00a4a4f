# The HTML report in Chromium: a page of 100,000 results against one of 100.

# shellcheck source=tests/cli/browser.bash
source "$BENCH/../cli/browser.bash"

# page_of COUNT: COUNT.html, from eight workers, with one failure in a hundred.
page_of() {
    cases P "$1" | awk -v count="$1" '
        BEGIN { print "{\"version\":1,\"type\":\"rtest-journal\"}" }
        {
            printf "{\"type\":\"result\",\"index\":%d,\"run\":\"all\",\"program\":\"p\",\"name\":\"%s\",", NR, $0
            printf "\"seconds\":%.3f,\"worker\":%d,\"started\":%.3f,", NR % 50 / 1000, NR % 8 + 1, NR / 160
            print NR % 100 ? "\"status\":\"passed\"}" : "\"status\":\"failed\",\"message\":\"expected 9\"}"
        }
        END { printf "{\"type\":\"end\",\"records\":%d}\n", count + 1 }' > journal
    rtest report journal --html "$1.html" > /dev/null || [ $? -eq 1 ]
}

# page_seconds COUNT: the medians to open the page and to search it, each until it is drawn.
page_seconds() {
    local i
    for ((i = 0; i < RUNS; i++)); do
        browser_open "$1.html"
        evaluate '(async () => {
            const drawn = () => new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
            const opened = await drawn();
            one("#search").value = "algorithm operation1";
            one("#search").dispatchEvent(new Event("input"));
            return [opened, await drawn() - opened];
        })()'
    done | jq -rs 'transpose | map(sort | .[length / 2 | floor] / 1000) | @tsv'
}

bench_page() {
    has_browser || { echo 'page: skipped, since chromium, chromedriver or curl is not installed' && return; }
    local times small_open small_search large_open large_search
    page_of 100
    page_of 100000
    times=$(
        trap browser_stop EXIT
        browser_start "$PWD" && browser_open 100.html && page_seconds 100 && page_seconds 100000
    )
    read -r small_open small_search large_open large_search <<< "${times//$'\n'/ }"
    slowdown 'page, open 100,000 against 100' "$small_open" "$large_open" 8
    slowdown 'page, search 100,000 against 100' "$small_search" "$large_search" 8
}
