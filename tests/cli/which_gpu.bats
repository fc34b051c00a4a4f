#!/usr/bin/env bats
# Which GPU vram_min, arch and --devices go by, with imitations of the vendors' tools.
# shellcheck disable=SC2016,SC2030,SC2031 # the runs expand their own variables; each test has its own

load helpers

# machine: it has no GPU yet. Of the two runs, `large` needs 64 GiB, and `small` notes its devices.
machine() {
    if [ -e /dev/kfd ] || [ -e /opt/rocm/bin/rocminfo ]; then
        skip "a real AMD GPU would answer; run this in a container without /dev/kfd and /opt/rocm"
    fi
    unset CUDA_DEVICE_ORDER "${!HSA_@}"
    export LD_LIBRARY_PATH=$ROOT/build/nvml
    tool rocminfo "cat '$PWD/agents'"
    tool nvidia-smi "if [ \$1 = -L ]; then cat '$PWD/listing'; else cat '$PWD/table'; fi"
    testset '<run name="small">echo "$ROCR_VISIBLE_DEVICES/$CUDA_VISIBLE_DEVICES" > ran</run>
        <run name="large" vram_min="64">true</run>' "$@"
}

ARCH_RULE='<exclude when="arch=none">A.a</exclude>'

# uuid DIGIT
uuid() {
    local d=$1$1$1$1
    echo "GPU-$d$d-$d-$d-$d-$d$d$d"
}

# nvidia DIGIT NAME CAPABILITY MEMORY: the next card on the bus.
nvidia() {
    local index
    touch table
    index=$(wc -l < table)
    echo "$index, $(uuid "$1"), $3, $4" >> table
    echo "GPU $index: NVIDIA $2 (UUID: $(uuid "$1"))" >> listing
}

# mig PROFILE ID: an instance of the last card.
mig() {
    printf '  MIG %-11s Device  0: (UUID: MIG-%s)\n' "$@" >> listing
}

# amd ARCH GIB [PROPERTIES]: the next agent.
amd() {
    touch agents
    local node=$(($(grep -c ^Agent agents) + 1))
    printf '%s\n' "Agent $node" "  Name:                    $1" '  Uuid:                    GPU-XX' \
        '  Marketing Name:          AMD Radeon' "  Node:                    $node" '  Device Type:             GPU' \
        "  Memory Properties:       ${3-}" '    Pool 1' '      Segment:                 GLOBAL; FLAGS: COARSE GRAINED' \
        "      Size:                    $(($2 * 1024 * 1024))(0x0) KB" >> agents
}

t4_and_h100() {
    nvidia a T4 7.5 15360
    nvidia b 'H100 80GB HBM3' 9.0 81559
}

# large_is STATUS ARCH [OPTION...]
large_is() {
    expect_run 0 -t s "${@:3}"
    results_are small=passed "large=$1"
    json_is .tags.arch "$2"
}

@test "a Ryzen's built-in GPU does not hide an NVIDIA card" {
    machine
    amd gfx1036 2
    nvidia b 'H100 80GB HBM3' 9.0 81559
    large_is passed sm_90
    never_says warning
    CUDA_VISIBLE_DEVICES=0 large_is passed sm_90
    large_is passed sm_90 --devices 0
    ran /0
    HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES='' large_is skipped gfx1036
}

@test "a Ryzen's built-in GPU stands back for an AMD card" {
    machine "$ARCH_RULE"
    amd gfx942 192
    amd gfx1036 2
    large_is passed gfx942
    large_is passed gfx942 --devices auto
    ran 0/
    large_is skipped gfx1036 --devices 1
}

@test "a built-in GPU that comes first skips nothing that the card could run" {
    machine
    amd gfx1030 2 APU
    amd gfx942 192
    large_is passed null
    says 'the built-in GPU comes before the card; name the card in HIP_VISIBLE_DEVICES'
    large_is passed gfx942 --devices auto
    ran 1/
}

@test "a skip by a built-in GPU's memory comes with a warning" {
    machine
    amd gfx1151 1
    large_is skipped gfx1151
    message_has large 'vram_min is 64 GiB, and the GPU has 1 GiB (AMD Radeon, gfx1151, built in)'
    says "may also be able to use the system's memory"
}

@test "with cards of both vendors, a run is skipped only if it fits neither" {
    machine "$ARCH_RULE"
    amd gfx1100 24
    nvidia b 'H100 80GB HBM3' 9.0 81559
    large_is passed gfx1100
    says 'rtest goes by one GPU (AMD Radeon, gfx1100), but tests may get another (NVIDIA H100 80GB HBM3, sm_90): both AMD and NVIDIA'
    says 'are started, since they may get another'
    HIP_VISIBLE_DEVICES='' large_is passed sm_90
    never_says warning
    HIP_VISIBLE_DEVICES=0 CUDA_VISIBLE_DEVICES='' large_is skipped gfx1100
    never_says warning
    sed -i s/81559/32768/ table
    large_is skipped gfx1100
}

@test "numbers follow the order that CUDA's driver tells, and a skip names its GPU" {
    machine
    nvidia a 'A100 80GB PCIe' 8.0 81920
    nvidia b L4 8.9 23034
    nvidia c T4 7.5 15360
    export PUPPET_CUDA_ORDER=acb
    large_is passed null
    CUDA_VISIBLE_DEVICES=1 large_is skipped sm_75
    message_has large 'vram_min is 64 GiB, and the GPU has 15 GiB (NVIDIA T4, sm_75)'
    large_is skipped sm_89 --devices 2
    ran /2
    never_says warning
    CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=1 large_is skipped sm_89
}

@test "where the driver does not tell the order, rtest guesses, says so and skips nothing on a guess" {
    machine
    t4_and_h100
    large_is passed null
    CUDA_VISIBLE_DEVICES=0 large_is passed sm_90
    CUDA_VISIBLE_DEVICES=1 large_is passed sm_75
    says 'set CUDA_DEVICE_ORDER=PCI_BUS_ID'
    CUDA_VISIBLE_DEVICES=GPU-a large_is skipped sm_75
    CUDA_DEVICE_ORDER=PCI_BUS_ID large_is skipped null
    never_says warning
    large_is skipped null --devices auto
}

@test "a UUID in --devices leaves no doubt about the order" {
    machine "$ARCH_RULE"
    t4_and_h100
    mig 1g.10gb 11
    nvidia c H200 9.0 143771
    large_is skipped sm_75 --devices "$(uuid a)"
    never_says warning
    large_is skipped sm_90 --devices MIG-11
    never_says warning
}

@test "beside an AMD card, too, nothing is skipped on a guess of CUDA's order" {
    machine
    amd gfx1100 24
    nvidia a 'A100 80GB PCIe' 8.0 81920
    nvidia b L4 8.9 23034
    large_is passed gfx1100
    says 'may get another (NVIDIA A100 80GB PCIe, sm_80)'
    PUPPET_CUDA_ORDER=ba large_is skipped gfx1100
}

@test "--devices, arch and vram_min mean the same GPU, however it is spelled" {
    machine
    nvidia c L4 8.9 23034
    t4_and_h100
    export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=2,1
    large_is passed sm_90 --devices 2
    ran /2
    large_is skipped sm_75 --devices 1
    ran /1
    large_is passed sm_90 --devices GPU-bb
    ran /2
}

@test "a list ends at its first invalid entry" {
    machine
    t4_and_h100
    export CUDA_DEVICE_ORDER=PCI_BUS_ID
    local list
    for list in 1,7,0 1,-1,0 1,,0 GPU-B,GPU-f,GPU-a; do
        CUDA_VISIBLE_DEVICES=$list large_is passed sm_90 --devices auto
        CUDA_VISIBLE_DEVICES=$list expect_run 2 -t s --devices 0,1
    done
}

@test "an empty variable hides every GPU" {
    machine
    amd gfx1100 24
    large_is skipped gfx1100
    CUDA_VISIBLE_DEVICES='' large_is passed null
    HIP_VISIBLE_DEVICES='' CUDA_VISIBLE_DEVICES=0 large_is passed null
    says 'vram_min skips nothing (no GPU is visible)'
    HIP_VISIBLE_DEVICES='' expect_run 2 -t s --devices auto
    rm agents
    nvidia a T4 7.5 15360
    CUDA_VISIBLE_DEVICES='' large_is passed null
}

@test "a MIG instance has the memory of its profile, and each can have a worker" {
    machine
    nvidia b H200 9.0 '[Insufficient Permissions]'
    mig 1g.18gb 11
    mig 1c.4g.71gb 22
    large_is skipped sm_90
    message_has large 'has 18 GiB (MIG 1g.18gb of NVIDIA H200, sm_90)'
    CUDA_VISIBLE_DEVICES=0 large_is skipped sm_90
    CUDA_VISIBLE_DEVICES=MIG-22 large_is passed sm_90
    never_says warning
    large_is passed sm_90 --devices 1
    ran /MIG-22
    CUDA_VISIBLE_DEVICES=MIG-11,MIG-22 large_is passed sm_90 --devices 1
    ran /MIG-22
}

@test "a GPU of unknown memory keeps its place and its architecture, and skips nothing" {
    machine
    nvidia b H200 9.0 '[Insufficient Permissions]'
    nvidia a T4 7.5 15360
    CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=0 large_is passed sm_90
    says "the GPU's memory is unknown, so vram_min skips nothing (NVIDIA H200, sm_90)"
    rm table listing
    nvidia a 'A100 40GB' 8.0 40960
    CUDA_VISIBLE_DEVICES=MIG-$(uuid a)/1/0 large_is passed sm_80
    says 'memory is unknown'
}

@test "HSA_OVERRIDE_GFX_VERSION decides arch" {
    machine
    amd gfx1031 12
    HSA_OVERRIDE_GFX_VERSION=10.3.0 large_is skipped gfx1030
    HSA_OVERRIDE_GFX_VERSION=10.3.0 HSA_OVERRIDE_GFX_VERSION_1=9.0.10 large_is skipped gfx90a
}

@test "list says which GPU made it leave a run out" {
    machine
    nvidia 1 T4 7.5 15360
    expect_exit 0 rtest list -t s
    says "run 'large' is left out: vram_min is 64 GiB, and the GPU has 15 GiB (NVIDIA T4, sm_75)"
}
