#!/usr/bin/env bats
# --metrics, sensors and unified memory on a real GPU, and one rank under another tool.
# OPENACC_LOOP names openacc_loop.c built elsewhere, for a machine without GCC's offload compiler.
# RECIPE_JOB names another job for the recipes, such as `gpu-job.mpich --steps 5`.
# shellcheck disable=SC2016  # jq's variables

load ../helpers

setup() {
    need_gpu
    cd "$BATS_TEST_TMPDIR" || return
    export NCCL_SOCKET_IFNAME=lo NCCL_NET=Socket
}

# profile GPUWRAP-ARGUMENT...: leaves stdout, stderr and report.json.
profile() {
    timeout -k 5 60 "${GPUWRAP[@]}" -f -o run "$@" >stdout 2>stderr || { cat stderr && false; }
    report
}

report() {
    "$BUILD/gpuwrap-report" --format json run >report.json
}

holds() {
    json_holds report.json 'def mean($kernel; $metric):
        first(.metrics[] | select((.kernel | startswith($kernel)) and .metric == $metric).mean);
        '"$1"
}

# ranks STEP...: two ranks of cuda-job, with all metrics.
ranks() {
    need_built tests/cuda/cuda-job
    "$SOURCE/tests/cuda/run-job" 2 . "${GPUWRAP[@]}" -o run --metrics all \
        "$BUILD/tests/cuda/cuda-job" "$@" 3>&-
    report
}

@test "counters: the example's flaws show, and its results are unchanged" {
    need_built examples/sum-matrix
    profile --metrics achieved_occupancy,gld_efficiency --metrics smsp__inst_executed.sum \
        "$BUILD/examples/sum-matrix" 32 32 1024 5
    cat stderr
    grep -q 'the sum is right' stdout
    grep -q 'gld_efficiency  *12.50%' stderr
    holds 'mean("sum_coalesced"; "gld_efficiency") == 100
        and all(.metrics[]; .launches == 3) and (.metrics | length) == 12
        and .ranks[0].kernels == 20 and .ranks[0].complete'
    "$BUILD/tests/format/gwt-dump" run/*.gwt | jq -s -e 'map(select(.table == "kernels"))
        | map([.name, .stream, .registers, .static_shared, .grid_x, .block_y]) | unique
        | length == 4'
}

@test "counters: every name agrees with ncu" {
    need_built examples/sum-matrix
    need_program ncu
    need_python csv
    profile --metrics all "$BUILD/examples/sum-matrix" 32 32
    "$BUILD/gpuwrap-report" --section metrics --section memory run
    grep -q 'the sum is right' stdout
    timeout -k 5 60 ncu --clock-control none --csv --page raw --print-units base \
        --metrics "$("$PYTHON" "$BATS_TEST_DIRNAME/against_ncu.py")" \
        "$BUILD/examples/sum-matrix" 32 32 >ncu.csv
    "$PYTHON" "$BATS_TEST_DIRNAME/against_ncu.py" ncu.csv report.json
    holds 'mean("sum_strided"; "gld_transactions_per_request") == 32
        and mean("sum_divergent"; "branch_efficiency") < 90
        and mean("sum_bank"; "shared_store_transactions_per_request") >= 8
        and (.memory[] | select(.kernel | startswith("sum_coalesced")).bound) == "memory"'
}

@test "counters: --kernels chooses names and launches, and --query-metrics knows the GPU" {
    need_built examples/sum-matrix
    profile --analysis-metrics --kernels '::strided\(float:2,5' \
        "$BUILD/examples/sum-matrix" 32 32 1024 5
    holds '(.metrics | map([.kernel[:11], .launches]) | unique) == [["sum_strided", 2]]'
    "${GPUWRAP[@]}" --query-metrics | grep -c '^sm__warps_active.sum: '
}

@test "nccl: two ranks on one GPU take turns, and replays stay out of the verdict" {
    need_built examples/gpu-job.mpich
    timeout -k 5 60 "$SOURCE/examples/run-as-hosts" -n 2 --hosts 1 "${GPUWRAP[@]}" -o run \
        --metrics all "$BUILD/examples/gpu-job.mpich" --steps 30 >stdout 2>stderr 3>&-
    report
    jq -c '.verdict, .warnings, .job, (.metrics | map([.kernel, .launches]) | unique)' report.json
    holds '(.metrics | length > 0 and all(.ranks == 2 and (.kernel | test("nccl") | not)))
        and all(.ranks[]; .complete and .nccl_kernels >= 30)
        and .job.steps >= 20 and all(.steps[] | select(.steady); .duration_ns < 150e6)'
}

@test "nccl: a receive that waits for a later launch is not waited for" {
    ranks connect on 0 [ recv 8 1 send 8 1 ] on 1 [ send 8 0 recv 8 0 ] sync \
        on 0 [ stream 1 recv 8 1 stream 0 kernel 10 stream 1 sync ] \
        on 1 [ sleep 4000 send 8 0 sync ] stream 0 kernel 10 sync
    holds 'any(.warnings[]; test("Rank 0: launches were not measured .* in flight"))
        and .metrics[0].ranks == 2'
}

@test "nccl: graphs are captured and replayed as without metrics" {
    ranks connect allreduce 8 capture [ kernel 10 allreduce 8 ] repeat 5 replay kernel 10 sync
    holds 'any(.warnings[]; test("CUDA graph")) and .metrics[0].launches == 2
        and all(.ranks[]; .complete and .kernels == 12)'
}

@test "nccl: threads that launch and copy at once lose nothing" {
    ranks init thread repeat 300 [ stream 1 copy 64 kernel 10 ] \
        thread repeat 300 [ stream 2 kernel 10 memset 64 ] repeat 300 kernel 10 join \
        sync stream 1 sync stream 2 sync
    holds '.metrics[0].ranks == 2 and all(.ranks[]; .complete and .kernels == 900)'
}

@test "pytorch: DDP finishes with metrics" {
    need_python torch
    timeout -k 5 100 "$PYTHON" -m torch.distributed.run --nproc-per-node 2 \
        --master-addr 127.0.0.1 --master-port $((20000 + $$ % 10000)) \
        --no-python sh -c 'NCCL_HOSTID=rank$RANK exec "$@"' - \
        "${GPUWRAP[@]}" -o run --metrics all "$PYTHON" "$BATS_TEST_DIRNAME/ddp.py" \
        >stdout 2>stderr 3>&- || { tail stderr && false; }
    report
    jq -c '.warnings, (.metrics | map([.kernel[:30], .launches]) | unique)' report.json
    holds 'any(.metrics[]; .ranks == 2) and all(.ranks[]; .complete)'
}

@test "many: 6,000 distinct kernels take under a minute" {
    need_python ctypes
    profile --metrics all "$PYTHON" "$BATS_TEST_DIRNAME/many_kernels.py" 6000 1
    jq -c '.warnings, (.memory | length)' report.json
    grep -q '^6000 launches ran' stdout
    holds '.ranks[0].kernels == 6000 and (.memory | length) > 10
        and any(.warnings[]; test("kernels have no metrics"))'
}

@test "mps: ranks are told why they get no metrics" {
    need_built examples/sum-matrix
    need_program nvidia-cuda-mps-control
    "$SOURCE/examples/with-mps" "${GPUWRAP[@]}" -o run --metrics ipc \
        "$BUILD/examples/sum-matrix" 32 32 1024
    report
    holds '.metrics == [] and .ranks[0].kernels == 4 and any(.warnings[]; test("under MPS"))'
}

@test "trace: managed memory shows its migrations and faults" {
    need_built examples/managed-memory
    profile --unified-memory-profiling per-process-device "$BUILD/examples/managed-memory"
    "$BUILD/gpuwrap-report" --section migrations run
    holds '(.migrations | INDEX(.kind)) as $by | .ranks[0].complete
        and $by.to_device.bytes == 64 * 1024 * 1024 and $by.to_host.bytes == 64 * 1024 * 1024
        and $by.gpu_fault.faults > 0 and $by.cpu_fault.faults > 0'
}

@test "trace: the sensors read what nvidia-smi does" {
    need_built tests/cuda/cuda-job
    profile --system-profiling on "$BUILD/tests/cuda/cuda-job" repeat 20 [ kernel 100000 sync ]
    "$BUILD/gpuwrap-report" --section sensors run
    local limit memory
    IFS=', ' read -r limit memory < <(nvidia-smi -i "$(jq -r '.ranks[0].gpu_uuids' report.json)" \
        --query-gpu=enforced.power.limit,clocks.max.mem --format=csv,noheader,nounits)
    holds ".sensors[0] | .limit_watts == $limit and .memory_mhz <= $memory"' and .samples >= 6
        and .mean_sm_mhz > 100 and .max_celsius > 10 and .throttled != null
        and (.joules / .mean_watts / (.samples - 1) * 4 | . > 0.5 and . < 2)'
}

@test "trace: an OpenACC loop shows its kernels" {
    if [[ -z ${OPENACC_LOOP:-} ]]; then
        gcc -O2 -fopenacc -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -no-pie \
            -fcf-protection=none -fno-stack-protector "$BATS_TEST_DIRNAME/openacc_loop.c" -o loop ||
            skip "GCC cannot offload to NVIDIA's GPUs here"
    fi
    profile --metrics gld_transactions "${OPENACC_LOOP:-./loop}"
    [[ $(<stdout) == 15 ]]
    holds '(.kernels | map([.name, .launches])) == [["main$_omp_fn$0", 3]]
        and mean("main"; "gld_transactions") >= 1048576 / 8'
}

# beside TOOL...: the recipe of docs/metrics.md, with rank 0 under the tool.
beside() {
    need_program "$1"
    need_built tests/gpu/mpi-kernels
    local job
    read -ra job <<<"${RECIPE_JOB:-$BUILD/tests/gpu/mpi-kernels}"
    launch mpich -n 1 -env NCCL_HOSTID 0 "$@" "${job[@]}" : \
        -n 1 -env NCCL_HOSTID 1 "${GPUWRAP[@]}" -o run "${job[@]}" >stdout 2>&1 </dev/null ||
        { tail -n 20 stdout && false; }
    report
    holds '[.ranks[] | select(.complete and .kernels >= 5).rank] == [1]'
}

@test "recipe: one rank under ncu" {
    beside ncu --clock-control none --kernel-name stencil_step --launch-count 1 \
        --metrics sm__warps_active.avg.pct_of_peak_sustained_active
    grep sm__warps_active stdout
}

@test "recipe: one rank of an NCCL job under ncu" {
    need_built examples/gpu-job.mpich
    RECIPE_JOB="$BUILD/examples/gpu-job.mpich --warmup 1 --steps 1" \
        beside ncu --clock-control none --kernel-name stencil_step --launch-count 1 \
        --metrics sm__warps_active.avg.pct_of_peak_sustained_active
    grep sm__warps_active stdout
    holds '[.ranks[] | select(.complete).nccl_operations] == [2]'
}

@test "recipe: one rank under compute-sanitizer" {
    beside compute-sanitizer --kernel-name-exclude kns=nccl --report-api-errors no
    grep 'ERROR SUMMARY: 0 errors' stdout
}

@test "recipe: one rank under cuda-gdb" {
    beside cuda-gdb -batch -ex run -ex 'thread apply all backtrace' --args
    grep 'exited normally' stdout
}
