# Shared by the tests that imitate a GPU of 80 GiB, which the puppet's `gpu` action takes from.

# hidden_gpu: rtest can see nothing of it.
hidden_gpu() {
    export PUPPET_GPU=$BATS_TEST_TMPDIR/gpu
    mkdir -p "$PUPPET_GPU"
}

# measured_gpu: rtest sees it through NVML and nvidia-smi.
measured_gpu() {
    [ ! -e /sys/class/kfd ] || skip "the real AMD GPU would be measured; run this on a machine without one"
    hidden_gpu
    export LD_LIBRARY_PATH=$ROOT/build/nvml
    tool rocminfo 'exit 1'
    tool nvidia-smi 'echo "0, GPU-0, 9.0, 81920"'
}
