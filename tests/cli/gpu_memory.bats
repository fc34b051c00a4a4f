#!/usr/bin/env bats
# Workers share a GPU's memory without turning a green suite red, or a red one green.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers
load gpu

# rivals ACTIONS [SUBJECT SUBJECT]: two that each need most of the GPU, at the same time.
rivals() {
    echo "${2:-A.one} | shell $(meet a b) | gpu 45 100 contested | $1"
    echo "${3:-A.two} | shell $(meet b a) | gpu 45 100 contested | $1"
}

causes_are() {
    json_is '[.results[] | select(.status != "passed") | "\(.status) \(.cause)"] | sort | join(", ")' "$1"
}

afresh() {
    rm -rf .rtest a b build/a build/b "$PUPPET_TRACE" "$PUPPET_GPU.refused"
}

@test "a case that fails, crashes or skips for its neighbour's memory runs again alone" {
    hidden_gpu
    local ending
    for ending in 'fail cudaMalloc: out of memory' 'print std::bad_alloc: cudaErrorMemoryAllocation | abort' \
        'fail HIP error 2: hipErrorOutOfMemory | exit 2' 'skip skip: VRAM' 'print CL_MEM_OBJECT_ALLOCATION_FAILURE | skip' \
        'skip Output buffer size (3 GiB) raw data too large for device' 'skip Work buffer allocation failed with size: 9' \
        'skip Failed to allocate work buffer' 'fail Unable to allocate memory of GPU memory (9 bytes)' \
        'fail Memory not available to allocate buffer: 9' 'fail Cuda memory space failed to allocate 3 GiB'; do
        afresh
        rivals "$ending" | program p
        expect_run 0 -j2 -- build/p
        causes_are 'flaky memory'
        json_is 'any(.notices[]; .message | contains("again with the GPU to itself"))' true
    done
}

@test "so does one that shares the GPU of a generated resource spec" {
    hidden_gpu
    rivals 'skip out of memory' | ctest_program p
    properties p 'LABELS quick RESOURCE_GROUPS gpus:1'
    echo '{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}' > build/spec
    tool generate_resource_spec 'cp spec "$1"'
    ln -s "$TOOLS/generate_resource_spec" build
    expect_run 0 --category quick -j2
    causes_are 'flaky memory'
}

@test "so does one that returns early and passes" {
    hidden_gpu
    rivals 'print hipErrorOutOfMemory' | program p
    expect_run 0 -j2 -- build/p
    counts_are passed=2
    same "$(attempt_count)" 3
    json_is '[.results[] | select(.needs_own_gpu)] | length' 1
}

@test "that holds for discovered tests, scripts, --fail-fast and a failure-regex" {
    hidden_gpu
    rivals 'skip hipErrorOutOfMemory' | program p
    testset '<run name="r">./p</run>' '' 'failure-regex="Error"'
    expect_run 0 -t s -j2
    causes_are 'flaky memory'
    afresh
    rivals 'fail out of memory' | discovered_program p
    expect_run 0 -j2 --fail-fast -- ctest --test-dir build
    causes_are 'flaky memory'
    afresh
    rm build/CTestTestfile.cmake
    shell_test one './p --gtest_filter=A.one; exit $?'
    shell_test two './p --gtest_filter=A.two; exit $?'
    expect_run 0 -j2 -- ctest --test-dir build
    causes_are 'flaky memory'
    expect_run 0 -j2 -- ctest --test-dir build
    causes_are ''
}

@test "a program that lacks memory outside its cases runs again as a whole" {
    hidden_gpu
    local subject
    for subject in @run '@setup A' @environment; do
        afresh
        rm -f build/CTestTestfile.cmake
        local ending='fatal out of memory'
        [ "$subject" != @run ] || ending='print out of memory | exit 1'
        ctest_program p A.c{1,2} "$(rivals "$ending" "$subject" | head -n 1)"
        ctest_program q A.c{1,2} "$(rivals "$ending" '' "$subject" | tail -n 1)"
        expect_run 0 -j2 --split none -- ctest --test-dir build
        counts_are flaky=1 passed=4
        causes_are 'flaky memory'
    done
}

@test "a program that lacks memory to list its cases is listed again" {
    hidden_gpu
    ctest_program p A.c{1,2} "$(rivals 'print out of memory | abort' @list | head -n 1)"
    ctest_program q A.c{1,2} "$(rivals 'print out of memory | abort' '' @list | tail -n 1)"
    expect_run 0 -j2 -- ctest --test-dir build
    counts_are passed=4
}

@test "what lacks memory alone too stands, and with one worker nothing runs again" {
    hidden_gpu
    program p "A.one | shell $(meet a b) | gpu 99 1 | fail out of memory" "A.two | shell $(meet b a) | gpu 99 1 | skip out of memory"
    expect_run 1 -j2 -- build/p
    results_are A.one=failed A.two=skipped
    rm "$PUPPET_TRACE"
    expect_run 1 -j1 -- build/p
    same "$(attempt_count)" 2
}

@test "another message is no lack of memory, unless the testset names it" {
    hidden_gpu
    rivals 'fail pool is dry' | program p
    testset '<run name="r" split="process">./p</run>'
    run rtest -t s -j2 --json out.json
    json_is '[.results[] | select(.status != "passed") | .cause == "memory"]' '[false]'
    afresh
    testset '<run name="r" split="process">./p</run>' '<out-of-memory message="pool is (dry|empty)"/>'
    expect_run 0 -t s -j2
    causes_are 'flaky memory'
    expect_exit 0 rtest lint --strict
    testset '<run>./p</run>' '<out-of-memory message="("/>'
    expect_run 2 -t s
    says 'rtest.xml:5: message'
    testset '<run>./p</run>' '<out-of-memory/>'
    expect_run 2 -t s
    says 'rtest.xml:5: <out-of-memory> has no message'
}

@test "the excuse does not cover a failure at exit in the same process" {
    hidden_gpu
    ctest_program hog 'A.hog | gpu 45 100 contested'
    ctest_program p 'A.leaks | at-exit 1' 'A.big | shell until grep -qs 46580 c $PUPPET_GPU/*; do sleep 0.02; done; echo 46580 > c | gpu 45 1 | fail out of memory'
    expect_run 1 -j2 --split none -- ctest --test-dir build
    causes_are 'failed null, flaky memory'
}

# hog_and ACTIONS...: p's first case waits until another program holds most of the GPU.
hog_and() {
    afresh
    rm -f build/CTestTestfile.cmake build/once
    ctest_program hog 'A.hog | gpu 45 300 contested'
    # The hog waits for a refusal, so the first case earns one if no other case will.
    local ask='| gpu 99 0'
    [[ $* != *'| gpu '* ]] || ask=''
    ctest_program p 'A.waits | shell until grep -qs 46580 c $PUPPET_GPU/*; do sleep 0.02; done; echo 46580 > c'"$ask" "$@"
    rm -f build/c
}

@test "the excuse covers no later failure, timeout, sanitizer's report or other case's match" {
    uses_clock
    hidden_gpu
    local starves='A.big | gpu 45 1 | fail out of memory'
    hog_and "$starves" 'A.racy | once once | fail a race'
    expect_run 1 -j2 --split none -- ctest --test-dir build
    causes_are 'failed null, flaky memory'
    hog_and 'A.big | gpu 45 1 | print out of memory | hang'
    expect_run 1 -j2 --split none --case-timeout $((2 * SCALE)) -- ctest --test-dir build
    causes_are 'timeout null'
    hog_and 'A.big | gpu 45 1 | print WARNING: ThreadSanitizer: data race | fail out of memory'
    expect_run 1 -j2 --split none -- ctest --test-dir build
    causes_are 'failed null'
    hog_and 'A.prints | once once | print corrupt' "$starves"
    testset '<run>./hog</run><run failure-regex="corrupt">./p</run>'
    expect_run 1 -t s -j2 --split none --overlap-runs
    says 'It was printed by A.prints'
}

@test "a GPU fault is no lack of memory, although Thrust then says so, and its culprit is named" {
    hidden_gpu
    hog_and 'A.launches | set fault' A.host 'B.c'{1..4}' | if fault | fail std::bad_alloc: out of memory: cudaErrorIllegalAddress'
    expect_run 1 -j2 --split none -- ctest --test-dir build
    json_is '[.results[] | select(.status != "passed") | "\(.status) \(.cause) \(.culprit)"] | unique' \
        '["failed null A.launches","flaky victim A.launches"]'
}

@test "the message excuses a program only where it printed that outside its cases" {
    hidden_gpu
    hog_and 'A.expects | print caught bad_alloc | once once | at-exit 3'
    expect_run 1 -j2 --split none -- ctest --test-dir build
    causes_are 'failed null'
}

@test "a case that is kept with its predecessors runs again after them" {
    hidden_gpu
    hog_and 'A.leaks | shell touch leak$PPID' 'A.big | shell if [ -e leak$PPID ]; then echo out of memory; false; fi'
    expect_run 1 -j2 --split none -- ctest --test-dir build
    causes_are 'failed null'
}

@test "a script that lacked memory and then skips is skipped" {
    hidden_gpu
    hog_and
    shell_test script './p; [ ! -e once ] || exit 77; touch once; echo out of memory; exit 1' 'SKIP_RETURN_CODE 77'
    expect_run 0 -j2 -- ctest --test-dir build -E '^p$'
    causes_are 'skipped null'
}

@test "a program that is chosen while a larger one joins its queue starts once" {
    measured_gpu
    ctest_program z 'A.z | touch z-runs | await mid-ends | sleep 300'
    ctest_program x '@list | await z-runs' 'A.mid | touch mid-runs | await y-listed | sleep 200 | touch mid-ends' 'A.big | sleep 10'
    ctest_program y '@list | await mid-runs | touch y-listed' A.y
    printf '%s\n' '{"version":1,"type":"rtest-journal","partial":true,"history":true}' \
        '{"type":"times","program":"z","cases":["0 2000 41000 A.z"]}' \
        '{"type":"times","program":"x","cases":["0 1000 31000 A.mid","0 100 51000 A.big"]}' \
        '{"type":"times","program":"y","cases":["0 100 31000 A.y"]}' '{"type":"end","records":4}' > times.jsonl
    expect_run 0 -j3 --history times.jsonl -- ctest --test-dir build
    counts_are passed=4
}

@test "workers on different GPUs are no neighbours" {
    hidden_gpu
    rivals 'fail out of memory' | program p
    CUDA_VISIBLE_DEVICES=0,1 run rtest --devices auto --split process --json out.json -- build/p
    json_is '[.results[] | select(.status != "passed") | .cause == "memory"]' '[false]'
}

@test "without a measurement, the cases that collided are remembered, run after run and in an export" {
    hidden_gpu
    rivals 'fail out of memory' | program p
    expect_run 0 -j2 -- build/p
    local round
    for round in 1 2 export; do
        local options=()
        [ "$round" != export ] || { rtest history --export times && rm -r .rtest && options=(--history times); }
        expect_run 0 -j2 "${options[@]}" -- build/p
        causes_are ''
        json_is '[.results[] | select(.needs_own_gpu)] | length' 1
    done
    program p A.one A.two
    expect_run 0 -j2 --history /dev/null -- build/p
    expect_run 0 -j2 -- build/p
    json_is '[.results[] | select(.needs_own_gpu)] | length' 0
}

@test "peaks are measured for each case and shown, and the next run packs by them" {
    uses_clock
    measured_gpu
    { numbered A.big 3 " | gpu 45 $((200 * SCALE)) | fail out of memory" && numbered A.mid 2 " | gpu 30 $((200 * SCALE)) | fail out of memory" &&
        numbered A.small 6 " | gpu 1 $((200 * SCALE)) | fail out of memory"; } | program p
    expect_run 0 -j1 -v --markdown out.md --launcher 'timeout 60' -- build/p
    json_is '[.results[] | "\(.name[:-1]) \(.gpu_memory)"] | unique | join(", ")' 'A.big 46580, A.mid 31220, A.small 1524'
    says '45.5 GiB  p: A.big1'
    grep -q '45.5 GiB: `p: A.big1`' out.md
    local split
    for split in case process; do
        rm "$PUPPET_TRACE"
        expect_run 0 -j6 --split "$split" -- build/p
        counts_are passed=11
        same "$(attempt_count)" 11
        json_is '[.results[].worker] | unique | length > 2' true
    done
}

@test "each process gets its own peak from a driver whose entries are longer" {
    uses_clock
    measured_gpu
    program p "A.one | shell $(meet a b) | gpu 1 $((400 * SCALE))" "A.two | shell $(meet b a) | gpu 30 $((400 * SCALE))"
    PUPPET_GPU_LONGER=1 expect_run 0 -j2 --split process -- build/p
    json_is '[.results[].gpu_memory] | sort' '[1524,31220]'
}

@test "a saturated GPU gets fewer workers, and its times do not mislead the next run" {
    uses_clock
    measured_gpu
    numbered A.c 96 " | gpu 0 $((200 * SCALE))" | program p
    PUPPET_GPU_BUSY=50 expect_run 0 -j16 -- build/p
    says 'of the 16 workers'
    json_is '[.results[] | select(.worker <= 8)] | length > 64' true
    json_is '[.results[] | select(.contention >= 2)] | length > 48' true
    rtest history --export times
    same "$(jq -s '[.[].cases // empty | .[] | split(" ")[1] | tonumber] | add / length < 150 * '"$SCALE" times)" true
    rm -r .rtest
    PUPPET_GPU_BUSY=1 expect_run 0 -j16 -- build/p
    never_says 'of the 16 workers'
    json_is '[.results[].contention // empty]' '[]'
}

@test "a GPU that another job keeps busy costs no workers" {
    measured_gpu
    echo 500 > "$PUPPET_GPU/$$"
    numbered A.c 40 ' | gpu 0 400' | program p
    PUPPET_GPU_BUSY=100 expect_run 0 -j8 -- build/p
    never_says 'of the 8 workers'
}
