#!/usr/bin/env bats
# NCCL's figures and findings, against the simulator's latency, bandwidth and faults.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load simulated

@test "bandwidth comes from the transfer, so a straggler does not lower it" {
    simulate --bytes 64M --bandwidth 20GB --latency 1us --fault slow-gpu --factor 3
    holds '.operations[0] | .kind == "AllReduce" and .bytes == 67108864 and .count == 30'
    holds '.operations[0] | (.busbw | near(20; 0.02)) and (.algbw | near(20 / 1.75; 0.02))'
    holds '.operations[0] | .busbw_p5 <= .busbw and .busbw <= .busbw_p95 and .raw_busbw < 6'
}

@test "the exposed share tells overlapped communication from the rest" {
    simulate --pattern buckets --bandwidth 10GB
    holds '.operations[0].exposed < 0.5 and all(.findings[]; .kind != "no_overlap")'
    simulate --bandwidth 10GB
    holds '.operations[0].exposed == 1'
    holds 'finding("no_overlap").speedup | near($truth.communication_speedup; 0.02)'
}

@test "the fit recovers latency and bandwidth" {
    simulate --pattern pipeline --ranks 4 --latency 30us --bandwidth 10GB --eager-limit 0
    holds '.communicators[] | select(.library == "nccl")
        | (.latency_ns | near(30000; 0.05)) and (.bandwidth | near(10; 0.05))'
}

@test "a sound network gives no finding of a fault" {
    for pattern in data-parallel chain pipeline halo; do
        simulate --pattern "$pattern" --ranks 16 --bandwidth 5GB
        holds 'all(.findings[].kind; IN("no_overlap", "structural", "transfer"))'
    done
}

@test "a job that only communicates gains more than can be told" {
    simulate --work 1ns --bytes 256M --bandwidth 5GB
    holds '.verdict | .kind == "transfer" and [.speedup_low, .speedup] == [100, 100] and (.text | test("would be >100x faster[.]"))'
    report run.h5 >text
    grep -E '^ +transfer.* >100x$' text
    run -1 grep -E '[0-9]{3}[.][0-9]+x' text
}

@test "many small collectives" {
    simulate --fault small-collectives --steps 8
    holds 'finding("small_collectives") | .speedup > 1.2 and (.evidence | test("AllReduce .64 KiB"))'
}

@test "slow communicators, and the host that they have in common" {
    simulate --pattern pipeline-data --ranks 16 --stages 4 --ranks-per-host 1 --bytes 256M \
        --fault slow-links --on-host 6 --factor 4
    holds 'finding("slow_communicator").evidence | test("ranks 2,6,10,14")'
    simulate --pattern chain --ranks 16 --ranks-per-host 1 --fault slow-links --on-host 5 --factor 4
    holds 'finding("slow_communicator").evidence | test("Host node005 is in every slow one")'
}

@test "bandwidth that falls during the run" {
    simulate --fault falling-bandwidth --factor 4 --bandwidth 20GB
    holds 'finding("falling_bandwidth").speedup | near($truth.speedup; 0.02)'
}

@test "a slow pair in the send/receive matrix" {
    simulate --pattern pipeline --ranks 6 --ranks-per-host 1 --bandwidth 5GB --fault slow-pair \
        --on 2,3 --factor 8
    holds '(.pairs | length == 10) and (.pairs[:2] | map([.sender, .receiver]) | sort == [[2, 3], [3, 2]])'
    holds '.pairs[2].slowdown < 1.1 and (finding("slow_pair").speedup | near($truth.speedup; 0.03))'
}

@test "findings are ranked by time to gain, each with evidence and advice" {
    simulate --fault slow-gpu --bandwidth 5GB
    holds '[.findings[].gain_ns | values] | length >= 2 and . == (sort | reverse)'
    holds 'all(.findings[]; (.evidence | length > 20) and (.advice | length > 20))'
}

@test "each kind of finding points at an instance, which is among the moments" {
    for job in '--pattern pipeline --bandwidth 5GB --fault slow-pair --on 1,2 --factor 8' \
        '--ranks 4 --fault slow-gpu --on 1-3'; do
        # shellcheck disable=SC2086
        simulate --steps 8 $job
        holds 'any(.findings[].kind; IN("structural", "straggler"))'
        holds '[.moments[].at] as $moments | all(.findings[]; .rank != null and (.at | IN($moments[])))'
    done
    holds 'finding("straggler").rank == 0'
}

@test "with clocks 300 us apart, a 30 us transfer is told from a 10 ms wait" {
    simulate --ranks 4 --ranks-per-host 1 --clock-offset 300us --bytes 1K --latency 30us \
        --fault host-asleep --delay 10ms
    holds '[$truth.hosts[].offset_ns | fabs] | max > 100000'
    holds '.operations[0] | (.median_transfer_ns | near(30000; 0.2)) and (.wait_ns / 29 / 3 | near(10e6; 0.05))'
}
