check_PROGRAMS += tests/simulator/simulate
tests_simulator_simulate_SOURCES = \
	tests/simulator/engine.c \
	tests/simulator/main.c \
	tests/simulator/network.c tests/simulator/network.h \
	tests/simulator/options.c \
	tests/simulator/patterns.c \
	tests/simulator/program.c tests/simulator/program.h \
	tests/simulator/simulator.h \
	tests/simulator/trace.c tests/simulator/trace.h
tests_simulator_simulate_LDADD = format/libformat.a base/libbase.a $(ZSTD_LIBS)
