#!/usr/bin/env bats
# Random ctest trees, against real ctest. Whatever ctest fails, rtest fails. What ctest does not
# fail, rtest fails only for a reason that docs/verdicts.md gives.
#
# A failure names its seed. TREE_SEEDS chooses others:
#     make cli-test CLI_TESTS=tests/cli/random_trees.bats TREE_SEEDS="$(seq -s ' ' 100)"
# shellcheck disable=SC2016,SC2034,SC2154 # inner shells expand; roll and pick share variables

load helpers
load case_helpers

PROGRAMS=20

one_in() {
    roll "$1"
    [ "$rolled" = 0 ]
}

# The file `habits` names the tests on which rtest may differ from ctest:
#   hides   It may exit with 0 although a case failed, or in the middle of a case.
#   faulty  Something in it fails, which ctest overlooks if the test also counts as skipped.
#   late    It fails only when its process ends. Another failure of its program may stand for that.
note_habit() {
    echo "$1 $2" >> habits
}

# Sets $rules to properties that any test may have, and $check to a command that fails unless they
# are honoured.
choose_rules() {
    local rule
    rules='LABELS any' check=true
    for rule in 'WILL_FAIL ON' 'PASS_REGULAR_EXPRESSION "none;good"' 'FAIL_REGULAR_EXPRESSION bad' \
        'SKIP_REGULAR_EXPRESSION absent' 'SKIP_RETURN_CODE 77'; do
        if one_in 6; then rules+=" $rule"; fi
    done
    roll 24
    case $rolled in
    0) rules+=' DISABLED ON' ;;
    1) rules+=' REQUIRED_FILES missing' ;;
    2) rules+=" REQUIRED_FILES $PWD/build/sub/here" ;;
    3) rules+=" WORKING_DIRECTORY $PWD/build/missing" ;;
    4 | 5) rules+=" WORKING_DIRECTORY $PWD/build/sub" check='test -e here' ;;
    6 | 7) rules+=' ENVIRONMENT V=1' check='test "$V" = 1' ;;
    8) rules+=' ENVIRONMENT V=1 ENVIRONMENT_MODIFICATION V=string_append:2' check='test "$V" = 12' ;;
    9) check='test "$V" = 1' ;;
    10) rules+=' RUN_SERIAL ON' check=$ALONE ;;
    11 | 12) rules+=' RESOURCE_LOCK gpu' check=$ALONE ;;
    13) rules+=' PROCESSORS 3' ;;
    14 | 15) rules+=' DEPENDS first' check='test -e marks/first' ;;
    16 | 17 | 18) rules+=" FIXTURES_REQUIRED f$((rolled % 2))" check="test -e marks/f$((rolled % 2))" ;;
    19) rules+=' TIMEOUT 100' ;;
    esac
}

# A hang is rare, since each costs its time limit in every run.
may_hang() {
    [[ $rules != *TIMEOUT* ]] && one_in 10 || return
    rules+=" TIMEOUT $((500 * SCALE))e-3"
    pick '' ' TIMEOUT_SIGNAL_NAME SIGUSR1'
    rules+=$picked
}

add_script() {
    local words
    pick : : 'echo good' 'echo bad >&2' 'echo good bad' 'echo absent good'
    words=$picked
    pick 'exit 0' 'exit 0' 'exit 0' 'exit 1' 'exit 77' 'kill -SEGV $$'
    local ending=$picked
    if may_hang; then ending='exec sleep 600'; fi
    shell_test "$1" "$check || exit 1; $words; $ending" "$rules"
}

# Sets $action to what a case does, and $habit as for note_habit.
choose_action() {
    local skip='skip no device' checks="shell $check"
    [ "$FRAMEWORK" = gtest ] || checks='print good'
    [ "$FRAMEWORK" = gtest ] || { [ "$FRAMEWORK" = catch2 ] && ((can_catch2_skip)); } || skip='print fine'
    if ((skips_all)); then
        pick "$skip" "$skip" "section a | $skip | section b | check 27"
        [ "$FRAMEWORK" = catch2 ] || picked=$skip
    elif one_in 3; then
        pick 'fail wrong' 'fail good' segv 'exit 0' 'exit 1' 'exit 77' 'at-exit 1' 'at-exit 77' \
            'print bad' 'print absent' "fail wrong | $skip"
    else
        pick 'print fine' 'print good' "$checks" "$checks" "$skip" "$skip, bad luck"
    fi
    action=$picked habit=none
    case $action in
    exit*) habit=hides ;;
    fail* | segv | shell*) habit=faulty ;;
    at-exit* | *bad*) habit=late ;;
    esac
}

# Sets $hook to a line of a script, or to nothing. It makes the program $1 fail or skip as a whole.
choose_hook() {
    hook=
    if one_in 12; then
        pick 'print no licence | exit 1' abort 'exit 77' 'print absent | exit 0'
        hook="@main | $picked"
    elif [ "$FRAMEWORK" = gtest ] && one_in 6; then
        pick "@setup $1" "@teardown $1" @environment @environment-teardown
        hook=$picked
        pick 'fail wrong' 'skip no device' 'print bad' 'print absent' segv
        hook+=" | $picked"
    fi
}

# Sets $options to some that change what a program prints or exits with.
choose_options() {
    case $FRAMEWORK in
    gtest) pick --gtest_brief=1 --gtest_repeat=2 --gtest_fail_fast --gtest_break_on_failure ;;
    catch2) pick '-w NoAssertions' --abort '-r junit' '-r compact' --success ;;
    doctest) pick --no-exitcode --abort-after=1 --reporters=xml --no-intro --success ;;
    esac
    options=$picked
    one_in 4 || options=
    # Catch2 3 would draw another order in each run.
    [ "$FRAMEWORK" != catch2 ] || options+=' --order decl'
}

# add_program NAME: one test that runs all its cases, or a discovered test for each.
add_program() {
    local i count action habit hook options skips_all=0 hanging=0 is_whole=0 lines=('@atexit | if stuck | hang') tests=()
    pick gtest gtest catch2 catch2 doctest
    FRAMEWORK=$picked
    pick 1 2 3 5
    count=$picked
    if one_in 2; then is_whole=1; fi
    if one_in 6; then skips_all=1; fi
    if may_hang; then roll "$count" && hanging=$((rolled + 1)); fi
    choose_hook "$1"
    choose_options
    lines+=(${hook:+"$hook"})
    for ((i = 1; i <= count; i++)); do
        choose_action
        if ((i == hanging)); then pick faulty:hang 'late:set stuck' && action=${picked#*:} habit=${picked%%:*}; fi
        lines+=("$1.c$i | $action")
        if ((is_whole)); then tests=("$1"); else tests+=("$1.c$i"); fi
        note_habit "${tests[-1]}" "$habit"
        [ -z "$hook" ] || note_habit "${tests[-1]}" late
        [[ $options != *NoAssertions* ]] || note_habit "${tests[-1]}" faulty
        [ "$options$habit" != --no-exitcodefaulty ] || note_habit "${tests[-1]}" hides
    done
    if ((is_whole)); then ctest_program "$1" "${lines[@]}"; else discovered_program "$1" "${lines[@]}"; fi
    sed -i "\|/build/$1\"|s|)\$| $options)|" build/CTestTestfile.cmake
    # Catch2 exits with 4 if all cases skip. catch_discover_tests says so, unless it has SKIP_IS_FAILURE.
    if [[ $FRAMEWORK = catch2 && $rules != *SKIP_RETURN_CODE* ]]; then
        pick 4 -1
        rules+=" SKIP_RETURN_CODE $picked"
    fi
    properties "${tests[*]}" "$rules"
}

make_tree() {
    local n rules check
    rm -rf build habits && mkdir -p build/sub && touch build/sub/here habits
    for ((n = 1; n <= PROGRAMS; n++)); do
        choose_rules
        if one_in 4; then add_script "s$n"; else add_program "p$n"; fi
    done
    # These come last, so that only their properties can make them run first.
    shell_test first 'touch marks/first'
    for n in 0 1; do
        pick true true true false 'exit 77'
        shell_test "up$n" "touch marks/f$n; $picked" "FIXTURES_SETUP f$n SKIP_RETURN_CODE 77"
        shell_test "down$n" "rm marks/f$n" "FIXTURES_CLEANUP f$n"
    done
}

afresh() {
    rm -rf build/marks build/busy build/Testing .rtest && mkdir build/marks
}

# The lines of `verdicts`, as a name and "passed", "skipped", "timeout" or "failed".
ask_ctest() {
    afresh
    ctest --test-dir build -j4 "$@" > ctest.log 2>&1 || true
    sed -En 's/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: ([^ ]+) \.* *(\*\*\*)?/\1 /p' ctest.log | sed -E '
        s/ Passed.*/ passed/; t
        s/ (Skipped|Not Run \(Disabled).*/ skipped/; t
        s/ Timeout.*/ timeout/; t
        s/ .*/ failed/' > verdicts
    [ -s verdicts ]
}

# find_disagreements CODE JOINS: prints where out.json and the exit code are at odds with ctest.
find_disagreements() {
    # A discovered test has the name of its case, and any other that of its program.
    jq -r '.results[] | "\(.name) \(.status)", "\(.program) \(.status)"' out.json > results
    awk -v code="$1" -v joins="$2" '
        FILENAME == "habits" { has[$1, $2] = 1 }
        FILENAME == "results" {
            has[$1, "result"] = has[$1, $2] = 1
            if ($2 !~ /^(passed|skipped|flaky)$/) has[$1, "red"] = any_red = 1
        }
        FILENAME == "verdicts" {
            program = $1
            sub(/\..*/, "", program)
            fails = $2 == "failed" || $2 == "timeout"
            may_fail = has[$1, "hides"] || ($2 == "skipped" && (has[$1, "faulty"] || has[$1, "late"]))
            is_shared = joins && has[$1, "late"] && has[program, "red"]
            if (!has[$1, "result"]) print $1 " has no result"
            else if (fails && !has[$1, "red"] && !is_shared) print $1 " is green, but ctest says " $2
            else if ($2 == "timeout" && !has[program, "timeout"] && !is_shared) print $1 " has no timeout"
            else if (!fails && has[$1, "red"] && !may_fail) print $1 " is red, but ctest says " $2
        }
        END { if ((code != 0) != any_red) print "the exit code is " code }' habits results verdicts
}

# compare ARGUMENT...: runs ctest with these by itself, and behind rtest in each of its modes.
compare() {
    local mode code found name
    ask_ctest "$@"
    for mode in --color=never -j4 --case-timeout=100; do
        afresh
        code=0
        timeout -k 10 300 rtest "$mode" --json out.json -- ctest --test-dir build -j4 "$@" > rtest.log 2>&1 || code=$?
        found=$(find_disagreements "$code" "$([ "$mode" != -j4 ] || echo 1)")
        [ -n "$found" ] || continue
        echo "TREE_SEEDS=$tree_seed, rtest $mode: $found"
        name=${found%%[. ]*}
        grep -E "\(${name}[ .]|\[$name\." build/CTestTestfile.cmake || true
        cat "build/$name.cases" 2> /dev/null || true
        jq -c --arg name "$name" '.results[] | select(.program == $name) | {name, status, message}' out.json
        return 1
    done
}

@test "rtest fails whatever ctest fails in a random tree, and nothing else without a reason" {
    uses_clock
    local tree_seed seed can_catch2_skip=1 doubtful
    ! grep -q list-test-names-only "$CATCH2_PUPPET" || can_catch2_skip=0
    for tree_seed in ${TREE_SEEDS:-1 2}; do
        seed=$((tree_seed * 7919))
        (make_tree)
        compare
        # Nearly every tree is red, so the exit code shows more without the tests that made it so.
        doubtful=$(awk '$2 ~ /failed|timeout|hides|faulty|late/ { printf "%s|", $1 }' verdicts habits)
        compare -E "^(${doubtful}none)\$"
    done
}
