#!/usr/bin/env bats
# What gpuwrap-report does to the files that it is given, and to those around them.

load ../helpers

@test "it replaces no recording, leaves nothing behind, and tells of newer traces" {
    run_cases inputs
}
