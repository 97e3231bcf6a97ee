#!/usr/bin/env bats
# nvprof's flags on gpuwrap's command line. flags.txt lists those in the --help of nvprof 12.9.
# shellcheck disable=SC2154,SC2016  # bats sets $stderr; the shell under test expands its own text

load ../helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

refuses() {
    local text=$1
    shift
    run -125 --separate-stderr "${GPUWRAP[@]}" "$@" touch ran
    [[ $stderr == gpuwrap:*"$text"* && ! -e ran ]]
}

@test "every flag is known, and has its place in the manual" {
    local flag value said
    while read -r flag value; do
        said=$("${GPUWRAP[@]}" "$flag" ${value:+"$value"} --version 2>&1) || {
            echo "$flag: $said"
            false
        }
        grep -qE -- "\`${flag}[\` ]" "$SOURCE/docs/from-nvprof.md" || {
            echo "$flag is not in from-nvprof.md"
            false
        }
    done <"$BATS_TEST_DIRNAME/flags.txt"
}

@test "what has no counterpart is refused, with what to use instead" {
    refuses "perf record" --cpu-profiling on
    refuses "--section critical-path" --dependency-analysis
    refuses "ncu" -a branch
    refuses "CUDA_LAUNCH_BLOCKING" --concurrent-kernels off
    refuses "--query-metrics" --query-events
}

@test "wrong values stop the run before it starts" {
    refuses "'hours' is not one of" -u hours
    refuses "'lam' is not one of" --annotate-mpi lam
    refuses "--timeout" --timeout 0
    refuses "--trace" --trace 5
    refuses "--profile-api-trace" --profile-api-trace some
    refuses "cannot write $PWD/none/log" --log-file none/log
    echo kept >rank0.gwt
    refuses "rank0.gwt is a recording" --log-file rank0.gwt
    refuses "NO_SUCH is not set" --log-file '%q{NO_SUCH}.log'
}

@test "a log may lie in the new output folder, and a wrong one leaves no folder" {
    run -0 "${GPUWRAP[@]}" -o ./new/run/ --log-file new//run/log true
    [[ -f new/run/log ]]
    run -125 "${GPUWRAP[@]}" -o other --log-file none/log true
    [[ ! -e other ]]
}

@test "--check finds a wrong log file, and changes none" {
    run -125 "${GPUWRAP[@]}" --check --log-file none/log
    [[ $output == *"ERROR    log file  cannot write $PWD/none/log"* ]]
    echo kept >log
    run -0 "${GPUWRAP[@]}" --check --log-file log
    [[ $(<log) == kept ]]
}

@test "the summary has every call, wherever its flag stands" {
    run -0 --separate-stderr "${GPUWRAP[@]}" --print-summary-per-gpu --print-summary \
        printenv GPUWRAP_PROFILE_API_TRACE
    [[ $output == all ]]
}

@test "nvprof's defaults are accepted, and a needless flag says so" {
    run -0 --separate-stderr "${GPUWRAP[@]}" --concurrent-kernels on --cpu-profiling off \
        --replay-mode kernel --profile-child-processes --devices all --process-name 'rank %p' \
        sh -c 'echo "${CUDA_VISIBLE_DEVICES-all}"'
    [[ $output == "${CUDA_VISIBLE_DEVICES-all}" && $stderr == *"--process-name has no effect"* ]]
}

@test "a file of nvprof's is refused by name, and replaced only with -f" {
    need_built gpuwrap-report
    printf 'SQLite format 3\0%100s' '' >old.prof
    run -1 --separate-stderr "${GPUWRAP[@]}" -i old.prof
    [[ $stderr == "gpuwrap: old.prof is an SQLite file, as nvprof writes"* ]]
    refuses "replace it with -f" --export-profile old.prof
    "${GPUWRAP[@]}" --export-profile old.prof --force-overwrite test -d old.prof

    echo precious >notes.txt
    refuses "Not a directory" -f -o notes.txt
    [[ $(<notes.txt) == precious ]]
}
