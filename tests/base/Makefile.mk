UNIT_TESTS += \
	tests/base/test_containers \
	tests/base/test_cupti_places \
	tests/base/test_job \
	tests/base/test_options \
	tests/base/test_pace \
	tests/base/test_path \
	tests/base/test_settings \
	tests/base/test_text \
	tests/base/test_units
BASE_TEST_LIBS = $(JOB_ARCHIVES) base/libbase.a $(CMOCKA_LIBS)
tests_base_test_containers_LDADD = $(BASE_TEST_LIBS)
tests_base_test_cupti_places_LDADD = $(BASE_TEST_LIBS)
tests_base_test_job_LDADD = $(BASE_TEST_LIBS)
tests_base_test_options_LDADD = $(BASE_TEST_LIBS)
tests_base_test_pace_LDADD = $(BASE_TEST_LIBS)
tests_base_test_path_LDADD = $(BASE_TEST_LIBS)
tests_base_test_settings_LDADD = $(BASE_TEST_LIBS)
tests_base_test_text_LDADD = $(BASE_TEST_LIBS)
tests_base_test_units_LDADD = $(BASE_TEST_LIBS)
EXTRA_DIST += tests/base/unit.h
