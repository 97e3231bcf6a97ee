#!/usr/bin/env bats
# nvprof's tables from the real CUPTI.

load ../helpers

setup() {
    need_gpu
    need_built gpuwrap-report examples/sum-matrix tests/cuda/cuda-job
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a program on the CUDA runtime has each launch once, under the runtime's name" {
    "${GPUWRAP[@]}" --print-gpu-trace --print-api-trace --log-file trace -o out \
        "$BUILD/examples/sum-matrix" 32 32 1024
    grep -v cuDeviceGetAttribute trace | cut -c 1-20,160- | head -n 80
    local kernels
    kernels=$(grep -cE '\([0-9]+ [0-9]+ [0-9]+\) +\(32 32 1\) .*\[[0-9]+\]$' trace)
    ((kernels > 0))
    (($(grep -cE ' cudaLaunchKernel \(.* \[[0-9]+\]\)$' trace) >= kernels))
    run ! grep -q ' cuLaunchKernel' trace
    grep -q ' cudaMalloc' trace
    grep -q 'Pageable      Device .*\[CUDA memcpy HtoD\]$' trace
    "$BUILD/gpuwrap-report" --print-gpu-summary --demangling off out | grep -q '  _Z'
}

@test "--timeout ends a running program, whose summary has the planted times and every call" {
    run -143 timeout -s KILL 30 "${GPUWRAP[@]}" --timeout 4 --csv -u ms --log-file summary \
        "$BUILD/tests/cuda/cuda-job" repeat 5 kernel 2000 sync sleep 60000
    cat summary
    awk -F, '$NF == "\"spin\"" && $4 == 5 && $6 > 1.9 && $6 < 2.5 { found = 1 } END { exit !found }' summary
    grep -qE '^"API calls",[^,]+,[^,]+,5,.*"cuLaunchKernel"$' summary
    grep -qE '^"API calls",[^,]+,[^,]+,4,.*"cuStreamCreate"$' summary
}
