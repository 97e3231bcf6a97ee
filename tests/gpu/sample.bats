# --sample with the real CUPTI and NCCL.

load ../helpers
load ../e2e/planted

@test "a sampled job gives the verdict of a full one, and whole windows" {
    need_gpu
    need_example gpu-job mpich
    need_program nvidia-cuda-mps-control
    as_hosts -n 4 --hosts 1 --mps "${GPUWRAP[@]}" --sample 10% -o run \
        "$BUILD/examples/gpu-job.mpich" --steps 900 --work 1 --delay 1 --fault slow-kernel --rank 2
    report run
    jq -c '.verdict, .job, .warnings, (.ranks[] | [.kernels, .nccl_kernels, .idle_ns])' report.json
    straggler_is 2 kernel
    # Windows of 32, 48 and 72 collectives, with two compute kernels to each.
    holds 'all(.ranks[]; .complete and .nccl_operations == 152 and .nccl_kernels == 152)'
    holds 'all(.ranks[]; .kernels - 3 * 152 | fabs <= 2)'
    holds '.verdict.speedup > 1.3 and .job.steps > 130 and .job.recorded_share < 0.8'
}
