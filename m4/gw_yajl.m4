# GW_YAJL
# -------
# The JSON parser for PyTorch profiler traces; without it the merge refuses them. Sets YAJL_CFLAGS,
# YAJL_LIBS, gw_yajl and HAVE_YAJL (conditional and macro).
AC_DEFUN([GW_YAJL], [
GW_LIBRARY([YAJL], [yajl], [yajl], [-lyajl], [yajl/yajl_parse.h], [return yajl_complete_parse(0)])
AS_IF([test $gw_yajl = yes], [AC_DEFINE([HAVE_YAJL], [1], [Define to import JSON traces.])])
AM_CONDITIONAL([HAVE_YAJL], [test $gw_yajl = yes])
])
