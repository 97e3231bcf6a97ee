#!/usr/bin/env bats
# Files of each released format version must open, whole, in every later release. They are
# examples/recording and tests/data/version-N; never write them again.

load ../helpers

# Eight ranks ran 21 steps of two kernels and an all-reduce; rank 5's first kernel was slower.
is_the_recording() {
    need_built gpuwrap-report
    need_program jq
    "$BUILD/gpuwrap-report" --format json "$@" >"$BATS_TEST_TMPDIR/report.json"
    json_holds "$BATS_TEST_TMPDIR/report.json" '.warnings == [] and .verdict.ranks == [5] and
        [.ranks[] | [.complete, .kernels, .nccl_operations]] == [range(8) | [true, 63, 21]]'
}

@test "traces of version 1" {
    is_the_recording "$SOURCE/examples/recording"
}

@test "a run file of version 1 gets today's verdict from its records" {
    is_the_recording "$SOURCE/tests/data/version-1/run.h5"
    json_holds "$BATS_TEST_TMPDIR/report.json" '.ledger != [] and .verdict.speedup_low > 1'
    is_the_recording --from 0 "$SOURCE/tests/data/version-1/run.h5"
}

# Planted: three ranks ran 12 steps of a kernel (10 ms), an all-reduce of four chunks, and a write of
# 1 MB each (1 ms). A chunk took 1 ms, but 5 ms from rank 1, whose port counted 20 errors.
is_the_planted_job() {
    need_built gpuwrap-report
    need_program jq
    "$BUILD/gpuwrap-report" --format json "$@" >"$BATS_TEST_TMPDIR/report.json"
    json_holds "$BATS_TEST_TMPDIR/report.json" '.warnings == [] and
        [.ranks[] | [.complete, .kernels, .nccl_operations, .mpi_calls]] == [range(3) | [true, 24, 12, 12]] and
        (.verdict | [.senders, .receivers] == [[1], [2]] and (.speedup - 31 / 15 | fabs) < 0.02) and
        [.links[].samples] == [12, 12, 12] and
        (.ports[0] | [.host, .errors, .counter, .sent]) == ["node1", 20, "symbol_error", 48e6] and
        [.files[] | .name, .writes, .write_bytes] == ["state.h5", 36, 36e6] and
        [.mpi_sites[].site] == ["save (train.py:12)"] and
        any(.call_paths[]; .function == "libio.so" and .host_ns > 1e7)'
}

# has_rows_of_version_2 RUN_FILE: also in the tables that the report of this job does not show.
has_rows_of_version_2() {
    need_python h5py
    "$PYTHON" -c 'import h5py, sys
run = h5py.File(sys.argv[1])
rows = dict(streams=1, dependencies=12, graph_edges=1, frames=3, samples=12, standstills=1, ports=4, proxy_steps=96)
assert {table: len(run[table]["rank"]) / 3 for table in rows} == rows
assert set(run["dependencies/on_stream"]) == {7} and set(run["graph_edges/after_node"]) == {1}' "$1"
}

@test "traces of version 2" {
    need_built gpuwrap-merge
    is_the_planted_job "$SOURCE/tests/data/version-2/traces"
    "$BUILD/gpuwrap-merge" -o "$BATS_TEST_TMPDIR/run.h5" "$SOURCE/tests/data/version-2/traces"
    has_rows_of_version_2 "$BATS_TEST_TMPDIR/run.h5"
}

@test "a run file of version 2, from its stored results and from its records" {
    gzip -dc "$SOURCE/tests/data/version-2/run.h5.gz" >"$BATS_TEST_TMPDIR/run.h5"
    is_the_planted_job "$BATS_TEST_TMPDIR/run.h5"
    is_the_planted_job --from 0 "$BATS_TEST_TMPDIR/run.h5"
    has_rows_of_version_2 "$BATS_TEST_TMPDIR/run.h5"
}
