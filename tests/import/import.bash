# Shared by the tests of the import.
# shellcheck disable=SC2034,SC2154  # the variables are from, and for, the files that load this one

PLANTED=$SOURCE/tests/data/planted
SAMPLE=$SOURCE/tests/import/sample.json
PUBLIC=${GPUWRAP_TEST_TRACES:-$SOURCE/../shared/traces}

setup() {
    need_program jq gzip
    need_built tests/import/convert
    need_library simdjson libarchive
    cd "$BATS_TEST_TMPDIR" || return
}

need_public() {
    [[ -e $PUBLIC/$1 ]] || skip "the public traces $1 are not in $PUBLIC (set GPUWRAP_TEST_TRACES)"
}

# convert FILE...: imports them, and leaves the rows of all in rows.json, as one array in which each
# row also has its file's `rank`.
convert() {
    local scratch converted
    scratch=$(mktemp -d -p .)
    "$BUILD/tests/import/convert" "$scratch" "$@" >converted.txt || return
    mapfile -t converted < <(grep -vx skipped converted.txt)
    "$BUILD/tests/format/gwt-dump" "${converted[@]}" | jq -n '[foreach inputs as $row (null;
        if $row.table == "processes" then $row.rank else . end; $row + {rank: .})]' >rows.json
}

# rows_are TABLE FILTER JSON: the filter, given the array of that table's rows, yields the JSON.
rows_are() {
    local got
    got=$(jq -c "map(select(.table == \"$1\")) | $2" rows.json)
    [[ $got == "$3" ]] && return
    printf '%s | %s\n  expected %s\n  got      %s\n' "$1" "$2" "$3" "$got" >&2
    return 1
}

notes_say() {
    rows_are notes "any(.text | contains(\"$1\"))" true
}

# trace RANK SIZE EVENTS: prints a trace, from a jq expression that may use events.jq.
trace() {
    jq -cn -L "$SOURCE/tests/import" "include \"events\";
        {distributedInfo: {rank: $1, world_size: $2}, traceEvents: [$3]}"
}

# report PATH: leaves the report in report.json.
report() {
    "$BUILD/gpuwrap-report" --format json "$@" >report.json
}
