noinst_LIBRARIES += base/libbase.a
base_libbase_a_SOURCES = \
	base/counters.c base/counters.h \
	base/cupti_places.c base/cupti_places.h \
	base/error.c base/error.h \
	base/intern.h \
	base/job.c base/job.h \
	base/kernel_filter.c base/kernel_filter.h \
	base/launchers.c base/launchers.h \
	base/log.c base/log.h \
	base/map.c base/map.h \
	base/memory.c base/memory.h \
	base/metric_table.c base/metrics.c base/metrics.h \
	base/number.h \
	base/nvml.c base/nvml.h \
	base/options.c base/options.h \
	base/path.c base/path.h \
	base/pattern.c base/pattern.h \
	base/process.c base/process.h \
	base/rank_list.c base/rank_list.h \
	base/search.h \
	base/select.c base/select.h \
	base/settings.c base/settings.h \
	base/parallel.c base/parallel.h \
	base/strings.c base/strings.h \
	base/table.c base/table.h \
	base/temporary.c base/temporary.h \
	base/text.c base/text.h \
	base/topology.c base/topology.h \
	base/turn.c base/turn.h \
	base/units.c base/units.h \
	base/uuid.h \
	base/vector.h
