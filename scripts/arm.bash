# The arm part of scripts/test: cross-builds for aarch64, and runs tests under qemu-user.
# All of it lies in build/arm:
#   apt, sysroot   Debian's arm64 packages, and their files. None is installed: most would replace
#                  this machine's own.
#   objects        the build
#   run            a copy of it whose programs start under qemu; the tests take it for $BUILD
#   bin            compilers for the tests that build programs, first on their path

# What runs unless prefixes choose otherwise: the cmocka programs, and these bats files.
ARM_TESTS='/test_[^./]*$|^tests/(arm/|cuda/|format/|mpi/(no_mpi|recording))'

# The libraries among the packages; clang's is for the fuzzers.
arm_packages() {
    awk '!/^#/ && $2 ~ /-dev$/ && $2 !~ /clang/ { print $2 }' "$SOURCE/scripts/packages.txt"
}

# Takes the machine's sources, but none of its state, and needs no root.
arm_apt_get() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$ARM/apt" \
        -o Dir::State::status="$ARM/apt/status" -o Dir::Cache="$ARM/apt" "$@"
}

# Does nothing until the list of packages changes.
make_sysroot() {
    local root=$ARM/sysroot packages archive link
    arm_packages | cmp -s - "$root/packages.txt" && return
    mapfile -t packages < <(arm_packages)
    rm -rf "$root" "$ARM/apt" "$ARM/objects"
    mkdir -p "$ARM"/apt/{lists,archives}/partial "$root/usr/lib"
    touch "$ARM/apt/status"
    ln -s usr/lib "$root/lib"
    arm_apt_get update && arm_apt_get install -y -d --no-install-recommends "${packages[@]}" || return
    for archive in "$ARM"/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$archive" |
            tar -x -C "$root" --keep-directory-symlink --no-same-owner || return
    done
    find "$root" -lname '/*' | while read -r link; do
        ln -sfn "$root$(readlink "$link")" "$link"
    done
    # qemu looks here first for each file that a program opens, but only libraries are to differ.
    rm -rf "$ARM/apt" "${root:?}"/{etc,var,bin,sbin,usr/bin,usr/sbin}
    find "$root" -type f -name '*.so*' -exec "$SOURCE/tests/arm/wrap" {} + &&
        arm_packages >"$root/packages.txt"
}

make_arm_tools() {
    local name
    mkdir -p "$ARM/bin"
    for name in cc mpicc.mpich mpicc.openmpi; do ln -sf "$SOURCE/tests/arm/cc" "$ARM/bin/$name"; done
    # The ranks' launchers are this machine's. The tests look for each MPI's compiler beside its own.
    for name in mpiexec.mpich mpiexec.openmpi; do
        printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v "$name")" >"$ARM/bin/$name"
        chmod +x "$ARM/bin/$name"
    done
    gcc -O -D_GNU_SOURCE -static -o "$ARM/bin/emulate" "$SOURCE/tests/arm/emulate.c"
}

copy_for_qemu() {
    rm -rf "$ARM/run"
    cp -a "$ARM/objects" "$ARM/run" &&
        find "$ARM/run" -type f -perm -u+x -exec "$SOURCE/tests/arm/wrap" {} +
}

# Grace machines usually have pages of 64 KiB. Not every qemu can pretend so.
choose_page_size() {
    export QEMU_PAGESIZE=${QEMU_PAGESIZE:-65536}
    qemu-aarch64 -E LD_SHOW_AUXV=1 "$ARM/sysroot/lib/aarch64-linux-gnu/libc.so.6" 2>&1 |
        grep "^AT_PAGESZ: *$QEMU_PAGESIZE$" >/dev/null && return
    skip "arm pages of $QEMU_PAGESIZE bytes" "this qemu has only the machine's own"
    unset QEMU_PAGESIZE
}

# list_arm_tests [PREFIX]...
list_arm_tests() {
    local pattern=$ARM_TESTS IFS='|'
    (($# == 0)) || pattern="^($*)"
    { list_test_files && printf '%s\n' tests/arm/*.bats; } | grep -E "$pattern"
}

# test_arm [PREFIX]...: in a subshell, for the sake of its environment.
test_arm() (
    local files
    export ARM=$BUILD/arm NATIVE_BUILD=$BUILD
    install_packages arm
    build_tests "" "$BUILD" && check "arm sysroot" make_sysroot && check "arm tools" make_arm_tools ||
        return
    export QEMU_LD_PREFIX=$ARM/sysroot PKG_CONFIG_SYSROOT_DIR=$ARM/sysroot
    export PKG_CONFIG_LIBDIR=$ARM/sysroot/usr/lib/aarch64-linux-gnu/pkgconfig
    PKG_CONFIG_LIBDIR+=:$ARM/sysroot/usr/share/pkgconfig
    # With an -I for this folder, its libc's headers would be mixed with the compiler's own.
    export PKG_CONFIG_SYSTEM_INCLUDE_PATH=$ARM/sysroot/usr/include
    check "arm configure" configure_in "$ARM/objects" --host=aarch64-linux-gnu \
        CC="aarch64-linux-gnu-gcc --sysroot=$ARM/sysroot" CFLAGS='-O2 -g1' \
        CXX="aarch64-linux-gnu-g++ --sysroot=$ARM/sysroot" CXXFLAGS='-O2 -g1' \
        MPICC_MPICH="$ARM/bin/mpicc.mpich" MPICC_OPENMPI="$ARM/bin/mpicc.openmpi" || return
    cat "$ARM/objects/config.summary"
    build_tests "arm " "$ARM/objects" && check "arm programs start under qemu" copy_for_qemu || return
    choose_page_size
    BUILD=$ARM/run PATH=$ARM/bin:$PATH
    mapfile -t files < <(list_arm_tests "$@")
    ((${#files[@]} > 0)) || check "arm a test matches $*" false
    run_test_files "arm " "${files[@]}"
)
