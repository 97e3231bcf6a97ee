# GW_HDF5
# -------
# HDF5 1.10 or later, for gpuwrap-merge and gpuwrap-report. Sets HDF5_CFLAGS, HDF5_LIBS and gw_hdf5.
# Every version is used through its 1.10 interface.
AC_DEFUN([GW_HDF5], [
dnl Cluster modules name the installation in one of these.
AS_IF([test -z "$with_hdf5$HDF5_LIBS"], [
    for gw_root in $HDF5_ROOT $HDF5_DIR $HDF5_HOME; do
        test ! -f "$gw_root/include/hdf5.h" || with_hdf5=$gw_root
    done
])
dnl Many installations have no pkg-config file, but h5cc knows the flags.
AS_IF([test -z "$with_hdf5$HDF5_LIBS" && ! $PKG_CONFIG --exists hdf5], [
    for gw_flag in `h5cc -show -shlib conftest.c 2>/dev/null`; do
        AS_CASE([$gw_flag],
            [-I*], [HDF5_CFLAGS="$HDF5_CFLAGS $gw_flag"],
            [-L*|-lhdf5], [HDF5_LIBS="$HDF5_LIBS $gw_flag"])
    done
])
GW_LIBRARY([HDF5], [hdf5], [hdf5-serial hdf5], [-lhdf5], [hdf5.h], [
#if !H5_VERSION_GE(1, 10, 0)
#error too old
#endif
return H5open()])
AS_IF([test $gw_hdf5 = yes], [HDF5_CFLAGS="$HDF5_CFLAGS -DH5_USE_110_API"])
])
