#!/usr/bin/env bats

load ../helpers
load ../cuda/job
load sites

@test "every NCCL operation and a sample of the launches have their call sites" {
    use_stand_ins
    call_sites
}
