# Recordings from a real GPU, merged and judged again.

load ../helpers
load ../e2e/planted

@test "the demo's recording: two hosts 1,000 s apart, and a slow kernel on rank 5" {
    "$BUILD/gpuwrap-merge" -o run.h5 "$SOURCE/examples/recording"
    report run.h5
    holds '[.ranks[] | select(.complete and .kernels == 63 and .nccl_kernels == 21) | .rank] == [range(8)]'
    hosts_are_aligned 4 1e6
    straggler_is 5 kernel
}

@test "predicted speedups agree with the reruns, and every verdict is right" {
    need_program python3
    BUILD=$BUILD "$SOURCE/bench/predictions" "$SOURCE/tests/data/predictions"
}
