EXTRA_DIST += tests/report/hostile.py docs/report.schema.json tests/report/inputs_test.py
