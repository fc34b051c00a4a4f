#!/usr/bin/env bats
# Several jobs in the HTML report: the grid, the banner and baselines.
# shellcheck disable=SC2016 # jq's variables

load html_helpers

# twelve_journals TAGS [RESULTS]: 01 to 12, of four compilers and three standards. jq has the number as $n.
twelve_journals() {
    local n
    for n in {01..12}; do
        journal "$n" "($((10#$n - 1)) as \$n | $1 + {cxx: \"c\(\$n / 3 | floor)\", std: \"s\(\$n % 3)\"})" \
            "$((10#$n - 1)) as \$n | ${2:-{name: \"A.a\"\}}"
    done
}

@test "jobs form a grid, and a failure that they share shows once" {
    matrix_journals
    open_page 1 report 1 2 3
    shows header '3 jobs (2 failed)' os=linux 'Exactly the jobs with cxx=gcc10 fail.'
    texts_are '#grid :is(th, .status, .cell:empty)' 17 20 gcc9 passed '' gcc10 '1 failed' '1 failed'
    texts_are '#failures :is(.where, pre)' '2 jobs' 'in 17'
    click '#failures .chip:last-child'
    texts_are '#failures pre' 'in 20'
    click '#column-axis :last-child'
    texts_are '#grid :is(.status, .label)' passed '1 failed' std=17 '1 failed' std=20
    click '#grid .job.passed'
    texts_are '#matches .where' 'cxx=gcc9 std=17'
}

@test "an expected job that left no journal is missing in the grid" {
    matrix_journals
    echo '[{"cxx": "gcc9", "std": 17}, {"cxx": "gcc9", "std": 20}]' > expected
    open_page 3 report 1 --expect-jobs expected
    shows header Incomplete '2 jobs (1 missing)' os=linux
    texts_are '#grid tbody :is(th, .status)' 17 passed 20 missing
}

@test "a baseline puts new failures first, and lists what changed" {
    journal before '{}' '{name: ("A.old", "A.fixed"), status: "failed"}, {name: ("A.new", "A.slow", "A.gone")}'
    journal now '{}' '{name: ("A.old", "A.new"), status: "failed"}, {name: "A.fixed"}, {name: "A.slow", seconds: 9}'
    open_page 1 report now --baseline before
    texts_are '#failures :is(.name, .badge)' A.new new A.old
    click '#baseline .vanished'
    shows '#baseline' 'New failures' Fixed Vanished A.gone 'Much slower'
}

@test "jobs that the baseline lacks are without one, and a new failure opens where it is new" {
    twelve_journals '{}' '{name: "A.all", status: "failed", message: "in \($n)"}, (select($n == 0) | {name: "A.one", status: "failed"})'
    cp 05 old05
    sed 's/"failed"/"passed"/' 09 > old09
    open_page 1 report {01..12} --baseline old05 --baseline old09
    shows '#facts' '10 without a baseline'
    is 'all("#grid .job").map(job => +job.innerText.includes("without a baseline")).join("")' 111101110111
    texts_are '#failures summary :is(.name, .badge)' A.all 'new in 1' A.one 'without a baseline'
    texts_are '#failures [open] :is([aria-pressed=true], pre)' 'cxx=c2 std=s2new' 'in 8'
    texts_are '#baseline summary' '1 caseNew failures' '1 caseAlready failing in the baseline' \
        '11 casesFailures without a baseline' '10 jobsJobs without a baseline'
    click '#baseline .old_failures'
    click '#baseline a'
    texts_are '#failures [open] pre' 'in 4'
    open_page 1 report {01..12} --baseline old05
    shows '#baseline' 'Every job is compared with the only baseline, old05.'
}

@test "a cut journal is incomplete, and no job is said to fail" {
    twelve_journals '{}' '{name: "A.a", worker: 1, started: 2, seconds: 1}'
    sed -i '$d' 04
    open_page 3 report 01 02 04
    texts_are '#pattern' 'Exactly the jobs with cxx=c1 are incomplete.'
    is '/fail/i.test(one("header").innerText)' false
    texts_are '#grid :is(.status, .duration)' passed '10 s' passed '10 s' incomplete '≥ 3 s'
}

@test "a tag that differs in each job takes over neither the grid, the names nor the banner" {
    local key
    for key in runner host; do
        twelve_journals "{$key: \"r\(\$n)\", arch: \"a\(\$n % 2)\"}" '{name: "A.a", status: (if $n == 4 then "failed" else "passed" end)}'
        open_page 1 report {01..12}
        texts_are '#grid th' s0 s1 s2 c0 c1 c2 c3
        texts_are '#failures .where' 'cxx=c1 std=s1'
        is "one('#pattern').textContent.includes('$key')" false
    done
    twelve_journals '{runner: "r\($n)"}'
    open_page 0 report 01 04 07
    texts_are '#grid tbody th' c0 c1 c2
}

@test "a phone shows the part of a job's name that differs" {
    local arch names=()
    for arch in gfx90a gfx942; do
        mkdir -p "artifacts/nightly-integration-tests/ubuntu-$arch"
        names+=("artifacts/nightly-integration-tests/ubuntu-$arch/journal.jsonl")
        journal "$arch" "{image: \"registry.example.com/rocm/dev-ubuntu-complete-$arch\"}" "{name: \"A.$arch\", status: \"failed\", worker: 1}"
        journal "${names[-1]}" '{}' "{name: \"A.$arch\", status: \"failed\", worker: 1}"
    done
    width=360 open_page 1 report gfx90a gfx942
    texts_are '#failures .where, #grid tbody th, #timeline-job option' image=…gfx90a image=…gfx942 …gfx90a …gfx942 image=…gfx90a image=…gfx942
    width=360 open_page 1 report "${names[@]}"
    texts_are '#failures .where, #grid .label' …gfx90a …gfx942 …gfx90a …gfx942
    journal 1 '{a: ("x" * 50 + "1")}' '{name: "A.a", status: "failed"}'
    journal 2 '{a: ("x" * 50 + "2")}' '{name: "A.a"}'
    width=360 open_page 1 report 1 2
    is '[all(".where, .scrolls").filter(each => each.scrollWidth > each.clientWidth).length, innerWidth]' '[0,360]'
}

@test "what ran nowhere is counted at the top, and listed by reason" {
    local skips='{name: "A.a"}, {name: "A.<b>", status: "skipped", message: "<i>needs</i> two GPUs"},
        (range(1200) | {name: "B.c\(.)", status: "skipped", message: "too large"})'
    journal 1 '{arch: "gfx90a"}' "$skips"', {name: "A.some", status: "skipped"}'
    journal 2 '{arch: "gfx942"}' "$skips"', {name: "A.some"}'
    open_page 0 report 1 2
    shows '#counts' '1,201 ran nowhere'
    click '#counts .nowhere a'
    in_sight '#nowhere summary' 2
    texts_are '#nowhere summary > :not(.gist)' '1,200 tests' 'skipped: too large' '1 test' 'skipped: <i>needs</i> two GPUs'
    click '#nowhere details:last-child summary'
    texts_are '#nowhere .title' 'p: A.<b>'
    click '#nowhere summary'
    shows '#nowhere' 'p: B.c19' 'Show 100 more of 1,180'
    open_page 0 report 1
    is "one('#nowhere').hidden" true
}

@test "a case that ran nowhere has the jobs of each reason, a link, and a line among what a search finds" {
    local job excluded='{type: "excluded", program: "p", reason: "too slow", cases: 1, names: ["0 A.Huge"]}'
    for job in 1 2 3; do
        journal "$job" "{n: \"$job\"}" "{name: \"A.HugeButRuns\"}, $excluded,
            if $job == 2 then $excluded + {names: [\"0 A.Two\"]} else {name: \"A.Two\", status: \"skipped\", message: \"one GPU\"} end"
    done
    open_page 0 report 1 2 3
    click '#nowhere details:last-child summary'
    click '#nowhere details:first-child summary'
    shows '#nowhere' 'excluded in all 3 jobs: too slow' 'skipped in n=1, n=3: one GPU' 'excluded in n=2: too slow'
    click '#nowhere details:last-child a'
    texts_are '#matches .result > :is(.status, .title)' 'ran nowhere' 'p A.Huge' passed 'p A.HugeButRuns' \
        passed 'p A.HugeButRuns' passed 'p A.HugeButRuns'
    in_sight '#matches .omissions' 1
    press / s l o w
    texts_are '#match-count, #matches .name' '0 of 5 results, and 2 tests that ran nowhere' A.Two A.Huge
}

@test "a failure says in how many of its jobs it is new" {
    twelve_journals '{}' '{name: "A.some", status: (if $n < 4 then "passed" else "failed" end)}, {name: "A.all"}'
    local job baselines=()
    for job in {01..12}; do
        mv "$job" "old$job"
        baselines+=(--baseline "old$job")
    done
    twelve_journals '{}' '{name: ("A.some", "A.all"), status: "failed"}'
    open_page 1 report {01..12} "${baselines[@]}"
    texts_are '#failures summary :is(.name, .badge, .where)' A.some 'new in 4' '12 jobs' A.all new '12 jobs'
}

@test "no button of a failure's many jobs is cut off" {
    journal j '{image: "ubuntu-NUMBER-of-the-matrix"}' '{name: "A.a", status: "failed"}'
    local job uncut='all(".chip, .job").filter(button => {
        const box = button.getBoundingClientRect(), outer = button.closest(".controls, .scrolls").getBoundingClientRect();
        return box.bottom > outer.bottom || box.right > outer.right;
    }).length + " of " + all("#failures .chip").length'
    for job in {10..49}; do sed "s/NUMBER/${job}x$job/" j > "job$job"; done
    sed -i 's/matrix/grid/' job10
    open_page 1 report job*
    is "$uncut" '0 of 40'
    width=360 open_page 1 report job*
    click '#failures .choices .more'
    is "$uncut" '0 of 40'
}
