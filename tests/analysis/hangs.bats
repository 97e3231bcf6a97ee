#!/usr/bin/env bats
# Planted hangs: real MPI jobs, NCCL's stand-in, and recordings of real NCCL on an H100.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load simulated

FAULTS=(none absent skipped size root order chain crash)
HANGS=$SOURCE/tests/data/hangs

# Lets a job stand in its fault for a while, and ends it. One is reported on while it runs.
run_hang() {
    local mpi=$1 fault=$2 folder=${3:-$BATS_FILE_TMPDIR}/$1-$2 job
    mkdir "$folder"
    # Open MPI's launchers can fail when they make their folder in one TMPDIR at the same moment.
    env "${ONE_MACHINE_MPI[@]}" "HANG=$folder" "TMPDIR=$folder" \
        timeout -k 5 60 nice "$(mpiexec_of "$mpi")" -n 4 \
        "${GPUWRAP[@]}" --no-merge -o "$folder/run" "$BATS_FILE_TMPDIR/job.$mpi" "$fault" "$folder/mark" \
        </dev/null >"$folder/log" 2>&1 3>&- &
    job=$!
    while [[ ! -e $folder/mark ]] && kill -0 "$job"; do sleep 0.1; done
    sleep 4
    [[ $mpi-$fault != mpich-absent ]] || report --format json "$folder/run" >"$folder/live.json" || true
    kill "$job" 2>/dev/null || true
    wait "$job" || true
    wait_for_processes_with "HANG=$folder"
}

setup_file() {
    local mpi mpiexec fault pids
    need_built gpuwrap-report
    for mpi in mpich openmpi; do
        mpiexec=$(mpiexec_of "$mpi") || continue
        "${mpiexec/%mpiexec*/mpicc}${mpiexec##*mpiexec}" -o "$BATS_FILE_TMPDIR/job.$mpi" \
            "$SOURCE/tests/analysis/hang_job.c" || continue
        # Hung ranks may spin, and would starve those that are still starting.
        pids=()
        for fault in "${FAULTS[@]}"; do
            run_hang "$mpi" "$fault" &
            pids+=($!)
            ((${#pids[@]} % 4)) || wait "${pids[@]}"
        done
    done
}

# each_mpi FAULT FILTER...: the filters hold of the killed job under both MPIs.
each_mpi() {
    local mpi filter
    for mpi in mpich openmpi; do
        need_mpi "$mpi"
        echo "$mpi"
        report --format json "$BATS_FILE_TMPDIR/$mpi-$1/run" >report.json
        for filter in "${@:2}"; do holds "$filter"; done
    done
}

hang_of() {
    echo ".verdict | .kind == \"hang\" and .pattern == \"$1\" and .ranks == [$2]"
}

@test "MPI: a rank that never enters is named, with what it was doing" {
    each_mpi absent "$(hang_of absent 2)" \
        '.stuck[0] | .kind == "AllReduce" and .entered == [0, 1, 3] and .absent == [2]' \
        '.absent[0] | .culprit and (.doing | test("outside CUDA, NCCL and MPI, asleep"))'
}

@test "MPI: in a job that is still running, the rank has only stood still" {
    need_mpi mpich
    cp "$BATS_FILE_TMPDIR/mpich-absent/live.json" report.json
    holds '.verdict | .kind == "unknown" and (.text | test("^Rank 2 .*has stood still for [3-9]"))'
    holds '(.verdict.text | test("still running")) and .stuck[0].absent == [2]'
    holds 'all(.ranks[]; .ending == null)'
}

@test "MPI: a rank that skips a collective and finalises is named" {
    each_mpi skipped '.verdict | .kind == "hang" and .ranks == [2]' \
        '.verdict.text | test("Finalize")'
}

@test "MPI: a rank with another size is named" {
    each_mpi size "$(hang_of mismatch 2)" '.verdict.text | test("rank 2 called AllReduce with 0 bytes"; "i")'
}

@test "MPI: a rank with another root is named" {
    each_mpi root "$(hang_of mismatch 2)" '.stuck[0].disagreement | test("root 3")'
}

@test "MPI: two communicators in opposite order are a deadlock" {
    each_mpi order "$(hang_of deadlock 2)" '[.stuck[].waiting] | sort == [[0, 1, 3], [2]]'
}

@test "MPI: a chain of receives leads to the rank at its root" {
    each_mpi chain "$(hang_of absent 2)" \
        '[.stuck[] | [.waiting[0], .absent[0]]] | .[0] == [3, 2] and sort == [[0, 1], [1, 3], [3, 2]]'
}

@test "MPI: a healthy job that is killed is no hang" {
    each_mpi none '.verdict.kind != "hang" and .stuck == []'
}

@test "MPI: hangs are explained also where --watch has no window" {
    need_mpi mpich
    local fault pids=()
    for fault in absent size order chain; do
        GPUWRAP_WATCH=1 GPUWRAP_DELAY=1h run_hang mpich "$fault" "$PWD" &
        pids+=($!)
    done
    wait "${pids[@]}"
    for fault in absent:absent size:mismatch order:deadlock chain:absent; do
        report --format json "mpich-${fault%:*}/run" >report.json
        holds "($(hang_of "${fault#*:}" 2)) and all(.ranks[]; .mpi_calls == 0)"
    done
}

@test "MPI: after a crash, the report says who ended first and how" {
    need_unsanitized "it handles SIGSEGV itself, and exits"
    each_mpi crash '.verdict.kind != "hang"' '.ranks[2].ending | test("^signal 11")' \
        '.verdict.text | test("^Rank 2 ended.*: signal 11")'
}

@test "real NCCL: a skipped collective, a mismatched size, opposite orders and a healthy job" {
    report --format json "$HANGS/skipped_collective" >report.json
    holds "($(hang_of absent 2)) and .stuck[0].ordinal == 8"
    report --format json "$HANGS/mismatched_size" >report.json
    holds "$(hang_of mismatch 1)"
    report --format json "$HANGS/opposite_order" >report.json
    holds "$(hang_of deadlock 0)"
    report --format json "$HANGS/healthy_job_killed" >report.json
    holds '.verdict.kind != "hang"'
}

@test "a rank whose trace is missing or cut short is no culprit" {
    cp -r "$HANGS/skipped_collective" run
    chmod -R u+w run
    truncate -s "$(($(stat -c %s run/rank2.*) / 2))" run/rank2.*
    for _ in cut missing; do
        report --format json run >report.json
        holds '.verdict | .kind == "unknown" and .ranks == [] and (.text | test("may hang"))'
        rm -f run/rank2.*
    done
}

@test "a rank that is stopped in a running job has not ended" {
    need_mpi mpich
    env "${ONE_MACHINE_MPI[@]}" "HANG=$PWD" timeout -k 5 60 "$(mpiexec_of mpich)" -n 2 \
        "${GPUWRAP[@]}" --no-merge -o run "$BATS_FILE_TMPDIR/job.mpich" none mark </dev/null >log 2>&1 3>&- &
    job=$!
    until [[ -e mark && -n $(compgen -G 'run/rank1.*.gwt') ]] || ! kill -0 "$job"; do sleep 0.1; done
    pid=$(basename run/rank1.*.gwt .gwt)
    kill -STOP "${pid##*.}"
    report --format json run >report.json || true
    kill -CONT "${pid##*.}"
    kill "$job"
    wait "$job" || true
    wait_for_processes_with "HANG=$PWD"
    holds '.verdict.text | test("still running, but 1 of its ranks") and (test("ended") | not)'
}
