EXTRA_DIST += tests/html/browsing.py tests/html/chrome_test.py tests/html/colour_test.py \
	tests/html/firefox.py tests/html/leading_test.py tests/html/perfetto_test.py \
	tests/html/page_test.py tests/html/places_test.py \
	tests/html/runs.py tests/html/tables_test.py tests/html/top_test.py
