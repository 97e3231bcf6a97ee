#!/usr/bin/env bats
# The output folder and --force.
# shellcheck disable=SC2016  # inner shells expand their own variables

load ../helpers
load common
load node

setup() {
    start_afresh
}

@test "the folder exists when the program starts, and its name holds in any working folder" {
    mkdir '100%p'
    cd '100%p'
    same "$(umask 027 && R=7 gpuwrap -o 'a/b.%q{R}' stat -c %a a/b.7)" 750
    same "$(gpuwrap -o 'out.%h' printenv GPUWRAP_OUTPUT)" "${PWD%\%p}%%p/out.%h"
    SCRATCH=$TMPDIR/scratch gpuwrap -o '%q{SCRATCH}/out' test -d "$TMPDIR/scratch/out"
}

@test "two runs in a row get different default folders" {
    local first second
    first=$(gpuwrap printenv GPUWRAP_OUTPUT)
    second=$(gpuwrap printenv GPUWRAP_OUTPUT)
    [[ $first == "$PWD"/gpuwrap-* && $second == "$PWD"/gpuwrap-* && $first != "$second" ]]
    same "$(gpuwrap --run-id trial printenv GPUWRAP_OUTPUT)" "$PWD/gpuwrap-trial"
}

@test "a folder that cannot work stops the run before it starts" {
    touch file
    refused "cannot write traces to $PWD/file: Not a directory" gpuwrap -o file echo ran
    refused "choose another folder with -o" gpuwrap -o file/below echo ran
    refused "only %p, %h, %q{VARIABLE} and %% are known" gpuwrap -o 'out.%r' echo ran
    refused "the variable MISSPELT is not set" gpuwrap -o 'out.%q{MISSPELT}' echo ran
    refused "too long" gpuwrap -o "$(printf '%05000d' 0)" echo ran
    same "$(ls)" file
}

@test "a rank in the name may be left to the launcher that is being run" {
    same "$(gpuwrap -o 'out.%q{RANK}' printenv GPUWRAP_OUTPUT)" "$PWD/out.%q{RANK}"
    same "$(ls)" ""
}

@test "only --force deletes, and only gpuwrap's own files" {
    mkdir out out/folder.gwt
    touch -d '1 hour ago' precious out/{rank0.a.1.gwt,rank5.b.2.gwt,run.h5,notes.txt,kept.h5}
    ln -s ../precious out/link.gwt
    gpuwrap -o out true
    run -127 gpuwrap -o out --force no-such-program
    [[ -e out/rank0.a.1.gwt && -e out/run.h5 ]]
    gpuwrap -o out --force true
    same "$(echo out/* precious*)" "out/folder.gwt out/kept.h5 out/link.gwt out/notes.txt precious"
}

@test "--force spares the siblings that started earlier, whatever the files' times" {
    mkdir out
    touch -d '1 hour ago' out/rank{0,1,10,99}.old.gwt
    local rank
    for rank in 1 0 10; do
        as_rank $rank 16 gpuwrap -f -o out touch -d '2 hours ago' "out/rank$rank.new.gwt"
    done
    same "$(cd out && echo rank?.* rank??.*)" "rank0.new.gwt rank1.new.gwt rank10.new.gwt"
}

@test "--force spares a trace that is still being written" {
    mkdir out
    touch out/rank0.{live,dead}.gwt
    timeout 60 sh -c 'until [ -e stop ]; do echo beat; sleep 0.05; done' >>out/rank0.live.gwt 3>&- &
    local writer=$!
    until [[ -s out/rank0.live.gwt ]]; do sleep 0.01; done
    run gpuwrap -f -o out true
    touch stop
    wait $writer
    same "$status" 0
    has "$output" "rank0.live.gwt, which is still being written"
    same "$(ls out)" rank0.live.gwt
}

@test "runs add their traces to a folder, until one with --force and fewer ranks replaces them" {
    need_mpi mpich
    need_program mpicc.mpich
    mpicc.mpich -x c -o job - <<<'#include <mpi.h>
        int main(void) { MPI_Init(0, 0); return MPI_Finalize(); }'
    local record=("${GPUWRAP[@]}" --no-merge -o out) traces
    launch mpich -n 3 "${record[@]}" ./job
    launch mpich -n 3 "${record[@]}" ./job
    traces=(out/*.gwt)
    same ${#traces[@]} 6
    # Rank 1 is recording by the time that rank 0 starts to delete.
    launch mpich -n 2 sh -c '[ $PMI_RANK = 1 ] || sleep 1.5; exec "$@"' sh "${record[@]}" --force ./job
    same "$(basename -a out/*.gwt | cut -d. -f1 | xargs)" "rank0 rank1"
}

@test "a program that uses nothing to record is told so, and leaves no folder" {
    run -0 gpuwrap true
    has "$output" "nothing was recorded"
    same "$(ls)" ""
}
