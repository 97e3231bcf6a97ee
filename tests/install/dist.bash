# The part "dist" of scripts/test. Its two builds each do double duty: one checks the release
# archive, the other a clone, and between them they leave out every optional library.

archive_is_whole() {
    ! git ls-files | grep -vxF -e .gitignore -f <(tar -tf "$1" | cut -d/ -f2-) |
        sed 's/$/ is not in the archive/' | grep .
}

# Root becomes nobody, where the machine lets it. Sets $DROP_ROOT to the command for that.
choose_user() {
    local drop=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    ((EUID == 0)) || return 0
    if chown 65534:65534 "$USER_HOME" && "${drop[@]}" test -w "$USER_HOME"; then
        DROP_ROOT=("${drop[@]}")
    else
        skip "installing without root" "no other user can work in $USER_HOME, so root installs"
    fi
}

# as_user STEP: runs a function of user-steps in $USER_HOME.
as_user() {
    ((${#DROP_ROOT[@]} == 0)) || chown -R 65534:65534 "$USER_HOME"
    (cd "$USER_HOME" && "${DROP_ROOT[@]}" env -u BUILD HOME="$USER_HOME" TMPDIR="$USER_HOME" \
        JOBS="$JOBS" bash ./user-steps "$1")
}

make_archive() {
    rm -f "$BUILD"/gpuwrap-*.tar.gz
    make_in "$BUILD" dist && cp "$BUILD"/gpuwrap-*.tar.gz "$USER_HOME/archive.tar.gz"
}

# Commits the archive's sources, which are the working tree's, so that changes not yet committed are
# tested too.
make_repository() (
    mkdir "$USER_HOME/origin" && cd "$USER_HOME/origin" &&
        tar -xf ../archive.tar.gz --strip-components=1 &&
        rm -r aclocal.m4 build-aux config.h.in configure Makefile.in &&
        git init -q && git add -f . &&
        git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Sources
)

# check_job NAME STEP: it judges real timings, so it waits for what runs in the background.
check_job() {
    wait
    if mpiexec_of mpich >/dev/null || mpiexec_of openmpi >/dev/null; then
        check "$1" as_user "$2"
    else
        skip "$1" "no MPI is installed"
    fi
}

check_installations() {
    local cloned=false
    check "make dist" make_archive || return
    if git rev-parse 2>/dev/null; then
        check "the archive holds every file" archive_is_whole "$USER_HOME/archive.tar.gz"
    else
        skip "the archive holds every file" "not a git checkout"
    fi
    check "distcheck and install without Autotools, CUDA and the optional libraries" \
        as_user install_archive || return
    check "a repository to clone" make_repository &&
        check "install from a clone without HDF5" as_user install_clone && cloned=true
    check_job "the archive's tree works when moved" use_archive
    ! $cloned || check_job "the clone's tree works when moved" use_clone
}

part_dist() {
    local USER_HOME DROP_ROOT=()
    USER_HOME=$(mktemp -d -t gpuwrap-install.XXXXXX) || return
    cp "$SOURCE/tests/install/user-steps" "$SOURCE/scripts/machine.bash" "$USER_HOME"
    choose_user
    check_installations
    chmod -R u+w "$USER_HOME"
    rm -rf "$USER_HOME"
}
