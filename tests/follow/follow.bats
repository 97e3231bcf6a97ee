#!/usr/bin/env bats
# gpuwrap-report --follow.

load ../helpers
load ../e2e/planted

@test "planted jobs: faults, hiccups, checkpoints, hangs, windows, attempts and endings" {
    run_cases follow
}

# follow_mpi_job GPUWRAP'S OPTION...: the job would run for minutes, and is ended by the alarm.
follow_mpi_job() {
    need_example mpi-job mpich
    timeout 100 "$BUILD/gpuwrap-report" --follow run --fail-if verdict=straggler --for 0 \
        --culprit-hosts hosts >lines 3>&- &
    local follower=$! mark=FOLLOWED=$BASHPID status=0
    ASAN_OPTIONS=detect_leaks=0 env "${ONE_MACHINE_MPI[@]}" "$mark" "$(mpiexec_of mpich)" -n 2 \
        "${GPUWRAP[@]}" -o run "$@" "$BUILD/examples/mpi-job.mpich" --steps 5000 --work 5 \
        --fault sleep --rank 1 --delay 30 >/dev/null 2>&1 3>&- &
    wait "$follower" || status=$?
    kill "$!"
    wait_for_processes_with "$mark"
    ((status == 3))
    grep 'straggler: Rank 1 ' lines
    [[ $(<hosts) == "$(uname -n)" ]]
}

@test "a real job is followed while --keep-last changes its files" {
    follow_mpi_job --keep-last 1s
    [[ -z $(find run -name '*.gwt' ! -name '*.*.*.*.gwt') ]]
}

@test "a real job is followed under --watch" {
    follow_mpi_job --watch
}

@test "wrong usage is refused" {
    touch file
    for options in 'a b' '--format json a' '--format prometheus a' '--from 1s a' '--for 1s a' \
        '--fail-if verdict=slowdown a' '--culprit-hosts x a' '--fail-if warnings>0 a' '--fail-if step>1 --for x a'; do
        read -ra words <<<"$options"
        run -2 "$BUILD/gpuwrap-report" --follow "${words[@]}"
    done
    run -1 "$BUILD/gpuwrap-report" --follow file
    [[ $output == *"file is no folder"* ]]
    run -1 "$BUILD/gpuwrap-report" --follow a -o no/such.prom
    mkdir newer
    printf '\x89GWT\r\n\x1a\n\x63\0\0\0\0\0\0\0' >newer/rank0.gwt
    run -1 "$BUILD/gpuwrap-report" --follow newer
    [[ $output == *"format version 99"* ]]
}
