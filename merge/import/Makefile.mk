if HAVE_OFFLINE
# Link it with format/libformat.a, base/libbase.a and $(IMPORT_LIBS).
IMPORT_LIBS = $(YAJL_LIBS) $(ISAL_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS)
noinst_LIBRARIES += merge/import/libimport.a
merge_import_libimport_a_SOURCES = \
	merge/import/blank.c merge/import/blank.h \
	merge/import/capture.c merge/import/capture.h \
	merge/import/collective.c merge/import/collective.h \
	merge/import/convert.c merge/import/convert.h \
	merge/import/decimal.c merge/import/decimal.h \
	merge/import/groups.c merge/import/groups.h \
	merge/import/import.c merge/import/import.h \
	merge/import/job.c merge/import/job.h \
	merge/import/json.c merge/import/json.h \
	merge/import/kineto.c merge/import/kineto.h \
	merge/import/link.c merge/import/link.h \
	merge/import/operations.c merge/import/operations.h \
	merge/import/spill.c merge/import/spill.h \
	merge/import/unpack.c merge/import/unpack.h
endif
