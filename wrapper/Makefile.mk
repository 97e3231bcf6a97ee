# A program linked with -shared: the project needs no libtool.
wrapperdir = $(libdir)/gpuwrap
wrapper_PROGRAMS = libgpuwrap.so
libgpuwrap_so_SOURCES =
libgpuwrap_so_LDFLAGS = -shared -Wl,-z,nodelete
libgpuwrap_so_LDADD = format/libformat.a base/libbase.a $(ZSTD_LIBS) -ldl

include wrapper/core/Makefile.mk
include wrapper/mpi/Makefile.mk
if HAVE_CUDA
include wrapper/cuda/Makefile.mk
include wrapper/nccl/Makefile.mk
endif
