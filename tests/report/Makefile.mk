EXTRA_DIST += tests/report/compare_test.py tests/report/hostile.py docs/report.schema.json tests/report/inputs_test.py
