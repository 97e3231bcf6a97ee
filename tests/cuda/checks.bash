# What must hold both on a real GPU (tests/gpu) and on the stand-ins (tests/cuda). That the same
# checks pass on both is what keeps the stand-ins honest. Needs job.bash.
# Rows come from several threads, so their order in a trace means nothing.
# shellcheck disable=SC2016,SC2034  # jq expands its own variables; job.bash reads OPTIONS and INSIDE

check_exact_counts() {
    sound_job 1 'repeat 200 kernel 20 repeat 3 copy 4096 repeat 2 memset 512 sync fork
        thread [ stream 1 repeat 50 kernel 20 sync ] thread [ stream 2 repeat 50 kernel 20 sync ]
        join kernel 20 reset repeat 4 kernel 20 sync'
    holds 'kernels | length == 305 and all(.name == "spin" and .grid_x == 2 and .block_x == 32
        and .registers > 0 and .device == 0 and .graph_node == null and .end - .start > 18000)'
    holds 'rows("copies") | map([.name, .kind, .bytes]) | sort ==
        [range(3) | ["Memcpy HtoD (Pageable -> Device)", "memcpy", 4096]]
        + [range(2) | ["Memset (Device)", "memset", 512]]'
    holds launched
    holds 'calls | map(select(.name == "cuLaunchKernel" and .kind == "launch"))
        | group_by(.thread) | map(length) | sort == [50, 50, 205]'
    holds '(calls | map(select(.name | endswith("StreamSynchronize")))) as $waits
        | ($waits | length == 4 and all(.kind == "sync"))
          and (kernels | map(.end) | max) < ($waits | map(.end) | max) + 100000'
    holds 'rows("devices") | length == 1 and (.[0].uuid | test("^GPU-[-0-9a-f]{36}$"))'
    holds 'setting("CUDA driver version") != null and setting("CUPTI API version") != null'
}

# The same ordinals, by any interface and on any thread. Sizes are the caller's.
check_collectives() {
    sound_job 2 "${CONNECT:-connect}" 'repeat 3 [ kernel 50 allreduce 256 ] allreduce-bytes 100
        allgather 10 broadcast 222 1 group [ allreduce 64 broadcast 32 0 ]
        repeat 2 group [ send 5 next recv 5 previous ] sync'
    holds 'matched(2)'
    holds 'each_rank(operations | map(select(.kind | IN("Send", "Recv") | not)) | sort_by(.ordinal)
        | map(.ordinal) == [range(8)] and (.[:6] | map([.kind, .bytes, .peer])) ==
            [range(3) | ["AllReduce", 1024, null]]
            + [["AllReduce", 100, null], ["AllGather", 40, null], ["Broadcast", 888, 1]]
        and .[6].correlation == .[7].correlation and .[0].datatype == "ncclFloat32"
        and all(.algorithm != null and .protocol != null and .stream != null))'
    holds 'each_rank(.[0].rank as $rank | operations | map(select(.kind == "Send"))
        | map([.ordinal, .peer, .bytes]) | sort == [[0, 1 - $rank, 20], [1, 1 - $rank, 20]])'
    holds 'each_rank(nccl_kernels | length == 9)'
    holds 'rows("members") | (map(.identity) | unique | length == 1) and all(.member == .rank)'
}

check_nonblocking() {
    CONNECT=connect-nonblocking check_collectives
}

# NCCL tells of one outer group as several. The pause is longer than a plan is waited for.
check_nested_groups() {
    local swap='group [ send 5 next recv 5 previous ]' connect
    for connect in connect connect-nonblocking; do
        sound_job 2 "$connect repeat 10 group repeat 4 group allreduce 64
            group [ repeat 3 group allgather 1 sleep 400 group repeat 3 group allreduce 1 ]
            group [ allreduce 2 repeat 3 $swap ] sync"
        holds 'matched(2) and each_rank(carried | all(.kernel != null)
            and (group_by(.correlation) | map(length)) == [range(10) | 4] + [6, 7])'
    done
    sound_job 2 "connect allreduce 1 $swap sync
        capture group [ repeat 5 group allreduce 64 repeat 3 $swap ] repeat 3 replay sync"
    holds 'matched(2) and each_rank(operations | map(select(.round != null)) | group_by(.round)
        | map(length) == [11, 11, 11])'
}

# NCCL makes it of messages, one to itself among them, which share their series with plain ones.
check_all_to_all() {
    sound_job 3 'connect alltoall 6 group [ send 5 next recv 5 previous ] allreduce 1 sync'
    holds 'matched(3)'
    holds 'each_rank(operations | map([.kind, .bytes, .ordinal]) | sort == [["AllReduce", 4, 0]]
        + (["Recv", "Send"] | map([., 20, 1], [., 24, 0], [., 24, 0], [., 24, 0])))'
}

check_splits() {
    sound_job 2 'connect split 1 allreduce 1 split -1 allreduce 2 split 1 allreduce 3
        comm 0 allreduce 4 sync'
    holds 'matched(2)'
    holds 'operations | all(.ordinal == 0) and (map(.communicator) | unique | length == 4)'
    holds 'operations | map(select(.bytes == 8)) | all(.member == 1 - .rank)'
}

# Two communicators in one graph, with eager collectives between the replays.
check_graph_replays() {
    sound_job 2 'connect allreduce 1 group [ send 5 next recv 5 previous ] connect allreduce 1 sync
        capture [ kernel 20 comm 0 allreduce 100 comm 1 allreduce 200 comm 0
            group [ send 7 next recv 7 previous ] ]
        repeat 3 replay allreduce 300 repeat 2 replay allreduce 400 sync'
    holds 'matched(2) and launched'
    holds 'each_rank(operations | map(select(.round != null)) | group_by(.bytes, .kind)
        | map([.[0].bytes, (map(.round) | sort), (map(.ordinal) | unique | length)])
          == ([28, 28, 400, 800] | map([., [range(1; 6)], 1])))'
    holds 'each_rank(operations | map(select(.round == null)) | length == 6)'
    holds 'each_rank(kernels | map(select(.name == "spin")) | length == 5)'
    holds 'carried | map(select(.round != null)) | group_by(.rank, .round)
        | all(sort_by(.kernel.start) | map(.bytes) == [400, 800, 28, 28])'
}

check_child_graph() {
    sound_job 2 'connect allreduce 1 sync capture-as-child [ kernel 20 allreduce 2 ] repeat 3 replay sync'
    holds 'matched(2) and each_rank(operations | map(.round) | sort == [null, 1, 2, 3])'
}

# A message to oneself needs no network, so NCCL tells of it at its capture, as over NVLink.
check_graph_without_network() {
    sound_job 1 'connect-alone group [ send 9 0 recv 9 0 ] sync
        capture group [ send 9 0 recv 9 0 ] repeat 4 replay
        update group [ send 3 0 recv 3 0 ] repeat 2 replay sync'
    holds 'matched(1)'
    holds 'operations | map(select(.kind == "Send") | [.bytes, .round]) | sort
        == [[12, 1], [12, 2], [36, null], [36, 1], [36, 2], [36, 3], [36, 4]]'
}

check_profiler_window() {
    local OPTIONS=(--profile-from-start off)
    sound_job 2 'connect repeat 2 allreduce 1 sync capture allreduce 2 repeat 3 replay kernel 20
        profiler-start kernel 20 allreduce 3 repeat 2 replay profiler-stop
        kernel 20 allreduce 4 replay sync'
    holds 'matched(2) and launched'
    holds 'each_rank(operations | map([.bytes, .ordinal, .round]) | sort
        == [[8, 2, 4], [8, 2, 5], [12, 3, null]])'
    holds 'each_rank(kernels | length == 4)'
}

check_collective_window() {
    local OPTIONS=(--collectives 3-5)
    sound_job 2 'connect repeat 9 allreduce 1 sync'
    holds 'matched(2) and each_rank(operations | map(.ordinal) | sort == [3, 4, 5])'
    sound_job 2 'connect capture allreduce 1 repeat 9 replay sync'
    holds 'matched(2) and each_rank(operations | map(.round) | sort == [4, 5, 6])'
}

check_ranges() {
    sound_job 1 'push early init range-start across push-in NCCL hidden pop-in push-in own inner
        push-wide kernel 20 pop-in pop thread range-end join pop pop sync'
    holds 'rows("ranges") | sort_by(.start) | map([.name, .domain])
        == [["early", null], ["across", null], ["inner", "own"], ["wïde ☃ 😀", null]]'
    holds '(calls | map(select(.kind == "launch")) | first) as $launch | rows("ranges")
        | all(.thread == $launch.thread and .start < $launch.start and .end > $launch.end)'
}

check_open_ranges() {
    local ending
    for ending in '' 'signal 15 sleep 3000'; do
        job 1 "init push outer range-start started thread push left join push inner kernel 20 sync $ending"
        holds 'rows("ranges") | sort_by(.start) | map(.name) == ["outer", "started", "left", "inner"]'
        holds '(kernels[0].end) as $last | rows("ranges") | all(.name == "left" or .end > $last)'
    done
}

# Each kernel must lie between its launch and the end of the wait for it.
check_clock_steps() {
    echo +0 >"$WORK/clock"
    local INSIDE=(bash -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"' "$FAKETIME_LIBRARY" env
        "FAKETIME_TIMESTAMP_FILE=$WORK/clock" FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1
        FAKETIME_FORCE_MONOTONIC_FIX=0 NO_FAKE_STAT=1)
    local steps='repeat 3 [ kernel 1000 sync sleep 50 ]'
    sound_job 1 "$steps write $WORK/clock +100 $steps sleep 300 write $WORK/clock -100 $steps sleep 300"
    holds 'rows("heartbeats") | map((.wall - .time) / 1e9) | max - min > 150'
    holds '(calls | map(select(.kind == "sync")) | .[-9:]) as $waits | launched and
        (kernels | sort_by(.start) | length == 9 and (to_entries | all(.value.end < $waits[.key].end + 100000
            and .value.end - .value.start > 990000)))'
}

check_other_profiler() {
    lossy_job "own profiler took over" 2 'connect kernel 20 allreduce 1 sync subscribe subscribe
        push later kernel 20 repeat 3 allreduce 1 sync pop'
    [[ $(grep -o 'subscribing gave .*' "$WORK/stdout" | sort | paste -s -d ,) =~ ^(s[^,]*\ 0,){2}(s[^,]*\ 39,?){2}$ ]]
    holds 'each_rank((kernels | length == 2) and (operations | map(.ordinal) == [range(4)]))'
    holds 'each_rank(rows("windows")[0].open == 2 and rows("ranges")[0].name == "later")'

    job 1 'repeat 2 kernel 20 sync take-buffers repeat 3 kernel 20 sync'
    ((JOB_STATUS == 0))
    said 1 "own profiler took over"
    holds '(kernels | length == 2) and (losses | map(.count) == [null])'
}

# NCCL turns a broadcast's 10 floats into 40 bytes.
# Rank 1 is late for each. The program's own copy keeps its row.
check_copy_engines() {
    sound_job 2 "${CONNECT:-connect} ${WINDOW:-}" 'repeat 8 [ kernel 200 on 1 kernel 20000
        allgather 262144 ] copy 4096 sync capture allgather 262144 repeat 3 replay sync'
    holds 'matched(2) and (carried | length == 22
        and all(.algorithm == "CE" and .kernel.name == "ncclCopyEngines"))'
    holds 'rows("copies") | map(.bytes) | any(. == 4096) and all(. != 1048576)'
    holds 'carried | map(select(.rank == 0 and .round == null).kernel | .end - .start) | sort[4] > 15e6'
}

check_chained_plugin() {
    NCCL_PROFILER_PLUGIN=$BUILD/tests/cuda/plugin-v${1:-5}.so sound_job 2 'connect
        repeat 3 allreduce 100 broadcast 10 0 group [ send 5 next recv 5 previous ] sync destroy'
    holds 'matched(2) and (operations | length == 12)'
    (($(grep -c 'saw 4 collectives of 340 elements, 1 sends, 0 errors' "$WORK/stdout") == 2))
}

# The stuck kernel shares a buffer with 40 that finished before it.
check_kill_behind_long_kernel() {
    killed_job KILL 1.2 1 'repeat 300 kernel 20 sync repeat 40 kernel 20 kernel 8000000 kernel 20
        MARK sync'
    holds 'kernels | length == 340'
    holds 'calls | map(select(.kind == "launch")) | length == 342'
    holds 'rows("open_calls") | last | .name == "cuStreamSynchronize"'
}

check_kill_beside_long_kernel() {
    killed_job KILL 1.2 1 'kernel 20 sync kernel 8000000 stream 1 repeat 1500 kernel 20 sync MARK stream 0 sync'
    holds 'kernels | length >= 1 + 1500 - 200 and (map(.correlation) | unique | length) == length'
}

check_long_kernel_keeps_its_record() {
    sound_job 1 'repeat 5 kernel 20 kernel 900000 stream 1 repeat 5 kernel 20 sync stream 0 sync'
    holds 'kernels | length == 11 and (map(.correlation) | unique | length == 11)
        and any(.end - .start > 890000000)'
}

# Kernels on another stream finish after the stuck one was launched.
check_endings_lose_nothing_finished() {
    local steps='repeat 5 kernel 20 kernel 4000000 stream 1 repeat 300 kernel 20 sync' ending
    for ending in '' '_exit 0' 'signal 15 sleep 3000'; do
        job 1 "$steps $ending"
        holds '(kernels | length == 305) and (losses | map(.count) == [1])'
    done
}

# Rank 1 leaves out the fourth collective. Rank 0's operation is there, and has no kernel.
check_skipped_collective() {
    killed_job KILL 1.5 2 'connect repeat 3 allreduce 8 sync
        on 1 sleep 30000 allreduce 8 allreduce 8 MARK sync'
    holds 'carried | group_by(.rank) | map(map([.ordinal, .kernel != null]))
        == [[[0, true], [1, true], [2, true], [3, false], [4, false]],
            [[0, true], [1, true], [2, true]]]'
}

# NCCL connects its ranks in the first collective, on the host and before any launch.
check_stuck_before_launch() {
    killed_job KILL 1 2 'connect on 1 sleep 30000 MARK allreduce 8'
    holds 'operations == [] and (rows("open_calls") | map(select(.rank == 0)) | last
        | [.name, .kind, .ordinal, .bytes] == ["ncclGroupEnd", "AllReduce", 0, 32])'
}

# The stuck kernels do end, so the hang shows only in what rank 2 never entered.
check_aborted_collective() {
    sound_job 3 'connect repeat 8 [ kernel 2000 allreduce 1024 sync ]
        on 2 sleep 4000 unless 2 [ allreduce 1024 sleep 3000 abort sync ]'
    holds 'carried | map(select(.ordinal == 8)) | map(.rank) == [0, 1]
        and all(.kernel.end - .kernel.start > 2e9)'
    verdict '[.kind, .pattern, .ranks] == ["hang", "absent", [2]]'
}

# At 25% the first two windows hold collectives 0-31 and 128-175.
check_counts_over_pause() {
    local OPTIONS=(--sample 25%) connect
    local swap='group [ on 0 [ send 3 1 recv 3 1 ] on 1 [ send 3 0 recv 3 0 ] ]'
    for connect in connect connect-nonblocking; do
        sound_job 2 "$connect repeat 100 [ allreduce 7 allreduce 1 $swap ] sync"
        holds 'matched(2) and each_rank(operations | map(select(.kind == "AllReduce").ordinal) | sort
            == [range(32), range(128; 176)])'
        holds 'each_rank(operations | map(select(.kind == "Send").ordinal) | sort
            == [range(16), range(64; 88)])'
    done
}

check_capture_in_pause() {
    local OPTIONS=(--sample 25%)
    sound_job 2 'connect repeat 100 allreduce 1 capture [ kernel 5 allreduce 1 ] repeat 100 replay sync'
    holds 'matched(2) and each_rank(operations | map(.round | values) == [range(29; 77)])'
}

# Rank 1's all-reduce is queued behind a kernel, which the kernels on its other stream have passed.
check_stuck_kernel_is_passed() {
    local signal
    for signal in KILL TERM; do
        killed_job "$signal" 2.5 2 'connect allreduce 1 sync on 1 kernel 9000000
            stream 1 repeat 200 kernel 20 sync stream 0 allreduce 1 MARK sync'
        verdict '[.kind, .pattern, .ranks] == ["hang", "absent", [1]]'
    done
}

# Each wait is [kind, the waiting stream, the awaited one, kernels launched before the awaited point].
check_dependencies() {
    sound_job 1 'kernel 100 record 0 kernel 100 stream 1 wait 0 kernel 200 record 1 wait 1 sync-event 0
        stream 4 kernel 300 record 0 stream 5 wait 0 kernel 400 sync stream 4 sync sync-device
        stream 0 kernel 100000 query 1 record 1 poll-event 1 kernel 100000 poll
        kernel 100000 record 1 query 1 thread poll-event 1 join query 1'
    holds 'waits == [["stream", 2, 1, 1], ["host", null, 1, 1], ["stream", 4, 3, 4], ["host", null, 4, 5],
        ["host", null, 3, 5], ["host", null, null, 5], ["host", null, 1, 6], ["host", null, 1, 7]]'
    holds 'stream_names as $name | rows("streams") | map([$name[.stream, .legacy_stream | tostring]]) == [[4, 3]]'
    holds 'calls | map(select(.name | endswith("Query"))) | sort_by(.start)
        | map([.name, .kind]) == [["cuEventQuery", "sync"], ["cuStreamQuery", "sync"]]'
    holds '(calls | map(select(.kind == "sync").correlation)) as $syncs
        | rows("dependencies") | all(.kind != "host" or (.correlation | IN($syncs[])))'
}

# The fork's waits are edges of the graph, and have no rows.
check_graph_edges() {
    local fork='[ kernel 100 record 0 kernel 200 stream 1 wait 0 kernel 300 record 1
        stream 0 wait 1 memset 64 kernel 400 ]'
    local edges='[[1, 0], [2, 0], [3, 1], [3, 2], [4, 3]]'
    sound_job 1 "kernel 100 capture $fork repeat 3 replay record 0 stream 1 wait 0 kernel 200 sync"
    holds "graph_edges == $edges"
    holds 'waits | map(.[:3]) == [range(3) | ["graph", 1, null]] + [["stream", 2, 1], ["host", null, 2]]'
    holds 'rows("graph_edges") | length == 6'
    sound_job 1 "capture-twice $fork replay sync"
    holds "graph_edges == $edges + [[5, 4]] + ($edges | map(map(. + 5)))"
}
