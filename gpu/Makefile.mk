noinst_LIBRARIES += gpu/libgpu.a
gpu_libgpu_a_SOURCES = \
	gpu/counters.c gpu/counters.h \
	gpu/cupti_places.c gpu/cupti_places.h \
	gpu/kernel_filter.c gpu/kernel_filter.h \
	gpu/metric_table.c \
	gpu/metrics.c gpu/metrics.h \
	gpu/nvml.c gpu/nvml.h \
	gpu/topology.c gpu/topology.h \
	gpu/uuid.h
