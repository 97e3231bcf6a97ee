noinst_LIBRARIES += merge/clock/libclock.a
merge_clock_libclock_a_SOURCES = \
	merge/clock/fit.c merge/clock/fit.h \
	merge/clock/model.c
