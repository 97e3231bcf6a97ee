EXTRA_DIST += tests/metrics/report_test.py tests/gpu/against_ncu.py tests/gpu/many_kernels.py \
	tests/gpu/openacc_loop.c

if HAVE_CUDA
if HAVE_NCCL
tests_cuda_stand_in_libcuda_so_1_SOURCES += tests/metrics/stand_in_events.c
tests_cuda_stand_in_libcupti_so_13_SOURCES += tests/metrics/stand_in_profiler.c

check_PROGRAMS += tests/metrics/libnvidia-ml.so.1
tests_metrics_libnvidia_ml_so_1_SOURCES = tests/metrics/stand_in_sensors.c tests/ports/stand_in_nvlink.c
tests_metrics_libnvidia_ml_so_1_CFLAGS = $(stand_in_cflags)
tests_metrics_libnvidia_ml_so_1_LDFLAGS = -shared -Wl,-soname,libnvidia-ml.so.1
endif
endif

if HAVE_MPICH
if HAVE_GPU_EXAMPLE
check_PROGRAMS += tests/gpu/mpi-kernels
endif
endif
tests_gpu_mpi_kernels_SOURCES = tests/gpu/mpi_kernels.c
tests_gpu_mpi_kernels_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS_MPICH)
tests_gpu_mpi_kernels_LDADD = examples/kernels.o $(CUDA_LDFLAGS) -lcudart_static -lstdc++ -ldl -lrt \
	$(MPI_LIBS_MPICH)
