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

@test "metrics have nvprof's columns and units, for each GPU and kernel" {
    tr ' ' '\t' <<'END' | "$BUILD/tests/merge/plant"
file a.gwt
processes rank=0 started=1 origin=gpuwrap
devices device=1 name=H100
kernels start=10 end=20 name=_Z3addPfi device=1 correlation=1
kernels start=30 end=40 name=_Z3addPfi device=1 correlation=2
metrics start=10 end=20 kernel=_Z3addPfi correlation=1 name=gld_efficiency unit=% digits=125 exponent=-1
metrics start=10 end=20 kernel=_Z3addPfi correlation=1 name=gld_throughput unit=B/s digits=3221225472 exponent=0
metrics start=10 end=20 kernel=_Z3addPfi correlation=1 name=flop_count_sp digits=1000 exponent=0
metrics start=10 end=20 kernel=_Z3addPfi correlation=1 name=gld_transactions_per_request digits=4 exponent=0
metrics start=30 end=40 kernel=_Z3addPfi correlation=2 name=gld_efficiency unit=% digits=100 exponent=0
END
    "$BUILD/gpuwrap-report" --csv a.gwt | sed -E 's/^("H100.*_[a-z]+",)".*",/\1/' | diff - <(
        cat <<'END'
======== Profiling result:
======== Metric result:
"Device","Kernel","Invocations","Metric Name","Metric Description","Min","Max","Avg"
"H100 (1)","add(float*, int)",2,"gld_efficiency",12.500000%,100.000000%,56.250000%
"H100 (1)","add(float*, int)",1,"gld_throughput",3.000000GB/s,3.000000GB/s,3.000000GB/s
"H100 (1)","add(float*, int)",1,"flop_count_sp",1000,1000,1000
"H100 (1)","add(float*, int)",1,"gld_transactions_per_request",4.000000,4.000000,4.000000
END
    )
    run -0 "$BUILD/gpuwrap-report" --print-metrics a.gwt
    [[ ${lines[3]} == 'Device "H100 (1)"' && ${lines[4]} == '    Kernel: add(float*, int)' ]]
    [[ ${lines[5]} == '          2                            gld_efficiency  '*'      12.50%     100.00%      56.25%' ]]
}
