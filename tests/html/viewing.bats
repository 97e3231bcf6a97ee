#!/usr/bin/env bats
# The HTML report, the Chrome trace and reading a run file from Python.

load ../helpers

setup() {
    need_built tests/simulator/simulate
}

@test "the Chrome trace holds every event on one clock, with its arrows" {
    run_cases chrome
}

@test "the heat map and the moments show what was planted, within their bounds" {
    run_cases tables
}

@test "the page's colours stay apart for every kind of colour vision" {
    run_cases colour
}

@test "the page works in Chromium" {
    need_program chromium chromedriver
    run_cases page selenium
}

@test "the page's first screen has the verdict and the ledger" {
    need_program chromium chromedriver
    run_cases top selenium
}

@test "the page names the GPU or the link at fault" {
    need_program chromium chromedriver
    run_cases places selenium
}

@test "the page leads to the culprit in Chromium" {
    need_program chromium chromedriver
    run_cases leading selenium
}

@test "the page leads to the culprit in Firefox" {
    need_program firefox-esr
    PAGE_BROWSER=firefox run_cases leading selenium
}

@test "Perfetto's trace processor reads every slice and arrow" {
    need_program chromium chromedriver
    [[ -d ${PERFETTO_PAGE:-} ]] || skip "PERFETTO_PAGE names no copy of Perfetto's page"
    run_cases perfetto selenium
}

@test "the h5py and pandas example finds the planted kernel times" {
    need_built gpuwrap-merge tests/simulator/simulate
    need_python h5py pandas
    cd "$BATS_TEST_TMPDIR"
    "$BUILD/tests/simulator/simulate" --ranks 3 --steps 10 --jitter 0 --fault slow-gpu --on 1 traces
    "$BUILD/gpuwrap-merge" -o run.h5 traces
    run -0 "$PYTHON" "$SOURCE/examples/read_run.py" run.h5
    # Rank 1's kernels take twice as long, and it alone has blame.
    awk '$2 > 10 && NF == 4 && $1 ~ /^[a-z]/ && $3 == 2 * $2 && $4 == $2 { doubled++ }
        $2 == "node000" && $4 > 0 { blamed = blamed $1 }
        END { exit !(doubled && blamed == "1") }' <<<"$output"
}
