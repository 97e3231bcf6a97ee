#!/usr/bin/env bats
# What configure, the compiler and the linker must do for Arm.
# shellcheck disable=SC2016  # make expands its own variables

load ../helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "no multiplication is fused with an addition, even in a dialect that allows it" {
    local flags
    read -ra flags < <(make -s -C "$ARM/objects" --eval 'flags: ; @echo $(AM_CFLAGS)' flags)
    echo 'double f(double a, double b, double c) { return a * b + c; }' >f.c
    [[ $(aarch64-linux-gnu-gcc -O2 -S -o - f.c) == *fmadd* ]]
    [[ $(aarch64-linux-gnu-gcc "${flags[@]}" -std=gnu11 -O2 -S -o - f.c) == *fmul*fadd* ]]
}

@test "the library's symbols, which it rewrites, share no page with code" {
    readelf -lW "$BUILD/libgpuwrap.so" >segments
    grep -q '^ *00 .*\.dynsym' segments
    [[ $(grep -m 1 LOAD segments) == *' R   0x10000' ]]
}

@test "configure takes each processor's own part of a toolkit that serves both" {
    local target
    for target in cuda/targets/{sbsa,x86_64}-linux; do
        mkdir -p "$target"/{include/crt,lib}
        touch "$target"/{include/{cuda.h,crt/host_defines.h},lib/libcupti.so.13}
        echo '#define CUDA_VERSION 13000' >"$target/include/cupti.h"
    done
    ln -s targets/x86_64-linux/include cuda/include
    ln -s targets/x86_64-linux/lib cuda/lib64
    "$SOURCE/configure" -q --with-cuda="$PWD/cuda" --host=aarch64-linux-gnu CC=cc
    grep "^CUDA_CPPFLAGS = *-isystem $PWD/cuda/targets/sbsa-linux/include$" Makefile
    grep "GW_CUPTI_DIR \"$PWD/cuda/targets/sbsa-linux/lib\"" config.h

    rm cuda/include cuda/lib64 # as conda lays it out
    env -u PKG_CONFIG_LIBDIR -u PKG_CONFIG_SYSROOT_DIR "$SOURCE/configure" -q --with-cuda="$PWD/cuda" CC=gcc
    grep "^CUDA_CPPFLAGS = *-isystem $PWD/cuda/targets/x86_64-linux/include$" Makefile
}
