#!/usr/bin/env bats
# Real CUDA inside MPI calls.

load ../helpers
load ../mpi/mpis

@test "a CUDA call inside an MPI call leaves that call open" {
    need_gpu
    need_built gpuwrap-report
    each_mpi staged
}
