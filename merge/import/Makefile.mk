if HAVE_OFFLINE
# Link it with format/libformat.a, $(JOB_ARCHIVES), base/libbase.a and $(IMPORT_LIBS).
IMPORT_LIBS = $(SIMDJSON_LIBS) $(SQLITE_LIBS) $(ARCHIVE_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) \
	$(DEMANGLE_LIBS)
noinst_LIBRARIES += merge/import/libimport.a
merge_import_libimport_a_SOURCES = \
	merge/import/archive.c merge/import/archive.h \
	merge/import/builder.c merge/import/builder.h \
	merge/import/call_kind.c merge/import/call_kind.h \
	merge/import/capture.c merge/import/capture.h \
	merge/import/collective.c merge/import/collective.h \
	merge/import/communicators.c merge/import/communicators.h \
	merge/import/content.c merge/import/content.h \
	merge/import/convert.c merge/import/convert.h \
	merge/import/decimal.c merge/import/decimal.h \
	merge/import/groups.c merge/import/groups.h \
	merge/import/import.c merge/import/import.h \
	merge/import/job.h \
	merge/import/plan.c merge/import/plan.h \
	merge/import/link.c merge/import/link.h \
	merge/import/nsight/database.c merge/import/nsight/database.h \
	merge/import/nsight/export.h \
	merge/import/nsight/gpu.c \
	merge/import/nsight/host.c \
	merge/import/nsight/mpi.c \
	merge/import/nsight/nccl.c \
	merge/import/nsight/nsight.c merge/import/nsight/nsight.h \
	merge/import/nsight/nvtx.c \
	merge/import/operations.c merge/import/operations.h \
	merge/import/overlong.c merge/import/overlong.h \
	merge/import/pytorch/json.h \
	merge/import/pytorch/kineto.c merge/import/pytorch/kineto.h \
	merge/import/pytorch/merged.c merge/import/pytorch/merged.h \
	merge/import/pytorch/pieces.c merge/import/pytorch/pieces.h \
	merge/import/pytorch/pytorch.c merge/import/pytorch/pytorch.h \
	merge/import/pytorch/repair.c merge/import/pytorch/repair.h \
	merge/import/ranks.c merge/import/ranks.h \
	merge/import/spill.c merge/import/spill.h \
	merge/import/stacks.c merge/import/stacks.h \
	merge/import/unpack.c merge/import/unpack.h
if HAVE_SIMDJSON
merge_import_libimport_a_SOURCES += merge/import/pytorch/json.cpp
endif
endif

# The project's one C++ file is the call of simdjson, which NDEBUG spares its own assertions.
AM_CXXFLAGS = -Wall -Wextra $(WERROR) -DNDEBUG -fPIC -fvisibility=hidden -pthread
