libgpuwrap_so_SOURCES += \
	wrapper/network/nvlink.c wrapper/network/nvlink.h \
	wrapper/network/port.c wrapper/network/port.h \
	wrapper/network/sampling.c wrapper/network/sampling.h \
	wrapper/network/sysfs.c wrapper/network/sysfs.h
