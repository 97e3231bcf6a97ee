#!/usr/bin/env bats
# The Arm build ($BUILD) and this machine's ($NATIVE_BUILD) make the same of the same input.

load ../helpers

setup() {
    need_built gpuwrap-merge gpuwrap-report
    need_program h5diff
    cd "$BATS_TEST_TMPDIR" || return
    mkdir arm native
}

# on_both PROGRAM ARGUMENT...: runs each build's in its own folder; they must print the same.
on_both() {
    (cd arm && "$BUILD/$1" "${@:2}") >arm.out
    (cd native && "$NATIVE_BUILD/$1" "${@:2}") >native.out
    diff arm.out native.out
}

# same_results TRACES: the run files, and what each build reports of the other's.
same_results() {
    rm -f {arm,native}/run.h5
    on_both gpuwrap-merge --quiet -o run.h5 "$1"
    h5diff arm/run.h5 native/run.h5
    mv arm/run.h5 run.h5 && mv native/run.h5 arm && mv run.h5 native
    for format in json text chrome; do
        on_both gpuwrap-report --format "$format" run.h5
        [[ -s arm.out ]]
    done
}

@test "the two builds are for different processors" {
    [[ $(readelf -h "$BUILD/libgpuwrap.so") == *AArch64* ]]
    [[ $(readelf -h "$NATIVE_BUILD/libgpuwrap.so") != *AArch64* ]]
}

@test "the same records give the same bytes, and drifting clocks the same fit" {
    for pattern in mixed pipeline halo; do
        rm -rf {arm,native}/traces
        on_both tests/simulator/simulate --pattern "$pattern" --ranks 16 --steps 60 --ranges \
            --fault host-computing --clock-offset 100s --drift 40 traces
        diff -r arm/traces native/traces
        same_results traces
    done
}

@test "recordings from a GPU give the same results" {
    same_results "$SOURCE/examples/recording"
    same_results "$SOURCE/tests/data/hangs/opposite_order"
}

@test "a released run file gives the same results" {
    on_both gpuwrap-report --format json --from 0 "$SOURCE/tests/data/version-1/run.h5"
}

@test "an import gives the same results, also with bytes above 127 in its names" {
    sed 's/"name": *"gemm/&ü漢\xff/' "$SOURCE/tests/import/sample.json" >sample.json
    run ! cmp -s sample.json "$SOURCE/tests/import/sample.json"
    gzip sample.json
    same_results "$PWD/sample.json.gz"
}
