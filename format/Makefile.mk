noinst_LIBRARIES += format/libformat.a
format_libformat_a_SOURCES = \
	format/enums.c format/enums.h \
	format/gwt.h \
	format/operation.c format/operation.h \
	format/records.h \
	format/schema.c format/schema.h
