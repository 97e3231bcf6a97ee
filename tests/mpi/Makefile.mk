UNIT_TESTS += tests/mpi/test_tag_counts
tests_mpi_test_tag_counts_SOURCES = tests/mpi/test_tag_counts.c wrapper/mpi/tag_counts.c
tests_mpi_test_tag_counts_LDADD = base/libbase.a $(CMOCKA_LIBS)

UNIT_TESTS += tests/mpi/test_requests
tests_mpi_test_requests_SOURCES = tests/mpi/test_requests.c wrapper/mpi/requests.c
tests_mpi_test_requests_LDADD = base/libbase.a $(CMOCKA_LIBS)

UNIT_TESTS += tests/mpi/test_stamps
tests_mpi_test_stamps_SOURCES = tests/mpi/test_stamps.c wrapper/mpi/stamps.c
tests_mpi_test_stamps_LDADD = base/libbase.a $(CMOCKA_LIBS)

# The tests build these programs themselves, once for each MPI.
EXTRA_DIST += tests/mpi/mpis.bash tests/mpi/programs tests/mpi/summarise.py
