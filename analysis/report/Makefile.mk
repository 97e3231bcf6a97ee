if HAVE_OFFLINE
bin_PROGRAMS += gpuwrap-report
endif
gpuwrap_report_SOURCES = \
	analysis/follow/alarm.c analysis/follow/alarm.h \
	analysis/follow/changes.c analysis/follow/changes.h \
	analysis/follow/follow.c analysis/follow/follow.h \
	analysis/follow/habits.c analysis/follow/habits.h \
	analysis/follow/judgement.c analysis/follow/judgement.h \
	analysis/follow/late.c analysis/follow/late.h \
	analysis/follow/latest.c analysis/follow/latest.h \
	analysis/follow/screen.c analysis/follow/screen.h \
	analysis/follow/standstill.c analysis/follow/standstill.h \
	analysis/follow/state.c analysis/follow/state.h \
	analysis/follow/tempo.c analysis/follow/tempo.h \
	analysis/follow/words.c analysis/follow/words.h \
	analysis/main.c \
	analysis/request.c analysis/request.h \
	analysis/series.c analysis/series.h \
	analysis/source.c analysis/source.h \
	analysis/report/call_paths_text.c analysis/report/call_paths_text.h \
	analysis/report/chrome.c \
	analysis/report/chrome_arrows.c analysis/report/chrome_arrows.h \
	analysis/report/chrome_tracks.c analysis/report/chrome_tracks.h \
	analysis/report/compare/compare.c analysis/report/compare/compare.h \
	analysis/report/compare/ledgers.c analysis/report/compare/ledgers.h \
	analysis/report/compare/likeness.c analysis/report/compare/likeness.h \
	analysis/report/compare/sentences.c \
	analysis/report/conditions.c analysis/report/conditions.h \
	analysis/report/csv.c \
	analysis/report/events.c analysis/report/events.h \
	analysis/report/folded.c \
	analysis/report/gzip.c analysis/report/gzip.h \
	analysis/report/hosts.c \
	analysis/report/json.c analysis/report/json.h \
	analysis/report/json_schema.c \
	analysis/report/newer_traces.c analysis/report/newer_traces.h \
	analysis/report/output.c analysis/report/output.h \
	analysis/report/prometheus.c \
	analysis/report/recording.c analysis/report/recording.h \
	analysis/report/report.h \
	analysis/report/text.c \
	analysis/report/text_table.c analysis/report/text_table.h \
	analysis/report/text_views.c analysis/report/text_views.h
gpuwrap_report_LDFLAGS = $(BIN_RUN_PATH)
gpuwrap_report_LDADD = analysis/libanalysis.a $(MERGE_ARCHIVES) $(MERGE_LIBS)

include analysis/report/html/Makefile.mk
