clock_test_job = tests/clock/job.c tests/clock/job.h
clock_test_libs = merge/clock/libclock.a base/libbase.a -lm

check_PROGRAMS += tests/clock/measure
tests_clock_measure_SOURCES = tests/clock/measure.c $(clock_test_job)
tests_clock_measure_LDADD = $(clock_test_libs)

UNIT_TESTS += tests/clock/test_fit tests/clock/test_jobs
tests_clock_test_fit_LDADD = $(clock_test_libs) $(CMOCKA_LIBS)
tests_clock_test_jobs_SOURCES = tests/clock/test_jobs.c $(clock_test_job)
tests_clock_test_jobs_LDADD = $(clock_test_libs) $(CMOCKA_LIBS)

EXTRA_DIST += tests/clock/shift_traces.py
