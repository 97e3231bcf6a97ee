#!/usr/bin/env bats
# The tables of planted traces, against what nvprof 12.9 prints for the same events.
# shellcheck disable=SC2154  # bats sets $stderr

load ../helpers

setup() {
    need_built gpuwrap-report tests/merge/plant
    need_python h5py
    export BUILD
    cd "$BATS_TEST_TMPDIR" || return
}

@test "text and CSV are nvprof's, byte for byte" {
    "$PYTHON" -B "$BATS_TEST_DIRNAME/layout.py" . >ours
    diff "$BATS_TEST_DIRNAME/layout.txt" ours
}

@test "layout.txt is what nvprof prints" {
    [[ -n ${NVPROF:-} ]] || skip "NVPROF does not name nvprof's executable"
    "$PYTHON" -B "$BATS_TEST_DIRNAME/layout.py" . "$NVPROF" >theirs
    diff "$BATS_TEST_DIRNAME/layout.txt" theirs
}

@test "a name stays one cell, whatever is in it" {
    printf '%s\n' $'file\ta.gwt' $'processes\trank=0\tstarted=1\torigin=gpuwrap' \
        $'kernels\tstart=10\tend=20\tname=a"b,%s\e[2J\xff' | "$BUILD/tests/merge/plant"
    run --separate-stderr "$BUILD/gpuwrap-report" --print-gpu-trace --csv a.gwt
    [[ ${lines[3]} == '9,10,,,,,,,,,,"GPU","1",,"a""b,%s?[2J?",' ]]
    [[ $stderr == gpuwrap:* ]] # the trace was never closed
}

@test "an imported PyTorch trace has the kernels that jq counts in it" {
    need_program jq
    local trace=$SOURCE/tests/data/planted/balanced/rank2.json.gz
    "$BUILD/gpuwrap-report" "$trace" >/dev/null || skip "built without the importer"
    "$BUILD/gpuwrap-report" --print-gpu-summary --csv --ranks 2 "${trace%/*}" >table
    local counted
    counted=$(awk -F, '/^"GPU activities"/ && !/CUDA mem/ { n += $4 } /NVTX/ { exit }
        END { print n }' table)
    ((counted == $(zcat "$trace" | jq '[.traceEvents[] | select(.cat == "kernel")] | length')))
}
