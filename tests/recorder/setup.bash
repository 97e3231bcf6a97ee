# The real launcher beside the tests' library, and a gpuwrap-merge that tells how it was called.
# shellcheck disable=SC2154  # bats sets $stderr

load ../helpers

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/bin" "$BATS_FILE_TMPDIR/path"
    cp "$BUILD/gpuwrap" "$BUILD/tests/recorder/libgpuwrap.so" "$BATS_FILE_TMPDIR/bin"
    cat >"$BATS_FILE_TMPDIR/bin/gpuwrap-merge" <<'END'
#!/bin/sh
echo "not for the program's stdout"
echo "merged $1 $(ls "$2" | wc -l) files${LD_PRELOAD:+ preloaded}${PMI_FD:+ as a rank}$(cat)" >&2
exit 9
END
    printf '#!/bin/bash\nexec %s "$@"\n' \
        "$(printf '%q ' "${SANITIZED[@]}" "$BATS_FILE_TMPDIR/bin/gpuwrap")" \
        >"$BATS_FILE_TMPDIR/path/gpuwrap"
    chmod +x "$BATS_FILE_TMPDIR/bin/gpuwrap-merge" "$BATS_FILE_TMPDIR/path/gpuwrap"
}

setup() {
    PATH=$BATS_FILE_TMPDIR/path:$BUILD/tests/recorder:$PATH
    ulimit -S -c 0
    cd "$BATS_TEST_TMPDIR" || return
}

# record [OPTION]... PROGRAM [ARGUMENT]...: bats' `run`, with traces in ./out.
record() {
    run --separate-stderr timeout --foreground -k 5 60 env --default-signal gpuwrap -o out "$@"
}

# holds FILTER [FILE]...: jq's filter is true of the traces. It has rows("table") and numbers, the
# numbers of the actor's calls.
holds() {
    local filter=$1
    shift
    (($#)) || set -- out/*.gwt
    "$BUILD/tests/format/gwt-dump" "$@" >rows.json
    jq -se 'def rows(t): map(select(.table == t)); def numbers: rows("cuda_calls") | map(.correlation);
        rows("damage") == [] and ('"$filter)" rows.json >/dev/null && return
    echo "not true: $filter"
    grep -v cuda_calls rows.json | tail -n 20
    return 1
}

count_calls() {
    "$BUILD/tests/format/gwt-dump" "$@" | grep -c '"cuda_calls"'
}

# said COUNT PATTERN: so many lines of the last run's stderr match.
said() {
    [[ $(grep -c -- "$2" <<<"$stderr") == "$1" ]] && return
    echo "not $1 times '$2' in: $stderr"
    return 1
}

# wait_for COMMAND...: until it succeeds, for 20 seconds at most.
wait_for() {
    for _ in {1..400}; do
        "$@" &>/dev/null && return
        sleep 0.05
    done
    "$@"
}
