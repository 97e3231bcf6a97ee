noinst_LIBRARIES += format/libformat.a
format_libformat_a_SOURCES = \
	format/enums.c format/enums.h \
	format/graph_edges.h \
	format/gwt.c format/gwt.h format/gwt_decode.c format/gwt_encode.c format/gwt_codes.h format/gwt_private.h \
	format/gwt_file.c format/gwt_file.h \
	format/operation.c format/operation.h \
	format/records.h \
	format/schema.c format/schema.h

# Apart from libformat.a, so that the wrapper never links HDF5.
if HAVE_OFFLINE
noinst_LIBRARIES += format/librun.a
endif
format_librun_a_SOURCES = \
	format/run_cache.c \
	format/run_chunk.c format/run_chunk.h \
	format/run_contents.c \
	format/run_cursor.c \
	format/run_file.c format/run_file.h \
	format/run_hdf5.c format/run_hdf5.h \
	format/run_file_private.h \
	format/run_result.c \
	format/run_search.c \
	format/run_slab.c format/run_slab.h \
	format/run_texts.c format/run_texts.h \
	format/run_write.c
# Link $(RUN_ARCHIVES) $(RUN_LIBS) to use the run file.
RUN_ARCHIVES = team/libteam.a format/librun.a format/libformat.a $(JOB_ARCHIVES) base/libbase.a
RUN_LIBS = $(HDF5_LIBS) $(ISAL_LIBS) $(DEFLATE_LIBS) $(ZLIB_LIBS) -lm -lrt -ldl
