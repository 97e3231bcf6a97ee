#!/usr/bin/env bats

load ../helpers

@test "a root that differs is named without a hang, and an idle master is pointed out" {
    need_built gpuwrap-report tests/merge/plant
    need_python h5py pytest
    BUILD=$BUILD PYTHONPATH=$SOURCE/tests/merge PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$PYTHON" -B \
        -m pytest -q --tb=short -p no:cacheprovider --basetemp "$BATS_TEST_TMPDIR/cases" \
        "$BATS_TEST_DIRNAME/planted_test.py"
}
