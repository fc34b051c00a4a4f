#!/usr/bin/env bats
# rtest smoke, judged by recorded times; and the example's testset.

load helpers
load case_helpers
load selection_helpers

# record NAME=SECONDS...: runs the set, and leaves a journal with these times, or else 1, in history.
record() {
    rtest -t s --results real --state-dir elsewhere > log || true
    jq -c --args '($ARGS.positional | map(split("=") | {(.[0]): (.[1] | tonumber)}) | add) as $times
        | if .status and .name then .seconds = ($times[.name] // 1) else . end' "$@" < real > history
}

# keeps BUDGET NAMES
keeps() {
    one_run ./p '<exclude file="s.skip"/>'
    : > s.skip
    rtest smoke -t s --budget "$1" --history history > new.skip 2> said
    mv new.skip s.skip
    same "$(rtest list -t s | cut -f 2 | xargs)" "$2" "what fits in $1"
}

@test "every test comes first, then what failed, then new types" {
    program p 'T/0.a | type int' 'T/0.b | type int' 'T/1.a | type char | fail' 'T/1.b | type char' \
        'T/2.a | type long' 'T/2.b | type long' Slow.a
    one_run ./p
    record T/1.a=3 T/1.b=1.1 T/2.a=1.5 T/2.b=2 Slow.a=10
    keeps 2 'T/0.a T/0.b'
    output=$(cat said)
    says '2 of 3 tests'
    says '  Slow.a'
    keeps 12 'T/0.a T/0.b Slow.a'
    keeps 15 'T/0.a T/0.b T/1.a Slow.a'
    keeps 16.5 'T/0.a T/0.b T/1.a T/2.a Slow.a'
    keeps 1m 'T/0.a T/0.b T/1.a T/1.b T/2.a T/2.b Slow.a'
}

@test "parameters are one test, and a budget that holds nothing is refused" {
    program p I/P.{a,b}/{0,1}
    one_run ./p
    record I/P.a/0=2 I/P.b/1=2
    keeps 2 'I/P.a/1 I/P.b/0'
    expect_exit 4 rtest smoke -t s --budget 0.5 --history history
    says 'no case fits'
}

@test "without history or a budget, smoke says what it needs" {
    program p A.a
    one_run ./p
    expect_exit 2 rtest smoke -t s --budget 5m
    says 'rtest -t s'
    expect_exit 2 rtest smoke -t s
    says --budget
}

@test "on the example, a smoke set holds its budget within 10% and covers every test" {
    use_example
    expect_run 0 -t osdb
    json_is .summary.passed 308
    local test='(.name | gsub("/[0-9]+"; ""))' budget
    # Room for the quickest case of every test, and for half of the remaining time.
    budget=$(jq ".results | (group_by($test) | map(map(.seconds) | min) | add) / 2
        + (map(.seconds) | add) / 2 | . * 1000 | ceil / 1000" out.json)
    rtest smoke -t osdb --budget "$budget" > fit.skip
    same "$(rtest smoke -t osdb --budget "$budget")" "$(cat fit.skip)" "a second answer"
    sed -i 's|</testset>|<exclude file="fit.skip"/>&|' rtest.xml
    rtest list -t osdb --json kept.json
    jq --slurpfile kept kept.json --argjson budget "$budget" "
        .results | (map($test) | unique) as \$tests
        | map(select(.name | IN(\$kept[0].cases[].name))) as \$in
        | (\$budget - (\$in | map(.seconds) | add)) as \$left
        | {covers: (\$in | map($test) | unique == \$tests), holds: (\$left > -1e-5),
           fills: (\$left <= \$budget / 10 or (. - \$in | all(.seconds > \$left)))}" out.json > judged
    same "$(jq -c . judged)" '{"covers":true,"holds":true,"fills":true}'
}

@test "the example's testset is clean, and its sets have the sizes in its README" {
    use_example
    prints -- lint --strict
    local set
    for set in smoke psdb osdb edit; do
        grep "^| .$set. |.* | $(rtest list -t "$set" | wc -l) |$" "$ROOT/examples/scanbits/README.md"
    done
    same "$(rtest list -t osdb --tag memory=small | wc -l)" 298
    expect_run 0 -t edit
}
