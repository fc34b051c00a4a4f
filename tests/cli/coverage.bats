#!/usr/bin/env bats
# What a program counts for coverage survives rtest's batches, reruns and listings.

load helpers
load case_helpers

setup_file() {
    cat > "$BATS_FILE_TMPDIR/counted.cpp" << 'END'
#include <gtest/gtest.h>
extern "C" void counted_1() {}
extern "C" void counted_2() {}
extern "C" void counted_3() {}
TEST(A, One) { counted_1(); }
TEST(A, Two) { counted_2(); }
TEST(A, Bad) { counted_3(); FAIL(); }
END
}

# instrument COMPILER FLAG: makes build/p, and a ctest test of it.
instrument() {
    # shellcheck disable=SC2046 # several flags
    "$@" -std=c++17 -o build/p "$BATS_FILE_TMPDIR/counted.cpp" $(pkg-config --cflags --libs gtest_main)
    ctest_file "add_test(t $PWD/build/p)"
}

need_llvm() {
    command -v llvm-profdata || skip "this needs llvm-profdata"
    echo 'int main(void) {}' | clang -fprofile-instr-generate -x c - || skip "this needs clang and its runtime"
}

# covers PROFILE COUNT: it is the only profile, and counts that many of the functions as called.
covers() {
    same "$(find . -name '*.profraw*')" "./$1" "the profiles"
    same "$(llvm-profdata merge -o - --text "$1" | grep -A6 '^counted_' | grep -A1 'Counter Values' | grep -c '^[1-9]')" "$2"
}

@test "LLVM's profile has all of one job, under the name that it would have had" {
    need_llvm
    instrument clang++ -fprofile-instr-generate
    expect_run 1 -j2 --split process -- build/p
    covers default.profraw 3
    expect_run 0 --filter A.One -- build/p
    covers default.profraw 1
    rm default.profraw
    LLVM_PROFILE_FILE=out/named.profraw expect_run 1 -j2 --split process --retries 1 -- build/p
    covers out/named.profraw 3
    rm -r out

    # The program runs again without its known failure: by rtest, and then by a second call of ctest.
    testset '<run>ctest</run>' '<known-failure>A.Bad</known-failure>'
    expect_run 0 -t s
    covers build/default.profraw 3
    shell_test prepare true 'FIXTURES_SETUP f'
    properties t 'FIXTURES_REQUIRED f'
    expect_run 0 -t s
    covers build/default.profraw 3
}

@test "the name that the compiler was given is kept, and no listing touches a profile" {
    need_llvm
    instrument clang++ -fprofile-instr-generate=built-in.profraw
    expect_run 1 -j2 --split process -- build/p
    expect_exit 0 rtest list -- build/p
    ctest_file "execute_process(COMMAND $PWD/build/p --gtest_list_tests WORKING_DIRECTORY $PWD OUTPUT_QUIET)"
    LLVM_PROFILE_FILE=$PWD/%p.profraw expect_exit 0 rtest list -- ctest --test-dir build
    covers built-in.profraw 3
}

@test "gcov counts each case once under -j, and no listing" {
    instrument g++ --coverage
    expect_exit 0 rtest list -- build/p
    same "$(find . -name '*.gcda')" ''
    expect_run 0 -j2 --split process --filter -A.Bad -- build/p
    same "$(gcov -t build/*.gcda | sed -n 's/^ *\([0-9#]*\):.*void counted_.*/\1/p' | xargs)" '1 1 #####'
}
