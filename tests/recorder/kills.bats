# Healthy jobs that are killed, through the merge and the report.
# shellcheck disable=SC2154  # bats sets $output

load setup

@test "200 jobs killed at random moments merge within the loss limits, and none is a hang" {
    need_built gpuwrap-report
    need_python json
    local runs=200
    [[ -z $ASAN_RUNTIME ]] || runs=32
    run "$PYTHON" "$BATS_TEST_DIRNAME/kills.py" "$BUILD" $runs
    [[ $output == "$runs runs are sound" ]]
}

killed_at_its_time_limit() {
    need_mpi "$1"
    need_built gpuwrap-report "examples/mpi-job.$1"
    # shellcheck disable=SC2034  # for launch
    local LAUNCH_SECONDS=3
    run -124 launch "$1" -n 2 "${GPUWRAP[@]}" -o out "$BUILD/examples/mpi-job.$1" --work 5 --steps 100000
    "$BUILD/gpuwrap-report" --format json out >report.json
    json_holds report.json '.verdict.kind != "hang" and (.ranks | length == 2 and all(.mpi_calls > 5))'
}

@test "a real job that is killed at its time limit is no hang, under MPICH" {
    killed_at_its_time_limit mpich
}

@test "a real job that is killed at its time limit is no hang, under Open MPI" {
    killed_at_its_time_limit openmpi
}
