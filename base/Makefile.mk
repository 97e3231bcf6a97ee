noinst_LIBRARIES += base/libbase.a
base_libbase_a_SOURCES = \
	base/error.c base/error.h \
	base/log.c base/log.h \
	base/map.c base/map.h \
	base/memory.c base/memory.h \
	base/number.h \
	base/strings.c base/strings.h \
	base/table.c base/table.h \
	base/text.c base/text.h \
	base/vector.h
