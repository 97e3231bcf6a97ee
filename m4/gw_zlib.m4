# GW_ZLIB
# -------
# zlib, which the merge needs, and libdeflate, which makes it faster. Sets ZLIB_ and DEFLATE_CFLAGS
# and _LIBS, gw_zlib, gw_libdeflate and HAVE_LIBDEFLATE.
AC_DEFUN([GW_ZLIB], [
GW_LIBRARY([ZLIB], [zlib], [zlib], [-lz], [zlib.h], [return !zlibVersion()])
GW_LIBRARY([DEFLATE], [libdeflate], [libdeflate], [-ldeflate], [libdeflate.h],
    [return !libdeflate_alloc_compressor(1)])
AS_IF([test $gw_libdeflate = yes], [AC_DEFINE([HAVE_LIBDEFLATE], [1], [Define to use libdeflate.])])
])
