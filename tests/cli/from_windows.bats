#!/usr/bin/env bats
# What programs and ctest print on Windows is read on every system, as are trees with several configurations.

load helpers

# windows_log: the file log, from standard input, with CR LF.
windows_log() {
    sed 's/$/\r/' > log
}

place_is() {
    json_is ".results[] | select(.name == \"$1\") | \"\(.file):\(.line)\"" "$2"
}

@test "a log has GoogleTest's messages in Microsoft's form" {
    windows_log << 'END'
[==========] Running 4 tests from 1 test suite.
[ RUN      ] A.Fails
C:\Program Files (x86)\scan.cpp(42): error: Expected equality of these values:
  9
C:\src\scan.cpp(43): error: Failed
second
[  FAILED  ] A.Fails (0 ms)
[ RUN      ] A.Skips
C:\src\scan.cpp(50): Skipped
no device
[  SKIPPED ] A.Skips (0 ms)
[ RUN      ] A.Caught
unknown file: error: SEH exception with code 0xc0000005 thrown in the test body.
[  FAILED  ] A.Caught (0 ms)
[ RUN      ] A.Asserts
Assertion failed: size > 0, file D:\src\scan.cpp, line 60
END
    expect_exit 1 rtest report log --json out.json
    json_is '[.results[].status]' '["failed","skipped","crashed","crashed"]'
    json_is '.results[0].message' $'Expected equality of these values:\n  9\nsecond'
    json_is '.results[1].message' "no device"
    place_is A.Fails "C:/Program Files (x86)/scan.cpp:42"
    place_is A.Asserts D:/src/scan.cpp:60
}

@test "a compiler's error after a program in a log is not GoogleTest's" {
    windows_log << 'END'
[==========] Running 1 test from 1 test suite.
[ RUN      ] A.One
[       OK ] A.One (0 ms)
[==========] 1 test from 1 test suite ran. (0 ms total)
must_not_compile.cu(3): error: identifier "x" is undefined
END
    expect_exit 0 rtest report log
}

@test "a compiler's error that a Linux program prints is not GoogleTest's" {
    local error='print must_not_compile.cu(3): error: identifier "x" is undefined'
    ctest_program late A.Late "@atexit | $error"
    program early A.Early "@environment | $error"
    ctest_file "add_test(early $PWD/build/early --gtest_output=json:early.json)"
    ctest_program dies "A.Dies | $error | abort"
    expect_run 1 -- ctest --test-dir build
    results_are A.Late=passed early=passed A.Dies=crashed
    place_is A.Dies null:null
}

@test "a log has AddressSanitizer's frames with drive letters" {
    windows_log << 'END'
[==========] Running 1 test from 1 test suite.
[ RUN      ] A.Overruns
==12==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1234abcd at pc 0x7ff6 bp 0x1 sp 0x2
    #0 0x7ff6a1 in scan(int *) C:\my src\scan.cpp:7
    #1 0x7ff6a2 in helper (C:\Program Files (x86)\x\helper.dll+0x180017033)
END
    expect_exit 1 rtest report log --json out.json
    place_is A.Overruns "C:/my src/scan.cpp:7"
    grep -qF '"C:/Program Files (x86)/x/helper.dll"' out.json
}

@test "a log has a result of ctest.exe that is broken in two" {
    windows_log << 'END'
Test project C:/src/build
    Start 1: aborts
1/1 Test #1: aborts ...........................Exit code 0xc0000409
***Exception:   0.25 sec

0% tests passed, 1 tests failed out of 1
END
    expect_exit 1 rtest report log --json out.json
    results_are aborts=crashed
    message_has aborts "0xC0000409 (abort"
    json_is '.results[0].seconds' 0.25
}

@test "doctest's console has places in Microsoft's form" {
    FRAMEWORK=doctest program p 'A.Fails | fail no'
    ctest_file "add_test(p \"$PWD/build/p\" --gnu-file-line=0)"
    expect_run 1 -- ctest --test-dir build --output-on-failure
    says "): ERROR: "
    json_is '.results[] | select(.name == "A.Fails") | [(.file | endswith("pp")), .line > 0]' '[true,true]'
}

multi_config() {
    printf '%s\r\n' 'CMAKE_GENERATOR:INTERNAL=Visual Studio 17 2022' 'CMAKE_CONFIGURATION_TYPES:STRING=Debug;Release' > build/CMakeCache.txt
}

@test "tests that ctest passes over without -C make the job incomplete" {
    multi_config
    ctest_file 'add_test(plain true)' 'if(CTEST_CONFIGURATION_TYPE STREQUAL Release)' 'add_test(optimised true)' 'endif()'
    for options in -v -j2 --filter=plain; do
        expect_run 3 "$options" -- ctest --test-dir build
        says "ctest needs a configuration for 1 of its tests; give it -C and one of Debug, Release"
        same "$(grep -c "needs a configuration" <<< "$output")" 1
    done
    run rtest list -- ctest --test-dir build
    says "ctest needs a configuration"
    expect_run 0 -- ctest --test-dir build -R plain
    expect_run 0 -- ctest --test-dir build -C Debug
    expect_run 0 -j2 -- ctest --test-dir build -C Release
    results_are plain=passed optimised=passed
}
