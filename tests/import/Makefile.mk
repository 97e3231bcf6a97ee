EXTRA_DIST += tests/data/planted
