#!/usr/bin/env bats
# What a run knows of its cases' times beforehand: an exported history, and ctest's own record.

load helpers
load case_helpers

@test "an export is small, and divides shards as its journal does" {
    { numbered LongSuiteName/Of/Typed.Cäse 200 && printf '%s\n' 'B.slow | sleep 300' 'B.a b"c | sleep 200'; } | program p
    expect_run 0 -j1 --results full.jsonl -- build/p
    expect_exit 0 rtest history --export times.jsonl
    at_most "$(wc -c < times.jsonl)" "$(($(wc -c < full.jsonl) / 8))" "the export's size"
    local file
    for file in full times; do
        rtest list --shard 1/3 --history $file.jsonl -- build/p > $file.list
    done
    cmp full.list times.list
    expect_exit 1 cmp times.list <(rtest list --shard 1/3 -- build/p)
    rtest history --history times.jsonl --export - | cmp - times.jsonl
    rtest history --history <(cat times.jsonl) --export - | cmp - times.jsonl
}

@test "a stored export is read, field by field" {
    printf '%s\n' '{"version":1,"type":"rtest-journal","partial":true,"history":true}' \
        '{"type":"times","program":"p","cases":["0 840 46080fgc Scan.Huge","5 12 0 Empty"]}' \
        '{"type":"end","records":2}' > stored.jsonl
    same "$(rtest history --history stored.jsonl --export - | jq -c '.cases // empty')" \
        '["0 12 0 Scan.Empty","5 840 46080fgc Huge"]'
    mkdir folder
    sed 's/840/1/' stored.jsonl > folder/2026-01.jsonl
    cp stored.jsonl folder/2026-02.jsonl
    rtest history --history folder --export - | grep -q ' 840 '
    sed -i 's/840/x/' folder/2026-02.jsonl
    expect_exit 0 rtest history --history folder --export out.jsonl
    says '2026-02.jsonl:2: the journal is damaged'
}

@test "the loop of a CI cache: an empty file at first, and a folder of journals" {
    program p A.c{1..4}
    mkdir journals
    touch times.jsonl
    local k
    for _ in 1 2; do
        for k in 1 2; do
            expect_run 0 --shard $k/2 --history times.jsonl --results journals/$k.jsonl -- build/p
        done
        expect_exit 0 rtest report journals/*.jsonl
        expect_exit 0 rtest history --history journals --export times.jsonl
        same "$(jq -s '[.[].cases // empty | .[]] | length' times.jsonl)" 4
    done
}

@test "an export replaces no journal, and is no result" {
    program p A.c
    expect_exit 4 rtest history --export times
    [ ! -e times ]
    expect_exit 2 rtest history --export times.jsonl A.a
    expect_run 0 --results full.jsonl -- build/p
    expect_exit 2 rtest history --history full.jsonl --export full.jsonl
    says 'which is a journal'
    expect_exit 0 rtest history --export times
    expect_exit 0 rtest history --history times --export times
    expect_exit 3 rtest report times
    says 'holds only times'
    expect_run 2 --rerun-failed --history times -- build/p
}

@test "the tests that took real ctest longest start first" {
    local i
    for i in {1..6}; do shell_test "test $i" "echo $i >> ran; $(meet "$i" "$((i >= 5 ? 11 - i : i))")"; done
    sed -i 's/add_test(\(test .\)/add_test("\1"/' build/CTestTestfile.cmake
    mkdir -p build/Testing/Temporary
    printf '%s\r\n' 'test 1 3 0.1' 'test 5 3 20' 'test 6 1 30' nonsense 'test 2 1 nan' --- 'test 3 1 99' > build/Testing/Temporary/CTestCostData.txt
    expect_run 0 -j2 -- ctest --test-dir build
    same "$(head -n 2 build/ran | sort | xargs)" '5 6'
}

@test "so do the discovered tests of one program" {
    uses_clock
    discovered_program p A.c{1..40} "A.slow | sleep $((1000 * SCALE))"
    ctest --test-dir build > /dev/null
    rm "$PUPPET_TRACE"
    expect_run 0 -j2 -- ctest --test-dir build
    json_is '.results[] | select(.name == "A.slow") | .worker' 1
    same "$(awk '$2 == "A.slow" { print seen[$3] + 0 } { seen[$3]++ }' "$PUPPET_TRACE")" 0 "the number of cases before it"
}

@test "without times, long neighbours do not wait behind each other" {
    uses_clock
    { numbered A.c 200 && numbered B.long 4 " | sleep $((1000 * SCALE))" && numbered C.c 200; } | program p
    expect_run 0 -j8 -- build/p
    json_is '[.results[] | select(.name | startswith("B.")) | .worker] | unique | length > 1' true
}
