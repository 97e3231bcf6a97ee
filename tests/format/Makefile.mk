check_PROGRAMS += tests/format/gwt-dump
tests_format_gwt_dump_SOURCES = tests/format/gwt_dump.c
tests_format_gwt_dump_LDADD = format/libformat.a base/libbase.a $(ZSTD_LIBS)

UNIT_TESTS += tests/format/test_gwt
tests_format_test_gwt_LDADD = format/libformat.a base/libbase.a $(ZSTD_LIBS) $(CMOCKA_LIBS)
EXTRA_DIST += tests/data/version-1 tests/data/version-2
