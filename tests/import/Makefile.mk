EXTRA_DIST += tests/data/planted tests/import/events.jq tests/import/import.bash \
	tests/import/sample.json

if HAVE_OFFLINE
check_PROGRAMS += tests/import/convert
tests_import_convert_LDADD = merge/import/libimport.a format/libformat.a base/libbase.a \
	$(IMPORT_LIBS)
UNIT_TESTS += tests/import/test_skipping tests/import/test_unpack
tests_import_test_skipping_LDADD = $(tests_import_convert_LDADD) $(CMOCKA_LIBS)
tests_import_test_unpack_LDADD = $(tests_import_convert_LDADD) $(CMOCKA_LIBS)
endif
