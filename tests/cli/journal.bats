#!/usr/bin/env bats
# The journal and the state directory.
# bats file_tags=windows

load helpers

@test "a journal has a header, each result and a closing record, but not the environment" {
    program p A.One 'A.Two | fail \xff'
    SOME_TOKEN=hunter2 expect_run 1 --results copy.jsonl -- build/p
    cmp copy.jsonl .rtest/runs/*/journal.jsonl
    same "$(head -n 1 copy.jsonl | jq .version)" 1
    same "$(tail -n 1 copy.jsonl | jq -r .type)" end
    same "$(jq -r 'select(.type == "result") | .name + "=" + .status' copy.jsonl | sort -u)" $'A.One=passed\nA.Two=failed'
    run grep -r hunter2 .rtest copy.jsonl out.json
    same "$status" 1
}

# bats test_tags=posix
@test "results reach the journal while the run goes on" {
    ctest_program p A.One
    ctest_file "add_test(waits sh -c [[until grep -qs A.One $PWD/behind.jsonl; do sleep 0.02; done]])"
    expect_run 0 --results behind.jsonl -- ctest --test-dir build --timeout 60
    program p A.One 'A.Waits | shell until grep -qs A.One direct.jsonl; do sleep 0.02; done'
    expect_run 0 --results direct.jsonl -- build/p
}

# bats test_tags=posix
@test "the state directory ignores itself in git, and keeps the last 10 runs" {
    git init -q .
    local i
    for i in {1..12}; do
        rtest -- echo "job $i" > /dev/null
    done
    same "$(git status --porcelain)" ''
    same "$(cat .rtest/runs/*/*.log | cut -d ' ' -f 2 | xargs)" '3 4 5 6 7 8 9 10 11 12'
    same "$(ls -A "$TMPDIR")" ''
}

@test "--state-dir in a directory of the user's neither hides nor removes what is there" {
    mkdir -p mine/runs/2020-keep
    touch mine/notes
    expect_run 0 --state-dir mine -- true
    [ -d mine/runs/2020-keep ]
    [ ! -e mine/.gitignore ]
    [ ! -e .rtest ]
}

@test "a state directory that cannot be made costs only the journal" {
    program p A.One
    expect_run 0 --state-dir /dev/null/state -- build/p
    says 'keeping no journal'
    results_are A.One=passed
    same "$(ls -A "$TMPDIR")" ''
}

@test "the first case of each process is marked, so that history takes its warm-up off" {
    program p A.One 'A.Dies | segv' A.Three A.Four
    expect_run 1 -j1 --results j.jsonl -- build/p
    same "$(jq -r 'select(.cold) | .name' j.jsonl | xargs)" 'A.One A.Three'
}

# Never regenerate the samples: they stand for the files that users keep.
@test "a journal and an export of the release e065d90 are read whole" {
    local journal=$ROOT/tests/fixtures/journal-e065d90.jsonl
    run rtest report "$journal" --json out.json
    same "$status" 1
    results_are Scan.Passes=passed Scan.Poisons=failed Scan.Victim=flaky Scan.Known=known_failure \
        Scan.Skips=skipped Scan.Dies=crashed
    json_is '.results[] | select(.culprit) | "\(.name) \(.cause) \(.culprit)"' 'Scan.Victim victim Scan.Poisons'
    json_is '[.notices[]? | select(.verdict != "passed")]' '[]'

    local export=$ROOT/tests/fixtures/history-e065d90.jsonl
    rtest history --history "$export" --export again.jsonl
    same "$(grep '"times"' again.jsonl)" "$(grep '"times"' "$export")"
}

@test "a journal that the release 0.2.0 wrote on Windows is read whole" {
    expect_exit 1 rtest report "$DRIVE$ROOT/tests/fixtures/journal-0.2.0-windows.jsonl" --json out.json
    results_are Scan.Passes=passed Scan.Fails=failed Scan.Skips=skipped Scan.Dies=crashed
    json_is .tags.os windows
    json_is '.results[] | select(.status == "crashed") | .threads[0].frames[0].module' C:/src/scan/scan.exe
    json_is '[.notices[].kind]' '["note"]'
}
