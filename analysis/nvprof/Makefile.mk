gpuwrap_report_SOURCES += \
	analysis/nvprof/command.c analysis/nvprof/command.h \
	analysis/nvprof/events.c analysis/nvprof/events.h \
	analysis/nvprof/metrics.c \
	analysis/nvprof/ranges.c \
	analysis/nvprof/sheet.c analysis/nvprof/sheet.h \
	analysis/nvprof/summary.c \
	analysis/nvprof/tables.c analysis/nvprof/tables.h \
	analysis/nvprof/tally.c analysis/nvprof/tally.h \
	analysis/nvprof/trace.c
