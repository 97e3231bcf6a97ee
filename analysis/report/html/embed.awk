# Joins the page's files into one document, as an array of C strings. The scripts become a single
# module, so their imports are dropped and their top-level names must differ.

function emit(line,    quoted, i, character) {
    quoted = ""
    for (i = 1; i <= length(line); i++) {
        character = substr(line, i, 1)
        quoted = quoted (index("\\\"?", character) ? "\\" : "") character
    }
    print "    \"" quoted "\\n\","
}

BEGIN {
    print "#include \"analysis/report/html/html.h\""
    print "const char *const gw_html_page[] = {"
}

FILENAME ~ /\.css$/ && !in_style++ { emit("<style>") }
FILENAME ~ /\.js$/ && !in_script++ { emit("</style><script type=\"module\">") }
/^import / { importing = 1 }
importing { importing = !/;$/; next }
{ sub(/^export /, ""); emit($0) }

END {
    emit("</script>")
    print "    NULL};"
}
