# Jobs under --watch, for the stand-ins and for a real GPU: `load watching` after job.
# shellcheck disable=SC2016,SC2034  # jq's variables; for job.bash and the tests

OPTIONS=(--watch)
WATCHED_HANGS=(absent absent_from_graph silent_sender)
INTO_PAUSE='connect repeat 8 [ kernel 2000 allreduce 64 sync ] sleep 2500 repeat 8 [ allreduce 64 sync ]'

absent() {
    killed_job KILL 3 3 "$INTO_PAUSE on 1 sleep 60000 repeat 5 allreduce 64 MARK sync"
    holds 'each_rank(operations | length <= 8)'
    true_of_report '(.verdict | [.kind, .pattern, .ranks] == ["hang", "absent", [1]]) and
        (.stuck | map([.ordinal, .waiting]) == [[16, [0, 2]]])'
}

absent_from_graph() {
    killed_job KILL 3 3 "$INTO_PAUSE capture [ kernel 5 allreduce 64 ] repeat 4 [ replay sync ]
        on 2 sleep 60000 replay MARK sync"
    true_of_report '.verdict | [.kind, .pattern, .ranks] == ["hang", "absent", [2]]'
}

silent_sender() {
    killed_job KILL 3 2 "$INTO_PAUSE on 1 send 64 0 on 0 recv 64 1 sync on 1 sleep 60000 recv 64 1 MARK sync"
    true_of_report '.verdict | [.kind, .pattern, .ranks] == ["hang", "absent", [1]]'
}

disagreeing() {
    killed_job KILL 3 3 "$INTO_PAUSE on 0 allgather 64 on 1 allreduce 64 on 2 allreduce 64
        kernel 30000000 repeat 20 allreduce 64 MARK sync"
    true_of_report '.verdict | [.kind, .pattern, .ranks] == ["hang", "mismatch", [0]]'
}

# NCCL's plugin hears nothing of this job. Its steps take 20 ms for ten seconds, and then 60 ms.
slowed_graph() {
    sound_job 1 'init capture kernel 20000 repeat 500 [ replay sync ]
        capture kernel 60000 repeat 100 [ replay sync ]'
    holds 'kernels | map(select(.end - .start > 50e6)) | length | . > 10 and . < 100'
}

on_demand() {
    sound_job 2 "connect sleep 2500 repeat 30 [ kernel 20000 allreduce 64 sync ]
        on 0 write $WORK/traces/open-window 1s repeat 100 [ kernel 20000 allreduce 64 sync ]"
    [[ $(find "$WORK/traces" -type f ! -name '*.gwt') == '' ]]
    holds 'operations | group_by(.rank) | map(map(.ordinal)) |
        length == 2 and .[0][0] == .[1][0] and .[0][0] > 0 and all(length > 2 and length < 60)'
}

DETACHINGS='def detachings: rows("notes") | map(select(.text == "CUPTI was detached").time);
    def openings: rows("windows") | map(select(.open == 1).time);'

# Steps of 20 ms, which take 40 ms from ten seconds on. The graph is captured after CUPTI has left.
halfway_in_graph() {
    local ranks=$1 late=$(($1 - 1))
    JOB_SECONDS=60 sound_job "$ranks" "connect repeat 180 [ kernel 20000 sync sync ] capture [ kernel 20000 $2 ]
        repeat 400 [ replay sync ] repeat 220 [ on $late sleep 20 replay sync ]"
    holds "$DETACHINGS"' each_rank(openings[-1] as $last | detachings | map(select(. < $last)) | length > 1)'
    holds "$DETACHINGS"' each_rank(detachings[-1] > openings[-1])'
    holds 'launched and each_rank(carried | map(select(.round > 400)) | length > 20 and all(.kernel))'
}

straggler_from_halfway() {
    halfway_in_graph 2 'allreduce 64'
    true_of_report '.verdict | [.kind, .ranks, .cause, .where.callee] == ["straggler", [1], "host", "usleep"]'
}

# NCCL's plugin hears of this graph only when it is captured.
silent_graph_from_halfway() {
    halfway_in_graph 1 'group [ send 64 0 recv 64 0 ]'
    true_of_report '(.slowdowns | length == 1) and (.verdict.text | test("usleep"))'
}

# Rank 0 cannot send before rank 1 has had its message, which is launched after the pause.
waiting_receive() {
    sound_job 2 "connect connect comm 0 repeat 180 [ kernel 20000 allreduce 64 sync ]
        on 0 [ send 64 1 sync comm 1 recv 64 1 sync ] on 1 [ recv 64 0 sync comm 1 send 64 0 sync ]
        on 0 [ stream 1 comm 1 recv 64 1 write $WORK/traces/open-window 100ms sleep 2000 stream 0 comm 0 send 64 1 sync-device ]
        on 1 [ comm 0 recv 64 0 sync comm 1 send 64 0 sync ]"
    said 2 'CUPTI stays attached.*sends or receives'
    holds "$DETACHINGS"' each_rank(detachings | length > 0)'
}
