AC_PREREQ([2.69])
AC_INIT([gpuwrap], [1.0.0])
AC_CONFIG_SRCDIR([format/records.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign nostdinc subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [stop at a compiler warning])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

GW_ZSTD
GW_CUDA
GW_NCCL
GW_MPI
GW_LIBDW
GW_HDF5
GW_ZLIB
GW_IMPORT
GW_DEMANGLE
GW_CMOCKA

dnl Each of these is "yes", or "no" with the first thing that is missing.
gw_offline=yes
test $gw_demangle != no || gw_offline="no: needs libstdc++"
test $gw_zlib = yes || gw_offline="no: needs zlib (--with-zlib=DIR)"
test $gw_hdf5 = yes || gw_offline="no: needs HDF5 1.10 or later (--with-hdf5=DIR)"
AM_CONDITIONAL([HAVE_OFFLINE], [test "$gw_offline" = yes])

gw_pytorch=yes gw_nsight=yes gw_packed=yes
test $gw_simdjson = yes || gw_pytorch="no: needs simdjson and a C++ compiler (--with-simdjson=DIR)"
test $gw_sqlite = yes || gw_nsight="no: needs SQLite 3.26 or later (--with-sqlite=DIR)"
test $gw_libarchive = yes || gw_packed="no: needs libarchive (--with-libarchive=DIR)"
AS_IF([test "$gw_offline" != yes],
    [gw_pytorch="no: needs gpuwrap-merge" gw_nsight=$gw_pytorch gw_packed=$gw_pytorch])

gw_gpu="yes ($gw_cuda)"
test -n "$gw_cuda" || gw_gpu="no: $gw_cuda_why"

gw_native=yes
test $gw_libdw = yes || gw_native="no: needs elfutils' libdw (--with-libdw=DIR)"

gw_mpi_example="yes ($gw_mpis)"
test -n "$gw_mpis" || gw_mpi_example="no: needs MPICH or Open MPI (MPICC=PROGRAM)"

gw_gpu_example=$gw_mpi_example
test -n "$gw_nccl" || gw_gpu_example="no: needs NCCL (--with-nccl=DIR)"
test -n "$NVCC" || gw_gpu_example="no: needs a working nvcc (NVCC=PROGRAM)"

AM_CONDITIONAL([HAVE_GPU_EXAMPLE], [test -n "$NVCC" && test -n "$gw_nccl"])

gw_unit_tests=yes
test $gw_cmocka = yes || gw_unit_tests="no: needs cmocka (--with-cmocka=DIR)"

dnl The man pages are made from the commands' --help.
AM_CONDITIONAL([RUNS_HERE], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

cat >config.summary <<_GW_END
$PACKAGE_STRING will be built as follows, to install under $prefix:
  gpuwrap, libgpuwrap.so          yes
    recording of MPI              yes (MPICH and Open MPI families, found at run time)
    recording of CUDA and NCCL    $gw_gpu
    stacks of C, C++ and Fortran  $gw_native
  gpuwrap-merge, gpuwrap-report   $gw_offline
    import of PyTorch traces      $gw_pytorch
    import of Nsight Systems      $gw_nsight
    compressed files, archives    $gw_packed
    faster compression            $gw_isal (ISA-L)
    faster decompression          $gw_libdeflate (libdeflate)
  MPI example                     $gw_mpi_example
  GPU example                     $gw_gpu_example
  unit tests                      $gw_unit_tests
_GW_END
echo >&AS_MESSAGE_FD
cat config.summary >&AS_MESSAGE_FD
