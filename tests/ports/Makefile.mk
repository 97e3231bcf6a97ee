EXTRA_DIST += tests/ports/findings_test.py tests/ports/links_test.py tests/ports/fabric.c

UNIT_TESTS += tests/ports/test_sysfs
tests_ports_test_sysfs_SOURCES = tests/ports/test_sysfs.c wrapper/network/port.c \
	wrapper/network/sysfs.c
tests_ports_test_sysfs_LDADD = base/libbase.a $(CMOCKA_LIBS)
