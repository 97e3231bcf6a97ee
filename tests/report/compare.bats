#!/usr/bin/env bats
# --baseline and --compare.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load ../analysis/simulated

@test "--baseline lists what changed in a step, largest first" {
    simulate --steps 20
    mv run.h5 old.h5
    simulate --steps 40 --fault slow-gpu --factor 2
    report --format json --baseline old.h5 run.h5 >report.json
    holds '[.changes[].change_ns | fabs] | . == (sort | reverse)'
    holds '.changes[] | select(.kind == "step") | .change + 1 | near($truth.speedup; 0.01)'
    holds 'first(.changes[] | select(.kind == "kernel")).change | near(1; 0.03)'
    holds 'first(.changes[] | select(.kind == "excess")).name == "rank 1"'
    report --baseline old.h5 run.h5 | grep -q '^What changed since the baseline'
    run -3 report --baseline old.h5 --fail-if 'slowdown>10%' run.h5
    run -0 report --baseline run.h5 --fail-if 'slowdown>10%' old.h5
}

@test "comparisons give the planted figures, or say that they cannot" {
    run_cases compare
}

@test "--compare refuses what it cannot do, and names the run that it cannot read" {
    simulate --steps 4
    for options in '' '--scaling weak run' '--scaling some run' '--baseline run run' \
        '--format chrome run' '--print-summary run'; do
        read -ra words <<<"$options"
        run -2 report --compare "${words[@]}" run.h5
    done
    run -2 report --scaling weak run.h5
    run -1 report --compare run.h5 missing.h5 run
    [[ $output == *missing.h5* ]]
    run -2 report --compare --step-at nothing run run.h5
    [[ $output == *" run: "*nothing* ]]
}
