#!/usr/bin/env bats
# Real traces whose figures are known, from the files to the report.
#
# The public sets, under $GPUWRAP_TEST_TRACES, are described in docs/testing.md. Their sums were
# taken from the JSON with Python; span, idle and compute agree with Holistic Trace Analysis.
# shellcheck disable=SC2016  # jq has variables too

load ../helpers
load import

# planted SET CULPRIT CAUSE GAIN: the gain was measured to about 5%, once with the fault and once
# without.
planted() {
    report "$PLANTED/$1"
    json_holds report.json ".verdict | .kind == \"straggler\" and .ranks == [$2] and .cause == \"$3\"
        and ($4 == null or (.speedup / $4 - 1 | fabs) < 0.1)"
    json_holds report.json '.ranks | length == 4 and all(.complete and .clock_offset_ns == 0)'
}

# shifted FOLDER MICROSECONDS...: copies a set here, with each rank's clock set ahead that far.
shifted() {
    local file
    mkdir shifted
    for file in "$1"/*; do
        shift
        gzip -dc "$file" | jq -c "(.traceEvents[] | select(.ts) | .ts) += $1" >"shifted/${file##*/}"
    done
}

# offsets_are TOLERANCE MICROSECONDS...: the report undoes those shifts, within its own bounds too.
offsets_are() {
    local tolerance=$1 IFS=,
    shift
    json_holds report.json "[$*] as \$shifts | .ranks | length == $# and all(
        (.clock_offset_ns + 1000 * (\$shifts[.rank] - \$shifts[0]) | fabs) as \$error
        | \$error <= 1000 * $tolerance and (.rank == 0 or \$error <= .clock_bound_ns))"
}

@test "planted: balanced has no culprit" {
    report "$PLANTED/balanced"
    json_holds report.json '.verdict.kind == "balanced" and .verdict.ranks == []'
    json_holds report.json '.ranks | map(.nccl_kernels) == [37, 37, 37, 37]'
}

@test "planted: chain blames the slow rank and not the one that waited for it" {
    planted chain 3 kernel 2.12
}

@test "planted: late-host" {
    planted late-host 2 host 2.90
}

@test "planted: slow-kernel" {
    planted slow-kernel 1 kernel 2.07
}

@test "planted: pipeline blames the slow stage and not the last to arrive" {
    planted pipeline 1 kernel null
}

@test "planted: shifted clocks are recovered within 30 us" {
    shifted "$PLANTED/chain" 500 -300 3600000000 41000
    report shifted
    offsets_are 30 500 -300 3600000000 41000
}

@test "planted: a window that starts a step late is not taken for a clock offset" {
    mkdir run
    cp "$PLANTED"/late-host/rank[013].json.gz run
    gzip -dc "$PLANTED/late-host/rank2.json.gz" | jq -c 'first(.traceEvents[]
        | select(.cat == "user_annotation" and .name == "ProfilerStep#1").ts) as $from
        | .traceEvents |= map(select(.ts >= $from))' >run/rank2.json
    report run
    json_holds report.json '.ranks | map(.nccl_kernels) == [25, 25, 22, 25]'
    json_holds report.json '(.ranks | all(.clock_offset_ns == 0)) and .verdict.ranks == [2]'
}

@test "planted: two windows of a rank give what the whole file gives" {
    local figures='[.verdict.ranks, (.ranks[] | .rank, .complete, .kernels, .kernel_ns, .wait_ns)]'
    mkdir whole split
    cp "$PLANTED"/late-host/rank[013].json.gz whole
    cp whole/* split
    gzip -dc "$PLANTED/late-host/rank2.json.gz" | jq -c . >whole/rank2.json
    local side
    for side in '<' '>='; do
        jq -c "first(.traceEvents[] | select(.cat == \"user_annotation\"
            and .name == \"ProfilerStep#6\").ts) as \$at
            | .traceEvents |= map(select(.ts $side \$at))" whole/rank2.json >"split/part $side"
    done
    report whole
    jq -c "$figures" report.json >expected.json
    report split
    jq -c "$figures" report.json | diff - expected.json
}

@test "planted: a cut file marks its rank, and other files are skipped with a note" {
    mkdir run
    cp "$PLANTED"/chain/rank[012].json.gz run
    head -c 25000 "$PLANTED/chain/rank3.json.gz" >run/rank3.json.gz
    echo '[INFO] started' >run/train.log
    echo '{"lr": 0.1}' >run/config.json
    report run 2>stderr
    json_holds report.json '.ranks | map(.complete) == [true, true, true, false]'
    grep -q train.log stderr report.json
    grep -q config.json stderr report.json
}

@test "dlrm-8rank: every figure" {
    need_public dlrm-8rank
    report "$PUBLIC/dlrm-8rank"
    json_holds report.json '.ranks | map([.kernels] + ([.kernel_ns, .nccl_ns, .span_ns, .idle_ns,
        .compute_ns, .overlap_ns] | map(. / 1000))) == [
        [245,  6832,  5798, 13009, 6419, 1034, 261], [310, 12582, 11336, 18749, 6428, 1246, 280],
        [246,  4560,  3492, 11350, 7046, 1068, 275], [315, 11014,  9774, 18853, 8145, 1240, 324],
        [251,  7713,  6587, 16589, 8887, 1126,  37], [245,  7292,  6251, 16392, 9121, 1041,  40],
        [246,  4609,  3558, 11410, 7051, 1051, 269], [246,  2805,  1746, 10967, 8308, 1059, 166]]'
    json_holds report.json '[5580, 11125, 3280, 9571, 6370, 6041, 3342, 1534] as $waits | .ranks
        | all((.wait_ns / 1000 - $waits[.rank] | fabs) <= 50 and .nccl_kernels == 8)'
    offsets_are 0 0 0 0 0 0 0 0 0
}

@test "dlrm-8rank: the last to arrive at each operation" {
    need_public dlrm-8rank
    convert "$PUBLIC"/dlrm-8rank/*
    jq 'map(select(.table == "kernels" and (.name | startswith("nccl")))) as $kernels
        | map(select(.table == "operations") | . as $operation | .start = first($kernels[]
            | select(.rank == $operation.rank and .correlation == $operation.correlation).start))
        | group_by([.communicator, .round, .ordinal]) | map(max_by(.start).rank)' rows.json >last.json
    json_holds last.json '. == [7, 7, 7, 7, 7, 5, 5, 4]'
}

@test "dlrm-8rank: shifted clocks are recovered within 5 us" {
    need_public dlrm-8rank
    local shifts=(0 300 -300 7000 3600000000 -3600000000 1500000 -45000)
    shifted "$PUBLIC/dlrm-8rank" "${shifts[@]}"
    report shifted
    offsets_are 5 "${shifts[@]}"
}

@test "sampled-2of128: a warning and no shift" {
    need_public sampled-2of128
    report "$PUBLIC/sampled-2of128"
    json_holds report.json '.ranks | map([.rank, .clock_offset_ns // 0]) == [[0, 0], [1, 0]]'
    json_holds report.json '.verdict.kind == "unknown" and (.warnings | any(test("clock"; "i")))'
}

@test "schemas: single ranks from five years of the profiler" {
    need_public schemas
    local name figures
    while read -r name figures; do
        report "$PUBLIC/schemas/$name.json.gz"
        json_holds report.json ".ranks | map([.rank, .kernels, .kernel_ns, .nccl_kernels]) == [$figures]"
    done <<'END'
nccl-metadata [0, 2700, 162532340, 21]
ns-resolution [0, 4350, 468153602, 0]
rank3-of-8    [3, 8568, 446813000, 60]
year-2021     [0, 8772, 591532000, 0]
cpu-only      [34, 0, 0, 0]
no-rank       [0, 0, 0, 0]
END
    json_holds report.json '.warnings | any(contains("order of the files"))'
}
