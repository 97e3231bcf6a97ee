# The recognition and unpacking of files. See ./run.
# shellcheck disable=SC2034
sources=("${IMPORT_SOURCES[@]}")

write_seeds() {
    local trace=examples/recording/rank0.node01.670.gwt work=$1/work
    mkdir -p "$work/rank0"
    head -c 300 "$trace" >"$work/rank0/a.gwt"
    head -n 6 tests/import/sample.json | gzip -n >"$work/b.json.gz"
    gzip -n <"$work/rank0/a.gwt" >"$1/gzipped"
    tar -b 1 -C "$work" -cf "$1/tar" rank0 b.json.gz
    gzip -n <"$1/tar" >"$1/tar-gz"
    if command -v zstd >/dev/null; then zstd -q <"$1/tar" >"$1/tar-zst"; fi
    python3 -c 'import lzma, sys; sys.stdout.buffer.write(lzma.compress(sys.stdin.buffer.read(), preset=0))' \
        <"$1/tar" >"$1/tar-xz"
    python3 -m zipfile -c "$1/zip" "$work/rank0" "$work/b.json.gz" "$1/tar-gz"
    printf 'NVIDIA Tegra Profiler Report' >"$1/report"
    printf '\x80\x02}q(pg_config entries' >"$1/pickle"
    rm -r "$work"
}
