#!/usr/bin/env bats
# Each way in which ranks can meet, through to the verdict.

load ../helpers
load mpis

# judge COMMAND...: leaves report.json, and what the program printed in truth.json.
judge() {
    need_built gpuwrap-report
    rm -rf traces data*
    mpi_run -n 2 "${GPUWRAP[@]}" --no-merge -o traces "$@" >truth.json
    "$BUILD/gpuwrap-report" --format json traces >report.json
    json_holds report.json '.warnings == []'
}

# blames_rank_1 MS: its fix must save about that much in each step, of which there are at most five. On
# a loaded machine the rest of a step may take any time, and a lack of cores may outweigh the straggler;
# then the wait for it must still be seen.
# shellcheck disable=SC2016  # jq's variables
blames_rank_1() {
    json_holds report.json '([.job.steps // 4.5, 5] | min * $ms * 1e6) as $delay |
        if .verdict.text | startswith("A lack of cores")
        then [.ranks[0].wait_ns, .ranks[1].excess_ns] | min > 0.5 * $delay
        else .verdict.kind == "straggler" and .verdict.ranks == [1] and
            (.job.steady_ns * (1 - 1 / .verdict.speedup_if_removed) / $delay | . > 0.7 and . < 1.5)
        end' --argjson ms "$1"
}

# late_in WAY...: of five steps with a delay of 60 ms, the first may count as start-up.
late_in() {
    compile meetings "${MORE_FLAGS[@]}"
    for way in "$@"; do
        echo "$way"
        judge ./meetings "$way" 4
        [[ ! -s truth.json && $way =~ partitioned|arrived ]] || blames_rank_1 60
    done
}

@test "the late rank and its gain: fences, epochs, and making and freeing windows" {
    each_mpi late_in fence epoch epoch_polled create release
}

@test "the late rank and its gain: locks and flushes" {
    each_mpi late_in lock flush held_lock
}

@test "the late rank and its gain: collective file I/O" {
    each_mpi late_in write_all read_all split immediate synchronise reopen
}

@test "the late rank and its gain: partitioned messages, where the MPI has them" {
    each_mpi late_in partitioned arrived
}

@test "the late rank and its gain: loops that work a little between polls" {
    each_mpi late_in busy_test busy_probe
}

hdf5() {
    local package=hdf5-${MPICC##*.}
    [[ $MPICC == /usr/bin/mpicc.* ]] || return 0 # it must be built for that MPI
    pkg-config --exists "$package" || skip "pkg-config does not know $package"
    read -ra MORE_FLAGS <<<"-DWITH_HDF5 $(pkg-config --cflags --libs "$package")"
    late_in hdf5
    json_holds report.json '.files | any(.name == "data.h5" and .write_bytes >= 5 * 2 * 4096)'
}

@test "the late rank and its gain: parallel HDF5" {
    need_unsanitized "its runtime, if preloaded, leaves a lock of libc held in programs that link HDF5"
    each_mpi hdf5
}

# The fence, the epoch and the write each hold a wait.
waits_in_all_three() {
    blames_rank_1 125
    json_holds report.json '[.operations[] | select(.wait_ns > 60e6) | .kind
        | sub("Start|Complete|Wait"; "Epoch")] | unique == ["FileWriteAll", "WinEpoch", "WinFence"]'
    json_holds report.json '[.files[] | [.name, .writes, .write_bytes]] == [["data", 8, 32]]'
}

in_fortran() {
    [[ $MPIFORT ]] || return 0
    need_program "$MPIFORT"
    PATH=$PATH:${MPIFORT%/*} "$MPIFORT" -w -o meetings "$PROGRAMS/meetings.F90"
    judge ./meetings
    waits_in_all_three
}

@test "windows and files from Fortran" {
    each_mpi in_fortran
}

in_python() {
    judge "$1" "$PROGRAMS/meetings.py"
    waits_in_all_three
}

@test "windows and files from mpi4py" {
    each_mpi4py in_python
}

overlap() {
    compile meetings
    judge ./meetings overlap_always 5
    json_holds report.json '[.operations[] | select(.kind == "Recv") | .wait_ns] | add < 30e6'
}

@test "work that polls on the side stays work" {
    each_mpi overlap
}

event() {
    compile meetings
    judge ./meetings event 5
    json_holds report.json '.verdict.kind != "balanced" and (.verdict.ranks | . == [] or . == [1])'
}

@test "a rank that spins on its window is not taken to compute" {
    each_mpi event
}

checkpoint() {
    compile meetings
    judge ./meetings checkpoint 5
    json_holds report.json '.files | length == 1 and (.[0] | .writes == 12 and .reads == 0 and
        .write_bytes == 12 * 8388608 and (.write_bandwidth * .write_ns / .write_bytes - 1 | fabs) < 0.01)'
    json_holds report.json '[.findings[].kind] | index("io") and
        . - ["io", "structural", "host", "rotating", "imbalance", "straggler"] == []'
    json_holds report.json '.ledger[] | select(.account == "transfer") | .time_ns == 0'
}

@test "files get bytes and bandwidth, and their time is not taken for the network's" {
    each_mpi checkpoint
}
