#!/usr/bin/env bats
# Kills and NCCL hangs on a real GPU. The ranks are time-sliced: never run this under MPS, where
# killing one client can take the others with it. Every hang ends by a time limit or an abort.
# shellcheck disable=SC2016,SC2034,SC2317  # jq's variables; called by side_by_side

load ../helpers
load ../cuda/job
load ../cuda/checks

STEPS='repeat 8 [ kernel 2000 allreduce 1024 sync ]'

# For each rank: the ordinals of its collectives that have no kernel.
UNFINISHED='carried | group_by(.rank) | map(map(select(.kernel == null).ordinal))'

skipped_collective() {
    killed_job KILL 4 4 "connect $STEPS kernel 2000 on 2 [ sync sleep 60000 ] allreduce 1024 MARK sync"
    holds "$UNFINISHED == [[8], [8], [], [8]]"
    holds 'each_rank(kernels | length == 17)'
    verdict '[.kind, .pattern, .ranks] == ["hang", "absent", [2]]'
}

# NCCL does not notice, and which ranks get through is a matter of chance.
mismatched_size() {
    killed_job KILL 4 3 "connect $STEPS on 1 allreduce 262144 unless 1 allreduce 1024 MARK sync
        $STEPS sleep 60000"
    holds 'operations | map(select(.ordinal == 8)) | sort_by(.rank) | map(.bytes) == [4096, 1048576, 4096]'
    holds "$UNFINISHED | .[1] == [8]"
    verdict '[.kind, .pattern, .ranks] == ["hang", "mismatch", [1]]'
}

opposite_order() {
    killed_job KILL 4 3 "connect $STEPS connect allreduce 64 sync on 0 [ comm 1 allreduce 64 ]
        comm 0 allreduce 1024 unless 0 [ comm 1 allreduce 64 ] MARK sync"
    holds "$UNFINISHED == [[1, 8], [8, 1], [8, 1]]"
    verdict '[.kind, .pattern, .ranks] == ["hang", "deadlock", [0]]'
}

healthy_job_killed() {
    killed_job KILL 3 4 "connect $STEPS MARK repeat 100000 [ kernel 2000 allreduce 1024 sync ]"
    holds "losses == [] and ($UNFINISHED | all(length < 100))"
    holds 'each_rank(nccl_kernels | length > 8)'
    verdict '.kind != "hang"'
}

# The kernels on stream 1 were launched after the stuck one.
terminated_in_a_hang() {
    killed_job TERM 2 2 "connect $STEPS on 1 sleep 60000 allreduce 1024
        stream 1 repeat 250 kernel 20 sync MARK stream 0 sync"
    holds "$UNFINISHED == [[8], []]"
    holds 'map(select(.rank == 0)) | (kernels | length == 266) and (losses | map(.count) == [1])'
}

killed_in_a_hang() {
    killed_job KILL 2 2 "connect $STEPS on 1 sleep 60000 allreduce 1024
        stream 1 repeat 1500 kernel 20 sync MARK stream 0 sync"
    holds 'map(select(.rank == 0)) | kernels | length >= 16 + 1500 - 200'
    verdict '[.kind, .pattern, .ranks] == ["hang", "absent", [1]]'
}

hang_timeout() {
    local OPTIONS=(--hang-timeout 5s)
    killed_job KILL 7 2 "connect $STEPS on 1 sleep 60000 allreduce 1024
        stream 1 repeat 250 kernel 20 sync MARK stream 0 sync"
    grep 'rank 0 .* stuck in cuStreamSynchronize' "$WORK/stderr"
    holds 'map(select(.rank == 0)) | kernels | length == 266'
    verdict '[.kind, .pattern, .ranks] == ["hang", "absent", [1]]'
}

old_cupti() {
    [[ -n ${OLD_CUPTI:-} ]] || leave_out "OLD_CUPTI is not set"
    GPUWRAP_CUPTI=$OLD_CUPTI check_kill_behind_long_kernel
    GPUWRAP_CUPTI=$OLD_CUPTI check_kill_beside_long_kernel
}

setup_file() {
    need_gpu
    need_built tests/cuda/cuda-job gpuwrap-report
    [[ -z ${CUDA_MPS_PIPE_DIRECTORY:-} ]] || skip "MPS is in use"
    side_by_side check_kill_behind_long_kernel check_long_kernel_keeps_its_record old_cupti \
        check_endings_lose_nothing_finished terminated_in_a_hang hang_timeout healthy_job_killed \
        check_kill_beside_long_kernel
    side_by_side skipped_collective mismatched_size opposite_order check_stuck_before_launch \
        check_aborted_collective killed_in_a_hang check_stuck_kernel_is_passed
}

@test "SIGKILL behind a long kernel" { outcome check_kill_behind_long_kernel; }
@test "SIGKILL beside a long kernel" { outcome check_kill_beside_long_kernel; }
@test "both with the CUPTI of CUDA 12" { outcome old_cupti; }
@test "a long kernel keeps its record" { outcome check_long_kernel_keeps_its_record; }
@test "exit, _exit and SIGTERM lose nothing that had finished" { outcome check_endings_lose_nothing_finished; }
@test "SIGTERM while an NCCL kernel is stuck" { outcome terminated_in_a_hang; }
@test "SIGKILL while an NCCL kernel is stuck" { outcome killed_in_a_hang; }
@test "--hang-timeout brings the trace up to date" { outcome hang_timeout; }
@test "a healthy job is killed" { outcome healthy_job_killed; }
@test "a collective that blocks before its launch" { outcome check_stuck_before_launch; }
@test "a collective behind a stuck kernel" { outcome check_stuck_kernel_is_passed; }
@test "a skipped collective" { outcome skipped_collective; }
@test "a skipped collective that ncclCommAbort ends" { outcome check_aborted_collective; }
@test "a mismatched size" { outcome mismatched_size; }
@test "two communicators in opposite order" { outcome opposite_order; }
