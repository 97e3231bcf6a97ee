# GW_IMPORT
# ---------
# The libraries that read other tools' files; without one, the merge refuses the files that need it.
# Sets SIMDJSON_, ARCHIVE_ and SQLITE_CFLAGS and _LIBS, gw_simdjson, gw_libarchive, gw_sqlite, and
# HAVE_SIMDJSON (conditional and macro), HAVE_LIBARCHIVE and HAVE_SQLITE.
AC_DEFUN([GW_IMPORT], [
AC_REQUIRE([AC_PROG_CXX])
AC_LANG_PUSH([C++])
GW_LIBRARY([SIMDJSON], [simdjson], [simdjson], [-lsimdjson], [simdjson.h],
    [return simdjson::ondemand::parser().allocate(1) + !simdjson::get_active_implementation()])
AC_LANG_POP([C++])
AS_IF([test $gw_simdjson = yes], [AC_DEFINE([HAVE_SIMDJSON], [1], [Define to import JSON traces.])])
AM_CONDITIONAL([HAVE_SIMDJSON], [test $gw_simdjson = yes])
GW_LIBRARY([ARCHIVE], [libarchive], [libarchive], [-larchive], [archive.h],
    [return archive_read_support_filter_zstd(0)])
AS_IF([test $gw_libarchive = yes], [AC_DEFINE([HAVE_LIBARCHIVE], [1], [Define to unpack inputs.])])
GW_LIBRARY([SQLITE], [sqlite], [sqlite3], [-lsqlite3], [sqlite3.h],
    [return sqlite3_db_config(0, SQLITE_DBCONFIG_DEFENSIVE, 1, 0)])
AS_IF([test $gw_sqlite = yes], [AC_DEFINE([HAVE_SQLITE], [1], [Define to import SQLite exports.])])
])
