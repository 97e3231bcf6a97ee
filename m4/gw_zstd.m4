# GW_ZSTD
# -------
# zstd compresses the traces, so nothing builds without it. Sets ZSTD_CFLAGS and ZSTD_LIBS.
# WRAPPER_ZSTD_LIBS is the system's archive if that fits into a shared library: the system's
# libzstd.so.1, once in the profiled program, would take the place of a newer one of the program's.
AC_DEFUN([GW_ZSTD], [
GW_LIBRARY([ZSTD], [zstd], [libzstd], [-lzstd], [zstd.h], [return !ZSTD_createCCtx()])
AS_IF([test $gw_zstd = no],
    [AC_MSG_ERROR([zstd is required: install libzstd-dev, or name it with --with-zstd=DIR])])
WRAPPER_ZSTD_LIBS=$ZSTD_LIBS
AS_IF([test "`echo $ZSTD_LIBS`" = -lzstd], [
    gw_saved_libs=$LIBS
    gw_archive="-l:libzstd.a -Wl,--exclude-libs,libzstd.a"
    LIBS="-fPIC -shared -Wl,-z,defs,-z,text $gw_archive"
    AC_LINK_IFELSE([AC_LANG_CALL([], [ZSTD_compressStream2])], [WRAPPER_ZSTD_LIBS=$gw_archive])
    LIBS=$gw_saved_libs])
AC_SUBST([WRAPPER_ZSTD_LIBS])
])
