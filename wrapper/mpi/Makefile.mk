libgpuwrap_so_SOURCES += \
	wrapper/mpi/abi.c wrapper/mpi/abi.h \
	wrapper/mpi/call.c wrapper/mpi/call.h \
	wrapper/mpi/collectives.c \
	wrapper/mpi/communicators.c wrapper/mpi/communicators.h \
	wrapper/mpi/completion.c \
	wrapper/mpi/datatypes.c wrapper/mpi/datatypes.h \
	wrapper/mpi/epochs.c \
	wrapper/mpi/error_handlers.c \
	wrapper/mpi/exports.c wrapper/mpi/exports.h \
	wrapper/mpi/files.c \
	wrapper/mpi/functions.h \
	wrapper/mpi/hiding.c \
	wrapper/mpi/identity.c wrapper/mpi/identity.h \
	wrapper/mpi/intercept.c \
	wrapper/mpi/lock.c wrapper/mpi/lock.h \
	wrapper/mpi/matching.c wrapper/mpi/matching.h \
	wrapper/mpi/messages.c \
	wrapper/mpi/nesting.c wrapper/mpi/nesting.h \
	wrapper/mpi/objects.c wrapper/mpi/objects.h \
	wrapper/mpi/operations.c wrapper/mpi/operations.h \
	wrapper/mpi/partitioned.c \
	wrapper/mpi/perform.c \
	wrapper/mpi/plan.c wrapper/mpi/plan.h \
	wrapper/mpi/polling.c wrapper/mpi/polling.h \
	wrapper/mpi/requests.c wrapper/mpi/requests.h \
	wrapper/mpi/retries.c wrapper/mpi/retries.h \
	wrapper/mpi/setup.c \
	wrapper/mpi/stamps.c wrapper/mpi/stamps.h \
	wrapper/mpi/symbols.c wrapper/mpi/symbols.h \
	wrapper/mpi/tag_counts.c wrapper/mpi/tag_counts.h \
	wrapper/mpi/windows.c
