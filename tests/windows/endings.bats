#!/usr/bin/env bats
# How processes end on Windows.

load ../cli/helpers

@test "each framework's crash loses no other case" {
    crashes() {
        program p A.First 'A.Dies | segv' A.Last
        expect_run 1 -- build/p
        results_are A.First=passed A.Dies=crashed A.Last=passed
    }
    each_framework crashes
}

@test "ctest.exe finds a program of the tree" {
    ctest_program p A.One 'A.Two | fail no'
    expect_run 1 -- ctest --test-dir build
    results_are A.One=passed A.Two=failed
}
