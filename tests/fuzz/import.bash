# The importer of PyTorch traces. See ./run.
# shellcheck disable=SC2034
sources=(merge/import/*.c format/{enums,gwt*,operation,schema}.c base/*.c)

write_seeds() {
    local sample=tests/import/sample.json
    cp "$sample" "$1/one-rank"
    gzip -n <"$sample" >"$1/gzipped"
    { cat "$sample" && printf '\f' && sed 's/"rank": 0/"rank": 1/' "$sample"; } >"$1/two-ranks"
    { cat "$sample" && printf '\f' && sed 's/"ts": 1/"ts": 2/' "$sample"; } >"$1/two-windows"
    { grep -v '"rank":' "$sample" && printf '\f' && head -c 1500 "$sample"; } >"$1/no-rank-and-cut"
}
