EXTRA_DIST += tests/install/dist.bash tests/install/manual.py tests/install/user-steps
