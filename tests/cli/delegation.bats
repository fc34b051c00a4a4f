#!/usr/bin/env bats
# What case mode does not implement goes whole to real ctest.

load helpers
load case_helpers

@test "--repeat goes to real ctest, with a note" {
    shell_test second_time 'mkdir mark'
    expect_run 1 -j2 -- ctest --test-dir build --repeat until-fail:2
    says 'real ctest, which it needs for --repeat'
    results_are second_time=failed
}

@test "a resource spec goes to real ctest" {
    echo '{"version":{"major":1,"minor":0},"local":[{"gpus":[{"id":"7","slots":1}]}]}' > spec.json
    # shellcheck disable=SC2016 # the test's shell expands it
    shell_test t '[ "$CTEST_RESOURCE_GROUP_0_GPUS" = id:7,slots:1 ]' 'RESOURCE_GROUPS gpus:1'
    expect_run 0 -j2 -- ctest --test-dir build --resource-spec-file "$PWD/spec.json"
    ctest_file "set(CTEST_RESOURCE_SPEC_FILE $PWD/spec.json)"
    expect_run 0 -j2 -- ctest --test-dir build
    says CTEST_RESOURCE_SPEC_FILE
}

@test "so do a property that rtest lacks, and a tree with hooks" {
    shell_test t 'echo go; exec sleep 600' 'TIMEOUT_AFTER_MATCH "0.2;go"'
    expect_run 1 -j2 -- ctest --test-dir build
    results_are t=timeout
    rm build/CTestTestfile.cmake
    shell_test t 'test -e prepared'
    echo 'set(CTEST_CUSTOM_PRE_TEST "touch prepared")' > build/CTestCustom.cmake
    expect_run 0 -j2 -- ctest --test-dir build
}

@test "a test that needs another -C is not lost" {
    shell_test t true
    ctest_file 'add_test(other NOT_AVAILABLE)'
    expect_run 1 -j2 -- ctest --test-dir build
    results_are t=passed other=failed
}

@test "a fixture may build its user's program" {
    shell_test make 'cp /bin/true made' 'FIXTURES_SETUP f'
    ctest_file "add_test(use $PWD/build/made)"
    properties use 'FIXTURES_REQUIRED f'
    expect_run 0 -j2 -- ctest --test-dir build
    results_are make=passed use=passed
}

@test "-j becomes --parallel" {
    shell_test one "$(meet one two)"
    shell_test two "$(meet two one)"
    expect_run 0 -j2 -- ctest --test-dir build --schedule-random
}

@test "--filter reaches programs, discovered tests and scripts" {
    ctest_program p A.one 'A.bad | fail no'
    discovered_program d D.one 'D.bad | fail no'
    shell_test script.bad false
    expect_run 0 --filter '-*.bad' -- ctest --test-dir build --schedule-random
    results_are A.one=passed D.one=passed
    expect_run 4 --filter Typo -- ctest --test-dir build --schedule-random
}

@test "an exclusion does not excuse a selection that was empty without it" {
    ctest_program p A.one
    local exclude='<exclude reason="slow">B.*</exclude>'
    testset '<run name="r">ctest --schedule-random -R typo</run>' "$exclude"
    expect_run 4 -t s
    testset '<run name="r">GTEST_FILTER=Typo ctest --schedule-random</run>' "$exclude"
    expect_run 4 -t s
}

@test "an option that real ctest cannot honour is refused" {
    shell_test t 'touch ran'
    local option
    for option in --devices=0 --retries=1 --case-timeout=5; do
        expect_run 2 "$option" -- ctest --test-dir build --repeat until-pass:2
        says "cannot honour ${option%=*}"
    done
    properties t 'PROCESSOR_AFFINITY ON'
    expect_run 2 --retries 1 -- ctest --test-dir build
    [ ! -e build/ran ]
}
