# The automatic merge, with the real gpuwrap-merge.
# shellcheck disable=SC2154  # bats sets $stderr

load setup

use_real_merge() {
    need_built gpuwrap-merge gpuwrap-report
    cp -r "$BATS_FILE_TMPDIR/bin" .
    cp "$BUILD/gpuwrap-merge" bin
    REAL=("${SANITIZED[@]}" bin/gpuwrap -o out)
}

calls_in() {
    "$BUILD/gpuwrap-report" --print-api-summary --csv "$@" | awk -F, '/cudaLaunchKernel/ { print $4 }'
}

@test "jobs that overlap in one folder each merge their own traces" {
    use_real_merge
    "${REAL[@]}" actor calls=3 ready await-go 2>first.err 3>&- &
    wait_for grep 'recording into' first.err
    "${REAL[@]}" actor calls=5
    [[ $(calls_in out/run.h5) == 5 ]]
    touch go
    wait $!
    [[ $(calls_in out/run.h5) == 3 ]]
}

@test "a small trace of millions of records is not merged, and the command that is printed works" {
    use_real_merge
    "${REAL[@]}" actor calls=3
    cp out/run.h5 old.h5
    # In parts, so that none is dropped.
    # shellcheck disable=SC2046
    run -0 --separate-stderr "${REAL[@]}" actor $(printf 'calls=100000 sleep=10 %.0s' {1..24})
    said 1 'too large'
    said 0 'attempts'
    cmp out/run.h5 old.h5
    [[ -z $(find out -name '.?*') ]] && (($(cat out/*.gwt | wc -c) < 64 << 20))
    "${REAL[@]}" --no-merge actor calls=5
    read -ra words <<<"${stderr##*gpuwrap-report}"
    (($(calls_in "${words[@]}") > 2000000))
}
