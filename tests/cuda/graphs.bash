# Jobs whose graphs are sampled, for the stand-ins and for a real GPU: `load graphs` after job.
# shellcheck disable=SC2016,SC2034  # jq's variables; OPTIONS is for job.bash

SMALL='repeat 48 kernel 1'

# For each replay in order, whether its nodes were traced.
TRACED='def traced: kernels | group_by(.correlation) | map(.[0].estimated == null);'

counts_stay_exact() {
    sound_job 1 "init capture [ $SMALL memset 64 kernel 100 ]
        repeat 50 [ replay sync ] sleep 600 repeat 550 [ replay sync ]"
    holds '(kernels | length == 600 * 49) and (rows("copies") | length == 600) and launched'
    holds "$TRACED"' traced | (.[:32] + .[541:553] | all) and (.[50:541] + .[553:] | map(select(.)) | length <= 6)'
    holds 'kernels | group_by(.correlation) | map([(map(.start) | min), (map(.end) | max)]) |
        flatten as $times | all(range(1; $times | length); $times[.] > $times[. - 1] - 20e3)'
    holds 'kernels | map(select(.estimated)) | group_by(.correlation) | map(sort_by(.graph_node)) |
        all(map(.start) == (map(.start) | sort)) and
        (map(last | .end - .start) | sort | .[length / 2 | floor] | . > 80e3 and . < 130e3)'
    true_of_report '.ranks[0].kernels == 600 * 49 and .job.estimated_share > 0.85 and
        (.verdict.text | test("are estimates"))'
    true_of_report ".kernels[0].estimated == $(ask 'kernels | map(select(.estimated)) | length')"
    "$BUILD/gpuwrap-report" --section kernels "$WORK/traces" | grep 'launches  *estimated'
    "$BUILD/gpuwrap-report" --format prometheus "$WORK/traces" | grep '^gpuwrap_estimated_ratio{.*} 0\.[89]'
}

straggler_in_graph() {
    sound_job 2 "connect capture [ $SMALL kernel 100 on 1 kernel 600 allreduce 64 ]
        repeat 50 replay sync sleep 600 replay push sampled repeat 549 replay sync pop"
    holds 'each_rank(carried | length == 600 and all(.kernel and .estimated == .kernel.estimated))'
    holds "$TRACED"' [group_by(.rank)[] | traced[50:]] | .[0] == .[1] and (.[0] | all | not)'
    true_of_report '.job.estimated_share > 0.85 and
        (.verdict | [.kind, .ranks, .cause] == ["straggler", [1], "kernel"])' --range sampled
}

absent_from_sampled_graph() {
    killed_job KILL 3 3 "connect capture [ $SMALL allreduce 64 ] repeat 50 replay sync sleep 600
        repeat 50 replay sync on 2 sleep 60000 replay MARK sync"
    holds 'operations | max_by(.round) | .round == 101 and .estimated == 1'
    true_of_report '.verdict | [.kind, .pattern, .ranks] == ["hang", "absent", [2]]'
}

changed_graph() {
    sound_job 1 "init capture [ $SMALL kernel 10 ] repeat 50 replay sync sleep 600 repeat 50 replay
        update [ $SMALL kernel 300 ] repeat 50 replay sync sleep 600 repeat 50 replay sync"
    holds "$TRACED"' traced | (.[50:100] + .[150:] | map(select(.)) | length <= 3) and (.[100:132] | all)'
    holds 'kernels | group_by(.correlation) | map(max_by(.graph_node) | .end - .start > 200e3) |
        (.[50:100] | map(select(.)) | length < 10) and (.[150:] | all)'
}

# More kernels than CUPTI has places for stamps, which it therefore uses again.
other_kernels_keep_their_times() {
    run_ranks 1 "$BUILD/tests/cuda/cuda-job" "capture repeat $1 kernel 0 repeat 50 replay sync sleep 600
        repeat 60 [ repeat 100 [ replay repeat $2 kernel 3 ] sync ]"
    ((JOB_STATUS == 0))
    said 0 'left out'
    "$BUILD/tests/format/gwt-dump" "$WORK"/traces/*.gwt | grep '^{"table":"kernels"' >"$WORK/kernels"
    (($(wc -l <"$WORK/kernels") == 6050 * $1 + 6000 * $2 && $(grep -c '"estimated":1' "$WORK/kernels") > 4000 * $1))
    grep '"graph_node":null' "$WORK/kernels" | awk -F '[:,]' '
        { for (i = 1; i < NF; i += 2) row[$i] = $(i + 1) }
        { wrong += row["\"end\""] - row["\"start\""] < 2900 || row["\"start\""] < last - 1e5 }
        { last = row["\"start\""] }
        END { print wrong + 0, "of", NR, "are wrong"; exit wrong > 0 }'
}
