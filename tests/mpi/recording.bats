#!/usr/bin/env bats
# What the traces of C programs hold.

load ../helpers
load mpis

exactly() {
    compile "$1"
    record_exactly "$2" "./$1"
}

collectives() {
    exactly collectives 3
    shows '[.operations[] | select(.kind == "AllReduce") | .datatype] | unique' '["MPI_DOUBLE"]'
    shows '[.operations[] | select(.kind == "Gather") | .peer] | unique' '[1]'
    shows '[.settings[] | select(.name == "MPI version") | .value | test("MPI.*[0-9]")]' \
        '[true, true, true]'
}

@test "every collective is recorded in every form, with its size" {
    each_mpi collectives
}

messages() {
    exactly messages 3
    shows '[.operations[] | select(.end == null) | [.rank, .kind, .tag]]' '[[2, "Send", 50]]'
    shows '[.operations[].basis] | unique' '["counted"]'
}

@test "each receive gets the key of the send that it took" {
    each_mpi messages
}

objects() {
    exactly objects 3
    shows '[.operations[] | select(.kind | startswith("File")) | .file] | unique' '["absent", "data"]'
    shows '[.operations[] | select(.kind == "Put") | (.peer - .member + 3) % 3] | unique' '[1]'
}

@test "every call on a window, a file or partitions gives its operations, with their sizes" {
    each_mpi objects
}

crowded() {
    compile crowded
    mpi_run -n 1 "${GPUWRAP[@]}" --no-merge -o traces ./crowded 2>messages
    grep -q 'could not be numbered' messages
    "$BUILD/tests/format/gwt-dump" traces/*.gwt | grep '"kind":"Recv"' |
        jq -s 'map(select(.end))' >summary.json
    shows '[.[] | select(.ordinal == null) | .bytes] | sort' '[0, 1, 2, 3]'
    shows '[.[] | select(.ordinal and .ordinal % 1000 == .bytes)] | length' 16384
}

@test "receives that are held up for too long get no ordinal, and the rest stay right" {
    each_mpi crowded
}

communicators() {
    exactly communicators 4
    shows '[.members[] | select(.name | startswith("MPI_") | not)] |
        [group_by(.name), group_by(.identity), group_by([.name, .identity])] | map(length)' \
        '[25, 25, 25]'
    shows '[.members[] | select(.name == "most 0") | [.rank, .member]]' '[[0, 2], [2, 1], [3, 0]]'
}

@test "members agree on each communicator's identity, and no two share one" {
    each_mpi communicators
}

sessions() {
    compile sessions
    [[ $(mpi_run -n 1 ./sessions) == old ]] || record_exactly 2 ./sessions
}

@test "a program that uses sessions alone is recorded" {
    each_mpi sessions
}

threads() {
    exactly threads 2
    shows '[.mpi_calls[] | select(.rank == 0) | .thread] | unique | length' 4
}

@test "threads that call MPI at once keep exact counts and keys" {
    each_mpi threads
}

waiting() {
    exactly waiting 2
    shows '[.mpi_calls[] | select(.name == "MPI_Improbe")] | length' 20
    shows '[.mpi_calls[] | select(.name == "MPI_Test") | .calls] | add > 10 * length' true
    # shellcheck disable=SC2016  # jq's variable
    shows '. as $all | .operations[] | select(.kind == "Recv" and .tag == 1) | .end as $finish |
        $all.mpi_calls[] | select(.rank == 0 and .end == $finish) | .name' '"MPI_Probe"'
}

@test "polling is folded, work between polls is not, and a probe keeps its wait" {
    each_mpi waiting
}

errors() {
    compile errors
    mpi_run -n 2 ./errors "$@" >plain
    record 2 ./errors "$@" >wrapped
    diff plain wrapped
    shows '[.faults[] | select(test("calls missing"))]' '[]'
    shows '[.operations[] | select(.kind == "Recv") | .ordinal]' '[0, 1, 2, 3]'
    shows '[.operations[] | select(.kind == "Send") | .rank] | unique' '[1]'
    shows '[.operations[] | select(.kind == "Barrier") | .ordinal]' '[1, 1]'
}

@test "errors and statuses reach the program unchanged, and refused calls are not counted" {
    each_mpi errors
    each_mpi errors handler
}

# went_on ARGUMENT: ./jumps has all its calls, and the ranks still count alike.
went_on() {
    record 2 ./jumps "$@"
    shows '[.faults[] | select(test("calls missing"))]' '[]'
    shows '[.operations[] | select(.kind == "Barrier" and .ordinal > 0) | .ordinal] | sort' \
        '[1, 1, 2, 2, 3, 3, 4, 4, 5, 5]'
}

handler_leaves() {
    went_on handler
    shows '[.operations[] | select(.tag == 0)] | group_by(.rank, .kind) | map(map(.ordinal) | sort)' \
        "$(jq -n '[8, 5, 5, 8] | map([range(.)])')"
    shows '[.notes[]?]' '[]'
}

jumps() {
    compile jumps
    handler_leaves
    went_on callback
    shows '[.notes[] | [.rank, .kind]]' '[[0, "loss"]]'
    PATH=$PATH:${MPICC%/*} "$MPICC" -w -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -o jumps \
        -x c++ "$PROGRAMS/jumps.c" -x none -lstdc++
    handler_leaves
}

@test "recording goes on when an error handler or a callback jumps or throws out of a call" {
    need_unsanitized "its runtime must be loaded after C++'s"
    each_mpi jumps
}

stuck() {
    compile stuck
    run -42 mpi_run -n 3 "${GPUWRAP[@]}" --no-merge -o traces ./stuck
    summarise
    shows '[.endings[] | select(.rank == 2)] | last | [.kind, .code]' '["mpi_abort", 42]'
    shows '[.open_calls[] | select(.name != "MPI_Init_thread" and .name != "MPI_Barrier" and .kind)
        | [.rank, .name, .kind, .peer, .tag, .ordinal]] | unique' \
        '[[0, "MPI_Test", "Recv", 2, 5, 0], [1, "MPI_Waitall", "Barrier", null, null, 2],
          [1, "MPI_Waitall", "Recv", 2, 7, 0]]'
    shows '[.operations[] | select(.end == null) | [.rank, .kind]] | sort' \
        '[[0, "Recv"], [1, "Barrier"], [1, "Recv"], [1, "Send"], [2, "Barrier"]]'
}

@test "an aborted job shows what each rank had posted and was waiting for" {
    each_mpi stuck
}

blocked() {
    compile blocked
    for threads in single multiple; do
        rm -rf traces
        run -42 mpi_run -n 4 "${GPUWRAP[@]}" --no-merge -o traces ./blocked $threads
        summarise
        shows '[.open_calls | group_by(.rank)[] | max_by(.time) | select(.rank < 3)
            | [.name, .kind, .member, .peer, .tag, .ordinal, .bytes, .datatype]]' \
            '[["MPI_Recv", "Recv", 0, 1, 5, 4, null, null],
              ["MPI_Ssend", "Send", 1, 0, 6, 0, 12, "MPI_INT"],
              ["MPI_Allreduce", "AllReduce", 2, null, null, 2, 16, "MPI_DOUBLE"]]'
        shows '[.operations[] | select(.tag == 5) | [.kind, .ordinal, .bytes]] | sort' \
            '[["Recv", 0, 4], ["Recv", 1, 8], ["Recv", 2, 12], ["Recv", 3, 16],
              ["Send", 0, 4], ["Send", 1, 8], ["Send", 2, 12], ["Send", 3, 16]]'
    done
}

@test "a blocking call that never returns shows its operation, numbered after those before it" {
    each_mpi blocked
}

wide() {
    compile wide
    run -42 mpi_run -n 3 "${GPUWRAP[@]}" --no-merge -o traces ./wide
    summarise
    shows '[.open_calls[] | select(.name == "MPI_Waitall") | [.peer, .tag]] | unique | [length, last]' \
        '[101, [2, 100]]'
}

@test "a wait for many operations names them all" {
    each_mpi wide
}

@test "a CUDA call inside an MPI call leaves that call open" {
    need_built tests/cuda/cuda-job gpuwrap-report
    STAND_IN=$BUILD/tests/cuda/stand_in each_mpi staged
}

flood() {
    compile flood
    mpi_run -n 1 taskset -c "$(taskset -pc $$ | grep -o '[0-9]*$')" \
        "${GPUWRAP[@]}" --no-merge -o traces ./flood 2>messages
    run -1 grep -E 'dropped|lost' messages
    # Each block's header gives its kind and its rows.
    "$PYTHON" - traces/*.gwt <<'END'
import collections, struct, sys
trace, at, rows = open(sys.argv[1], "rb").read(), 16, collections.Counter()
while at < len(trace):
    kind, _, count, _, size = struct.unpack_from("<HHIII", trace, at + 4)
    rows[kind] += count
    at += 48 + size
assert rows[4] == rows[6] == 3_000_002, rows
END
}

@test "a rank that calls as fast as it can, on one core with the writer, loses nothing" {
    need_unsanitized "it slows the writer more than the program"
    each_mpi flood
}

# watch_calls COUNT: leaves the rank's peak KiB in ./peak.
watch_calls() {
    mpi_run -n 1 /usr/bin/time -f %M -o peak \
        "${GPUWRAP[@]}" --watch --delay 1h --no-merge -o "traces-$1" ./flood "$1"
}

watched_flood() {
    compile flood
    watch_calls 100000
    local few
    few=$(<peak)
    watch_calls 10000000
    (($(<peak) < few + 4000 && $(cat traces-10000000/*.gwt | wc -c) < 100000))
    "$BUILD/tests/format/gwt-dump" traces-10000000/*.gwt |
        jq -se 'map(select(.table == "progress")) | last.calls >= 1e7'
}

@test "between the windows of --watch, neither memory nor the trace grows with the calls" {
    need_unsanitized "memory is measured"
    each_mpi watched_flood
}

window() {
    compile straggler
    record 2 --collectives 4-6 ./straggler
    shows '[.operations[] | select(.rank == 1) | .ordinal]' '[4, 5, 6]'
}

@test "ordinals count while the window is closed" {
    each_mpi window
}

separate_jobs() {
    compile straggler
    local inner=("$MPIEXEC" -n 2 ./straggler)
    whole_job "${GPUWRAP[@]}" --no-merge -o traces \
        sh -c '"$@" && "$@" && ./straggler && ./straggler' sh "${inner[@]}"
    summarise
    shows '.members | group_by(.identity) | map(length) | sort' '[1, 1, 2, 2]'
}

@test "MPI jobs that one run starts do not share a communicator" {
    each_mpi separate_jobs
}
