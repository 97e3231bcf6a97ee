# Real MPI jobs as two hosts, each with a made-up /sys/class; and planted runs.

load ../helpers
load ../e2e/planted

# on_fabric MPI RANKS COMMAND...
on_fabric() {
    local host port name
    need_hosts "$1"
    mkdir probe
    unshare --mount mount --bind probe /sys/class || skip "no mount namespace"
    for host in node01 node02; do
        port=$host/infiniband/mlx5_0/ports/1
        mkdir -p "$port/counters"
        echo InfiniBand >"$port/link_layer"
        echo '4: ACTIVE' >"$port/state"
        echo '200 Gb/sec (4X HDR)' >"$port/rate"
        for name in port_xmit_data port_rcv_data symbol_error link_downed; do
            echo 0 >"$port/counters/$name"
        done
    done
    # shellcheck disable=SC2016  # each rank expands these
    as_hosts --mpi "$1" -n "$2" --hosts 2 unshare --mount \
        sh -c 'mount --bind "$(hostname)" /sys/class && exec "$@"' - "${GPUWRAP[@]}" -o run "${@:3}"
}

port_readers() {
    local trace
    for trace in run/*.gwt; do
        if "$BUILD/tests/format/gwt-dump" "$trace" | grep -q '"table":"ports"'; then
            cut -d. -f2 <<<"$trace"
        fi
    done | xargs
}

@test "errors on one host's port are set beside the all-reduces that they slowed" {
    need_program mpicc.mpich
    mpicc.mpich -o fabric "$BATS_TEST_DIRNAME/fabric.c"
    on_fabric mpich 2 ./fabric
    report run
    holds '.ports | map([.host, .name, .rate, .errors, .fault])
        == [["node02", "mlx5_0:1", 200, 80, "port_errors"], ["node01", "mlx5_0:1", 200, 0, null]]'
    holds 'all(.ports[]; .sent > 0 and .sent <= 80 * 256)'
    holds '.findings[] | select(.kind == "port_errors") | .gain_ns > 1e9 and .gain_ns < 3e9
        and (.evidence | test("mlx5_0:1 on node02 counted 80 errors .symbol_error.*AllReduce"))'
}

@test "one process of each host reads its ports, whichever ranks are recorded" {
    need_example mpi-job openmpi
    on_fabric openmpi 4 --ranks 1-3 "$BUILD/examples/mpi-job.openmpi" --steps 20 --work 50
    [[ $(port_readers) == "node01 node02" ]]
    report run
    holds '.ports | length == 2 and all(.errors == 0 and .flaps == 0 and .fault == null)'
}

@test "--trace without ports leaves them out" {
    need_example mpi-job mpich
    on_fabric mpich 2 --trace mpi "$BUILD/examples/mpi-job.mpich" --steps 12 --work 50
    [[ -e run/run.h5 && $(port_readers) == "" ]]
}

@test "planted faults are found, with their gains, and harmless ones are not" {
    run_cases findings
}

@test "slow links are found in long runs and among hundreds of ranks, with their settings" {
    need_built tests/analysis/report-in-small-segments
    run_cases links
}
