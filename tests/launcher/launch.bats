#!/usr/bin/env bats
# The launcher as a user meets it: its command line, what passes through, and the environment.
# shellcheck disable=SC2016,SC2154  # inner shells expand their own variables; run sets stderr

load ../helpers
load common

setup() {
    start_afresh
}

# copy_to PROGRAM_FOLDER LIBRARY_FOLDER: sets $COPY to the command that runs the copy.
copy_to() {
    mkdir -p "$1" "$2"
    cp "$BUILD/gpuwrap" "$1"
    cp "$BUILD/libgpuwrap.so" "$2"
    COPY=("${SANITIZED[@]}" "$1/gpuwrap")
}

need_cuda_support() {
    grep -q 'define HAVE_CUDA' "$BUILD/config.h" || skip "built without CUDA"
}

@test "arguments, stdin, stdout, stderr and the status pass through" {
    run -7 --separate-stderr gpuwrap sh -c 'cat; printf "[%s]" "$@"; echo mine >&2; exit 7' \
        sh -o '' 'a b' <<<input
    same "$output" $'input\n[-o][][a b]'
    same "$(grep -v '^gpuwrap: ' <<<"$stderr")" mine
}

@test "the program has the launcher's pid and descriptors, and dies of its own signal" {
    "${GPUWRAP[@]}" sh -c 'echo $$' >pid &
    wait $!
    same "$(<pid)" $!
    same "$(gpuwrap ls /proc/self/fd)" "$(env ls /proc/self/fd)"
    need_python
    run -0 "$PYTHON" -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        "${GPUWRAP[@]}" sh -c 'kill -TERM $$'
    same "${lines[-1]}" -15
}

@test "a program that is missing gives 127, and one that cannot run 126" {
    touch data
    printf 'echo ran\n' >no-shebang
    chmod +x no-shebang
    run -127 gpuwrap no-such-program
    has "$output" "gpuwrap: cannot run no-such-program"
    run -127 gpuwrap no-shebang
    has "$output" "did you mean ./no-shebang?"
    run -126 gpuwrap ./data
    run -126 gpuwrap "$PWD"
    same "$(echo *)" "data no-shebang"
    same "$(gpuwrap ./no-shebang)" ran
}

@test "a mistake in our command line gives 125, and the program does not start" {
    refused "no program to run" gpuwrap
    refused "did you mean --hang-timeout?" gpuwrap --hang-timout 5s echo ran
    refused "--keep-last (GPUWRAP_KEEP_LAST): 'long' is not a duration" gpuwrap --keep-last long echo ran
    refused "--output was given an empty value" gpuwrap -o '' echo ran
    GPUWRAP_RANKS=x refused "GPUWRAP_RANKS" gpuwrap echo ran
    same "$(ls)" ""
}

@test "options become variables, and override them" {
    GPUWRAP_RANKS=x GPUWRAP_DELAY=3s run -0 --separate-stderr gpuwrap --ranks 0-3 --no-merge \
        --max-size=1G printenv GPUWRAP_{RANKS,DELAY,NO_MERGE,MAX_SIZE}
    same "${lines[*]}" "0-3 3s 1 1G"
}

@test "--help fits a terminal, and the manual has each of its options and variables" {
    run -0 gpuwrap --version
    [[ $output =~ ^gpuwrap\ [0-9]+\.[0-9]+ ]]
    run -0 gpuwrap --help
    (($(wc -L <<<"$output") <= 80))
    local name names
    names=$(grep -oE -- '--[a-z-]+|GPUWRAP_[A-Z_]+' <<<"$output")
    has "$names" GPUWRAP_HANG_TIMEOUT
    for name in $names; do has "$(cat "$SOURCE"/docs/{recording,from-nvprof,metrics}.md)" "$name"; done
}

@test "LD_PRELOAD is added to, once" {
    local library=$BUILD/libgpuwrap.so before="${ASAN_RUNTIME:+$ASAN_RUNTIME }libm.so.6"
    run -0 --separate-stderr "${SANITIZED[@]}" LD_PRELOAD="$before" "$BUILD/gpuwrap" "$BUILD/gpuwrap" \
        printenv LD_PRELOAD
    same "$output" "$before:$(realpath "$library")"
}

@test "CUDA, NVTX and NCCL are pointed at the library, and no other tool is displaced in silence" {
    need_cuda_support
    run -0 --separate-stderr gpuwrap printenv {CUDA,NVTX}_INJECTION64_PATH NCCL_PROFILER_PLUGIN
    same "$(uniq <<<"$output")" "$(realpath "$BUILD/libgpuwrap.so")"

    same "$(NCCL_PROFILER_PLUGIN=inspector gpuwrap "$BUILD/gpuwrap" printenv GPUWRAP_NCCL_PLUGIN)" inspector
    printf 'NCCL_DEBUG=WARN\nNCCL_PROFILER_PLUGIN=/opt/site.so\n' >.nccl.conf
    same "$(HOME=$PWD gpuwrap printenv GPUWRAP_NCCL_PLUGIN)" /opt/site.so

    CUDA_INJECTION64_PATH=/opt/other.so run -0 gpuwrap true
    has "$output" "CUDA_INJECTION64_PATH named /opt/other.so, which will not be loaded"
    same "$(CUDA_INJECTION64_PATH=/opt/other.so gpuwrap --trace mpi printenv CUDA_INJECTION64_PATH)" \
        /opt/other.so
}

@test "an installed tree can be moved, and reached through a link" {
    local name bindir libdir
    for name in prefix exec_prefix bindir libdir; do
        eval "$(sed -n "s/^$name = \(.*\)/$name=\"\1\"/p" "$BUILD/Makefile")"
    done
    copy_to "moved$bindir" "moved$libdir/gpuwrap"
    ln -s "moved$bindir/gpuwrap" link
    has "$("${SANITIZED[@]}" ./link printenv LD_PRELOAD)" "$(realpath "moved$libdir")/gpuwrap/libgpuwrap.so"
    [[ ! -e $libdir/gpuwrap/libgpuwrap.so ]] || skip "an installed copy would be found"
    rm "moved$libdir/gpuwrap/libgpuwrap.so"
    refused "cannot find libgpuwrap.so" "${COPY[@]}" true
}

@test "the library loads from a path with a space, a colon or too many bytes for NCCL" {
    local folder preload
    for folder in "my tools" "a:b" "$(printf '%0200d/%0100d' 0 0)"; do
        copy_to "$folder" "$folder"
        has "$("${COPY[@]}" cat /proc/self/maps)" "$folder/libgpuwrap.so"
        preload=$("${COPY[@]}" printenv LD_PRELOAD)
        preload=${preload##*:}
        ((${#preload} < 255))
    done
}

@test "a container tool gets a hint, unless gpuwrap is inside too" {
    ln -s "$(type -P echo)" apptainer
    run -0 --separate-stderr gpuwrap ./apptainer exec image app
    same "$output" "exec image app"
    has "$stderr" "Put it inside"
    run -0 gpuwrap ./apptainer exec image /opt/bin/gpuwrap app
    [[ $output != *"Put it inside"* ]]
}

@test "a static program runs, with a warning" {
    cc -static -x c -o fixed - <<<'int main(void) { return 3; }' || skip "cannot link statically"
    run -3 gpuwrap ./fixed
    has "$output" "./fixed is statically linked"
    run -0 gpuwrap true
    [[ $output != *statically* ]]
}

@test "a setuid program draws a warning" {
    cp "$(type -P true)" theirs
    chown 65534 theirs || skip "cannot give a file to another user"
    chmod u+s theirs
    has "$(gpuwrap --check ./theirs)" "./theirs is setuid"
}

@test "a program built with AddressSanitizer still starts" {
    need_unsanitized "the runtime is preloaded there"
    cc -fsanitize=address -x c -o checked - <<<'int main(void) { return 3; }' || skip "no ASan"
    ASAN_OPTIONS=detect_leaks=0 run -3 gpuwrap ./checked
}
