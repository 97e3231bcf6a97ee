noinst_LIBRARIES += job/libjob.a
job_libjob_a_SOURCES = \
	job/job.c job/job.h \
	job/launchers.c job/launchers.h \
	job/mpi_abi.c job/mpi_abi.h \
	job/pattern.c job/pattern.h \
	job/settings.c job/settings.h \
	job/turn.c job/turn.h
# Link these before base/'s archive.
JOB_ARCHIVES = job/libjob.a gpu/libgpu.a
