#!/usr/bin/env bats
# The real planted traces, cut down or altered as users' traces are. Their README has the true gains.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load simulated

# alter SET FILTER: reports on a copy that jq has changed, given $rank and only_steps(FIRST; LAST).
alter() {
    local rank
    mkdir -p traces
    for rank in 0 1 2 3; do
        zcat "$SOURCE/tests/data/planted/$1/rank$rank.json.gz" | jq -c --argjson rank "$rank" '
            def step($n): first(.traceEvents[]
                | select(.cat == "user_annotation" and .name == "ProfilerStep#\($n)"));
            def only_steps($first; $last): step($first).ts as $from | step($last + 1).ts as $to
                | .traceEvents |= map(select(.ph == "X" and .ts >= $from and .ts < $to));
            '"$2" >"traces/rank$rank.json"
    done
    find traces -empty -delete
    run --separate-stderr report --format json -o report.json traces
    # shellcheck disable=SC2154  # set by run
    [[ $stderr != *"this build cannot read"* ]] || skip "built without simdjson or libarchive"
    ((status == 0))
}

@test "a profile of one or two steps is judged whole" {
    alter late-host 'only_steps(4; 4)'
    holds '.verdict | .ranks == [2] and .cause == "host" and (.speedup | near(2.90; 0.1))'
    alter chain 'only_steps(4; 5)'
    holds '.verdict | .ranks == [3] and .cause == "kernel" and (.speedup | near(2.12; 0.1))'
}

@test "steps that only some ranks recorded do not dilute the speedup" {
    alter chain 'if $rank == 2 then only_steps(3; 9) else only_steps(2; 8) end'
    holds '.verdict | .ranks == [3] and (.speedup | near(2.12; 0.05))'
}

@test "without the culprit's trace, the network is not blamed" {
    alter late-host 'select($rank != 2)'
    holds '.verdict.kind == "unknown" and all(.operations[]; .busbw == null)'
}

@test "a replica that runs other kernels is still compared with its peers" {
    alter slow-kernel 'if $rank == 1 then (.traceEvents[] | select(.cat == "kernel").name)
        |= sub("spin_kernel"; "older_kernel") else . end'
    holds '.verdict | .ranks == [1] and .cause == "kernel" and (.speedup_if_removed | near(2.07; 0.1))'
}

@test "where most ranks are slow, they are named against the quick one" {
    simulate --ranks 4 --fault slow-gpu --on 1-3 --factor 3
    holds '.verdict | (.ranks | sort) == [1, 2, 3] and (.speedup | near($truth.speedup; 0.02))'
}
