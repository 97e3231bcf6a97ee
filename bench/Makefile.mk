# `make bench-programs` builds what the benchmarks run.
bench_programs =
EXTRA_PROGRAMS = bench/floor.so bench/gpu-load bench/ping-pong.mpich bench/ping-pong.openmpi
CLEANFILES += $(EXTRA_PROGRAMS)

if HAVE_GPU_EXAMPLE
bench_programs += bench/floor.so bench/gpu-load
endif
bench_floor_so_SOURCES = bench/floor.c
bench_floor_so_LDFLAGS = -shared
bench_floor_so_LDADD = $(JOB_ARCHIVES) base/libbase.a -ldl
bench_gpu_load_SOURCES = bench/gpu_load.c
bench_gpu_load_CPPFLAGS = $(AM_CPPFLAGS) $(NCCL_CPPFLAGS)
bench_gpu_load_LDADD = $(gpu_job_libs)

if HAVE_MPICH
bench_programs += bench/ping-pong.mpich
endif
bench_ping_pong_mpich_SOURCES = bench/mpi_ping_pong.c
bench_ping_pong_mpich_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS_MPICH)
bench_ping_pong_mpich_LDADD = $(MPI_LIBS_MPICH)

if HAVE_OPENMPI
bench_programs += bench/ping-pong.openmpi
endif
bench_ping_pong_openmpi_SOURCES = bench/mpi_ping_pong.c
bench_ping_pong_openmpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS_OPENMPI)
bench_ping_pong_openmpi_LDADD = $(MPI_LIBS_OPENMPI)

.PHONY: bench-programs
bench-programs: all $(bench_programs)
