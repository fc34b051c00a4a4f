#!/usr/bin/env bats
# Programs with a `main` of their own.
# shellcheck disable=SC2016 # other programs expand these
# bats file_tags=windows

load helpers
load case_helpers

started_are() {
    same "$(started_cases | cut -f 2 | xargs)" "$*" "what started"
    rm "$PUPPET_TRACE"
}

@test "no case starts that the program leaves out by itself" {
    local habit
    for habit in 'argument-filter *Stress' 'default-filter -*Stress' 'append-filter -*Stress'; do
        program p "@flags | $habit" A.One A.Stress A.Two B.One
        expect_run 0 -j2 --filter -B.One -- build/p
        results_are A.{One,Two}=passed
        started_are A.One A.Two
    done
    program p '@flags | default-filter -*Stress' A.One A.Stress
    expect_run 0 -j2 -- build/p --gtest_filter='*Stress'
    started_are A.Stress
    testset '<run>./p</run>'
    expect_exit 0 rtest explain -t s A.Stress
    says "own \`main\` leaves it out"
}

@test "nor does one under a filter of many patterns" {
    local filter
    filter=-$(seq -s : -f '*none%g*' 40)
    program p '@flags | argument-filter *Stress' A.One A.Stress A.Two
    expect_run 0 -j2 -- build/p "--gtest_filter=$filter:A.Two"
    started_are A.One
}

@test "what a main appends means in a batch what it means in the command" {
    program p '@flags | append-filter :B.One' A.One A.Two B.One B.Two
    expect_run 0 -j2 -- build/p --gtest_filter=-A.Two
    started_are A.One B.Two
}

@test "a filter that is too long for an argument is cut into batches where no flag file gets through" {
    local long
    long=$(printf 'x%.0s' {1..200})
    { echo '@flags | argument-filter *Stress' && seq 2000 | sed "s/.*/A.c&${long}Quick\nA.c&${long}Stress/"; } | program p
    expect_run 0 -j1 -- build/p
    counts_are passed=2000
    same "$(attempt_count)" 2000
}

@test "a program that cannot be narrowed or listed runs whole, once, with a note" {
    local habit k
    for habit in '@flags | filter A.*' '@main | deaf'; do
        program p "$habit" A.One 'A.Two | sleep 50'
        expect_run 0 -j2 --history /dev/null -- build/p
        [[ $output == *'note: cannot'* || $output == *'warning: cannot choose the cases of p'* ]]
        started_are A.One A.Two
        for k in 1 2; do expect_run 0 --shard "$k/2" -- build/p; done
        started_are A.One A.Two
    done
}

@test "a main that spoils a batch's filter loses no case" {
    program p '@flags | append-filter :A.Two' A.One 'A.Two | fail no' A.c{1..9}
    expect_run 1 -j2 -- build/p
    counts_are failed=1 passed=10
    rm "$PUPPET_TRACE"
    for k in 1 2; do run rtest --shard "$k/2" -- build/p; done
    same "$(attempt_count)" 11
}

@test "a main that passes its filter on is listed once" {
    program p "@main | tally $PWD/starts" A.One A.Two
    expect_run 0 -j1 --filter A.One -- build/p
    same "$(wc -l < starts)" 2
}

@test "after a crash, each case of a program that cannot be narrowed has a result" {
    program p '@flags | filter A.*' 'A.Dies | segv' A.Two
    expect_run 1 -j2 -- build/p
    results_are A.Dies=crashed A.Two=not_run
}

# bats test_tags=posix
@test "a program whose main and cases are all in a shared library is recognised" {
    printf '%s\n' '#include <stdio.h>' 'int main(void) {' \
        'puts("This program contains tests written using Google Test."); return 0; }' > main.c
    cc -shared -fPIC -o build/libmain.so main.c
    cc -o build/p -Lbuild -lmain '-Wl,-rpath,$ORIGIN'
    expect_run 1 -- build/p
    message_has p 'usage text'
}

# bats test_tags=posix
@test "GoogleTest's shard flags choose the cases that they would" {
    program p A.{One,Two,Three,Four}
    build/p --gtest_total_shards=2 --gtest_shard_index=1 > alone.log
    grep -q 'shard 2 of 2' alone.log || skip 'this GoogleTest has no shard flags; run .ci/newest.sh, which has one that does'
    rm "$PUPPET_TRACE"
    expect_run 0 -j2 -- build/p --gtest_total_shards=2 --gtest_shard_index=1
    results_are A.{Two,Four}=passed
    started_are A.Four A.Two
}

@test "a filter that is too long for an argument still reaches a main that believes only those" {
    program p '@flags | argument-filter *Stress*' A.One A.Two A.Stress
    testset "<run>p --gtest_filter=-A.Two:$(printf '%0140000d' 0)</run>"
    expect_run 0
    results_are A.One=passed
    same "$(started_cases)" $'p\tA.One'
}
