noinst_LIBRARIES += merge/clock/libclock.a
merge_clock_libclock_a_SOURCES = \
	merge/clock/curve.c merge/clock/curve.h \
	merge/clock/envelope.c \
	merge/clock/estimate.c \
	merge/clock/fit.c merge/clock/fit.h \
	merge/clock/knots.c \
	merge/clock/model.c merge/clock/model.h \
	merge/clock/place.c \
	merge/clock/refine.c \
	merge/clock/relax.c \
	merge/clock/solver.h \
	merge/clock/spline.c \
	merge/clock/observations.c \
	merge/clock/vote.c
