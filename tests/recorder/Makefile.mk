check_PROGRAMS += tests/recorder/libgpuwrap.so tests/recorder/actor
tests_recorder_libgpuwrap_so_SOURCES = $(wrapper_core) tests/recorder/probe.c tests/recorder/probe.h
tests_recorder_libgpuwrap_so_LDFLAGS = -shared -Wl,-z,nodelete,-z,now
tests_recorder_libgpuwrap_so_LDADD = $(libgpuwrap_so_LDADD)
tests_recorder_actor_LDFLAGS = -rdynamic
tests_recorder_actor_LDADD = -ldl

check_PROGRAMS += tests/recorder/lockstep tests/recorder/without-statx
tests_recorder_without_statx_SOURCES = tests/recorder/without_statx.c
tests_recorder_lockstep_LDADD = -ldl

EXTRA_DIST += tests/recorder/kills.py tests/recorder/race_buffers.c tests/recorder/setup.bash

UNIT_TESTS += tests/recorder/test_packed_block
tests_recorder_test_packed_block_SOURCES = tests/recorder/test_packed_block.c wrapper/core/packed_block.c
tests_recorder_test_packed_block_LDADD = format/libformat.a base/libbase.a $(ZSTD_LIBS) $(CMOCKA_LIBS)

UNIT_TESTS += tests/recorder/test_schedule
tests_recorder_test_schedule_SOURCES = tests/recorder/test_schedule.c wrapper/core/schedule.c
tests_recorder_test_schedule_LDADD = base/libbase.a $(CMOCKA_LIBS)
