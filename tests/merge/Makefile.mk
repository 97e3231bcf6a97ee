if HAVE_OFFLINE
if HAVE_CMOCKA
UNIT_TESTS += tests/merge/test_run_file
endif
endif

tests_merge_test_run_file_LDADD = $(RUN_ARCHIVES) $(RUN_LIBS) $(CMOCKA_LIBS)
