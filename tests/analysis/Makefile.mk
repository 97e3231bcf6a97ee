EXTRA_DIST += tests/analysis/properties.py
