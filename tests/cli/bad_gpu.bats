#!/usr/bin/env bats
# The cause `device`, a GPU that stays hung, and a driver that does not answer.
# shellcheck disable=SC2016,SC2154 # the mock tools expand these; uses_clock sets $SCALE

load helpers
load case_helpers

HANG='HW Exception by GPU node-1 (Agent handle: 0x1) reason :GPU Hang'

# gpus [ARCH...]: the machine's GPUs. `kernel [ACTION]` uses one. On a GPU that has
# a file build/bad.NUMBER, it runs the action and fails.
gpus() {
    [ ! -e /dev/kfd ] || skip "real GPUs would be found before the mock ones; run this in a container without /dev/kfd"
    tool rocminfo 'exit 1'
    tool nvidia-smi "i=0; for arch in ${*:-9.0 9.0}; do echo \"\$i, GPU-\$i, \$arch, 81559\"; i=\$((i + 1)); done"
    tool kernel "cd '$PWD/build'"'
        gpu=${CTEST_RESOURCE_GROUP_0_GPUS:-${CUDA_VISIBLE_DEVICES:-0}}
        gpu=${gpu#id:}
        gpu=${gpu%,slots:*}
        [ ! -e "bad.$gpu" ] || { "$@"; exit 1; }'
}

# blamed_only NAME: the summary names that GPU, and it is the cause of every flaky result.
blamed_only() {
    json_is '[.notices[].message | select(test("no more cases")) | split(" ")[1]] | sort | join(" ")' "$1"
    json_is '[.results[] | select(.status == "flaky") | .cause] | unique[]' device
}

blames_no_gpu() {
    never_says 'no more cases'
    json_is '[.results[] | select(.cause == "device")]' '[]'
}

@test "a GPU that fails every case is named, and gets no case of a later run" {
    gpus
    touch build/bad.1
    numbered A.c 12 ' | shell kernel' | program p
    numbered B.c 6 ' | shell echo $CUDA_VISIBLE_DEVICES >> later' | program q
    testset '<run name="p">./p</run><run name="q">./q</run><run name="script">echo $CUDA_VISIBLE_DEVICES >> later; true</run>'
    expect_run 0 -t s --test_dir build --devices 0,1
    blamed_only 1
    says 'GPU 1 is bad'
    says 'failed on GPU 1, which is bad, and passed on another GPU'
    same "$(sort -u build/later)" 0
}

@test "crashes on a bad GPU are excused, also under --fail-fast and with one worker" {
    gpus
    touch build/bad.0
    numbered A.c 6 ' | shell kernel kill -SEGV $PPID' | program p
    for option in --fail-fast -j1 -j4; do
        expect_run 0 --devices 0,1 "$option" -- build/p
        blamed_only 0
    done
}

@test "so is a program that dies before its first case" {
    gpus
    touch build/bad.0
    program real A.a A.b A.c
    tool p "case \"\$*\" in *list_tests*) ;; *) kernel || kill -ABRT \$\$ ;; esac; exec '$PWD/build/real' \"\$@\""
    expect_run 0 --devices 0,1 --framework gtest -- p
    blamed_only 0
}

@test "hangs on a bad GPU are excused" {
    uses_clock
    gpus
    touch build/bad.1
    numbered A.c 8 ' | shell kernel sleep 600' | program p
    expect_run 0 --devices 0,1 --case-timeout "$((400 * SCALE))ms" -- build/p
    blamed_only 1
}

@test "two bad GPUs of three are both found" {
    gpus 9.0 9.0 9.0
    touch build/bad.0 build/bad.1
    numbered A.c 30 ' | shell kernel' | program p
    expect_run 0 --devices 0,1,2 -- build/p
    blamed_only '0 1'
}

@test "a broken case still fails beside a bad GPU" {
    gpus
    touch build/bad.0
    { echo 'A.broken | shell kernel | fail'; numbered A.c 8 ' | shell kernel'; } | program p
    expect_run 1 --devices 0,1 -- build/p
    blamed_only 0
    json_is '.results[] | select(.status == "failed") | .name' A.broken
}

@test "flaky cases, and one that fails on one GPU only, retire no GPU" {
    gpus
    seq 8 | sed 's/.*/A.c& | once flaked.& | fail/' | program p
    expect_run 1 --devices 0,1 -- build/p
    blames_no_gpu

    touch build/bad.0
    program q 'A.flaky | once flaked | fail' 'A.picky | shell kernel' A.a A.b
    expect_run 1 --devices 0,1 -j1 -- build/q
    blames_no_gpu
    results_are A.flaky=failed A.picky=failed A.a=passed A.b=passed
}

@test "nor do several cases that fail on one GPU only, while others pass there" {
    gpus
    touch build/bad.0
    local action jobs
    for action in '' 'kill -SEGV $PPID'; do
        { numbered A.picky 3 " | shell kernel $action" && numbered B.sound 5; } | program p
        for jobs in -j1 -j2; do
            rm -rf .rtest
            expect_run 1 --devices 0,1 "$jobs" -- build/p
            blames_no_gpu
        done
    done
}

@test "nor do two such scripts" {
    gpus
    touch build/bad.0
    shell_test first kernel 'COST 9'
    shell_test second 'kernel && touch passed' 'COST 8'
    shell_test sound 'until [ -e passed ]; do sleep 0.01; done' 'COST 7'
    expect_run 1 --devices 0,1 -- ctest --test-dir build
    blames_no_gpu
}

@test "a GPU of another architecture shows nothing" {
    gpus 9.0 8.0
    touch build/bad.0
    numbered A.c 4 ' | shell kernel' | program p
    CUDA_DEVICE_ORDER=PCI_BUS_ID expect_run 1 --devices 0,1 -j1 -- build/p
    blames_no_gpu
}

@test "a script borrows another test to try its GPU" {
    gpus
    touch build/bad.0
    shell_test first kernel
    shell_test second kernel
    expect_run 0 --devices 0,1 -- ctest --test-dir build
    blamed_only 0
    results_are first=flaky second=passed

    rm -r .rtest build/CTestTestfile.cmake
    shell_test first kernel
    shell_test second true
    expect_run 1 --devices 0,1 -- ctest --test-dir build
    blames_no_gpu
}

@test "a resource spec hands out a bad GPU no more, and what needs it does not run" {
    gpus
    touch build/bad.0
    echo '{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}, {"id": "1"}]}]}' > build/spec.json
    for name in a b c; do shell_test $name kernel 'RESOURCE_GROUPS gpus:1'; done
    shell_test later 'echo $CTEST_RESOURCE_GROUP_0_GPUS > later' 'RESOURCE_GROUPS gpus:1 DEPENDS a'
    shell_test both true 'RESOURCE_GROUPS 2,gpus:1 DEPENDS a'
    for option in -j2 --devices=0,1; do
        expect_run 3 "$option" -- ctest --test-dir build --resource-spec-file spec.json
        blamed_only 0
        same "$(cat build/later)" id:1,slots:1
        json_is '.results[] | select(.status != "passed" and .status != "flaky") | "\(.name) \(.status)"' 'both not_run'
    done
}

@test "a run that needs all GPUs does not run without one" {
    gpus
    touch build/bad.0
    numbered A.c 4 ' | shell kernel' | program p
    testset '<run name="p">./p</run><run name="all" devices="all">./p</run>'
    expect_run 3 -t s --test_dir build --devices 0,1
    message_has all 'it needs all GPUs, and GPU 0 is bad'
}

@test "a GPU that stays hung stops the job" {
    uses_clock
    gpus
    { echo 'A.first | shell kernel sleep 600'
      echo "A.wedges | shell touch '$PWD/build/bad.0' | print $HANG | abort"
      numbered A.c 4 ' | shell kernel sleep 600'; } | program p
    testset '<run name="p">./p</run><run name="later">true</run>'
    expect_run 1 -t s --test_dir build --case-timeout "$((400 * SCALE))ms"
    counts_are crashed=1 not_run=4 passed=1 timeout=1
    says 'the GPU has not recovered from a hang'
    message_has later 'no working GPU is left'
}

@test "so it does behind real ctest, after three timeouts" {
    uses_clock
    shell_test wedges "echo '$HANG'; exit 1"
    for name in a b c d e; do shell_test $name 'exec sleep 600' "TIMEOUT $((3 * SCALE))e-1"; done
    expect_run 1 -- ctest --test-dir build
    says 'no working GPU is left'
    json_is '.results[] | select(.name == "e") | .status' not_run
}

@test "a GPU that recovers from its hangs stays in use" {
    uses_clock
    program p A.first "A.a | print $HANG | abort" "A.b | print $HANG | abort" 'A.c | hang' A.d 'A.e | hang' 'A.f | hang' A.last
    expect_run 1 --case-timeout "$((300 * SCALE))ms" -- build/p
    counts_are crashed=2 passed=3 timeout=3
    blames_no_gpu
}

@test "a case that hangs each GPU it gets fails, and costs only two" {
    gpus 9.0 9.0 9.0
    { numbered A.a 3 ' | shell kernel'
      echo "A.wedges | shell touch '$PWD'/build/bad.\$CUDA_VISIBLE_DEVICES | print $HANG | abort"
      numbered A.b 3 ' | shell kernel'; } | program p
    expect_run 1 --devices 0,1,2 -j1 -- build/p
    json_is '.results[] | select(.status != "passed" and .status != "flaky") | .name' A.wedges
    same "$(find build -name 'bad.*' | wc -l)" 2
}

@test "a driver that does not answer is asked once, and named" {
    gpus
    tool nvidia-smi 'echo asked >> asked; exec sleep 600'
    testset '<run name="big" vram_min="8">true</run>'
    expect_run 0 -t s --test_dir build
    says 'nvidia-smi did not answer within 5 s'
    never_says 'no GPU'
    results_are big=passed
    same "$(cat asked)" asked
}

@test "a skip that only a bad GPU gave leaves the job incomplete" {
    gpus
    touch build/bad.0
    ctest_file 'add_test(needs_gpu sh -c "kernel || exit 77")' 'set_tests_properties(needs_gpu PROPERTIES SKIP_RETURN_CODE 77 COST 9)'
    numbered A.c 4 ' | shell kernel' | ctest_program p
    ctest_file 'set_tests_properties(p PROPERTIES DEPENDS needs_gpu)'
    expect_run 3 --devices 0,1 -j1 -- ctest --test-dir build
    says '1 test skipped on a bad GPU for a reason that no other GPU gave, such as needs_gpu'
    echo 'B.Off | skip too old' | program q
    numbered A.c 4 ' | shell kernel' | program p
    testset '<run name="before">./q</run><run name="p">./p</run><run name="after">./q</run>'
    expect_run 0 -t s --test_dir build --devices 0,1 -j1 --allow-empty
    blamed_only 0
}

@test "a flaky first case does not keep a bad GPU in use" {
    gpus
    touch build/bad.0
    { echo 'A.Flaky | once mark | fail race' && numbered A.c 8 ' | shell kernel'; } | program p
    expect_run 0 --devices 0,1 -j1 -- build/p
    blamed_only 0
}
