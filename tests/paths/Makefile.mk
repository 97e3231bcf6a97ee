EXTRA_DIST += tests/paths/sampling.py tests/paths/tables_test.py tests/paths/where_test.py
