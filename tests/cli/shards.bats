#!/usr/bin/env bats
# --shard, and the merge in `rtest report`.
# shellcheck disable=SC2016,SC2154 # commands expand their own variables; the helpers set the rest
# bats file_tags=windows

load helpers
load case_helpers

# shard K N CODE [OPTION...]: runs one shard of the set into K.jsonl.
shard() {
    expect_exit "$3" rtest -t s --shard "$1/$2" --results "$1.jsonl" "${@:4}"
}

# shards N [OPTION...]: all of them, each of which passes.
shards() {
    local k
    rm -f ./[0-9]*.jsonl "$PUPPET_TRACE"
    for ((k = 1; k <= $1; k++)); do rtest -t s --shard "$k/$1" --results "$k.jsonl" "${@:2}"; done
}

# merge CODE [ARGUMENT...]: reports on the arguments, or on all shards, into out.json.
merge() {
    [ $# -gt 1 ] || set -- "$1" ./[0-9]*.jsonl
    expect_exit "$1" rtest report --json out.json "${@:2}"
}

outcomes() {
    jq -r '.results[] | [.run, .program, .name, .status] | @tsv' out.json | sort
}

# adds_up N [OPTION...]: the merged shards give what a run without shards gives.
adds_up() {
    expect_run 0 -t s --filter '*' "${@:2}"
    local whole
    whole=$(outcomes)
    shards "$@"
    merge 0
    same "$(outcomes)" "$whole" "the merged results"
}

listed() {
    rtest list -t s "$@" | cut -f 2 | xargs
}

one_program() {
    numbered S.c "$1" "${2-}" | program p
    testset '<run name="r">./p</run>'
}

# retime JOURNAL: gives its cases seeded, uneven durations.
retime() {
    jq -c --argjson seed "$seed" 'if .type == "result"
        then .seconds = pow(1.7; (.index * 7 + .program_index * 3 + $seed) % 11) / 100 else . end' "$1"
}

# bats test_tags=posix
@test "every case is in exactly one shard, with no, fresh and stale history, and list agrees with run" {
    local seed=6 history k all
    { numbered A.old 9 && numbered B.c 3; } | ctest_program a
    numbered C.c 2 | ctest_program b
    numbered D.c 5 | discovered_program d
    testset '<run name="all">ctest</run><run name="again">./b</run>' '<exclude reason="slow">B.c2</exclude>'
    rtest -t s -j2 --results first.json
    retime first.json > stale
    { numbered A.new 7 && numbered B.c 6; } | program a
    rm "$PUPPET_TRACE"
    rtest -t s -j2 --results second.json
    retime second.json > fresh
    all=$(started_cases)
    for history in '' --history=fresh --history=stale; do
        roll 4
        local count=$((rolled + 2)) seen=
        rm -f ./[0-9]*.jsonl
        for ((k = 1; k <= count; k++)); do
            rm -f "$PUPPET_TRACE"
            rtest -t s --shard "$k/$count" --results "$k.jsonl" ${history:+"$history"}
            same "$(rtest list -t s --shard "$k/$count" ${history:+"$history"} | sort)" "$(started_cases)" "the list"
            seen+=$(started_cases)$'\n'
        done
        same "$(grep . <<< "$seen" | sort)" "$all" "what $count shards started"
        merge 0
        counts_are passed=21
    done
}

@test "shards without a case pass, and exclusions are counted once" {
    one_program 3
    testset '<run name="r">./p</run>' '<exclude reason="slow">S.c3</exclude>'
    adds_up 5
    json_is '[.. | objects | select(.reason? == "slow") | .cases] | unique' '[1]'
}

@test "the split depends neither on local state nor on the build's path" {
    one_program 12
    local before seed=1
    before=$(listed --shard 2/3)
    rtest -t s -j2 --results whole
    retime whole > timed
    find .rtest -name '*.jsonl' -exec cp timed {} \;
    same "$(listed --shard 2/3)" "$before"
    shard 1 2 0 --history timed
    cp -r . ../elsewhere
    (cd ../elsewhere && rm -r .rtest && rtest -t s --shard 2/2 -j2 --history timed --results ../work/2.jsonl)
    merge 0
    counts_are passed=12
}

@test "with history a long case gets a shard to itself" {
    one_program 6
    rtest -t s --results whole
    jq -c 'if .type == "result" then .seconds = (if .name == "S.c3" then 50 else 10 end) else . end' whole > timed
    same "$(for k in 1 2; do listed --shard $k/2 --history timed; done | sort)" $'S.c1 S.c2 S.c4 S.c5 S.c6\nS.c3'
}

@test "split keeps suites or programs together" {
    program p A.a A.b A.c B.a B.b
    testset '<run name="r" split="suite">./p</run>'
    same "$(listed --shard 1/2), $(listed --shard 2/2)" 'A.a A.b A.c, B.a B.b'
    same "$(listed --shard 1/2 --split none), $(listed --shard 2/2 --split none)" 'A.a A.b A.c B.a B.b, '
    adds_up 2 --split none
    adds_up 2 --split process
    same "$(process_count)" 5
}

# bats test_tags=posix
@test "fixtures and DEPENDS stay in one shard, in order" {
    local name k
    for name in down user up second first free; do shell_test $name "echo $name >> ran"; done
    properties up 'FIXTURES_SETUP f'
    properties user 'FIXTURES_REQUIRED f'
    properties down 'FIXTURES_CLEANUP f'
    properties second 'DEPENDS first'
    testset '<run name="all">ctest</run>'
    for k in 1 2 3; do shard $k 3 0 && echo - >> build/ran; done
    ran up user down - first second - free -
    merge 0
    counts_are passed=6
}

# bats test_tags=posix
@test "a script runs in one shard, and a set-up step in all" {
    testset '<run name="set-up" shard="all">echo up >> ran</run>
        <run name="a">echo a >> ran</run><run name="b">echo b >> ran</run>'
    shards 3
    ran up a up b up
    merge 0
    results_are set-up=passed a=passed b=passed
}

# bats test_tags=posix
@test "a set-up step that fails in one shard fails the job" {
    testset '<run name="set-up" shard="all">true &amp;&amp; test -z "$BROKEN"</run>'
    BROKEN=1 shard 1 2 1
    shard 2 2 0
    merge 1
    results_are set-up=failed
}

# bats test_tags=posix
@test "a command that needs real ctest is sharded by whole tests" {
    numbered A.c 3 | ctest_program a
    numbered B.c 2 | ctest_program b
    numbered D.c 2 | discovered_program d
    shell_test plain true
    testset '<run name="all">ctest --repeat until-pass:2</run>'
    adds_up 2
    counts_are passed=8
    rm "$PUPPET_TRACE"
    shard 2 2 0
    same "$(started_cases | cut -f 2 | xargs)" 'B.c1 B.c2 D.c2'
    same "$(listed --shard 2/2)" 'B.c1 B.c2 D.c2'
}

@test "inherited GoogleTest shard variables do not split a shard again" {
    numbered A.c 6 | ctest_program a
    testset '<run name="direct">./a</run><run name="apart">ctest</run>
        <run name="whole">ctest --repeat until-pass:2</run><run name="script">true &amp;&amp; ./a</run>'
    GTEST_SHARD_INDEX=1 GTEST_TOTAL_SHARDS=2 shards 2
    same "$(started_cases | uniq -c | awk '{ print $1 }' | xargs)" '4 4 4 4 4 4'
    merge 0
}

@test "auto reads each CI system's variables" {
    one_program 3
    local variables
    for variables in 'CI_NODE_INDEX=2 CI_NODE_TOTAL=3' 'CIRCLE_NODE_INDEX=1 CIRCLE_NODE_TOTAL=3' \
        'BUILDKITE_PARALLEL_JOB=1 BUILDKITE_PARALLEL_JOB_COUNT=3' 'SHARD_INDEX=2 TOTAL_SHARDS=3' \
        "$(echo SLURM_ARRAY_TASK_{ID=1,COUNT=3,MIN=0,MAX=2})" \
        "$(echo SLURM_ARRAY_TASK_{ID=15,COUNT=3,MIN=10,MAX=20,STEP=5})" \
        'CI_NODE_TOTAL=1 SHARD_INDEX=2 TOTAL_SHARDS=3'; do
        # shellcheck disable=SC2086 # a word for each variable
        same "$(env $variables rtest list -t s --shard auto)" $'p\tS.c2' "$variables"
    done
    same "$(listed --shard auto)" 'S.c1 S.c2 S.c3'
}

@test "a shard that is out of range or ambiguous is a usage error" {
    one_program 3
    local text
    for text in 0/2 3/2 1/0 2 1/2/3 -1/2 a/b; do expect_exit 2 rtest -t s --shard="$text"; done
    expect_exit 2 env CI_NODE_TOTAL=3 rtest -t s --shard auto
    expect_exit 2 env SLURM_ARRAY_TASK_{ID=2,COUNT=3,MIN=1,MAX=7} rtest -t s --shard auto
    says gaps
    expect_exit 2 env CI_NODE_INDEX=1 CI_NODE_TOTAL=2 SHARD_INDEX=2 TOTAL_SHARDS=2 rtest -t s --shard auto
    says 'name different shards'
    expect_exit 2 rtest -t s --shard 1/2 --history absent
    expect_exit 2 rtest -t s --shard 1/2 --rerun-failed
    same "$(started_cases)" ''
}

@test "a missing, repeated, cut-off or foreign shard is named, and never passes" {
    one_program 6
    shards 3
    merge 3 1.jsonl 3.jsonl
    says 'shard 2/3 is missing'
    cp 2.jsonl copy
    merge 3 [123].jsonl copy
    says 'shard 2/3 (copy) is repeated'
    head -n -1 2.jsonl > short
    merge 3 [13].jsonl short
    says 'shard 2/3 (short) is cut off'
    rtest -t s --shard 2/2 --results foreign
    merge 3 [123].jsonl foreign
    says 'shard 2/2 (foreign) does not belong'
}

@test "a shard that a signal ended never passes, although its cases did" {
    one_program 2
    shards 2
    jq -c 'if .type == "end" then .signal = 15 else . end' 2.jsonl > ended
    merge 3 1.jsonl ended
    says 'shard 2/2 (ended) was interrupted'
}

# bats test_tags=posix
@test "of a retried shard the later attempt counts, in any order of files" {
    one_program 2 ' | shell test -z "$BROKEN"'
    shard 1 2 0
    BROKEN=1 shard 2 2 1
    mv 2.jsonl early
    shard 2 2 0
    merge 0 1.jsonl early 2.jsonl
    says 'shard 2/2 (2.jsonl) was retried'
    merge 0 2.jsonl early 1.jsonl
    counts_are passed=2
    BROKEN=1 rtest -t s --shard 2/2 --results late || true
    merge 1 late early 1.jsonl 2.jsonl
}

@test "shards that split different selections are named" {
    one_program 6
    local seed=1
    shard 1 2 0
    shard 2 2 0 --filter -S.c6
    merge 3
    says 'shard 1/2 (./1.jsonl) and shard 2/2 (./2.jsonl) split different selections'
    rtest -t s --results whole
    retime whole > timed
    shard 2 2 0 --history timed
    merge 3
    { numbered S.c 5 && echo S.renamed; } | program p
    shard 2 2 0
    merge 3
}

@test "shards disagree too when the programs are not divided" {
    numbered A.c 2 | ctest_program a
    numbered B.c 2 | ctest_program b
    local run='<run name="all" split="none">ctest</run>'
    testset "$run"
    shard 1 2 0
    shard 2 2 0 --filter -B.c2
    merge 3
    says 'split different selections'
    testset "$run" '<exclude reason="slow">B.c2</exclude>'
    shard 2 2 0
    merge 3
}

@test "a job that selects nothing is empty, however it is divided" {
    numbered A.c 2 | ctest_program a
    numbered B.c 2 | ctest_program b
    testset '<run name="all">env GTEST_FILTER=Typo.* ctest</run>'
    shard 1 2 4
    shards 2 --split none
    merge 4
    says "run 'all' selected no tests"
    shards 2 --split none --allow-empty
    merge 0
    testset '<run name="all">ctest</run>'
    shard 1 2 4 --filter 'Typo.*'
    shards 2 --split none --filter 'Typo.*'
    merge 4
    testset '<run name="all">ctest</run>' '<exclude reason="all broken">*</exclude>'
    shards 2 --split none
    merge 0
}

@test "one shard may skip all its cases, but the whole job may not" {
    program p 'S.a | skip no GPU' S.b
    testset '<run name="r">./p</run>'
    adds_up 2
    one_program 2 ' | skip no GPU'
    shards 2
    merge 4
}

@test "a program that is absent or cannot be listed fails the job once" {
    ctest_program broken '@main | segv' A.a
    ctest_program good B.a B.b
    ctest_file "add_test(absent \"$PWD/build/absent\")"
    testset '<run name="all">ctest</run>'
    rtest -t s --shard 1/2 --results 1.jsonl || true
    rtest -t s --shard 2/2 --results 2.jsonl || true
    merge 1
    results_are broken=crashed absent=failed B.a=passed B.b=passed
}

@test "crashes, twins and disabled cases add up" {
    program p S.a 'S.dies | segv' S.twin S.DISABLED_b S.twin S.c S.d
    testset '<run name="r">./p</run>'
    shard 1 2 0
    shard 2 2 1
    merge 1
    results_are S.{a,twin,twin,c,d}=passed S.dies=crashed S.DISABLED_b=skipped
}

@test "a program that samples its cases cannot be sharded, except whole" {
    one_program 200 ' | sampled'
    shard 1 2 3
    says 'p cannot be sharded'
    shard 2 2 3
    merge 3
    shards 2 --split none
    merge 0
}

@test "each cell of a matrix is merged alone, and counts once for --expect-jobs" {
    one_program 4
    local cxx k
    for cxx in gcc clang; do
        for k in 1 2; do rtest -t s --shard $k/2 --tag cxx=$cxx --tag runner=host$k --results $cxx$k; done
    done
    echo '[{"cxx": "gcc"}, {"cxx": "clang"}]' > jobs.json
    merge 0 gcc? clang? --expect-jobs jobs.json --markdown out.md
    counts_are passed=8
    grep -q '100%/2' out.md
    merge 3 gcc1 clang2 --expect-jobs jobs.json
    merge 3 gcc? --expect-jobs jobs.json
    says clang
    echo '[{"cxx": "gcc", "shard": 1}, {"cxx": "gcc", "shard": 2}]' > jobs.json
    merge 0 gcc? --expect-jobs jobs.json
    merge 3 gcc1 --expect-jobs jobs.json
}
