#!/usr/bin/env bats
# The format prometheus, as Prometheus's own tools read it.

load ../helpers

@test "promtool accepts the metrics, and node-exporter serves them" {
    need_program promtool prometheus-node-exporter
    need_built tests/simulator/simulate
    run_cases prometheus
}
