#!/usr/bin/env bats
# --watch with the real CUPTI and NCCL.
# shellcheck disable=SC2317  # called by side_by_side

load ../helpers
load ../cuda/job
load ../cuda/watching

setup_file() {
    need_gpu
    need_built gpuwrap-report tests/cuda/cuda-job
    side_by_side "${WATCHED_HANGS[@]}"
}

@test "between windows, a rank that never issues a collective is named" { outcome absent; }
@test "so is one that stops replaying a graph" { outcome absent_from_graph; }
@test "and one that never sends" { outcome silent_sender; }

@test "a window that is asked for holds the same collectives on every rank" {
    WORK=$BATS_TEST_TMPDIR on_demand
}

@test "a job whose whole step is a graph gets a window when it slows" {
    WORK=$BATS_TEST_TMPDIR slowed_graph
}

@test "a rank that is late from half-way with its graph is named" {
    WORK=$BATS_TEST_TMPDIR straggler_from_halfway
}

@test "a graph of which NCCL tells nothing is caught too" {
    WORK=$BATS_TEST_TMPDIR silent_graph_from_halfway
}
