#!/usr/bin/env bats
# Detaching CUPTI between windows, on the stand-ins. As the real one does, it waits for the GPU and
# holds up all calls whenever it is attached or detached.
# shellcheck disable=SC2016,SC2034,SC2317  # jq's variables; for job.bash; called by side_by_side

load ../helpers
load job
load watching

FOUR_SECONDS='repeat 200 [ kernel 20000 sync ]'

# The job ends with `say-if-attached`.
stays() {
    [[ $(<"$WORK/stdout") == attached ]]
    said 1 "CUPTI stays attached.*$1"
}

windows_stay_whole() {
    local demand="write $WORK/traces/open-window 200ms repeat 100 [ kernel 20000 sync ] say-if-attached"
    sound_job 1 "init $FOUR_SECONDS $FOUR_SECONDS $demand $demand"
    [[ $(paste -s -d , "$WORK/stdout") == detached,detached ]]
    holds "$DETACHINGS"' launched and openings[-1] as $last | (detachings | length >= 3) and
        (kernels | map(select(.start > $last)) | length | . >= 5 and . <= 11)'
    true_of_report '.slowdowns == []'
}

sampled() {
    OPTIONS=(--sample 5%)
    sound_job 1 "init $FOUR_SECONDS say-if-attached $FOUR_SECONDS"
    [[ $(<"$WORK/stdout") == detached ]]
    holds "$DETACHINGS"' launched and detachings[0] as $left | kernels | any(.start > $left)'
}

endless_kernel() {
    sound_job 1 "init stream 1 kernel 7000000 stream 0 $FOUR_SECONDS say-if-attached sync-device
        $FOUR_SECONDS say-if-attached"
    [[ $(paste -s -d , "$WORK/stdout") == attached,detached ]]
    holds '[rows("progress") | map(.calls) | group_by(.)[] | select(.[0] < 200) | length] | max < 4'
}

long_capture() {
    sound_job 1 "init $FOUR_SECONDS capture [ kernel 5 sleep 3000 say-if-attached ] replay sync"
    [[ $(<"$WORK/stdout") == attached ]]
}

old_cupti() {
    STAND_IN_FAULT=cuda-12 sound_job 1 "init $FOUR_SECONDS say-if-attached"
    stays 'older than'
}

old_nccl() {
    STAND_IN_NCCL=27 sound_job 1 "connect $FOUR_SECONDS say-if-attached"
    stays 'before NCCL 2.28'
}

two_gpus() {
    sound_job 1 "device 1 kernel 5 sync device 0 $FOUR_SECONDS say-if-attached"
    stays 'several GPUs'
}

unseen_graph() {
    sound_job 1 'init capture kernel 20000 repeat 200 [ replay-by-pointer sync ] say-if-attached'
    stays "program's graphs"
}

unseen_calls() {
    sound_job 1 'init repeat 400 [ kernel 20000 sync-by-pointer ] say-if-attached'
    stays "program's calls"
    holds 'rows("progress") | last.calls > 50'
}

own_profiler() {
    lossy_job "program's own profiler took over" 1 "init $FOUR_SECONDS $FOUR_SECONDS say-if-attached
        subscribe write $WORK/traces/open-window 200ms $FOUR_SECONDS"
    [[ $(paste -s -d , "$WORK/stdout") == 'detached,subscribing gave 0' ]]
    holds 'rows("progress") | last.calls > 580'
}

profiler_after_graph() {
    OPTIONS=()
    lossy_job "program's own profiler took over" 1 'init capture repeat 48 kernel 1 repeat 50 replay sync
        sleep 600 replay replay sync subscribe replay sync'
    [[ $(<"$WORK/stdout") == 'subscribing gave 0' ]]
    holds 'kernels | length == 52 * 48 and last.estimated == 1'
}

setup_file() {
    use_stand_ins
    need_built gpuwrap-report
    side_by_side windows_stay_whole sampled endless_kernel long_capture old_cupti old_nccl two_gpus \
        unseen_graph unseen_calls own_profiler waiting_receive profiler_after_graph
}

@test "CUPTI leaves after each window, and the next one is whole" { outcome windows_stay_whole; }
@test "likewise under --sample" { outcome sampled; }
@test "it waits for a long kernel to end, and holds nothing up meanwhile" { outcome endless_kernel; }
@test "it comes back for a capture, and stays until that has ended" { outcome long_capture; }
@test "it comes back for good before a receive that would deadlock it" { outcome waiting_receive; }
@test "CUDA 12's stays, and says so" { outcome old_cupti; }
@test "it stays for an NCCL that does not tell of its calls" { outcome old_nccl; }
@test "and for several GPUs" { outcome two_gpus; }
@test "and for graphs that only it can see" { outcome unseen_graph; }
@test "and for a pace that only it can see" { outcome unseen_calls; }
@test "a profiler that starts between windows keeps it, and the pace goes on" { outcome own_profiler; }
@test "one that starts after a graph was sampled does not break the graph" { outcome profiler_after_graph; }
