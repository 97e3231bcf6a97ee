#!/usr/bin/env bats
# The real NVML's NVLink counters, against what nvidia-smi shows.

load ../helpers
load ../cuda/job

@test "NVLink's counters are read as nvidia-smi shows them, or left out without a word" {
    need_gpu
    need_built tests/cuda/cuda-job
    WORK=$BATS_TEST_TMPDIR
    sound_job 1 connect allreduce 64 sync sleep 1500
    holds 'rows("notes") | all(.text | test("NVML|NVLink") | not)'
    local gpu gigabytes
    gpu=$(ask 'rows("devices")[0].uuid' -r)
    nvidia-smi nvlink -s -i "$gpu" | tee "$WORK/links" || true
    ask 'rows("ports")' | cut -c 1-2000
    gigabytes=$(awk '$NF == "GB/s" { sum += $(NF - 1) } END { print sum + 0 }' "$WORK/links")
    if [[ $gigabytes == 0 ]]; then
        holds 'all(rows("ports")[] | select(.kind == "nvlink"); .rate | IN(0, null))'
    else
        holds "rows(\"ports\") | map(select(.kind == \"nvlink\")) | length > 0
            and all((.rate / 8e9 / $gigabytes - 1 | fabs) < 0.01 and .flaps == 0)"
    fi
}
