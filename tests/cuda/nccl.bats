#!/usr/bin/env bats
# Recording of NCCL, on the stand-ins. STAND_IN_NCCL=24, 26, 27, 28, 30 and 32 speak interfaces 2 to 7.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034  # jq's variables; OPTIONS is for job.bash

load ../helpers
load job
load checks

setup() {
    use_stand_ins
}

@test "collectives, fused groups and messages match, by every interface" {
    local interface=2
    for release in 24 26 27 28 30 32; do
        STAND_IN_NCCL=$release check_collectives
        holds "setting(\"NCCL version\") == \"2.$release.1\"
            and setting(\"NCCL profiler interface\") == \"$((interface++))\""
    done
}

@test "non-blocking communicators launch on other threads, and match all the same" {
    STAND_IN_NCCL=27 check_nonblocking
    check_nonblocking
}

@test "groups within a group keep all their operations, each with its kernel" {
    check_nested_groups
    STAND_IN_NETWORK=1 check_nested_groups
    STAND_IN_NCCL=27 check_nested_groups
}

@test "a group that ran on the copy engines does not take the next group's kernel" {
    STAND_IN_NCCL=30 STAND_IN_BARE=7 STAND_IN_COPY_ENGINE=1 sound_job 2 \
        'connect group allgather 7 group allreduce 1 sync'
    holds 'each_rank(carried | sort_by(.ordinal) | map(.kernel.name == "ncclCopyEngines") == [true, false])'
}

@test "an all-to-all is its messages" {
    check_all_to_all
}

@test "splits with one hash get identities of their own" {
    STAND_IN_NCCL=24 check_splits
    check_splits
}

@test "each replay of a graph gives its operations, on both paths" {
    for setup in 28:0 28:1 27:0 27:1 24:1; do
        STAND_IN_NCCL=${setup%:*} STAND_IN_NETWORK=${setup#*:} check_graph_replays
    done
    check_graph_without_network
    check_child_graph
}

@test "replays match where only one rank's plans need the network" {
    INSIDE=(bash -c 'STAND_IN_NETWORK=$RANK exec "$@"' -)
    STAND_IN_NCCL=27 check_graph_replays
    check_graph_replays
}

@test "the merge pairs eager operations and replays, and gives each its kernel" {
    need_built gpuwrap-merge
    need_python h5py
    STAND_IN_NCCL=27 STAND_IN_NETWORK=1 check_graph_replays
    "$BUILD/gpuwrap-merge" -o "$WORK/run.h5" "$WORK/traces"
    "$PYTHON" -c 'import h5py, sys
operations = h5py.File(sys.argv[1])["operations"]
matches = sorted(operations["match"])
assert matches[0] >= 0 and len(set(matches)) == 26 and matches == sorted(2 * list(set(matches)))
assert min(operations["interval"]) >= 0' "$WORK/run.h5"
}

@test "a graph of which old NCCL tells nothing is owned up to" {
    STAND_IN_NCCL=26 lossy_job 'without telling what they carry' 1 \
        'connect allreduce 1 capture allreduce 2 repeat 2 replay sync'
    holds '(operations | length == 1) and (nccl_kernels | length == 3)'
}

@test "collectives that get only an API event are tied to their kernels" {
    for connect in connect connect-nonblocking; do
        STAND_IN_BARE=7 sound_job 2 "$connect allreduce 1 broadcast 7 1 allreduce 7
            group [ allreduce 7 allreduce 2 ] sync capture allreduce 7 repeat 2 replay sync"
        holds 'matched(2) and (operations | length == 14)'
        holds 'carried | all((.bytes == 28) == (.kernel.name | contains("Symk")))'
    done
}

@test "the copies of a collective on the copy engines carry it, in graphs too" {
    for setup in 30:connect 32:connect-nonblocking; do
        STAND_IN_NCCL=${setup%:*} CONNECT=${setup#*:} STAND_IN_BARE=262144 STAND_IN_COPY_ENGINE=1 \
            check_copy_engines
    done
}

@test "a symmetric kernel arrives when the kernel before it ends" {
    need_built gpuwrap-report
    for early in 60 15000; do
        STAND_IN_NCCL=32 STAND_IN_BARE=7 STAND_IN_EARLY=$early sound_job 2 'connect allreduce 1 sync
            repeat 10 [ kernel 20000 on 1 kernel 20000 allreduce 7 ] sync'
        holds 'matched(2) and (carried | all(.algorithm != null))'
        verdict '[.kind, .ranks] == ["straggler", [1]]'
        json_holds "$WORK/report.json" '.operations[] | select(.bytes == 28).median_transfer_ns == 20000'
    done
}

@test "collectives of which NCCL tells only in their plans are counted there" {
    STAND_IN_NCCL=32 STAND_IN_NO_CALLS=1 sound_job 2 'connect repeat 3 allreduce 5 sync'
    holds 'matched(2) and (carried | length == 6 and all(.kernel != null))'
}

@test "several GPUs in one process are members of one communicator" {
    for setup in 24:0 28:0 28:7; do
        STAND_IN_NCCL=${setup%:*} STAND_IN_BARE=${setup#*:} sound_job 1 'connect-devices 3 repeat 2 group [
            device 0 comm 0 allreduce 7 device 1 comm 1 allreduce 7 device 2 comm 2 allreduce 7 ]
            device 0 sync device 1 sync device 2 sync'
        holds 'matched(3) and (carried | length == 6 and all(.member == .kernel.device))'
    done
}

@test "with NCCL too old for a plugin, its kernels are recorded and a message says what is missing" {
    STAND_IN_NCCL=22 lossy_job 'needs NCCL 2.24 or later' 1 'connect repeat 2 allreduce 1 sync'
    holds 'operations == [] and (nccl_kernels | length == 2)'
}

@test "without CUPTI, operations are still counted" {
    for release in 27 28; do
        STAND_IN_NCCL=$release STAND_IN_FAULT=taken job 1 'connect repeat 2 allreduce 1 group [ send 1 0 recv 1 0 ] sync'
        holds 'operations | map([.kind, .ordinal, .correlation]) | sort
            == [["AllReduce", 0, null], ["AllReduce", 1, null], ["Recv", 0, null], ["Send", 0, null]]'
    done
}

@test "the user's plugin runs too, in the interface that it has" {
    check_chained_plugin 5
    check_chained_plugin 4
    check_chained_plugin 2
    STAND_IN_NCCL=30 check_chained_plugin 5
    STAND_IN_NCCL=26 check_chained_plugin 2
    STAND_IN_NCCL=32 check_chained_plugin 4
    STAND_IN_NCCL=32 check_chained_plugin 7
    grep -q 'tags that add up to 4' "$WORK/stdout"
}

@test "the user's plugin keeps its parents over replays, and is found by NCCL's default name" {
    mkdir "$WORK/lib"
    cp "$BUILD/tests/cuda/plugin-v5.so" "$WORK/lib/libnccl-profiler.so"
    INSIDE=(env "LD_LIBRARY_PATH=$STAND_IN:$WORK/lib")
    STAND_IN_NETWORK=1 sound_job 1 'connect capture allreduce 10 repeat 3 replay sync destroy'
    grep -q 'saw 3 collectives of 30 elements, 0 sends, 0 errors' "$WORK/stdout"
}

@test "a plugin that cannot be run is named" {
    NCCL_PROFILER_PLUGIN=$WORK/missing.so sound_job 1 'connect allreduce 1 sync'
    said 1 'missing.so is not run'
    holds 'matched(1)'
}

@test "a window in collectives covers the same ones on every rank, kernels included" {
    check_collective_window
}

@test "after SIGKILL in a hang, queued operations have rows and finished ones have kernels" {
    check_skipped_collective
}

@test "a hang that ncclCommAbort ends is still a hang" {
    need_built gpuwrap-report
    check_aborted_collective
}

@test "a collective that blocks before its launch shows as an open call" {
    STAND_IN_CONNECTS=1 check_stuck_before_launch
}

@test "a collective behind a stuck kernel was not entered, whatever finished on other streams" {
    need_built gpuwrap-merge gpuwrap-report
    check_stuck_kernel_is_passed
}

@test "a window holds the collectives on the copy engines from its first to its last" {
    local OPTIONS=(--collectives 5-10)
    STAND_IN_NCCL=30 STAND_IN_BARE=7 STAND_IN_COPY_ENGINE=1 sound_job 1 'connect repeat 15 allgather 7 sync'
    holds 'operations | map(.ordinal) | sort == [range(5; 11)]'
}

@test "NCCL finds the plugin also in a program that has dropped LD_PRELOAD" {
    INSIDE=(env "LD_PRELOAD=${ASAN_RUNTIME:-}")
    STAND_IN_NCCL=27 sound_job 2 'connect allreduce 3 sync'
    holds 'matched(2) and (operations | map(.bytes) == [12, 12])'
}

@test "a replay that is stuck before its plan comes has its collectives" {
    STAND_IN_NETWORK=1 killed_job KILL 1 1 'connect capture allreduce 2 kernel 9000000 replay MARK sync'
    holds 'carried | map([.bytes, .round, .kernel]) == [[8, 1, null]]'
}
