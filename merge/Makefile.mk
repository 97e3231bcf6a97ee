include merge/clock/Makefile.mk
include merge/import/Makefile.mk
