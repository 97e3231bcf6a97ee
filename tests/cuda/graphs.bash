# Jobs whose graphs are sampled, for the stand-ins and for a real GPU: `load graphs` after job.
# shellcheck disable=SC2016,SC2034  # jq's variables; OPTIONS is for job.bash

SMALL='repeat 48 kernel 1'

graph_report_holds() {
    "$BUILD/gpuwrap-report" --format json "$WORK/traces" >"$WORK/report.json"
    jq -r .verdict.text "$WORK/report.json"
    json_holds "$WORK/report.json" "$1"
}

# For each replay in order, whether its nodes were traced.
TRACED='def traced: kernels | group_by(.correlation) | map(.[0].estimated == null);'

counts_stay_exact() {
    sound_job 1 "init capture [ $SMALL memset 64 kernel 100 ]
        repeat 50 [ replay sync ] sleep 600 repeat 550 [ replay sync ]"
    holds '(kernels | length == 600 * 49) and (rows("copies") | length == 600) and launched'
    holds "$TRACED"' traced | (.[:32] + .[541:553] | all) and (.[50:541] + .[553:] | map(select(.)) | length <= 6)'
    holds 'kernels | map(select(.estimated)) | group_by(.correlation) | map(sort_by(.graph_node)) |
        all(map(.start) == (map(.start) | sort)) and
        (map(last | .end - .start) | sort | .[length / 2 | floor] | . > 80e3 and . < 130e3)'
    graph_report_holds '.ranks[0].kernels == 600 * 49 and .job.estimated_share > 0.85 and
        (.verdict.text | test("are estimates"))'
}

straggler_in_graph() {
    sound_job 2 "connect capture [ $SMALL kernel 100 on 1 kernel 600 allreduce 64 ]
        repeat 50 replay sync sleep 600 repeat 550 replay sync"
    holds 'each_rank(carried | length == 600 and all(.kernel and .estimated == .kernel.estimated))'
    holds "$TRACED"' [group_by(.rank)[] | traced[50:]] | .[0] == .[1] and (.[0] | all | not)'
    graph_report_holds '.job.estimated_share > 0.85 and
        (.verdict | [.kind, .ranks, .cause] == ["straggler", [1], "kernel"])'
}

absent_from_sampled_graph() {
    killed_job KILL 3 3 "connect capture [ $SMALL allreduce 64 ] repeat 50 replay sync sleep 600
        repeat 50 replay sync on 2 sleep 60000 replay MARK sync"
    holds 'operations | max_by(.round) | .round == 101 and .estimated == 1'
    graph_report_holds '.verdict | [.kind, .pattern, .ranks] == ["hang", "absent", [2]]'
}

changed_graph() {
    sound_job 1 "init capture [ $SMALL kernel 10 ] repeat 50 replay sync sleep 600 repeat 50 replay
        update [ $SMALL kernel 300 ] repeat 50 replay sync sleep 600 repeat 50 replay sync"
    holds "$TRACED"' traced | (.[50:100] + .[150:] | map(select(.)) | length <= 3) and (.[100:132] | all)'
    holds 'kernels | group_by(.correlation) | map(max_by(.graph_node) | .end - .start > 200e3) |
        (.[50:100] | map(select(.)) | length < 10) and (.[150:] | all)'
}
