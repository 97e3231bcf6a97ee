#!/usr/bin/env bats
# Stacks of real programs under a real MPI. MORE_PYTHONS, a list with colons, adds interpreters, and
# SOAK_SECONDS lengthens the test that nothing is harmed.

load ../helpers

setup() {
    need_mpi mpich
    need_native "it has no process_vm_readv"
    need_library LIBDW
    MPICC=$(mpiexec_of mpich)
    export MPICC=${MPICC/%mpiexec*/mpicc}${MPICC##*mpiexec} GPUWRAP_COMMAND=${GPUWRAP[*]@Q}
    PROGRAMS=$SOURCE/tests/stacks/programs
    cd "$BATS_TEST_TMPDIR" || return
}

@test "planted lines in C, C++, Fortran and Python, and what may stand in the way" {
    need_program "${MPICC/mpicc/mpicxx}" "${MPICC/mpicc/mpifort}" objcopy
    need_python
    PYTHONS=$PYTHON${MORE_PYTHONS:+:$MORE_PYTHONS} run_cases frames
}

@test "a program that polls, sleeps, forks, unloads, throws and ends threads is not harmed" {
    need_python ctypes
    need_unsanitized "its own locks do not survive a fork among threads"
    local compiler=${MPICC/mpicc/mpicxx}
    "$compiler" -g -O2 -shared -fPIC -pthread -o churn.so "$PROGRAMS/churn.cpp"
    for number in 1 2; do
        "$compiler" -g -shared -fPIC "-DPLUGIN=$number" -o "plugin$number.so" "$PROGRAMS/churn.cpp"
    done
    "${GPUWRAP[@]}" --no-merge --keep-last 1m -o traces "$PYTHON" "$PROGRAMS/churn.py" "${SOAK_SECONDS:-3}"
}
