#!/usr/bin/env bats
# Reports that sanitizers and checkers write to files.
# shellcheck disable=SC2016,SC2030,SC2031 # other programs expand these, and each test has its own variables

load helpers
load case_helpers

MODES=(--color=never -j2)

setup_file() {
    export FAULTS=$BATS_FILE_TMPDIR/faults
    cc -g -fsanitize=address -o "$FAULTS" "$ROOT/tests/fixtures/faults.c"
}

# files_are PATTERN NAME...: the files that match, with PID in the place of a number at the end.
files_are() {
    same "$(compgen -G "$1" | sed 's/[0-9]*[0-9]$/PID/' | sort | xargs)" "${*:2}" "the files"
}

@test "a report in log_path fails the program in every mode, keeps its name, and counts only once" {
    export ASAN_OPTIONS="log_path='$PWD/my logs/asan'"
    mkdir 'my logs'
    ctest_program p A.One "A.Starts | shell cd / && $FAULTS overrun; true"
    local command mode
    for command in build/p 'ctest --test-dir build' 'ctest --test-dir build --repeat until-pass:2'; do
        for mode in "${MODES[@]}"; do
            echo "$command, $mode"
            rm -f my\ logs/*
            # shellcheck disable=SC2086 # several words
            expect_run 1 "$mode" -- $command
            message_has p 'AddressSanitizer: heap-buffer-overflow'
            message_has p "a sanitizer reported in $(compgen -G "$PWD/my logs/*" | head -1 | sed 's/[0-9]*$//')"
            same "$(compgen -G 'my logs/*' | grep -vc '/asan\.[0-9]*$')" 0
        done
    done
    program p A.One
    for mode in "${MODES[@]}"; do
        expect_run 0 "$mode" -- ctest --test-dir build
    done
    expect_run 0 -- true
}

@test "a report goes with the case that its process died in, or that ran alone" {
    export ASAN_OPTIONS=log_path=asan
    program p A.One "A.Dies | shell $FAULTS overrun; true | exit 1"
    expect_run 1 -- build/p
    results_are A.One=passed A.Dies=crashed
    message_has A.Dies heap-buffer-overflow
    discovered_program q "B.Starts | shell $FAULTS overrun; true"
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 1 "$mode" -- ctest --test-dir build
        results_are B.Starts=failed
    done
}

@test "a script fails for a logged report, unless that is expected" {
    testset "<run>ASAN_OPTIONS=log_path=asan $FAULTS overrun</run>"
    expect_run 1 -t s
    says heap-buffer-overflow
    export ASAN_OPTIONS=log_path=asan
    testset "<run>$FAULTS overrun; true</run>"
    expect_run 1 -t s
    testset "<run>! $FAULTS overrun</run><run framework='none'>$FAULTS overrun; true</run>"
    expect_run 0 -t s
    ctest_program p "A.Death | shell $FAULTS expected; true"
    ctest_file "add_test(t $FAULTS overrun)"
    properties t 'WILL_FAIL ON' "ENVIRONMENT ASAN_OPTIONS=log_path=other"
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 0 "$mode" -- ctest --test-dir build
    done
}

@test "processes that run side by side do not take each other's reports" {
    export ASAN_OPTIONS=log_path=asan
    ctest_program clean 'A.Waits | touch waiting | await done'
    ctest_program faulty "B.Starts | await waiting | shell $FAULTS overrun; true | touch done"
    expect_run 1 -j2 -- ctest --test-dir build
    results_are A.Waits=passed B.Starts=passed faulty=failed
    files_are 'build/asan*' build/asan.PID
    rm build/{waiting,done}
    expect_run 1 -- ctest --test-dir build -j2
    says 'which share that log'
    expect_run 1 -- ctest --test-dir build -j2 -Q
}

@test "valgrind's one log gets the reports of all batches, in place of the last job's" {
    program p 'A.Reads | overrun' 'A.Death | death fast' 'B.Reads | overrun'
    echo stale > log
    expect_run 1 -j2 --split process -- valgrind -q --log-file=log build/p
    message_has p 'Invalid read of size 1'
    files_are 'log*' log
    [ "$(grep -c 'Invalid read' log)" -ge 2 ]
    same "$(grep -c stale log)" 0
    expect_run 0 --filter A.Death -- valgrind --log-file=log build/p
    same "$(grep -c 'Invalid read' log)" 0
}

@test "a checker's log is found behind its % sequences" {
    program p 'A.Reads | overrun'
    ctest_file "add_test(t valgrind -q --log-file=%q{LOGS}/100%%.%p $PWD/build/p)"
    local mode
    for mode in "${MODES[@]}"; do
        rm -f 100*
        LOGS=$PWD expect_run 1 "$mode" -- ctest --test-dir build
        message_has t 'Invalid read of size 1'
        files_are '100*' 100%.PID
    done
    tool compute-sanitizer 'printf "========= Leaked 8 bytes\n========= \n" > "$(echo "$2" | sed s/%p/$$/)"; shift 2; exec "$@"'
    expect_run 1 -- compute-sanitizer --log-file cuda.%p build/p
    message_has p 'Leaked 8 bytes'
    files_are 'cuda*' cuda.PID
}

@test "a report counts although ctest's next test replaces the log" {
    program p 'A.Reads | overrun'
    ctest_file "add_test(bad valgrind -q --log-file=log $PWD/build/p)" 'add_test(good valgrind -q --log-file=log /bin/true)'
    expect_run 1 -- ctest --test-dir build
    says "several of ctest's tests replace $PWD/build/log"
    says '1 tests failed out of 2'
}

@test "a listing leaves no log" {
    program p "@main | shell $FAULTS overrun; true" A.One
    ASAN_OPTIONS=log_path=asan expect_exit 0 rtest list -- build/p
    files_are 'asan*'
}
