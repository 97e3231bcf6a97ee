bin_PROGRAMS += gpuwrap
gpuwrap_SOURCES = \
	launcher/check.c launcher/check.h \
	launcher/devices.c launcher/devices.h \
	launcher/folder.c launcher/folder.h \
	launcher/force.c launcher/force.h \
	launcher/hooks.c launcher/hooks.h \
	launcher/inventory.c launcher/inventory.h \
	launcher/rendezvous.c launcher/rendezvous.h \
	launcher/log_file.c launcher/log_file.h \
	launcher/main.c \
	launcher/metrics.c launcher/metrics.h \
	launcher/nearest.c launcher/nearest.h \
	launcher/nvprof.c launcher/nvprof.h \
	launcher/nvprof_flags.c launcher/nvprof_flags.h \
	launcher/program.c launcher/program.h \
	launcher/sharers.c launcher/sharers.h \
	launcher/system.c launcher/system.h
gpuwrap_LDADD = $(JOB_ARCHIVES) base/libbase.a -ldl
