#!/usr/bin/env bats
# The same evidence gives the same verdict: every fault, in every framework, on every path, alone and
# beside a failure that is excused. Each test is a row of the table, and `row` goes through its cells.

load helpers

FRAMEWORKS=(gtest catch2 doctest)
PATHS=(direct behind_ctest batches discovered joined ctest_rules delegated merged_shards imported
    launched launched_behind_ctest cmake_script under_valgrind on_ranks ranks_behind_ctest)
COMPANIONS=(alone known_failure retried_flake)

# A hang needs a limit, and a retry waits for it again.
LIMIT=600
# mpirun ends the other ranks wherever they are when one dies, so rows with a death take one rank.
RANKS=2

# run_set COMMAND ARGUMENT...: runs a testset of this one command.
run_set() {
    testset "<run $run_attributes>$1</run>" "$entries" 'failure-regex="runtime error"'
    rtest -t s --json out.json "${retries[@]}" "${@:2}"
}

ctest_tree() {
    ctest_file "add_test(p ${launcher-} \"$PWD/build/p\")" "set_tests_properties(p PROPERTIES TIMEOUT $LIMIT $*)"
}

discovered_tree() {
    cp build/p.cases lines
    discovered_program p < lines
}

direct() {
    if [ "$companion" = alone ]; then
        run_attributes="time_max=\"$LIMIT\"" run_set ./p
    else
        run_set ./p --case-timeout "$LIMIT"
    fi
}

behind_ctest() {
    ctest_tree && run_set 'ctest -V'
}

batches() {
    run_set ./p -j2 --case-timeout "$LIMIT"
}

discovered() {
    discovered_tree && run_set "ctest -V --timeout $LIMIT"
}

joined() {
    discovered_tree && run_set "ctest -V --timeout $LIMIT" -j1
}

ctest_rules() {
    ctest_tree SKIP_RETURN_CODE 77 && run_set 'ctest -V' -j2
}

# Here the retry is ctest's own.
delegated() {
    local repeat=until-fail:1
    [ "$companion" != retried_flake ] || repeat=until-pass:2
    retries=()
    ctest_tree && run_set "ctest -V --repeat $repeat" -j2
}

merged_shards() {
    local k
    for k in 1 2; do
        run_set ./p --shard "$k/2" --case-timeout "$LIMIT" --results "$k.jsonl" || true
    done
    rtest report --json out.json 1.jsonl 2.jsonl
}

imported() {
    local repeat=until-fail:1
    [ "$companion" != retried_flake ] || repeat=until-pass:2
    ctest_tree
    if [ "$companion" = known_failure ]; then
        run_attributes="results=\"p.log\" time_max=\"$LIMIT\"" run_set './p > p.log'
    else
        (cd build && ctest -V --repeat "$repeat") > ctest.log || true
        rtest report --json out.json ctest.log
    fi
}

launched() {
    run_set 'cd . &amp;&amp; timeout 600 nice ./p 2>&amp;1' --case-timeout "$LIMIT"
}

launched_behind_ctest() {
    launcher='env A=1 stdbuf -oL' behind_ctest
}

cmake_script() {
    # shellcheck disable=SC2016 # CMake expands it
    echo 'execute_process(COMMAND ${CMAKE_ARGV3} COMMAND_ERROR_IS_FATAL ANY)' > build/start.cmake
    launcher='cmake -P start.cmake' ctest_tree && run_set 'ctest -V' -j2 --case-timeout "$LIMIT"
}

under_valgrind() {
    run_set ./p --launcher 'valgrind -q --tool=none' --case-timeout "$LIMIT"
}

on_ranks() {
    run_set "$MPIRUN -np $RANKS ./p" --case-timeout "$LIMIT"
}

ranks_behind_ctest() {
    launcher="$MPIRUN -np $RANKS" behind_ctest
}

# The exit code, the status of the faulty case, and the failures that belong to no case.
cell() {
    local path=$1 companion=$2 fault=$3 entries='' run_attributes='' retries=() beside=A.Passes code=0
    mkdir -p "$FRAMEWORK-$path-$companion/build" && cd "$FRAMEWORK-$path-$companion" || return
    if [ "$companion" = known_failure ]; then
        beside='A.Known | fail expected 9'
        entries='<known-failure message="expected 9">A.Known</known-failure>'
    elif [ "$companion" = retried_flake ]; then
        beside='A.Flake | once mark | fail a race'
        retries=(--retries 1)
    fi
    printf '%s\n' A.First "$beside" "${fault//;/$'\n'}" Z.Last | program p
    "$path" > output 2>&1 || code=$?
    jq -r --arg code "$code" '[$code, (.results[] | select(.name == "F.Fault") | .status),
        ([.results[] | select(.name | test("^[AFZ]\\.") | not) | select(.status | test("failed|crashed|timeout"))
            | "outside:" + .status] | unique[])] | join(" ")' out.json
}

# row FAULT EXPECTED [FRAMEWORK/PATH/COMPANION=OTHER...]: the cells that are named have other evidence.
row() {
    local path companion expected exception cells wrong=0
    for path in "${PATHS[@]}"; do
        cells=()
        for FRAMEWORK in "${FRAMEWORKS[@]}"; do
            # Only GoogleTest's log names the cases that pass.
            [[ $path != imported || $FRAMEWORK == gtest ]] || continue
            for companion in "${COMPANIONS[@]}"; do
                # An excuse takes the same steps under each launcher, and these are slow.
                [[ $FRAMEWORK == gtest || $companion == alone || $path != @(launched*|under_*|*ranks*) ]] || continue
                cell "$path" "$companion" "$1" > "$FRAMEWORK-$path-$companion.cell" &
                cells+=($!)
            done
        done
        wait "${cells[@]}"
    done
    for path in *.cell; do
        expected=$2
        for exception in "${@:3}"; do
            # shellcheck disable=SC2053 # the exception is a pattern
            [[ ${path//-//} != ${exception%%=*}.cell ]] || expected=${exception#*=}
        done
        same "$(cat "$path")" "$expected" "$path" || { cat "${path%.cell}/output"; wrong=1; }
    done
    return "$wrong"
}

@test "no fault" {
    row F.Fault '0 passed'
}

@test "an assertion" {
    row 'F.Fault | fail expected 1' '1 failed'
}

@test "a crash" {
    RANKS=1
    # A `results` file cannot show that the signal belongs to its last case.
    row 'F.Fault | segv' '1 crashed' '*/imported/known_failure=1 crashed outside:failed'
}

@test "an early exit" {
    row 'F.Fault | exit 0' '1 crashed'
}

@test "a hang" {
    LIMIT=2
    # The file only stops, and the time limit is the command's.
    row 'F.Fault | hang' '1 timeout' '*/imported/known_failure=1 crashed outside:timeout'
}

@test "a failure at exit" {
    RANKS=1
    # A discovered test is its one case, and ctest would blame it.
    row 'F.Fault | at-exit 1' '1 passed outside:failed' '*/imported/known_failure=0 passed' \
        '*/discovered/*=1 failed' '*/joined/*=1 failed'
    # Only there can the other cases not be run without the known failure.
    grep -q 'note: could not check' gtest-imported-known_failure/output
}

@test "a failure in a suite's set-up" {
    FRAMEWORKS=(gtest)
    row '@setup F | fail no handle;F.Fault' '1 not_run outside:failed'
}

@test "a match of the failure-regex" {
    # The regex is for what a command prints, not for its files.
    row 'F.Fault | print runtime error' '1 passed outside:failed' '*/imported/*=0 passed'
}
