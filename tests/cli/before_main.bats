#!/usr/bin/env bats
# A program that fails before its `main` is reported in its own words, however it is run.
# shellcheck disable=SC2154 # bats sets $output

load helpers
load case_helpers

# fails_to_start STATUS WORDS: build/p, with the cases A.a and A.b, gets this in every mode.
fails_to_start() {
    local mode call
    ctest_file "add_test(whole $PWD/build/p)"
    discovered_test p A.a
    discovered_test p A.b
    for mode in --color=never -j2 --retries=1; do
        for call in build/p 'ctest --test-dir build -R whole' 'ctest --test-dir build -E whole'; do
            # shellcheck disable=SC2086 # it holds several words
            expect_run 1 "$mode" -- $call
            never_says 'cannot list'
            never_says 'note:'
            never_says 'in the middle'
            json_is "[.results[] | select(.status != \"not_run\") | [.status, (.message | contains(\"$2\"))]] | unique" \
                "[[\"$1\",true]]"
        done
    done
    expect_exit 1 rtest list -- build/p
    says "$2"
}

throws() {
    program p A.a A.b
    export PUPPET_THROWS='no configuration file'
    fails_to_start crashed "$PUPPET_THROWS"
}

@test "a static initialiser throws" {
    each_framework throws
}

lacks_a_library() {
    program p A.a A.b
    # This also replaces the link to the shared puppet with a file of its own.
    sed -i 's/libgcc_s\.so/libabsnt.so/' build/p
    fails_to_start failed 'libabsnt.so.1: cannot open'
}

@test "a shared library is missing" {
    each_framework lacks_a_library
}

@test "a discovered test that dies in its suite's set-up has one result" {
    discovered_program d '@setup D | segv' D.a
    expect_run 1 --retries=1 -- ctest --test-dir build
    results_are D.a=crashed
    message_has D.a 'in the set-up of D'
}
