# Shared by every bats file: `load ../helpers`.
#
#   $SOURCE, $BUILD     the source tree and the build folder under test (default: $SOURCE/build)
#   "${GPUWRAP[@]}"     the command that runs $BUILD/gpuwrap, also in a sanitized build
#   "${SANITIZED[@]}"   the prefix in that command, for a test that preloads the library itself
#   need_*              skip the test, with the reason, unless something is there
#   launch MPI ARG...   run that MPI's mpiexec; MPI is mpich or openmpi
# shellcheck disable=SC2034  # the variables are for the files that load this one

bats_require_minimum_version 1.5.0

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=$(cd "${BUILD:-$SOURCE/build}" && pwd)
# shellcheck source=scripts/machine.bash
source "$SOURCE/scripts/machine.bash"

# A sanitized library needs ASan's runtime loaded ahead of libc, even in a program built without
# it. Leaks are not looked for there: they would be the program's, or its MPI's.
ASAN_RUNTIME=$(ldd "$BUILD/libgpuwrap.so" 2>/dev/null | awk '$1 ~ /asan/ { print $3 }' || true)
SANITIZED=(env)
if [[ -n $ASAN_RUNTIME ]]; then
    SANITIZED+=("LD_PRELOAD=$ASAN_RUNTIME"
        "ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0:verify_asan_link_order=0")
fi
GPUWRAP=("${SANITIZED[@]}" "$BUILD/gpuwrap")

# Debian's Python modules are invisible to a python3 from pyenv or conda, so try both.
# Sets $PYTHON to an interpreter that has all the modules.
need_python() {
    local modules=sys module
    for module; do modules+=",$module"; done
    for PYTHON in /usr/bin/python3 python3; do
        if "$PYTHON" -c "import $modules" 2>/dev/null; then return; fi
    done
    skip "no Python with $*"
}

need_program() {
    local name
    for name; do command -v "$name" >/dev/null || skip "$name is not installed"; done
}

# For what configure may leave out. Paths are relative to $BUILD.
need_built() {
    local path
    for path; do [[ -e $BUILD/$path ]] || skip "$path was not built (see configure's summary)"; done
}

need_library() {
    local name
    for name; do grep -qi "define HAVE_$name " "$BUILD/config.h" || skip "built without $name"; done
}

need_mpi() {
    mpiexec_of "$1" >/dev/null || skip "$1 is not installed"
}

need_gpu() {
    have_gpu || skip "no NVIDIA GPU"
}

need_unsanitized() {
    [[ -z $ASAN_RUNTIME ]] || skip "not under ASan: $1"
}

# For a test that loads a library of this machine's into the build, or the reverse.
need_native() {
    [[ -z ${NATIVE_BUILD:-} ]] || skip "not under qemu: $1"
}

# wait_for_processes_with NAME=VALUE: until no process has that in its environment. Those that are
# left after 20 seconds are killed, and it fails.
wait_for_processes_with() {
    local deadline=$((SECONDS + 20)) pids
    while mapfile -t pids < <(processes_with "$1") && ((${#pids[@]})); do
        if ((SECONDS >= deadline)); then
            echo "processes ${pids[*]} outlived their job" >&2
            kill -KILL "${pids[@]}"
            return 1
        fi
        sleep 0.05
    done
}

# Ends the job after $LAUNCH_SECONDS (default 60), with timeout's status 124. Returns when the ranks
# are gone too: Open MPI's outlive an mpiexec that was signalled by a second or more.
launch() {
    local mpiexec mark=LAUNCHED_BY_TEST=$BASHPID.$RANDOM status=0
    mpiexec=$(mpiexec_of "$1")
    shift
    ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0 env "${ONE_MACHINE_MPI[@]}" "$mark" \
        timeout -k 5 "${LAUNCH_SECONDS:-60}" "$mpiexec" "$@" 3>&- || status=$?
    wait_for_processes_with "$mark" && return "$status"
}

# run_cases NAME [MODULE]...: pytest on NAME_test.py beside the bats file, which may plant traces.
run_cases() {
    need_built gpuwrap-merge gpuwrap-report tests/merge/plant
    need_python h5py pytest "${@:2}"
    BUILD=$BUILD SANITIZED_BUILD=$ASAN_RUNTIME PYTHONPATH=$SOURCE/tests/merge:$SOURCE/tests/html \
        PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$PYTHON" -B -m pytest -q --tb=short -p no:cacheprovider \
        --basetemp "$BATS_TEST_TMPDIR/cases" "$BATS_TEST_DIRNAME/$1_test.py" 3>&-
}

# json_holds FILE FILTER [JQ OPTION]...: fails, showing the verdict, unless jq's filter is true.
json_holds() {
    local file=$1 filter=$2
    shift 2
    jq -e "$@" "$filter" "$file" >/dev/null && return
    echo "not true of $file: $filter" >&2
    jq -c '.verdict?, .warnings?, .ranks[]?' "$file" | head -n 20 >&2
    return 1
}
