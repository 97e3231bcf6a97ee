#!/usr/bin/env bats
# --watch on the stand-ins. The first window ends after two seconds.
# shellcheck disable=SC2317  # called by side_by_side

load ../helpers
load job
load watching

setup_file() {
    use_stand_ins
    need_built gpuwrap-report
    side_by_side "${WATCHED_HANGS[@]}" disagreeing slowed_graph on_demand straggler_from_halfway \
        silent_graph_from_halfway
}

@test "between windows, a rank that never issues a collective is named" { outcome absent; }
@test "so is one that stops replaying a graph" { outcome absent_from_graph; }
@test "and one that never sends" { outcome silent_sender; }
@test "and one that disagrees, although the hosts have run ahead" { outcome disagreeing; }
@test "a job whose whole step is a graph gets a window when it slows" { outcome slowed_graph; }
@test "a window that is asked for holds the same collectives on every rank" { outcome on_demand; }
@test "a rank that is late from half-way with its graph is named" { outcome straggler_from_halfway; }
@test "a graph of which NCCL tells nothing is caught too" { outcome silent_graph_from_halfway; }
