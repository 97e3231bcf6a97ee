# GW_ZLIB
# -------
# zlib, which the merge needs, and libdeflate and ISA-L, which make it faster. Sets ZLIB_, DEFLATE_
# and ISAL_CFLAGS and _LIBS, gw_zlib, gw_libdeflate, gw_isal, HAVE_LIBDEFLATE and HAVE_ISAL.
AC_DEFUN([GW_ZLIB], [
GW_LIBRARY([ZLIB], [zlib], [zlib], [-lz], [zlib.h], [return !zlibVersion()])
GW_LIBRARY([DEFLATE], [libdeflate], [libdeflate], [-ldeflate], [libdeflate.h],
    [return !libdeflate_alloc_compressor(1)])
AS_IF([test $gw_libdeflate = yes], [AC_DEFINE([HAVE_LIBDEFLATE], [1], [Define to use libdeflate.])])
GW_LIBRARY([ISAL], [isal], [libisal], [-lisal], [isa-l/igzip_lib.h],
    [return isal_read_gzip_header(0, 0)])
AS_IF([test $gw_isal = yes], [AC_DEFINE([HAVE_ISAL], [1], [Define to use ISA-L.])])
])
