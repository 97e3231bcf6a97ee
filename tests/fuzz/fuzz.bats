#!/usr/bin/env bats
# A short, seeded run of each fuzz target.

load ../helpers

@test "every fuzz target survives its seeds and a second of mutation" {
    need_program clang gzip python3
    need_unsanitized "the targets bring their own sanitizers, and run with the plain build"
    [[ -e $(clang -print-runtime-dir)/libclang_rt.fuzzer-$(uname -m).a ||
        -e $(clang -print-runtime-dir)/libclang_rt.fuzzer.a ]] || skip "clang has no libFuzzer"
    export BUILD FUZZ_FOLDER=$BATS_TEST_TMPDIR
    run -0 "$SOURCE/tests/fuzz/run" 1 -seed=1
    local targets=("$SOURCE"/tests/fuzz/*.bash)
    [[ $(grep -c '^Done [1-9][0-9]* runs' <<<"$output") == "${#targets[@]}" ]]
}
