#!/usr/bin/env bats
# Faults that begin half-way, in full, sampled and watched runs.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load simulated

JOB=(--ranks 4 --ranks-per-host 2 --kernels 4 --work 40ms --steps 400 --noise 2%)
HALF=(--from-step 200)
WINDOWS=(--watch "0-40,80-120,230-250")

# The only slowdown begins within so many seconds of step 200 of the run without a fault.
begins_half_way() {
    local healthy
    healthy=$(jq '.without_fault_ns / 2' truth.json)
    holds "(.slowdowns | length) == 1 and (.slowdowns[0].start - .job.start - 0.15e9 - $healthy | fabs) < $1 * 1e9"
}

@test "ranks that slow together are no balanced job, and the wall clock says when" {
    TZ=UTC-2 simulate "${JOB[@]}" "${HALF[@]}" --fault slow-gpu --on 0-3 --factor 1.5
    begins_half_way 0.1
    holds '.verdict | .kind == "slowdown" and .ranks == [] and (.speedup | near($truth.speedup; 0.01))'
    holds '.slowdowns[0] | .origin == "all" and .account == "compute" and .cause == "kernel" and .name == null
        and .end == null and (.slowdown | near(2 * ($truth.speedup - 1); 0.03))'
    # The simulator's clocks read 1790000000 s as it starts.
    holds '.slowdowns[0].wall == (1790000000 + 7200 + (.slowdowns[0].start - 3600e9) / 1e9 | floor
        | strftime("%Y-%m-%d %H:%M:%S +0200"))'
    report run.h5 >text
    grep -q '^The job became 4[0-9.]*% slower at 8.[0-9]* s into the run (2026-' text
    grep -q 'All ranks slowed together' text
    grep -q '^What changed when the job slowed' text
    run -3 report --fail-if verdict=slowdown run.h5
}

@test "a straggler, a host and the network keep their verdicts, and get their onset" {
    simulate "${JOB[@]}" "${HALF[@]}" --until-step 320 --fault host-io --delay 20ms --on-host 1
    begins_half_way 0.1
    holds '.verdict | .kind == "straggler" and (.ranks | sort) == [2, 3] and (.text | test("recovered after"))'
    holds '.slowdowns[0] as $s | $s.hosts == "node001" and $s.reason == "io" and $s.account == "late_peer"
        and ($s.lost_ns | near(120 * 20e6; 0.05)) and ($s.end - $s.start | near(120 * $s.step_ns; 0.01))'
    simulate "${JOB[@]}" --fault falling-bandwidth --bandwidth 2GB --factor 3
    begins_half_way 0.1
    holds '.verdict.kind == "transfer" and .slowdowns[0].origin == "between"
        and .slowdowns[0].account == "transfer" and .slowdowns[0].name == "nccl AllReduce, 16 MiB"'
}

@test "steps that become many times as long leave the quick ones their place" {
    simulate "${JOB[@]}" "${HALF[@]}" --fault slow-gpu --on 0-3 --factor 8
    begins_half_way 0.1
    holds '.verdict.speedup | near($truth.speedup; 0.02)'
    simulate "${JOB[@]}" "${HALF[@]}" --pattern halo --fault host-computing --on 0 --delay 240ms
    begins_half_way 0.1
    holds '.verdict.ranks == [0] and (.verdict.speedup_if_removed | near($truth.speedup; 0.02))'
}

@test "a long run and a sampled one tell it too" {
    need_built tests/analysis/report-in-small-segments
    simulate "${JOB[@]}" "${HALF[@]}" --pattern layers --fault slow-gpu --on 0-3
    "$BUILD/tests/analysis/report-in-small-segments" --format json run >report.json
    holds '.verdict.kind == "slowdown" and all(.steps[]; .balanced_ns == null)'
    begins_half_way 0.1
    simulate "${JOB[@]}" --from-step 220 --window 10 --pause 30 --fault slow-gpu --on 0-3
    holds '(.job.start + $truth.without_fault_ns * 220 / 400) as $onset | .verdict.kind == "slowdown"
        and (.slowdowns[0] | .earliest < $onset and .start > $onset and (.text | test("between")))'
}

@test "warm-up, a phase, a checkpoint and more data are no slowdown, watched or not" {
    local other
    for other in "--fault host-io --on 0-3 --delay 20ms --until-step 60" "--phases" \
        "--pattern halo --phases" "--fault host-io --on 0-3 --delay 2s --from-step 300 --until-step 301" \
        "--fault large-grid --on 0-3 --from-step 200"; do
        read -ra other <<<"$other"
        simulate "${JOB[@]}" "${other[@]}"
        holds '.slowdowns == [] and .verdict.kind == "balanced"'
        simulate "${JOB[@]}" "${other[@]}" "${WINDOWS[@]}"
        holds '.slowdowns == [] and .verdict.kind == "balanced"'
    done
    holds '.verdict.text | test("all GPUs have more to do")'
}

@test "a watched run gives the rank and the gain of a full trace" {
    local pattern
    for pattern in buckets pipeline-data "halo --reduce-every 1000"; do
        read -ra pattern <<<"$pattern"
        simulate "${JOB[@]}" "${HALF[@]}" --pattern "${pattern[@]}" --fault host-asleep --delay 30ms "${WINDOWS[@]}"
        begins_half_way 0.4
        holds '.verdict.kind == "straggler" and .verdict.ranks == [1] and .culprits[0].reason == "asleep"
            and (.verdict.speedup | near($truth.speedup; 0.02)) and .job.judged_share > 0.95
            and (.job.step_ns | near($truth.steady_ns / 399; 0.02))'
    done
}

@test "so does one whose steps last seconds, and a healthy one is balanced" {
    local long=(--ranks 2 --pattern layers --work 4s --steps 60 --noise 2% --watch "0,8-11,35-38")
    simulate "${long[@]}" --fault host-computing --delay 1s --from-step 30
    holds '.verdict | .kind == "straggler" and .ranks == [1] and (.speedup | near($truth.speedup; 0.03))'
    holds '(.slowdowns[0].start - .job.start - $truth.without_fault_ns * 30 / 59 | fabs) < 5e9'
    simulate "${long[@]}"
    holds '.verdict.kind == "balanced" and .slowdowns == [] and .job.judged_share > 0.9'
    report --from 60s --to 120s run.h5 | grep -q 'recording was off in this part'
}

@test "without a window in the slowdown, the hosts name the rank where they can" {
    local unseen=("${JOB[@]}" "${HALF[@]}" --watch "0-40,80-120" --delay 20ms)
    simulate "${unseen[@]}" --pattern halo --fault host-computing --on 2
    begins_half_way 0.4
    holds '.slowdowns[0].seen == false and (.verdict | .kind == "straggler" and .ranks == [2]
        and (.speedup | near($truth.speedup; 0.02)) and (.text | test("No window")))'
    simulate "${unseen[@]}" --pattern halo --fault host-computing --on 0-3
    holds '.verdict.kind == "slowdown" and .slowdowns[0].origin == "all"'
    # Rank 0 waits for rank 1 on its GPU, and so is as late in MPI.
    simulate "${unseen[@]}" --pattern mpmd --fault host-starved
    holds '.verdict.ranks == [1] and .slowdowns[0].reason == "starved"'
    simulate "${unseen[@]}" --pattern mpmd --fault slow-gpu
    holds '.verdict.kind == "slowdown" and .verdict.ranks == [] and .slowdowns[0].origin == null'
}

@test "a fault near the end is the verdict, and one in a window alone is not" {
    simulate "${JOB[@]}" --steps 3000 --from-step 2900 --fault slow-gpu --watch 0-40,80-120,2930-2950
    holds '.verdict | .kind == "slowdown" and .ranks == [1] and (.speedup | near($truth.speedup; 0.01))'
    simulate "${JOB[@]}" --steps 3000 --from-step 1490 --until-step 1530 --fault slow-gpu --watch 0-40,80-120,1500-1525
    holds '.verdict.kind == "balanced"'
}

@test "planted row by row: sensors, ports, one kernel, and what lies between windows" {
    run_cases slowdowns
}
