gpuwrap_report_SOURCES += \
	analysis/nvprof_command.c analysis/nvprof_command.h \
	analysis/report/nvprof/events.c analysis/report/nvprof/events.h \
	analysis/report/nvprof/metrics.c \
	analysis/report/nvprof/ranges.c \
	analysis/report/nvprof/sheet.c analysis/report/nvprof/sheet.h \
	analysis/report/nvprof/summary.c \
	analysis/report/nvprof/tables.c analysis/report/nvprof/tables.h \
	analysis/report/nvprof/tally.c analysis/report/nvprof/tally.h \
	analysis/report/nvprof/trace.c
