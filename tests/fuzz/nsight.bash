# The importer of Nsight Systems' exports. See ./run.
# shellcheck disable=SC2034
sources=("${IMPORT_SOURCES[@]}")

write_seeds() {
    python3 -B tests/import/exports.py "$1"
}
