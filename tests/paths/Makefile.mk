EXTRA_DIST += tests/paths/damage_test.py tests/paths/flame_test.py tests/paths/imported_test.py \
	tests/paths/jobs_test.py \
	tests/paths/programs tests/paths/sampling.py tests/paths/tables_test.py tests/paths/where_test.py
