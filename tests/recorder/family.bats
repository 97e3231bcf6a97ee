# Children, fork, exec and daemons, and the merge that a small run does once.
# shellcheck disable=SC2154,SC2016  # bats sets $stderr; the shells under test expand their own text

load setup

@test "the merge gets neither the program's streams nor its environment, and leaves its status" {
    record actor "handle=$(kill -l CHLD)" calls=1 exit=3 <<<"the program's input"
    [[ $status == 3 && -z $output ]]
    said 1 '^merged --verdict 1 files$'
    record --no-merge --quiet actor calls=1
    [[ -z $stderr ]]
}

merges_once_under() {
    need_mpi "$1"
    # The ranks end together, after a helper of each has come and gone.
    for files in 8 16; do
        run --separate-stderr launch "$1" -n 4 gpuwrap -o out sh -c 'actor calls=1; actor calls=2; true'
        said 1 'merged'
        said 1 "^merged --verdict $files files$"
        said 1 'recording into'
    done
    [[ $(find out -mindepth 1 ! -name '*.gwt') == "" ]]
    holds 'rows("processes") | map(.rank) | unique == [0, 1, 2, 3]'
}

@test "a job merges once under MPICH, also among older attempts" {
    merges_once_under mpich
}

@test "a job merges once under Open MPI, also among older attempts" {
    merges_once_under openmpi
}

@test "a rank of several processes leaves its mark once, so none can follow the claim" {
    need_unsanitized "the test preloads a library of its own"
    need_native "the test preloads a library of its own"
    cc -shared -fPIC -x c -o tell.so - <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
int mkdir(const char *path, mode_t mode)
{
    if (strstr(path, "/.ended-"))
        fputs("marking\n", stderr);
    return mkdirat(AT_FDCWD, path, mode);
}
END
    R=0 N=2 GPUWRAP_RANK_FROM=R,N LD_PRELOAD=$PWD/tell.so \
        record sh -c 'actor calls=1; actor calls=2; true'
    said 1 marking
}

@test "the workers of an agent like torchrun merge once, when it ends" {
    record bash -c 'for r in 0 1 2; do
        TORCHELASTIC_RUN_ID=none RANK=$r LOCAL_RANK=$r WORLD_SIZE=3 LOCAL_WORLD_SIZE=3 actor calls=1 &
        done; wait'
    said 1 '^merged --verdict 3 files$'
    said 1 'recording into'
    said 0 'nothing was recorded'
    holds 'rows("processes") | map(.rank) == [0, 1, 2]'
}

@test "a rank that ended in an earlier run of the same name does not count as ended" {
    export N=2 GPUWRAP_RANK_FROM=R,N
    R=0 record actor calls=1
    R=0 gpuwrap -o out actor calls=1 work=60000 2>first.err 3>&- &
    wait_for grep 'recording into' first.err
    R=1 record actor calls=1
    kill $!
    wait $! || true
    said 0 merged
}

@test "without gpuwrap-merge, or with a large run, it says what to do" {
    record sh -c 'truncate -s 64M out/large.gwt; exec actor calls=1'
    said 1 "too large.*gpuwrap-report $PWD/out"
    touch -d yesterday out/large.gwt
    record actor calls=1
    said 1 merged
    mkdir bare
    cp "$BUILD/gpuwrap" "$BUILD/tests/recorder/libgpuwrap.so" bare
    need_no_installed_merge
    run --separate-stderr "${SANITIZED[@]}" bare/gpuwrap -o out actor calls=1
    said 1 "gpuwrap-merge is not installed here.*gpuwrap-report $PWD/out"
}

need_no_installed_merge() {
    ! command -v gpuwrap-merge || skip "gpuwrap-merge is installed"
}

@test "forks during flushes neither hang nor repeat a record" {
    need_unsanitized "a fork can leave its allocator locked"
    record actor fork=40
    [[ $status == 0 && $(count_calls out/*.gwt) == 40040 ]]
    said 1 '^merged --verdict 41 files$'
    said 1 'recording into'
    holds 'all(rows("cuda_calls")[]; .name == "cudaLaunchKernel") and (rows("endings") | length == 41)'
}

@test "an exec keeps what came before it, and a failed one ends nothing" {
    record actor calls=2 exec calls=3
    said 1 '^merged --verdict 2 files$'
    said 1 'recording into'
    holds '(numbers | length == 5) and (rows("endings") | map(.kind) | sort == ["exit", "replaced"])'
    record --force sh -c 'actor calls=1 fail-to-exec beats=3 signal=9; true'
    holds 'rows("endings") | map(.kind) == ["replaced", null]'
    record --force actor calls=1 exec
    said 1 merged
    said 0 'nothing was recorded'
}

@test "a daemon records on after its parent has gone, and then merges" {
    # A fork can leave ASan's allocator locked, so there it waits for a rest between two heartbeats.
    local rest=${ASAN_RUNTIME:+beats=2 sleep=100}
    # By its third heartbeat the daemon has joined the family.
    record sh -c "actor calls=1 $rest daemon close-descriptors=1000 calls=1 beats=3 ready outlive-root calls=20 &&
        until [ -e ready ]; do sleep 0.05; done"
    said 1 '^merged --verdict 2 files$'
    holds '(numbers | length == 22) and (rows("endings") | map(.code) == [0, 0])'
}

@test "a program that records nothing leaves no new folder, and keeps one that was there" {
    record true
    said 1 'nothing was recorded'
    [[ ! -e out ]]
    mkdir out
    record true
    [[ -d out ]]
}

@test "with --quiet the merge is quiet too" {
    record --quiet actor calls=1
    [[ $stderr == 'merged --quiet 1 files' ]]
}

# merge_that PYTHON: makes ./bin/gpuwrap, whose merge does that and notes its peak memory in KiB.
merge_that() {
    need_python
    cp -r "$BATS_FILE_TMPDIR/bin" .
    cat >bin/gpuwrap-merge <<END
#!$(command -v "$PYTHON")
import signal, sys, time
def end(*_):
    open("peak", "w").write(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    sys.exit(1)
signal.signal(signal.SIGTERM, end)
$1
open("finished", "w")
END
}

@test "a merge that is slow is stopped, also in a program that ignores SIGTERM" {
    merge_that 'time.sleep(20)'
    run -0 --separate-stderr env --ignore-signal=TERM "${SANITIZED[@]}" bin/gpuwrap -o "it's" actor calls=1
    [[ -e peak && ! -e finished ]]
    said 1 'too large'
    eval "set -- ${stderr##*gpuwrap-report}"
    [[ $# == 1 && $1 == "$PWD/it's" ]]
}

@test "a merge is stopped before it holds 512 MB" {
    merge_that 'held = [b"x" * 10**6 for _ in range(900)]'
    run -0 --separate-stderr "${SANITIZED[@]}" bin/gpuwrap -o out actor calls=1
    said 1 "too large.*gpuwrap-report $PWD/out$"
    [[ ! -e finished ]] && (($(<peak) * 1024 < 512000000))
}

@test "of a job with too many ranks to merge, the first prints the command" {
    R=0 N=2000 record --rank-from R,N actor calls=1
    said 1 "too large.*gpuwrap-report $PWD/out$"
    R=1 N=2000 record --rank-from R,N actor calls=1
    said 0 'too large'
}

@test "what a killed family leaves in /dev/shm goes with the next run" {
    record sh -c 'actor calls=1; ls /dev/shm/gpuwrap-*-$$-* && kill -KILL $$'
    [[ $status == 137 && $output == /dev/shm/gpuwrap-* ]]
    local register=$output
    record actor calls=1
    [[ ! -e $register ]]
}
