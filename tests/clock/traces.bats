# Real traces of one host, whose clocks are moved by known amounts, through import, merge and report.

load ../helpers
load ../import/import

# recovers FOLDER WITHIN_US SHIFT_US...: each offset is found, and lies inside its bounds.
recovers() {
    local folder=$1 within=$2 shifts
    shift 2
    need_python
    rm -rf shifted
    "$PYTHON" "$SOURCE/tests/clock/shift_traces.py" "$folder" shifted "$@"
    report shifted
    shifts=$(jq -cn '$ARGS.positional' --jsonargs -- "$@")
    # shellcheck disable=SC2016
    jq --argjson shifts "$shifts" '[.clocks[] | .ranks[0] as $rank
        | . + {error: (($shifts[0] - $shifts[$rank]) * 1000 - .offset_ns)}]' report.json >clocks.json
    jq -c '.[]' clocks.json
    json_holds clocks.json "length == $# and (.[1:] | all(.source == \"operations\"))"
    json_holds clocks.json "all(.error | fabs <= $within * 1000)"
    json_holds clocks.json 'all(.error <= .above_ns and -.error <= .below_ns and .outvoted == 0)'
}

@test "the planted sets' clocks are recovered within 30 us, and the verdict stays" {
    local set verdict
    for set in balanced chain late-host slow-kernel pipeline; do
        report "$PLANTED/$set"
        verdict=$(jq -c '.verdict | [.kind, .ranks, .cause]' report.json)
        recovers "$PLANTED/$set" 30 0 300 -300 700
        recovers "$PLANTED/$set" 30 15500 3600000000 -1000000 -7300
        json_holds report.json ".verdict | [.kind, .ranks, .cause] == $verdict"
    done
}

@test "without step marks, a window that begins a step later leaves the true offset in the bounds" {
    local rank
    mkdir traces
    for rank in 0 1 2 3; do
        # shellcheck disable=SC2016
        zcat "$PLANTED/chain/rank$rank.json.gz" | jq -c --argjson first $((rank == 3 ? 3 : 2)) '
            def at($step): first(.traceEvents[]
                | select(.cat == "user_annotation" and .name == "ProfilerStep#\($step)")).ts;
            at($first) as $from | at($first + 7) as $to | .traceEvents |= map(select(
                .ph == "X" and .ts >= $from and .ts < $to and (.name | test("^ProfilerStep") | not)))
            ' >"traces/rank$rank.json"
    done
    report traces
    json_holds report.json '.clocks | all(.offset_ns <= .below_ns and -.offset_ns <= .above_ns)'
    json_holds report.json '[.ranks[].clock_bound_ns > 1e6] == [false, false, false, true]'
    json_holds report.json '.verdict.ranks == [3] and any(.warnings[]; test("another step.*rank3"))'
}

@test "dlrm-8rank's clocks are recovered within 5 us" {
    need_public dlrm-8rank
    recovers "$PUBLIC/dlrm-8rank" 5 0 300 -300 450 -450 600 -600 1000
    recovers "$PUBLIC/dlrm-8rank" 5 -3600000000 0 5000 3600000000 -20000 1000000 -60000000 300
}

@test "dlrm-8rank as it is gets bounds and no shift" {
    need_public dlrm-8rank
    report "$PUBLIC/dlrm-8rank"
    json_holds report.json '.clocks[1:] | length == 7 and all(.source == "unshifted")'
    json_holds report.json '.ranks[1:] | all(.clock_offset_ns == 0 and .clock_bound_ns > 0)'
}

@test "sampled-2of128 gets a warning and no shift" {
    need_public sampled-2of128
    report "$PUBLIC/sampled-2of128"
    json_holds report.json '.ranks[1] | .clock_offset_ns == 0 and .clock_bound_ns == null'
    json_holds report.json '.verdict.kind == "unknown" and any(.warnings[]; test("clock"))'
}
