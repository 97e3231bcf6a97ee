# Call sites of CUDA and NCCL, on the stand-ins or on a GPU: `load ../stacks/sites` after cuda/job.
# shellcheck disable=SC2016  # jq's variables

# Each launch and operation of cuda-job is made by the function of its step.
call_sites() {
    need_library LIBDW
    need_native "it has no process_vm_readv"
    sound_job 2 connect repeat 640 kernel 1 repeat 5 allreduce 64 sync
    local functions='map(select(.rank == 0)) | (rows("frames") | INDEX(.path)) as $frames |
        def functions: $frames[.path | tostring] | recurse($frames[.caller | tostring]; . != null) |
            .function;
        def is_in($name): any(functions; . != null and test($name));'
    holds "$functions"' rows("operations") | map(select(.kind == "AllReduce")) |
        length == 5 and all(is_in("allreduce") and is_in("^main$"))'
    holds "$functions"' rows("cuda_calls") | map(select(.kind == "launch" and .path != null) |
        select(is_in("kernel") and is_in("^main$"))) | length > 5 and length < 60'
}
