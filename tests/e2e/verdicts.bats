# Real MPI jobs with a planted delay, from the launcher to the verdict. Four ranks may share two
# cores, so the delays are long beside a time slice.

load ../helpers
load planted

late=(--steps 10 --work 40 --delay 80)

late_before_allreduce() {
    profile_mpi_job "$1" "${late[@]}" --fault sleep --rank 2
    straggler_is 2 host
    # Three ranks wait 80 ms in each of ten steps.
    holds '.ranks[2].blame_ns | . > 0.6 * 2.4e9 and . < 1.5 * 2.4e9'
    holds '.ranks[2].blame_ns > 0.8 * ([.ranks[].blame_ns] | add)'
    holds '.verdict.speedup > 1.5 and .verdict.speedup < 3.3'
    # A run this small merges itself and prints its verdict.
    [[ -s run/run.h5 ]]
    grep -qi 'rank 2\b' stderr
}

late_root() {
    profile_mpi_job "$1" "${late[@]}" --pattern reduce --bytes 1048576 --fault sleep --rank 1
    straggler_is 1 host
}

late_non_root() {
    profile_mpi_job "$1" "${late[@]}" --pattern broadcast --bytes 1048576 --fault sleep --rank 3
    straggler_is 3 host
}

# Rank 3 reaches every all-reduce last.
late_in_chain() {
    profile_mpi_job "$1" "${late[@]}" --pattern chain --fault sleep --rank 1
    straggler_is 1 host
}

@test "MPICH: a rank that sleeps before each MPI_Allreduce is the straggler" {
    late_before_allreduce mpich
}

@test "Open MPI: a rank that sleeps before each MPI_Allreduce is the straggler" {
    late_before_allreduce openmpi
}

@test "MPICH: the late root of a large reduce is named" {
    late_root mpich
}

@test "Open MPI: the late root of a large reduce is named" {
    late_root openmpi
}

@test "MPICH: a late non-root of a large broadcast is named" {
    late_non_root mpich
}

@test "Open MPI: a late non-root of a large broadcast is named" {
    late_non_root openmpi
}

@test "MPICH: a delay is traced back through a chain of messages" {
    late_in_chain mpich
}

@test "Open MPI: a delay is traced back through a chain of messages" {
    late_in_chain openmpi
}

@test "with nothing planted the job is balanced" {
    profile_mpi_job openmpi --steps 8 --work 250
    holds '.verdict | .kind == "balanced" and .ranks == []'
}

@test "a delay that moves from rank to rank is called rotating" {
    profile_mpi_job openmpi --steps 12 --work 40 --delay 80 --fault sleep --when rotating
    holds '.verdict.kind == "rotating"'
}

@test "a rank that writes a checkpoint now and then is named" {
    profile_mpi_job openmpi --steps 15 --work 40 --delay 300 --fault write --rank 3 --when occasional
    straggler_is 3 host
}
