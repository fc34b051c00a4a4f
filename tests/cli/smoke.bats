#!/usr/bin/env bats
# rtest smoke, judged by recorded times; and the example's testset.

load helpers
load case_helpers
load selection_helpers

# A jq filter that makes every listing and every start in a journal take $start seconds.
# shellcheck disable=SC2016
STARTS='if .type == "process" then .started = 0 | .case_seconds = 0 | .seconds = $start
    elif .type == "start-cost" then .total = $start | .warm_up = 0 | .queue = 0 else . end'

# record NAME=SECONDS...: runs the set, and leaves a journal with these times, or else 1, in history.
# A start takes $START seconds, or none.
record() {
    rtest -t s --results real --state-dir elsewhere > log || true
    jq -c --argjson start "${START:-0}" --args '($ARGS.positional | map(split("=") | {(.[0]): (.[1] | tonumber)}) | add) as $times
        | if .status and .name then .seconds = ($times[.name] // 1) else . end | '"$STARTS" "$@" < real > history
}

# kept COMMAND BUDGET [OPTION...]: prints the names of the cases that the exclusions leave.
kept() {
    one_run "$1" '<exclude file="s.skip"/>'
    : > s.skip
    rtest smoke -t s --history history --budget "${@:2}" > new.skip 2> said
    mv new.skip s.skip
    rtest list -t s | cut -f 2
}

# keeps BUDGET NAMES [OPTION...]
keeps() {
    same "$(kept "${COMMAND:-./p}" "$1" "${@:3}" | paste -s -d ' ')" "$2" "what fits in $1"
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

@test "11 of 18 cases cover the pairs of three axes, from names, tuples or types" {
    local a b c form lines
    for form in 'I/P.t/%.0s%s_%s_%s' 'I/P.t/%s | value (%s, %s, %s)' 'T/%s.t | type P<%s, %s, %s>'; do
        lines=()
        for a in x y z; do for b in 1 2 3; do for c in u v; do
            # shellcheck disable=SC2059 # the form is the format
            lines+=("$(printf "$form" ${#lines[@]} $a $b $c)")
        done; done; done
        program p "${lines[@]}"
        one_run ./p
        record
        rtest list -t s --excluded --json cases.json
        rtest smoke -t s --history history --budget 11 --cases cases.json > saved.skip
        same "$(kept ./p 11 | wc -l)" 11
        cmp saved.skip s.skip
        output=$(cat said)
        says '100%  8 of 8 values'
        says '100%  21 of 21 pairs'
    done
}

@test "the templates of Catch2 and doctest are one test each, with their types spread" {
    FRAMEWORK=catch2 program p {a,b}' - '{int,char} 'c - is plain' 'c - is plain too'
    one_run ./p
    record
    keeps 4 'a - char b - int c - is plain c - is plain too'
    FRAMEWORK=doctest program p {a,b}'<'{int,char}'>'
    one_run ./p
    record
    keeps 2 'a<char> b<int>'
}

@test "listings and starts count, and a program that is dropped is still listed" {
    local COMMAND=ctest
    ctest_program p A.{a,b}
    ctest_program q B.a
    one_run ctest
    START=10 record
    keeps 42 'A.a A.b'
    output=$(cat said)
    says 'should take 32 s instead of 43 s'
    keeps 43 'A.a A.b B.a'
    expect_exit 4 rtest smoke -t s --budget 30 --history history
}

@test "-j makes room for more cases, but for no longer one, nor in a program that stays whole" {
    program p A.{a..h} A.long
    one_run ./p
    record A.long=4
    keeps 3 'A.a A.b A.c'
    keeps 3 'A.a A.b A.c A.d A.e A.f A.g A.h' -j4
    keeps 3 'A.a A.b A.c' -j4 --split none
}

@test "a test that runs alone gains nothing from -j" {
    local COMMAND=ctest
    ctest_program p A.{a..d}
    echo 'set_tests_properties(p PROPERTIES RUN_SERIAL ON)' >> build/CTestTestfile.cmake
    one_run ctest
    record
    keeps 2 'A.a A.b' -j4
}

@test "a case that skips covers nothing, also by an exported history" {
    program p 'I/P.a/0 | skip' I/P.a/1
    one_run ./p
    record I/P.a/0=0.5
    keeps 1 I/P.a/1
    rtest history --history history --export exported
    mv exported history
    keeps 1 I/P.a/1
}

@test "a new case is taken to be like its test, and a new test stays" {
    program p I/P.a/0 A.old
    one_run ./p
    record I/P.a/0=5
    program p I/P.a/{0,1} A.old A.new
    keeps 2 'A.old A.new'
    output=$(cat said)
    says 'like others of their test: 1'
    says '1 case is kept for lack of any time'
}

@test "one pattern drops a whole suite, unless a kept name starts alike" {
    ctest_program p A.{a,b} B.{a,b}
    echo 'add_test(B.script true)' >> build/CTestTestfile.cmake
    one_run ctest
    record {A,B}.{a,b}=5
    same "$(kept ctest 2) $(xargs < s.skip)" 'B.script A.* B.a B.b'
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
    expect_run 0 -t osdb --results real
    jq -c --argjson start 0 "$STARTS" real > history
    json_is .summary.passed 308
    local test='(.name | gsub("/[0-9]+"; ""))' budget
    # Room for the quickest case of every test, and for half of the remaining time.
    budget=$(jq ".results | (group_by($test) | map(map(.seconds) | min) | add) / 2
        + (map(.seconds) | add) / 2 | . * 1000 | ceil / 1000" out.json)
    rtest smoke -t osdb --history history --budget "$budget" > fit.skip
    same "$(rtest smoke -t osdb --history history --budget "$budget")" "$(cat fit.skip)" "a second answer"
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
