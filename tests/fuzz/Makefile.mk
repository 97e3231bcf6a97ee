EXTRA_DIST += tests/fuzz/run \
	tests/fuzz/import.bash tests/fuzz/import.c \
	tests/fuzz/merge.bash tests/fuzz/merge.c \
	tests/fuzz/options.bash tests/fuzz/options.c
