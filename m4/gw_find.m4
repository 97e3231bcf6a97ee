# GW_FIND(VARIABLE, FILE PATTERN, ROOTS, SUBFOLDERS)
# --------------------------------------------------
# Sets VARIABLE to the first ROOT/SUBFOLDER that holds such a file, or to nothing.
AC_DEFUN([GW_FIND], [
$1=
for gw_find_root in $3; do
    for gw_find_dir in m4_map_args_w([$4], ["$gw_find_root"/], [], [ ]); do
        for gw_find_file in "$gw_find_dir"/$2; do
            test -n "$$1" || test ! -e "$gw_find_file" || $1=$gw_find_dir
        done
    done
done
])

# GW_CPU
# ------
# Sets gw_cpu to the processor that the compiler builds for, such as x86_64 or aarch64.
AC_DEFUN([GW_CPU], [
AC_REQUIRE([AC_PROG_CC])
gw_cpu=`$CC -dumpmachine 2>/dev/null | sed 's/-.*//'`
test -n "$gw_cpu" || gw_cpu=`uname -m`
])

# GW_FIND_LIBRARY(VARIABLE, FILE PATTERN, ROOTS)
# ----------------------------------------------
# GW_FIND in the usual folders of libraries. Debian keeps those of several processors side by side.
AC_DEFUN([GW_FIND_LIBRARY], [
AC_REQUIRE([GW_CPU])
GW_FIND([$1], [$2], [$3], [lib64 lib lib/$gw_cpu-linux-gnu])
])

# GW_LINKS(VARIABLE PREFIX, HEADER, EXPRESSION, IF SO, IF NOT)
# ------------------------------------------------------------
# Whether a program that uses EXPRESSION builds with PREFIX_CFLAGS and PREFIX_LIBS.
AC_DEFUN([GW_LINKS], [
gw_save_CPPFLAGS=$CPPFLAGS gw_save_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $$1_CFLAGS" LIBS="$$1_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <$2>]], [[$3;]])], [gw_links=yes], [gw_links=no])
CPPFLAGS=$gw_save_CPPFLAGS LIBS=$gw_save_LIBS
AS_IF([test $gw_links = yes], [$4], [$5])
])

# GW_LIBRARY(VARIABLE PREFIX, NAME, PKG-CONFIG MODULE, PLAIN LINK FLAGS, HEADER, EXPRESSION)
# ------------------------------------------------------------------------------------------
# Finds a library by --with-NAME=DIR, by PREFIX_CFLAGS and PREFIX_LIBS, by pkg-config, in the active
# conda environment or on the compiler's own paths. Sets those two variables, and gw_NAME to yes or
# no. A library that was asked for and is missing stops configure.
AC_DEFUN([GW_LIBRARY], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--with-$2=DIR], [where $2 is installed @<:@search@:>@])],
    [], [with_$2=check])
AC_ARG_VAR([$1_CFLAGS], [compiler flags for $2])
AC_ARG_VAR([$1_LIBS], [linker flags for $2])
AC_MSG_CHECKING([for $2])
AS_CASE([$with_$2],
    [no], [gw_places=],
    [yes|check], [gw_places="${$1_LIBS:+given} m4_map_args_w([$3], [pkg:], [], [ ]) $CONDA_PREFIX plain"],
    [gw_places=$with_$2])
gw_$2=no
for gw_place in $gw_places; do
    AS_CASE([$gw_place],
        [given], [],
        [plain], [$1_CFLAGS= $1_LIBS="$4"],
        [pkg:*], [
            $1_CFLAGS=`$PKG_CONFIG --cflags ${gw_place@%:@pkg:} 2>/dev/null` || continue
            $1_LIBS=`$PKG_CONFIG --libs ${gw_place@%:@pkg:}`],
        [GW_FIND_LIBRARY([gw_dir], [lib]m4_bpatsubst([$4], [^-l])[.*], [$gw_place])
         test -n "$gw_dir" || continue
         $1_CFLAGS="-I$gw_place/include" $1_LIBS="-L$gw_dir $4"])
    GW_LINKS([$1], [$5], [$6], [gw_$2=yes; break])
done
AS_IF([test $gw_$2 = yes], [_GW_TIDY_FLAGS([$1])], [$1_CFLAGS= $1_LIBS=])
AC_MSG_RESULT([${$1_LIBS:-no}])
AS_CASE([$gw_$2,$with_$2], [yes,*|no,no|no,check], [],
    [AC_MSG_ERROR([--with-$2 was given, but $2 does not link; see config.log])])
])

# A library's headers are not ours to warn about, and one outside the system's folders must be
# found again when the program runs. One under our own prefix moves with it, so BIN_RUN_PATH and
# WRAPPER_RUN_PATH also give the way to it from bin and from lib/gpuwrap.
AC_DEFUN([_GW_TIDY_FLAGS], [
AC_SUBST([BIN_RUN_PATH])AC_SUBST([WRAPPER_RUN_PATH])
$1_CFLAGS=`echo " $$1_CFLAGS " | sed 's, -I/usr/include , ,g; s, -I, -isystem ,g'`
for gw_flag in $$1_LIBS; do
    AS_CASE([$gw_flag], [-L/usr/lib*|-L/lib*], [continue],
        [-L*], [$1_LIBS="$$1_LIBS -Wl,-rpath,${gw_flag@%:@-L}"])
    AS_CASE([$gw_flag], [-L"$prefix"/*], [
        gw_below=${gw_flag@%:@-L"$prefix"/}
        BIN_RUN_PATH="$BIN_RUN_PATH -Wl,-rpath,'\$\$ORIGIN/../$gw_below'"
        WRAPPER_RUN_PATH="$WRAPPER_RUN_PATH -Wl,-rpath,'\$\$ORIGIN/../../$gw_below'"])
done
])
