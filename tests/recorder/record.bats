# What a process records, and when.
# shellcheck disable=SC2154,SC2016  # bats sets $stderr; the shells under test expand their own text

load setup

@test "the library sleeps until it is used, and then says why there is no trace" {
    record sh -c 'ls /proc/$$/task | wc -l; cat; exit 7' <<<"typed"
    [[ $status == 7 && $output == $'1\ntyped' && ! -e out ]]
    said 1 'gpuwrap: rank 0: nothing was recorded: sh and its children did not use CUDA'
    record ls # closes its stderr
    said 1 'nothing was recorded'
}

@test "a trace names its process, respects the umask and stores only listed variables" {
    umask 027
    NCCL_ALGO=Ring NCCL_SITE_TOKEN=hunter2 record actor calls=3 exit=3
    [[ $status == 3 && -z $output && $(stat -c %a out out/*) == $'750\n640' ]]
    said 1 "^gpuwrap: recording into $PWD/out$"
    holds '.[0] | .table == "processes" and .rank == 0 and .size == 1 and .program == "actor"'
    [[ -e out/$(jq -r 'select(.pid) | "rank0.\(.host).\(.pid).gwt"' rows.json) ]]
    holds 'rows("settings") | any(.name == "NCCL_ALGO" and .value == "Ring")'
    run ! grep hunter2 rows.json
}

@test "neither a file nor a symlink of the trace's name is touched" {
    echo precious >target
    record sh -c 'stem=out/rank0.$(uname -n).$$; ln -s ../target $stem.gwt; echo old >$stem.1.gwt
        exec actor calls=3'
    [[ $(cat target out/*.1.gwt) == $'precious\nold' ]]
    holds 'numbers == [0, 1, 2]' out/*.2.gwt
}

@test "the library exports only what it interposes, and its plugins" {
    nm -D --defined-only "$BUILD/libgpuwrap.so" | awk '{ print $3 }' >exported
    grep -qx _exit exported
    run ! grep -E '^_*(gw_|ZSTD)' exported
}

@test "the exit is safe after another preloaded library has shut down" {
    need_program faketime
    need_unsanitized "libfaketime and ASan deadlock"
    FAKETIME_DONT_FAKE_MONOTONIC=1 run --separate-stderr faketime -m -f +1h gpuwrap -o out actor calls=1
    [[ $status == 0 ]]
    said 1 merged
    FAKETIME_DONT_FAKE_MONOTONIC=1 run --separate-stderr faketime -m -f +1h gpuwrap -o idle true
    [[ $status == 0 ]]
    said 1 'nothing was recorded'
}

@test "thousands of short threads and a burst of rows lose nothing" {
    record actor threads=3000 calls=200000
    [[ $(count_calls out/*.gwt) == 230000 ]]
    said 0 lost
}

@test "the buffers are clean under ThreadSanitizer" {
    need_unsanitized "the other build runs it"
    local compile=(cc -std=c11 -D_GNU_SOURCE -O1 -g -fsanitize=thread -pthread -I "$SOURCE")
    # Older runtimes cannot cope with the address randomisation of newer kernels.
    echo 'int main(void) { return 0; }' >empty.c
    "${compile[@]}" empty.c -o empty && setarch -R ./empty || skip "ThreadSanitizer cannot run here"
    "${compile[@]}" "$SOURCE"/{tests/recorder/race_buffers,wrapper/core/{buffers,threads},format/{schema,enums}}.c
    run setarch -R ./a.out
    [[ $status == 0 && $output == "100000 rows, 0 faults" ]]
}

@test "endless new names do not take endless memory" {
    need_unsanitized "memory is measured"
    record actor wake names=100000 memory
    ((output < 50))
    holds 'rows("notes") | any(.text == "names made up") and any(.kind == "loss")'
}

@test "a program that closes or reuses every descriptor keeps its files, and we ours" {
    record actor calls=1 beats=1 close-descriptors=1000 calls=1 beats=1 take-descriptors=1000 calls=1
    [[ -e mine && ! -s mine ]]
    holds 'numbers == [0, 1, 2] and rows("endings")[0].code == 0'
}

@test "heartbeats tell of a call that blocks or polls, and only while it does" {
    record actor wake block time poll time beats=3
    holds "rows(\"open_calls\") | all(.name == \"MPI_Allreduce\" and .kind == \"AllReduce\" and
        .ordinal == 7 and .time < ${lines[1]} + 2e8) and (map(.start) | unique | length == 2)"
    holds '(rows("open_calls") | map(.time)) - (rows("heartbeats") | map(.time)) == []'
}

@test "heartbeats tell computing from starving and from waiting for the disk" {
    local core last='rows("heartbeats")[-1]'
    core=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    record actor wake beats=1 disk-sleep=600 write=500 sleep=50
    holds "$last | .io_wait > 2e8 and .cpu < 1e8 and .written >= 500000 and .written < 500200"
    rm -r out
    taskset -c "$core" timeout 60 sh -c 'while :; do :; done' 3>&- &
    record taskset -c "$core" actor wake spin=1000
    kill $!
    wait $! || true
    holds "$last | .cpu > 2e7 and .cpu < 7e8 and (.run_queue // 1e9) > 3e8 and .io_wait < 2e8"
    holds ".[0].cores == \"$core\""
}

@test "--ranks leaves the others without a trace, and the run still merges" {
    for rank in 0 1 2; do
        R=$rank N=3 record --rank-from R,N --ranks 1-2 actor calls=1
        said $((rank == 1)) 'recording into'
    done
    said 1 'merged --verdict 2 files'
    holds 'rows("processes") | map(.rank) == [1, 2]'
}

@test "MPI's word on the rank renames the trace, and decides --ranks" {
    record --ranks 0,2 actor calls=1 beats=1 rank=2 calls=1
    holds 'numbers == [0, 1] and (rows("processes")[-1] | .rank == 2 and .size == 4)' out/rank2.*
    record --ranks 0 actor calls=1 beats=1 rank=1 calls=1
    record --ranks 3 actor wake rank=3 calls=1
    [[ $(cd out && echo *) == rank2.*.gwt\ rank3.*.gwt ]]
    holds 'numbers == [0]' out/rank3.*
}

@test "--delay and --duration record the stretch between them" {
    record --delay 700ms --duration 1s actor calls=1 window=1 calls=1 window=0 calls=1
    holds 'numbers == [1] and (rows("windows") | map(.open) == [0, 1, 0])'
    holds 'rows("windows") | map(.time) | sort | [.[1] - .[0] - 7e8, .[2] - .[1] - 1e9] | all(. >= 0 and . < 7e8)'
}

@test "the profiler calls switch recording only when asked to" {
    local steps=(calls=1 profiler=1 calls=2 profiler=0 calls=1 profiler=1 calls=1)
    record --profile-from-start off actor "${steps[@]}"
    holds 'numbers == [1, 2, 4]'
    record --force actor "${steps[@]}"
    holds 'numbers == [0, 1, 2, 3, 4] and rows("windows") == []'
}

@test "--nvtx-range follows nested ranges, also one opened before the wake" {
    record --nvtx-range wanted actor range=1 calls=1 range=1 range=0 calls=1 range=0 calls=1 \
        other-range=1 calls=1 range=1 calls=1
    holds 'numbers == [0, 1, 4]'
}

@test "--signal switches recording, and kills no process of the group" {
    local toggle
    toggle=signal=$(kill -l USR1)
    record --signal USR1 sh -c 'kill -USR1 $$; actor "$@"' - calls=1 "$toggle" window=1 calls=1 "$toggle" window=0 calls=1
    [[ $status == 0 ]]
    holds 'numbers == [1]'
}

@test "--collectives records just those" {
    record --collectives 3-5 actor collectives=9
    holds 'numbers == [3, 4, 5]'
}

@test "a window that never opened says why" {
    record --nvtx-range wanted actor calls=1
    said 1 'rank 0: nothing was recorded: .*--nvtx-range'
    record --delay 1h actor calls=1
    said 1 'rank 0: nothing was recorded: .*--delay'
}
