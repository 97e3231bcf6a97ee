# Each example is built once for each MPI that configure found.
mpi_job_sources = examples/mpi_job.c examples/experiment.c examples/experiment.h
gpu_job_sources = examples/gpu_job.c examples/experiment.c examples/experiment.h examples/kernels.h
gpu_job_libs = examples/kernels.o $(NCCL_LIBS) $(CUDA_LDFLAGS) -lcudart_static -lstdc++ -ldl -lrt -lm

if HAVE_MPICH
noinst_PROGRAMS += examples/mpi-job.mpich
if HAVE_GPU_EXAMPLE
noinst_PROGRAMS += examples/gpu-job.mpich
endif
endif
examples_mpi_job_mpich_SOURCES = $(mpi_job_sources)
examples_mpi_job_mpich_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS_MPICH)
examples_mpi_job_mpich_LDADD = $(MPI_LIBS_MPICH) -lm
examples_gpu_job_mpich_SOURCES = $(gpu_job_sources)
examples_gpu_job_mpich_CPPFLAGS = $(examples_mpi_job_mpich_CPPFLAGS) $(NCCL_CPPFLAGS)
examples_gpu_job_mpich_LDADD = $(gpu_job_libs) $(MPI_LIBS_MPICH)

if HAVE_OPENMPI
noinst_PROGRAMS += examples/mpi-job.openmpi
if HAVE_GPU_EXAMPLE
noinst_PROGRAMS += examples/gpu-job.openmpi
endif
endif
examples_mpi_job_openmpi_SOURCES = $(mpi_job_sources)
examples_mpi_job_openmpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS_OPENMPI)
examples_mpi_job_openmpi_LDADD = $(MPI_LIBS_OPENMPI) -lm
examples_gpu_job_openmpi_SOURCES = $(gpu_job_sources)
examples_gpu_job_openmpi_CPPFLAGS = $(examples_mpi_job_openmpi_CPPFLAGS) $(NCCL_CPPFLAGS)
examples_gpu_job_openmpi_LDADD = $(gpu_job_libs) $(MPI_LIBS_OPENMPI)

examples/kernels.o: examples/kernels.cu examples/kernels.h
	@$(MKDIR_P) examples
	$(AM_V_GEN)$(NVCC) -O2 $(CUDA_ARCH_FLAGS) $(CUDA_CPPFLAGS) -I$(srcdir) -Xcompiler -fPIC \
		-c -o $@ $(srcdir)/examples/kernels.cu

# Programs for one GPU, which nvcc builds in one step.
one_gpu_examples = examples/managed-memory examples/sum-matrix
if HAVE_NVCC
noinst_SCRIPTS = $(one_gpu_examples)
endif
examples/managed-memory: examples/managed-memory.cu
examples/sum-matrix: examples/sum-matrix.cu
$(one_gpu_examples):
	@$(MKDIR_P) examples
	$(AM_V_GEN)$(NVCC) -O2 $(CUDA_ARCH_FLAGS) $(CUDA_CPPFLAGS) $(CUDA_LDFLAGS) -o $@ $(srcdir)/$@.cu

CLEANFILES += $(one_gpu_examples)
EXTRA_DIST += examples/managed-memory.cu examples/sum-matrix.cu
CLEANFILES += examples/kernels.o
EXTRA_DIST += examples/read_run.py examples/slab.lammps
EXTRA_DIST += examples/kernels.cu examples/recording examples/run-as-hosts examples/with-mps
