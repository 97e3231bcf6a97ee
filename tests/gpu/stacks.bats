#!/usr/bin/env bats
# Call sites through the real driver, CUPTI and NCCL.

load ../helpers
load ../cuda/job
load ../stacks/sites

@test "every NCCL operation and a sample of the launches have their call sites" {
    need_gpu
    need_built tests/cuda/cuda-job
    # shellcheck disable=SC2034  # for cuda/job
    WORK=$BATS_TEST_TMPDIR
    call_sites
}

@test "the verdict names the line in a data loader that keeps the GPU waiting" {
    need_gpu
    need_python torch
    local script=$SOURCE/tests/gpu/slow_loader.py line
    line=$(grep -n '# decode$' "$script" | cut -d: -f1)
    cd "$BATS_TEST_TMPDIR"
    "${GPUWRAP[@]}" --no-merge -o traces "$PYTHON" "$script"
    "$BUILD/gpuwrap-report" --format json traces >report.json
    json_holds report.json ".verdict | .kind == \"host\" and (.text | contains(\"called by the data loader\"))
        and (.where | [.function, .file, .line] == [\"decode_sample\", \"slow_loader.py\", $line])"
}
