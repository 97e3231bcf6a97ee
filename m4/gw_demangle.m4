# GW_DEMANGLE
# -----------
# __cxa_demangle, for kernel names. A machine with no C++ compiler has only the versioned libstdc++.
# Sets DEMANGLE_LIBS and gw_demangle.
AC_DEFUN([GW_DEMANGLE], [
AC_MSG_CHECKING([for __cxa_demangle])
gw_demangle=no
for DEMANGLE_LIBS in -lstdc++ -l:libstdc++.so.6 -lc++abi; do
    GW_LINKS([DEMANGLE], [stdlib.h], [char *__cxa_demangle(const char *, char *, size_t *, int *);
        return !__cxa_demangle("", 0, 0, 0)], [gw_demangle=$DEMANGLE_LIBS; break])
done
AC_MSG_RESULT([$gw_demangle])
AC_SUBST([DEMANGLE_LIBS])
])
