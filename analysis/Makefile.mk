if HAVE_OFFLINE
noinst_LIBRARIES += analysis/libanalysis.a
endif
# Sums of the stamps in a damaged file may wrap, which must not be undefined.
analysis_libanalysis_a_CFLAGS = $(AM_CFLAGS) -fwrapv
analysis_libanalysis_a_SOURCES = \
	analysis/analysis.c analysis/analysis.h \
	analysis/baseline/chance.c analysis/baseline/chance.h \
	analysis/baseline/excess.c analysis/baseline/excess.h \
	analysis/baseline/fit.c \
	analysis/baseline/ledger.c analysis/baseline/ledger.h \
	analysis/baseline/link_fault.c \
	analysis/baseline/link_series.c analysis/baseline/link_series.h \
	analysis/baseline/links.c analysis/baseline/links.h \
	analysis/baseline/pairs.c \
	analysis/baseline/passages.c analysis/baseline/passages.h \
	analysis/baseline/peers.c analysis/baseline/peers.h \
	analysis/baseline/pieces.c analysis/baseline/pieces.h \
	analysis/baseline/placing.c analysis/baseline/placing.h \
	analysis/baseline/suspects.c analysis/baseline/suspects.h \
	analysis/baseline/streams.c analysis/baseline/streams.h \
	analysis/baseline/traffic.c analysis/baseline/traffic.h \
	analysis/diagnose/blame.c \
	analysis/diagnose/cause.c \
	analysis/diagnose/copy_bound.c \
	analysis/diagnose/crossings.c analysis/diagnose/crossings.h \
	analysis/diagnose/detectors.h \
	analysis/diagnose/diagnose.c \
	analysis/diagnose/diagnosis.h \
	analysis/diagnose/falling_bandwidth.c \
	analysis/diagnose/findings.c \
	analysis/diagnose/hang.c analysis/diagnose/hang.h \
	analysis/diagnose/hang_chain.c \
	analysis/diagnose/host_bound.c \
	analysis/diagnose/host_cause.c \
	analysis/diagnose/io_bound.c \
	analysis/diagnose/locate.c analysis/diagnose/locate.h \
	analysis/diagnose/missing_overlap.c \
	analysis/diagnose/odd_settings.c \
	analysis/diagnose/port_faults.c analysis/diagnose/port_faults.h \
	analysis/diagnose/port_suspect.c analysis/diagnose/port_suspect.h \
	analysis/diagnose/ports.c \
	analysis/diagnose/path_search.c analysis/diagnose/path_search.h \
	analysis/diagnose/rotating.c \
	analysis/diagnose/rotating_cause.c \
	analysis/diagnose/same_work.c \
	analysis/diagnose/sides.c \
	analysis/diagnose/slow_communicators.c \
	analysis/diagnose/slow_links.c \
	analysis/diagnose/slow_pairs.c \
	analysis/diagnose/slowdown.c analysis/diagnose/slowdown.h \
	analysis/diagnose/slowdown_cause.c \
	analysis/diagnose/small_collectives.c \
	analysis/diagnose/straggler.c \
	analysis/diagnose/structural.c \
	analysis/diagnose/transfer_bound.c \
	analysis/diagnose/unevenness.c \
	analysis/diagnose/verdicts.h \
	analysis/diagnose/where.c analysis/diagnose/where.h \
	analysis/examine.c analysis/examine.h \
	analysis/folding.c analysis/folding.h \
	analysis/history.c analysis/history.h \
	analysis/load/activity.c analysis/load/activity.h \
	analysis/load/attendance.c \
	analysis/load/call_sites.c \
	analysis/load/chunks.c analysis/load/chunks.h \
	analysis/load/collective_kernels.c analysis/load/collective_kernels.h \
	analysis/load/dependencies.c analysis/load/dependencies.h \
	analysis/load/dependency_rows.c analysis/load/dependency_rows.h \
	analysis/load/event_edges.c analysis/load/event_edges.h \
	analysis/load/events.c \
	analysis/load/frames.c \
	analysis/load/gpus.c analysis/load/gpus.h \
	analysis/load/graphs.c analysis/load/graphs.h \
	analysis/load/infer.c analysis/load/infer.h \
	analysis/load/input.c analysis/load/input.h \
	analysis/load/issue_order.c analysis/load/issue_order.h \
	analysis/load/issued.c \
	analysis/load/launches.c \
	analysis/load/load.c analysis/load/load.h \
	analysis/load/marks.c \
	analysis/load/mpi_calls.c analysis/load/mpi_calls.h \
	analysis/load/one_sided.c \
	analysis/load/operations.c \
	analysis/load/path_totals.c analysis/load/path_totals.h \
	analysis/load/paths.h \
	analysis/load/polling.c \
	analysis/load/ports.c analysis/load/ports.h \
	analysis/load/profile.c \
	analysis/load/progress.c analysis/load/progress.h \
	analysis/load/reading.h \
	analysis/load/samples.c \
	analysis/load/segments.c analysis/load/segments.h \
	analysis/load/sensors.c analysis/load/sensors.h \
	analysis/load/settings.c analysis/load/settings.h \
	analysis/load/shared_host.c analysis/load/shared_host.h \
	analysis/load/standing.c \
	analysis/load/standstills.c \
	analysis/load/streams.c analysis/load/streams.h \
	analysis/load/tasks.c analysis/load/tasks.h \
	analysis/load/totals.c analysis/load/totals.h \
	analysis/long_run.c analysis/long_run.h \
	analysis/model/call_tree.c analysis/model/call_tree.h \
	analysis/model/chunks.h \
	analysis/model/growth.h \
	analysis/model/hang.h \
	analysis/model/known_code.c \
	analysis/model/marks.h \
	analysis/model/matches.c \
	analysis/model/model.c analysis/model/model.h \
	analysis/model/own_kernels.c \
	analysis/model/path_times.h \
	analysis/model/ports.h \
	analysis/model/profile.h \
	analysis/model/segment.h \
	analysis/model/settings.h \
	analysis/model/spans.c analysis/model/spans.h \
	analysis/model/stalls.c \
	analysis/model/tally.c analysis/model/tally.h \
	analysis/model/waits.c \
	analysis/model/whole_replays.c \
	analysis/onsets.c analysis/onsets.h \
	analysis/pace/change.c \
	analysis/pace/levels.c analysis/pace/levels.h \
	analysis/pace/pace.c analysis/pace/pace.h \
	analysis/pace/periods.h \
	analysis/pace/slow_periods.c analysis/pace/slow_periods.h \
	analysis/pace/weights.c \
	analysis/policy.c analysis/policy.h \
	analysis/replay/critical_path.c analysis/replay/critical_path.h \
	analysis/replay/gain.c \
	analysis/replay/replay.c analysis/replay/replay.h \
	analysis/replay/schedule.c \
	analysis/report/compare/changes.c analysis/report/compare/changes.h \
	analysis/report/compare/reasons.c \
	analysis/report/measurement_text.c analysis/report/measurement_text.h \
	analysis/report/phrase.c analysis/report/phrase.h \
	analysis/report/places.c analysis/report/places.h \
	analysis/report/reach.c analysis/report/reach.h \
	analysis/report/detail_columns.h analysis/report/result_columns.h \
	analysis/report/results.c analysis/report/results.h \
	analysis/report/tables/call_paths.c \
	analysis/report/tables/cause_text.c \
	analysis/report/tables/critical_path.c \
	analysis/report/tables/endings_text.c \
	analysis/report/tables/files.c \
	analysis/report/tables/finding_text.c \
	analysis/report/tables/hang.c \
	analysis/report/tables/hang_text.c \
	analysis/report/tables/heat.c \
	analysis/report/tables/job.c \
	analysis/report/tables/kernels.c \
	analysis/report/tables/link_text.c \
	analysis/report/tables/links.c \
	analysis/report/tables/metrics.c \
	analysis/report/tables/migrations.c \
	analysis/report/tables/moments.c \
	analysis/report/tables/mpi.c \
	analysis/report/tables/naming.c \
	analysis/report/tables/port_text.c \
	analysis/report/tables/ports.c \
	analysis/report/tables/ranks.c \
	analysis/report/tables/sensors.c \
	analysis/report/tables/sentences.h \
	analysis/report/tables/setting_text.c \
	analysis/report/tables/settings.c \
	analysis/report/tables/slowdown_text.c \
	analysis/report/tables/slowdowns.c \
	analysis/report/tables/stacks.c \
	analysis/report/tables/steps.c \
	analysis/report/tables/tables.c analysis/report/tables/tables.h \
	analysis/report/tables/traffic.c \
	analysis/report/tables/verdict.c \
	analysis/report/tables/verdict_text.c \
	analysis/report/tables/waits_for.c \
	analysis/report/tables/warnings.c \
	analysis/report/tables/where_text.c \
	analysis/selection.h \
	analysis/statistics.c analysis/statistics.h \
	analysis/steps/exchanges.c \
	analysis/steps/follow.c \
	analysis/steps/graph_replays.c \
	analysis/steps/loops.c \
	analysis/steps/pattern.c \
	analysis/steps/ranges.c \
	analysis/steps/sequence.c analysis/steps/sequence.h \
	analysis/steps/sizes.c \
	analysis/steps/steps.c analysis/steps/steps.h \
	analysis/steps/visits.c analysis/steps/visits.h \
	analysis/stretches.c analysis/stretches.h \
	analysis/summary/clusters.c analysis/summary/clusters.h \
	analysis/summary/conclusion.c analysis/summary/conclusion.h \
	analysis/summary/critical_path.c \
	analysis/summary/files.c \
	analysis/summary/gains.c \
	analysis/summary/heat.c \
	analysis/summary/mpi_calls.c \
	analysis/summary/rows.h \
	analysis/summary/summary.c analysis/summary/summary.h \
	analysis/summary/sums.c analysis/summary/sums.h \
	analysis/summary/survey.c analysis/summary/survey.h \
	analysis/summary/survey_steps.c \
	analysis/summary/traffic.c \
	analysis/summary/weights.c

include analysis/report/Makefile.mk
include analysis/report/nvprof/Makefile.mk
