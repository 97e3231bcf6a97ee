if HAVE_OFFLINE
UNIT_TESTS += tests/merge/test_damage tests/merge/test_match tests/merge/test_run_file
check_PROGRAMS += tests/merge/plant tests/merge/reference tests/merge/sum_run
endif
EXTRA_DIST += tests/merge/attempts_test.py tests/merge/checksums_test.py \
	tests/merge/excerpt_test.py tests/merge/inputs_test.py tests/merge/planting.py tests/merge/proxy_sample.py \
	tests/merge/records_test.py tests/merge/scale_test.py tests/merge/team_test.py

tests_merge_plant_LDADD = format/libformat.a base/libbase.a $(ZSTD_LIBS)
tests_merge_reference_LDADD = format/libformat.a
tests_merge_sum_run_LDADD = $(RUN_ARCHIVES) $(RUN_LIBS)
tests_merge_test_damage_LDADD = $(MERGE_ARCHIVES) $(MERGE_LIBS) $(CMOCKA_LIBS)
tests_merge_test_match_LDADD = $(MERGE_ARCHIVES) $(MERGE_LIBS) $(CMOCKA_LIBS)
tests_merge_test_run_file_LDADD = $(RUN_ARCHIVES) $(RUN_LIBS) $(CMOCKA_LIBS)

.PHONY: update-run-file-reference
update-run-file-reference: tests/merge/reference
	{ sed '/^## Tables$$/,$$d' $(srcdir)/docs/run-file.md && tests/merge/reference; } >run-file.md.new
	mv run-file.md.new $(srcdir)/docs/run-file.md
