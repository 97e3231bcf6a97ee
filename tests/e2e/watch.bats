#!/usr/bin/env bats
# --watch on real MPI jobs.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load planted

@test "a rank that becomes late half-way is caught, with its line and the gain" {
    need_example mpi-job mpich
    need_unsanitized "its frames hide the C library's"
    launch mpich -n 2 "${GPUWRAP[@]}" --watch -o run "$BUILD/examples/mpi-job.mpich" \
        --work 10 --steps 1000 --then --work 10 --steps 250 --fault sleep --delay 20 --rank 1 >stdout
    report run
    straggler_is 1 host
    holds '.verdict.where.function == "sleep_ms" and .job.recorded_share < 0.7'
    # The program prints the mean step of each part. Without the fault, all would be like the first.
    local healthy late
    read -r healthy late < <(awk '{ printf "%s ", $(NF - 2) }' stdout && echo)
    holds '.verdict.speedup / ((1000 * $healthy + 250 * $late) / (1250 * $healthy)) | . > 0.9 and . < 1.1' \
        --argjson healthy "$healthy" --argjson late "$late"
}

@test "a healthy job raises no alarm" {
    need_example mpi-job mpich
    timeout 100 "$BUILD/gpuwrap-report" --follow run --fail-if verdict=straggler --for 2s >lines 3>&- &
    local follower=$!
    launch mpich -n 2 "${GPUWRAP[@]}" --watch -o run "$BUILD/examples/mpi-job.mpich" --work 40 --steps 250
    wait "$follower"
    cat lines
    grep -q ' balanced: ' lines
    run -1 grep -vE ' (started|balanced|ended): ' lines
    report run
    holds '.verdict.kind == "balanced" and .slowdowns == [] and .job.recorded_share < 0.7'
}
