#!/usr/bin/env bats
# Slow links, from the plugin to the verdict, on the stand-ins. A chunk takes 4 ms on a sound link.
# shellcheck disable=SC2016,SC2030,SC2031  # jq's variables; each test has its own environment

load ../helpers
load job
load links

ring='repeat 9 [ kernel 100000 allreduce 800000 sync ]'
all_to_all='repeat 9 [ kernel 20000 alltoall 300000 sync ]'

setup() {
    use_stand_ins
    need_own_hosts
    export STAND_IN_LINKS=100
}

@test "a slow link is named, with the gain that a rerun shows" {
    check_slow_link 4 "$ring" 20 0.2
}

@test "over sockets a late rank fills its neighbour's buffers, and is still no slow link" {
    STAND_IN_SOCKETS=1 link_job 4 'repeat 9 [ kernel 1000 on 1 kernel 150000 allreduce 800000 sync ]'
    no_link_is_named
    report_holds '[.verdict.kind, .verdict.ranks] == ["straggler", [1]]'
    report_holds '.links | max_by(.for_receiver).receiver == 1'
}

@test "a slow sender is told from a slow receiver" {
    link_job 3 "$all_to_all" 1 SLOW_SEND=20
    names sender '[1]' '[0, 2]'
    STAND_IN_SOCKETS=1 link_job 3 "$all_to_all" 1 SLOW_RECV=20
    names receiver '[0, 2]' '[1]'
    report_holds '.verdict.text | startswith("Slow receiving at node02 (rank 1) holds the job back")'
}

@test "a GPU that is slow to pass data on is told from its links" {
    link_job 3 'repeat 8 [ kernel 20000 allreduce 600000 sync ]' 1 SLOW_GPU=25
    names gpus '[1]' '[]'
    report_holds '.links | all(.slow | not)'
}

@test "a slow link is found in graphs, by interfaces 4 and 7" {
    for release in 27 32; do
        STAND_IN_NCCL=$release link_job 2 'capture [ kernel 2000 allreduce 200000 ] repeat 10 [ replay sync ]' 1 SLOW_SEND=5
        names link '[1]' '[0]'
    done
}

@test "all ranks sample the same few operations, whatever a chained plugin asks for" {
    export STAND_IN_LINKS=100000 PLUGIN_WANTS_STEPS=1 NCCL_PROFILER_PLUGIN=$BUILD/tests/cuda/plugin-v5.so
    sound_job 2 'connect split -1 repeat 400 [ comm 0 allreduce 4 comm 1 allreduce 4 ]
        repeat 10 allreduce 4096 sync sleep 100 destroy'
    (($(grep -c 'saw 810 collectives.* 0 errors' "$WORK/stdout") == 2))
    (($(grep -c "saw $((810 * 8)) proxy steps" "$WORK/stdout") == 2))
    holds 'rows("proxy_steps") | group_by(.sample) | all(length == 16) and length > 90 and length < 180'
    holds 'rows("proxy_steps") | map(select(.bytes == 4096)) | length == 160'
}

@test "sends that another process relays are recorded, and a closed window records none" {
    STAND_IN_LINKS=100000 STAND_IN_PXN=1 sound_job 2 'connect repeat 5 allreduce 4 sync sleep 100'
    holds 'rows("proxy_steps") | map(select(.kind == "Send")) | length == 40'
    # shellcheck disable=SC2034  # for job.bash
    local OPTIONS=(--collectives 100-200)
    STAND_IN_LINKS=100000 sound_job 2 'connect repeat 5 allreduce 4 sync'
    holds 'rows("proxy_steps") == []'
}

@test "the links are in the text and on the page, and nonsense in their rows does no harm" {
    need_built gpuwrap-merge
    need_python h5py
    link_job 2 'repeat 9 [ kernel 1000 allreduce 200000 sync ]' 1 SLOW_SEND=5
    "$BUILD/gpuwrap-merge" -o "$WORK/run.h5" "$WORK/traces"
    "$BUILD/gpuwrap-report" --section links "$WORK/run.h5" | grep -E '^ +1 +node02 +0 +node01 .* yes$'
    "$BUILD/gpuwrap-report" --format html "$WORK/run.h5" | grep -q '"node02","node01"'
    for seed in 1 2 3 4; do
        "$PYTHON" -c 'import h5py, random, sys
random.seed(sys.argv[2])
for name, column in h5py.File(sys.argv[1], "r+")["proxy_steps"].items():
    if column.shape == column.parent["done"].shape and name not in ("rank", "process", "kind"):
        most, values = 2 ** (8 * column.dtype.itemsize - 1), column[:]
        for row in random.sample(range(len(values)), 4):
            values[row] = random.choice([-most, 1 - most, -1, 0, most // 2 - 1, most - 1, values[0]])
        column[:] = values' "$WORK/run.h5" "$seed"
        "$BUILD/gpuwrap-report" --from 1ns --section links "$WORK/run.h5"
    done
}
