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

@test "each tool's report fails its case, or else the program" {
    local line mode
    for line in '========= Invalid __global__ write of size 4 bytes' 'WARNING: ThreadSanitizer: data race (pid=7)' \
        '==7==ERROR: AddressSanitizer: heap-use-after-free' '========= Program hit cudaErrorInvalidValue (error 1)' \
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
    program p 'A.Death | print ==8== Invalid write of size 4\n==8== Process terminating with default action of signal 11'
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
