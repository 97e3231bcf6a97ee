#!/usr/bin/env bats
# PyTorch, JAX and CuPy on a real GPU, unmodified.
# shellcheck disable=SC2016,SC2317  # jq's variables; called by side_by_side

load ../helpers
load ../cuda/job

SCRIPT=$SOURCE/tests/gpu/frameworks.py

# Importing takes seconds, so a module is only looked for.
have_modules() {
    python3 -c 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' \
        "$@" || leave_out "python3 lacks one of: $*"
}

# Runs a job under gpuwrap and, apart from that, under the PyTorch profiler.
agrees_with_profiler() {
    have_modules torch
    "$SOURCE/tests/cuda/run-job" "$1" "$WORK" python3 "$SCRIPT" "$2" profiled >"$WORK/reference" &
    record "$1" python3 "$SCRIPT" "$2"
    wait $!
    ((JOB_STATUS == 0))
    grep '^{' "$WORK/reference" | tee "$WORK/counts"
    holds 'losses == [] and launched and (kernels | group_by(.rank)
        | map({rank: .[0].rank, kernels: length})) == ($counts | sort_by(.rank))' \
        --slurpfile counts "$WORK/counts"
}

ddp() {
    agrees_with_profiler 2 ddp
    holds 'matched(2) and each_rank(operations | map(select(.kind == "AllReduce").bytes) == [range(5) | 240800])'
    holds 'each_rank(rows("ranges") | map(select(.name == "step")) | length == 5)'
}

fsdp() {
    agrees_with_profiler 2 fsdp
    holds 'matched(2) and each_rank(operations | map(select(.bytes == 120400).kind) | sort
        == [range(5) | "AllGather"] + [range(5) | "ReduceScatter"])'
}

graph() {
    agrees_with_profiler 2 graph
    holds 'matched(2) and each_rank(operations | map([.bytes, .round]) | sort == [null, range(1; 8) | [4000, .]])'
}

cupy() {
    have_modules cupy
    agrees_with_profiler 1 cupy
    holds 'kernels | map(select(.name == "planted")) | length == 13'
}

jax() {
    have_modules jax
    XLA_PYTHON_CLIENT_PREALLOCATE=false agrees_with_profiler 1 jax
    holds 'kernels | group_by(.name) | map(length) | max == 17'
}

profiler_inside() {
    have_modules torch
    record 2 python3 "$SCRIPT" late_profiler
    ((JOB_STATUS == 0))
    said 2 'own profiler took over'
    grep '^{' "$WORK/stdout" | jq -e -s 'map(.kernels) == [100, 100]'
    holds 'each_rank((kernels | length >= 20) and (operations | last | .bytes == 4000))'
}

profiler_after_graph() {
    have_modules torch
    run_ranks 1 python3 "$SCRIPT" profiler_after_graph
    ((JOB_STATUS == 0))
    grep '^{' "$WORK/stdout" | jq -e '.kernels == 100'
    true_of_report '.job.estimated_share > 0.3 and (.ranks[0].kernels - 66000 | . >= 0 and . < 10)'
}

setup_file() {
    need_gpu
    need_program python3
    JOB_SECONDS=120 side_by_side ddp fsdp graph cupy jax profiler_inside profiler_after_graph
}

@test "PyTorch DDP: its all-reduce sizes, and the profiler's kernel count" { outcome ddp; }
@test "PyTorch FSDP: its shards, and the profiler's kernel count" { outcome fsdp; }
@test "a captured PyTorch step: N replays give N collectives" { outcome graph; }
@test "CuPy" { outcome cupy; }
@test "JAX" { outcome jax; }
@test "torch.profiler inside: it gets all its kernels, and gpuwrap goes on without CUPTI" { outcome profiler_inside; }
@test "likewise after a graph has been sampled, which goes on working" { outcome profiler_after_graph; }
