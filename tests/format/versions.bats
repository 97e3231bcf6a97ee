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
