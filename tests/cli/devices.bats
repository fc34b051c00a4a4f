#!/usr/bin/env bats
# --devices, with mock GPUs.
# shellcheck disable=SC2016 # the mock tools expand these

load helpers
load case_helpers

need_no_amd_gpu() {
    [ ! -e /dev/kfd ] || skip "real GPUs would be found before the mock ones; run this in a container without /dev/kfd"
}

nvidia() {
    need_no_amd_gpu
    tool rocminfo 'exit 1'
    tool nvidia-smi 'for i in 0 1 2; do echo "$i, GPU-$i$i, 9.0, 81559"; done'
}

amd() {
    need_no_amd_gpu
    tool rocminfo 'printf "Agent %s\n  Name: %s\n  Device Type: %s\n" 1 EPYC CPU 2 gfx90a GPU 3 gfx90a GPU'
}

# gathering COUNT: so many tests, which all wait for each other. Each notes "ROCR/HIP/CUDA".
gathering() {
    local i
    for ((i = 0; i < $1; i++)); do
        shell_test "t$i" "echo \$ROCR_VISIBLE_DEVICES/\$HIP_VISIBLE_DEVICES/\$CUDA_VISIBLE_DEVICES >> seen
            until [ \$(wc -l < seen) -ge $1 ]; do sleep 0.02; done"
    done
}

seen_are() {
    same "$(sort build/seen | xargs)" "$*" "what the tests saw"
    rm build/seen
}

@test "auto gives each NVIDIA GPU a worker, by UUID, and results record it" {
    nvidia
    gathering 3
    expect_run 0 --devices auto -- ctest --test-dir build
    seen_are //GPU-00 //GPU-11 //GPU-22
    json_is '[.results[].device] | sort' '["GPU-00","GPU-11","GPU-22"]'
}

@test "a larger -j spreads evenly over AMD GPUs, in the variable that every runtime obeys" {
    amd
    gathering 4
    expect_run 0 --devices auto -j4 -- ctest --test-dir build
    seen_are 0// 0// 1// 1//
}

@test "a case records the device that it saw" {
    nvidia
    local i
    for i in {1..8}; do
        echo "A.c$i | shell echo A.c$i \$CUDA_VISIBLE_DEVICES >> seen"
    done | program p
    expect_run 0 --devices 0,GPU-22 -- build/p
    same "$(jq -r '.results[] | "\(.name) \(.device)"' out.json | sort)" "$(sort seen)"
}

@test "workers stay inside the inherited list, in the topmost variable" {
    amd
    gathering 2
    HIP_VISIBLE_DEVICES=4,5 expect_run 0 --devices auto -- ctest --test-dir build
    seen_are /4/ /5/
    HIP_VISIBLE_DEVICES='"0,1"' expect_run 0 --devices auto -- ctest --test-dir build
    seen_are /0/ /1/
    ROCR_VISIBLE_DEVICES=2,3 expect_run 0 --devices auto -- ctest --test-dir build
    seen_are 2// 3//
    ROCR_VISIBLE_DEVICES=2,3 CUDA_VISIBLE_DEVICES=1,0 expect_run 0 --devices auto -- ctest --test-dir build
    seen_are 2,3//0 2,3//1
    nvidia
    CUDA_VISIBLE_DEVICES=4,5,6 expect_run 0 --devices 0,2 -- ctest --test-dir build
    seen_are //4 //6
}

@test "a command's own list is the allocation, whichever variable it uses" {
    amd
    gathering 2
    expect_run 0 --devices auto -- env HIP_VISIBLE_DEVICES=1 ctest --test-dir build
    seen_are /1/ /1/
    expect_run 0 --devices auto -- env ROCR_VISIBLE_DEVICES=1 ctest --test-dir build
    seen_are 1// 1//
    ROCR_VISIBLE_DEVICES=2,3 expect_run 0 --devices auto -- env HIP_VISIBLE_DEVICES=1 ctest --test-dir build
    seen_are 2,3/1/ 2,3/1/
}

@test "a device that the job does not have is a usage error" {
    nvidia
    gathering 1
    expect_run 2 --devices 3 -- ctest --test-dir build
    expect_run 2 --devices first -- ctest --test-dir build
    CUDA_VISIBLE_DEVICES=1,2 expect_run 2 --devices 7 -- ctest --test-dir build
    CUDA_VISIBLE_DEVICES='' expect_run 2 --devices auto -- ctest --test-dir build
    tool nvidia-smi 'exit 9'
    expect_run 2 --devices auto -- ctest --test-dir build
    [ ! -e build/seen ]
}

@test 'devices="all" keeps every GPU visible, and runs alone' {
    nvidia
    numbered A.c 2 " | shell echo /\$CUDA_VISIBLE_DEVICES >> seen; $ALONE" | program p
    testset '<run name="r" devices="all" split="process">./p</run>'
    expect_run 0 -t s --devices auto
    seen_are / /
    CUDA_VISIBLE_DEVICES=1,2 expect_run 0 -t s --devices auto -j4
    seen_are /1,2 /1,2
    expect_run 0 -t s --devices 0,2
    seen_are /0,2 /0,2
}

# holders ID...: a spec of these GPUs, and two tests that each note "CUDA's list/their resource".
holders() {
    local name
    jq -n '{version: {major: 1, minor: 0}, local: [{gpus: [{id: $ARGS.positional[]}]}]}' --args "$@" > build/spec.json
    : > build/CTestTestfile.cmake
    for name in a b; do
        shell_test $name 'echo $CUDA_VISIBLE_DEVICES/${CTEST_RESOURCE_GROUP_0_GPUS%,*} >> seen' 'RESOURCE_GROUPS gpus:1'
    done
}

@test "a test that holds a resource sees all the GPUs that the spec's ids count in" {
    nvidia
    mkdir -p build
    local ctest=(-- ctest --test-dir build --resource-spec-file spec.json)
    holders 0 1
    expect_run 0 --devices 1,2 "${ctest[@]}"
    seen_are 1,2/id:0 1,2/id:1
    holders 0 1 2
    expect_run 0 --devices auto "${ctest[@]}"
    seen_are /id:0 /id:1
    expect_run 0 --devices 1,2 "${ctest[@]}"
    seen_are /id:1 /id:2
    CUDA_VISIBLE_DEVICES=2,1,0 expect_run 0 --devices 2 "${ctest[@]}"
    seen_are 2,1,0/id:2 2,1,0/id:2
}
