EXTRA_DIST += tests/data/planted tests/import/events.jq tests/import/import.bash \
	tests/import/sample.json tests/import/exports.py tests/import/traces.py \
	tests/import/files_test.py tests/import/json_test.py tests/import/nsight_test.py

if HAVE_OFFLINE
check_PROGRAMS += tests/import/convert
tests_import_convert_LDADD = merge/import/libimport.a format/libformat.a $(JOB_ARCHIVES) base/libbase.a \
	$(IMPORT_LIBS)
UNIT_TESTS += tests/import/test_unpack
tests_import_test_unpack_LDADD = $(tests_import_convert_LDADD) $(CMOCKA_LIBS)
endif
