wrapper_core = \
	wrapper/core/auto_merge.c wrapper/core/auto_merge.h \
	wrapper/core/borrowed_signal.c \
	wrapper/core/buffers.c wrapper/core/buffers.h \
	wrapper/core/commands.c wrapper/core/commands.h \
	wrapper/core/descriptor.c wrapper/core/descriptor.h \
	wrapper/core/exits.c \
	wrapper/core/family.c wrapper/core/family.h \
	wrapper/core/hang.c wrapper/core/hang.h \
	wrapper/core/identity.c wrapper/core/identity.h \
	wrapper/core/lane.h \
	wrapper/core/life.c wrapper/core/life.h \
	wrapper/core/lock_file.c wrapper/core/lock_file.h \
	wrapper/core/next.h \
	wrapper/core/losses.c wrapper/core/losses.h \
	wrapper/core/notes.c wrapper/core/notes.h \
	wrapper/core/output.c wrapper/core/output.h \
	wrapper/core/packed.h \
	wrapper/core/packed_block.c wrapper/core/packed_block.h \
	wrapper/core/parts.c wrapper/core/parts.h \
	wrapper/core/proc.c wrapper/core/proc.h \
	wrapper/core/recorder.h \
	wrapper/core/sampler.c wrapper/core/sampler.h \
	wrapper/core/schedule.c wrapper/core/schedule.h \
	wrapper/core/settings.c wrapper/core/settings.h \
	wrapper/core/signals.c wrapper/core/signals.h \
	wrapper/core/tables.c wrapper/core/tables.h \
	wrapper/core/texts.c wrapper/core/texts.h \
	wrapper/core/threads.c wrapper/core/threads.h \
	wrapper/core/timeout.c \
	wrapper/core/trace.c wrapper/core/trace.h \
	wrapper/core/trace_file.c wrapper/core/trace_file.h \
	wrapper/core/wake.c \
	wrapper/core/watching.c wrapper/core/watching.h \
	wrapper/core/window.c wrapper/core/window.h \
	wrapper/core/window_file.c wrapper/core/window_file.h \
	wrapper/core/writer.c wrapper/core/writer.h
libgpuwrap_so_SOURCES += $(wrapper_core)
