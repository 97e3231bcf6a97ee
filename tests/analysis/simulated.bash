# Simulated runs for the analysis's and the report's tests. Each test works in its own folder.

setup() {
    need_built gpuwrap-merge gpuwrap-report tests/simulator/simulate
    need_program jq
    cd "$BATS_TEST_TMPDIR" || return
}

# simulate OPTION...: leaves run/, run.h5, truth.json and report.json.
simulate() {
    rm -rf run run.h5
    "$BUILD/tests/simulator/simulate" "$@" run >truth.json
    "$BUILD/gpuwrap-merge" --quiet -o run.h5 run
    report --format json run.h5 >report.json
}

report() {
    "$BUILD/gpuwrap-report" "$@"
}

# holds FILTER: of report.json, with $truth, near(VALUE; TOLERANCE) and finding(KIND) at hand.
holds() {
    [[ -e truth.json ]] || echo null >truth.json
    json_holds report.json "\$truths[0] as \$truth |
        def near(\$value; \$tolerance): (. / \$value - 1 | fabs) <= \$tolerance;
        def finding(\$kind): first(.findings[] | select(.kind == \$kind)); $1" \
        --slurpfile truths truth.json
}
