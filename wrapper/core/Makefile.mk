libgpuwrap_so_SOURCES += wrapper/core/recorder.h
