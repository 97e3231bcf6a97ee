#!/usr/bin/env bats
# --sample on the stand-ins. At 25% the windows hold collectives 0-31, 128-175 and 320-391.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034  # jq's variables; OPTIONS is for job.bash

load ../helpers
load job
load checks

setup() {
    use_stand_ins
    OPTIONS=(--sample 25%)
}

report() {
    need_built gpuwrap-merge gpuwrap-report
    "$BUILD/gpuwrap-report" --format json "$WORK/traces" >"$WORK/$1.json"
}

@test "ranks record the same collectives, with the kernels and launches between them" {
    sound_job 2 'connect on 1 sleep 50 repeat 200 [ allreduce 1 kernel 5 ] sync'
    holds 'matched(2) and each_rank(operations | map(.ordinal) == [range(32), range(128; 176)])'
    holds 'each_rank(rows("kernels") | length == 160)'
    holds 'each_rank(calls | map(select(.name == "cuLaunchKernel")) | length == 80)'
}

@test "between windows CUPTI neither traces kernels nor reports launches" {
    sound_job 2 'connect repeat 3 [ repeat 20 allreduce 1 on 0 [ say-if-traced say-if-heard ] ]
        repeat 80 allreduce 1 on 0 [ say-if-traced say-if-heard ] sync'
    [[ $(paste -s -d , "$WORK/stdout") == \
        'traced,heard,not traced,not heard,not traced,not heard,traced,heard' ]]
}

@test "NCCL's launches are heard in a pause once it has captured, or if it cannot tell of that" {
    local steps='connect repeat 40 allreduce 1 on 0 say-if-heard capture allreduce 1 on 0 say-if-heard sync'
    sound_job 2 "$steps"
    [[ $(paste -s -d , "$WORK/stdout") == 'not heard,extended heard' ]]
    STAND_IN_NCCL=27 sound_job 2 "$steps"
    [[ $(paste -s -d , "$WORK/stdout") == 'extended heard,extended heard' ]]
}

@test "messages, bare kernels and non-blocking communicators keep their count over a pause" {
    STAND_IN_BARE=7 check_counts_over_pause
}

@test "a group that closes the window leaves no operation without its kernel" {
    STAND_IN_BARE=7 sound_job 2 'connect connect comm 1 allreduce 1
        repeat 140 group [ comm 0 allreduce 7 comm 1 allreduce 1 ] sync'
    holds 'carried | length > 100 and all(.kernel != null)'
}

@test "a graph that was captured in a pause is recorded in the next window" {
    check_capture_in_pause
}

@test "a rank that is stuck in a pause says where, and does not cite an old operation" {
    OPTIONS+=(--hang-timeout 800ms)
    sound_job 2 'connect repeat 50 allreduce 1 sync on 1 sleep 2000 allreduce 1 sync'
    said 1 'rank 0 .* stuck in cuStreamSynchronize'
    said 0 'last operation'
}

@test "a lone process is sampled by its clock" {
    sound_job 1 'init sleep 1000 repeat 7 kernel 5 sync'
    holds 'rows("windows") | first | .open == 0'
    holds '(rows("windows") | first.time) - (rows("processes") | first.started) >= 320e6'
}

@test "--nvtx-range around each step gives a verdict, unless much lies between the ranges" {
    OPTIONS=(--nvtx-range step)
    local step='push step on 1 sleep 50 kernel 2000 allreduce 100 sync sleep 25 pop'
    run_ranks 2 "$BUILD/tests/cuda/cuda-job" "connect repeat 10 [ $step ]"
    report close
    json_holds "$WORK/close.json" '.verdict | [.kind, .ranks, .cause] == ["straggler", [1], "host"]'
    run_ranks 2 "$BUILD/tests/cuda/cuda-job" "connect repeat 5 [ $step on 0 sleep 20 ]"
    report apart
    json_holds "$WORK/apart.json" '.verdict.text | test("No verdict.*recording paused")'
}

@test "a sampled run has the full run's verdict, says that it is a sample, and is not idle in pauses" {
    local steps='connect repeat 100 [ kernel 2000 on 1 kernel 20000
        repeat 3 [ allreduce 100 kernel 100 ] allreduce 1 sync ]'
    run_ranks 3 "$BUILD/tests/cuda/cuda-job" "$steps"
    report sampled
    OPTIONS=()
    run_ranks 3 "$BUILD/tests/cuda/cuda-job" "$steps"
    report full
    for kind in sampled full; do
        json_holds "$WORK/$kind.json" '.verdict | [.kind, .ranks, .cause] == ["straggler", [1], "kernel"]'
    done
    json_holds "$WORK/full.json" '.job.recorded_share == 1 and (.verdict.text | test("estimates") | not)'
    json_holds "$WORK/sampled.json" '.job.recorded_share < 0.8 and (.verdict.text | test("estimates"))'
    json_holds "$WORK/sampled.json" '.job as $job | $job.steps >= 30 and
        all(.ranks[]; .complete and .span_ns < 1.1 * $job.recorded_share * $job.duration_ns)'
}
