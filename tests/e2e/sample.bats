# The planted runs of verdicts.bats under --sample. At 25% the windows hold collectives 0-31 and
# 128-175.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load planted

# sample_mpi_job MPI [EXAMPLE'S OPTION]...
sample_mpi_job() {
    GPUWRAP_SAMPLE=25% profile_mpi_job "$@" --steps 180 --work 2 --fault sleep
    holds '.job.recorded_share | . > 0.2 and . < 0.8'
    holds '.job.steps >= 70 and .job.steps <= 80 and .warnings == []'
    holds '.job as $job | all(.ranks[];
        .mpi_ns + .outside_mpi_ns < 1.2 * $job.recorded_share * $job.duration_ns)'
    grep -q estimates stderr
}

# MPICH's ranks spin. On two cores that delays the last by up to 5 ms a step, which must not count.
@test "MPICH: a sample traces a delay back through a chain of messages" {
    sample_mpi_job mpich --pattern chain --rank 1 --delay 48
    straggler_is 1 host
}

@test "Open MPI: a sample shows a delay that rotates" {
    sample_mpi_job openmpi --when rotating --delay 16
    holds '.verdict.kind == "rotating"'
}
