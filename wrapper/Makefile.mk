# A program linked with -shared: the project needs no libtool.
wrapperdir = $(libdir)/gpuwrap
wrapper_PROGRAMS = libgpuwrap.so
libgpuwrap_so_SOURCES =
AM_CPPFLAGS += -DGW_BINDIR='"$(bindir)"' -DGW_WRAPPERDIR='"$(wrapperdir)"'
# Bound at once, as lazy binding is not safe in a signal handler or the child of a vfork.
# mpi/hiding.c writes to the symbol table, which on Arm would share its pages with code by default.
libgpuwrap_so_LDFLAGS = -shared -Wl,-soname,libgpuwrap.so,-z,nodelete,-z,now $(WRAPPER_RUN_PATH) \
	-Wl,-z,separate-code,-z,defs -Wl,--version-script=$(srcdir)/wrapper/core/exports.map
EXTRA_libgpuwrap_so_DEPENDENCIES = wrapper/core/exports.map
EXTRA_DIST += wrapper/core/exports.map
libgpuwrap_so_LDADD = format/libformat.a $(JOB_ARCHIVES) base/libsafe.a $(WRAPPER_ZSTD_LIBS) -ldl

include wrapper/core/Makefile.mk
include wrapper/stacks/Makefile.mk
include wrapper/mpi/Makefile.mk
include wrapper/network/Makefile.mk
if HAVE_CUDA
include wrapper/cuda/Makefile.mk
include wrapper/nccl/Makefile.mk
include wrapper/metrics/Makefile.mk
endif
