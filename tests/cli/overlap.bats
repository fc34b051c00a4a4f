#!/usr/bin/env bats
# Neighbouring runs of test programs share the workers, on request.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers

# p and q pass only side by side.
meeting_programs() {
    program p "A.p | shell $(meet a b)"
    program q "A.q | shell $(meet b a)"
}

@test "runs overlap by the option or the attribute, and each keeps its results" {
    meeting_programs
    testset '<run name="one">./p</run><run name="two">./q</run>'
    expect_run 0 -t s -j2 --overlap-runs --case-timeout 30
    json_is '[.results[] | "\(.run) \(.name) \(.status)"]' '["one A.p passed","two A.q passed"]'
    rm build/a build/b
    sed -i 's/sets="s"/& overlap="true"/' rtest.xml
    expect_run 0 -t s -j2 --case-timeout 30
    sed -i 's/"true"/"yes"/' rtest.xml
    expect_run 2 -t s
    says "rtest.xml:2: overlap is 'yes'"
}

@test "without the request, or without workers, they take turns" {
    program p "A.p | shell $ALONE"
    testset "$(numbered '<run name="r' 4 '">./p</run>')"
    expect_run 0 -t s -j4
    expect_run 0 -t s --overlap-runs
    says '--overlap-runs has no effect'
    sed -i 's/sets="s"/& overlap="false"/' rtest.xml
    expect_run 0 -t s -j4 --overlap-runs
}

@test "any other command is a barrier, and so is a run that asks to be alone" {
    program p 'A.p | sleep 200 | shell echo p >> ran'
    program q 'A.q | shell echo q >> ran'
    shell_test t 'echo ctest >> ran'
    local barrier
    for barrier in '>echo b >> ran' '>ctest' 'jobs="1">./q' 'devices="all">./q' 'shard="all">./q' '>V=$(true) ./q'; do
        rm -f build/ran
        testset "<run>./p</run><run>./p</run><run $barrier</run><run>./p</run>"
        expect_run 0 -t s -j4 --overlap-runs
        same "$(sed 's/^[^p].*/x/' build/ran | xargs)" 'p p x p' "the order around $barrier"
    done
}

@test "a program that an earlier script makes is found" {
    program p A.p
    testset '<run>./p</run><run>cp p q; cp p.cases q.cases</run><run>./q</run><run>./p</run>'
    expect_run 0 -t s -j2 --overlap-runs
    json_is '[.results[] | select(.name == "A.p") | .program]' '["p","q","p"]'
}

@test "time_max ends only its own run, and does not count while the run waits for a worker" {
    uses_clock
    program hangs 'A.hangs | hang'
    program slow "A.slow | sleep $((1500 * SCALE))"
    program quick A.quick
    testset "<run name='h' time_max='$SCALE'>./hangs</run><run name='s'>./slow</run>"
    expect_run 1 -t s -j2 --overlap-runs
    results_are A.hangs=timeout A.slow=passed
    says 'Timed out when running: h'
    rm -r .rtest
    testset "<run>./slow</run><run>./slow</run><run name='q' time_max='$SCALE'>./quick</run>"
    expect_run 0 -t s -j2 --overlap-runs
}

@test "--fail-fast stops all of them, and an empty one is still an error" {
    program p "A.p | shell $(meet a b) | fail no"
    program q "A.q | shell $(meet b a) | hang"
    testset '<run name="one">./p</run><run name="two">./q</run><run name="three">true</run>'
    expect_run 1 -t s -j2 --overlap-runs --fail-fast
    results_are A.p=failed A.q=not_run three=not_run
    program p A.p
    testset '<run name="one">./p</run><run name="two">./p --gtest_filter=Typo</run>'
    expect_run 4 -t s -j2 --overlap-runs
    says "run 'two'"
}

@test "shards of overlapping runs merge" {
    numbered A.c 6 | program p
    testset '<run name="one">./p</run><run name="two">./p --gtest_filter=*1:*2</run>'
    expect_run 0 -t s -j2 --overlap-runs --shard 1/2 --results 1.jsonl
    expect_run 0 -t s --shard 2/2 --results 2.jsonl
    expect_exit 0 rtest report 1.jsonl 2.jsonl --json out.json
    counts_are passed=8
}
