#!/usr/bin/env bats
# Tables at the end of a run, on the stand-in CUPTI, whose kernels take exactly the planted time.
# shellcheck disable=SC2154,SC2016,SC2034  # $stderr is bats', $OPTIONS job's, and $0 an inner shell's

load ../helpers
load ../cuda/job

setup() {
    use_stand_ins
    need_built gpuwrap-report
    export LD_LIBRARY_PATH=$STAND_IN STAND_IN_RUNTIME=1
    JOB=$BUILD/tests/cuda/cuda-job
    cd "$WORK" || return
}

# Rank R launches R + 1 kernels of 2 ms.
STEPS='kernel 2000 unless 0 kernel 2000 on 2 kernel 2000 sync'

# kernel_line CALLS: their line in a CSV summary in microseconds.
kernel_line() {
    echo "\"GPU activities\",100.000000,$(($1 * 2000)).000000,$1,2000.000000,2000.000000,2000.000000,\"spin\""
}

@test "a lone process with no options prints the summary, on stderr" {
    run -3 --separate-stderr "${GPUWRAP[@]}" "$JOB" kernel 1000 kernel 3000 sync _exit 3
    [[ -z $output ]]
    grep -qE "^==[0-9]+== Profiling application: $JOB kernel 1000 kernel 3000 sync _exit 3$" <<<"$stderr"
    grep -qx ' GPU activities:  100.00%  4.0000ms         2  2.0000ms  1.0000ms  3.0000ms  spin' <<<"$stderr"
    grep -q '^      API calls:' <<<"$stderr"
}

@test "-o, --quiet, gpuwrap's own options and several ranks print none unasked" {
    local options
    for options in '-o out' --quiet '--quiet -s' '--max-size 1G'; do
        # shellcheck disable=SC2086
        run -0 "${GPUWRAP[@]}" $options "$JOB" kernel 1 sync
        [[ $output != *Profiling* ]]
    done
    run -0 "$SOURCE/tests/cuda/run-job" 2 . "${GPUWRAP[@]}" "$JOB" kernel 1 sync
    [[ $output != *Profiling* ]]
}

@test "an API table records each call once, under the name that the program used" {
    "${GPUWRAP[@]}" --print-api-trace --log-file api.txt --trace gpu -o every "$JOB" \
        profiler-start kernel 10 copy 8 memset 8 sync
    diff - <(tail -n +5 api.txt | cut -c 21-) <<'END'
cuStreamCreate
cuStreamCreate
cuStreamCreate
cuStreamCreate
cuProfilerStart
cudaLaunchKernel (spin [6])
cudaMemcpyAsync
cuMemsetD8Async
cudaStreamSynchronize
END
    "${GPUWRAP[@]}" -o usual "$JOB" profiler-start kernel 10 sync
    run -0 "${GPUWRAP[@]}" -i usual --print-api-summary
    [[ $output == *cuLaunchKernel* && $output != *cuProfilerStart* ]]
}

@test "recording every call leaves NCCL's operations tied to their kernels" {
    OPTIONS=(--profile-api-trace all)
    sound_job 2 connect repeat 3 allreduce 64 sync
    holds '[.[] | select(.table == "operations" and .kind == "AllReduce") | .correlation] as $used
        | ($used | length) == 6 and
          ($used - [.[] | select(.table == "cuda_calls" and .kind == "launch") | .correlation]) == []'
}

@test "--trace gpu, --profile-api-trace none and --profile-from-start off narrow the summary" {
    local options
    for options in '--trace gpu' '--profile-api-trace none'; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr "${GPUWRAP[@]}" $options --profile-from-start off --csv -u us \
            --log-file %1 "$JOB" kernel 1 sync profiler-start kernel 2000 sync profiler-stop kernel 1
        [[ ${lines[5]} == "$(kernel_line 1)" && ${lines[6]} == "No API activities were profiled." ]]
    done
}

@test "a script's children each add their table to a log file, which a new run empties" {
    echo stale >log
    "${GPUWRAP[@]}" --profile-child-processes --print-gpu-summary --csv -u us --log-file log \
        sh -c 'cd /; "$0" kernel 2000 sync; "$0" repeat 2 kernel 2000 sync; true' "$JOB"
    diff <(grep -v -e ^== -e Type -e % log) <(kernel_line 1 && kernel_line 2)
}

@test "--timeout counts from CUDA's start, ends the program and keeps the trace" {
    run -143 "${GPUWRAP[@]}" -t 1 -o out --csv -u us --print-gpu-summary "$JOB" \
        sleep 1200 kernel 2000 sync sleep 60000
    [[ $output == *"stopped by --timeout"*"$(kernel_line 1)"* ]]
    run -0 "${GPUWRAP[@]}" -i out --csv -u us
    [[ $output == *"$(kernel_line 1)"* ]]
    run -0 "${GPUWRAP[@]}" --timeout 60 "$JOB" kernel 1 sync
}

# Each table is several times as large as a pipe.
tables_stay_whole() {
    need_mpi "$1"
    launch "$1" -n 3 "${GPUWRAP[@]}" --print-gpu-trace -o out "$JOB" \
        repeat 1500 kernel 1 sync >stdout 2>stderr
    [[ ! -s stdout ]]
    local shapes
    shapes=$(sed -E 's/^==[0-9]+==.*/mark/; s/^[ 0-9.]{6,7}[mun]?s .* spin \[[0-9]+\]$/kernel/' stderr |
        cut -c 1-6 | uniq -c | grep -v -e gpuwra -e '   [A-Z]' | sort | uniq -c | tr -s ' ')
    grep -qx ' 3 1500 kernel' <<<"$shapes"
    grep -qx ' 3 3 mark' <<<"$shapes"
    [[ ! -e out/.gpuwrap-turn-$UID ]]
}

# per_rank_files MPI VARIABLE
per_rank_files() {
    need_mpi "$1"
    launch "$1" -n 3 "${GPUWRAP[@]}" -f -o "out.%q{$2}.prof" --log-file "log.%q{$2}" --csv -u us \
        "$JOB" "$STEPS"
    local rank
    for rank in 0 1 2; do
        [[ $(sed -n 2p "log.$rank") == *"(rank $rank on "* ]]
        [[ $(sed -n 6p "log.$rank") == "$(kernel_line $((rank + 1)))" ]]
    done

    "${GPUWRAP[@]}" -i out.*.prof --csv -u us 2>all
    diff <(grep spin all) <(kernel_line 1 && kernel_line 2 && kernel_line 3)
    "${GPUWRAP[@]}" -i out.1.prof --csv -u us --log-file one
    diff <(tail -n +2 one) <(tail -n +4 log.1)
    "$BUILD/gpuwrap-merge" -o run.h5 out.*.prof
    "$BUILD/gpuwrap-report" -s --csv -u us --ranks 2 run.h5 >last
    diff <(tail -n +3 last) <(tail -n +4 log.2)
}

@test "MPICH: ranks' tables do not interleave" {
    tables_stay_whole mpich
}

@test "Open MPI: ranks' tables do not interleave" {
    tables_stay_whole openmpi
}

@test "MPICH: folders and log files for each rank, -i and the merge" {
    per_rank_files mpich PMI_RANK
}

@test "Open MPI: folders and log files for each rank, -i and the merge" {
    per_rank_files openmpi OMPI_COMM_WORLD_RANK
}

@test "a rank that alone is wrapped prints its table" {
    need_mpi mpich
    run -0 launch mpich -n 1 "$JOB" "$STEPS" : -n 1 "${GPUWRAP[@]}" --csv -u us "$JOB" "$STEPS"
    [[ $(grep spin <<<"$output") == "$(kernel_line 2)" ]]
}

@test "--timeout lets every rank print before the launcher ends the job" {
    need_mpi mpich
    run ! launch mpich -n 3 "${GPUWRAP[@]}" --timeout 1 --csv -u us "$JOB" "$STEPS" sleep 60000
    ((status != 124))
    diff <(grep '"spin"' <<<"$output" | sort) <(kernel_line 1 && kernel_line 2 && kernel_line 3)
}

@test "--annotate-mpi adds MPI's calls to the summary" {
    need_mpi mpich
    need_built examples/mpi-job.mpich
    run -0 launch mpich -n 2 "${GPUWRAP[@]}" --annotate-mpi mpich "$BUILD/examples/mpi-job.mpich" --steps 7
    # And one step of warm-up.
    (($(grep -cE '^ +Range:  100.00% +[^ ]+ +8 .* MPI_Allreduce$' <<<"$output") == 2))
}

@test "--metrics with --csv writes nvprof's table of metrics, and no summary" {
    JOB_FOLDER=. "${GPUWRAP[@]}" --metrics achieved_occupancy --csv --log-file log \
        "$JOB" repeat 2 kernel 10 sync
    [[ $(sed -n 4p log) == *"== Metric result:" && $(wc -l <log) == 6 ]]
    [[ $(tail -n 1 log) == '"Stand-in GPU (0)","spin",2,"achieved_occupancy",'*,0.505000,0.505000,0.505000 ]]
}
