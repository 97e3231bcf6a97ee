#!/usr/bin/env bats
# Metric names, checked with the real CUPTI's host API, and mistakes on the command line.
# shellcheck disable=SC2154  # run sets stderr

load ../helpers
load ../launcher/common

NVPROF_NAMES=(achieved_occupancy {gld,gst}_{throughput,efficiency,transactions}
    {gld,gst,shared_store}_transactions_per_request branch_efficiency tex_cache_{hit_rate,transactions}
    dram_{read,write}_transactions ipc sm_efficiency flop_count_{sp,dp})

setup() {
    start_afresh
}

need_host_api() {
    need_unsanitized "CUPTI opens its host library with RTLD_DEEPBIND"
    run gpuwrap --query-metrics --chip Z80
    [[ $output != *"no libcupti"* && $output != *"CUDA 12.6"* ]] || skip "no CUPTI of CUDA 12.6 or later"
}

@test "every metric can be scheduled on the chips from Turing to Blackwell" {
    need_host_api
    local chip name
    for chip in TU104 GA100 GH100 GB202; do
        run gpuwrap --query-metrics --chip "$chip" --metrics all
        [[ $output != *"no counters for the chip GB"* ]] || continue # before CUDA 12.8
        ((status == 0))
        has "$output" "On $chip a measured kernel runs in"
        for name in "${NVPROF_NAMES[@]}"; do grep -q "^${name}[ :]" <<<"$output"; done
    done
}

@test "the chip's own counters are listed and checked" {
    need_host_api
    run -0 gpuwrap --query-metrics --chip GA100
    has "$output" $'\nsm__inst_executed.sum: '
    has "$output" $'\nl1tex__t_sector_hit_rate.ratio: '
    has "$output" "a substitute: the share of cycles"
    run -0 gpuwrap --query-metrics --chip GA100 -m sm__inst_executed.sum -m occupancy
    has "$output" $'sm__inst_executed.sum\nachieved_occupancy'
    run -125 gpuwrap --query-metrics --chip GA100 --metrics sm__no_such.sum,ipc
    has "$output" "GA100 lacks sm__no_such.sum"
    run -125 gpuwrap --query-metrics --chip Z80
    has "$output" "no counters for the chip Z80"
}

@test "the manual names every metric" {
    local name
    for name in $(gpuwrap --query-metrics | sed -n '/^$/q; s/^\([a-z0-9_]*\)[ :].*/\1/p'); do
        has "$(<"$SOURCE/docs/metrics.md")" "\`$name\`"
    done
    [[ $name == compute_of_peak ]]
}

@test "mistakes stop the run before it starts" {
    refused "no metric 'gld_eficiency'" gpuwrap --metrics ipc,gld_eficiency echo ran
    refused "no metric ''" gpuwrap --metrics ipc, echo ran
    refused "needs an ending" gpuwrap --metrics sm__warps_active echo ran
    refused "use --metrics" gpuwrap --events warps_launched echo ran
    refused "give that too" gpuwrap --kernels stencil echo ran
    refused "no regular expression" gpuwrap -m ipc --kernels 'stencil(' echo ran
    refused "counted from 1" gpuwrap -m ipc --kernels stencil:0-3 echo ran
    refused "write ::stencil:2" gpuwrap -m ipc --kernels 1:7:stencil:2 echo ran
    refused "give it once" gpuwrap -m ipc --kernels a --kernels b echo ran
    refused "need cuda in --trace" gpuwrap --system-profiling on --trace mpi echo ran
    refused "goes with --query-metrics" gpuwrap --chip GH100 echo ran
    [[ -z $(ls) ]]
}

@test "the report shows metrics, memory, sensors and migrations, and spares replayed steps" {
    run_cases report
}
