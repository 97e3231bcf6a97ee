#!/usr/bin/env bats
# Each language's way into MPI, through to the verdict.

load ../helpers
load mpis

names_rank_2() {
    need_built gpuwrap-report
    "$BUILD/gpuwrap-report" --format json traces >report.json
    json_holds report.json '.verdict.kind == "straggler" and .verdict.ranks == [2]'
}

in_c() {
    compile straggler
    record_exactly 4 ./straggler
    names_rank_2
    json_holds report.json '[.ranks[].mpi_calls] == [12, 12, 12, 12]'
}

@test "C: exact counts, and the straggler" {
    each_mpi in_c
}

in_fortran() {
    [[ $MPIFORT ]] || return 0 # the standard ABI has no Fortran library
    need_program "$MPIFORT"
    PATH=$PATH:${MPIFORT%/*} "$MPIFORT" -w "-DBINDING=$1" -o straggler "$PROGRAMS/straggler.F90"
    record_exactly 3 ./straggler
    names_rank_2
}

@test "mpif.h: exact counts, and the straggler" {
    each_mpi in_fortran 1
}

@test "use mpi: exact counts, and the straggler" {
    each_mpi in_fortran 2
}

@test "use mpi_f08: exact counts, and the straggler" {
    each_mpi in_fortran 3
}

in_python() {
    record_exactly 3 "$1" "$PROGRAMS/straggler.py"
    names_rank_2
}

@test "mpi4py: exact counts, and the straggler" {
    each_mpi4py in_python
}

some_ranks() {
    compile communicators
    mpi_run -n 1 ./communicators : -n 2 "${GPUWRAP[@]}" --no-merge -o traces ./communicators : \
        -n 1 ./communicators
    summarise
    shows .ranks '[1, 2]'
    shows '[.faults[] | select(startswith("rank"))]' '[]'
    shows '[.members[] | select(.name == "merged 0") | .identity] | [length, (unique | length)]' \
        '[2, 1]'
}

@test "a job finishes with only some ranks wrapped" {
    each_mpi some_ranks
}
