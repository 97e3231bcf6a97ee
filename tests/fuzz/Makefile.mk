EXTRA_DIST += tests/fuzz/run tests/fuzz/importing.h \
	tests/fuzz/archive.bash tests/fuzz/archive.c \
	tests/fuzz/import.bash tests/fuzz/import.c \
	tests/fuzz/merge.bash tests/fuzz/merge.c \
	tests/fuzz/nsight.bash tests/fuzz/nsight.c \
	tests/fuzz/options.bash tests/fuzz/options.c
