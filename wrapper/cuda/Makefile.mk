libgpuwrap_so_SOURCES += \
	wrapper/cuda/activity.c wrapper/cuda/activity.h \
	wrapper/cuda/call_rules.c wrapper/cuda/call_rules.h \
	wrapper/cuda/calls.c wrapper/cuda/calls.h \
	wrapper/cuda/copy_runs.c wrapper/cuda/copy_runs.h \
	wrapper/cuda/dependencies.c wrapper/cuda/dependencies.h \
	wrapper/cuda/detaching.c wrapper/cuda/detaching.h \
	wrapper/cuda/devices.c wrapper/cuda/devices.h \
	wrapper/cuda/direct_calls.c wrapper/cuda/direct_calls.h \
	wrapper/cuda/driver.h \
	wrapper/cuda/every_call.c wrapper/cuda/every_call.h \
	wrapper/cuda/gpu_clock.c wrapper/cuda/gpu_clock.h \
	wrapper/cuda/gpu_rows.c wrapper/cuda/gpu_rows.h \
	wrapper/cuda/imports.c wrapper/cuda/imports.h \
	wrapper/cuda/injection.c \
	wrapper/cuda/graph_calls.c wrapper/cuda/graph_calls.h \
	wrapper/cuda/graph_edges.c wrapper/cuda/graph_edges.h \
	wrapper/cuda/graph_records.c wrapper/cuda/graph_records.h \
	wrapper/cuda/graph_sampling.c wrapper/cuda/graph_sampling.h \
	wrapper/cuda/graph_timeline.c wrapper/cuda/graph_timeline.h \
	wrapper/cuda/libcupti.c wrapper/cuda/libcupti.h \
	wrapper/cuda/loaded.c wrapper/cuda/loaded.h \
	wrapper/cuda/nvtx.c wrapper/cuda/nvtx.h \
	wrapper/cuda/other_clients.c \
	wrapper/cuda/polling.c wrapper/cuda/polling.h \
	wrapper/cuda/sampled_graphs.h \
	wrapper/cuda/session.c wrapper/cuda/session.h \
	wrapper/cuda/streams.c wrapper/cuda/streams.h \
	wrapper/cuda/text_cache.c wrapper/cuda/text_cache.h
