# Runs cuda-job under gpuwrap and asks questions of its traces: `load ../cuda/job` after helpers.
# With $STAND_IN set the job runs on the stand-ins, and otherwise on a real GPU.
#
#   job RANKS STEP...   leaves $WORK/{traces,stdout,stderr} and $JOB_STATUS; the array OPTIONS holds
#                       gpuwrap's options, and INSIDE a command to put between it and the job;
#                       $CUDA_JOB names another build of cuda-job
#   holds FILTER        fails unless the jq filter is true of the rows; see trace.jq
# shellcheck disable=SC2016  # jq's variables

use_stand_ins() {
    need_built tests/cuda/cuda-job
    export STAND_IN=$BUILD/tests/cuda/stand_in
    WORK=$BATS_TEST_TMPDIR
}

# run_ranks RANKS COMMAND...: leaves the traces unread.
run_ranks() {
    local ranks=$1
    shift
    rm -rf "$WORK/traces"
    JOB_STATUS=0
    "$SOURCE/tests/cuda/run-job" "$ranks" "$WORK" "${GPUWRAP[@]}" --no-merge -o "$WORK/traces" \
        "${OPTIONS[@]}" "${INSIDE[@]}" "$@" >"$WORK/stdout" 2>"$WORK/stderr" 3>&- || JOB_STATUS=$?
    cat "$WORK/stdout" "$WORK/stderr"
}

read_rows() {
    "$BUILD/tests/format/gwt-dump" "$WORK"/traces/*.gwt |
        jq -c -n 'foreach inputs as $row (null;
            if $row.table == "processes" then $row.rank else . end; $row + {rank: .})' >"$WORK/rows"
}

# record RANKS COMMAND...: `job` for any program.
record() {
    run_ranks "$@"
    read_rows
}

job() {
    record "$1" "${CUDA_JOB:-$BUILD/tests/cuda/cuda-job}" "${@:2}"
}

# For traces that are too large for jq.
count_rows() {
    "$BUILD/tests/format/gwt-dump" "$WORK"/traces/*.gwt | grep -c "^{\"table\":\"$1\""
}

# A job that must succeed and lose nothing.
sound_job() {
    job "$@"
    ((JOB_STATUS == 0))
    holds 'losses == []'
}

# lossy_job TEXT RANKS STEP...: a job that must succeed, and own up to that loss on each rank.
lossy_job() {
    job "${@:2}"
    ((JOB_STATUS == 0))
    said "$2" "$1"
    holds 'each_rank(losses | length == 1 and (.[0].text | contains($text)))' --arg text "$1"
}

# killed_job SIGNAL SECONDS RANKS STEP...: the job is signalled so long after its step `MARK`.
killed_job() {
    local steps=${*:4}
    rm -f "$WORK/mark"
    JOB_SIGNAL=$1 JOB_SECONDS=$2 JOB_MARK=$WORK/mark job "$3" "${steps//MARK/write $WORK/mark 1}"
    ((JOB_STATUS == 128 + $(kill -l "$1")))
}

# ask FILTER [JQ OPTION]...
ask() {
    jq -e -c -s -L "$SOURCE/tests/cuda" "include \"trace\"; $1" "${@:2}" "$WORK/rows"
}

holds() {
    ask "$@" >/dev/null && return
    echo "not true: $1"
    jq -s -c 'group_by(.table) | map({(.[0].table): length}) | add' "$WORK/rows"
    grep -E '"table":"(operations|notes)"' "$WORK/rows" | head -n 12
    return 1
}

# true_of_report FILTER [OPTION]...: the jq filter is true of the traces' report.
true_of_report() {
    "$BUILD/gpuwrap-report" --format json "${@:2}" "$WORK/traces" >"$WORK/report.json"
    json_holds "$WORK/report.json" "$1"
}

# verdict FILTER: the same for its verdict.
verdict() {
    true_of_report ".verdict | $1"
}

# said COUNT TEXT: so many lines of the job's stderr are messages of gpuwrap's with that text.
said() {
    (($(grep -c "^gpuwrap: .*$2" "$WORK/stderr") == $1))
}

# For setup_file: runs the functions at once, each in a folder of its own. A test then asks for the
# `outcome` of one. Starting CUDA takes seconds, nearly all of it on the host. If $EACH is set, that
# function gets each name to run.
side_by_side() {
    local name pids=()
    for name; do
        WORK=$BATS_FILE_TMPDIR/$name
        mkdir "$WORK"
        (
            trap - DEBUG ERR
            set -e
            ${EACH:+"$EACH"} "$name"
            touch "$WORK/passed"
        ) >"$WORK/log" 2>&1 3>&- &
        pids+=($!)
    done
    wait "${pids[@]}" || true
}

outcome() {
    cat "$BATS_FILE_TMPDIR/$1/log"
    [[ ! -e $BATS_FILE_TMPDIR/$1/skipped ]] || skip "$(<"$BATS_FILE_TMPDIR/$1/skipped")"
    [[ -e $BATS_FILE_TMPDIR/$1/passed ]]
}

# The `skip` of a function that runs side by side.
leave_out() {
    echo "$*" >"$WORK/skipped"
    exit 0
}

# Sets $FAKETIME_LIBRARY, or fails.
find_faketime() {
    local folder
    for folder in ${FAKETIME_DIR:-} /usr/lib/*/faketime /usr/{,local/}lib{,64}/faketime; do
        FAKETIME_LIBRARY=$folder/libfaketimeMT.so.1
        [[ ! -e $FAKETIME_LIBRARY ]] || return 0
    done
    return 1
}
