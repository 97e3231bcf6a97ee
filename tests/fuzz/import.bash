# The importer of PyTorch traces. See ./run.
# shellcheck disable=SC2034
sources=("${IMPORT_SOURCES[@]}")

write_seeds() {
    local sample=tests/import/sample.json
    cp "$sample" "$1/one-rank"
    gzip -n <"$sample" >"$1/gzipped"
    { cat "$sample" && printf '\f' && sed 's/"rank": 0/"rank": 1/' "$sample"; } >"$1/two-ranks"
    { cat "$sample" && printf '\f' && sed 's/"ts": 1/"ts": 2/' "$sample"; } >"$1/two-windows"
    { grep -v '"rank":' "$sample" && printf '\f' && head -c 1500 "$sample"; } >"$1/no-rank-and-cut"
    sed 's/"forward /"a"b\\x\t/; s/"bytes": 64/"bytes": inf,/; 12s/^/\v/' "$sample" >"$1/broken"
    sed -E '5,12s/"pid": ([0-9])/"pid": "[TP00] \1"/; s/"pid": ([0-9])/"pid": "[TP01] \1"/' "$sample" \
        >"$1/labelled"
    sed '13,$s/"pid": /&1/' "$sample" >"$1/two-processes"
}
