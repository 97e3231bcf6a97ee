# Runs tests and keeps the score, for scripts/test and scripts/run-tests.
# Each check leaves its output in $RESULTS/NAME.log, and a line per test in NAME.score:
# "passed", "failed" or "skipped", a tab, and the test's name.

# shellcheck source=scripts/machine.bash
source "$SOURCE/scripts/machine.bash"

TEST_FILE_SECONDS=${TEST_FILE_SECONDS:-600}
# These judge real timings, so nothing runs beside them.
TIMED_TESTS='^tests/(e2e/|gpu/|mpi/meetings|paths/jobs|install/manual)'

start_scoring() {
    RESULTS=$1
    rm -rf "$RESULTS"
    mkdir -p "$RESULTS"
}

result_file() {
    echo "$RESULTS/${1//[ \/]/-}.$2"
}

# show_result NAME START: one line, and the end of the log after a failure.
show_result() {
    local word=ok score
    score=$(result_file "$1" score)
    grep -q ^passed "$score" || word=skip
    ! grep -q ^failed "$score" || word=FAIL
    printf '%-4s  %s (%d s)\n' "$word" "$1" $((SECONDS - $2))
    [[ $word != FAIL ]] || { grep -vE '^ok |^\[ +(RUN|OK) ' "$(result_file "$1" log)" || true; } |
        tail -n 60 | sed 's/^/      /'
}

# check NAME COMMAND...: one test, which passes if the command does. Returns that.
check() {
    local name=$1 start=$SECONDS outcome=passed
    shift
    "$@" >"$(result_file "$name" log)" 2>&1 </dev/null || outcome=failed
    printf '%s\t%s\n' "$outcome" "$name" >"$(result_file "$name" score)"
    show_result "$name" "$start"
    [[ $outcome == passed ]]
}

# skip NAME REASON
skip() {
    printf 'skipped\t%s: %s\n' "$1" "$2" >"$(result_file "$1" score)"
    show_result "$1" "$SECONDS"
}

# Turns the output of bats or cmocka into a score. cmocka gives no reason for a skip, so the line
# that the test printed last serves. A crash or a time-out shows only in the exit status.
score_output() {
    awk -v file="$1" -v status="$2" '
        function score(outcome, name) {
            print outcome "\t" file ": " name
            count[outcome]++; tests++; running = ""
        }
        /^(not )?ok [0-9]/ {
            name = $0; sub(/^(not )?ok [0-9]+ /, "", name)
            score($1 == "not" ? "failed" : sub(/ # skip ?/, ": ", name) ? "skipped" : "passed", name)
        }
        /\[ RUN +\] / { running = $NF; said = "no reason given"; next }
        running && /\[ +OK \] / { score("passed", running) }
        running && /\[ +FAILED +\] / { score("failed", running) }
        running && /\[ +SKIPPED \] / { score("skipped", running ": " said) }
        { said = $0 }
        END {
            if (!count["failed"] && (status || !tests))
                score("failed", "exit status " status " after " tests + 0 " tests")
        }'
}

# end_leftovers NAME=VALUE: kills the processes that have that in their environment, and names them.
# A process shows no environment in the middle of an exec. So the groups that they lead are killed
# with them, and it takes three empty looks in a row to stop.
end_leftovers() {
    local pids empty_looks=0 deadline=$((SECONDS + 20))
    while ((SECONDS < deadline)); do
        mapfile -t pids < <(processes_with "$1")
        if ((${#pids[@]} > 0)); then
            empty_looks=0
            ps -o pid=,args= -p "${pids[*]}" | sed 's/^/# left behind: /' || true
            kill -KILL -- "${pids[@]/#/-}" "${pids[@]}" 2>/dev/null || true
        elif ((++empty_looks == 3)); then
            break
        fi
        sleep 0.02
    done
}

# run_test_file LABEL PATH: a bats file of $SOURCE, or a cmocka program of $BUILD. Each gets its own
# TMPDIR, which is removed only when nothing that it started can still write there.
run_test_file() {
    local name=$1$2 start=$SECONDS status=0 log scratch command=("$BUILD/$2")
    [[ $2 != *.bats ]] ||
        command=(bats --tap --print-output-on-failure --no-tempdir-cleanup "$SOURCE/$2")
    log=$(result_file "$name" log)
    scratch=$(mktemp -d -t gw.XXXXXX)
    (cd "$BUILD" && BUILD=$BUILD SOURCE=$SOURCE CMOCKA_MESSAGE_OUTPUT=STDOUT \
        TMPDIR=$scratch STARTED_BY_TEST=$scratch \
        exec timeout -k 10 "$TEST_FILE_SECONDS" "${command[@]}") >"$log" 2>&1 </dev/null ||
        status=$?
    end_leftovers "STARTED_BY_TEST=$scratch" >>"$log" 2>&1
    rm -rf "$scratch" >>"$log" 2>&1 || true
    score_output "$name" "$status" <"$log" >"$(result_file "$name" score)"
    show_result "$name" "$start"
}

# list_test_files [PREFIX]...: all of them, or those whose path starts with a prefix. Those in
# tests/arm need two builds, and are for scripts/arm.bash to list.
list_test_files() {
    local path prefix
    {
        [[ ! -e $BUILD/tests/unit-tests.txt ]] || cat "$BUILD/tests/unit-tests.txt"
        (cd "$SOURCE" && find tests -name '*.bats' ! -path 'tests/arm/*' | sort)
    } | while read -r path; do
        for prefix in "${@:-}"; do
            if [[ $path == "${prefix#./}"* ]]; then echo "$path" && break; fi
        done
    done
}

# run_test_files LABEL PATH...: $JOBS at a time, but the timed ones alone. In a subshell, so that the
# caller's own jobs are not counted.
run_test_files() (
    local label=$1 path alone=()
    shift
    for path; do
        if [[ $path == *.bats ]] && ! command -v bats >/dev/null; then
            skip "$label$path" "bats is not installed"
        elif [[ $path == tests/gpu/* ]] && ! have_gpu; then
            skip "$label$path" "no NVIDIA GPU for its $(grep -c ^@test "$SOURCE/$path") tests"
        elif [[ $path =~ $TIMED_TESTS ]]; then
            alone+=("$path")
        else
            while (($(jobs -pr | wc -l) >= JOBS)); do wait -n || true; done
            run_test_file "$label" "$path" &
        fi
    done
    wait
    for path in "${alone[@]}"; do run_test_file "$label" "$path"; done
)

# Lists what was skipped and what failed, then the totals. Fails if a test did, or if there was none.
finish_scoring() {
    echo
    { cat "$RESULTS"/*.score 2>/dev/null || true; } | sort -s -r -k1,1 |
        awk -F '\t' -v logs="$RESULTS" '
            { count[$1]++ }
            $1 != "passed" { print $1 ": " $2 }
            END {
                print "Logs are in " logs
                printf "%d passed, %d failed", count["passed"], count["failed"]
                print count["skipped"] ? ", " count["skipped"] " skipped" : ""
                exit count["failed"] || !NR
            }'
}
