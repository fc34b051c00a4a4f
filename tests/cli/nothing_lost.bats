#!/usr/bin/env bats
# No file is written over, no failure is forgotten, and no older run is taken for the last.

load helpers

# refused FILE ARGUMENT...: rtest refuses the arguments, and leaves the file as it is.
refused() {
    cp "$1" before
    expect_exit 2 rtest "${@:2}"
    says 'would overwrite'
    cmp "$1" before
}

@test "no report or log is written over a journal" {
    program p A.One
    rtest --results a.jsonl -- build/p
    rtest --results b.jsonl -- build/p
    local option
    for option in --json --junit --markdown --html; do
        refused a.jsonl report "$option" a.jsonl b.jsonl
    done
    refused a.jsonl -o a.jsonl -- build/p
    refused a.jsonl list --json a.jsonl -- build/p
    expect_exit 0 rtest -j2 --history a.jsonl --results a.jsonl -- build/p
}

@test "nor over a testset, its files or another input, by any name" {
    program p A.One
    echo A.Two > slow.skip
    testset '<run>./p</run>' '<exclude file="slow.skip"/>'
    cp rtest.xml other.xml
    ln -s rtest.xml link
    refused rtest.xml -t s --junit rtest.xml
    refused rtest.xml -t s --results link
    refused other.xml -t s --junit other.xml
    refused slow.skip lint --json ./slow.skip
    rtest list -t s --excluded --json cases.json
    refused cases.json list -t s --cases cases.json --json cases.json
    build/p --gtest_output=xml:1.xml
    cp 1.xml 2.xml
    refused 1.xml report --junit 1.xml 2.xml
    refused 2.xml report --markdown build/../2.xml 2.xml
    expect_exit 2 rtest -t s --json same --junit ./same
}

@test "a report replaces an earlier one" {
    program p A.One
    build/p --gtest_output=xml:1.xml
    rtest report --junit all.xml --json all.json 1.xml
    expect_exit 0 rtest report --junit all.xml --json all.json 1.xml
}

@test "report does not answer with an older run when the last left no journal" {
    program p A.One
    testset '<run>./p</run>'
    local mistake
    for mistake in --no-such-option --name=typo; do
        rtest -t s
        expect_exit 0 rtest report
        expect_exit 2 rtest -t s "$mistake"
        expect_exit 2 rtest report
        says 'the last run left no journal'
    done
    rtest -t s
    expect_exit 2 rtest list -t typo
    expect_exit 0 rtest report
}

@test "--rerun-failed remembers a failure through any number of narrower runs" {
    program p 'A.Bad | fail no' A.Good
    testset '<run>./p</run>'
    expect_run 1 -t s
    for _ in {1..11}; do rtest -t s --filter A.Good; done
    GTEST_FILTER=A.Good rtest -t s
    expect_run 1 -t s --rerun-failed
    results_are A.Bad=failed
    expect_run 1 -- build/p
    rtest -- build/p --gtest_filter=A.Good
    expect_run 1 --rerun-failed -- build/p
    results_are A.Bad=failed
}

@test "it forgets one that passes or is gone, but not one that skips itself" {
    testset '<run>./p</run>'
    program p 'A.Mends | fail no' 'A.Goes | fail no' 'A.Skips | fail no' A.Good
    expect_run 1 -t s
    program p A.Mends 'A.Skips | skip no GPU' A.Good
    expect_run 0 -t s
    program p A.Mends 'A.Skips | fail no' A.Good
    expect_run 1 -t s --rerun-failed
    results_are A.Mends=not_run A.Skips=failed
    program p A.Good
    expect_run 3 -t s --rerun-failed
    says 'no longer exist'
    expect_run 0 -t s --rerun-failed
}

@test "it remembers what a killed run had found" {
    testset '<run>./p</run>'
    # shellcheck disable=SC2016 # the case's own shell expands it
    program p 'A.Bad | fail no' 'A.Kills | once mark | shell until grep -qs A.Bad.*failed ../.rtest/runs/*/journal.jsonl; do sleep 0.02; done; kill -9 ${RTEST_PROCESS%%.*} | hang' A.Good
    expect_exit 137 rtest -t s
    expect_run 0 -t s --filter A.Good
    expect_run 1 -t s --rerun-failed
    results_are A.Bad=failed
}

# two_shards NAME ARGUMENT...: both shards of the set, into NAME-K.jsonl.
two_shards() {
    local k
    for k in 1 2; do rtest -t s --shard "$k/2" --results "$1-$k.jsonl" "${@:2}" || true; done
}

both_count() {
    expect_exit 1 rtest report --json out.json first-?.jsonl second-?.jsonl
    says "since their $1 differ"
    never_says retried
    json_is '[.jobs[].verdict]' '["failed","passed"]'
}

@test "the shards of another build, or of another selection, are no retry" {
    program debug/p 'A.Bad | fail no' A.One A.Two
    program release/p A.Bad A.One A.Two
    testset '<run>./p --gtest_filter={FILTER}</run>' '<var name="FILTER" value="A.*"/>'
    two_shards first --test_dir build/debug
    two_shards second --test_dir build/release
    both_count 'test directories'
    two_shards second --test_dir build/debug --filter -A.Bad
    both_count selections
    two_shards second --test_dir build/debug -a FILTER -A.Bad
    both_count selections
    program debug/p A.One A.Two
    two_shards second --test_dir build/debug
    both_count selections
}

@test "nor are those of another commit, which also do not add up with the first" {
    commit() { git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m "$1"; }
    program p 'A.Bad | fail no' A.One
    testset '<run>./p</run>'
    git init -q && commit first
    two_shards first
    program p A.Bad A.One
    commit second
    two_shards second
    both_count commits
    expect_exit 3 rtest report second-1.jsonl first-2.jsonl
    says 'different commits'
}

@test "the same shard in another checkout is a retry" {
    program p 'A.Bad | fail no' A.One
    testset '<run>{EXE_DIR}p</run>'
    two_shards first
    mkdir ../elsewhere && cp -r rtest.xml build ./*.jsonl ../elsewhere && cd ../elsewhere
    program p A.Bad A.One
    two_shards second
    expect_exit 0 rtest report ./*.jsonl
    says 'was retried'
}

@test "a report replaces no file of results, no program and no test file, wherever it is" {
    program p 'A.Bad | fail no'
    program q A.Good
    rtest --junit a.xml -- build/p || true
    rtest --junit b.xml -- build/q
    expect_exit 2 rtest report --junit ./*.xml
    expect_exit 1 rtest report --junit merged.xml a.xml b.xml
    expect_exit 1 rtest report --junit merged.xml a.xml b.xml
    build/p --gtest_output=json:own.json > p.log || true
    expect_exit 2 rtest report --json own.json
    expect_exit 2 rtest report --markdown p.log b.xml
    ctest_file "add_test(q $PWD/build/q)"
    expect_exit 2 rtest --junit build/q -- ctest --test-dir build
    expect_exit 2 rtest -o build/CTestTestfile.cmake -- ctest --test-dir build
    local journal code=0
    journal=$(mktemp -p /dev/shm) || return 0
    rtest --results "$journal" -- build/q
    rtest report --json "$journal" b.xml || code=$?
    rm "$journal"
    same "$code" 2
}

@test "without a testset, shards in two trees that end alike are no retries" {
    program debug/test/p 'A.One | fail no' 'A.Two | fail no'
    program release/test/p A.One A.Two
    local tree k
    for tree in debug release; do
        for k in 1 2; do
            (cd "build/$tree/test" && rtest --shard "$k/2" --results "../../../$tree$k.jsonl" -- ./p) || true
        done
    done
    expect_exit 1 rtest report ./*.jsonl
}

@test "a failure is remembered through a run that excludes it, or whose program skips itself" {
    program p 'A.Bad | fail no' A.Good
    testset '<run>./p</run>' '<exclude when="label=quick">A.Bad</exclude>'
    expect_run 1 -t s
    expect_run 0 -t s --ci_labels quick
    program p '@main | print no GPU | exit 0' 'A.Bad | fail no' A.Good
    expect_run 0 -t s --ci_labels quick --allow-empty
    run rtest -t s --allow-empty -j1
    program p 'A.Bad | fail no' A.Good
    expect_run 1 -t s --rerun-failed
    results_are A.Bad=failed
}
