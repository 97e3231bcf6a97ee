if HAVE_OFFLINE
UNIT_TESTS += tests/analysis/test_words
endif
tests_analysis_test_words_LDADD = analysis/libanalysis.a $(RUN_ARCHIVES) $(RUN_LIBS) $(CMOCKA_LIBS)

EXTRA_DIST += tests/analysis/chaos.py tests/analysis/hang_job.c tests/analysis/planted_test.py \
	tests/analysis/invariants.py tests/analysis/properties.py tests/analysis/simulated.bash tests/data/hangs
