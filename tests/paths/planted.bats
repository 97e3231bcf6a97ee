#!/usr/bin/env bats
# Call paths in the report, on jobs that are planted row by row.

load ../helpers

@test "the verdict names the planted line, or none where the samples cannot tell" {
    need_built tests/analysis/report-in-small-segments
    run_cases where
}

@test "time by call path, folded stacks, and MPI by call site are the planted ones" {
    run_cases tables
}

@test "a PyTorch trace's Python stacks and operators are used in the same way" {
    run_cases imported
}

@test "the flame graph shows the culprit against its peers, one rank and all" {
    need_program chromium chromedriver
    run_cases flame selenium
}

@test "damaged frames and samples break no output" {
    run_cases damage
}
