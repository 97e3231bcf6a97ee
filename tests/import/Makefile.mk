EXTRA_DIST += tests/data/planted tests/import/events.jq tests/import/import.bash \
	tests/import/sample.json

if HAVE_OFFLINE
check_PROGRAMS += tests/import/convert
tests_import_convert_LDADD = merge/import/libimport.a format/libformat.a base/libbase.a \
	$(YAJL_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS)
endif
