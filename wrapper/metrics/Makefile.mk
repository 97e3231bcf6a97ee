libgpuwrap_so_SOURCES += \
	wrapper/metrics/choice.c wrapper/metrics/choice.h \
	wrapper/metrics/host_locks.c wrapper/metrics/host_locks.h \
	wrapper/metrics/measuring.c wrapper/metrics/measuring.h \
	wrapper/metrics/migrations.c wrapper/metrics/migrations.h \
	wrapper/metrics/profiler.c wrapper/metrics/profiler.h \
	wrapper/metrics/replay.c wrapper/metrics/replay.h \
	wrapper/metrics/sensors.c wrapper/metrics/sensors.h \
	wrapper/metrics/quiescence.c wrapper/metrics/quiescence.h
