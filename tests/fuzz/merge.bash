# The merge of .gwt traces, from their bytes to the run file's rows. See ./run.
# shellcheck disable=SC2034
mapfile -t sources < <(printf '%s\n' merge/*.c | grep -vx merge/main.c)
sources+=(team/*.c format/run_{chunk,slab}.c
    merge/clock/*.c "${IMPORT_SOURCES[@]}")

# Any bytes describe some traces.
write_seeds() {
    local seed
    for seed in 1 2 3 4 5 6 7 8; do
        LC_ALL=C awk -v seed="$seed" \
            'BEGIN { srand(seed); for (i = 0; i < 400 * seed; i++) printf "%c", 1 + int(rand() * 255) }' \
            >"$1/random-$seed"
    done
}
