# Runs a test under each MPI: the system's MPICH and Open MPI, and those under the prefixes in
# MORE_MPI_PREFIXES, a list with colons. One that has mpicc_abi is also run with the standard ABI.

PROGRAMS=$SOURCE/tests/mpi/programs

# Prints a line for each MPI: its mpiexec, its C compiler and its Fortran compiler.
list_mpis() {
    local family mpiexec mpicc prefix prefixes
    for family in mpich openmpi; do
        mpiexec=$(mpiexec_of "$family") || continue
        mpicc=${mpiexec/%mpiexec*/mpicc}${mpiexec##*mpiexec}
        [[ -x $mpicc ]] || continue
        echo "$mpiexec $mpicc ${mpiexec/%mpiexec*/mpifort}${mpiexec##*mpiexec}"
    done
    IFS=: read -ra prefixes <<<"${MORE_MPI_PREFIXES:-}"
    for prefix in "${prefixes[@]}"; do
        echo "$prefix/bin/mpiexec $prefix/bin/mpicc $prefix/bin/mpifort"
        if [[ -x $prefix/bin/mpicc_abi ]]; then
            echo "$prefix/bin/mpiexec $prefix/bin/mpicc_abi"
        fi
    done
}

# each_mpi COMMAND...: runs it in a new folder for each MPI, with $MPIEXEC, $MPICC and $MPIFORT.
each_mpi() {
    local mpis mpi
    need_built tests/format/gwt-dump
    need_program jq
    need_python json
    mapfile -t mpis < <(list_mpis)
    ((${#mpis[@]})) || skip "no MPI is installed"
    for mpi in "${mpis[@]}"; do
        # shellcheck disable=SC2034  # MPIFORT is for the tests
        read -r MPIEXEC MPICC MPIFORT <<<"$mpi"
        echo "with $MPICC"
        cd "$(mktemp -d "$BATS_TEST_TMPDIR/XXXX")" || return
        "$@"
    done
}

# An mpi4py is built for one MPI. Under another's launcher, each rank is a job of its own.
with_mpi4py() {
    local candidate size='from mpi4py import MPI; assert MPI.COMM_WORLD.size == 2'
    for candidate in "${MPIEXEC%/*}/python3" python3 "$BUILD/mpi4py/bin/python3"; do
        mpi_run -n 2 "$candidate" -c "$size" 2>/dev/null || continue
        "$1" "$candidate"
        return
    done
    lacking+=("${MPIEXEC##*/}")
}

# each_mpi4py COMMAND: as each_mpi, and gives it a Python whose mpi4py is for that MPI.
each_mpi4py() {
    local lacking=()
    each_mpi with_mpi4py "$1"
    ((${#lacking[@]} == 0)) || skip "no mpi4py for ${lacking[*]}; the other MPIs passed"
}

# compile NAME [FLAG]...: builds programs/NAME.c as ./NAME.
compile() {
    PATH=$PATH:${MPICC%/*} "$MPICC" -w -pthread -o "$1" "$PROGRAMS/$1.c" "${@:2}"
}

# whole_job COMMAND...: returns when its ranks and daemons are gone too, which an abort leaves behind.
whole_job() {
    local mark=LAUNCHED_BY_TEST=$BASHPID.$RANDOM status=0
    env "${ONE_MACHINE_MPI[@]}" "$mark" timeout -k 5 60 "$@" 3>&- </dev/null || status=$?
    wait_for_processes_with "$mark" && return "$status"
}

mpi_run() {
    whole_job "$MPIEXEC" "$@"
}

summarise() {
    "$PYTHON" "$SOURCE/tests/mpi/summarise.py" "$BUILD/tests/format/gwt-dump" traces >summary.json
}

# record RANKS [OPTION]... COMMAND...: leaves traces/ and summary.json.
record() {
    local ranks=$1
    shift
    rm -rf traces
    mpi_run -n "$ranks" "${GPUWRAP[@]}" --no-merge -o traces "$@"
    summarise
    shows '.ranks | length' "$ranks"
}

# shows FILTER JSON: what jq's filter must make of the summary.
shows() {
    local found
    found=$(jq -c "$1" summary.json)
    [[ $found == "$(jq -c . <<<"$2")" ]] && return
    echo "$1 gives ${found:0:3000}, not $2" >&2
    return 1
}

record_exactly() {
    record "$@"
    shows .faults '[]'
}

# A hang in an MPI that calls CUDA: on the stand-ins in $STAND_IN, or else on the GPU.
staged() {
    PATH=$PATH:${MPICC%/*} "$MPICC" -w -shared -fPIC -o libstaging.so "$PROGRAMS/staging.c" -ldl
    PATH=$PATH:${MPICC%/*} "$MPICC" -w -o absent "$PROGRAMS/absent.c" "$PWD/libstaging.so"
    run -42 mpi_run -n 3 env "LD_LIBRARY_PATH=${STAND_IN:-${LD_LIBRARY_PATH:-}}" \
        "${GPUWRAP[@]}" --no-merge -o traces ./absent
    summarise
    shows '[.copies[] | select(.rank == 0)] | length' 11
    shows '[.open_calls | group_by(.rank)[] | max_by(.time) | select(.rank < 2) | [.name, .ordinal]]' \
        '[["MPI_Allreduce", 11], ["MPI_Allreduce", 11]]'
    shows '[.notes[]? | select(.kind == "loss")]' '[]'
    "$BUILD/gpuwrap-report" --format json traces >report.json
    json_holds report.json '.verdict | [.kind, .pattern, .ranks] == ["hang", "absent", [2]]'
}
