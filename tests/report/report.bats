#!/usr/bin/env bats
# gpuwrap-report's formats and options.
# shellcheck disable=SC2016  # jq's variables

load ../helpers
load ../analysis/simulated

fits_the_page() {
    (($(LC_ALL=C.UTF-8 wc -L <"$1") <= 100))
}

@test "the default text fits 100 columns and two screens, for 8 ranks or 2,000" {
    for ranks in 8 2000; do
        simulate --pattern chain --ranks "$ranks" --steps 5 --kernels 3 --fault slow-gpu --on 5
        report run.h5 | tee text
        fits_the_page text
        (($(wc -l <text) <= 60))
        head -n 1 text | grep -q '^Rank 5 (node001, GPU 02:00.0) holds the job back'
    done
    grep -q 'and 1992 more with less blame' text
    report --section all run.h5 >text
    fits_the_page text
    run -1 grep -E '^(The heat map|Waiting and blame|The worst moments|Each wait around)' text
    report --section moments run.h5 | grep -q '^The worst moments'
}

@test "colour appears only on a terminal, and not with NO_COLOR" {
    need_program script
    simulate
    local command="$BUILD/gpuwrap-report run.h5"
    TERM=xterm script -qec "$command" /dev/null </dev/null | grep -q $'\e\\[1m'
    NO_COLOR=1 TERM=xterm script -qec "$command" /dev/null </dev/null >plain
    report run.h5 >>plain
    run -1 grep -q $'\e' plain
}

@test "the JSON follows the published schema, and every table can be had as CSV" {
    need_python jsonschema
    simulate --pattern mixed --fault host-io
    report --schema | cmp - "$SOURCE/docs/report.schema.json"
    "$PYTHON" -W ignore -m jsonschema -i report.json "$SOURCE/docs/report.schema.json"
    for table in $(jq -r 'keys[] | select(. != "schema" and . != "imbalance")' report.json); do
        report --format csv --section "$table" run.h5 >table.csv
        [[ $table == verdict ]] || holds ".$table | (if type == \"array\" then length else 1 end)
            == $(($(wc -l <table.csv) - 1))"
    done
    [[ $(report --format csv --top 2 run.h5 | cut -d, -f1-3 | xargs) == \
        'rank,host,complete 0,node000,1 1,node000,1' ]]
}

@test "a folder, its run file and a fresh analysis of all ranks give the same report" {
    simulate --pattern buckets --fault late-copy
    find run -type f | sort >before
    report --format json run | cmp - report.json
    report --format json --ranks 0-7 run.h5 | cmp - report.json
    find run -type f | sort | cmp - before
}

@test "hostile names stay text in JSON, in CSV and on a terminal" {
    need_python json
    "$PYTHON" "$SOURCE/tests/report/hostile.py" write traces
    run "$BUILD/gpuwrap-merge" -o run.h5 traces
    [[ $output != *"this build cannot read"* ]] || skip "built without simdjson or libarchive"
    report --format json -o report.json run.h5
    report --format csv --section kernels -o kernels.csv run.h5
    "$PYTHON" "$SOURCE/tests/report/hostile.py" check report.json kernels.csv
    report --section all run.h5 >text
    fits_the_page text
    run -1 grep -q '[[:cntrl:]]' text
    holds '.verdict.kind == "unknown" and .verdict.speedup == null and .ranks[0].blame_ns == null'
}

@test "--ranks narrows the tables, and leaves the verdict" {
    simulate --fault slow-gpu --on 1
    launches=$(jq '[.kernels[].launches] | add' report.json)
    report --format json --ranks 2-3 run.h5 >report.json
    holds '[.ranks[].rank] == [2, 3] and .verdict.ranks == [1] and .operations[0].count == 30'
    holds "([.kernels[].launches] | add) == $launches / 4 and .kernels[0].imbalance < 0.02"
    for section in verdict job ledger waiting efficiency ranks culprits waits-for steps hiccups \
        critical-path clocks settings warnings findings kernels operations; do
        # --from makes it analyse the run anew.
        cmp <(report --section "$section" --ranks 1-2 run.h5) \
            <(report --section "$section" --ranks 1-2 --from 0 run.h5)
    done
    run -2 report --ranks 9 run.h5
    run -2 report --ranks 9 --format chrome run.h5
    run -2 report --ranks 9 --print-summary run.h5
}

@test "--ranks leaves the words of the verdict and the findings as they are" {
    simulate --pattern mixed --fault slow-gpu --on 1
    report --format json --ranks 2 run.h5 >narrow.json
    cmp <(jq '.verdict, .findings' report.json) <(jq '.verdict, .findings' narrow.json)
}

@test "--from and --to judge a part of the run" {
    simulate --fault slow-gpu --when occasional --factor 4 --steps 21
    mapfile -t starts < <(jq -r '.job.start as $zero | .steps[] | "\((.start - $zero) / 1000 | floor)us"' report.json)
    late=$(jq '[.steps[] | select(.steady and .duration_ns > 30e6).step][1]' report.json)
    report --format json --from "${starts[late + 2]}" --to "${starts[late + 5]}" run.h5 >report.json
    holds '.verdict.kind == "balanced" and .ranks[0].nccl_kernels == 3'
    report --format json --from "${starts[late - 2]}" --to "${starts[late + 2]}" run.h5 >report.json
    holds '.verdict.ranks == [1]'
    run -2 report --from 1h run.h5
    [[ $output == *"after the end of the run"* ]]
}

@test "--range counts only the work issued inside it" {
    simulate --ranges --steps 10
    kernels=$(jq '.ranks[0].kernels' report.json)
    report --format json --range step run.h5 >report.json
    holds ".ranks[0].kernels == $kernels"
    report --format json --range 'step 4' run.h5 >report.json
    holds ".ranks[0].kernels == $kernels / 10 and .operations[0].count == 1"
    run -2 report --range nothing run.h5
    [[ $output == *"no rank has a range named 'nothing'"* ]]
}

@test "the name after -o chooses the format, unless --format does" {
    simulate --steps 4
    for choice in json:a.json csv:a.csv html:a.HTML text:a.txt text:json text:a.json.old; do
        report -o "${choice#*:}" run.h5
        report --format "${choice%:*}" run.h5 | cmp - "${choice#*:}"
    done
    report --format chrome run.h5 >trace
    report --format perfetto -o b.json run.h5
    cmp b.json trace
    report -o b.json.gz run.h5
    gzip -dc b.json.gz | cmp - trace
}

@test "--fail-if exits with 3 when a condition holds" {
    simulate --fault slow-gpu --factor 2
    for condition in 'imbalance>10%' 'imbalance >= 0.7' verdict=straggler 'verdict!=balanced' \
        'speedup>1.5x' 'wait>30%' 'efficiency<60%' 'step>15ms' warnings=0; do
        run -3 report --fail-if incomplete=5 --fail-if "$condition" run.h5
        [[ $output == *"--fail-if '$condition' holds"* ]]
    done
    for condition in 'imbalance>90%' verdict=hang 'speedup>3' 'step<15ms' 'incomplete>0'; do
        run -0 report --fail-if "$condition" run.h5
    done
    for condition in imbalance 'colour>1' 'verdict>hang' verdict=slow 'step>x' 'slowdown>1%'; do
        run -2 report --fail-if "$condition" run.h5
    done
    run -3 report --format chrome --ranks 0 -o trace.json --fail-if verdict=straggler run.h5
    run -1 report --fail-if 'speedup>1.1' run/*0.gwt
}

@test "-o writes through a link, and leaves the link" {
    simulate
    echo old >target
    ln -s target link
    ln -s /proc/self/fd/1 own-stdout
    report --format json -o link run.h5
    echo first >both
    report --format json -o own-stdout run.h5 >>both
    [[ -L link && -L own-stdout ]]
    cmp target report.json
    cmp both <(echo first && cat report.json)
    echo first >log
    report --format json -o /dev/fd/7 run.h5 7>>log
    cmp log both
    mkdir folder
    ln -s new folder/dangling
    report --format json -o folder/dangling run.h5
    cmp folder/new report.json
    ln -s circle circle
    run -1 report -o circle run.h5
}

@test "wrong usage is 2, a failure is 1, and neither touches a file" {
    simulate
    cp run.h5 copy.h5
    echo old >out
    for options in '--format xml' '--section nothing' '--top 0' '--from 2s --to 1s' '--ranks x' \
        '-o run.h5' '--format csv --section ranks,steps -o out'; do
        read -ra words <<<"$options"
        run -2 report "${words[@]}" run.h5
    done
    run -2 report
    run -1 report -o out missing.h5
    [[ $output == *missing.h5* ]]
    run -1 report -o no/such/folder run.h5
    run -1 report -o /dev/full run.h5
    cmp run.h5 copy.h5
    [[ $(<out) == old && -z $(find . -name '.?*') ]]
}
