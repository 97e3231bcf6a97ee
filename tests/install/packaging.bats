#!/usr/bin/env bats
# What is installed beside the programs, used from a tree that is not where configure was told.

load ../helpers

COMMANDS=(gpuwrap gpuwrap-merge gpuwrap-report)

setup_file() {
    export TREE=$BATS_FILE_TMPDIR/moved
    local first=$BATS_FILE_TMPDIR/first
    # Every folder is named, in case configure was given one outside the prefix.
    env -u MAKEFLAGS make -s -C "$BUILD" install-man install-data-local prefix="$first" DESTDIR= \
        bindir="$first/bin" datadir="$first/share" mandir="$first/share/man" docdir="$first/doc"
    mv "$first" "$TREE"
    mkdir "$TREE/bin"
}

setup() {
    need_built gpuwrap-merge gpuwrap-report
    cd "$BATS_TEST_TMPDIR" || return
}

# completions COMMAND WORD...: what the last word can become, sorted, on one line.
completions() (
    PATH=$BUILD:$PATH
    # shellcheck source=packaging/completion.bash
    source "$TREE/share/bash-completion/completions/$1"
    # shellcheck disable=SC2317  # in place of the builtin, which works only at a prompt
    compopt() { COMPREPLY=(FILES); }
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _gpuwrap "$1"
    printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs
)

@test "each man page formats without a warning, and has every word of the help" {
    need_program groff
    local command text word
    for command in "${COMMANDS[@]}"; do
        groff -man -ww -rcR=1 -Tascii -P-cbou "$TREE/share/man/man1/$command.1" >page 2>warnings
        diff /dev/null warnings
        grep -F "$("$BUILD/gpuwrap" --version)" page
        text=$(grep -v "^GPUWRAP\|^gpuwrap [0-9]" page | tr -d ' \n')
        "$BUILD/$command" --help | sed 's/^Usage://; /^Options:$/d; s/:$//' | tr -s ' ' '\n' >words
        while read -r word; do [[ $text == *"$word"* ]]; done <words
    done
}

@test "every long option is completed" {
    local command
    for command in "${COMMANDS[@]}"; do
        [[ $(completions "$command" --) == "$("$BUILD/$command" --help |
            grep -oP '^(  -., | {6})\K--[\w-]+(, --[\w-]+)?' | tr -s ', ' '\n' | sort -u | xargs)" ]]
    done
}

@test "values are completed from their choices, or as files" {
    [[ $(completions gpuwrap-report --format '') == \
        "chrome csv folded html json perfetto prometheus text" ]]
    [[ $(completions gpuwrap-report --format = h) == html ]]
    [[ $(completions gpuwrap-report --section ranks,verd) == ranks,verdict ]]
    [[ $(completions gpuwrap --trace cuda,n) == "cuda,nccl cuda,nvtx" ]]
    [[ $(completions gpuwrap --profile-from-start o) == "off on" ]]
    [[ $(completions gpuwrap-merge -o '') == FILES ]]
    [[ $(completions gpuwrap-report --format json '') == FILES ]]
    [[ -z $(completions gpuwrap --delay '') ]]
}

@test "after gpuwrap's options come a program and its own arguments" {
    [[ $(completions gpuwrap -q --devices = 0 : 1 -o out gpuwrap-m) == gpuwrap-merge ]]
    [[ $(completions gpuwrap -o out ./app --) == FILES ]]
}

# loaded FOLDER VARIABLE: its first entry after `module load gpuwrap` from that folder.
loaded() (
    unset LOADEDMODULES _LMFILES_
    eval "$(MODULEPATH=$1 modulecmd bash load gpuwrap)"
    echo "${!2%%:*}"
)

@test "the module follows a moved tree, also through a link; a copy names the prefix" {
    need_program modulecmd
    [[ $(loaded "$TREE/share/modulefiles" PATH) == "$TREE/bin" ]]
    [[ $(MANPATH=/usr/share/man loaded "$TREE/share/modulefiles" MANPATH) == "$TREE/share/man" ]]
    mkdir -p {links,copies}/gpuwrap
    ln -s "$TREE"/share/modulefiles/gpuwrap/* links/gpuwrap
    [[ $(loaded "$PWD/links" PATH) == "$TREE/bin" ]]
    cp "$TREE"/share/modulefiles/gpuwrap/* copies/gpuwrap
    [[ $(loaded "$PWD/copies" PATH) == "$BATS_FILE_TMPDIR/first/bin" ]]
}
