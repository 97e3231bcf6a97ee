#!/usr/bin/env bats
# The ledger, the verdicts that blame no rank, both gains, and the options that guide the analysis.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load simulated

@test "the ledger follows the verdict, and has the planted shares" {
    simulate --ranks 4 --fault host-asleep --delay 10ms
    report run.h5 | head -n 12 | grep -q '^Where the time goes'
    holds '.job.steady_ns as $steady | .ledger | map({(.account): .time_ns}) | add
        | (.compute | near(29 * 10e6; 0.01)) and (.late_peer | near(29 * 10e6 * 3 / 4; 0.01))
        and (.host_work | near(29 * 10.2e6 / 4; 0.01))'
}

@test "a loader that is slow on every rank is the hosts', and on one rank that rank's" {
    simulate --ranks 4 --fault host-io --on 0-3 --delay 10ms --ranges
    holds '.verdict | .kind == "host" and .ranks == [] and (.text | test("load_batch"))'
    holds '.verdict.speedup | near($truth.speedup; 0.03)'
    simulate --ranks 4 --fault host-io --on 2 --delay 10ms
    holds '.verdict.ranks == [2] and all(.findings[]; .kind != "host")'
}

@test "a side stream that could run ahead is no gain" {
    simulate --hidden
    holds '.verdict.kind == "balanced" and all(.ledger[].speedup | values; . < 1.1)'
}

@test "more work is shared out, and a slow GPU's delay removed, whatever the kernels' names" {
    simulate --ranks 4 --fault large-grid --factor 3
    holds '.verdict | .speedup == .speedup_if_shared and (.speedup | near($truth.shared_speedup; 0.02))'
    holds '.verdict.speedup_if_removed | near($truth.speedup; 0.02)'
    simulate --ranks 4 --fault slow-gpu --factor 3 --own-names
    holds '.verdict | .ranks == [1] and (.speedup_if_removed | near($truth.speedup; 0.02))'
    holds '.culprits[0].reason == "slower"'
}

@test "a heavy stage of several pipelines is named, with what rebalancing gains" {
    simulate --pattern pipeline-data --ranks 8 --stages 4 --fault large-grid --on 3,7
    holds '.verdict | (.ranks | sort) == [3, 7] and (.speedup | near($truth.shared_speedup; 0.03))'
}

@test "plain jitter is called that, and hiccups are listed, with no culprit" {
    simulate --noise 30% --steps 60
    holds '.verdict | .kind == "rotating" and .ranks == [] and (.text | test("jitter"))'
    simulate --hiccups 0.5% --steps 100
    holds '.verdict.kind == "balanced" and (.hiccups | length > 0 and all(.time_ns | near(10e6; 0.02)))'
}

@test "a run in two phases is judged whole" {
    simulate --phases --steps 40 --fault slow-gpu
    holds '.job.judged_share > 0.97 and (.verdict.speedup | near($truth.speedup; 0.02))'
}

@test "a window that begins anywhere in a step gives the whole run's answer" {
    simulate --pattern halo --ranks 6 --fault host-asleep --on 3 --steps 80 --reduce-every 10
    for from in 300 303 307 311 314; do
        report --format json --from "${from}ms" --to "$((from + 600))ms" run.h5 >report.json
        holds '.verdict | .ranks == [3] and .pattern == "steady"
            and (.speedup_if_removed | near($truth.speedup; 0.02))'
    done
}

@test "--step-at cuts the steps at a kernel or a range, and refuses a name that never ran" {
    simulate --pattern layers --steps 12 --ranges
    for name in optimizer_step load_batch; do
        report --format json --step-at "$name" run.h5 >report.json
        holds '.job | .step_source == "step_at" and (.step_ns | near($truth.steady_ns / 11; 0.01))'
    done
    run -2 report --step-at no_such_thing run.h5
    [[ $output == *no_such_thing* ]]
}

@test "--collective-kernels names a kernel that a short run does not give away" {
    simulate --ranks 4 --steps 6 --own-kernel my_reduce --fault slow-gpu
    holds '.verdict.ranks == [] and .verdict.kind != "balanced"'
    report --format json --collective-kernels '^my_' run.h5 >report.json
    holds '.verdict | .ranks == [1] and (.speedup | near($truth.speedup; 0.02))'
    holds '.operations[0] | .library == "kernel" and .algorithm == "my_reduce"'
    run -2 report --collective-kernels '(' run.h5
    run -2 report --collective-kernels no_such_kernel run.h5
}

@test "of two ranks that only exchange messages, the quicker one is no master" {
    simulate --pattern halo --ranks 2 --reduce-every 1000 --steps 60 --fault host-asleep --delay 60ms
    holds '.verdict.ranks == [1] and (.verdict.speedup | near($truth.speedup; 0.02))'
}
