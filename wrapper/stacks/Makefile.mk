libgpuwrap_so_SOURCES += \
	wrapper/stacks/budget.h \
	wrapper/stacks/frames.c wrapper/stacks/frames.h \
	wrapper/stacks/look.c wrapper/stacks/look.h \
	wrapper/stacks/modules.c wrapper/stacks/modules.h \
	wrapper/stacks/native.h \
	wrapper/stacks/new_sites.c wrapper/stacks/new_sites.h \
	wrapper/stacks/paths.c wrapper/stacks/paths.h \
	wrapper/stacks/peek.c wrapper/stacks/peek.h \
	wrapper/stacks/private_library.c wrapper/stacks/private_library.h \
	wrapper/stacks/python.c wrapper/stacks/python.h \
	wrapper/stacks/python_code.c wrapper/stacks/python_code.h \
	wrapper/stacks/python_layout.c wrapper/stacks/python_layout.h \
	wrapper/stacks/sites.c wrapper/stacks/sites.h \
	wrapper/stacks/stacks.c wrapper/stacks/stacks.h \
	wrapper/stacks/task.c wrapper/stacks/task.h \
	wrapper/stacks/timeline.c wrapper/stacks/timeline.h \
	wrapper/stacks/timers.c wrapper/stacks/timers.h \
	wrapper/stacks/watch.c wrapper/stacks/watch.h

if HAVE_LIBDW
AM_CPPFLAGS += $(LIBDW_CFLAGS)
wrapper/stacks/objects.$(OBJEXT): config.h
libgpuwrap_so_SOURCES += \
	wrapper/stacks/frame_pointer.c wrapper/stacks/frame_pointer.h \
	wrapper/stacks/lines.c \
	wrapper/stacks/objects.c wrapper/stacks/objects.h \
	wrapper/stacks/symbols.c \
	wrapper/stacks/unwind.c
else
libgpuwrap_so_SOURCES += wrapper/stacks/no_libdw.c
endif
