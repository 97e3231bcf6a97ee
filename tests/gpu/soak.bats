#!/usr/bin/env bats
# CUPTI is attached and detached SOAK_CYCLES times (20), each of which takes most of a second.
# shellcheck disable=SC2034  # for job.bash

load ../helpers
load ../cuda/job

@test "PyTorch with threads, graphs and NCCL keeps its results and stamps through many windows" {
    need_gpu
    need_built gpuwrap-merge
    python3 -c 'import h5py, torch' || skip 'needs PyTorch and h5py'
    local cycles=${SOAK_CYCLES:-20}
    WORK=$BATS_TEST_TMPDIR OPTIONS=(--watch)
    JOB_SECONDS=$((60 + cycles)) run_ranks 2 python3 "$BATS_TEST_DIRNAME/soak.py" run "$WORK/traces" "$cycles"
    ((JOB_STATUS == 0))
    "$BUILD/gpuwrap-merge" -o "$WORK/run.h5" "$WORK/traces"
    python3 "$BATS_TEST_DIRNAME/soak.py" check "$WORK/run.h5" "$cycles" | sed 's/^/# /' >&3
    ((PIPESTATUS[0] == 0))
}
