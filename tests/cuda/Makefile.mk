EXTRA_DIST += tests/cuda/as-host tests/cuda/graphs.bash tests/cuda/links.bash tests/cuda/watching.bash
EXTRA_DIST += tests/cuda/checks.bash tests/cuda/job.bash tests/cuda/late_cuda.py \
	tests/cuda/run-job tests/cuda/trace.jq tests/gpu/frameworks.py tests/gpu/soak.py

if HAVE_CUDA
if HAVE_NCCL
stand_in_cflags = $(AM_CFLAGS) -fvisibility=default
stand_in_driver = tests/cuda/stand_in/libcuda.so.1

check_PROGRAMS += tests/cuda/stand_in/libcuda.so.1
tests_cuda_stand_in_libcuda_so_1_SOURCES = tests/cuda/stand_in/driver.c \
	tests/cuda/stand_in/driver.h tests/cuda/stand_in/gpu.c tests/cuda/stand_in/gpu.h \
	tests/cuda/stand_in/graphs.c tests/cuda/stand_in/waits.c
tests_cuda_stand_in_libcuda_so_1_CFLAGS = $(stand_in_cflags)
tests_cuda_stand_in_libcuda_so_1_LDFLAGS = -shared -Wl,-soname,libcuda.so.1
tests_cuda_stand_in_libcuda_so_1_LDADD = -ldl

check_PROGRAMS += tests/cuda/stand_in/libcupti.so.13
tests_cuda_stand_in_libcupti_so_13_SOURCES = tests/cuda/stand_in/cupti.c
tests_cuda_stand_in_libcupti_so_13_CFLAGS = $(stand_in_cflags)
tests_cuda_stand_in_libcupti_so_13_LDFLAGS = -shared -Wl,-soname,libcupti.so.13
tests_cuda_stand_in_libcupti_so_13_LDADD = $(stand_in_driver)

check_PROGRAMS += tests/cuda/stand_in/libnccl.so.2
tests_cuda_stand_in_libnccl_so_2_SOURCES = tests/cuda/stand_in/nccl.c \
	tests/cuda/stand_in/nccl_events.c tests/cuda/stand_in/nccl_peers.c tests/cuda/stand_in/nccl_proxy.c \
	tests/cuda/stand_in/nccl_parts.h tests/cuda/stand_in/plugin_abi.h
tests_cuda_stand_in_libnccl_so_2_CPPFLAGS = $(AM_CPPFLAGS) $(NCCL_CPPFLAGS)
tests_cuda_stand_in_libnccl_so_2_CFLAGS = $(stand_in_cflags)
tests_cuda_stand_in_libnccl_so_2_LDFLAGS = -shared -Wl,-soname,libnccl.so.2
tests_cuda_stand_in_libnccl_so_2_LDADD = $(stand_in_driver) -ldl

# It needs the libraries by their real names, so it also runs on a real GPU.
check_PROGRAMS += tests/cuda/cuda-job
tests_cuda_cuda_job_SOURCES = tests/cuda/job.c tests/cuda/job.h tests/cuda/job_cuda.c \
	tests/cuda/job_nccl.c
tests_cuda_cuda_job_CPPFLAGS = $(AM_CPPFLAGS) $(NCCL_CPPFLAGS)
tests_cuda_cuda_job_LDADD = tests/cuda/stand_in/libnccl.so.2 $(stand_in_driver) -ldl

check_PROGRAMS += tests/cuda/plugin-v2.so tests/cuda/plugin-v4.so tests/cuda/plugin-v5.so
tests_cuda_plugin_v2_so_SOURCES = tests/cuda/user_plugin.c
tests_cuda_plugin_v2_so_CPPFLAGS = $(AM_CPPFLAGS) -DINTERFACE=2
tests_cuda_plugin_v2_so_LDFLAGS = -shared
tests_cuda_plugin_v4_so_SOURCES = tests/cuda/user_plugin.c
tests_cuda_plugin_v4_so_CPPFLAGS = $(AM_CPPFLAGS) -DINTERFACE=4
tests_cuda_plugin_v4_so_LDFLAGS = -shared
tests_cuda_plugin_v5_so_SOURCES = tests/cuda/user_plugin.c
tests_cuda_plugin_v5_so_LDFLAGS = -shared
check_PROGRAMS += tests/cuda/plugin-v7.so
tests_cuda_plugin_v7_so_SOURCES = tests/cuda/user_plugin.c
tests_cuda_plugin_v7_so_CPPFLAGS = $(AM_CPPFLAGS) -DINTERFACE=7
tests_cuda_plugin_v7_so_LDFLAGS = -shared

check_PROGRAMS += tests/gpu/slow-sockets.so
tests_gpu_slow_sockets_so_SOURCES = tests/gpu/slow_sockets.c
tests_gpu_slow_sockets_so_LDFLAGS = -shared
tests_gpu_slow_sockets_so_LDADD = -ldl
endif
endif
