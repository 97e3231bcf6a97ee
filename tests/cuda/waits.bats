#!/usr/bin/env bats
# Verdicts and gains that rest on recorded dependencies, and on comparing the GPUs of one process.
# The stand-in GPU works its times out, so each true gain follows from the kernels' lengths.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load job

setup() {
    need_built gpuwrap-report
    use_stand_ins
}

# saves LEAST MOST FILTER: a straggler whose removal takes so many ms off a step. Unlike the gain,
# that does not depend on how long a busy host takes to wake up.
saves() {
    verdict ".kind == \"straggler\" and .cause == \"kernel\" and $3"
    json_holds "$WORK/report.json" ".job.step_ns / 1e6 * (1 - 1 / .verdict.speedup_if_removed)
        | . > $1 and . < $2"
}

# Rank 1 computes for 60 ms and not 20, and a last kernel of 30 ms follows. There that also waits for
# 50 ms on a side stream, which only matters once rank 1 is quick: 10 ms are saved, and not 38. Rank
# 0 has as much on its side stream, but all of it hidden, so its idle time does not tell.
STEP='record 2 stream 1 wait 2 on 1 kernel 50000 on 0 kernel 20000 record 0
    stream 0 on 1 kernel 60000 on 0 kernel 20000 allreduce 1 record 1
    stream 1 wait 1 on 1 kernel 2000 on 0 kernel 32000 record 3 stream 0 kernel 10'
LAST='wait 1 kernel 30000 record 4 stream 0 wait 4'

@test "a wait for an event limits the gain, though it never held anything up" {
    sound_job 2 "connect repeat 10 [ $STEP stream 2 wait 0 $LAST ] sync-device"
    saves 8 12 '.ranks == [1] and .gpus == []'
}

# These steps end at the all-reduce, which comes 30 ms earlier in its replay: a saving made once.
@test "so does an edge of a graph, also of a child graph" {
    for capture in capture capture-as-child; do
        sound_job 2 "connect allreduce 1 sync $capture [ $STEP stream 2 wait 0 $LAST wait 3 ]
            repeat 10 replay sync"
        saves 8 15 '.ranks == [1]'
    done
}

@test "so does the legacy default stream, which waits for a blocking one" {
    sound_job 2 "connect repeat 10 [ $STEP stream 5 wait 0 stream 4 $LAST ] sync-device"
    saves 8 12 '.ranks == [1]'
}

# What the host took to wake up is saved too.
@test "so does a host that waits for the event" {
    sound_job 2 "connect repeat 10 [ $STEP sync sync-event 0 stream 2 $LAST ] sync-device"
    saves 8 28 '.ranks == [1]'
}

# on_each STEPS: on each of four GPUs, of which GPU 2 takes $SLOW (40) ms for WORK and the rest 20.
on_each() {
    local gpu steps
    for gpu in 0 1 2 3; do
        steps=${1//WORK/kernel $((gpu == 2 ? ${SLOW:-40} : 20))000}
        steps=${steps//NEXT/$(((gpu + 1) % 4))}
        steps=${steps//PREVIOUS/$(((gpu + 3) % 4))}
        echo "device $gpu ${steps//OWN/$gpu}"
    done
}

one_thread() {
    sound_job 1 "connect-devices 4 $(on_each init) repeat 12 [
        $(on_each WORK) group [ $(on_each 'comm OWN allreduce 64') ] $(on_each sync) ]"
}

@test "one thread for four GPUs: the slow one is named, in words and in each table" {
    one_thread
    saves 17 22 '.ranks == [0] and .gpus == [2]
        and (.text | startswith("GPU 2 of rank 0 (") and contains("GPU 12:00.0)"))'
    json_holds "$WORK/report.json" '(.job | .size == 1 and .recorded == 1 and .incomplete == 0
            and (.imbalance - 0.6 | fabs) < 0.01)
        and (.ranks | map([.rank, .gpu, .gpus, .kernels, .nccl_operations]))
            == [range(4) | [0, ., tostring, 24, 12]]
        and (.culprits | map([.rank, .gpu, .reason])) == [[0, 2, "slower"]]
        and (.waits_for[:3] | map([.gpu, .blocker_gpu]) | sort) == [[0, 2], [1, 2], [3, 2]]
        and (.kernels[0] | .name == "spin" and .max_gpu == 2) and .critical_path[0].gpu == 2
        and .warnings == [] and (.settings | all(.differs | not))'
}

@test "equal GPUs have no culprit" {
    SLOW=20 one_thread
    verdict '.kind != "straggler" and .gpus == []'
}

@test "a thread for each GPU" {
    sound_job 1 "connect-devices 4 $(on_each init)
        $(on_each 'thread [ device OWN comm OWN repeat 12 [ WORK allreduce 64 ] sync ]')"
    saves 17 22 '.gpus == [2]'
}

@test "GPUs that meet only where their thread waits for them all" {
    sound_job 1 "$(on_each init) repeat 12 [ $(on_each WORK) $(on_each sync-device) ]"
    saves 17 22 '.gpus == [2] and (.text | contains("in cuCtxSynchronize"))'
}

@test "GPUs that copy to their neighbours and wait for each other's events" {
    sound_job 1 "$(on_each init) repeat 12 [ $(on_each 'WORK copy-to 64 NEXT record OWN')
        $(on_each 'wait NEXT wait PREVIOUS') ] $(on_each sync)"
    saves 17 22 '.gpus == [2] and (.text | contains("another GPU"))'
}

@test "a GPU that leaves out a collective is named in the hang" {
    killed_job KILL 3 1 "connect-devices 4 $(on_each init)
        repeat 5 [ group [ $(on_each 'comm OWN allreduce 64') ] $(on_each sync) ]
        group [ $(on_each 'comm OWN allreduce 64' | grep -v 'device 2') ] MARK sync"
    verdict '.kind == "hang" and .ranks == [0] and .gpus == [2] and (.text
        | contains("hangs: GPU 2 of rank 0 never entered") and contains("GPUs 0-1,3 of rank 0 waited"))'
}

@test "a GPU that a process only touches is not compared" {
    sound_job 1 'kernel 20 sync device 1 repeat 40 [ kernel 1000 sync ]'
    verdict '.gpus == []'
    json_holds "$WORK/report.json" '.ranks | map([.gpu, .gpus, .kernels]) == [[null, "0,1", 41]]'
}
