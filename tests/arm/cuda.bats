#!/usr/bin/env bats
# The stand-in CUDA job on both processors. tests/cuda runs it on Arm alone.
# shellcheck disable=SC2016,SC2034  # the inner shell's variables; JOB_STATUS is for job.bash

load ../helpers
load ../cuda/job
load ../cuda/checks

setup() {
    use_stand_ins
}

# job RANKS STEP...: in place of job.bash's. Ranks are on Arm if their number is in $ARM_RANKS.
job() {
    rm -rf "$WORK/traces"
    JOB_STATUS=0
    "$SOURCE/tests/cuda/run-job" "$1" "$WORK" bash -c '
        [[ $ARM_RANKS == *$RANK* ]] || BUILD=$NATIVE_BUILD
        LD_LIBRARY_PATH=$BUILD/tests/cuda/stand_in \
            exec "$BUILD/gpuwrap" --no-merge -o "$0" "$BUILD/tests/cuda/cuda-job" "$@"' \
        "$WORK/traces" "${@:2}" 3>&- || JOB_STATUS=$?
    read_rows
}

# What a job's work alone decides: no times, threads, addresses of streams or NCCL's random hashes.
rows_without_times() {
    ask 'kernels + rows("copies") + calls + rows("ranges") + rows("devices")
        + (operations | map(del(.stream, .communicator))) + (rows("members") | map(del(.identity)))
        | map(del(.time, .start, .end, .posted, .thread)) | sort[]'
}

@test "one job gives the same rows on either processor, and on both" {
    for ranks in none 01 0 1; do
        ARM_RANKS=$ranks sound_job 2 'connect repeat 3 [ push étape-漢 kernel 50 copy 4096 memset 512
            allreduce 256 pop ] broadcast 222 1 group [ send 5 next recv 5 previous ] sync'
        holds 'matched(2) and (rows("ranges") | map(.name) == [range(6) | "étape-漢"])'
        rows_without_times >"$WORK/$ranks"
        diff "$WORK/none" "$WORK/$ranks"
    done
}

@test "ranks on both processors agree on the communicators that they split" {
    ARM_RANKS=1 check_splits
}
