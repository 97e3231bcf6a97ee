# Turns a command's --help, as base/options.c prints it, into a man page. Needs -v version=N.

BEGIN {
    commands = split("gpuwrap gpuwrap-merge gpuwrap-report", command, " ")
    summary["gpuwrap"] = "record the CUDA, NCCL and MPI work of a program"
    summary["gpuwrap-merge"] = "merge the traces of a job into one HDF5 file"
    summary["gpuwrap-report"] = "say which rank makes the others wait, and why"
}

# Keeps dashes and quotes as they are typed, so that examples can be copied.
function escaped(text,    i, c, out) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c == "`" ? "\\(ga" : c)
    }
    return (out ~ /^\./ ? "\\&" : "") out
}

function trimmed(text) {
    sub(/^ +/, "", text)
    return text
}

function print_option(line,    gap, names, value) {
    gap = index(line, "  ")
    names = gap ? substr(line, 1, gap - 1) : line
    if (match(names, / [^- ][^ ]*$/)) {
        value = " \\fI" escaped(substr(names, RSTART + 1)) "\\fR"
        names = substr(names, 1, RSTART - 1)
    }
    print ".TP\n\\fB" escaped(names) "\\fR" value
    if (gap)
        print escaped(trimmed(substr(line, gap)))
}

NR == 1 {
    name = $2
    print ".TH " escaped(toupper(name)) " 1 \"\" \"gpuwrap " version "\"\n.nh\n.ad l"
    print ".SH NAME\n" escaped(name " - " summary[name])
    print ".SH SYNOPSIS\n.B " escaped(name) "\n" escaped(substr($0, length($1 name) + 3))
    print ".SH DESCRIPTION"
    part = "about"
    next
}

/^$/ {
    after_gap = 1
    next
}

after_gap && part != "footer" && /^[^ ].*:$/ {
    if (part == "about")
        print ".SH OPTIONS"
    if ($0 != "Options:")
        print ".SS " escaped(substr($0, 1, length($0) - 1))
    part = "options"
    after_gap = 0
    next
}

after_gap {
    print part == "options" ? ".SH NOTES" : ".PP"
    if (part == "options")
        part = "footer"
    after_gap = 0
}

part == "options" {
    if (/^(  -|      --)/)
        print_option(trimmed($0))
    else
        print escaped(trimmed($0))
    next
}

/^ / {
    print ".IP\n.nf\n" escaped(trimmed($0)) "\n.fi\n.PP"
    next
}

{ print escaped($0) }

END {
    print ".SH SEE ALSO"
    for (i = 1; i <= commands; i++)
        if (command[i] != name)
            print ".BR " escaped(command[i]) " (1),"
    print "and the manual, which is installed in\n.IR share/doc/gpuwrap ."
}
