#!/usr/bin/env bats
# The manual's commands are run as they stand, and what cannot be run is checked. See manual.py.

load ../helpers

setup() {
    need_built gpuwrap-merge gpuwrap-report
    need_unsanitized "the manual is the same in every build"
    need_python
    cd "$BATS_TEST_TMPDIR" || return
}

manual() {
    "$PYTHON" "$SOURCE/tests/install/manual.py" "${PAGES:-$SOURCE}" "$BUILD" "$@"
}

# What pages take for granted: the commands and an MPI on PATH, the checkout's build/ and examples/,
# a program ./app, PyTorch profiler traces in traces/, and their run.h5.
furnish() {
    mkdir bin
    ln -s "$(mpiexec_of openmpi)" bin/mpiexec
    printf '#!/bin/sh\nexec %q --steps 6 --work 5 --fault sleep\n' \
        "$BUILD/examples/mpi-job.openmpi" >app
    chmod +x app
    ln -s "$(command -v "$PYTHON")" bin/python3
    ln -s "$BUILD" build
    ln -s "$SOURCE/examples" examples
    cp -r --no-preserve=mode "$SOURCE/tests/data/planted/slow-kernel" traces
    [[ -e ../run.h5 ]] || "$BUILD/gpuwrap-merge" -q -o ../run.h5 traces
    cp ../run.h5 .
}

# follow PAGE: runs its commands, in order, in a folder of its own.
follow() (
    local script
    script=$(manual script "$1")
    [[ -n $script ]] || return 0
    mkdir "${1##*/}" && cd "${1##*/}" && furnish
    env "${ONE_MACHINE_MPI[@]}" PATH="$BUILD:$PWD/bin:$PATH" TMPDIR="$PWD" \
        timeout -k 5 120 bash -euxo pipefail -c "$script" 3>&-
)

need_example() {
    need_mpi openmpi
    need_built examples/mpi-job.openmpi
}

@test "the tutorial finds the late rank and its function, and the fix gains" {
    need_example
    need_program lmp
    run -0 follow docs/tutorial.md
    [[ $output == *"gpuwrap: Rank 0 "*" holds the job back"*PairLJCut::compute*"quicker than before"* ]]
}

@test "the commands of every other page run" {
    need_example
    need_python h5py pandas
    local page
    for page in "$SOURCE"/*.md "$SOURCE"/docs/*.md; do
        [[ $page == */tutorial.md ]] || follow "${page#"$SOURCE"/}"
    done
}

@test "commands that cannot be run here are valid shell" {
    manual syntax
}

@test "no command line has an unknown option" {
    manual options
}

@test "every option is in the manual" {
    manual coverage
}

@test "every link leads to a file and a heading" {
    manual links
}

@test "the manual stays short" {
    (($(cat "$SOURCE"/{README,CHANGELOG}.md "$SOURCE"/docs/*.md | wc -w) <= 28500))
}

@test "planted mistakes are found" {
    cat >README.md <<'END'
# A title
[good](#a-title), [bad](#no-title), [worse](absent.md), `gpuwrap-merge a --outptu b`
```sh cluster
srun --label gpuwrap -o out \
    --devises auto ./app --own-option
gpuwrap-report run | head --lines 3
if
```
END
    PAGES=. run -1 manual links
    [[ ${#lines[@]} == 2 && $output == *no-title*absent.md* ]]
    PAGES=. run -1 manual options
    [[ ${#lines[@]} == 2 && $output == *--devises*--outptu* ]]
    PAGES=. run -1 manual coverage
    [[ $output == *"gpuwrap --keep-last"* ]]
    PAGES=. run -1 manual syntax
}
