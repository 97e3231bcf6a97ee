# One non-recursive build: each folder adds to these lists in its own Makefile.mk.
WARNINGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I. -I$(srcdir) $(CUDA_CPPFLAGS) $(HDF5_CFLAGS) $(ZSTD_CFLAGS) \
	$(YAJL_CFLAGS) $(ZLIB_CFLAGS) $(DEFLATE_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = $(WARNINGS) -fPIC -fvisibility=hidden -pthread

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
UNIT_TESTS =
EXTRA_DIST =
CLEANFILES =
DISTCLEANFILES = config.summary

include base/Makefile.mk
include format/Makefile.mk
include launcher/Makefile.mk
include wrapper/Makefile.mk
include analysis/Makefile.mk
include merge/Makefile.mk
include examples/Makefile.mk
include tests/Makefile.mk
