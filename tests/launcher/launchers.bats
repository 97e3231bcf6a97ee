#!/usr/bin/env bats
# Ranks and job keys under real launchers. tests/base/test_job.c has those that are only described.
# shellcheck disable=SC2016  # inner shells expand their own variables

load ../helpers
load common

setup() {
    start_afresh
}

# Prints the places that a run of --check found, in the order of the ranks.
places() {
    sed -n 's/^ *ok *rank  *//p' | sort
}

# expected_places COUNT LAUNCHER
expected_places() {
    local rank
    for ((rank = 0; rank < $1; rank++)); do
        echo "$rank of $1, local rank $rank of $1, from $2"
    done
}

# Ranks agree on folder and attempt through a shell, in spite of a batch script's variables.
ranks_agree() {
    need_mpi "$1"
    export SLURM_PROCID=0 SLURM_LOCALID=0 RANK=0 WORLD_SIZE=1 LOCAL_RANK=0
    same "$(launch "$1" -n 3 "${GPUWRAP[@]}" --check | places)" "$(expected_places 3 "$2")"
    local run
    for run in first second; do
        launch "$1" -n 3 sh -c '"$@" && true' sh "${GPUWRAP[@]}" sh -c 'echo $GPUWRAP_JOB $GPUWRAP_OUTPUT' >$run
        same "$(uniq -c $run | awk '{ print $1 }')" 3
    done
    run -1 cmp -s first second
    has "$(<first)" "$PWD/gpuwrap-$3"
}

@test "MPICH's ranks agree, and two runs differ" {
    ranks_agree mpich hydra hydra-
}

@test "Open MPI's ranks agree, and two runs differ" {
    ranks_agree openmpi "Open MPI" ompi-
}

@test "Intel MPI's ranks agree, and two runs get two folders" {
    [[ -x ${INTEL_MPI:-}/bin/mpiexec.hydra ]] || skip "INTEL_MPI does not name an installation of it"
    local run
    for run in first second; do
        PATH=$INTEL_MPI/bin:$PATH timeout 60 mpiexec.hydra -bootstrap fork -n 3 "${GPUWRAP[@]}" \
            printenv GPUWRAP_OUTPUT >$run 3>&- </dev/null
        same "$(uniq -c $run | awk '{ print $1 }')" 3
    done
    run -1 cmp -s first second
}

@test "hydra's attempts differ when its port repeats" {
    need_mpi mpich
    launch mpich -n 2 "${GPUWRAP[@]}" printenv GPUWRAP_JOB | uniq >first
    local port
    port=$(cut -d/ -f2 first | tr -dc 0-9)
    MPIEXEC_PORT_RANGE=$port:$port launch mpich -n 2 "${GPUWRAP[@]}" printenv GPUWRAP_JOB >second ||
        skip "port $port was taken meanwhile"
    same "$(uniq second | cut -d/ -f2)" "$(cut -d/ -f2 first)"
    [[ $(uniq second) != "$(<first)" ]]
}

@test "ranks on two of hydra's hosts agree" {
    need_mpi mpich
    run -0 --separate-stderr launch mpich -hosts localhost,127.0.0.1 -n 4 "${GPUWRAP[@]}" printenv GPUWRAP_JOB
    same "$(uniq -c <<<"$output" | awk '{ print $1 }')" 4
}

@test "one mpiexec inside the other gives the inner ranks" {
    need_mpi mpich
    need_mpi openmpi
    same "$(launch openmpi -n 1 "$(mpiexec_of mpich)" -n 2 "${GPUWRAP[@]}" --check | places)" \
        "$(expected_places 2 hydra)"
}

@test "an agent like torchrun's inside mpiexec gives the ranks, and its restart a new attempt" {
    need_mpi mpich
    need_python
    cat >agent.py <<'END'
import os, subprocess, sys
for restart in "01":
    for rank in "01":
        subprocess.run(sys.argv[1:], check=True, env=dict(
            os.environ, RANK=rank, LOCAL_RANK=rank, WORLD_SIZE="2", LOCAL_WORLD_SIZE="2",
            TORCHELASTIC_RUN_ID="none", TORCHELASTIC_RESTART_COUNT=restart))
END
    same "$(launch mpich -n 1 "$PYTHON" agent.py "${GPUWRAP[@]}" --check | places | uniq)" \
        "$(expected_places 2 torchrun)"

    # The agent may use CUDA too, and must then not look like an earlier run.
    gpuwrap sh -c 'echo $GPUWRAP_JOB; exec "$@"' sh "$PYTHON" agent.py "$BUILD/gpuwrap" printenv GPUWRAP_JOB >seen
    same "$(cut -d/ -f2 seen | uniq | wc -l)" 1
    same "$(cut -d/ -f3 seen | uniq -c | awk '{ print $1 }' | xargs)" "3 2"
}
