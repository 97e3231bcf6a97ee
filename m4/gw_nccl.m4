# GW_NCCL
# -------
# NCCL is needed for the examples and the GPU tests only: the library declares the profiler
# interface itself. Sets HAVE_NCCL (conditional), NCCL_CPPFLAGS and NCCL_LIBS. The latter suits both
# cc and nvcc, and names the versioned file because pip's package has no libnccl.so.
AC_DEFUN([GW_NCCL], [
AC_REQUIRE([GW_CUDA])
AC_ARG_WITH([nccl], [AS_HELP_STRING([--with-nccl=DIR], [NCCL, for the examples @<:@search@:>@])],
    [], [with_nccl=check])
AS_CASE([$with_nccl],
    [no], [gw_roots=],
    [yes|check], [gw_roots=${gw_cuda:+"$NCCL_HOME $gw_cuda_parts $gw_cuda/nccl $gw_cuda/../nccl
        $CONDA_PREFIX /usr/local /usr"}],
    [gw_roots=$with_nccl])

AC_MSG_CHECKING([for NCCL])
gw_nccl=
for gw_root in $gw_roots; do
    GW_FIND([gw_dir], [libnccl.so.2], [$gw_root], [lib64 lib lib/*-linux-gnu])
    AS_IF([test -n "$gw_dir" && test -f "$gw_root/include/nccl.h"], [gw_nccl=$gw_root; break])
done
AC_MSG_RESULT([${gw_nccl:-no}])

AS_IF([test -n "$gw_nccl"], [
    test "$gw_nccl" = /usr || NCCL_CPPFLAGS="-isystem $gw_nccl/include"
    NCCL_LIBS="-L$gw_dir -Xlinker -rpath -Xlinker $gw_dir -l:libnccl.so.2"
], [AS_CASE([$with_nccl], [no|check], [],
        [AC_MSG_ERROR([found no nccl.h and libnccl.so.2 in: $gw_roots])])])
AC_SUBST([NCCL_CPPFLAGS])
AC_SUBST([NCCL_LIBS])
AM_CONDITIONAL([HAVE_NCCL], [test -n "$gw_nccl"])
])
