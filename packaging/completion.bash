# Bash completion for gpuwrap, gpuwrap-merge and gpuwrap-report. All that it knows of their options
# it reads from --help.

# Prints a line for each name of an option: the name, what its value is called, and its choices.
# Those are the "a|b" of the value's name, or the list "a, b or c" with which the help ends.
_gpuwrap_options() {
    "$1" --help 2>/dev/null | awk '
        function finish(    i) {
            gsub(/ *(\([^)]*\)|\[[A-Z_]*\])/, "", help)
            help = match(help, /([a-z-]+, )+[a-z-]+(, | or | and )[a-z-]+$/) ? substr(help, RSTART) : ""
            gsub(/,| or| and/, "", help)
            if (value ~ /\|/) {
                help = value
                gsub(/\|/, " ", help)
            }
            for (i = 1; i <= count; i++)
                print name[i], value, value ? help : ""
            count = 0
        }
        /^(  -|      --)/ {
            finish()
            sub(/^ +/, "")
            gap = index($0 "  ", "  ")
            help = substr($0, gap)
            count = split(substr($0, 1, gap - 1), name, /,? /)
            value = name[count] ~ /^-/ ? "" : name[count--]
            next
        }
        /^ / { help = help " " $0; gsub(/ +/, " ", help) }
        /^$/ { finish() }
        END { finish() }'
}

_gpuwrap_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# _gpuwrap_value TYPED VALUE'S-NAME [CHOICE]...
_gpuwrap_value() {
    local typed=$1 kind=$2 last=${1##*,}
    shift 2
    if (($# > 0)) && [[ $kind != CONDITION ]]; then
        _gpuwrap_offer -P "${typed%"$last"}" -W "$*" -- "$last"
    elif [[ $kind == DIR || $kind == FILE || $kind == RUN ]]; then
        compopt -o default 2>/dev/null
    fi
}

# The program that gpuwrap is to run is word $1. Its arguments are its own to complete.
_gpuwrap_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        _gpuwrap_offer -c -- "${COMP_WORDS[COMP_CWORD]}"
    else
        compopt -o default 2>/dev/null
    fi
}

_gpuwrap() {
    local typed=${COMP_WORDS[COMP_CWORD]} name value word awaited='' at
    local -A takes=()
    COMPREPLY=()
    while read -r name value; do takes[$name]=$value; done < <(_gpuwrap_options "${1/#\~/$HOME}")

    for ((at = 1; at <= COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        # Bash splits words at = and :, as in --devices=0:1.
        if [[ $word == [=:] ]]; then
            awaited=${takes[${COMP_WORDS[at - 1]}]:-REST}
        elif [[ $1 == *gpuwrap && -z $awaited && $word != -* ]]; then
            _gpuwrap_program "$at"
            return 0
        elif ((at < COMP_CWORD)); then
            if [[ -n $awaited ]]; then awaited=''; else awaited=${takes[$word]:-}; fi
        fi
    done

    if [[ -n $awaited ]]; then
        # shellcheck disable=SC2086  # a name and its choices
        _gpuwrap_value "${typed#[=:]}" $awaited
    elif [[ $typed == -* ]]; then
        _gpuwrap_offer -W "${!takes[*]}" -X '-?' -- "$typed"
    else
        compopt -o default 2>/dev/null
    fi
    return 0
}

complete -F _gpuwrap gpuwrap gpuwrap-merge gpuwrap-report
