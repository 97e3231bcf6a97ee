#!/usr/bin/env bats
# Programs with no MPI, or one that is not recognised.

load ../helpers
load mpis

setup() {
    need_program cc
    cd "$BATS_TEST_TMPDIR" || return
    cc -shared -fPIC -o libstrange.so "$PROGRAMS/strange_mpi.c"
}

same_when_wrapped() {
    "$@" >plain
    "${GPUWRAP[@]}" --no-merge -o traces "$@" >wrapped 2>messages
    diff plain wrapped
}

@test "a program that looks for MPI finds only what it would have found" {
    for binding in lazy now; do
        cc -D_GNU_SOURCE -fPIE -pie "-Wl,-z,$binding" -o prober "$PROGRAMS/prober.c" -ldl
        same_when_wrapped ./prober ./libstrange.so
        grep -q 'weak references: 0 0' wrapped
        [[ $(grep MPI_Init\  wrapped) == $'MPI_Init missing\nMPI_Init found' ]]
    done
}

@test "an MPI that is not recognised gets its arguments untouched, with one warning" {
    for hash in gnu sysv; do
        cc -shared -fPIC "-Wl,--hash-style=$hash" -o libstrange.so "$PROGRAMS/strange_mpi.c"
        cc -DUSER -o user "$PROGRAMS/strange_mpi.c" "$PWD/libstrange.so"
        same_when_wrapped ./user
        [[ $(grep -c 'this MPI is not recognised' messages) == 1 ]]
    done
}
