# `make bench-programs` builds what the benchmarks run.
bench_programs =
EXTRA_PROGRAMS = bench/floor.so bench/gpu-load bench/mpi-calls.mpich bench/mpi-calls.openmpi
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
bench_programs += bench/mpi-calls.mpich
endif
bench_mpi_calls_mpich_SOURCES = bench/mpi_calls.c
bench_mpi_calls_mpich_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS_MPICH)
bench_mpi_calls_mpich_LDADD = $(MPI_LIBS_MPICH)

if HAVE_OPENMPI
bench_programs += bench/mpi-calls.openmpi
endif
bench_mpi_calls_openmpi_SOURCES = bench/mpi_calls.c
bench_mpi_calls_openmpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS_OPENMPI)
bench_mpi_calls_openmpi_LDADD = $(MPI_LIBS_OPENMPI)

.PHONY: bench-programs
bench-programs: all $(bench_programs)
