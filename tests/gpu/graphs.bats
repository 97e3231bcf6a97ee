#!/usr/bin/env bats
# The sampling of graphs' nodes, with the real CUPTI.
# shellcheck disable=SC2034  # for job.bash

load ../helpers
load ../cuda/job
load ../cuda/graphs

setup() {
    need_gpu
    need_built gpuwrap-report tests/cuda/cuda-job
    WORK=$BATS_TEST_TMPDIR
}

@test "a graph of small kernels is sampled, and its counts stay exact" { counts_stay_exact; }
@test "a graph that is updated is traced anew" { changed_graph; }
@test "kernels beside a sampled graph keep their own times" { other_kernels_keep_their_times 200 80; }
