#!/usr/bin/env bats
# The sampling of graphs' nodes, on the stand-ins.
# shellcheck disable=SC2030,SC2031,SC2034  # OPTIONS is for job.bash

load ../helpers
load job
load graphs

setup() {
    use_stand_ins
    need_built gpuwrap-report
}

# Of two ranks, with too many rows for jq.
long_job() {
    run_ranks 2 "$BUILD/tests/cuda/cuda-job" "$1"
    ((JOB_STATUS == 0))
    true_of_report '.job.incomplete == 0'
}

REPLAYS='repeat 50 replay sync sleep 600 repeat 50 replay sync'

@test "a graph of small kernels is sampled, and its counts stay exact" { counts_stay_exact; }
@test "ranks trace the same replays, which name a straggler within the graph" { straggler_in_graph; }
@test "a rank that stops replaying a sampled graph is named" { absent_from_sampled_graph; }
@test "a graph that is updated is traced anew" { changed_graph; }

@test "a sampled graph that ends with a spent replay has all its kernels" {
    sound_job 1 "init capture [ $SMALL ] repeat 50 replay sync sleep 600 replay sync"
    holds 'kernels | length == 51 * 48 and last.estimated == 1'
}

@test "a graph of long kernels is traced in full" {
    sound_job 1 "init capture repeat 48 kernel 50 $REPLAYS"
    holds 'kernels | length == 4800 and all(.estimated == null)'
}

@test "--graph-nodes all and nvprof's tables trace every node" {
    for option in --graph-nodes=all --print-gpu-summary; do
        OPTIONS=("$option")
        sound_job 1 "init capture [ $SMALL ] $REPLAYS"
        holds 'kernels | length == 4800 and all(.estimated == null)'
    done
}

@test "nvprof's table of a sampled run says that it has estimates" {
    sound_job 1 "init capture [ $SMALL ] $REPLAYS"
    run "$BUILD/gpuwrap-report" --print-gpu-summary "$WORK/traces"
    [[ $output == *' 4800 '*spin* && $output == *'are estimates'* ]]
}

@test "a replay into another stream has that stream" {
    sound_job 1 "init capture [ $SMALL ] $REPLAYS stream 1 replay kernel 5 sync"
    holds 'kernels | sort_by(.correlation) | .[-2].estimated == 1 and .[-2].stream == last.stream and
        first.stream != last.stream'
}

@test "a kernel that never finishes within a graph is not taken for a stalled network" {
    killed_job KILL 3 2 'connect repeat 8 [ allreduce 64 sync ]
        capture [ on 1 kernel 30000000 allreduce 64 ] replay MARK sync'
    true_of_report '.verdict | .kind == "hang" and (.text | test("within a CUDA graph"))'
}

@test "one that is traced names its rank, whether NCCL lies within the graph or after it" {
    local graph='kernel 5 kernel 5' stuck='kernel 5 on 1 kernel 30000000 on 0 kernel 5'
    killed_job KILL 3 2 "connect capture [ $graph allreduce 64 ] repeat 8 [ replay sync ]
        update [ $stuck allreduce 64 ] replay MARK sync"
    true_of_report '.verdict | .kind == "hang" and .ranks == [1] and (.text | test("never finished: spin"))'
    killed_job KILL 3 2 "connect capture [ $graph ] repeat 8 [ replay allreduce 64 sync ]
        update [ $stuck ] replay allreduce 64 MARK sync"
    true_of_report '.verdict | .kind == "hang" and .ranks == [1] and (.text | test("never finished: spin"))'
}

@test "where ranks meet outside the graph, a stall between the traced replays is named" {
    local steps='repeat 3 [ repeat 100 [ replay allreduce 64 ] sync ]'
    long_job "connect capture [ $SMALL kernel 700 ] $steps $steps $steps on 1 sleep 600 $steps"
    true_of_report '.job.estimated_share > 0.5 and (.verdict | [.kind, .ranks, .cause] == ["straggler", [1], "host"])'
}

# Of the whole run, and of the same in segments.
true_of_both_reports() {
    need_built tests/analysis/report-in-small-segments
    true_of_report "$1"
    "$BUILD/tests/analysis/report-in-small-segments" --format json "$WORK/traces" >"$WORK/report.json"
    json_holds "$WORK/report.json" "$1"
}

# A replay takes 0.77 ms. Each stall comes 100 replays after the last, and none in a traced one.
@test "where ranks meet within the graph, stalls between the traced replays are named too" {
    local graph="connect capture [ $SMALL kernel 700 allreduce 64 ] repeat 50 replay sync sleep 600"
    long_job "$graph repeat 1200 replay sync"
    true_of_both_reports '.job.estimated_share > 0 and .verdict.kind == "balanced"'
    long_job "$graph repeat 15 [ repeat 100 replay sync on 1 sleep 77 ] repeat 100 replay sync"
    true_of_both_reports '.job.estimated_share > 0.5 and
        (.verdict | [.kind, .ranks, .cause] == ["straggler", [1], "host"] and .speedup > 1.6 and .speedup < 2.1)'
}

# Steps take 0.45 ms, and 0.9 ms in the second half, so the run would be 1.5 times faster.
@test "a fault from half-way has the gain of the whole run, not of the replays that came first" {
    local steps='repeat 30 [ repeat 100 replay sync ]'
    long_job "connect capture [ $SMALL kernel 400 allreduce 64 ] $steps
        capture [ $SMALL kernel 400 on 1 kernel 450 allreduce 64 ] $steps"
    true_of_report '.verdict | .kind == "straggler" and .ranks == [1] and .speedup > 1.35 and .speedup < 1.7'
}

@test "making and replaying a graph leaves dlerror() as it was" {
    sound_job 1 'init kernel 5 sync fail-to-load capture kernel 5 replay sync expect-load-error'
}
