# A stand-in node: 8 GPUs and 64 cores on two sockets. GPUs 0-3 are near cores 0-31, and 4-7 near
# cores 32-63. GPU n has the UUID GPU-n0n0-aaaa.

make_node() {
    export STANDIN_NODE=$BATS_TEST_TMPDIR/node
    local n=0 bus folder cores=(0-31 32-63)
    mkdir -p "$STANDIN_NODE"/sys/bus/pci/devices/0000:{1a,2b,3c,4d,9a,ab,bc,cd}:00.0
    for folder in "$STANDIN_NODE"/sys/bus/pci/devices/*; do
        bus=${folder%:*}
        echo "${bus##*:} GPU-${n}0${n}0-aaaa NVIDIA H100" >>"$STANDIN_NODE/gpus"
        echo $((n / 4)) >"$folder/numa_node"
        echo "${cores[n / 4]}" >"$folder/local_cpulist"
        n=$((n + 1))
    done
    mkdir -p "$STANDIN_NODE"/sys/bus/pci/drivers/nvidia/{module,0000:{1a,2b,3c,4d,9a,ab,bc,cd}:00.0}
    ON_NODE=("${SANITIZED[@]}" "LD_PRELOAD=$ASAN_RUNTIME $BUILD/tests/launcher/libnvidia-ml.so.1"
        "$BUILD/gpuwrap" --quiet)
}

on_node() {
    "${ON_NODE[@]}" "$@"
}

# sees OPTION...: prints the CUDA_VISIBLE_DEVICES that a program gets.
sees() {
    on_node "$@" printenv CUDA_VISIBLE_DEVICES
}

# as_rank RANK COUNT COMMAND...: runs it as one of the COUNT ranks that Open MPI put on this host.
as_rank() {
    OMPI_COMM_WORLD_RANK=$1 OMPI_COMM_WORLD_LOCAL_RANK=$1 OMPI_COMM_WORLD_SIZE=64 \
        OMPI_COMM_WORLD_LOCAL_SIZE=$2 "${@:3}"
}

# ranks_see FORM CORES...: what each rank sees, given the cores that it is bound to. They start in
# the order of $ORDER, if that is set.
ranks_see() {
    local form=$1 cores=("${@:2}") seen=() rank
    for rank in ${ORDER:-${!cores[*]}}; do
        seen[rank]=$(STANDIN_CORES=${cores[rank]} as_rank "$rank" ${#cores[@]} sees --devices "$form")
    done
    echo "${seen[*]}"
}

# in_cgroup LIST COMMAND...: as under a device cgroup, where NVML and CUDA have only those GPUs, and
# count them from 0.
in_cgroup() {
    local node
    node=$(mktemp -d "$BATS_TEST_TMPDIR/node.XXXX")
    ln -s "$STANDIN_NODE/sys" "$node"
    grep "GPU-[${1//,/}]" "$STANDIN_NODE/gpus" >"$node/gpus"
    STANDIN_NODE=$node CUDA_VISIBLE_DEVICES=$(seq -s, 0 $((${#1} / 2))) "${@:2}"
}

# with_list LIST COMMAND...
with_list() {
    CUDA_VISIBLE_DEVICES=$1 "${@:2}"
}

# tasks_see FORM HOW LIST...: what srun's tasks see, which start together. HOW is one of the above.
tasks_see() {
    local lists=("${@:3}") task pids=() step=$BASHPID
    for task in "${!lists[@]}"; do
        SLURM_JOB_ID=1 SLURM_STEP_ID=$step SLURM_PROCID=$task SLURM_LOCALID=$task SLURM_NODEID=0 \
            SLURM_STEP_NUM_TASKS=${#lists[@]} SLURM_STEP_TASKS_PER_NODE=${#lists[@]} \
            "$2" "${lists[task]}" sees --devices "$1" >"$BATS_TEST_TMPDIR/task$task" &
        pids+=($!)
    done
    wait "${pids[@]}"
    for task in "${!lists[@]}"; do cat "$BATS_TEST_TMPDIR/task$task"; done | xargs
}
