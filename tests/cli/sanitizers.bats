#!/usr/bin/env bats
# Reports of valgrind and the sanitizers, whatever the exit status.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers

MODES=(--color=never -j2)

@test "real valgrind's report fails the case during which it came" {
    program p A.One 'A.Death | death fast' 'A.Reads | overrun'
    ctest_file "add_test(t valgrind $PWD/build/p)"
    expect_run 1 -- ctest --test-dir build
    results_are A.{One,Death}=passed A.Reads=failed
    message_has A.Reads 'Invalid read of size 1'
    expect_run 1 -j1 --launcher 'valgrind -q --error-exitcode=9' -- build/p
    results_are A.{One,Death}=passed A.Reads=failed
}

@test "rtest fails what valgrind's own exit status would, however the program is started" {
    cc -g -pthread -o build/faults "$ROOT/tests/fixtures/faults.c"
    local verdict fault options mode
    while read -r -u 4 verdict fault options; do
        echo "$fault with $options"
        # shellcheck disable=SC2086 # several options
        set -- valgrind $options "$PWD/build/faults" "$fault"
        expect_exit "$verdict" valgrind --error-exitcode=1 "${@:2}"
        expect_run "$verdict" -- "$@"
        echo "add_test(t $*)" > build/CTestTestfile.cmake
        for mode in "${MODES[@]}"; do
            expect_run "$verdict" "$mode" -- ctest --test-dir build
        done
    done 4<< 'END'
0 none
1 overrun -q --time-stamp=yes
1 overrun -q --xml=yes --xml-file=/dev/null
1 unlock -q --tool=helgrind
1 unlock -q --tool=drd
1 inside -q --leak-check=full
0 lose -q --leak-check=full --errors-for-leak-kinds=none
0 keep -q --leak-check=full --show-leak-kinds=all
1 keep -q --leak-check=full --errors-for-leak-kinds=all --log-file=log
END
}

@test "valgrind's options count wherever they are given, and it is asked nothing needlessly" {
    program p 'A.Reads | overrun' A.Two
    VALGRIND_OPTS='-q --leak-check=full --show-leak-kinds=all' expect_run 1 -- valgrind build/p
    results_are A.Reads=failed A.Two=passed
    echo '-q --log-file=quiet.log' > .valgrindrc
    expect_run 1 -- valgrind build/p
    expect_run 0 --filter A.Two -- valgrind build/p
    same "$(wc -c < quiet.log)" 0
}

@test "a pipe under valgrind fails for an error, and not for the word" {
    cc -g -pthread -o build/faults "$ROOT/tests/fixtures/faults.c"
    testset '<run>valgrind ./faults | cat</run>'
    expect_run 0 -t s
    testset '<run>valgrind -q ./faults overrun | cat</run>'
    expect_run 1 -t s
    says 'Invalid write of size 1'
}

@test "each tool's report fails its case, or else the program" {
    local line mode
    for line in '========= Deadlock detected in scan\n=========     at scan.cu:3' 'WARNING: ThreadSanitizer: data race (pid=7)' \
        '==7==ERROR: AddressSanitizer: heap-use-after-free' '========= Program hit cudaErrorInvalidValue (error 1)\n========= \x0a' \
        'scan.hpp:3:9: runtime error: signed integer overflow'; do
        for mode in "${MODES[@]}"; do
            program p A.One "A.Faulty | print $line" '@atexit | print ========= ERROR SUMMARY: 1 error'
            expect_run 1 "$mode" --split none -- build/p
            results_are A.One=passed A.Faulty=failed
            program p A.One "@environment | print $line"
            expect_run 1 "$mode" -- build/p
            results_are A.One=passed p=failed
        done
    done
    program p 'A.One | print ========= Results' '@atexit | print ========= ERROR SUMMARY: 0 errors'
    expect_run 0 -- build/p
}

@test "the death of a death test's child is no report" {
    program p 'A.Death | print ==8== Invalid write of size 4\n==8==    at 0x1F: die\n==8== Process terminating with default action of signal 11'
    expect_run 0 -- build/p
}

@test "only a message that names the report excuses it, and no retry does" {
    program p 'A.Racy | once mark | print WARNING: ThreadSanitizer: data race | fail expected 9'
    testset '<run>./p</run>' '<known-failure message="expected 9">A.Racy</known-failure>'
    expect_run 1 -t s
    rm build/mark
    testset '<run>./p</run>'
    expect_run 1 -t s --retries 1
    rm build/mark
    testset '<run>./p</run>' '<known-failure message="data race">A.Racy</known-failure>'
    expect_run 0 -t s
}

@test "a test without cases is failed by its checker, unless it expects the report" {
    tool compute-sanitizer '"$@"; echo "========= ERROR SUMMARY: 9 errors"'
    ctest_file 'add_test(t compute-sanitizer /bin/echo)'
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 1 "$mode" -- ctest --test-dir build
    done
    expect_run 1 -- compute-sanitizer /bin/echo
    expect_run 0 --framework none -- compute-sanitizer /bin/echo
    properties t 'PASS_REGULAR_EXPRESSION "9 errors"'
    expect_run 0 -- ctest --test-dir build
}

@test "compute-sanitizer is told to accept a batch that makes no CUDA call, unless its command decides" {
    program p A.One A.Two
    tool compute-sanitizer 'echo "$1" >> calls; while [ "${1#build}" = "$1" ]; do shift; done; exec "$@"'
    expect_run 0 --filter A.One -- compute-sanitizer build/p
    expect_run 0 --filter A.One -- compute-sanitizer --require-cuda-init yes build/p
    same "$(xargs < calls)" '--require-cuda-init=no --require-cuda-init'
}

@test "real UBSan's report fails a program without cases, however it is started or read" {
    cc -g -pthread -fsanitize=undefined -o build/faults "$ROOT/tests/fixtures/faults.c"
    expect_exit 0 build/faults overflow
    expect_run 0 -- build/faults none
    expect_run 1 -- build/faults overflow
    says 'signed integer overflow'
    testset '<run failure-regex="">./faults overflow; true</run>'
    expect_run 1 -t s

    tool noisy 'seq 200000; "$@"; seq 200000'
    ctest_file "add_test(clean $PWD/build/faults none)" "add_test(t noisy $PWD/build/faults overflow)"
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 1 "$mode" -- ctest --test-dir build
        results_are clean=passed t=failed
        message_has t 'signed integer overflow'
    done
    ctest --test-dir build -V > ctest.log
    local log
    for log in ctest.log build/Testing/Temporary/LastTest.log; do
        expect_exit 1 rtest report "$log"
        says '1 passed, 1 failed'
    done
}

@test "a program without cases may print a report where its author expects one" {
    tool undefined 'echo "a.c:3:9: runtime error: overflow" >&2'
    testset '<run failure-regex="">undefined || true</run>'
    expect_run 0 -t s
    expect_run 0 --framework none -- undefined
    ctest_file 'add_test(t undefined)'
    local mode
    for mode in "${MODES[@]}"; do
        testset '<run>ctest</run>' '<program name="t" framework="none"/>'
        expect_run 0 "$mode" -t s
        testset '<run framework="none">ctest</run>'
        expect_run 0 "$mode" -t s
        testset '<run>ctest</run>' '<known-failure>t</known-failure>'
        expect_run 1 "$mode" -t s
        testset '<run>ctest</run>' '<known-failure message="overflow">t</known-failure>'
        expect_run 0 "$mode" -t s
    done
    properties t 'PASS_REGULAR_EXPRESSION "runtime error"'
    for mode in "${MODES[@]}"; do
        expect_run 0 "$mode" -- ctest --test-dir build
    done
}

@test "a log that ctest has cut still shows the report of a test's second program" {
    program clean A.One
    program racy 'B.Racy | print WARNING: ThreadSanitizer: data race'
    tool both "$PWD/build/clean; $PWD/build/racy; seq 9000"
    ctest_file 'add_test(t both)'
    ctest --test-dir build --output-junit "$PWD/ctest.xml" --test-output-size-passed 4000
    grep -q 'exceeds the threshold' ctest.xml
    expect_exit 1 rtest report ctest.xml
    says 'data race'
}

@test "a command's own second attempt does not excuse a report" {
    program racy 'A.Racy | print WARNING: ThreadSanitizer: data race | _exit 66'
    program wrong 'A.Racy | fail'
    program clean A.Racy
    expect_run 0 -- sh -c 'build/wrong || build/clean'
    expect_run 1 -- sh -c 'build/racy || build/clean'
    message_has A.Racy 'data race'
}

@test "a report in a log counts right after a test whose reports do not" {
    cc -g -pthread -fsanitize=undefined -o build/faults "$ROOT/tests/fixtures/faults.c"
    # rtest is stopped until both have run, so it reads of the first one's end after the second has written.
    tool halts "kill -STOP \$(cat $PWD/pid)"
    tool reports "$PWD/build/faults overflow; kill -CONT \$(cat $PWD/pid)"
    ctest_file 'add_test(a halts)' 'add_test(b reports)'
    testset '<run>ctest</run>' '<program name="a" framework="none"/>'
    expect_exit 1 env UBSAN_OPTIONS="log_path=$PWD/ubsan" sh -c 'echo $$ > pid; exec rtest -t s --json out.json'
    results_are a=passed b=failed
}
