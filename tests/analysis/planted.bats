#!/usr/bin/env bats

load ../helpers

@test "jobs that are planted row by row: a master, a stop, one GPU, a wrong root, bad placement" {
    run_cases planted
}
