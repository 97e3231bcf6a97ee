# GW_CUDA
# -------
# The library needs only the headers of CUDA and CUPTI; it opens libcupti at run time. Sets
#   HAVE_CUDA (conditional and macro), CUDA_CPPFLAGS
#   GW_CUPTI_DIR (macro)   where libcupti was at build time, as a last place to look
#   HAVE_NVCC, NVCC, CUDA_LDFLAGS, CUDA_ARCH_FLAGS   for the examples and the GPU tests
#   gw_cuda_why            why there is no CUDA, if there is none
AC_DEFUN([GW_CUDA], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR],
    [a CUDA toolkit, a conda environment, or pip's site-packages/nvidia @<:@search@:>@])],
    [], [with_cuda=check])
AC_ARG_VAR([NVCC], [CUDA's compiler, for the examples])
AC_ARG_VAR([CUDA_ARCH_FLAGS], [nvcc's choice of GPUs for the examples @<:@-arch=all-major@:>@])
: "${CUDA_ARCH_FLAGS=-arch=all-major}"

gw_cuda_why="no cuda.h and cupti.h; name their folder with --with-cuda"
AS_CASE([$with_cuda],
    [no], [gw_cuda_roots= gw_cuda_why="--without-cuda"],
    [yes|check], [
        gw_cuda_roots="$CUDA_HOME $CUDA_PATH $CUDA_ROOT $CONDA_PREFIX
            `command -v "${NVCC:-nvcc}" | sed 's,/bin/nvcc$,,'` /usr/local/cuda /opt/cuda /usr
            `python3 -c 'import nvidia; print(*nvidia.__path__)' 2>/dev/null`"],
    [gw_cuda_roots=$with_cuda])

AC_MSG_CHECKING([for CUDA and CUPTI])
gw_cuda=
for gw_root in $gw_cuda_roots; do
    _GW_CUDA_TRY([$gw_root])
    test -z "$gw_cuda" || break
done
AC_MSG_RESULT([${gw_cuda:-no}])

AS_IF([test -n "$gw_cuda"], [
    AC_DEFINE([HAVE_CUDA], [1], [Define if the library records CUDA and NCCL.])
    GW_FIND_LIBRARY([gw_cupti_dir], [libcupti.so*], [$gw_cuda_parts])
    AC_DEFINE_UNQUOTED([GW_CUPTI_DIR], ["$gw_cupti_dir"], [Where configure saw libcupti.])
    GW_FIND_LIBRARY([gw_cudart_dir], [libcudart_static.a], [$gw_cuda_parts])
    CUDA_LDFLAGS=${gw_cudart_dir:+-L$gw_cudart_dir}
    _GW_NVCC
], [
    CUDA_CPPFLAGS= NVCC=
    AS_CASE([$with_cuda], [no|check], [],
        [AC_MSG_ERROR([found no usable cuda.h and cupti.h in: $gw_cuda_roots])])
])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LDFLAGS])
AM_CONDITIONAL([HAVE_CUDA], [test -n "$gw_cuda"])
AM_CONDITIONAL([HAVE_NVCC], [test -n "$NVCC"])
])

# _GW_CUDA_TRY(ROOT): sets gw_cuda if the headers under ROOT compile. They lie in
#   a toolkit   ROOT, with CUPTI perhaps in extras/CUPTI
#   conda       ROOT/targets/ARCH-linux
#   pip         ROOT/cu13, or up to CUDA 12 a folder per package, such as ROOT/cuda_cupti
# One ROOT can have targets for several processors; those for Arm servers are called sbsa-linux. The
# toolkit's own include and lib64 are for the machine that it is installed on.
AC_DEFUN([_GW_CUDA_TRY], [
AC_REQUIRE([GW_CPU])
gw_targets=$1/targets/$gw_cpu-linux
test "$gw_cpu" != aarch64 || gw_targets="$1/targets/sbsa-linux $gw_targets"
gw_cuda_parts="$1 $gw_targets"
test "$gw_cpu" = "`uname -m`" || gw_cuda_parts="$gw_targets $1"
gw_cuda_parts=`echo $gw_cuda_parts $1/extras/CUPTI $1/cu[[0-9]]* $1/cuda_*`
CUDA_CPPFLAGS=
for gw_header in cupti.h cuda.h crt/host_defines.h; do
    GW_FIND([gw_dir], [$gw_header], [$gw_cuda_parts], [include])
    AS_CASE(["$CUDA_CPPFLAGS /usr/include "], [*" $gw_dir "*], [],
        [CUDA_CPPFLAGS="$CUDA_CPPFLAGS${gw_dir:+ -isystem $gw_dir}"])
    test -n "$gw_dir" || break
done
gw_save_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
AS_IF([test -n "$CUDA_CPPFLAGS$gw_dir"],
    [AC_COMPILE_IFELSE([AC_LANG_PROGRAM([@%:@include <cupti.h>], [return CUDA_VERSION;])],
        [gw_cuda=$1])])
CPPFLAGS=$gw_save_CPPFLAGS
])

# Keeps NVCC only if it works with this machine's C++ compiler, and builds for the processor of CC.
AC_DEFUN([_GW_NVCC], [
GW_FIND([gw_dir], [nvcc], [$gw_cuda_parts], [bin])
AC_PATH_PROG([NVCC], [nvcc], [], [${gw_dir:+$gw_dir$PATH_SEPARATOR}$PATH])
AS_IF([test -n "$NVCC"], [
    AC_MSG_CHECKING([whether nvcc works])
    echo '__global__ void kernel() {}' >conftest.cu
    AS_IF([AM_RUN_LOG([$NVCC $CUDA_CPPFLAGS -c -o conftest.o conftest.cu]) &&
           AM_RUN_LOG([$CC -r -nostdlib -o conftest2.o conftest.o])],
        [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); NVCC=])
    rm -f conftest.cu conftest.o conftest2.o
])
])
