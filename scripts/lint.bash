# The linters, for scripts/test. Each function runs in the source tree and fails on a finding.

project_files() {
    find .ci analysis base bench examples format gpu job launcher merge packaging scripts team tests \
        wrapper -type f \( "$@" \) | sort
}

# scripts_in INTERPRETER FIND'S TEST...: the files that have such a name or such a first line.
scripts_in() {
    local interpreter=$1 file
    shift
    project_files "$@"
    for file in $(project_files -perm -u+x ! \( "$@" \)); do
        if [[ $(head -c 80 "$file" | tr -d '\0' | head -n 1) == '#!'*"$interpreter"* ]]; then echo "$file"; fi
    done
}

lint_clang-format() {
    project_files -name '*.[ch]' -o -name '*.cu' -o -name '*.cpp' | xargs clang-format --dry-run --Werror
}

lint_shellcheck() {
    scripts_in sh -name '*.bash' -o -name '*.bats' -o -name '*.sh' |
        xargs -n 8 -P "$JOBS" shellcheck -x -f gcc
}

lint_flake8() {
    scripts_in python -name '*.py' | xargs -r flake8 --max-line-length 100
}

lint_mypy() {
    scripts_in python -name '*.py' | grep -v ^tests/ |
        xargs -r -n 1 mypy --strict --ignore-missing-imports --cache-dir "$BUILD/mypy"
}

# The HTML report's linters go into the build folder, in the versions of the lock file.
install_javascript_linters() {
    mkdir -p "$BUILD/javascript" && cp scripts/javascript/* "$BUILD/javascript" &&
        (cd "$BUILD/javascript" && npm ci --prefer-offline --ignore-scripts --no-audit --no-fund)
}

lint_javascript() {
    local tools=$BUILD/javascript/node_modules/.bin page=analysis/report/html/page
    "$tools/prettier" --check --print-width 100 --tab-width 4 "$page"/*.{js,css} &&
        "$tools/eslint" --config "$BUILD/javascript/eslint.config.mjs" "$page" &&
        "$tools/tsc" --allowJs --checkJs --noEmit --strict --target es2023 "$page"/*.js
}

# Prints the C files that include a header which this machine lacks, such as CUDA's.
files_lacking_headers() {
    local file flags
    read -ra flags <"$BUILD/compile-flags.txt"
    for file in $(project_files -name '*.c'); do
        (cd "$BUILD" && cc -M "${flags[@]}" "$SOURCE/$file" >/dev/null 2>&1) || echo "$file"
    done
}

# lint_clang-tidy FILE TO LEAVE OUT...
lint_clang-tidy() {
    local flags
    read -ra flags <"$BUILD/compile-flags.txt"
    project_files -name '*.c' | grep -vxF -f <(printf '%s\n' "$@") |
        (cd "$BUILD" && xargs -P "$JOBS" -I{} clang-tidy --quiet "$SOURCE/{}" -- "${flags[@]}") \
        >"$RESULTS/clang-tidy.details" 2>&1 && return
    grep error "$RESULTS/clang-tidy.details" | grep -v '^ ' | sort -u
    echo "The paths to these are in $RESULTS/clang-tidy.details"
    return 1
}

# Prints "FILE HEADER" for each of the product's includes of its own headers.
own_includes() {
    grep -roE --include='*.[ch]' --include='*.cpp' '^# *include "[^"]*/[^"]*' \
        analysis base format gpu job launcher merge team wrapper | sed 's/:#.*"/ /'
}

# Prints the circles of includes among modules, and among the parts of analysis/. A module is X.c
# with X.h and X_private.h. A part is a folder with all below it, or a module beside the folders.
circles_of_includes() {
    local modules
    modules=$(own_includes | sed -E 's/(_private)?\.[a-z]+( |$)/\2/g')
    {
        tsort <<<"$modules" >/dev/null
        grep '^analysis/.* analysis/' <<<"$modules" | tr ' ' '\n' | cut -d/ -f1,2 | tsort >/dev/null
    } 2>&1
}

# Prints the names that two headers each give to a type.
ambiguous_types() {
    project_files -name '*.h' | xargs sed -nE 's/^(\}|typedef [^(]*|typedef GW_VEC.*) (gw_\w+);$/\2/p' |
        sort | uniq -d | sed 's/$/ names two types/'
}

# Prints "FOLDER OTHER" for each folder that includes from another beside it, to two levels.
real_uses() {
    own_includes | awk '{
        depth = split($1, from, "/"); other_depth = split($2, to, "/")
        if (from[1] != to[1]) print from[1], to[1]
        else if (depth > 2 && other_depth > 2 && from[2] != to[2]) print from[1] "/" from[2], to[2]
    }' | sort -u
}

# The same from the tables of docs/architecture.md, whose third column lists them.
documented_uses() {
    awk -F '|' '$2 ~ /^ `[a-z\/]+\/` $/ {
        folder = substr($2, 3, length($2) - 5)
        for (i = split($4, words, "`") - 1; i > 0; i -= 2) print folder, words[i]
    }' docs/architecture.md | sort -u
}

# What docs/architecture.md says of the folders is so.
lint_includes() {
    local folder found
    found=$(
        comm -23 <(real_uses) <(documented_uses) | sed 's/ / uses /; s/$/, unlike in docs\/architecture.md/'
        comm -13 <(real_uses) <(documented_uses) | sed 's/ / does not use /; s/$/, unlike in docs\/architecture.md/'
        for folder in analysis/*/ wrapper/*/; do
            grep -qF "| \`$folder\` |" docs/architecture.md || echo "docs/architecture.md lacks $folder"
        done
        own_includes | grep -E '^analysis/.* merge/|^merge/.* analysis/' |
            grep -vE '^(analysis/(source.c|report/|follow/)|merge/main.c)'
        grep -rnE '^# *include "[^"]*/' examples | grep -v '"examples/'
        grep -rnE '^# *include .(hdf5|format/run_)' base gpu job launcher wrapper
        grep -rnE '^# *include .(cupti|format/gwt)' analysis
        circles_of_includes
        ambiguous_types
    )
    echo "$found"
    [[ -z $found ]]
}
