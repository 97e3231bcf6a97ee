# Installing packages and building, for scripts/demo, scripts/test and scripts/test-gpu.
# The caller sets $SOURCE, and assume_yes=true for --yes.

# shellcheck source=scripts/machine.bash
source "$SOURCE/scripts/machine.bash"

assume_yes=false

say() {
    printf '== %s\n' "$*"
}

# missing_packages GROUP...: those of packages.txt that are not installed.
missing_packages() {
    local group package
    while read -r group package; do
        [[ " $* " == *" $group "* ]] || continue
        [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            echo "$package"
    done <"$SOURCE/scripts/packages.txt"
}

# user_agrees QUESTION: false where there is no terminal to ask at.
user_agrees() {
    local answer=
    [[ ! -t 0 ]] || read -r -p "$1 [y/N] " answer
    [[ $answer == [yY]* ]]
}

# may_install QUESTION
may_install() {
    ((EUID == 0)) || $assume_yes || user_agrees "$1"
}

# install_packages GROUP...: goes on whatever happens, since modules or conda may provide the same;
# configure and the tests say what is really missing.
install_packages() {
    local missing package apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if ! command -v apt-get >/dev/null; then
        say "Not Debian or Ubuntu: install the equivalents of scripts/packages.txt yourself."
        return
    fi
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    say "Missing packages: ${missing[*]}"
    if ! may_install "Install them with sudo apt-get?"; then
        say "Going on without them (--yes installs without asking)."
        return
    fi
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update </dev/null || true
    apt+=(install -y --no-install-recommends)
    "${apt[@]}" "${missing[@]}" </dev/null >/dev/null && return
    # One name that this release lacks stops apt-get from installing any.
    for package in "${missing[@]}"; do
        "${apt[@]}" "$package" </dev/null >/dev/null || say "Going on without $package."
    done
}

# Debian starts a package's services as it installs it, unless this policy answers 101, as it does
# in a container.
apt_starts_services() {
    "${POLICY_RC_D:-/usr/sbin/policy-rc.d}" munge start &>/dev/null
    (($? != 101))
}

# Neither root nor --yes is consent to new services. The tests do not need them: they run their own.
install_services() {
    [[ -n $(missing_packages services) ]] && command -v apt-get >/dev/null || return 0
    if ! apt_starts_services; then
        install_packages services
    elif user_agrees "Some tests need Slurm, munge and Prometheus, which start services. Install them?"; then
        assume_yes=true install_packages services
    else
        say "Going on without Slurm, munge and Prometheus, which would start services on this machine."
    fi
}

# install_mpi4py FOLDER: Debian's mpi4py is for Open MPI alone, so that for MPICH is conda-forge's.
install_mpi4py() {
    [[ ! -x $1/bin/python3 ]] && command -v micromamba >/dev/null || return 0
    say "Missing: mpi4py and its MPICH, from conda-forge, in $1"
    may_install "Install them with micromamba?" &&
        timeout 180 micromamba create -q -y -p "$1" --override-channels -c conda-forge mpich mpi4py \
            </dev/null >/dev/null && return
    rm -rf "$1"
    say "Going on without them."
}

# configure_in FOLDER [CONFIGURE'S ARGUMENT]...: also passes the words of $CONFIGURE_FLAGS.
configure_in() {
    local folder=$1 flags
    shift
    read -ra flags <<<"${CONFIGURE_FLAGS:-}"
    if [[ ! -x $SOURCE/configure || -e $SOURCE/.git && $SOURCE/configure.ac -nt $SOURCE/configure ]]; then
        (cd "$SOURCE" && autoreconf -i) || return
    fi
    mkdir -p "$folder"
    # A relative path keeps a space in the source tree's own path away from make.
    (cd "$folder" && "$(realpath --relative-to=. "$SOURCE")/configure" -q "${flags[@]}" "$@")
}

make_in() {
    make -s --no-print-directory -j"$JOBS" -C "$@"
}

# build_in FOLDER [TARGET]...: shows configure's summary, and make's output only if it fails.
build_in() {
    local folder=$1
    shift
    say "Building in $folder"
    configure_in "$folder" || return
    cat "$folder/config.summary"
    make_in "$folder" "$@" >"$folder/make.log" 2>&1 && return
    tail -n 40 "$folder/make.log" >&2
    return 1
}

# The comment at the top of the running script.
show_usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}
