#!/usr/bin/env bats
# Call paths in the report, on jobs that are planted row by row.

load ../helpers

@test "the verdict names the planted line, or none where the samples cannot tell" {
    run_cases where
}

@test "time by call path, folded stacks, and MPI by call site are the planted ones" {
    run_cases tables
}
