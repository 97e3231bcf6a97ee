# Processes that die or hang, and disks that fail.
# shellcheck disable=SC2154,SC2016  # bats sets $stderr; the shells under test expand their own text

load setup

# ends_as STEP STATUS KIND CODE
ends_as() {
    rm -rf out
    record actor calls=500 hold-kernels=7 "$1"
    [[ $status == "$2" ]]
    holds "(numbers | length == 500) and (rows(\"kernels\") | length == 7) and
        (rows(\"endings\")[-1] | .kind == \"$3\" and .code == $4)"
}

# Since the time that the actor printed first.
seconds_taken() {
    awk -v since="$1" -v now="$(actor_time)" 'BEGIN { print int((now - since) / 1e9) }'
}

actor_time() {
    gpuwrap -o unused actor time 2>/dev/null
}

@test "every way out but SIGKILL loses nothing, and keeps its status" {
    ends_as exit=3 3 exit 3
    ends_as _exit=4 4 exit 4
    ends_as quick_exit=5 5 exit null
    ends_as mpi-abort=6 1 mpi_abort 6
    said 0 merged
    ends_as signal=15 143 signal 15
    ends_as signal=2 130 signal 2
    ends_as abort 134 signal 6
    ends_as signal=5 133 signal 5
}

@test "a crash is recorded, and still dumps core" {
    need_unsanitized "ASan handles faults itself"
    ends_as crash=8 139 signal 11
    ulimit -S -c unlimited || skip "core dumps are not allowed"
    [[ $(</proc/sys/kernel/core_pattern) == core* ]] || skip "core dumps go elsewhere"
    record actor calls=1 crash=8
    compgen -G 'core*'
}

@test "a trap is recorded with the signal that this processor gives it" {
    record actor trap # the library sleeps, and handles no signal
    ends_as trap "$status" signal $((status - 128))
}

@test "the program's own handler runs once, whether it came before ours or after" {
    record actor handle=15 calls=1 signal=15 sleep=100
    [[ $status == 0 && $output == handled ]]
    record --force actor calls=1 handle=15 signal=15 calls=1 beats=2 signal=9
    [[ $status == 137 && $output == handled ]]
    holds 'numbers == [0, 1] and rows("endings") == []'
    record --force actor calls=1 handle-and-pass-on=15 calls=1 signal=15 sleep=9000
    [[ $status == 143 && $output == handled ]]
    holds 'numbers == [0, 1] and rows("endings")[0].code == 15'
}

@test "an ignored signal stays ignored" {
    record nohup actor calls=1 signal=1 calls=1
    [[ $status == 0 ]]
}

@test "a part that never returns stops neither heartbeats nor the exit" {
    record actor calls=1 stuck-part sleep=800 calls=1 time
    (($(seconds_taken "$output") < 3))
    holds 'numbers == [0, 1] and (rows("heartbeats") | length > 3) and rows("notes")[0].kind == "loss"'
}

@test "a stalled disk holds up neither the program nor its exit, and memory stays bounded" {
    record actor calls=1 beats=1 stall-disk=50000 calls=3000000 memory time exit=3
    [[ $status == 3 ]]
    (($(seconds_taken "${lines[1]}") < 3))
    [[ -n $ASAN_RUNTIME ]] || ((lines[0] < 64))
    said 1 'does not respond.* at least 299[0-9]\{4\} records were lost\|at least 3000000 rec'
    said 0 merged
}

# kept_or_lost CALLS CAUSE: some are lost, for that cause alone, and each of them is counted.
kept_or_lost() {
    said 1 "records were dropped $2"
    said 1 'records were dropped'
    "$BUILD/tests/format/gwt-dump" out/*.gwt | awk -F '"count":' -v calls="$1" '/"loss"/ { lost += $2 }
        /"cuda_calls"/ { kept++ } END { print kept, lost; exit !(lost > 0 && kept + lost == calls) }'
}

@test "after a stall, each record is either in the trace or counted as lost" {
    record actor calls=1 beats=1 stall-disk=50000 calls=999999 stall-disk=0 beats=2
    kept_or_lost 1000000 'while the output folder held the writer up'
}

@test "a writer without a core is told from a slow folder" {
    record actor calls=1 beats=1 starve-writer=1 calls=999999 starve-writer=0 beats=2
    kept_or_lost 1000000 'because they came faster than the thread that writes them got CPU time'
}

@test "the records of threads beyond the limit are counted as lost" {
    record actor calls=1 threads-at-once=1100 beats=2
    kept_or_lost 1101 'because their threads got no buffer: more than 1024 threads'
}

on_tmpfs() {
    unshare --map-root-user --mount mount -t tmpfs none . || skip "cannot mount a tmpfs"
    mkdir out
    run --separate-stderr unshare --map-root-user --mount \
        sh -c 'mount -t tmpfs -o size=48k none out && eval "$0"' "$1"
}

@test "on a full disk the program runs on, and the trace still counts its losses" {
    on_tmpfs 'gpuwrap -o out actor calls=1 beats=2 calls=299999 exit=3; echo $?; cp out/*.gwt .'
    [[ $output == 3 ]]
    said 1 'records were lost because the trace could not be kept in .*out: No space left on device'
    local kept
    kept=$(count_calls ./*.gwt)
    said 1 "rank 0: $((300000 - kept)) records were lost in all"
    holds "rows(\"endings\")[0].code == 3 and (rows(\"notes\") | map(.count) | add) == 300000 - $kept" ./*.gwt
}

@test "a folder that has become read-only costs only the data" {
    on_tmpfs 'gpuwrap -o out sh -c "mount -o remount,ro out; exec actor calls=40 exit=3"'
    [[ $status == 3 ]]
    said 1 'no trace could be written .*Read-only file system; 40 records were lost'
}

@test "a limit on file size does not kill the program" {
    record sh -c 'ulimit -f 20; exec actor calls=100000 exit=3'
    [[ $status == 3 ]]
    said 1 'File too large'
    holds 'numbers | length < 100000'
}

@test "a folder that vanishes is made again, and what it held is counted" {
    gpuwrap -o out actor calls=40 await-go calls=2 2>errors 3>&- &
    wait_for holds 'numbers | length == 40'
    mv out gone # or the writer could make a file in it while it is being removed
    rm -r gone
    touch go
    wait $!
    holds '.[0].table == "processes" and numbers == [40, 41] and rows("notes")[0].count == 40'
    grep -q 'records were lost' errors
}

@test "--max-size stops recording, and says so" {
    record --max-size 20K actor calls=200000 sleep=300 calls=1000
    said 1 'recording stopped when the trace reached 20 KiB'
    (($(stat -c %s out/*.gwt) > 10000 && $(stat -c %s out/*.gwt) < 22000))
    holds 'numbers == [range(numbers | length)] and rows("windows")[-1].open == 0 and
        rows("endings")[0].code == 0'
}

@test "--keep-last keeps the end in files that stand alone, and a hang does not push it out" {
    NCCL_ALGO=Ring record --keep-last 600ms actor work=2500 block=1200 signal=9
    for part in out/*.gwt; do
        holds '.[0].program == "actor" and any(.value == "Ring") and
            all(rows("cuda_calls")[]; .name == "cudaLaunchKernel")' "$part"
    done
    holds 'rows("processes") | unique | length == 1'
    holds 'numbers | min > 0 and max - min + 1 == length'
    holds 'rows("cuda_calls") | map(.start) | max - min | . > 5e8 and . < 2e9'
    holds 'any(.kind == "info" and (.text | contains("--keep-last"))) and all(.kind != "loss")'
    need_built gpuwrap-report
    "$BUILD/gpuwrap-report" --format json out >report.json
    json_holds report.json '.ranks | length == 1'
}

@test "what --keep-last deleted is a pause in the run file, and a run that it left whole has none" {
    need_built gpuwrap-merge
    need_python h5py
    record --no-merge --keep-last 600ms actor work=2500
    "$BUILD/gpuwrap-merge" -o cut.h5 out
    record --no-merge --force --keep-last 2s actor work=1500
    "$BUILD/gpuwrap-merge" -o whole.h5 out
    [[ $(echo out/*.gwt) == *' '* ]]
    "$PYTHON" -c 'import h5py
cut = h5py.File("cut.h5")
off, on = cut["windows/time"]
first_call, first_beat = cut["cuda_calls/start"][0], cut["heartbeats/time"][0]
assert list(cut["windows/open"]) == [0, 1] and off == cut["processes/started"][0]
assert off + 1e9 < first_call and first_call - 1e8 < on < first_beat and cut["ranks/complete"][0] == 1
assert len(h5py.File("whole.h5")["windows/time"]) == 0'
}

@test "--hang-timeout says once where a rank is stuck, brings its trace up to date, and kills nothing" {
    record --hang-timeout 400ms actor calls=1 hold-kernels=7 block=1500 time signal=9
    [[ -n $output ]]
    said 1 'rank 0 (.*) has been stuck in MPI_Allreduce for .*; it waits for AllReduce 7'
    holds 'rows("kernels") | length == 7'
}

@test "--hang-timeout leaves a working rank alone, and tells of one that has gone quiet" {
    record --hang-timeout 700ms actor wake hold-kernels=7 work=1200 signal=9
    said 0 'has been'
    holds 'rows("kernels") == []'
    record --hang-timeout 300ms actor calls=1 beats=4
    said 1 'has been outside CUDA, NCCL and MPI'
}

@test "a program whose main thread ends first exits with its last thread" {
    record --duration 1h actor calls=2 hold-kernels=4 "pending=$(kill -l USR2)" \
        "pending=$(kill -l TERM)" pthread_exit=3
    [[ $status == 0 && $output == "the last thread ends" ]]
    holds '(numbers | length == 5) and (rows("kernels") | length == 4)
        and (rows("endings") | map([.kind, .code]) == [["exit", 0]])'
    said 1 merged
}

@test "a fatal signal that arrives in sigsuspend ends the process" {
    record actor calls=1 "pending=$(kill -l TERM)" sigsuspend exit=7
    [[ $status == 143 ]]
    holds 'rows("endings") | map([.kind, .code]) == [["signal", 15]]'
}

@test "a program in strict ISO C sees the default action too" {
    record actor calls=1 "ignore-in-iso-c=$(kill -l INT)" "signal=$(kill -l INT)"
    [[ $status == 0 && $output == "was default" ]]
}

@test "a kernel without statx loses nothing" {
    without-statx true || skip "this machine allows no seccomp filter"
    record without-statx actor calls=3 beats=2 calls=2
    [[ $status == 0 ]]
    holds 'numbers | length == 5'
    said 1 '^merged --verdict 1 files$'
}
