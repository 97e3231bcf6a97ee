# NVLink's counters, on the stand-ins for NVML, CUDA and NCCL.
# shellcheck disable=SC2030,SC2031,SC2034  # read by job

load ../helpers
load ../cuda/job

setup() {
    use_stand_ins
    STAND_IN=$STAND_IN:$BUILD/tests/metrics
}

@test "the links of a GPU that two ranks share are read once, and add up" {
    sound_job 2 device 1 connect allreduce 64 sync sleep 2000
    holds 'rows("ports") | map(select(.kind == "nvlink")) | length >= 2
        and (.[:2] | map([.name, .rate / 8e6 / 26562, .sent, .received, .errors, .counter, .flaps, .rank])
        == [["GPU 0000:11:00.0", 18, 18432, 36864, 3, "replays", 0, .[0].rank],
            ["GPU 0000:11:00.0", 17, 18432, 36864, 3, "replays", 1, .[0].rank]])
        and (map(select(.elapsed > 3e8).rank) | unique | length) == 1'
}

@test "a GPU without NVLink gives no rows and no word" {
    STAND_IN_NO_NVLINK=1 sound_job 1 connect allreduce 64 sync sleep 900
    holds 'all(rows("ports")[]; .kind != "nvlink") and rows("notes") == []'
}
