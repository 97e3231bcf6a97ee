# One non-recursive build: each folder adds to these lists in its own Makefile.mk.
WARNINGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I. -I$(srcdir) $(CUDA_CPPFLAGS) $(HDF5_CFLAGS) $(ZSTD_CFLAGS) \
	$(SIMDJSON_CFLAGS) $(ARCHIVE_CFLAGS) $(SQLITE_CFLAGS) $(ZLIB_CFLAGS) $(DEFLATE_CFLAGS) \
	$(ISAL_CFLAGS) \
	$(CMOCKA_CFLAGS)
# A fused multiply-add rounds once, so results would differ on the processors that have it, such as Arm.
# Nothing reads errno after arithmetic, which can so be done in line.
AM_CFLAGS = $(WARNINGS) -ffp-contract=off -fno-math-errno -fPIC -fvisibility=hidden -pthread

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
UNIT_TESTS =
EXTRA_DIST = .ci .clang-format .clang-tidy bench docs scripts
CLEANFILES = compile-flags.txt
DISTCLEANFILES = config.summary

include base/Makefile.mk
include gpu/Makefile.mk
include job/Makefile.mk
include format/Makefile.mk
include launcher/Makefile.mk
include wrapper/Makefile.mk
include analysis/Makefile.mk
include team/Makefile.mk
include merge/Makefile.mk
include examples/Makefile.mk
include bench/Makefile.mk
include packaging/Makefile.mk
include tests/Makefile.mk

# For the linters: flags under which every C file of the project compiles.
any_mpi_cppflags = $(MPI_CPPFLAGS_MPICH) $(MPI_CPPFLAGS_OPENMPI)
compile-flags.txt: Makefile
	$(AM_V_GEN)echo $(DEFS) $(AM_CPPFLAGS) $(any_mpi_cppflags) $(NCCL_CPPFLAGS) $(WARNINGS) >$@
