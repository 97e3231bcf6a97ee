EXTRA_DIST += tests/nvprof/flags.txt tests/nvprof/layout.py tests/nvprof/layout.txt
