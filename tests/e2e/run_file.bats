# The run file of a real job is plain HDF5, which other programs read without our help.

load ../helpers
load planted

@test "h5dump reads all of run.h5" {
    need_program h5dump
    profile_mpi_job mpich --steps 3 --work 1
    h5dump run/run.h5 >dump 2>errors
    [[ ! -s errors ]]
    grep -q MPI_Allreduce dump
    grep -q 'GROUP "analysis"' dump
    h5dump -d /ranks/rank run/run.h5 | grep -q '(0): 0, 1, 2, 3$'
}

@test "plain h5py reads all of run.h5, and finds each rank's all-reduces" {
    need_python h5py
    profile_mpi_job openmpi --steps 6 --warmup 1 --work 1
    [[ $(read_run_file count_mpi_calls run/run.h5 MPI_Allreduce) == "7 7 7 7" ]]
}
