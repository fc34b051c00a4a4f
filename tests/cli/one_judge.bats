#!/usr/bin/env bats
# The same evidence gives the same verdict: every fault, in every framework, on every path, alone and
# beside a failure that is excused. Each test is a row of the table, and `row` goes through its cells.

load helpers

FRAMEWORKS=(gtest catch2 doctest boost)
PATHS=(direct behind_ctest batches discovered joined ctest_rules delegated merged_shards imported
    launched launched_behind_ctest cmake_script under_valgrind on_ranks ranks_behind_ctest)
COMPANIONS=(alone known_failure retried_flake)
# Python starts slowly, so pytest plays only these.
PYTEST_CELLS=(pytest-{direct,behind_ctest,batches}-alone pytest-direct-known_failure pytest-batches-retried_flake)

# A hang needs a limit. A cell that is wrong under one limit is played again under the next, as uses_clock does.
LIMITS=(600)
LANES=4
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
        run_attributes="time_max=\"$LIMIT\"" run_set "${launcher-} ./p"
    else
        run_set "${launcher-} ./p" --case-timeout "$LIMIT"
    fi
}

behind_ctest() {
    ctest_tree && run_set 'ctest -V'
}

batches() {
    run_set "${launcher-} ./p" -j2 --case-timeout "$LIMIT"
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

# cell FRAMEWORK-PATH-COMPANION FAULT: runs in a folder of that name, and leaves the exit code there.
cell() {
    local path companion fault=$2 entries='' run_attributes='' retries=() beside=A.Passes code=0
    # shellcheck disable=SC2034 # `program` reads FRAMEWORK
    IFS=- read -r FRAMEWORK path companion <<< "$1"
    mkdir -p "$1/build" && cd "$1" || return
    if [ "$companion" = known_failure ]; then
        beside='A.Known | fail expected 9'
        entries='<known-failure message="expected 9">A.Known</known-failure>'
    elif [ "$companion" = retried_flake ]; then
        beside='A.Flake | once mark | fail a race'
        retries=(--retries 1)
    fi
    local script=(A.First "$beside" "${fault//;/$'\n'}" Z.Last '@atexit | barrier')
    if [ "$FRAMEWORK" = pytest ]; then
        launcher='pytest -s'
        mkdir build/p && cp "$ROOT/tests/fixtures/pytest_puppet.py" build/p/conftest.py
        printf '%s\n' "${script[@]}" > build/p/script
    else
        program p "${script[@]}"
    fi
    "$path" > output 2>&1 || code=$?
    echo "$code" > code
}

all_cells() {
    local path framework companion
    [ "${#PYTEST_CELLS[@]}" -eq 0 ] || printf '%s\n' "${PYTEST_CELLS[@]}"
    for path in "${PATHS[@]}"; do
        for framework in "${FRAMEWORKS[@]}"; do
            # Only GoogleTest's log names the cases that pass.
            [[ $path != imported || $framework == gtest ]] || continue
            # CMake has no function that discovers the cases of Boost.Test.
            [[ $path != @(discovered|joined) || $framework != boost ]] || continue
            for companion in "${COMPANIONS[@]}"; do
                # An excuse takes the same steps under each launcher, and these are slow.
                [[ $framework == gtest || $companion == alone || $path != @(launched*|*ranks*) ]] || continue
                [[ $companion == alone || $path != under_valgrind ]] || continue
                echo "$framework-$path-$companion"
            done
        done
    done
}

# play FAULT CELL...: runs the cells, $LANES at a time. Each gets a file `outcome` with the exit code,
# the status of the faulty case, and the failures that belong to no case.
play() {
    local cells=("${@:2}") lane lanes=() i name outcome
    rm -rf "${cells[@]}"
    for ((lane = 0; lane < LANES; lane++)); do
        for ((i = lane; i < ${#cells[@]}; i += LANES)); do (cell "${cells[i]}" "$1"); done &
        lanes+=($!)
    done
    wait "${lanes[@]}"
    # Behind real ctest, the cases of Catch2 and doctest that pass are one result.
    jq -r '[input_filename, ((.results[] | select(.name == "F.Fault") | .status)
            // (.results[] | select(.name == "p" and .status == "passed") | .status) // empty),
        ([.results[] | select(.name | test("^[AFZ]\\.") | not) | select(.status | test("failed|crashed|timeout"))
            | "outside:" + .status] | unique[])] | join(" ")' "${cells[@]/%//out.json}" |
        while read -r name outcome; do echo "$(< "${name%/*}/code") $outcome" > "${name%/*}/outcome"; done
}

# row FAULT EXPECTED [FRAMEWORK/PATH/COMPANION=OTHER...]: the cells that are named have other evidence.
row() {
    local name expected exception cells
    mapfile -t cells < <(all_cells)
    for LIMIT in "${LIMITS[@]}"; do
        [ "$LIMIT" = "${LIMITS[0]}" ] || note_longer_times "${cells[*]}"
        play "$1" "${cells[@]}"
        local played=("${cells[@]}")
        cells=()
        for name in "${played[@]}"; do
            expected=$2
            for exception in "${@:3}"; do
                # shellcheck disable=SC2053 # the exception is a pattern
                [[ ${name//-//} != ${exception%%=*} ]] || expected=${exception#*=}
            done
            same "$(< "$name/outcome")" "$expected" "$name" || { cat "$name/output"; cells+=("$name"); }
        done
        [ "${#cells[@]}" -gt 0 ] || return 0
    done
    return 1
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
    LIMITS=(1 5 25) LANES=12 PYTEST_CELLS=(pytest-batches-alone)
    # The file only stops, and the time limit is the command's.
    row 'F.Fault | hang' '1 timeout' '*/imported/known_failure=1 crashed outside:timeout'
}

@test "a failure at exit" {
    RANKS=1
    # A discovered test is its one case, and ctest would blame it.
    row 'F.Fault | at-exit 1' '1 passed outside:failed' '*/imported/known_failure=0 passed' \
        '*/discovered/*=1 failed' '*/joined/*=1 failed' '[cd]*/*behind_ctest/alone=1 outside:failed' \
        '[cd]*/delegated/alone=1 outside:failed' '[cd]*/delegated/retried_flake=1 outside:failed' \
        'boost/ranks_behind_ctest/alone=1 outside:failed'
    # Only there can the other cases not be run without the known failure.
    grep -q 'note: could not check' gtest-imported-known_failure/output
}

@test "a failure in a suite's set-up" {
    FRAMEWORKS=(gtest) PYTEST_CELLS=()
    row '@setup F | fail no handle;F.Fault' '1 not_run outside:failed'
}

@test "a match of the failure-regex" {
    # The regex is for what a command prints, not for its files.
    row 'F.Fault | print runtime error' '1 passed outside:failed' '*/imported/*=0 passed'
}
