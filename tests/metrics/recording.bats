#!/usr/bin/env bats
# --metrics and --system-profiling inside a program, on the stand-ins for CUDA, CUPTI and NCCL.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034  # jq's variables; read by job

load ../helpers
load ../cuda/job

setup() {
    use_stand_ins
}

@test "the first three launches are measured, and every launch has one kernel row" {
    OPTIONS=(--metrics 'achieved_occupancy,flop_count_sp' -m 'sm__absent.sum,sm__there.pct')
    sound_job 1 repeat 5 kernel 100 copy 64 sync
    said 1 'lacks the metric sm__absent.sum'
    holds 'launched and (kernels | sort_by(.start) | map(.end - .start))
        == [7000, 7000, 7000, 100000, 100000] and (rows("copies") | length) == 1'
    holds 'rows("metrics") | map(.launch) == [1, 1, 1, 2, 2, 2, 3, 3, 3]
        and (.[:3] | map([.name, .unit, (.digits * pow(10; .exponent) * 1000 | round)]))
        == [["achieved_occupancy", "", 505], ["flop_count_sp", "", 202000], ["sm__there.pct", "%", 50500]]'
    holds 'rows("replays") | length == 3 and all(.passes == 4 and .end - .start > 50e6)'
}

@test "--kernels chooses by name and launch, and a window by time" {
    OPTIONS=(--metrics ipc --kernels '::^sp.n$:2,5-6')
    sound_job 1 repeat 7 kernel 10 sync
    holds 'rows("metrics") | map(.launch) == [2, 5, 6]'
    OPTIONS=(--metrics ipc --kernels ns::other)
    sound_job 1 kernel 10 sync
    said 1 'no launch fits --kernels'
    OPTIONS=(--metrics ipc --profile-from-start off)
    sound_job 1 repeat 4 kernel 10 profiler-start kernel 10 profiler-stop kernel 10 sync
    holds '(rows("metrics") | length) == 1 and (kernels | length) == 1'
}

@test "ranks on one GPU take turns, and no communication runs beside a replay" {
    OPTIONS=(--metrics all --kernels :all)
    sound_job 3 connect repeat 3 [ kernel 10 allreduce 8 ] sync
    holds 'matched(3) and (rows("metrics") | map(.kernel) | unique) == ["spin"]
        and (rows("metrics") | map(.rank) | unique) == [0, 1, 2]
        and all(rows("notes")[]; .text | test("without metrics") | not)'
    holds '. as $all | all(rows("replays")[] | select(.passes); (.end - 25e6) as $during
        | all($all | nccl_kernels[]; .end < $during or .start > $during))'
}

@test "a receive that waits for a later launch costs that launch's metrics, and no hang" {
    OPTIONS=(--metrics all)
    sound_job 2 connect on 0 [ stream 1 recv 8 1 stream 0 kernel 10 kernel 10 send 8 1 sync ] \
        on 1 [ recv 8 0 send 8 0 ] stream 1 sync stream 0 sync on 0 kernel 10 sync
    said 1 'not measured because communication or other work of the rank was still in flight'
    holds '(rows("metrics") | map(.launch) | unique) == [3]
        and (rows("replays") | map(.passes)) == [null, null, 4]
        and (rows("replays")[1] | .end - .start < 1e9)'
}

@test "nothing is replayed while a neighbour's kernel waits for this rank" {
    OPTIONS=(--metrics all)
    sound_job 2 connect on 0 [ allreduce 8 write "$WORK/queued" 1 ] \
        on 1 [ await "$WORK/queued" kernel 10 allreduce 8 ] sync
    said 1 'another rank of the host had communication in flight'
    holds 'rows("metrics") == [] and matched(2)'
}

@test "without permission, or under MPS, the trace is whole and the message says what to do" {
    OPTIONS=(--metrics ipc)
    STAND_IN_FAULT=forbidden sound_job 1 repeat 4 kernel 10 sync
    said 1 'NVreg_RestrictProfilingToAdminUsers=0'
    holds '(kernels | length) == 4 and rows("metrics") == [] and (rows("replays") | length) == 1'
    STAND_IN_FAULT=mps sound_job 1 kernel 10 sync
    said 1 'run without MPS'
}

@test "sensors are read for the GPUs in use, and what is missing is said" {
    OPTIONS=(--system-profiling on --unified-memory-profiling per-process-device)
    STAND_IN=$STAND_IN:$BUILD/tests/metrics sound_job 1 device 1 kernel 10 sync sleep 300
    holds 'rows("sensors") | length > 0 and all([.device, .power, .sm_clock, .memory_clock,
        .temperature, .throttle, .energy] == [1, 300000, 900, 2600, 88, 32, null])'
    said 1 'goes on without unified memory'
    holds 'rows("replays") == []'
}
