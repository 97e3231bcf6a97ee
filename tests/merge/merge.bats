#!/usr/bin/env bats
# gpuwrap-merge on planted traces. The cases are in Python, which reads the results with h5py.

load ../helpers

@test "records are sorted, aligned, tied and matched" {
    need_program h5dump
    run_cases records
}

@test "the attempts in a folder are told apart" {
    run_cases attempts
}

@test "bad input and interruptions lose nothing" {
    need_program h5repack
    need_built tests/simulator/simulate
    run_cases inputs
}

@test "a damaged run file is refused" {
    need_unsanitized "HDF5 leaks what it has read of a damaged file"
    run_cases checksums
}

@test "many ranks and many events need no more than few" {
    need_program h5diff /usr/bin/time
    need_built tests/simulator/simulate
    run_cases scale
}

@test "a selection of traces reads little, and gives what it gives of the run file" {
    need_built tests/simulator/simulate
    run_cases excerpt
}

team_cases() {
    need_mpi "$1"
    need_built tests/simulator/simulate
    MPIEXEC=$(mpiexec_of "$1")
    export MPIEXEC "${ONE_MACHINE_MPI[@]}"
    ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0 run_cases team 3>&-
}

@test "--mpi writes what the serial merge writes, under MPICH" {
    team_cases mpich
}

@test "--mpi writes what the serial merge writes, under Open MPI" {
    team_cases openmpi
}

@test "the run file's reference is what the records say" {
    need_built tests/merge/reference
    diff <(sed -n '/^## Tables$/,$p' "$SOURCE/docs/run-file.md") <("$BUILD/tests/merge/reference") || {
        echo "bring it up to date with: make update-run-file-reference"
        false
    }
}
