# Slow links with the real NCCL, over sockets that a preload slows in one rank.

load ../helpers
load ../cuda/job
load ../cuda/links

setup() {
    need_gpu
    need_built tests/cuda/cuda-job tests/gpu/slow-sockets.so
    need_program nvidia-cuda-mps-control
    need_own_hosts
    # shellcheck disable=SC2034  # for job.bash and links.bash
    WORK=$BATS_TEST_TMPDIR SLOWED_BY=LD_PRELOAD=$BUILD/tests/gpu/slow-sockets.so
    export CUDA_MPS_PIPE_DIRECTORY=$WORK CUDA_MPS_LOG_DIRECTORY=$WORK
    nvidia-cuda-mps-control -d </dev/null >&2 3>&-
}

teardown() {
    [[ ${CUDA_MPS_PIPE_DIRECTORY:-} != "$BATS_TEST_TMPDIR" ]] || echo quit | nvidia-cuda-mps-control
}

@test "a slow link is named, with the gain that a rerun shows" {
    check_slow_link 4 'repeat 20 [ kernel 10000 allreduce 4194304 sync ]' 800 0.1
}

# Sockets on loopback are as quick as the cores that copy. Eight of them at full speed slow each other
# down, as links do not, so the sound ones get a speed of their own here.
@test "so is one of eight that runs at a fifth of the others' speed" {
    ALL_LINKS=750 check_slow_link 8 'repeat 20 [ kernel 10000 allreduce 2097152 sync ]' 150 0.1
}
