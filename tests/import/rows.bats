#!/usr/bin/env bats
# The rows that events become, and the keys by which operations match.
# shellcheck disable=SC2016  # jq has variables too

load ../helpers
load import

@test "each kind of event becomes its row, and the others none" {
    convert "$SAMPLE"
    rows_are processes 'map([.rank, .size, .host, .origin, .wall == .started])' \
        '[[0,4,"node01","pytorch",true]]'
    rows_are kernels 'map(select(.name == "gemm") | [.device, .stream, .grid_x, .grid_y, .grid_z,
        .block_x, .registers, .static_shared])' '[[1,7,8,4,2,128,32,1024]]'
    rows_are kernels length 3
    rows_are copies 'map([.kind, .stream, .bytes])' '[["memcpy",7,64],["memset",8,null]]'
    rows_are cuda_calls 'map(.kind)' '["launch","copy","launch","launch","sync"]'
    rows_are ranges 'map(.name)' '["ProfilerStep#7","forward é"]'
    rows_are devices 'map([.device, .name])' '[[1,"Second GPU"]]'
    rows_are settings 'map([.name, .value])' '[["nccl_version","2.28.9"]]'
    rows_are endings 'map(.kind)' '["exit"]'
    rows_are operations 'map([.kind, .correlation, .peer, .bytes, .datatype])' \
        '[["Broadcast",4,1,20,"float16"],["Send",5,1,48,"int64"]]'
    rows_are notes length 0
}

@test "stamps are exact to the nanosecond, however they are written" {
    local ts events=''
    for ts in 1712195495505583.001 '"1712195495505583.002"' 1.712195495505583003e+15 \
        1712195495505583004E-3 1712195495505583.00451; do
        events+="{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"ts\":$ts,\"dur\":1e-3},"
    done
    echo "{\"traceEvents\":[${events%,}],\"baseTimeNanoseconds\":10}" >t.json
    convert t.json
    # Not through jq, which holds numbers as doubles.
    run -0 "$BUILD/tests/format/gwt-dump" "$(cat converted.txt)"
    for ts in 11 12 13 14 15; do
        [[ $output == *"\"start\":17121954955055830$ts,\"end\":17121954955055830$((ts + 1)),"* ]]
    done
}

@test "events with bad stamps are counted and left out, and move no other operation" {
    trace 0 2 'step(0; 100), (allreduce(110) | if .cat == "kernel" then .ts = 0 else . end),
        (allreduce(120) | select(.cat != "kernel")), allreduce(130),
        (event("kernel"; "k"; 150; 1; {}) | (.ts = -5), (.dur = -1), del(.ts), del(.dur))' >t.json
    convert t.json
    rows_are kernels length 1
    rows_are operations 'map([.correlation, .ordinal])' '[[130,2]]'
    rows_are notes 'map([.kind, .count])' '[["loss",5]]'
}

@test "sizes are one member's share, and only an even all-to-all claims an order" {
    trace 0 4 '{"In split size": "[]", "Out split size": "[]"} as $even
        | launched("AllGather"; 10; floats(8; 32) + {"Collective name": "_allgather_base"}),
        launched("ReduceScatter"; 20; floats(32; 8) + {"Collective name": "_reduce_scatter_base"}),
        launched("SendRecv"; 30; floats(32; 32) + {"Collective name": "all_to_all"} + $even),
        launched("SendRecv"; 40; floats(6; 6) + {"Collective name": "all_to_allv",
            "In split size": "[6, 0, 0, 0]", "Out split size": "[6, 0, 0, 0]"}),
        title("all_to_all"; 50; {"Input Dims": [[4, 8]], "Input type": ["int"]}),
        launched("SendRecv"; 50; {}),
        title("reduce_scatter"; 60; {"Input Dims": [[32]], "Input type": ["c10::BFloat16"]}),
        launched("ReduceScatter"; 60; {}),
        launched("Reduce_Sum_f32_RING_LL"; 70; {})' >t.json
    convert t.json
    rows_are operations 'map("\(.kind) \(.bytes)") | join(", ")' '"AllGather 32, ReduceScatter 32, '\
'AllToAll 32, AllToAllV 24, AllToAllV 128, ReduceScatter 16, Reduce null"'
}

@test "process groups become communicators, also from truncated lists of ranks" {
    local rank
    for rank in 2 100 101; do
        trace $rank 128 "($rank % 2) as \$odd | launched(\"AllReduce\"; 10;
            group(\"5\"; 64; \"[\(\$odd), \(\$odd + 2), \(\$odd + 4), ..., \(\$odd + 126)]\"))" >$rank.json
    done
    convert 2.json 100.json 101.json
    rows_are members 'map([.rank, .member, .size])' '[[2,1,64],[100,50,64],[101,50,64]]'
    rows_are members 'map(.identity) | [.[0] == .[1], .[1] == .[2]]' '[true,false]'

    trace 50 128 'launched("AllReduce"; 10; group("5"; 4; "[0, 1, ..., 90]"))' >irregular.json
    convert irregular.json 2.json
    rows_are operations 'map(select(.rank == 50) | [.member, .ordinal])' '[[null,null]]'
    notes_say "stay unmatched"
    jq '.distributedInfo.pg_config = [{pg_name: "5", ranks: [0, 1, 50, 90]}]' irregular.json >t.json
    convert t.json
    rows_are operations 'map([.member, .ordinal])' '[[2,0]]'
}

@test "every message of the pipeline has its other end" {
    convert "$PLANTED"/pipeline/*
    rows_are operations 'map(select(.kind == "Send" or .kind == "Recv"))
        | group_by([.communicator, .round, .ordinal, ([.member, .peer] | sort)])
        | map(map("\(.kind) \(.member) \(.peer)") | sort | join(", ")) | group_by(.)
        | map("\(length): \(.[0])")' \
        '["36: Recv 1 0, Send 0 1","36: Recv 2 1, Send 1 2","36: Recv 3 2, Send 2 3"]'
}

@test "a batch of messages shares its kernel, and a peer is a member of its group" {
    trace 4 8 'group("3"; 3; "[0, 4, 7]") as $group
        | parameters("send"; 10; $group + {"Dst Rank": 7}),
        parameters("recv"; 20; $group + {"Src Rank": 0}),
        title("coalesced"; 30; {}), launched("SendRecv"; 30; {})' >t.json
    convert t.json
    rows_are operations 'map([.kind, .member, .peer, .correlation])' \
        '[["Send",1,2,30],["Recv",1,0,30]]'
}

@test "SendRecv kernels that nothing describes match only if every rank has as many" {
    trace 0 2 'launched("SendRecv"; 10; {}), launched("AllReduce"; 20; {})' >0.json
    jq '.distributedInfo.rank = 1' 0.json >1.json
    convert 0.json 1.json
    rows_are operations 'map([.kind, .ordinal]) | unique' '[["AllReduce",1],["AllToAllV",0]]'
    trace 1 2 'launched("SendRecv"; 5, 10; {}), launched("AllReduce"; 20; {})' >1.json
    convert 0.json 1.json
    rows_are operations 'map([.kind, .ordinal]) | unique' '[["AllReduce",0],["Unknown",null]]'
}

@test "the kernels of a replayed graph are told apart" {
    trace 0 2 '(100, 200) as $ts | step($ts / 100; $ts - 1),
        (launch($ts) | .name = "cudaGraphLaunch"),
        kernel("AllReduce"; $ts + (30, 10); {correlation: $ts})' >t.json
    convert t.json
    rows_are operations 'map([.correlation, .graph_node, .round, .ordinal])' \
        '[[100,1,1,0],[100,2,1,1],[200,1,2,0],[200,2,2,1]]'
    rows_are kernels 'sort_by(.start) | map(.graph_node)' '[1,2,1,2]'
}

@test "keys rest on sequence numbers, else on steps, else on order" {
    local keys='map([.basis, .round, .ordinal]) | unique'
    trace 0 2 'step(3; 100), launched("AllReduce"; 110; group("0"; 2; "[0, 1]") + {Seq: 17})' >0.json
    jq '.distributedInfo.rank = 1' 0.json >1.json
    convert 0.json 1.json
    rows_are operations "$keys" '[["counted",null,17]]'
    jq 'del(.traceEvents[].args.Seq)' 1.json >stepped.json
    convert 0.json stepped.json
    rows_are operations "$keys" '[["step",3,0]]'
    rows_are notes length 0
    jq 'del(.traceEvents[0])' stepped.json >bare.json
    convert 0.json bare.json
    rows_are operations "$keys" '[["assumed",null,0]]'
    notes_say "assumed to match in order"
    jq '.traceEvents[0].ts = 200' 0.json >late.json
    convert late.json bare.json
    rows_are operations "$keys" '[["assumed",null,0]]'
}

@test "an operation belongs to the step that launched it; those outside count from its edges" {
    trace 0 2 'kernel("AllReduce"; 105; {correlation: 1}), allreduce(50), step(4; 100),
        (allreduce(110) | if .cat == "kernel" then .ts = 250 else . end), allreduce(192),
        step(5; 200), allreduce(210), allreduce(400)' >t.json
    convert t.json
    rows_are operations 'sort_by(.correlation) | map([.correlation, .round, .ordinal])' \
        '[[1,4,-2],[50,4,-1],[110,4,0],[192,4,1],[210,5,0],[400,5,1]]'
}

@test "windows of a rank are one process, whose correlations and restarted steps do not collide" {
    trace 0 2 'step(0; 100), allreduce(110)' >first.json
    jq '.traceEvents[].ts += 1000' first.json >second.json
    convert second.json first.json
    rows_are processes 'unique | map(.started)' '[100000]'
    rows_are windows 'sort_by(.time) | map([.time, .open])' '[[190000,0],[1100000,1]]'
    rows_are operations '[map(.correlation), map(.round)] | map(unique | length)' '[2,2]'

    jq '.distributedInfo.rank = 1' second.json >other.json
    convert first.json second.json other.json
    rows_are operations 'group_by(.round) | map(map(.rank))' '[[0],[0,1]]'
    notes_say "paired by wall clock"
}

@test "the rank comes from the trace, else the file name, else the order" {
    trace 1 4 'step(0; 100)' >rank3.json
    jq 'del(.distributedInfo) | .traceEvents[].ts += 1 | .traceEvents[].pid = 1' rank3.json >b.json
    jq '.traceEvents[].pid = 2' b.json >a.json
    jq '.traceEvents[].pid = 3' b.json >job7_Rank-2.json
    convert b.json rank3.json a.json job7_Rank-2.json
    rows_are processes 'map(.rank)' '[0,1,3,2]'
    rows_are notes 'map([.rank, (.text | contains("order"))])' '[[0,true],[3,true],[2,false]]'
    mv a.json trace_1.json
    mv b.json trace_0.json
    convert trace_1.json trace_0.json
    rows_are processes 'map(.rank)' '[1,0]'
}

@test "windows with no rank join up if they are of one process" {
    trace null null 'step(0; 100), allreduce(110)' >host_9.100.json
    trace null null 'step(1; 300), allreduce(310)' >host_9.300.json
    convert host_9.100.json host_9.300.json
    rows_are processes 'map(.rank)' '[0,0]'
}
