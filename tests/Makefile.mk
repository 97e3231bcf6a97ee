if HAVE_CMOCKA
built_unit_tests = $(UNIT_TESTS)
endif
check_PROGRAMS += $(built_unit_tests)

EXTRA_DIST += tests/helpers.bash $(srcdir)/tests/*/*.bats tests/e2e/planted.bash \
	tests/e2e/run_file.py tests/e2e/two_halves.c tests/gpu/ddp.py tests/gpu/slow_loader.py tests/data/predictions
CLEANFILES += tests/unit-tests.txt

# scripts/run-tests finds the bats files by their ending, and the cmocka programs in this list.
tests/unit-tests.txt: Makefile
	@$(MKDIR_P) tests
	$(AM_V_GEN)for program in $(built_unit_tests); do echo $$program; done >$@

SUITE = $(srcdir)/scripts/run-tests
check-local: $(check_PROGRAMS) tests/unit-tests.txt
	BUILD=. $(SUITE)

# Builds all that `make check` does, and runs nothing.
.PHONY: check-programs
check-programs:
	@$(MAKE) $(AM_MAKEFLAGS) check SUITE=true

# The installed launcher must find the installed library.
installcheck-local:
	'$(DESTDIR)$(bindir)/gpuwrap' grep -q '$(wrapperdir)/libgpuwrap.so' /proc/self/maps

distclean-local:
	rm -rf test-results

include tests/base/Makefile.mk
include tests/format/Makefile.mk
include tests/launcher/Makefile.mk
include tests/recorder/Makefile.mk
include tests/cuda/Makefile.mk
include tests/metrics/Makefile.mk
include tests/ports/Makefile.mk
include tests/mpi/Makefile.mk
include tests/stacks/Makefile.mk
include tests/merge/Makefile.mk
include tests/clock/Makefile.mk
include tests/import/Makefile.mk
include tests/fuzz/Makefile.mk
include tests/simulator/Makefile.mk
include tests/analysis/Makefile.mk
include tests/report/Makefile.mk
include tests/follow/Makefile.mk
include tests/paths/Makefile.mk
include tests/html/Makefile.mk
include tests/nvprof/Makefile.mk
include tests/install/Makefile.mk
include tests/arm/Makefile.mk
