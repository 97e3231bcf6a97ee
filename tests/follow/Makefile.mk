EXTRA_DIST += tests/follow/follow_test.py tests/follow/following.py \
	tests/follow/prometheus_test.py tests/follow/replay.py
