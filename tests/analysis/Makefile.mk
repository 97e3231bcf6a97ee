if HAVE_OFFLINE
UNIT_TESTS += tests/analysis/test_baseline tests/analysis/test_diagnose tests/analysis/test_hang \
	tests/analysis/test_links tests/analysis/test_load tests/analysis/test_model tests/analysis/test_polling \
	tests/analysis/test_loops \
	tests/analysis/test_pace tests/analysis/test_replay \
	tests/analysis/test_statistics tests/analysis/test_steps tests/analysis/test_words
check_PROGRAMS += tests/analysis/report-in-small-segments
endif
analysis_test_libs = analysis/libanalysis.a $(RUN_ARCHIVES) $(RUN_LIBS) $(CMOCKA_LIBS)
sketch_sources = tests/analysis/sketch.c tests/analysis/sketch.h
tests_analysis_test_baseline_SOURCES = tests/analysis/test_baseline.c $(sketch_sources)
tests_analysis_test_baseline_LDADD = $(analysis_test_libs)
tests_analysis_test_diagnose_SOURCES = tests/analysis/test_diagnose.c $(sketch_sources)
tests_analysis_test_diagnose_LDADD = $(analysis_test_libs)
tests_analysis_test_hang_SOURCES = tests/analysis/test_hang.c $(sketch_sources)
tests_analysis_test_hang_LDADD = $(analysis_test_libs)
tests_analysis_test_links_LDADD = $(analysis_test_libs)
tests_analysis_test_load_SOURCES = tests/analysis/test_load.c $(sketch_sources)
tests_analysis_test_load_LDADD = $(analysis_test_libs)
tests_analysis_test_model_SOURCES = tests/analysis/test_model.c $(sketch_sources)
tests_analysis_test_model_LDADD = $(analysis_test_libs)
tests_analysis_test_pace_LDADD = $(analysis_test_libs)
tests_analysis_test_polling_LDADD = $(analysis_test_libs)
tests_analysis_test_replay_SOURCES = tests/analysis/test_replay.c $(sketch_sources)
tests_analysis_test_replay_LDADD = $(analysis_test_libs)
tests_analysis_test_loops_LDADD = $(analysis_test_libs)
tests_analysis_test_statistics_LDADD = $(analysis_test_libs)
tests_analysis_test_steps_SOURCES = tests/analysis/test_steps.c $(sketch_sources)
tests_analysis_test_steps_LDADD = $(analysis_test_libs)
tests_analysis_test_words_LDADD = $(analysis_test_libs)
tests_analysis_report_in_small_segments_SOURCES = tests/analysis/small_segments.c
tests_analysis_report_in_small_segments_LDADD = $(gpuwrap_report_OBJECTS) $(gpuwrap_report_LDADD)
EXTRA_tests_analysis_report_in_small_segments_DEPENDENCIES = gpuwrap-report$(EXEEXT)

EXTRA_DIST += tests/analysis/late_hang.c tests/analysis/chaos.py tests/analysis/chaos_rows.py tests/analysis/hang_job.c tests/analysis/planted_test.py \
	tests/analysis/invariants.py tests/analysis/properties.py tests/analysis/simulated.bash tests/analysis/slowdowns_test.py tests/data/hangs
