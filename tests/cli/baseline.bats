#!/usr/bin/env bats
# report --baseline.
# bats file_tags=windows

load helpers
load report_helpers

changes_are() {
    json_is '.baseline | map_values(map(.name) | join(" ")) | with_entries(select(.value != ""))' "$1"
}

@test "failures are new or old, and cases are fixed, vanished or much slower" {
    job build/old '' New=passed Old=failed Fixed=crashed Gone=passed Slow=passed==1 Noise=passed==0.01 Skips=failed
    job now '' Old=failed=old New=failed=new Added=timeout Fixed=passed Slow=passed==2.5 Noise=passed==0.1 Skips=skipped
    roll_up 1 --baseline build/old.jsonl
    changes_are '{"new_failures":"New Added","old_failures":"Old","fixed":"Fixed","vanished":"Gone","slower":"Slow"}'
    says $'### New failures: 2\n\n- `p: New`\n- `p: Added`'
    same "$(grep '^\*\*1 test' out.md)" $'**1 test failed**\n**1 test timed out**\n**1 test failed, as in the baseline**'
    expect_exit 1 rtest report now.jsonl --baseline build/old.jsonl
    says $'Fixed: 1\n  p: Fixed'
    says 'p: Slow, from 1'
}

@test "an old failure still fails, and the baseline's own failures do not" {
    job build/old '' A=failed
    job now '' A=failed
    roll_up 1 --baseline build/old.jsonl
    says 'New failures: 0'
    job now '' A=passed
    roll_up 0 --baseline build/old.jsonl
}

@test "jobs are compared by their tags, wherever they ran" {
    job build/1 'std=17 runner=a' A=failed
    job build/2 'std=20 runner=a' A=passed
    job 1 'std=20 runner=b' A=failed
    job 2 'std=17 runner=b' A=failed
    roll_up 1 --baseline build/1.jsonl --baseline build/2.jsonl
    json_is '.baseline | [.new_failures[].tags.std, .old_failures[].tags.std]' '["20","17"]'
}

@test "a job that the baseline lacks is without a baseline, and its failures are neither new nor old" {
    job build/1 std=17 Old=failed=old New=passed
    job build/2 std=20 Old=passed
    job 1 std=17 Old=failed=old New=failed=new
    job 2 std=20 Old=passed
    job 3 std=23 Old=failed=old Other=failed=other
    job 4 std=26 Old=passed
    echo '[{"std":29}]' > planned
    roll_up 1 --baseline build/1.jsonl --baseline build/2.jsonl --expect-jobs planned
    json_is '.baseline | [.new_failures, .old_failures, .failures_without_baseline | map(.name)]' '[["New"],["Old"],["Old","Other"]]'
    json_is '.baseline.jobs_without_baseline' '[{"source":"./3.jsonl","tags":{"std":"23"}},{"source":"./4.jsonl","tags":{"std":"26"}}]'
    says $'### Jobs without a baseline: 2\n\n- `std=23`\n- `std=26`'
    same "$(grep -o '^\*\*1 test[^*]*' out.md)" $'**1 test failed\n**1 test failed, as in the baseline\n**1 test failed, without a baseline'
    expect_exit 1 rtest report ./*.jsonl --baseline build/1.jsonl --baseline build/2.jsonl
    says $'Failures without a baseline: 2\n  p: Old [std=23]'
    says 'New failures: 1'
}

@test "files with the same tags are compared as one" {
    job build/1 os=linux A=passed B=failed
    job build/2 os=linux C=failed
    job 1 os=linux C=failed A=passed
    job 2 os=linux B=failed
    roll_up 1 --baseline build/1.jsonl --baseline build/2.jsonl
    changes_are '{"old_failures":"C B"}'
}

@test "the cases of a job that is gone have vanished, unless it is shown as missing" {
    job build/1 std=17 A=passed
    job build/2 std=20 B=passed
    job 1 std=17 A=passed
    roll_up 0 --baseline build/1.jsonl --baseline build/2.jsonl --html out.html
    changes_are '{"vanished":"B"}'
    says 'p: B [std=20]'
    echo '[{"std":17},{"std":20}]' > planned
    roll_up 3 --baseline build/1.jsonl --baseline build/2.jsonl --expect-jobs planned
    changes_are '{}'
}

@test "a baseline that is absent or cut off is named, and the verdict is not passed" {
    job now '' A=passed
    roll_up 3 --baseline absent
    says '--baseline: '
    head -n 2 now.jsonl > short
    roll_up 3 --baseline short
    says '--baseline: short: the journal is cut off'
}
