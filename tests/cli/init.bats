#!/usr/bin/env bats
# Starting without a testset: the hint, rtest init, and the commands that take `-- ctest`.

load helpers

@test "a bare rtest says what to type" {
    touch CMakeLists.txt
    expect_exit 2 rtest
    says 'cmake -B build && cmake --build build'
    ctest_program p A.a
    mkdir out && mv build 'out/my build'
    expect_exit 2 rtest
    says "rtest -j auto -- ctest --test-dir 'out/my build'"
    says 'rtest init'
}

@test "init writes a set for all tests and one for each label, and never overwrites" {
    expect_exit 2 rtest init
    says 'cmake -B build'
    [ ! -e rtest.xml ]
    ctest_program p A.a
    ctest_program q B.b
    ctest_program r C.c
    ctest_file 'set_tests_properties(p PROPERTIES LABELS "gpu;all")' 'set_tests_properties(q PROPERTIES LABELS "gpu-large")' \
        "set_tests_properties(r PROPERTIES LABELS [[c++, <it's> & {x}]])"
    expect_exit 0 rtest init
    says 'rtest -t all -j auto'
    expect_exit 0 rtest lint --strict
    expect_run 0 -t all
    results_are A.a=passed B.b=passed C.c=passed
    same "$(rtest list -t gpu)" $'p\tA.a'
    same "$(rtest list -t all_)" $'p\tA.a'
    same "$(rtest list -t "c++__<it's>_&_{x}")" $'r\tC.c'
    echo mine > rtest.xml
    expect_exit 2 rtest init
    same "$(< rtest.xml)" mine
}

@test "lint, smoke and explain work on a command" {
    uses_clock
    ctest_program p A.a A.b "A.slow | sleep $((900 * SCALE))"
    expect_exit 0 rtest lint --strict -- ctest --test-dir build
    expect_exit 1 rtest lint --strict -- env GTEST_FILTER=-A.gone ctest --test-dir build
    says 'command:1: warning: A.gone matches no case'
    expect_exit 1 rtest lint --strict -- ctest --test-dir absent
    expect_exit 2 rtest smoke --budget 100ms -- ctest --test-dir build
    says 'rtest -j1 -- ctest --test-dir build'
    expect_run 0 -- ctest --test-dir build
    same "$(rtest smoke --budget "$((600 * SCALE))ms" -- ctest --test-dir build)" A.slow
    expect_exit 0 rtest explain A.b -- env GTEST_FILTER=-A.b ctest --test-dir build
    says 'p: A.b: does not run'
}
