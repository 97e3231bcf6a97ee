# The whole path on a real GPU: many ranks as several hosts, PyTorch, and the choice of devices.

load ../helpers
load ../e2e/planted

steps=40 delay_ms=10

# profile_gpu_job MPI [EXAMPLE'S OPTION]...: 8 ranks as 2 hosts, under MPS.
profile_gpu_job() {
    local mpi=$1
    shift
    need_gpu
    need_example gpu-job "$mpi"
    need_hosts "$mpi"
    need_program nvidia-cuda-mps-control
    need_python h5py
    as_hosts --mpi "$mpi" -n 8 --hosts 2 --mps "${GPUWRAP[@]}" -o run \
        "$BUILD/examples/gpu-job.$mpi" --steps "$steps" --delay "$delay_ms" "$@" >stdout
    report run
    holds '[.ranks[] | select(.complete) | .rank] == [range(8)]'
    counts_are_exact
    hosts_are_aligned 4 2e6
}

# Against the example's own lines: "rank R launched K kernels, C collectives and M sends...".
counts_are_exact() {
    awk '/^rank/ { print $2, $4, $6 + $9 }' stdout | sort >launched
    jq -r '.ranks[] | "\(.rank) \(.kernels - .nccl_kernels) \(.nccl_kernels)"' report.json |
        diff launched -
    read_run_file nccl_operations run/run.h5 >operations
    awk '{ count[$1]++ } END { for (rank in count) print rank, count[rank] }' operations | sort |
        diff <(cut -d ' ' -f 1,3 launched) -
}

# delay_is_recovered RANK: the seven others each wait for the delay in every step.
delay_is_recovered() {
    holds ".ranks[$1].blame_ns / (7 * $steps * $delay_ms * 1e6) | . > 0.9 and . < 1.1"
}

@test "MPICH: a slow kernel on one of 8 ranks is named and measured" {
    profile_gpu_job mpich --fault slow-kernel --rank 5
    straggler_is 5 kernel
    delay_is_recovered 5
}

@test "Open MPI: a late host on one of 8 ranks is named and measured" {
    profile_gpu_job openmpi --fault late-host --rank 2
    straggler_is 2 host
    delay_is_recovered 2
}

@test "MPICH: with nothing planted the job is balanced" {
    profile_gpu_job mpich
    holds '.verdict | .kind == "balanced" and .ranks == []'
}

@test "Open MPI: with nothing planted the job is balanced" {
    profile_gpu_job openmpi
    holds '.verdict | .kind == "balanced" and .ranks == []'
}

@test "an unmodified PyTorch DDP script is recorded with its all-reduce sizes" {
    need_gpu
    need_python torch h5py
    # shellcheck disable=SC2016  # the workers expand these
    NCCL_SOCKET_IFNAME=lo timeout -k 5 120 "${GPUWRAP[@]}" -o run "$PYTHON" -m torch.distributed.run \
        --nproc-per-node 2 --master-addr 127.0.0.1 --master-port $((20000 + $$ % 10000)) --no-python \
        sh -c 'NCCL_HOSTID=rank$RANK exec "$@"' - "$PYTHON" "$BATS_TEST_DIRNAME/ddp.py" 3>&-
    "$BUILD/gpuwrap-merge" -o run.h5 run
    report run.h5
    holds '[.ranks[] | select(.complete) | .rank] == [0, 1]'
    # Six steps, each with the gradients of a 300 x 200 layer and its bias, as floats.
    read_run_file nccl_operations run.h5 >operations
    [[ $(grep -c "^0 AllReduce $((301 * 200 * 4))$" operations) == 6 ]]
    [[ $(grep -c "^1 AllReduce $((301 * 200 * 4))$" operations) == 6 ]]
}

@test "--devices 0 gives a rank that GPU" {
    need_gpu
    need_example gpu-job mpich
    need_python h5py
    CUDA_DEVICE_ORDER=PCI_BUS_ID launch mpich -n 1 "${GPUWRAP[@]}" --devices 0 -o run \
        "$BUILD/examples/gpu-job.mpich" --steps 2
    [[ $(read_run_file devices run/run.h5) == "$(nvidia-smi -i 0 --query-gpu=uuid --format=csv,noheader)" ]]
}

@test "a GPU that is not there is refused, with the list of those that are" {
    need_gpu
    run -125 "${GPUWRAP[@]}" --devices "$(count_gpus)" touch started
    [[ $output == *"$(nvidia-smi -i 0 --query-gpu=name --format=csv,noheader)"* ]]
    [[ ! -e started ]]
}
