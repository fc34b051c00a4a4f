#!/usr/bin/env bats
# OpenCL-CTS programs: run, listed, taken apart, behind ctest, and as logs.

load helpers

# suite "NAME VERB"...: build/suite (tests/fixtures/cts_puppet.c).
suite() {
    cp "${CTS_PUPPET:-$ROOT/build/cts-puppet}" build/suite
    printf '%s\n' "$@" > build/suite.cases
}

calls_are() {
    same "$(cat build/suite.calls)" "$(printf '%s\n' "$@")" "the calls"
}

@test "a suite gives a result per test, and a failure names its step" {
    suite "one pass" "two fail" "three skip"
    expect_run 1 -- build/suite
    results_are one=passed two=failed three=skipped
    message_has two "in step second; 1 of 2 steps passed"
    message_has two "off by one"
    message_has three "not supported"
    says "sum.cpp:42"
    says "build/suite two"
    calls_are ""
}

@test "failures without a FAILED line fail, also in a version that exits 0" {
    suite "a no-context" "b no-finish" "c pass" "d no-finish"
    expect_run 1 -- build/suite
    results_are a=failed b=failed c=passed d=failed
    CTS_PUPPET_OLD=1 expect_run 1 -- build/suite
    results_are a=failed b=failed c=passed d=failed
}

@test "a suite is resumed after a crash or an early exit, with its other arguments" {
    suite "quick_a pass" "quick_b crash" "quick_c exit" "quick_d pass" "full_a fail"
    expect_run 1 -- build/suite --compilation-mode online 'quick*' pid1 id2 gpu 64 randomize
    results_are quick_a=passed quick_b=crashed quick_c=crashed quick_d=passed
    same "$(tail -1 build/suite.calls)" "--compilation-mode online quick_d pid1 id2 gpu 64 randomize"
}

@test "a test that prints the summary and exits does not pass" {
    suite "a forge" "b pass"
    expect_run 1 -- build/suite
    json_is '.results[0].status' failed
}

@test "list shows a tier, less the exclusions, in old and new versions" {
    suite "quick_a pass" "quick_b fail" "full_a fail"
    testset "<run name='r'>./suite 'quick*' gpu</run>" '<exclude reason="slow">*_b</exclude>'
    expect_exit 0 sh -c 'rtest list -t s 2> /dev/null'
    same "$output" $'suite\tquick_a'
    CTS_PUPPET_OLD=1 expect_exit 0 sh -c 'rtest list -t s 2> /dev/null'
    same "$output" $'suite\tquick_a'
    rm build/suite.calls
    expect_run 0 -t s
    calls_are -list "quick_a gpu"
}

@test "case mode splits a suite, times a test out, and excuses a known failure" {
    uses_clock
    suite "a pass" "b hang" "c fail" "d pass"
    testset "<run name='r'>./suite</run>" '<known-failure reason="bug" message="off by">c</known-failure>'
    expect_run 1 -t s -j2 --case-timeout "$SCALE"
    results_are a=passed b=timeout c=known_failure d=passed
}

@test "a last name that looks like a device index is still a name" {
    suite "add fail" "idiv pass"
    CL_DEVICE_INDEX=3 expect_run 0 --filter idiv -- build/suite
    calls_are -list "idiv pid0 id3"
}

@test "a name that matches nothing fails in both modes" {
    suite "a pass"
    expect_run 1 -- build/suite a typo
    expect_run 1 -j2 -- build/suite a typo
}

@test "a refused or missing device is never a pass" {
    suite "a pass" "b pass"
    local mode
    for mode in '' -j2; do
        CTS_PUPPET_DEVICE=skip expect_run 4 ${mode:+"$mode"} -- build/suite a
        results_are a=skipped
        CTS_PUPPET_OLD=1 CTS_PUPPET_DEVICE=skip expect_run 4 ${mode:+"$mode"} -- build/suite a
        results_are a=skipped
        CTS_PUPPET_DEVICE=fail expect_run 1 ${mode:+"$mode"} -- build/suite
        CTS_PUPPET_DEVICE=none expect_run 1 ${mode:+"$mode"} -- build/suite
    done
}

@test "a results file that the command asks for is written whole" {
    suite "a pass" "b pass" "c skip"
    CL_CONFORMANCE_RESULTS_FILENAME=own.json expect_run 0 -j2 -- build/suite
    same "$(grep -c '"pass"\|"skip"' own.json)" 3
}

@test "a suite behind ctest gives a result per test in both modes" {
    suite "a pass" "b fail" "c exit"
    ctest_file "add_test(cts \"$PWD/build/suite\" a b)"
    expect_run 1 -- ctest --test-dir build
    results_are a=passed b=failed
    ctest_file "add_test(early \"$PWD/build/suite\" c)"
    expect_run 1 -- ctest --test-dir build
    results_are a=passed b=failed c=crashed
    expect_run 1 -j2 -- ctest --test-dir build
    results_are a=passed b=failed c=crashed
}

@test "a log holds several suites, of which one crashed" {
    suite "a pass" "b crash" "c no-context" "d skip"
    { build/suite a b || build/suite c d || true; } > cts.log
    expect_exit 1 rtest report --json out.json cts.log
    results_are a=passed b=crashed c=failed d=skipped
}

@test "a log of worker threads gives every test" {
    printf '%s\n' "Initializing random seed to 0." a... b... "a passed" c... "b FAILED" "c passed" \
        "FAILED 1 of 3 tests." > cts.log
    expect_exit 1 rtest report --json out.json cts.log
    results_are a=passed b=failed c=passed
}

@test "a test that never closes is no pass, whatever follows it" {
    printf '%s\n' "Initializing random seed to 0." a... b... "b passed" "PASSED test." > cts.log
    expect_exit 3 rtest report --json out.json cts.log
    results_are a=not_run b=passed
}

@test "the sample log has one failed test, with 89 of 90 steps passed" {
    need_shared
    expect_exit 1 rtest report --json out.json "$SHARED/logs/cts-subgroup-ballot.log"
    results_are subgroup_functions_ballot=failed
    message_has subgroup_functions_ballot "in step sub_group_find_msb(uint4); 89 of 90 steps passed"
    message_has subgroup_functions_ballot "obtained {27, 0, 0, 0}, expected {9, 0, 0, 0}"
    says "test_conformance/subgroups/subhelpers.h:1422"
}

# holding TEXT: gives the suite a constant by which rtest tells a version or a program.
holding() {
    printf '%s\0' "$1" > text
    objcopy --add-section .rodata.text=text build/suite
}

@test "options keep their values, and a last 'all' is a device type where the harness has that" {
    suite "a pass" "b pass" "c pass"
    holding 'Requesting any device '
    expect_run 0 --filter -b -- build/suite -t 2 a b -n 16 all
    results_are a=passed
    same "$(tail -1 build/suite.calls)" "-t 2 -n 16 a all"
}

@test "test_conversions keeps its own arguments, and is never given its test's name" {
    suite "conversions pass"
    holding 'destFormat<_sat><_round>_sourceFormat'
    expect_run 0 -j2 -- build/suite -w
    results_are conversions=passed
    calls_are -list -w
    expect_exit 0 rtest list -- build/suite uchar_char
    says conversions
}

@test "a suite that has no -list does not run its tests when it is listed" {
    suite "a pass" "b hang"
    CTS_PUPPET_NO_LIST=1 expect_run 0 -j2 -- build/suite a
    results_are a=passed
    says 'note: cannot list the cases of suite'
}

@test "--devices reaches OpenCL through ROCR's variable" {
    [ ! -e /dev/kfd ] || skip "real GPUs would be found before the mock ones; run this in a container without /dev/kfd"
    suite "a pass"
    tool rocminfo 'printf "Agent %s\n  Name: %s\n  Device Type: %s\n" 1 gfx90a GPU 2 gfx90a GPU'
    # shellcheck disable=SC2016 # the tool expands these
    tool nice 'echo "$ROCR_VISIBLE_DEVICES/$HIP_VISIBLE_DEVICES" > seen; exec "$@"'
    expect_run 0 --devices 1 -- nice build/suite
    same "$(cat seen)" 1/
    ROCR_VISIBLE_DEVICES=4,6 HIP_VISIBLE_DEVICES=1 expect_run 0 --devices 0 -- nice build/suite
    same "$(cat seen)" 6/
    # shellcheck disable=SC2016 # the tool expands these
    tool nice 'echo "$ROCR_VISIBLE_DEVICES/$CUDA_VISIBLE_DEVICES/$GPU_DEVICE_ORDINAL" > seen; exec "$@"'
    ROCR_VISIBLE_DEVICES=4,6 CUDA_VISIBLE_DEVICES=0,1 GPU_DEVICE_ORDINAL=0,1 expect_run 0 --devices 1 -- nice build/suite
    same "$(cat seen)" 6//
}
