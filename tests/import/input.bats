#!/usr/bin/env bats
# The forms that a trace file may take, and those that are refused.

load ../helpers
load import

repeat() {
    head -c "$2" /dev/zero | tr '\0' "$1"
}

@test "encodings, layouts, key orders and paths give the same rows" {
    convert "$SAMPLE"
    mv rows.json expected.json
    mkdir 'mes tracés'
    { printf '\xef\xbb\xbf' && cat "$SAMPLE"; } >'mes tracés/byte-order mark'
    sed 's/$/\r/' "$SAMPLE" >'mes tracés/crlf.txt'
    sed 's/\[8, 4, 2\]/[8.0, 4.0, 2.0]/; s/"rank": 0/&.0/' "$SAMPLE" >'mes tracés/points'
    jq -S --tab . "$SAMPLE" >'mes tracés/sorted.json.gz'
    jq -ca 'walk(if type == "object" then to_entries | reverse | from_entries else . end)' \
        "$SAMPLE" >'mes tracés/reversed'
    gzip <'mes tracés/byte-order mark' >'mes tracés/gzipped.json'
    { head -n 9 "$SAMPLE" | gzip && tail -n +10 "$SAMPLE" | gzip; } >'mes tracés/two members'
    local variant
    for variant in 'mes tracés'/*; do
        convert "$variant"
        cmp rows.json expected.json
    done
}

@test "a bare array gives the same events, and takes the base time of the other files" {
    jq .traceEvents "$SAMPLE" >rank1.json
    convert "$SAMPLE" rank1.json
    rows_are kernels 'group_by(.rank) | map(map(del(.rank))) | [length, .[0] == .[1]]' '[2,true]'
    notes_say "that of another file"
}

@test "a file cut short keeps its whole events and is marked" {
    local bytes kernels
    # A kernel's line ends with "}},", so it is whole once the second brace is there.
    for bytes in 200 1200 1250 2000 $(($(wc -c <"$SAMPLE") - 8)); do
        head -c "$bytes" "$SAMPLE" >cut.json
        kernels=$(grep -c '"cat": "kernel".*}}' cut.json || true)
        convert cut.json
        rows_are kernels 'map(select(.start < 2e6)) | length' "$kernels"
        rows_are endings 'map(.kind)' '["cut"]'
        rows_are notes 'map(select(.kind == "loss")) | length' 1
    done
    head -c 25000 "$PLANTED/chain/rank0.json.gz" >cut.gz
    kernels=$( (gzip -dc cut.gz || true) | grep -c '"cat": "kernel"')
    convert cut.gz
    rows_are kernels "length > 0 and (length == $kernels or length == $kernels - 1)" true
    rows_are endings 'map(.kind)' '["cut"]'
}

@test "two documents in one file are refused, and leave nothing behind" {
    cat "$SAMPLE" "$SAMPLE" >twice.json
    run -1 convert "$SAMPLE" twice.json
    [[ $output == *"twice.json holds several JSON documents"* ]]
    [[ -z $(find . -name 'import-*') ]]
}

@test "damaged gzip data and UTF-16 are refused by name" {
    { gzip <"$SAMPLE" | head -c -8 && printf 'checksum'; } >damaged.gz
    run -1 convert damaged.gz
    [[ $output == *"damaged.gz: the gzip data is damaged"* ]]
    printf '\xff\xfe{\0}\0' >wide.json
    run -1 convert wide.json
    [[ $output == *"wide.json is in UTF-16"* ]]
}

@test "an event is skipped beyond the limits of nesting and length, and not before" {
    local kernel='{"ph":"X","cat":"kernel","ts":1,"dur":1,"name":'
    nested() { echo "[$kernel\"a\",\"x\":$(repeat [ "$1")$(repeat ] "$1")},$kernel\"b\"}]"; }
    nested 126 >deep.json
    convert deep.json
    rows_are kernels 'map(.name)' '["a","b"]'
    nested 127 >deep.json
    convert deep.json
    rows_are kernels 'map(.name)' '["b"]'
    rows_are notes 'map(select(.kind == "loss").count)' '[1]'

    named() { printf '[%s"' "$kernel" && repeat k "$1" && echo "\"},$kernel\"b\"}]"; }
    named $((15 << 20)) >long.json
    convert long.json
    rows_are kernels 'map(.name | length > 60000)' '[true,false]'
    named $((17 << 20)) >long.json
    convert long.json
    rows_are kernels 'map(.name)' '["b"]'
    rows_are notes 'map(select(.kind == "loss").count)' '[1]'
}

@test "a header and a job are refused beyond their limits" {
    { printf '{"schemaVersion":1,"traceEvents":[],"x":"' && repeat k $((40 << 20)) && echo '"}'; } >long.json
    run -1 convert long.json
    [[ $output == *"long.json has more than the limit of 16 MiB"* ]]

    trace 0 2000000 'step(0; 1)' >wide.json
    run -1 convert wide.json
    [[ $output == *"wide.json: "*"limit of 1048576 ranks"* ]]
}

@test "a copy is skipped; two accounts of a window, and different jobs, name both files" {
    gzip <"$SAMPLE" >again.gz
    convert "$SAMPLE" again.gz
    [[ $(tail -n 1 converted.txt) == skipped ]]
    sed 's/"dur": 40.25/"dur": 41/' "$SAMPLE" | gzip >again.gz
    run -1 convert "$SAMPLE" again.gz
    [[ $output == *"sample.json and again.gz hold the same capture window of rank 0"* ]]
    trace 1 8 'step(0; 1)' >other.json
    run -1 convert "$SAMPLE" other.json
    [[ $output == *"sample.json is from a job of 4 ranks and other.json from one of 8"* ]]
}

@test "JSON that is no trace is skipped" {
    echo '{"schemaVersion": 2, "layers": [{"name": "kernel"}]}' >manifest.json
    printf '{"loss": 1}\n{"loss": 2}\n' >log.jsonl
    convert manifest.json "$SAMPLE" log.jsonl
    [[ $(grep -nx skipped converted.txt | xargs) == "1:skipped 3:skipped" ]]
    rows_are processes length 1
}

@test "memory does not grow with the file" {
    need_unsanitized "it reserves more address space than the limit"
    local line
    line=$(grep gemm "$SAMPLE")
    # 500,000 kernels: 105 MB of text, or 88 MB of rows.
    { echo '[' && yes "$line" | head -n 500000 && echo '{}]'; } >large.json
    mkdir scratch
    (ulimit -d 50000 && "$BUILD/tests/import/convert" scratch large.json)
    [[ -s scratch/import-0.gwt ]]
}
