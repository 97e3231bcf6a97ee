#!/usr/bin/env bats
# Runs that are analysed one segment after another. properties.bats has more, in small segments.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load simulated

# 8 ranks have 40 operations in each step.
LONG=(--pattern halo --work 100us --fault host-computing --delay 30us --on 5)

peak_kib() {
    /usr/bin/time -f %M -o peak "$@" >/dev/null
    cat peak
}

@test "a run of three times the length gets its verdict in as little memory, alone or on a team" {
    need_unsanitized "ASan has memory of its own"
    need_program /usr/bin/time h5diff
    need_mpi mpich
    simulate "${LONG[@]}" --steps 30000
    short=$(peak_kib "$BUILD/gpuwrap-report" --from 0 run.h5)
    env "${ONE_MACHINE_MPI[@]}" "$(mpiexec_of mpich)" -n 3 "$BUILD/gpuwrap-merge" --mpi -q -o team.h5 run </dev/null
    h5diff -q run.h5 team.h5 /analysis

    simulate "${LONG[@]}" --steps 90000
    holds '.verdict.ranks == [5] and (.verdict.speedup_if_removed | near($truth.speedup; 0.01))'
    holds '(.operations[] | select(.kind == "AllReduce").count) == 90000 and (.steps | length) < 5000'
    holds '([.steps[].count] | add) >= 90000 and (.job.steps | near(90000; 0.0001))'
    report --section steps run.h5 | grep -q 'A row has the mean of the steps up to the next'
    (($(peak_kib "$BUILD/gpuwrap-report" --from 0 run.h5) < short * 5 / 4))
}

in_segments() {
    need_built tests/analysis/report-in-small-segments
    "$BUILD/tests/analysis/report-in-small-segments" --format json "$@" >report.json
}

@test "a network that slows half-way is found across segments" {
    simulate --fault falling-bandwidth --factor 3 --bandwidth 5GB --steps 4000 --kernels 4
    in_segments run
    holds 'finding("falling_bandwidth") | (.speedup | near($truth.speedup; 0.02)) and (.evidence | test("As seen"))'
}

@test "--from, --to and --step-at hold in segments" {
    simulate --pattern halo --steps 2000 --ranges
    report --format json --from 5s --to 15s run.h5 >whole.json
    in_segments --from 5s --to 15s run.h5
    json_holds report.json '[.ranks[] | .mpi_calls, .wait_ns] == [$whole[0].ranks[] | .mpi_calls, .wait_ns]
        and (.steps | map(.balanced_ns) | unique) == [null]' --slurpfile whole whole.json
    in_segments --step-at MPI_Allreduce run.h5
    holds '.job.step_source == "step_at" and (.job.steps | near(2000; 0.002))'
    run -2 in_segments --step-at nothing run.h5
    [[ $output == *"--step-at 'nothing'"* ]]
}

@test "a hang at the end of a long run is explained" {
    need_mpi mpich
    need_built gpuwrap
    mpiexec=$(mpiexec_of mpich)
    "${mpiexec/%mpiexec*/mpicc}${mpiexec##*mpiexec}" -o job "$SOURCE/tests/analysis/late_hang.c"
    env "${ONE_MACHINE_MPI[@]}" "HANG=$PWD" timeout -k 5 60 "$mpiexec" -n 2 "${GPUWRAP[@]}" --no-merge -o run ./job mark \
        </dev/null >log 2>&1 3>&- &
    job=$!
    while [[ ! -e mark ]] && kill -0 "$job"; do sleep 0.1; done
    sleep 3
    kill "$job"
    wait "$job" || true
    wait_for_processes_with "HANG=$PWD"
    in_segments run
    holds '.verdict.kind == "hang" and .verdict.ranks == [1] and .stuck[0].waiting == [0]'
    holds '(.absent[0].doing | test("last operation")) and .moments[0].reason == "hang"'
}
