check_PROGRAMS += $(UNIT_TESTS)

include tests/base/Makefile.mk
include tests/format/Makefile.mk
include tests/launcher/Makefile.mk
include tests/recorder/Makefile.mk
include tests/cuda/Makefile.mk
include tests/mpi/Makefile.mk
include tests/merge/Makefile.mk
include tests/clock/Makefile.mk
include tests/import/Makefile.mk
include tests/simulator/Makefile.mk
include tests/analysis/Makefile.mk
include tests/report/Makefile.mk
