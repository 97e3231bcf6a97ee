if HAVE_OFFLINE
noinst_LIBRARIES += analysis/libanalysis.a
endif
# Sums of the stamps in a damaged file may wrap, which must not be undefined.
analysis_libanalysis_a_CFLAGS = $(AM_CFLAGS) -fwrapv
analysis_libanalysis_a_SOURCES = \
	analysis/activity.c analysis/activity.h \
	analysis/analysis.c analysis/analysis.h \
	analysis/changes.c analysis/changes.h \
	analysis/graph/blame.c \
	analysis/graph/critical_path.c analysis/graph/critical_path.h \
	analysis/graph/excess.c \
	analysis/graph/graph.h \
	analysis/graph/host_work.c \
	analysis/graph/judgement.h \
	analysis/graph/lane.c \
	analysis/graph/load.c \
	analysis/graph/matches.c \
	analysis/graph/replay.c analysis/graph/replay.h \
	analysis/graph/roles.c \
	analysis/graph/schedule.c analysis/graph/schedule.h \
	analysis/graph/step_marks.h \
	analysis/graph/step_pattern.c \
	analysis/graph/step_ranges.c \
	analysis/graph/steps.c \
	analysis/graph/totals.c analysis/graph/totals.h \
	analysis/graph/verdict.c \
	analysis/graph/waits.c \
	analysis/hang/attendance.c \
	analysis/hang/chain.c \
	analysis/hang/hang.c analysis/hang/hang.h \
	analysis/hang/standing.c \
	analysis/input.c analysis/input.h \
	analysis/measurement_text.c analysis/measurement_text.h \
	analysis/phrase.c analysis/phrase.h \
	analysis/reach.c analysis/reach.h \
	analysis/result_columns.h \
	analysis/results.c analysis/results.h \
	analysis/statistics.c analysis/statistics.h \
	analysis/stretches.c analysis/stretches.h \
	analysis/tables/balance_findings.c \
	analysis/tables/cause.h \
	analysis/tables/cause_text.c \
	analysis/tables/communicators.c \
	analysis/tables/critical_path.c \
	analysis/tables/culprits.c \
	analysis/tables/endings_text.c \
	analysis/tables/fit.c \
	analysis/tables/folding.c analysis/tables/folding.h \
	analysis/tables/hang.c \
	analysis/tables/hang_text.c analysis/tables/hang_text.h \
	analysis/tables/heat.c \
	analysis/tables/host_gap.c \
	analysis/tables/job.c \
	analysis/tables/kernels.c \
	analysis/tables/metrics.c \
	analysis/tables/migrations.c \
	analysis/tables/moments.c \
	analysis/tables/network_findings.c \
	analysis/tables/operations.c \
	analysis/tables/pairs.c \
	analysis/tables/ranks.c \
	analysis/tables/sensors.c \
	analysis/tables/settings.c \
	analysis/tables/slow_communicators.c \
	analysis/tables/steps.c \
	analysis/tables/study.c analysis/tables/study.h \
	analysis/tables/traffic.c analysis/tables/traffic.h \
	analysis/tables/verdict.c \
	analysis/tables/verdict_text.c analysis/tables/verdict_text.h \
	analysis/tables/waits_for.c \
	analysis/tables/warnings.c

include analysis/report/Makefile.mk
include analysis/nvprof/Makefile.mk
