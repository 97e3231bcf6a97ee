# What a job does is the same with gpuwrap as without, and runs stay apart.

load ../helpers
load planted

# same_as_bare MPI SCRIPT: the script gets the MPI example as $1, and a line on stdin.
same_as_bare() {
    local mpi=$1 job=(sh -c "$2" - "$BUILD/examples/mpi-job.$1") bare=0 wrapped=0
    need_example mpi-job "$mpi"
    launch "$mpi" -n 2 "${SANITIZED[@]}" "${job[@]}" <<<'the input' >bare.out 2>bare.err || bare=$?
    launch "$mpi" -n 2 "${GPUWRAP[@]}" -o run "${job[@]}" <<<'the input' >stdout 2>stderr || wrapped=$?
    echo "status $wrapped, and $bare without gpuwrap"
    ((wrapped == bare && bare != 124))
    status=$wrapped
}

# shellcheck disable=SC2016  # the ranks expand these
streams_pass() {
    same_as_bare "$1" '"$1" --steps 1 --work 1 >/dev/null </dev/null
        [ "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" = 0 ] || exit 0
        read -r line; printf "read %s\n\001\377" "$line"; echo complaint >&2'
    ((status == 0))
    cmp stdout bare.out
    [[ $(head -n 1 stdout) == "read the input" ]]
    # Our own messages go on over indented lines.
    [[ $(grep -vE '^(gpuwrap:|  )' stderr) == complaint ]]
}

# shellcheck disable=SC2016
status_passes() {
    same_as_bare "$1" '"$1" --steps 1 --work 1; exit 7'
    ((status == 7))
}

# Rank 1 dies in mid-run, however slowly MPI starts, and what it had recorded is still there. hydra
# sometimes ORs the other rank's SIGKILL into its status, which SIGTERM's number already covers.
# shellcheck disable=SC2016
signal_passes() {
    DUMP=$BUILD/tests/format/gwt-dump same_as_bare "$1" '[ "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" = 0 ] || (
            sleep 1.5
            until [ ! -d run ] || "$DUMP" run/rank1.*.gwt | grep -q MPI_Allreduce; do sleep 0.1; done
            kill -TERM $$) &
        exec "$1" --steps 1000'
    ((status != 0))
    grep -qiE 'signal 15|Terminated' stdout stderr
    report run
    holds '.ranks[1] | .mpi_calls > 0 and .complete'
}

# calls_in FOLDER: prints how many MPI calls each rank made.
calls_in() {
    "$BUILD/gpuwrap-report" --format json "$1" | jq -c '[.ranks[].mpi_calls]'
}

# Two runs differ by four all-reduces a rank, whether they get the default folders or share one.
runs_stay_apart() {
    local job=("$BUILD/examples/mpi-job.$1" --work 1) first second
    need_example mpi-job "$1"
    launch "$1" -n 2 "${GPUWRAP[@]}" "${job[@]}" --steps 3
    first=$(echo gpuwrap-*)
    sha256sum "$first"/*.gwt >sums
    calls_in "$first" >first.json

    launch "$1" -n 2 "${GPUWRAP[@]}" "${job[@]}" --steps 7
    second=$(find . -name '*.gwt' -newer sums -printf '%h\n' | sort -u)
    [[ $(calls_in "$second") == "$(jq -c 'map(. + 4)' first.json)" ]]

    launch "$1" -n 2 "${GPUWRAP[@]}" -o "$first" "${job[@]}" --steps 11
    [[ $(calls_in "$first") == "$(jq -c 'map(. + 8)' first.json)" ]]
    sha256sum --quiet -c sums
    "$BUILD/gpuwrap-merge" --attempt 1 -o oldest.h5 "$first"
    [[ $(calls_in oldest.h5) == "$(cat first.json)" ]]
}

@test "MPICH: stdin, stdout and stderr pass through" {
    streams_pass mpich
}

@test "Open MPI: stdin, stdout and stderr pass through" {
    streams_pass openmpi
}

@test "MPICH: the exit status passes through" {
    status_passes mpich
}

@test "Open MPI: the exit status passes through" {
    status_passes openmpi
}

@test "MPICH: a fatal signal passes through" {
    signal_passes mpich
}

@test "Open MPI: a fatal signal passes through" {
    signal_passes openmpi
}

@test "MPICH: runs in a row never mix or overwrite each other" {
    runs_stay_apart mpich
}

@test "Open MPI: runs in a row never mix or overwrite each other" {
    runs_stay_apart openmpi
}
