#!/usr/bin/env bats
# What tests/recorder checks of the buffers and of signals. Much of the rest there needs what qemu
# lacks: threads after a fork, a true /proc, or an Arm shell.
# shellcheck disable=SC2154  # bats sets $status

load ../recorder/setup

@test "short threads and a burst of rows lose nothing" {
    record actor threads=500 calls=100000
    [[ $status == 0 && $(count_calls out/*.gwt) == 105000 ]]
    said 0 lost
}

@test "a trap, a crash and a kill by SIGTERM lose nothing" {
    local step
    local -A signals=([trap]=5 [crash=8]=11 [signal=15]=15)
    for step in "${!signals[@]}"; do
        rm -rf out
        record actor calls=500 hold-kernels=7 "$step"
        ((status == 128 + signals[$step]))
        holds "(numbers | length == 500) and (rows(\"kernels\") | length == 7)
            and (rows(\"endings\")[-1] | [.kind, .code]) == [\"signal\", ${signals[$step]}]"
    done
}
