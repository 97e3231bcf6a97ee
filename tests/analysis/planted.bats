#!/usr/bin/env bats

load ../helpers

@test "a root that differs is named without a hang, and an idle master is pointed out" {
    run_cases planted
}
