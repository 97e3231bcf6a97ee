EXTRA_DIST += tests/stacks/frames_test.py tests/stacks/programs tests/stacks/recorded.py \
	tests/stacks/sites.bash
