#!/usr/bin/env bats
# Real CUPTI and NCCL. Most checks are those that the stand-ins pass in tests/cuda.
# OLD_CUPTI names a libcupti of CUDA 12, and NCCL_TESTS the build folder of nccl-tests (with MPICH).
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2317  # jq's variables; called by side_by_side

load ../helpers
load ../cuda/job
load ../cuda/checks

clock_steps() {
    find_faketime || leave_out "libfaketime is not installed"
    check_clock_steps
}

old_cupti() {
    [[ -n ${OLD_CUPTI:-} ]] || leave_out "OLD_CUPTI is not set"
    export GPUWRAP_CUPTI=$OLD_CUPTI
    check_exact_counts
    holds 'setting("CUPTI API version") | tonumber < 130000'
    check_graph_without_network
}

# NCCL speaks an old interface to a library that exports no newer one.
by_interface() {
    local INSIDE=(env "NCCL_PROFILER_PLUGIN=$BUILD/tests/cuda/plugin-v$1.so" PLUGIN_IS_GPUWRAP=1)
    "$2"
    holds "setting(\"NCCL profiler interface\") == \"$1\""
}

interface_2() {
    by_interface 2 check_collectives
}

interface_4() {
    by_interface 4 check_graph_replays
}

blocking_launches() {
    CUDA_LAUNCH_BLOCKING=1 check_collectives
}

older_plugin() {
    check_chained_plugin 2
}

setup_file() {
    need_gpu
    need_built tests/cuda/cuda-job
    JOB_SECONDS=90 side_by_side check_exact_counts check_collectives check_nonblocking check_splits \
        check_graph_replays check_graph_without_network check_profiler_window check_ranges \
        clock_steps check_other_profiler check_chained_plugin older_plugin old_cupti interface_2 \
        interface_4 check_all_to_all blocking_launches check_collective_window check_child_graph \
        check_counts_over_pause check_capture_in_pause check_nested_groups check_open_ranges \
        check_dependencies check_graph_edges
}

setup() {
    WORK=$BATS_TEST_TMPDIR
}

@test "exact counts" { outcome check_exact_counts; }
@test "collectives, fused groups and messages" { outcome check_collectives; }
@test "non-blocking communicators" { outcome check_nonblocking; }
@test "CUDA_LAUNCH_BLOCKING, under which plans come before launches" { outcome blocking_launches; }
@test "groups within a group" { outcome check_nested_groups; }
@test "an all-to-all" { outcome check_all_to_all; }
@test "repeated splits" { outcome check_splits; }
@test "N replays give N collectives, over the network" { outcome check_graph_replays; }
@test "replays and an update, without the network" { outcome check_graph_without_network; }
@test "a collective in a child graph" { outcome check_child_graph; }
@test "waits for events, streams and the GPU" { outcome check_dependencies; }
@test "the edges of graphs" { outcome check_graph_edges; }
@test "a window by cudaProfilerStart and Stop" { outcome check_profiler_window; }
@test "a window in collectives" { outcome check_collective_window; }
@test "operations keep their count over a pause of --sample" { outcome check_counts_over_pause; }
@test "a graph captured in a pause of --sample" { outcome check_capture_in_pause; }
@test "NVTX ranges" { outcome check_ranges; }
@test "NVTX ranges that are open at the end" { outcome check_open_ranges; }
@test "steps of the wall clock" { outcome clock_steps; }
@test "a second profiler" { outcome check_other_profiler; }
@test "the user's NCCL plugin" { outcome check_chained_plugin; }
@test "the user's NCCL plugin, of an older interface" { outcome older_plugin; }
@test "the CUPTI of CUDA 12" { outcome old_cupti; }
@test "NCCL's interface 2" { outcome interface_2; }
@test "graphs by NCCL's interface 4" { outcome interface_4; }

@test "a million kernels from a graph, at full speed, are all recorded" {
    run_ranks 1 "$BUILD/tests/cuda/cuda-job" 'capture repeat 500 kernel 0 repeat 2000 replay sync'
    (($(count_rows kernels) == 1000000))
}

# Its table has the size first and the out-of-place bus bandwidth eighth. For two ranks, an
# all-reduce's bus bandwidth is its bytes over its time.
@test "nccl-tests: the same sizes, and bus bandwidth within 10% at large ones" {
    [[ -x ${NCCL_TESTS:-}/all_reduce_perf ]] || skip "NCCL_TESTS does not hold all_reduce_perf"
    need_mpi mpich
    local hosts=("$SOURCE/examples/run-as-hosts" -n 2 --hosts 1 --mps)
    local perf=(env NCCL_TESTS_DEVICE=0 "$NCCL_TESTS/all_reduce_perf" -b 1K -e 64M -f 2 -n 10 -w 2 -c 0)
    "${hosts[@]}" "${GPUWRAP[@]}" --no-merge -o "$WORK/traces" "${perf[@]}" >"$WORK/stdout" 3>&-
    read_rows
    awk '$1 ~ /^[0-9]+$/ { print "{\"bytes\":" $1 ",\"busbw\":" $8 "}" }' "$WORK/stdout" >"$WORK/table"
    cat "$WORK/stdout"
    holds 'matched(2) and losses == [] and (operations | map(.bytes) | unique) == ($table | map(.bytes))' \
        --slurpfile table "$WORK/table"
    local ours
    ours=$(ask 'carried | map(select(.bytes == 67108864 and .rank == 0)) | sort_by(.ordinal) | .[-20:]
        | 67108864 * length / (map(.kernel.end - .kernel.start) | add)')
    echo "# bus bandwidth at 64 MiB: $ours GB/s from the trace; $(tail -n 1 "$WORK/table")" >&3
    jq -e -s --argjson ours "$ours" 'last | $ours / .busbw | . > 0.9 and . < 1.1' "$WORK/table"
}
