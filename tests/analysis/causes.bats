#!/usr/bin/env bats
# Causes, steps, efficiency and the critical path, against what the simulator planted.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load simulated

@test "each planted fault gets its own reason" {
    for fault in slow-gpu large-grid more-launches late-copy host-{computing,starved,io,asleep}; do
        echo "$fault"
        simulate --fault "$fault" --on 3 --steps 80
        holds '.culprits | length == 1 and (.[0] | .rank == 3 and .cause == $truth.cause)'
        holds '$truth.reason == null or .culprits[0].reason == $truth.reason'
    done
}

@test "more work is told with its factor and its times" {
    simulate --fault large-grid --factor 3
    holds '.culprits[0] | (.factor | near(3; 0.01)) and (.time_ns / .peer_time_ns | near(3; 0.02))'
    holds '.kernels[0] | .max_rank == 1 and (.imbalance | near(3 / (10 / 8) - 1; 0.02))'
}

@test "a host gap is named by the range that is open in it, not by the step's" {
    simulate --fault host-io --delay 6ms --ranges
    holds '.culprits[0] | .name != null and (.name | test("^step") | not)'
    holds '.culprits[0] | .time_ns - .peer_time_ns | near(6e6; 0.05)'
    holds '.ranks | .[1].idle_host_ns - .[0].idle_host_ns | near(30 * 6e6; 0.15)'
}

@test "steps are found from ranges, and without them from the pattern" {
    for pattern in data-parallel buckets chain pipeline halo mixed; do
        echo "$pattern"
        simulate --pattern "$pattern" --steps 25 --ranges
        holds '.job | .step_source == "ranges" and .step_name == "step" and .steps == 24'
        simulate --pattern "$pattern" --steps 25
        holds '.job | .step_source == "pattern"'
        holds '(.steps | length == 25) and (.job.step_ns | near($truth.steady_ns / 24; 0.005))'
    done
}

@test "the pauses of a sample are no part of the pattern" {
    for job in 'layers --window 32 --pause 101' 'layers --window 26 --pause 41' \
        'buckets --window 32 --pause 41'; do
        echo "$job"
        # shellcheck disable=SC2086
        simulate --ranks 4 --steps 61 --fault slow-gpu --pattern $job
        holds '.job.step_ns | near($truth.steady_ns / 60; 0.005)'
        holds '.verdict | .ranks == [1] and (.speedup | near($truth.speedup; 0.02))'
    done
}

@test "a recording that pauses in every step says so" {
    simulate --ranks 2 --window 1 --pause 1
    holds '.verdict | .kind == "unknown" and (.text | test("in every step.*recording paused"))'
}

@test "steady, occasional and rotating stragglers are told apart, step by step" {
    simulate --fault slow-gpu --on 2 --steps 21
    holds '.verdict.pattern == "steady" and all(.steps[1:][]; .culprit == 2)'
    simulate --fault slow-gpu --on 2 --steps 21 --when occasional
    holds '.verdict | .kind == "straggler" and .pattern == "occasional"'
    holds '[.steps[] | select(.culprit == 2).step] | length == 4 and .[3] - .[0] == 15'
    simulate --fault slow-gpu --steps 21 --when rotating
    holds '.verdict.kind == "rotating" and ([.steps[1:9][].culprit] | unique | length == 8)'
}

@test "start-up is shown apart, and does not decide the verdict" {
    simulate --steps 6
    holds '.verdict.kind == "balanced" and .waiting.startup_ns > 10 * .waiting.blame_ns'
    holds '.job.startup_ns > .job.steady_ns and (.steps[0].steady | not)'
}

@test "a first launch after the first step's last collective is start-up too" {
    simulate --pattern buckets --ranks 4 --steps 4 --kernels 4 --ranges
    holds '.verdict.kind == "balanced" and .job.step_source == "ranges"'
    holds '.steps | map(.steady) == [false, false, true, true]'
}

@test "ranks of one host that are slow together are reported as the host" {
    simulate --ranks 64 --ranks-per-host 16 --fault slow-gpu --on-host 2
    holds '.verdict | .hosts == "node002" and (.ranks | sort) == [range(32; 48)]'
    holds '.verdict.text | startswith("Host node002 (ranks 32-47) holds")'
}

@test "roles are compared among themselves" {
    simulate --pattern pipeline-data --ranks 12 --stages 3
    holds '.verdict.kind == "structural" and [.ranks[].role] == [range(12) | . % 3]'
    holds '.waiting.structural_ns > 10 * .waiting.blame_ns and (finding("structural") | true)'
}

@test "the efficiency tree multiplies out, and shows the planted imbalance" {
    simulate --fault slow-gpu --factor 2 --ranks 4
    holds '.efficiency | .parallel as $all | .load_balance * .communication * .orchestration
        | near($all; 0.001)'
    holds '.efficiency | .communication as $all | .serialisation * .transfer | near($all; 0.001)'
    holds '(.efficiency.load_balance | near(5 / 8; 0.01)) and (.imbalance | near(8 / 5 - 1; 0.02))'
}

@test "the critical path is as long as the steady steps, and runs through the culprit's kernels" {
    for pattern in chain pipeline; do
        simulate --pattern "$pattern" --ranks 4 --fault slow-gpu --factor 3 --on 1
        holds '[.critical_path[].time_ns] | add | near($truth.steady_ns; 0.001)'
        holds '.critical_path[0] | .rank == 1 and .kind == "kernel"'
    done
}

@test "idle time is the sum of its reasons" {
    simulate --pattern mixed --fault host-asleep
    holds 'all(.ranks[]; .idle_ns == .idle_host_ns + .idle_mpi_ns + .idle_queued_ns)'
    holds 'all(.ranks[]; .span_ns == .compute_ns + .exposed_ns + .copy_ns + .idle_ns)'
    holds '.ranks[0].idle_mpi_ns > 10 * .ranks[1].idle_mpi_ns'
}
