#!/usr/bin/env bats
# Real releases of NCCL against the table "What NCCL tells" in docs/cuda-and-nccl.md.
#
#   NCCL_FOLDERS   folders that each hold a libnccl.so.2, with colons between them
#   NCCL_STATIC    a folder with cuda-job and gpu-job.mpich, linked with libnccl_static.a
#   KEEP_TRACES    a folder in which to leave each job's traces, its output and NCCL's log
#
# Nothing runs under MPS, since a job that hangs on an untried release has to be killed.
# shellcheck disable=SC2016,SC2034,SC2317  # jq's variables; called by side_by_side

load ../helpers
load ../cuda/job
load ../cuda/checks

setup() {
    need_gpu
    need_built tests/cuda/cuda-job examples/gpu-job.mpich gpuwrap-report
    need_mpi mpich
    GPU_JOB=$BUILD/examples/gpu-job.mpich
}

# NCCL has these words in its code and writes them to its log.
releases_in() {
    grep -ahoE -m 1 'NCCL version [0-9]+\.[0-9]+\.[0-9]+' "$@" | cut -d ' ' -f 3 | sort -u
}

# interface_of RELEASE: 0 for none that gpuwrap has.
interface_of() {
    local minor=${1#2.}
    minor=${minor%.*}
    echo $((minor < 24 ? 0 : minor < 26 ? 2 : minor < 29 ? minor - 23 : minor < 31 ? 6 : 7))
}

# The job ran the release that was meant, and each rank's trace says so where it can: gpuwrap asks
# for the version when its plugin is loaded, and a static NCCL need not export the function.
ran_the_release() {
    local ran
    ran=$(releases_in "$WORK"/nccl-*.log)
    echo "NCCL's log names release '$ran', and $RELEASE was meant"
    [[ $ran == "$RELEASE" ]]
    ((INTERFACE > 0)) || return 0
    holds "each_rank(setting(\"NCCL profiler interface\") == \"$INTERFACE\")"
    holds "each_rank(setting(\"NCCL version\") | . == \"$RELEASE\" or (. == null and $STATIC))"
}

# checked CHECK: runs it with NCCL's log on, which shows the release afterwards.
checked() {
    NCCL_DEBUG=INFO NCCL_DEBUG_FILE=$WORK/nccl-%p.log "$1"
    ran_the_release
}

# From 2.29 on, broadcasts have an algorithm only when NCCL does not make all-gathers of them.
collectives() {
    NCCL_ALLGATHERV_ENABLE=0 check_collectives
}

nonblocking() {
    NCCL_ALLGATHERV_ENABLE=0 check_nonblocking
}

broadcasts() {
    sound_job 2 'connect allgather 10 broadcast 222 1 group [ allreduce 64 broadcast 222 0 ] sync'
    holds 'matched(2) and each_rank(operations | map([.kind, .bytes, .peer]) | sort == [
        ["AllGather", 40, null], ["AllReduce", 256, null], ["Broadcast", 888, 0], ["Broadcast", 888, 1]])'
    holds "operations | map(select(.kind != \"AllReduce\").datatype) | unique
        == [if $INTERFACE < 5 then \"ncclInt8\" else \"ncclFloat32\" end]"
    holds "operations | all((.algorithm == null) == (.kind == \"Broadcast\" and $INTERFACE >= 6))"
}

# Two ranks of one host may share a GPU from 2.30 on, and then have symmetric windows.
copy_engines() {
    local INSIDE=(env -u NCCL_HOSTID NCCL_MULTI_RANK_GPU_ENABLE=1 NCCL_CTA_POLICY=2)
    WINDOW=window check_copy_engines
}

own_plugin() {
    PLUGIN_WANTS_STEPS=1 NCCL_ALLGATHERV_ENABLE=0 check_chained_plugin $((INTERFACE < 7 ? 4 : 7))
    (($(grep -c 'saw [1-9][0-9]* proxy steps' "$WORK/stdout") == 2))
    holds 'each_rank(rows("proxy_steps") | length > 0)'
}

graph_without_network() {
    if ((INTERFACE >= 4)); then
        check_graph_without_network
        return
    fi
    lossy_job 'without telling what they carry' 1 'connect-alone group [ send 9 0 recv 9 0 ] sync
        capture group [ send 9 0 recv 9 0 ] repeat 4 replay sync'
    holds '(operations | map([.bytes, .round]) == [[36, null], [36, null]]) and (nccl_kernels | length == 5)'
}

collective_window() {
    if ((INTERFACE >= 5)); then
        check_collective_window
        return
    fi
    local OPTIONS=(--collectives 3-5)
    sound_job 2 'connect repeat 9 allreduce 1 sync'
    if ((INTERFACE == 4)); then
        holds 'matched(2) and each_rank(operations | map(.ordinal) | sort == [4, 5, 6])'
    else
        holds 'operations == [] and kernels == []'
    fi
}

kernels_only() {
    lossy_job 'needs NCCL 2.24 or later' 2 'connect repeat 3 [ kernel 50 allreduce 256 ]
        group [ send 5 next recv 5 previous ] sync capture allreduce 100 repeat 5 replay sync'
    holds 'operations == [] and each_rank((nccl_kernels | length == 9) and (kernels | length == 12))'
}

# Ten steps of two kernels and an all-reduce. The delay is long beside the GPU's time slices.
late_rank() {
    timeout -k 5 30 \
        "$SOURCE/examples/run-as-hosts" -n 2 --hosts 1 "${GPUWRAP[@]}" --no-merge -o "$WORK/traces" \
        "$GPU_JOB" --warmup 1 --steps 9 --work 2 --bytes 8000 --fault late-host --rank 1 --delay 60
    read_rows
    "$BUILD/gpuwrap-report" --format json "$WORK/traces" >"$WORK/report.json"
    json_holds "$WORK/report.json" '[.ranks[] | [.complete, .kernels, .nccl_kernels, .nccl_ns > 0]]
        == [range(2) | [$interface > 0, 30, 10, true]]' --argjson interface "$INTERFACE"
    if ((INTERFACE == 0)); then
        json_holds "$WORK/report.json" '.warnings | tojson | contains("NCCL reported no operations")'
        return
    fi
    holds 'matched(2) and losses == []
        and (operations | map([.kind, .bytes]) == [range(20) | ["AllReduce", 8000]])'
    verdict '[.kind, .ranks, .cause] == ["straggler", [1], "host"]'
}

# Runs the checks for $RELEASE, prints a line for each, and adds those that fail to $FAILED.
# Not for a condition or the left of `||`, where bash would let the checks run past their failures.
try_release() {
    local root=${KEEP_TRACES:-$BATS_TEST_TMPDIR} checks=(kernels_only) start=$SECONDS BATS_FILE_TMPDIR check
    INTERFACE=$(interface_of "$RELEASE")
    ((INTERFACE == 0)) || checks=(collectives nonblocking broadcasts check_splits check_graph_replays
        graph_without_network collective_window)
    ((INTERFACE < 4)) || checks+=(own_plugin)
    ((INTERFACE < 7)) || checks+=(copy_engines)
    mkdir -p "$root"
    BATS_FILE_TMPDIR=$(mktemp -d "$(realpath "$root")/$1$RELEASE.XXX") # where side_by_side works
    EACH=checked side_by_side "${checks[@]}"
    EACH=checked side_by_side late_rank # alone, since it judges times
    for check in "${checks[@]}" late_rank; do
        if [[ -e $BATS_FILE_TMPDIR/$check/passed ]]; then
            echo "# $1$RELEASE $check: passed" >&3
        else
            echo "# $1$RELEASE $check: FAILED" >&3
            sed "s/^/$RELEASE $check: /" "$BATS_FILE_TMPDIR/$check/log"
            FAILED+=("$check")
        fi
    done
    echo "# $1$RELEASE took $((SECONDS - start)) s" >&3
}

# try_interface NUMBER: on each release in NCCL_FOLDERS that has it.
try_interface() {
    [[ -n ${NCCL_FOLDERS:-} ]] || skip "NCCL_FOLDERS is not set"
    local folders folder tried=false STATIC=false FAILED=()
    IFS=: read -ra folders <<<"$NCCL_FOLDERS"
    for folder in "${folders[@]}"; do
        RELEASE=$(releases_in "$folder/libnccl.so.2")
        [[ -n $RELEASE && $(interface_of "$RELEASE") == "$1" ]] || continue
        LD_LIBRARY_PATH=$(realpath "$folder")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} try_release ''
        tried=true
    done
    $tried || skip "NCCL_FOLDERS has no such release"
    ((${#FAILED[@]} == 0))
}

@test "each of NCCL_FOLDERS holds a release of NCCL" {
    [[ -n ${NCCL_FOLDERS:-} ]] || skip "NCCL_FOLDERS is not set"
    IFS=: read -ra folders <<<"$NCCL_FOLDERS"
    for folder in "${folders[@]}"; do
        echo "$folder"
        [[ $(releases_in "$folder/libnccl.so.2") == 2.* ]]
    done
}

@test "NCCL up to 2.23: kernels alone, and a warning" { try_interface 0; }
@test "NCCL 2.24 and 2.25, by interface 2" { try_interface 2; }
@test "NCCL 2.26, by interface 3" { try_interface 3; }
@test "NCCL 2.27, by interface 4" { try_interface 4; }
@test "NCCL 2.28, by interface 5" { try_interface 5; }
@test "NCCL 2.29 and 2.30, by interface 6" { try_interface 6; }
@test "NCCL 2.32, by interface 7" { try_interface 7; }

@test "NCCL linked statically" {
    [[ -n ${NCCL_STATIC:-} ]] || skip "NCCL_STATIC is not set"
    local STATIC=true FAILED=()
    CUDA_JOB=$NCCL_STATIC/cuda-job GPU_JOB=$NCCL_STATIC/gpu-job.mpich
    RELEASE=$(releases_in "$CUDA_JOB")
    [[ $RELEASE == 2.* && $(releases_in "$GPU_JOB") == "$RELEASE" ]]
    try_release static-
    ((${#FAILED[@]} == 0))
}
