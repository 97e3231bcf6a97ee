#!/usr/bin/env bats
# Real MPI jobs that slow half-way. The work is a sleep, and the faults are large.

load ../helpers
load planted

@test "ranks that slow together are told so, with the time and the line" {
    local before
    before=$(date +%s)
    profile_mpi_job mpich --steps 60 --work 20 --then --steps 30 --work 60
    holds '.verdict | .kind == "slowdown" and .where.function == "sleep_ms"'
    holds '.slowdowns[0] | .origin == "all" and .slowdown > 1 and .slowdown < 2.2 and .end == null'
    holds ".slowdowns[0].wall_ns / 1e9 | . > $before + 1 and . < $(date +%s)"
}
