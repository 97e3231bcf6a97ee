# Profiling the examples and judging the report, for the end-to-end tests with and without a GPU.
# Each test works in its own folder, records into ./run and reports into ./report.json.

setup() {
    need_built gpuwrap-merge gpuwrap-report
    need_program jq
    cd "$BATS_TEST_TMPDIR" || return
}

report() {
    "$BUILD/gpuwrap-report" --format json "$1" >report.json
}

holds() {
    json_holds report.json "$@"
}

need_example() {
    need_mpi "$2"
    need_built "examples/$1.$2"
}

# profile_mpi_job MPI [EXAMPLE'S OPTION]...: four ranks.
profile_mpi_job() {
    local mpi=$1
    shift
    need_example mpi-job "$mpi"
    launch "$mpi" -n 4 "${GPUWRAP[@]}" -o run "$BUILD/examples/mpi-job.$mpi" "$@" >stdout 2>stderr
    report run
    holds '[.ranks[] | select(.complete) | .rank] == [0, 1, 2, 3]'
}

as_hosts() {
    timeout -k 5 120 "$SOURCE/examples/run-as-hosts" "$@" 3>&-
}

# need_hosts MPI
need_hosts() {
    local why
    need_mpi "$1"
    why=$(as_hosts --mpi "$1" -n 2 true 2>&1) || {
        (($? == 125)) && skip "$why"
    }
}

# straggler_is RANK CAUSE
straggler_is() {
    holds ".verdict | .kind == \"straggler\" and .ranks == [$1] and .cause == \"$2\""
}

# hosts_are_aligned RANKS PER HOST, LARGEST BOUND IN NS: run-as-hosts sets each host 1,000 s ahead
# of the one before. The true offset must lie within the reported bound.
hosts_are_aligned() {
    holds "all(.ranks[]; .host == \"node0\(.rank / $1 | floor + 1)\")"
    holds "all(.ranks[]; .clock_bound_ns != null and .clock_bound_ns <= $2)"
    holds "all(.ranks[]; (.clock_offset_ns + (.rank / $1 | floor) * 1e12 | fabs) <= .clock_bound_ns)"
}

# See run_file.py. Call need_python h5py first.
read_run_file() {
    "$PYTHON" "$SOURCE/tests/e2e/run_file.py" "$@"
}
