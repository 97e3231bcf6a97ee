#!/usr/bin/env bats
# --devices, --trace-devices and --check on a stand-in node.
# shellcheck disable=SC2030,SC2031,SC2154  # each test has its own variables; run sets stderr

load ../helpers
load common
load node

ANY=0-63 LEFT=0-31 RIGHT=32-63

setup() {
    start_afresh
    make_node
}

@test "without --devices, visibility is left alone" {
    run -1 as_rank 1 8 sees
    same "$(CUDA_VISIBLE_DEVICES=5,1 as_rank 1 8 sees)" 5,1
}

@test "auto shares the GPUs out in blocks" {
    same "$(ranks_see auto $ANY{,,,,,,,})" "0 1 2 3 4 5 6 7"
    same "$(ranks_see auto $ANY{,,})" "0,1 2,3,4 5,6,7"
    same "$(tasks_see auto with_list 6,2{,,,})" "6 6 2 2"
    same "$(FLUX_TASK_RANK=9 FLUX_TASK_LOCAL_ID=9 sees --devices auto)" 1
}

@test "GPUs are shared out only among the tasks that inherited them" {
    same "$(tasks_see auto with_list 0,1 2,3 4,5 6,7)" "0,1 2,3 4,5 6,7"
    same "$(tasks_see auto with_list 6,7 2,3)" "6,7 2,3"
    same "$(tasks_see auto with_list 0,1,2,3 4,5,6,7 0,1,2,3 4,5,6,7)" "0,1 4,5 2,3 6,7"
    same "$(tasks_see auto with_list 2,3{,,,})" "2 2 3 3"
    same "$(tasks_see auto in_cgroup 0,1 2,3 4,5 6,7)" "0,1 0,1 0,1 0,1"
    same "$(tasks_see auto in_cgroup 4,5{,})" "0 1"
    same "$(tasks_see nearest in_cgroup 0,1 4,5 0,1 4,5)" "0 0 1 1"
    same "$(ls "$TMPDIR"/gpuwrap-user-*)" ""
    run -0 --separate-stderr tasks_see 0 in_cgroup 0,1 2,3
    [[ $output == "0 0" && $stderr != *"ranks on"* ]]
}

# As in a container of its own.
apart() {
    TMPDIR=$(mktemp -d) with_list "$@"
}

@test "tasks that cannot hear of each other go by Slurm's count, or by their place" {
    same "$(SLURM_GPUS_PER_TASK=h100:2 tasks_see auto apart 6,7 2,3)" "6,7 2,3"
    same "$(tasks_see auto apart 0,1 2,3 4,5 6,7)" "0,1 2,3 4,5 6,7"
    same "$(tasks_see auto apart 6,7{,})" "6 7"
}

@test "auto with no local rank hides nothing, and says where gpuwrap belongs" {
    run -0 --separate-stderr sees --devices auto
    same "$output" 0,1,2,3,4,5,6,7
    has "$stderr" "torchrun --no-python gpuwrap --devices auto python"
}

@test "lists, ranges, UUIDs and groups" {
    same "$(sees --devices 2,0)" 2,0
    same "$(sees --devices 1-3,GPU-70)" 1,2,3,7
    same "$(GPUWRAP_DEVICES=5 sees)" 5
    same "$(ranks_see 0:1:2,3 $ANY{,,})" "0 1 2,3"
}

@test "numbers index the inherited list, whose entries pass through" {
    export CUDA_VISIBLE_DEVICES=6,GPU-30,4
    same "$(sees --devices 1,0)" GPU-30,6
    same "$(sees --devices GPU-4040-aaaa)" 4
    refused "there is no GPU 3; the GPUs, numbered within CUDA_VISIBLE_DEVICES=6,GPU-30,4" \
        sees --devices 3
    refused "there is no GPU GPU-00" sees --devices GPU-00
    CUDA_VISIBLE_DEVICES=1,9,2 refused "there is no GPU 1" sees --devices 1
    CUDA_VISIBLE_DEVICES='' refused "leaves this rank no GPU" sees --devices auto
}

@test "a GPU that is not there is refused with the list, before any folder is made" {
    refused "--devices 8: there is no GPU 8" sees --devices 8
    has "$stderr" "0: NVIDIA H100, GPU-0000-aaaa, bus 0000:1a:00.0, NUMA node 0"
    has "$stderr" "7: NVIDIA H100, GPU-7070-aaaa, bus 0000:cd:00.0, NUMA node 1"
    refused "--trace-devices 8: there is no GPU 8" sees --trace-devices 8
    refused "GPU 1 is named twice" sees --devices 1,GPU-10
    refused "'fastest' is not a GPU's number" sees --devices fastest
    refused "'' is not a GPU's number" sees --devices 0::1
    refused "leave none for local rank 2" as_rank 2 3 sees --devices 0:1
    rm "$STANDIN_NODE/gpus"
    refused "Driver Not Loaded" sees --devices 0
    same "$(ls)" ""
    same "$(CUDA_VISIBLE_DEVICES=3,GPU-ab sees --devices 1)" GPU-ab
}

@test "UUIDs are passed on where CUDA's numbers could mean another GPU" {
    same "$(CUDA_MPS_PIPE_DIRECTORY=pipes sees --devices 1)" GPU-1010-aaaa
    sed -i '1s/H100/T400/' "$STANDIN_NODE/gpus"
    same "$(sees --devices 1)" GPU-1010-aaaa
    same "$(CUDA_DEVICE_ORDER=PCI_BUS_ID sees --devices 1)" 1
    CUDA_VISIBLE_DEVICES=0,1 refused "give its number" sees --devices GPU-10
}

@test "GPUs count by bus id, without those that a cgroup hides" {
    sed -i 's/GPU-[01]0[01]0-aaaa/denied/' "$STANDIN_NODE/gpus"
    sort -r -o "$STANDIN_NODE/gpus" "$STANDIN_NODE/gpus"
    same "$(sees --devices GPU-20,GPU-70)" 0,5
    refused "there is no GPU 6" sees --devices 6
}

@test "MIG instances take the place of their GPU" {
    printf '%s\n' "1a GPU-00 A100" "1a MIG-a1 A100 MIG 3g" "1a MIG-a2 A100 MIG 3g" "9a GPU-40 A100" \
        >"$STANDIN_NODE/gpus"
    same "$(ranks_see auto $ANY{,,})" "MIG-a1 MIG-a2 GPU-40"
    same "$(sees --devices MIG-a2)" MIG-a2
    refused "MIG-a begins the names of 2 GPUs" sees --devices MIG-a
    same "$(CUDA_VISIBLE_DEVICES=MIG-a2,MIG-GPU-00/1/0 sees --devices 1)" MIG-GPU-00/1/0
}

@test "--trace-devices hides nothing, and names GPUs to the library by UUID" {
    export CUDA_VISIBLE_DEVICES=6,3
    same "$(sees --trace-devices 1)" 6,3
    same "$(on_node --trace-devices 1 printenv GPUWRAP_TRACE_DEVICES)" GPU-3030-aaaa
    same "$(on_node --devices 0 --trace-devices 1 printenv GPUWRAP_TRACE_DEVICES)" none
    rm "$STANDIN_NODE/gpus"
    same "$(on_node --devices 1 --trace-devices 1 printenv GPUWRAP_TRACE_DEVICES)" 0
}

@test "a gpuwrap further down does not choose again" {
    same "$(sees --devices 5 --trace-devices 5 "$BUILD/gpuwrap")" 5
}

@test "nearest follows the binding, in whatever order the ranks start" {
    same "$(ranks_see nearest $LEFT{,,,} $RIGHT{,,,})" "0 1 2 3 4 5 6 7"
    same "$(ranks_see nearest 40-40 3-3)" "4 0"
    local order by_turns=("$LEFT" "$RIGHT" "$LEFT" "$RIGHT" "$LEFT" "$RIGHT" "$LEFT" "$RIGHT")
    for order in "0 1 2 3 4 5 6 7" "6 3 7 4 0 5 1 2"; do
        same "$(ORDER=$order ranks_see nearest "${by_turns[@]}")" "0 6 2 4 3 5 1 7"
    done
    same "$(ls "$TMPDIR"/gpuwrap-user-*)" ""
}

@test "nearest keeps shares even" {
    same "$(ranks_see nearest $LEFT{,,,,,,,})" "0 1 2 3 4 5 6 7"
    same "$(ranks_see nearest $ANY{,,,})" "0 2 4 6"
    same "$(ranks_see nearest $LEFT{,,,} | tr ' ' '\n' | sort | xargs)" "0 1 2 3"
    same "$(CUDA_VISIBLE_DEVICES=7,0 ranks_see nearest $LEFT{,,} $RIGHT)" "0 0 7 7"
}

@test "nearest goes by NUMA distance from cores that have no GPU, and by NVML without sysfs" {
    local nodes=$STANDIN_NODE/sys/devices/system/node
    mkdir -p "$nodes"/node{0,1,4}
    echo 0-1,4 >"$nodes/online"
    echo 64-71 >"$nodes/node4/cpulist"
    echo 10 32 32 >"$nodes/node0/distance"
    echo 32 10 12 >"$nodes/node1/distance"
    same "$(ranks_see nearest 64-64)" 4
    rm -r "${STANDIN_NODE:?}/sys"
    same "$(ranks_see nearest $RIGHT $LEFT)" "4 0"
}

@test "ranks that start together under mpiexec get a near GPU each" {
    need_mpi mpich
    local program=("${ON_NODE[@]}" --devices nearest printenv CUDA_VISIBLE_DEVICES)
    # shellcheck disable=SC2016  # for the ranks' shells
    launch mpich -n 8 sh -c 'case $PMI_RANK in [0137]) c=32-63 ;; *) c=0-31 ;; esac
        echo "$c $(STANDIN_CORES=$c "$@")"' sh "${program[@]}" >seen
    same "$(sort seen | xargs)" "$(echo $LEFT\ {0..3} $RIGHT\ {4..7})"
}

@test "a list that crowds ranks onto one GPU draws one warning, and a list for each rank none" {
    need_mpi mpich
    run -0 launch mpich -n 3 "${ON_NODE[@]}" --devices 0 true
    same "$(grep -c "puts this host's 3 ranks on 1 of its 8 GPUs" <<<"$output")" 1
    run -0 launch mpich -n 1 "${ON_NODE[@]}" --devices 0 true : -n 1 "${ON_NODE[@]}" --devices 1 true
    [[ $output != *"ranks on"* ]]
}

@test "--check tells what a run would find, and changes nothing" {
    mkdir -p "$STANDIN_NODE/proc/driver/nvidia"
    echo "RmProfilingAdminOnly: 0" >"$STANDIN_NODE/proc/driver/nvidia/params"
    STANDIN_CORES=8-15 run -0 as_rank 1 4 on_node --check --devices auto -o out touch ran
    has "$output" "1 of 64, local rank 1 of 4, from Open MPI"
    has "$output" "cores     8-15"
    has "$output" "555.42.06, for CUDA up to 12.5"
    has "$output" "sees 2 of 8"
    has "$output" "3: NVIDIA H100, GPU-3030-aaaa"
    has "$output" "open to all users"
    has "$output" "NCCL"
    has "$output" "$PWD/out, free space"
    same "$(ls)" ""
}

@test "--check says how to mend what is missing, and fails if a run would" {
    rm "$STANDIN_NODE/gpus"
    run -0 on_node --check --cupti /no/libcupti.so
    has "$output" "MPI can still be recorded"
    has "$output" "/no/libcupti.so cannot be loaded as CUPTI"
    touch file
    run -125 on_node --check --devices 0 -o file/out no-such-program
    same "$(awk '$1 == "ERROR" { print $2 }' <<<"$output" | xargs)" "devices output program"
}
