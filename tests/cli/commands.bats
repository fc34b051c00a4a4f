#!/usr/bin/env bats
# shellcheck disable=SC2317 # each_framework calls the functions
# Every command that a report prints shows its failure.

load helpers

FAULTS=('fail no' segv abort 'exit 0' '_exit 0' 'exit 3' hang 'at-exit 23' 'if x | fail polluted' 'if x | exit 0')
PATHS=(direct batches behind_ctest with_environment own_filter discovered joined shuffled)

# fails COMMAND: it ends by itself with a failing status.
fails() {
    run timeout 60 sh -c "$1"
    [[ $status -ne 0 && $status -ne 124 && $status -ne 127 ]] || { echo "status $status from: $1" && return 1; }
}

# Each failure's replay fails, and so does the command that runs it alone, unless it needs another case.
commands_fail() {
    local command
    while IFS= read -r command; do
        fails "$command"
    done < <(jq -r --arg needs "$1" '.results[] | select(.reproduce) |
        (.replay // empty), (select($needs == "" or (.replay | not)) | .reproduce)' out.json)
}

run_path() {
    local test="add_test(p $PWD/build/p" lines=("${@:2}")
    program p "${lines[@]}"
    case $1 in
    direct) expect_run 1 "${limit[@]}" -- build/p ;;
    batches) expect_run 1 "${limit[@]}" -j2 --split suite -- build/p ;;
    shuffled) expect_run 1 "${limit[@]}" --shuffle=3 -- build/p ;;
    behind_ctest) ctest_file "$test)" ;;
    with_environment) ctest_file "$test)" 'set_tests_properties(p PROPERTIES ENVIRONMENT "A=a b;GTEST_FILTER=A.*")' ;;
    own_filter) ctest_file "$test $([ "$FRAMEWORK" = gtest ] && echo '--gtest_filter=A.*'))" ;;
    discovered | joined) discovered_program p "${lines[@]}" ;;
    esac
    [ "$1" != joined ] || expect_run 1 "${limit[@]}" -j1 --fail-on-flaky -- ctest --test-dir build
    [[ ! -e build/CTestTestfile.cmake || $1 == joined ]] || expect_run 1 "${limit[@]}" -- ctest --test-dir build
}

@test "each kind of fault, on seeded paths" {
    uses_clock
    check() {
        local fault path limit
        RANDOM=${#FRAMEWORK}
        for fault in "${FAULTS[@]}"; do
            for path in "${PATHS[RANDOM % 4]}" "${PATHS[4 + RANDOM % 4]}"; do
                [[ $fault != if* || ($path != discovered && $path != shuffled && $FRAMEWORK$path != catch2*[^d]*) ]] || path=direct
                echo "$fault on $path"
                rm -rf build/* .rtest
                limit=()
                [ "$fault" != hang ] || limit=(--case-timeout "$((500 * SCALE))ms")
                run_path "$path" 'A.first | set x' A.second "A.bad | $fault" A.last
                json_is '[.results[] | select(.reproduce)] | length > 0' true
                commands_fail "$([[ $fault != if* ]] || echo needs)"
            done
        done
    }
    each_framework check
}

@test "replay runs the same cases up to the failure, and a first case has none" {
    check() {
        program p 'A.bad | fail no' A.left_out 'A.a | set x' 'A.victim | if x | fail polluted' A.after
        expect_run 1 --filter '-A.left_out:A.bad' -- build/p
        rm "$PUPPET_TRACE"
        fails "$(jq -r '.results[] | .replay // empty' out.json)"
        same "$(cut -f 2 "$PUPPET_TRACE" | xargs)" 'A.a A.victim'
        expect_run 1 --filter A.bad -- build/p
        json_is '.results[0] | has("replay")' false
    }
    each_framework check
}

@test "a failure of the whole program keeps the selection, wherever that came from" {
    ctest_program p '@environment-teardown | unless x | fail leak' 'A.repairs | set x' A.b A.c
    local command
    for command in build/p 'ctest --test-dir build'; do
        # shellcheck disable=SC2086 # several words
        {
            GTEST_FILTER=-A.repairs expect_run 1 -- $command
            commands_fail ''
            expect_run 1 -- env GTEST_FILTER=-A.repairs $command
            commands_fail ''
            expect_run 1 --filter -A.repairs -- $command
            commands_fail ''
        }
    done
}

@test "a command's own sharding and shuffling do not lose the case" {
    program p A.a 'A.b | fail no' 'A.c | set x' 'A.d | unless x | fail unprepared'
    expect_run 1 -- env GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 build/p
    commands_fail ''
    program p 'A.victim | if x | fail polluted' A.b 'A.c | set x'
    local i
    for i in {1..20}; do rtest --json out.json -- build/p --gtest_shuffle > /dev/null || break; done
    json_is '[.results[] | .replay // empty | test("random_seed")]' '[true]'
    commands_fail needs
}

@test "what only the testset or an option makes a failure is shown by rtest itself" {
    program p 'A.fixed-now' 'A.skips | skip no GPU' 'A.prints | print runtime error' A.good
    testset '<run name="r">./p</run><run name="script">echo runtime error</run><run name="slow" time_max="0.2">sleep 600</run>' \
        '<known-failure>A.fixed-now</known-failure>' 'failure-regex="runtime error"'
    expect_run 1 -t s --fail-on-skip GPU
    json_is '[.results[] | select(.reproduce)] | length' 5
    commands_fail ''
    rm "$PUPPET_TRACE"
    fails "$(jq -r '.results[] | select(.status == "unexpected_pass") | .reproduce' out.json)"
    same "$(started_cases)" $'p\tA.fixed-now'
}

@test "a long command goes into a script, and many failures of a process share one" {
    awk 'BEGIN { for (i = 0; i < 1500; i++) print "A.case_" (i * 7919 % 1500) (i > 1000 ? " | if x | fail polluted" : i == 2 ? " | set x" : "") }' | program p
    awk 'NR % 2 == 0 { print $1 }' build/p.cases > half.skip
    testset '<run>./p</run>' '<exclude file="half.skip"/>'
    expect_run 1 -t s
    json_is '[.results[].replay // empty | length] | max <= 500' true
    json_is '[.results[].replay // empty] | unique | length < 20' true
    fails "$(jq -r '[.results[].replay // empty] | last' out.json)"
    says polluted
}

# moves: the project is copied without its logs, and the original is gone.
moves() {
    local old=$PWD
    cp -a . "../it's moved" && cd "../it's moved" && rm -rf "$old" .rtest
    [ ! -e build/CTestTestfile.cmake ] || sed -i "s|$old|$PWD|g" build/CTestTestfile.cmake
    same "$(jq -r '.results[] | .reproduce, .replay' out.json | grep -cF "$old")" 0 'the commands with the old path'
}

@test "commands work in another checkout" {
    mkdir -p '../a b/build/sub' && cd '../a b'
    touch build/data
    # shellcheck disable=SC2016 # the case's shell expands it
    local lines=('A.a | set x' 'A.victim | shell test -e "$DATA" | if x | fail polluted') command
    discovered_program p "${lines[@]}"
    ctest_file "set_tests_properties(A.a A.victim PROPERTIES ENVIRONMENT \"DATA=$PWD/build/data\" WORKING_DIRECTORY \"$PWD/build/sub\")"
    program q "${lines[@]}"
    program r "${lines[@]}"
    testset "<run>ctest</run><run>DATA='$PWD/build/data' '$PWD/build/q'</run><run>DATA=\"$PWD/build/data\" rtest -- ./r</run>"
    expect_run 1 -t s -j1
    says 'from the top of the checkout'
    moves
    json_is '[.results[].replay // empty] | length' 3
    while IFS= read -r command; do
        fails "$command"
        says polluted
    done < <(jq -r '.results[].replay // empty' out.json)
}

@test "commands from a call further down work at the top, and where rtest was called" {
    git init -q
    program p 'A.bad | fail wrong sum'
    (cd build && expect_run 1 -- ./p && commands_fail '' && mv out.json ..)
    moves
    commands_fail ''
    says 'wrong sum'
}

@test "long lists of cases are abbreviated, and long variables stay in the testset" {
    awk 'BEGIN { for (i = 0; i < 60; i++) print "Suite.case_" i "_with_a_rather_long_name" (i == 2 ? " | set x" : i == 41 ? " | if x | fail polluted" : "") }' | program p
    seq -f Other.c%g 2000 >> build/p.cases
    expect_run 1 -j2 --split suite --filter 'Suite.*' -- build/p
    rm -r "$PUPPET_TRACE" .rtest
    json_is '[.results[].replay // empty | length] | max <= 500' true
    fails "$(jq -r '.results[].replay // empty' out.json)"
    same "$(started_cases | wc -l)" 42

    program p 'A.bad | fail wrong sum'
    testset "<run>LONG=$(seq -s : 300) ./p</run>"
    expect_run 1 -t s
    moves
    json_is '.results[0].reproduce | length <= 500' true
    commands_fail ''
    says 'wrong sum'
}

@test "many failures of one cause are one entry" {
    local i options
    for i in {1..222}; do ctest_file "add_test(test_$i $PWD/build/absent_$i)"; done
    ctest_program p 'A.bad | fail no'
    for options in -j2 --retries=1; do
        expect_run 1 "$options" -- ctest --test-dir build
        says '222 tests fail in this way'
        says 'failed p: A.bad'
        [ "${#lines[@]}" -lt 50 ]
        json_is .summary.failed 223
    done
}

@test "scripts that only share their exit status are no one cause" {
    testset "$(printf '<run name="r%s">echo %s; exit 1</run>' 1 one 2 two 3 three 4 four 5 five)"
    expect_run 1 -t s
    same "$(grep -c 'reproduce: ' <<< "$output")" 5
}

@test "the replay of joined tests has their fixtures, and leaves the last run alone" {
    discovered_program p 'A.a | shell test -e ready | set x' 'A.victim | if x | fail polluted'
    ctest_file 'add_test(up touch ready)' 'add_test(down rm ready)' 'set_tests_properties(up PROPERTIES FIXTURES_SETUP f)' \
        'set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)' 'set_tests_properties(A.a A.victim PROPERTIES FIXTURES_REQUIRED f)'
    expect_run 0 -j1 -- ctest --test-dir build
    fails "$(jq -r '.results[].replay // empty' out.json)"
    says '(3 passed, 1 flaky)'
    expect_exit 0 rtest report
}
