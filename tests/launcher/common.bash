# What the launcher's tests share.
# shellcheck disable=SC2154  # bats' run sets status, output and stderr

# Each test works in an empty folder, with nothing of a surrounding job or GPU in its environment.
start_afresh() {
    unset "${!GPUWRAP_@}" "${!SLURM_@}" "${!CUDA_MPS_@}" CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER
    export TMPDIR=$BATS_TEST_TMPDIR
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

gpuwrap() {
    "${GPUWRAP[@]}" "$@"
}

# refused TEXT COMMAND...: gpuwrap stops with its own status, and a message that has TEXT.
refused() {
    local text=$1
    shift
    run -125 --separate-stderr "$@"
    [[ -z $output ]]
    has "$stderr" "gpuwrap: "
    has "$stderr" "$text"
}

has() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected "%s" in:\n%s\n' "$2" "$1" >&2
    return 1
}

same() {
    [[ $1 == "$2" ]] && return
    printf 'expected:\n%s\ngot:\n%s\n' "$2" "$1" >&2
    return 1
}
