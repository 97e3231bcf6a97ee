# libsafe.a never ends the process. The preloaded library links no other part of base/, and may leave
# no symbol undefined, so it fails to link if it reaches the allocator of memory.h.
noinst_LIBRARIES += base/libsafe.a base/libbase.a
base_libsafe_a_SOURCES = \
	base/error.c base/error.h \
	base/file.c base/file.h \
	base/log.c base/log.h \
	base/map.c base/map.h \
	base/number.h \
	base/pace.c base/pace.h \
	base/path.c base/path.h \
	base/process.c base/process.h \
	base/rank_list.c base/rank_list.h \
	base/search.h \
	base/select.c base/select.h \
	base/strings.c base/strings.h \
	base/text.c base/text.h \
	base/units.c base/units.h

base_libbase_a_SOURCES = $(base_libsafe_a_SOURCES) \
	base/intern.h \
	base/memory.c base/memory.h \
	base/options.c base/options.h \
	base/parallel.c base/parallel.h \
	base/table.c base/table.h \
	base/temporary.c base/temporary.h \
	base/vector.h
