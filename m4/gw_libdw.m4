# GW_LIBDW
# --------
# elfutils' libdw, for the stacks of C, C++ and Fortran. The wrapper opens it at run time: by its
# name, or else where it was found now. Sets LIBDW_CFLAGS, gw_libdw, HAVE_LIBDW (also a conditional) and
# GW_LIBDW_FOLDER.
AC_DEFUN([GW_LIBDW], [
GW_LIBRARY([LIBDW], [libdw], [libdw], [-ldw], [elfutils/libdwelf.h],
    [return !dwelf_elf_gnu_build_id(0, 0)])
gw_dir=/usr/lib
for gw_flag in $LIBDW_LIBS; do
    AS_CASE([$gw_flag], [-L*], [gw_dir=${gw_flag@%:@-L}; break])
done
AC_DEFINE_UNQUOTED([GW_LIBDW_FOLDER], ["$gw_dir"], [Where configure found libdw.])
AS_IF([test $gw_libdw = yes], [AC_DEFINE([HAVE_LIBDW], [1], [Define to use libdw.])])
AM_CONDITIONAL([HAVE_LIBDW], [test $gw_libdw = yes])
])
