#!/usr/bin/env bats
# Real MPI jobs with a planted delay, on Arm alone and on both processors, up to the verdict.
# The delay is long beside the time that qemu takes to translate code.

load ../helpers
load ../e2e/planted

late=(--steps 10 --work 40 --delay 120 --fault sleep)

# judged_by_both RANK: the job merged itself, and each build finds that straggler.
judged_by_both() {
    [[ -s run/run.h5 ]]
    grep -qi "rank $1\b" stderr
    rm run/run.h5
    for judge in "$BUILD" "$NATIVE_BUILD"; do
        BUILD=$judge report run
        holds '[.ranks[] | select(.complete) | .rank] == [0, 1, 2, 3]'
        straggler_is "$1" host
    done
}

arm_job() {
    need_example mpi-job "$1"
    launch "$1" -n 4 "$BUILD/gpuwrap" -o run "$BUILD/examples/mpi-job.$1" "${late[@]}" --rank 2 2>stderr
    judged_by_both 2
}

# Ranks 0 and 1 are on Arm.
mixed_job() {
    local rank example=examples/mpi-job.$1
    need_example mpi-job "$1"
    for rank in 1 3; do
        rm -rf run
        launch "$1" -n 2 "$BUILD/gpuwrap" -o run "$BUILD/$example" "${late[@]}" --rank "$rank" : \
            -n 2 "$NATIVE_BUILD/gpuwrap" -o run "$NATIVE_BUILD/$example" "${late[@]}" --rank "$rank" \
            2>stderr
        judged_by_both "$rank"
    done
}

@test "MPICH on Arm: the straggler is named" {
    arm_job mpich
}

@test "Open MPI on Arm: the straggler is named" {
    arm_job openmpi
}

@test "MPICH on both processors: the straggler is named, whichever it is on" {
    mixed_job mpich
}

@test "Open MPI on both processors: the straggler is named, whichever it is on" {
    mixed_job openmpi
}
