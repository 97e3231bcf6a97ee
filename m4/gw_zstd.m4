# GW_ZSTD
# -------
# zstd compresses the traces, so nothing builds without it. Sets ZSTD_CFLAGS and ZSTD_LIBS.
AC_DEFUN([GW_ZSTD], [
GW_LIBRARY([ZSTD], [zstd], [libzstd], [-lzstd], [zstd.h], [return !ZSTD_createCCtx()])
AS_IF([test $gw_zstd = no],
    [AC_MSG_ERROR([zstd is required: install libzstd-dev, or name it with --with-zstd=DIR])])
])
