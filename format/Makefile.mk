noinst_LIBRARIES += format/libformat.a
format_libformat_a_SOURCES = \
	format/enums.c format/enums.h \
	format/gwt.c format/gwt.h format/gwt_decode.c format/gwt_encode.c format/gwt_layout.h \
	format/gwt_file.c format/gwt_file.h \
	format/operation.c format/operation.h \
	format/records.h \
	format/schema.c format/schema.h
