#!/usr/bin/env bats
# The tests that no job of a matrix ran.
# bats file_tags=windows

load helpers
load report_helpers

# on ARCH ARGUMENT...: a job that passes.
on() {
    expect_exit 0 rtest --tag "arch=$1" --results "$1.jsonl" "${@:2}"
}

# nowhere_are 'PROGRAM: NAME (REASON, ...)'...
nowhere_are() {
    same "$(jq -r '.ran_nowhere[] | "\(.program): \(.name) (\(.reasons | join(", ")))"' out.json | sort)" \
        "$(printf '%s\n' "$@" | sort)" 'what ran nowhere'
}

@test "a case ran nowhere if each job that knows it skipped, disabled or excluded it" {
    program p A.{runs,banned,half} 'A.skips | skip needs two GPUs' 'A.mixed | skip no fp8' A.DISABLED_off
    testset '<run name="r">./p</run>' '<exclude reason="bug 1">A.banned</exclude>
        <exclude when="arch=a" reason="hangs">A.half A.mixed</exclude>'
    on a -t s
    echo 'A.new | skip only here' >> build/p.cases
    on b -t s
    roll_up 0
    nowhere_are 'p: A.banned (bug 1)' 'p: A.skips (needs two GPUs)' 'p: A.mixed (hangs, no fp8)' 'p: A.new (only here)' \
        "p: A.DISABLED_off ($(jq -r 'first(.results[] | select(.name == "A.DISABLED_off").message)' out.json))"
    json_is '[.ran_nowhere[] | select(.excluded and .skipped).name]' '["A.mixed"]'
    says '### Ran nowhere: 5'
    says $'- 1 × excluded: hangs; skipped: no fp8\n  - `p: A.mixed`'
    never_says 'might have run'
    expect_exit 0 rtest report a.jsonl b.jsonl
    says 'Ran nowhere: 5 (such as p: '
    expect_exit 0 rtest report a.jsonl --json out.json
    json_is 'has("ran_nowhere")' false
}

@test "any other result means that a case is not listed, and a missing job is a caveat" {
    job 1 n=1 A=skipped B=skipped C=skipped D=skipped=why
    job 2 n=2 A=failed B=not_run C=known_failure D=skipped=why
    roll_up 1
    nowhere_are 'p: D (why)'
    job 2 n=2 A=passed B=passed C=passed
    echo '[{"n": 3}]' > expected
    roll_up 3 --expect-jobs expected
    says 'Jobs that are missing or incomplete might have run some'
}

# bats test_tags=posix
@test "a run that vram_min skipped is listed only if no job had the memory" {
    [ ! -e /dev/kfd ] && [ ! -e /opt/rocm/bin/rocminfo ] || skip "a real AMD GPU would answer; run this in a container without /dev/kfd and /opt/rocm"
    program p A.a B.a 'B.b | skip broken' C.a
    testset '<run name="small">./p --gtest_filter=A.*</run><run name="large" vram_min="64">./p --gtest_filter=B.*</run>
        <run name="huge" vram_min="200">./p --gtest_filter=C.*</run>'
    tool rocminfo 'exit 1'
    tool nvidia-smi 'echo "0, GPU-a, 7.5, 16384"'
    on a -t s
    tool nvidia-smi 'echo "0, GPU-b, 9.0, 81920"'
    on b -t s
    roll_up 0
    local reason='vram_min is 200 GiB, and the GPU has'
    nowhere_are 'p: B.b (broken)' "huge: huge ($reason 16 GiB (sm_75), $reason 80 GiB (sm_90))"
}

variants() {
    program t A.{a,b} 'A.never | skip broken'
    ctest_file "add_test(t_full_suite $PWD/build/t)" "add_test(t_full_gfx950_suite $PWD/build/t)"
}

@test "one executable under a test name for each GPU has the same cases" {
    variants
    testset '<run name="r">ctest -R t_full_suite</run>' '<exclude reason="slow">A.b</exclude>'
    on a -t s
    on b -- ctest --test-dir build -R gfx950
    roll_up 0
    nowhere_are 't_full_suite: A.never (broken)'
}

# bats test_tags=posix
@test "a test that is left out whole gives way to another job's test of its executable, and not to its own job's" {
    variants
    ctest_file "add_test(script /bin/true)" "add_test(other /bin/true)"
    testset '<run name="r">ctest</run>' '<exclude reason="off">script</exclude>
        <exclude reason="variant" when="arch=a*">t_full_gfx950_suite</exclude>
        <exclude reason="variant" when="arch=b">t_full_suite</exclude>'
    on a1 -t s
    on a2 -t s
    roll_up 0
    nowhere_are 'script: script (off)' 't_full_suite: A.never (broken)' 't_full_gfx950_suite: t_full_gfx950_suite (variant)'
    on b -t s
    roll_up 0
    nowhere_are 'script: script (off)' 't_full_suite: A.never (broken)'
}

@test "programs of different executables do not share their cases" {
    ctest_program p 'A.a | skip broken' A.b
    ctest_program q A.a
    on a -- ctest --test-dir build
    on b -- ctest --test-dir build
    roll_up 0
    nowhere_are 'p: A.a (broken)'
}

@test "a program that passed without telling its cases may have run them all" {
    job 1 n=1 A=skipped B=passed
    job 2 n=2 p=passed
    roll_up 0
    json_is .ran_nowhere '[]'
    never_says 'Ran nowhere'
}

@test "shards are one job, with all their exclusions and executables" {
    variants
    printf '%s\n' B.x{1..4} >> build/t.cases
    testset '<run name="r">ctest -R t_full_suite</run>' '<exclude reason="slow">B.*</exclude>'
    local shard
    for shard in 1 2; do expect_exit 0 rtest -t s --tag arch=a --shard $shard/2 --results a$shard.jsonl; done
    roll_up 0
    json_is 'has("ran_nowhere")' false
    on b -- build/t --gtest_filter=B.x1
    roll_up 0
    nowhere_are 't_full_suite: A.never (broken)' 't_full_suite: B.x'{2..4}' (slow)'
}

@test "thousands of cases are all in the JSON, and the Markdown stays short" {
    { echo A.a && seq -f 'Big.c%.0f_with_a_long_ending_that_no_neighbour_shares' 5000 &&
        seq 30 | sed 's/.*/S.c& | skip <b>reason<\/b> &/'; } | program p
    testset '<run name="r">./p</run>' '<exclude reason="slow">Big.*</exclude>'
    on a -t s
    on b -t s
    roll_up 0
    same "$(jq -r '.ran_nowhere[].name' out.json | sort)" "$(sed '1d; s/ .*//' build/p.cases | sort)" 'the names'
    json_is '.jobs[0].excluded' '[{"reason":"slow","cases":5000}]'
    says '- 5000 × excluded: slow'
    says '  - and 4995 more'
    says '- 21 × other reasons'
    never_says '<b>'
    ((${#output} < 6000))
}

@test "a journal that only counts its exclusions is said to" {
    job 1 n=1 A=passed B=skipped
    job 2 n=2 A=passed
    sed -i '1a {"type":"excluded","reason":"slow","cases":2}' 2.jsonl
    sed -i 's/"records":2/"records":3/' 2.jsonl
    roll_up 0
    nowhere_are 'p: B (no reason given)'
    says 'do not name the cases that they excluded'
}
