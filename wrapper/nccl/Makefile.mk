libgpuwrap_so_SOURCES += \
	wrapper/nccl/abi.c wrapper/nccl/abi.h \
	wrapper/nccl/batch.c wrapper/nccl/batch.h \
	wrapper/nccl/chain.c wrapper/nccl/chain.h \
	wrapper/nccl/communicator.c wrapper/nccl/communicator.h \
	wrapper/nccl/copy_engine.c wrapper/nccl/copy_engine.h \
	wrapper/nccl/describe.c wrapper/nccl/describe.h \
	wrapper/nccl/events.c wrapper/nccl/events.h \
	wrapper/nccl/graphs.c wrapper/nccl/graphs.h \
	wrapper/nccl/hook.c wrapper/nccl/hook.h \
	wrapper/nccl/issued.c wrapper/nccl/issued.h \
	wrapper/nccl/lock.c wrapper/nccl/lock.h \
	wrapper/nccl/plugin.c \
	wrapper/nccl/proxy.c wrapper/nccl/proxy.h \
	wrapper/nccl/user_plugin.c wrapper/nccl/user_plugin.h
