#!/usr/bin/env bats
# The verdict's line in real jobs. Debian's LAMMPS and mpi4py are built for Open MPI.

load ../helpers

@test "C, C++, Fortran and Python: the planted line, a killed hang, and LAMMPS's pair computation" {
    need_mpi openmpi
    need_native "it has no process_vm_readv"
    need_unsanitized "its frames hide the C library's"
    need_library LIBDW
    need_python h5py pytest
    MPIEXEC=$(mpiexec_of openmpi)
    need_program "${MPIEXEC/mpiexec/mpicxx}" "${MPIEXEC/mpiexec/mpifort}"
    export "${ONE_MACHINE_MPI[@]?}" MPIEXEC PYTHON GPUWRAP_COMMAND=${GPUWRAP[*]@Q}
    run_cases jobs
}
