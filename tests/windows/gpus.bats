#!/usr/bin/env bats
# GPUs and TheRock's jobs on Windows, with imitations of the vendors' tools and libraries.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

load ../cli/helpers
load ../cli/case_helpers

SYSTEM32=$WINEPREFIX/drive_c/windows/system32

# The tests share Wine's system directory.
setup_file() {
    export BATS_NO_PARALLELIZE_WITHIN_FILE=true
    teardown # after a run that was killed
}

teardown() {
    rm -f "$SYSTEM32/nvcuda.dll"
}

install_library() {
    cp --remove-destination "${PUPPET%/*}/$1" "$SYSTEM32/"
}

# batch FILE LINE...
batch() {
    mkdir -p "${1%/*}"
    printf '%s\r\n' '@echo off' "${@:2}" > "$1"
}

# device NUMBER ARCH GIB: hipInfo's lines for it.
device() {
    printf '%-34s%s\r\n' 'device#' "$1" Name: 'AMD Radeon' totalGlobalMem: "$3 GB" isIntegrated: 0 \
        gcnArchName: "$2" peers: '' non-peers: 'device#0 device#1' memInfo.total: "$3 GB"
}

# hip_info FOLDER: it prints FOLDER/gpus, followed by the value of HIP_VISIBLE_DEVICES.
hip_info() {
    batch "$1/hipInfo.bat" 'type "%~dp0gpus%HIP_VISIBLE_DEVICES%"'
    { device 0 gfx1100 23.98 && device 1 gfx90a:sramecc+:xnack- 63.98; } > "$1/gpus"
    device 0 gfx90a:sramecc+:xnack- 63.98 > "$1/gpus1"
}

# Of the two runs, `large` needs 64 GiB, and the other prints its variables.
two_runs() {
    unset CUDA_DEVICE_ORDER HIP_PATH ROCM_PATH
    program p 'A.a | variable HIP_VISIBLE_DEVICES | variable CUDA_VISIBLE_DEVICES | variable ROCR_VISIBLE_DEVICES'
    program q B.large
    testset '<run name="small">p</run> <run name="large" vram_min="64">q</run>' '<exclude when="arch=none">A.a</exclude>'
}

# large_is STATUS ARCH [OPTION...]
large_is() {
    expect_run 0 -v -t s "${@:3}"
    json_is '[.results[] | select(.name != "A.a") | .status] | join(" ")' "$1"
    json_is .tags.arch "$2"
}

@test "vram_min, arch and --devices go by hipInfo, which has obeyed HIP's variable already" {
    two_runs
    hip_info "$TOOLS"
    ROCR_VISIBLE_DEVICES=1 large_is passed gfx90a --devices 1
    says HIP_VISIBLE_DEVICES=1
    large_is skipped gfx1100 --devices 0
    says HIP_VISIBLE_DEVICES=0
    says 'the GPU has 24 GiB (AMD Radeon, gfx1100)'
    never_says ROCR_VISIBLE_DEVICES=
    HIP_VISIBLE_DEVICES=1 large_is passed gfx90a --devices 0
    says HIP_VISIBLE_DEVICES=1
}

@test "hipInfo is sought in the folders of TheRock, HIP and ROCm" {
    two_runs
    expect_exit 2 rtest -t s --devices auto
    says 'no GPU was found through hipInfo or nvidia-smi'
    hip_info 'ROCm 7/bin'
    local folder="$DRIVE${PWD//\//\\}\\ROCm 7\\"
    HIP_PATH=$folder large_is passed gfx90a --devices 1
    HIP_PATH=none ROCM_PATH=$folder large_is passed gfx90a --devices 1
    hip_info "$TOOLS"
    device 0 gfx1201 15.92 > "$TOOLS/gpus"
    THEROCK_BIN_DIR='./ROCm 7\bin' large_is passed gfx90a --devices 1
}

@test "a hipInfo that hangs is ended, and not taken for a machine without GPUs" {
    two_runs
    program ../../tools/hipInfo 'A.a | hang'
    expect_exit 2 rtest -t s --devices auto
    says 'hipInfo did not answer within 5 s'
}

@test "CUDA's order comes from the nvcuda.dll in the system directory, and from no other" {
    two_runs
    local uuid=GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx
    batch "$TOOLS/nvidia-smi.bat" "echo 0, ${uuid//x/a}, 9.0, 81559" "echo 1, ${uuid//x/b}, 7.5, 15360"
    export PUPPET_CUDA_ORDER=ba CUDA_VISIBLE_DEVICES=0
    cp "${PUPPET%/*}/nvcuda.dll" .
    cp nvcuda.dll "$TOOLS"
    large_is passed sm_90
    says "CUDA's driver did not tell"
    install_library nvcuda.dll
    large_is skipped sm_75
    says CUDA_VISIBLE_DEVICES=0
    never_says warning
}

@test "each process gets its own GPU memory from the counter, which is not asked without a driver" {
    install_library pdh.dll
    export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;pdh=n"
    program p A.a
    expect_run 0 -j2 -- build/p
    [ ! -e asked ]

    install_library nvcuda.dll
    program holds-300 'A.one | touch one | await began-300 | await seen-300' 'A.two | await one | touch began-300 | await seen-300'
    expect_run 0 -j2 --split process -- build/holds-300
    json_is '[.results[].gpu_memory]' '[600,600]'

    program p 'A.a | await stuck'
    PUPPET_PDH_HANGS=1 expect_run 0 -j2 -- build/p
}

# A tree as TheRock installs it: the programs are in bin, and the tests name them from bin/rocprim.
# CMake has applied exclude_windows and the _windows blocks, so only filters and labels are left.
therock_tree() {
    need_ctest
    program bin/test_scan 'Scan.a | variable ROCM_PATH | variable PATH | variable CTEST_RESOURCE_GROUP_0_GPUS' \
        Scan.b Scan.c 'Scan.NotOnWindows | fail' 'Scan.NotOnNavi | fail'
    batch build/bin/rocprim/generate_resource_spec.bat \
        'echo {"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "3"}]}]} > %1'
    cat > build/bin/rocprim/CTestTestfile.cmake << 'END'
add_test(test_scan_quick_suite "../test_scan.exe" --gtest_filter=Scan.*-*NotOnWindows)
set_tests_properties(test_scan_quick_suite PROPERTIES LABELS quick TIMEOUT 300 RESOURCE_GROUPS "1,gpus:1")
add_test(test_scan_quick_gfx110X_suite "../test_scan.exe" --gtest_filter=Scan.*-*NotOnWindows:*NotOnNavi)
set_tests_properties(test_scan_quick_gfx110X_suite PROPERTIES LABELS "quick;ex_gpu_gfx110X" TIMEOUT 300 RESOURCE_GROUPS "1,gpus:1")
END
    export THEROCK_BIN_DIR=./build/bin TEST_COMPONENT=rocprim TEST_TYPE=quick AMDGPU_FAMILIES=gfx110X-all
}

@test "ctest: a job of TheRock gets its variant, its resource spec, and ROCm's bin on PATH" {
    therock_tree
    hip_info build/bin
    device 0 gfx1101 15.98 > build/bin/gpus
    AMDGPU_FAMILIES='' THEROCK_BIN_DIR="$DRIVE${PWD//\//\\}/build\\bin\\" expect_run 0 --category auto -v
    results_are Scan.a=passed Scan.b=passed Scan.c=passed
    json_is '.tags | "\(.os) \(.arch) \(.component)"' 'windows gfx1101 rocprim'
    says "ROCM_PATH=$DRIVE$PWD/build"
    says "=$DRIVE$PWD/build/bin;"
    says CTEST_RESOURCE_GROUP_0_GPUS=id:3,slots:1
}

@test "ctest: the shards of a job of TheRock run each case once" {
    therock_tree
    SHARD_INDEX=1 TOTAL_SHARDS=2 expect_exit 0 rtest --category auto --results 1.jsonl
    WINEPATH=C:/other SHARD_INDEX=2 TOTAL_SHARDS=2 expect_exit 0 rtest --category auto --results 2.jsonl
    expect_exit 0 rtest report 1.jsonl 2.jsonl --json out.json
    counts_are passed=3
    same "$(attempt_count)" 3
}
