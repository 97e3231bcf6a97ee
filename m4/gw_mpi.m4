# GW_MPI
# ------
# MPI is needed for the examples and tests only: the library finds a program's MPI at run time.
# For each of MPICH and OPENMPI, sets MPICC_x (empty if missing), MPI_CPPFLAGS_x, MPI_LIBS_x and the
# conditional HAVE_x. MPICC is the default MPI's compiler, whatever its family.
AC_DEFUN([GW_MPI], [
AC_ARG_VAR([MPICC], [the default MPI's C compiler, for the examples])
AC_PATH_PROGS([MPICC], [mpicc mpicc.mpich mpicc.openmpi])
gw_mpis=
_GW_MPI_FAMILY([MPICH], [mpich], [MPICH_VERSION])
_GW_MPI_FAMILY([OPENMPI], [openmpi], [OPEN_MPI])
])

# _GW_MPI_FAMILY(VARIABLE SUFFIX, DEBIAN'S SUFFIX, MACRO THAT ITS mpi.h DEFINES)
AC_DEFUN([_GW_MPI_FAMILY], [
AC_ARG_VAR([MPICC_$1], [the C compiler of $2, for the examples and tests])
AC_MSG_CHECKING([for $2])
cat >conftest.c <<_GW_END
#include <mpi.h>
#ifndef $3
#error another family
#endif
int main(void) { return MPI_Init(0, 0); }
_GW_END
gw_found=
for gw_mpicc in "$MPICC_$1" mpicc.$2 "$MPICC"; do
    AS_IF([test -n "$gw_mpicc" && AM_RUN_LOG([$gw_mpicc -o conftest conftest.c])],
        [gw_found=`command -v "$gw_mpicc"`; break])
done
MPICC_$1=$gw_found
AC_MSG_RESULT([${gw_found:-no}])

MPI_CPPFLAGS_$1= MPI_LIBS_$1=
AS_IF([test -n "$gw_found"], [
    gw_mpis="${gw_mpis:+$gw_mpis, }$2"
    for gw_flag in `"$gw_found" -show`; do
        AS_CASE([$gw_flag],
            [-I*], [MPI_CPPFLAGS_$1="$MPI_CPPFLAGS_$1 -isystem ${gw_flag@%:@-I}"],
            [-L*|-l*|-Wl,*], [MPI_LIBS_$1="$MPI_LIBS_$1 $gw_flag"])
    done
])
rm -f conftest conftest.c
AC_SUBST([MPI_CPPFLAGS_$1])
AC_SUBST([MPI_LIBS_$1])
AM_CONDITIONAL([HAVE_$1], [test -n "$MPICC_$1"])
])
