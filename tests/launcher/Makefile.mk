check_PROGRAMS += tests/launcher/libnvidia-ml.so.1
tests_launcher_libnvidia_ml_so_1_SOURCES = tests/launcher/standin_node.c
tests_launcher_libnvidia_ml_so_1_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_launcher_libnvidia_ml_so_1_LDFLAGS = -shared -Wl,-soname,libnvidia-ml.so.1
tests_launcher_libnvidia_ml_so_1_LDADD = -ldl

EXTRA_DIST += tests/launcher/common.bash tests/launcher/node.bash
