#!/usr/bin/env bats
# Recording of CUDA and NVTX, on the stand-ins.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034  # jq's variables; OPTIONS is for job.bash

load ../helpers
load job
load checks

setup() {
    use_stand_ins
}

@test "kernels, copies and calls are counted exactly, over threads, a fork and a reset" {
    check_exact_counts
}

@test "a call through the runtime gets one row, not two" {
    STAND_IN_RUNTIME=1 sound_job 1 'kernel 20 copy 64 sync'
    holds 'launched and (calls | map([.name, .kind])
        == [["cuLaunchKernel", "launch"], ["cudaMemcpyAsync", "copy"], ["cudaStreamSynchronize", "sync"]])'
}

@test "steps of the wall clock move nothing" {
    need_unsanitized "libfaketime and ASan both replace clock_gettime"
    need_native "it preloads this machine's libfaketime"
    find_faketime || skip "libfaketime is not installed"
    check_clock_steps
}

@test "records with zero or reversed stamps, dropped or withheld are counted and not written" {
    for fault in zero reversed dropped withheld; do
        STAND_IN_FAULT=$fault job 1 'repeat 20 kernel 20 sync'
        holds 'kernels | length == 16 and all(.end - .start == 20000)'
        holds 'losses | map(.count) | add == 4'
    done
}

@test "an unknown number of drops is null, not 0" {
    STAND_IN_FAULT=drops-unknown job 1 'kernel 20 sync'
    holds '(kernels | length == 1) and (losses | map(.count) == [null])'
}

@test "where CUPTI cannot be had, the program runs on and one message says why" {
    STAND_IN_FAULT=taken job 1 'kernel 20 sync'
    said 1 'another profiler holds CUPTI'
    GPUWRAP_CUPTI=$STAND_IN STAND_IN_FAULT=too-new job 1 'kernel 20 sync'
    said 1 'no newer than the driver'
    GPUWRAP_CUPTI=$STAND_IN/libnccl.so.2 job 1 'kernel 20 sync'
    said 1 'is not the CUPTI of CUDA 12'
    job 1 'subscribe kernel 20 sync'
    said 1 'came to CUPTI first'
    grep -q 'subscribing gave 0' "$WORK/stdout"
    ((JOB_STATUS == 0))
    holds 'kernels == [] and (losses | length == 1)'
}

@test "a second profiler is told apart, and the user is told who gets the records" {
    check_other_profiler
}

@test "GPUWRAP_CUPTI names a file or a folder" {
    mkdir -p "$WORK/toolkit/lib64"
    cp "$STAND_IN/libcupti.so.13" "$WORK/toolkit/lib64/libcupti.so.12"
    for named in "$WORK/toolkit" "$WORK/toolkit/lib64/libcupti.so.12"; do
        GPUWRAP_CUPTI=$named sound_job 1 'kernel 20 sync'
        holds '(kernels | length == 1) and (setting("CUPTI library") | endswith("/libcupti.so.12"))'
    done
}

@test "CUDA loaded late and locally is recorded, with the program's own CUPTI" {
    need_native "it runs in this machine's Python"
    need_python ctypes
    cp "$STAND_IN/libcupti.so.13" "$WORK/libcupti.so.12"
    record 1 "$PYTHON" "$SOURCE/tests/cuda/late_cuda.py" "$WORK/libcupti.so.12"
    holds '(rows("copies") | map(.bytes) == [77]) and setting("CUPTI library") == $own' \
        --arg own "$WORK/libcupti.so.12"
}

@test "NVTX ranges of all forms are recorded, but not NCCL's" {
    check_ranges
}

@test "NVTX alone leaves no trace" {
    "${GPUWRAP[@]}" -o "$WORK/traces" env "LD_LIBRARY_PATH=$STAND_IN" "$BUILD/tests/cuda/cuda-job" push a pop
    [[ -z $(find "$WORK" -name '*.gwt') ]]
}

@test "cudaProfilerStart and Stop open a window, and ordinals and rounds count outside it" {
    check_profiler_window
    STAND_IN_NETWORK=1 check_profiler_window
}

@test "an NVTX range opens a window, and CUPTI traces nothing outside it" {
    OPTIONS=(--nvtx-range step)
    sound_job 1 'kernel 10 say-if-traced push other repeat 2 [ push step kernel 20 say-if-traced pop
        kernel 30 ] pop say-if-traced sync'
    holds 'launched and (kernels | map(.end - .start) == [20000, 20000])'
    holds 'rows("ranges") | map(.name) == ["step", "step"]'
    [[ $(xargs <"$WORK/stdout") == 'not traced traced traced not traced' ]]
}

@test "--trace chooses the tables" {
    local tables='[kernels, rows("copies"), calls, operations, rows("ranges")] | map(length)'
    local -A expected=([cuda]='[2, 1, 0, 0, 0]' [api]='[0, 0, 4, 0, 0]' [nccl]='[1, 0, 0, 1, 0]'
        ['cuda,nvtx']='[2, 1, 0, 0, 1]')
    for parts in "${!expected[@]}"; do
        OPTIONS=(--trace "$parts")
        sound_job 1 'connect push a kernel 20 copy 8 allreduce 1 pop sync'
        holds "$tables == ${expected[$parts]}"
    done
}

@test "--trace-devices keeps one GPU's kernels, calls and operations" {
    for device in 1 GPU-a1a1; do
        INSIDE=(env "GPUWRAP_TRACE_DEVICES=$device")
        sound_job 1 'connect-devices 2 kernel 20 device 1 repeat 2 kernel 20
            group [ device 0 comm 0 allreduce 1 device 1 comm 1 allreduce 1 ] sync'
        holds 'kernels + rows("devices") | map(.device) == [1, 1, 1, 1]'
        holds 'launched and (calls | length == 4) and (operations | map(.member) == [1])'
    done
}

@test "SIGKILL loses nothing that was launched before a stuck kernel" {
    check_kill_behind_long_kernel
}

@test "SIGKILL loses under 200 of the kernels that finished beside a stuck one" {
    check_kill_beside_long_kernel
}

@test "a long kernel keeps its record, and those before it are written once" {
    check_long_kernel_keeps_its_record
}

@test "exit, _exit and SIGTERM lose nothing that had finished" {
    check_endings_lose_nothing_finished
}

@test "a kernel that never ends does not hold back records without limit" {
    OPTIONS=(--trace cuda)
    run_ranks 1 "$BUILD/tests/cuda/cuda-job" 'kernel 60000000
        stream 1 repeat 101 [ repeat 1000 kernel 0 sync ] sleep 1500 signal 9'
    (($(count_rows kernels) > 90000))
    said 1 'had not finished'
}

@test "a range that is open when its thread or process ends gets a row" {
    check_open_ranges
}

@test "under a device cgroup, a GPU is recorded with its number on the host" {
    export STANDIN_NODE=$WORK/node
    mkdir -p "$STANDIN_NODE"/sys/bus/pci/drivers/nvidia/{module,0000:{01,02,0a,10,4b}:00.0}
    echo "10 GPU-a0a0 NVIDIA H100" >"$STANDIN_NODE/gpus"
    local INSIDE=(bash -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"' "$BUILD/tests/launcher/libnvidia-ml.so.1")
    sound_job 1 'kernel 20 sync'
    holds 'rows("devices") | map([.device, .host_index, .bus_id, .uuid[:8]])
        == [[0, 3, "0000:10:00.0", "GPU-a0a0"]]'
}

@test "waits for events, streams and the GPU are recorded, and so are loops that poll" {
    check_dependencies
}

@test "a graph's edges are recorded, through capture, cloning and child graphs" {
    check_graph_edges
    sound_job 1 'capture [ kernel 20 copy-within 64 kernel 20 ] replay sync'
    holds 'graph_edges == [[1, 0], [2, 1]]'
}

@test "a graph's edges are written again before --keep-last drops them" {
    OPTIONS=(--keep-last 1s)
    job 1 'capture [ kernel 100 kernel 200 ] repeat 25 [ replay sleep 100 ] sync'
    holds 'graph_edges == [[1, 0]] and (kernels | length < 50)'
}

@test "a copy between GPUs keeps both ends, and a call its GPU" {
    sound_job 1 'device 2 init device 1 copy-to 4096 2 copy 8 sync device 2 kernel 20 sync'
    holds 'rows("copies") | sort_by(.start) | map([.device, .from_device, .to_device]) == [[1, 1, 2], [1, null, null]]'
    holds 'calls | sort_by(.start) | map(.device) == [1, 1, 1, 2, 2]'
}
