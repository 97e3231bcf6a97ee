#!/usr/bin/env bats
# Hangs in which an NCCL operation is queued and has not started, on the stand-ins.

load ../helpers
load ../cuda/job

STEPS='connect repeat 8 [ kernel 2000 allreduce 1024 sync ]'

setup() {
    need_built gpuwrap-report
    use_stand_ins
}

verdict_holds() {
    "$BUILD/gpuwrap-report" --format json "$WORK/traces" >"$WORK/report.json"
    json_holds "$WORK/report.json" "$1"
}

@test "an operation that is queued behind an endless kernel has not been entered" {
    killed_job KILL 3 3 "$STEPS on 1 kernel 30000000 allreduce 1024 MARK sync"
    verdict_holds '(.verdict | .kind == "hang" and .ranks == [1]) and .stuck[0].entered == [0, 2]'
    verdict_holds '.absent[0].doing | test("kernel that never finished")'
    verdict_holds '.verdict.text | test("a kernel on rank 1 never finishes") and (test("branch") | not)'
}

@test "a chain leads across communicators to the rank at its root" {
    killed_job KILL 3 3 "$STEPS on 1 send 64 2 on 2 recv 64 1 sync on 1 sleep 60000
        on 2 recv 64 1 allreduce 1024 MARK sync"
    verdict_holds '.verdict | .kind == "hang" and .ranks == [1]'
    verdict_holds '.absent | map([.rank, .culprit]) == [[1, true], [2, false]]'
}
