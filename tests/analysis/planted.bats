#!/usr/bin/env bats

load ../helpers

@test "a root that differs, an idle master and badly placed ranks are pointed out" {
    run_cases planted
}
