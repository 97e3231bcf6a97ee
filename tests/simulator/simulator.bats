# The simulator is the truth for other tests, so its own figures are worked out by hand here.

load ../helpers

setup() {
    need_built tests/simulator/simulate tests/format/gwt-dump
    cd "$BATS_TEST_TMPDIR" || return
}

simulate() {
    "$BUILD/tests/simulator/simulate" "$@"
}

# rows FILE...: their records, as one JSON array.
rows() {
    local file
    for file; do "$BUILD/tests/format/gwt-dump" "$file"; done | jq -s .
}

@test "a late host costs its delay in each step that it strikes" {
    simulate --jitter 0 --steps 11 --fault host-io --delay 5ms >steady.json
    json_holds steady.json '(.steady_ns - .without_fault_ns - 50e6 | fabs) < 5e4'
    json_holds steady.json '.culprits == [1] and .cause == "host" and .reason == "io"'
    simulate --jitter 0 --steps 11 --fault host-io --delay 5ms --when occasional >occasional.json
    json_holds occasional.json '(.steady_ns - .without_fault_ns - 10e6 | fabs) < 5e4'
}

@test "an all-reduce takes its latency and its bus bytes over the bandwidth" {
    # 20 us + 10 MB x 2 x 3/4 / 10 GB/s = 1.52 ms, in each of 10 steps.
    simulate --jitter 0 --steps 11 --ranks 4 --latency 20us --bytes 10MB --bandwidth 10GB >truth.json
    json_holds truth.json '(.steady_ns - .free_communication_ns - 15.2e6 | fabs) < 5e4'
}

@test "a pipeline takes its microbatches plus its fill and drain" {
    # (4 + 3) x 9 ms / 4, after 0.9 ms for the batch and before 0.5 ms for the optimizer.
    simulate --jitter 0 --steps 11 --ranks 4 --pattern pipeline >truth.json
    json_holds truth.json '(.free_communication_ns / 10 - 17.15e6 | fabs) < 1e5'
}

@test "a fault that overlap hides costs nothing, and leaves the others' jitter alone" {
    simulate --fault late-copy --hidden >truth.json
    json_holds truth.json '.steady_ns == .without_fault_ns'
}

@test "the traces show the steady time that the truth gives" {
    simulate --ranks 3 --steps 5 --fault slow-gpu --ranges run >truth.json
    rows run/*.gwt >rows.json
    # shellcheck disable=SC2016
    json_holds rows.json 'def last_end($step): map(select(.name == $step).end) | max;
        last_end("step 4") - last_end("step 0") == $truth[0].steady_ns' --slurpfile truth truth.json
}

@test "renumbering moves the culprit and changes no time" {
    simulate --pattern chain --fault large-grid --on 5 >plain.json
    simulate --pattern chain --fault large-grid --on 5 --permute 2 run >truth.json
    # shellcheck disable=SC2016
    json_holds truth.json '.steady_ns == $plain[0].steady_ns and .culprits != [5]' \
        --slurpfile plain plain.json
    rows "run/rank$(jq '.culprits[0]' truth.json).gwt" >rows.json
    json_holds rows.json 'map(select(.name == "attention").grid_x) | unique == [2048]'
}

@test "a window holds its collectives, counted from the start" {
    simulate --ranks 2 --steps 12 --window 2 --pause 3 run >truth.json
    rows run/rank0.gwt >rows.json
    json_holds rows.json 'map(select(.table == "operations").ordinal) == [0, 1, 5, 6, 10, 11]'
    json_holds rows.json 'map(select(.table == "windows").open) == [0, 1, 0, 1]'
}

@test "a thousand ranks are written with a handful of descriptors" {
    (ulimit -n 200 && simulate --ranks 1000 --steps 2 --kernels 1 run >truth.json)
    local files=(run/*.gwt)
    [ "${#files[@]}" -eq 1000 ]
}

@test "wrong usage names the option" {
    run -2 simulate --fault slow-gpu --on 8
    [[ $output == *"--on: there is no rank 8"* ]]
    run -2 simulate --pattern star
    [[ $output == *"--pattern: 'star'"* ]]
}
