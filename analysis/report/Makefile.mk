if HAVE_OFFLINE
bin_PROGRAMS += gpuwrap-report
endif
gpuwrap_report_SOURCES = \
	analysis/report/json.c analysis/report/json.h \
	analysis/report/main.c
gpuwrap_report_LDADD = analysis/libanalysis.a $(RUN_ARCHIVES) $(RUN_LIBS)
