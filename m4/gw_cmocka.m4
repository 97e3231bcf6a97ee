# GW_CMOCKA
# ---------
# For the unit tests. Sets CMOCKA_CFLAGS, CMOCKA_LIBS, gw_cmocka and the conditional HAVE_CMOCKA.
AC_DEFUN([GW_CMOCKA], [
GW_LIBRARY([CMOCKA], [cmocka], [cmocka], [-lcmocka], [cmocka.h], [assert_true(1)])
AM_CONDITIONAL([HAVE_CMOCKA], [test $gw_cmocka = yes])
])
