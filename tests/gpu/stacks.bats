#!/usr/bin/env bats
# Call sites through the real driver, CUPTI and NCCL.

load ../helpers
load ../cuda/job
load ../stacks/sites

@test "every NCCL operation and a sample of the launches have their call sites" {
    need_gpu
    need_built tests/cuda/cuda-job
    # shellcheck disable=SC2034  # for cuda/job
    WORK=$BATS_TEST_TMPDIR
    call_sites
}
