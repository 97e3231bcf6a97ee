# GW_ZLIB
# -------
# zlib, which the merge needs, ISA-L, which compresses faster, and libdeflate, which decompresses
# faster. Sets ZLIB_, ISAL_ and DEFLATE_CFLAGS and _LIBS, gw_zlib, gw_isal, gw_libdeflate, HAVE_ISAL
# and HAVE_LIBDEFLATE.
AC_DEFUN([GW_ZLIB], [
GW_LIBRARY([ZLIB], [zlib], [zlib], [-lz], [zlib.h], [return !zlibVersion()])
GW_LIBRARY([ISAL], [isal], [libisal], [-lisal], [isa-l/igzip_lib.h],
    [return isal_deflate_stateless(0)])
AS_IF([test $gw_isal = yes], [AC_DEFINE([HAVE_ISAL], [1], [Define to use ISA-L.])])
GW_LIBRARY([DEFLATE], [libdeflate], [libdeflate], [-ldeflate], [libdeflate.h],
    [return !libdeflate_alloc_decompressor()])
AS_IF([test $gw_libdeflate = yes], [AC_DEFINE([HAVE_LIBDEFLATE], [1], [Define to use libdeflate.])])
])
