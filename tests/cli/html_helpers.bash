# Shared by the tests of the HTML report, which drive a real browser.
# shellcheck disable=SC2034 # `says` reads $output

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

# open_page CODE ARGUMENT...: runs rtest, and opens its page on a screen of $width by $height.
open_page() {
    has_browser || skip "chromium, chromedriver or curl is absent; run packaging/setup.sh browser"
    expect_exit "$1" rtest "$2" --html page.html "${@:3}"
    screen_size "${width:-1280}" "${height:-800}"
    browser_open page.html
}

# journal FILE TAGS RESULTS: a finished job. Both are jq expressions; a result needs only a name.
journal() {
    jq -nc "[$3] as \$results | {version: 1, type: \"rtest-journal\", tags: $2, sets: [\"s\"]},
        (\$results | to_entries[] | {type: \"result\", index: .key, run: \"all\", program: \"p\",
                                     status: \"passed\", seconds: 0.01} + .value),
        {type: \"end\", seconds: 10, records: (\$results | length + 1)}" > "$1"
}

# once_drawn EXPRESSION: its value, once the page has followed its address and drawn again.
once_drawn() {
    evaluate "new Promise(done => setTimeout(() => requestAnimationFrame(() => setTimeout(done)))).then(() => ($1))"
}

is() {
    same "$(once_drawn "$1")" "$2" "$1"
}

# texts_are SELECTOR TEXT...: of all elements that match.
texts_are() {
    is "all('$1').map(element => element.textContent).join('\n')" "$(printf '%s\n' "${@:2}")"
}

# shows SELECTOR TEXT...: each is visible in the element.
shows() {
    local output text
    output=$(once_drawn "one('$1').innerText")
    for text in "${@:2}"; do says "$text" || { echo "it shows: $output" && return 1; }; done
}

# in_sight SELECTOR COUNT: that many elements match, and lie wholly in the window and in their box.
in_sight() {
    is "all('$1').filter(element => {
        const box = element.getBoundingClientRect(), outer = element.closest('pre')?.getBoundingClientRect() ?? box;
        return element.checkVisibility() && box.height > 0 && box.right <= innerWidth &&
            box.top >= Math.max(outer.top, 0) && box.bottom <= Math.min(outer.bottom, innerHeight);
    }).length" "$2"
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
