#!/usr/bin/env bats
# A real MPI job whose ranks all become slower half-way.

load ../helpers
load planted

profile_two_halves() {
    local mpiexec
    need_mpi mpich
    mpiexec=$(mpiexec_of mpich)
    "${mpiexec/%mpiexec*/mpicc}${mpiexec##*mpiexec}" -g -o job "$SOURCE/tests/e2e/two_halves.c"
    launch mpich -n 2 "${GPUWRAP[@]}" -o run ./job "$1" >stdout 2>stderr
    report run
}

@test "ranks that slow together are told so, with the time and the line" {
    local before
    before=$(date +%s)
    profile_two_halves fault
    holds '.verdict | .kind == "slowdown" and .where.function == "read_input"'
    holds '.slowdowns[0] | .origin == "all" and .slowdown > 1 and .slowdown < 2.5 and .end == null'
    holds ".slowdowns[0].wall_ns / 1e9 | . > $before + 1 and . < $(date +%s)"
}

@test "a phase with other code is no slowdown, although it communicates alike" {
    profile_two_halves phase
    holds '.slowdowns == [] and .verdict.kind != "slowdown" and .pace[-1].relative_time > 2'
}
