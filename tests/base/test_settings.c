#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "job/settings.h"
#include "tests/base/unit.h"

static gw_settings settings;

static gw_status read_from(const char *environment)
{
    set_environment(environment);
    gw_settings_free(&settings);
    return gw_settings_read(&settings);
}

TEST(by_default_everything_is_recorded)
{
    assert_int_equal(read_from("GPUWRAP_RANKS="), GW_OK);
    assert_int_equal(settings.trace, GW_TRACE_CUDA | GW_TRACE_API | GW_TRACE_NCCL | GW_TRACE_MPI |
                                         GW_TRACE_NVTX | GW_TRACE_STACKS | GW_TRACE_PORTS);
    assert_true(settings.profile_from_start);
    assert_int_equal(settings.duration, GW_NULL);
    assert_int_equal(settings.collectives.first, GW_NULL);
    assert_true(gw_settings_record_rank(&settings, 77));
    assert_true(gw_settings_record_device(&settings, 3, NULL));
}

TEST(each_variable_is_named_after_its_option)
{
    for (size_t i = 0; gw_settings_option(i); i++) {
        char expected[64];
        snprintf(expected, sizeof expected, "gpuwrap_%s", gw_settings_option(i)->name);
        for (char *dash; (dash = strchr(expected, '-'));)
            *dash = '_';
        assert_int_equal(strcasecmp(gw_settings_option(i)->variable, expected), 0);
    }
}

TEST(values_are_parsed)
{
    assert_int_equal(
        read_from("GPUWRAP_TRACE=mpi,gpu GPUWRAP_RANKS=0-3,8 GPUWRAP_DELAY=250ms "
                  "GPUWRAP_DURATION=2 GPUWRAP_MAX_SIZE=1M GPUWRAP_KEEP_LAST=10m "
                  "GPUWRAP_HANG_TIMEOUT=60s GPUWRAP_COLLECTIVES=100-199 GPUWRAP_QUIET=1"),
        GW_OK);
    assert_int_equal(settings.trace, GW_TRACE_MPI | GW_TRACE_CUDA);
    assert_true(gw_settings_record_rank(&settings, 8) && !gw_settings_record_rank(&settings, 4));
    assert_int_equal(settings.delay, 250000000);
    assert_int_equal(settings.duration, 2000000000);
    assert_int_equal(settings.max_size, 1048576);
    assert_int_equal(settings.keep_last, 600000000000);
    assert_int_equal(settings.hang_timeout, 60000000000);
    assert_true(settings.collectives.first == 100 && settings.collectives.last == 199);
    assert_true(settings.quiet && !settings.no_merge);

    assert_int_equal(read_from("GPUWRAP_COLLECTIVES=7-"), GW_OK);
    assert_true(settings.collectives.first == 7 && settings.collectives.last == INT64_MAX);
    assert_int_equal(read_from("GPUWRAP_SIGNAL=SIGUSR2"), GW_OK);
    assert_int_equal(settings.signal, SIGUSR2);
}

TEST(a_wrong_value_is_named_and_the_rest_are_kept)
{
    static const char *const examples[][2] = {
        {"GPUWRAP_TRACE=cuda,opengl", "--trace (GPUWRAP_TRACE): 'opengl' is none of"},
        {"GPUWRAP_RANKS=3-1", "--ranks (GPUWRAP_RANKS): '3-1'"},
        {"GPUWRAP_DURATION=0", "more than 0"},
        {"GPUWRAP_MAX_SIZE=big", "'big' is not a size"},
        {"GPUWRAP_SIGNAL=9", "'9' is not USR1"},
        {"GPUWRAP_COLLECTIVES=5", "'5' is not a range"},
        {"GPUWRAP_COLLECTIVES=9-5", "'9-5' is not a range"},
        {"GPUWRAP_FORCE=perhaps", "neither on nor off"},
        {"GPUWRAP_SAMPLE=0%", "more than 0%"},
        {"GPUWRAP_SAMPLE=101%", "at most 100%"},
        {"GPUWRAP_SAMPLE=5% GPUWRAP_COLLECTIVES=1-", "choose one of"},
        {"GPUWRAP_SIGNAL=USR1 GPUWRAP_NVTX_RANGE=step", "choose one of"},
    };
    for (size_t i = 0; i < GW_COUNT_OF(examples); i++) {
        char environment[128];
        snprintf(environment, sizeof environment, "GPUWRAP_CUPTI=kept %s", examples[i][0]);
        assert_int_equal(read_from(environment), GW_USAGE);
        assert_error_has(examples[i][1]);
        assert_string_equal(settings.cupti, "kept");
        assert_int_equal(settings.trace, GW_TRACE_ALL);
    }
}

TEST(folder_patterns_are_filled_in)
{
    char folder[256], expected[256], host[65];
    assert_int_equal(read_from(""), GW_OK);
    assert_int_equal(gw_settings_folder(&settings, "key", folder, sizeof folder), GW_OK);
    assert_string_equal(folder, "gpuwrap-key");

    assert_int_equal(read_from("GPUWRAP_OUTPUT=/a/%h.%p.%q{R}.%q{NONE}.100%% R=%p"), GW_OK);
    gethostname(host, sizeof host);
    snprintf(expected, sizeof expected, "/a/%s.%d.%%p.unset.100%%", host, (int)getpid());
    assert_int_equal(gw_settings_folder(&settings, "key", folder, sizeof folder), GW_OK);
    assert_string_equal(folder, expected);
    assert_int_equal(gw_settings_folder(&settings, "key", folder, strlen(expected)), GW_USAGE);

    static const char *const wrong[] = {"GPUWRAP_OUTPUT=a%", "GPUWRAP_OUTPUT=%x",
                                        "GPUWRAP_OUTPUT=%q{R", "GPUWRAP_OUTPUT=%q"};
    for (size_t i = 0; i < GW_COUNT_OF(wrong); i++) {
        assert_int_equal(read_from(wrong[i]), GW_OK);
        assert_int_equal(gw_settings_folder(&settings, "key", folder, sizeof folder), GW_USAGE);
    }
}

TEST(devices_match_by_number_or_uuid)
{
    assert_int_equal(read_from("GPUWRAP_TRACE_DEVICES=2-3,GPU-8f6e,MIG-77"), GW_OK);
    assert_true(gw_settings_record_device(&settings, 3, NULL));
    assert_true(gw_settings_record_device(&settings, 0, "GPU-8F6E1234"));
    assert_true(gw_settings_record_device(&settings, 0, "GPU-7712"));
    assert_false(gw_settings_record_device(&settings, 0, "GPU-8f6f"));
    assert_false(gw_settings_record_device(&settings, 0, ""));
    assert_int_equal(read_from("GPUWRAP_TRACE_DEVICES=none"), GW_OK);
    assert_false(gw_settings_record_device(&settings, 0, "GPU-8f6e"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_default_everything_is_recorded),
        cmocka_unit_test(each_variable_is_named_after_its_option),
        cmocka_unit_test(values_are_parsed),
        cmocka_unit_test(a_wrong_value_is_named_and_the_rest_are_kept),
        cmocka_unit_test(folder_patterns_are_filled_in),
        cmocka_unit_test(devices_match_by_number_or_uuid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
