#!/usr/bin/env bats
# Watching changes nothing, and rtest says where it sees or does less than it was asked to.
# shellcheck disable=SC2016 # the commands' own shell expands these

load helpers
load case_helpers

MODES=(--color=never -j2)

@test "a program that refuses arguments, or closes its descriptors, passes as by hand" {
    local mode
    for mode in "${MODES[@]}"; do
        program p '@main | strict' A.One A.Two
        expect_run 0 "$mode" -- build/p
        results_are A.One=passed A.Two=passed
        program p 'A.One | close-descriptors' A.Two
        expect_run 0 "$mode" -- build/p
        results_are A.One=passed A.Two=passed
    done
}

@test "exclusions and known failures reach a program that cannot be listed" {
    program p '@main | strict' A.One 'A.Known | fail no' 'A.Slow | hang'
    testset '<run>./p</run>' '<exclude>A.Slow</exclude><known-failure>A.Known</known-failure>'
    expect_run 0 -t s
    results_are A.One=passed A.Known=known_failure
}

@test "a mistyped flag is a failure, and no skip" {
    program p A.One
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 1 "$mode" -- build/p --gtest_filtre=A.One
        message_has p 'usage text'
    done
}

@test "framework=none judges one program, or a run's, by its exit status" {
    ctest_program p '@main | invert' 'A.One | fail on purpose'
    ctest_program q B.One
    local mode
    for mode in "${MODES[@]}"; do
        testset '<run>ctest</run>' '<program name="p" framework="none" reason="checks itself"/>'
        expect_run 0 -t s "$mode"
        results_are p=passed B.One=passed
        says 'note: no cases are sought in p (checks itself)'
        testset '<run framework="none" failure-regex="">./p</run>'
        expect_run 0 -t s "$mode"
        results_are p=passed
    done
    testset '<run framework="none">./p</run>'
    expect_run 1 -t s
    message_has p 'default failure-regex'
}

@test "a program entry follows its sets and its condition, and refuses a bad value" {
    ctest_program p '@main | invert' 'A.One | fail on purpose'
    testset '<run>ctest</run>' '<program name="p" framework="none" when="arch=gfx9*"/>'
    expect_run 0 -t s --tag arch=gfx90a
    expect_run 1 -t s --tag arch=sm_90
    testset '<run>ctest</run>' '<program name="p" framework="none" sets="other"/>'
    expect_run 1 -t s
    testset '<run>ctest</run>' '<program name="p" split="half"/>'
    expect_exit 2 rtest -t s
    says 'rtest.xml:5:'
}

@test "a program entry sets one program's split" {
    ctest_program p A.One A.Two A.Three
    ctest_program q B.One B.Two B.Three
    testset '<run>ctest</run>' '<program name="p" split="process"/>'
    expect_run 0 -t s
    same "$(process_count)" 4 'the number of processes'
}

@test "a lone --split process takes effect, and options that cannot are warned of" {
    program p A.One A.Two
    expect_run 0 --split process --results h.jsonl -- build/p
    same "$(process_count)" 2 'the number of processes'
    never_says warning
    expect_run 0 --split suite --history h.jsonl -- build/p
    says 'warning: --split suite has no effect'
    says 'warning: --history has no effect'
    expect_exit 2 rtest list --color=purple -- build/p
}

@test "the summary, plan and lint say where only the exit status counts" {
    ctest_program p A.One
    shell_test script true
    testset '<run name="piped">./p | cat</run><run>./p</run>'
    expect_run 0 -t s -j2
    says "note: no cases are seen in run 'piped', so only status"
    says "note: cannot split run 'piped'"
    expect_exit 0 rtest plan -t s
    same "$(grep -c '^# note: no cases are seen' <<< "$output")" 1
    expect_exit 0 rtest lint --strict
    says 'rtest.xml:3: note: no cases are seen'
    testset '<run>ctest</run>'
    expect_exit 0 rtest lint --strict
    says 'note: no cases are seen in script'
    testset '<run>./p</run>'
    expect_run 0 -t s -j2
    never_says note
}

@test "the summary says where -j cannot split a program" {
    ctest_program p A.One A.Two
    properties p 'PASS_REGULAR_EXPRESSION PASSED'
    expect_run 0 -j2 -- ctest --test-dir build
    says 'note: cannot split p, since'
}

@test "what narrows the selection is shown, also a variable of the environment" {
    ctest_program p A.One 'A.Two | fail no'
    local mode command
    for mode in "${MODES[@]}"; do
        for command in ./p ctest './p > /dev/null'; do
            testset "<run>$command</run>"
            GTEST_FILTER=A.One expect_run 0 -t s "$mode"
            says 'note: the environment narrows the selection: GTEST_FILTER=A.One'
            GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0 expect_run 0 -t s "$mode"
            says GTEST_TOTAL_SHARDS=2
        done
    done
    GTEST_FILTER=A.Two expect_run 0 --filter 'A.*' -- build/p --gtest_filter=A.One
    says 'note: options narrow the selection: --filter=A.*'
    never_says environment
}

@test "an empty run names its pattern and a near match" {
    ctest_program device_scan Scan.Inclusive
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 4 "$mode" -- build/device_scan --gtest_filter=Scan.Inclusiv
        says "'Scan.Inclusiv' matches no case; did you mean 'Scan.Inclusive'?"
        expect_run 4 "$mode" -- ctest --test-dir build -R device_scam
        says "did you mean 'device_scan'?"
    done
    expect_run 4 --filter Scan.Inclusiv -- build/device_scan
    says "did you mean 'Scan.Inclusive'?"
}

@test "--filter says when its cases are already left out" {
    ctest_program p Scan.Large Scan.Small
    testset '<run>ctest</run>' '<exclude>Scan.Large</exclude>'
    expect_run 4 -t s --filter Scan.Large
    says "'Scan.Large' matches only cases that are already left out"
    never_says 'did you mean'
}

@test "a run of only DISABLED ctest tests passes" {
    ctest_program p A.One
    properties p 'DISABLED ON'
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 0 "$mode" -- ctest --test-dir build --no-tests=error
        results_are p=skipped
    done
}

@test "a discovered test that runs no case is no pass, in any mode" {
    discovered_program p A.One A.Gone
    program p A.One
    local rule
    for rule in 'LABELS none' 'SKIP_RETURN_CODE 77' 'PASS_REGULAR_EXPRESSION PASSED'; do
        properties A.Gone "$rule"
        expect_run 3 -- ctest --test-dir build
        expect_run 3 -j2 -- ctest --test-dir build
        expect_run 3 -j2 -- ctest --test-dir build --repeat until-fail:1
        results_are A.One=passed A.Gone=not_run
    done
}

@test "list and lint start no test, whatever the command looks like" {
    ctest_program p A.One
    testset '<run>$(which ctest) -R p</run>'
    rtest list -t s
    rtest lint || true
    [ ! -e "$PUPPET_TRACE" ]
}
