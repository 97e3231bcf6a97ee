#include <math.h>

#include "base/rank_list.h"
#include "base/units.h"
#include "tests/base/unit.h"

typedef struct {
    const char *text;
    int64_t value;
} example;

static void expect_parsed(gw_status (*parse)(const char *, int64_t *), const example *examples,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t value = GW_NULL;
        gw_status status = parse(examples[i].text, &value);
        if (value != examples[i].value || status != (value == GW_NULL ? GW_USAGE : GW_OK))
            fail_msg("'%s' gave %lld", examples[i].text, (long long)value);
    }
}

TEST(durations_are_parsed)
{
    static const example examples[] = {
        {"250ms", 250000000},
        {"60s", 60000000000},
        {"10m", 600000000000},
        {"10min", 600000000000},
        {"1.5h", 5400000000000},
        {"2d", 172800000000000},
        {"3", 3000000000},
        {".25", 250000000},
        {"0.1s", 100000000},
        {"7us", 7000},
        {"9 ns", 9},
        {"0", 0},
        {"", GW_NULL},
        {"s", GW_NULL},
        {"-1s", GW_NULL},
        {"1x", GW_NULL},
        {"1e3", GW_NULL},
        {"1.2.3", GW_NULL},
        {".", GW_NULL},
        {"1,5s", GW_NULL},
        {"nan", GW_NULL},
        {"9999999999d", GW_NULL},
        {"99999999999999999999", GW_NULL},
    };
    expect_parsed(gw_parse_duration, examples, GW_COUNT_OF(examples));
    assert_error_has("'99999999999999999999' is not a duration");
}

TEST(sizes_are_parsed)
{
    static const example examples[] = {
        {"4096", 4096},         {"64K", 65536},     {"64k", 65536},        {"100M", 104857600},
        {"1.5GiB", 1610612736}, {"10MB", 10000000}, {"2T", 2199023255552}, {"12B", 12},
        {"M", GW_NULL},         {"-5M", GW_NULL},   {"5Q", GW_NULL},       {"8388608T", GW_NULL},
    };
    expect_parsed(gw_parse_size, examples, GW_COUNT_OF(examples));
}

TEST(percentages_counts_and_switches_are_parsed)
{
    double fraction;
    assert_true(gw_parse_percentage("5%", &fraction) == GW_OK && fraction == 0.05);
    assert_true(gw_parse_percentage("0.25", &fraction) == GW_OK && fraction == 0.25);
    assert_true(gw_parse_percentage("150%", &fraction) == GW_OK && fraction == 1.5);
    assert_int_equal(gw_parse_percentage("5", &fraction), GW_USAGE);

    int64_t count;
    assert_true(gw_parse_count("9", 1, 9, &count) == GW_OK && count == 9);
    assert_int_equal(gw_parse_count("10", 1, 9, &count), GW_USAGE);
    assert_int_equal(gw_parse_count("", 0, 9, &count), GW_USAGE);
    assert_int_equal(gw_parse_count("3x", 0, 9, &count), GW_USAGE);

    bool on;
    assert_true(gw_parse_switch("Yes", &on) == GW_OK && on);
    assert_true(gw_parse_switch("off", &on) == GW_OK && !on);
    assert_int_equal(gw_parse_switch("maybe", &on), GW_USAGE);
}

#define assert_shown(shown, expected)                 \
    do {                                              \
        gw_shown shown_ = shown;                      \
        assert_string_equal(shown_.text, (expected)); \
    } while (0)

TEST(quantities_are_shown_to_three_digits)
{
    assert_shown(gw_show_duration(0), "0 ns");
    assert_shown(gw_show_duration(12149000), "12.1 ms");
    assert_shown(gw_show_duration(7900000), "7.9 ms");
    assert_shown(gw_show_duration(1050), "1.05 us");
    assert_shown(gw_show_duration(999700), "1 ms");
    assert_shown(gw_show_duration(-40000), "-40 us");
    assert_shown(gw_show_duration(600000000000), "10 min");
    assert_shown(gw_show_duration(108000000000000), "30 h");
    assert_shown(gw_show_duration(GW_NULL), "unknown");
    assert_shown(gw_show_size(1000), "1000 B");
    assert_shown(gw_show_size(67108864), "64 MiB");
    assert_shown(gw_show_size(INT64_MAX), "8388608 TiB");
    assert_shown(gw_show_percentage(0.31), "31%");
    assert_shown(gw_show_percentage(0.0025), "0.25%");
    assert_shown(gw_show_percentage(NAN), "unknown");
}

TEST(rank_lists_are_checked_and_tested)
{
    static const char *const wrong[] = {"",   ",", "1,",  ",1",    "3-1",  "1-",
                                        "-1", "a", "1 2", "1-2-3", "1,,2", "4294967296"};
    for (size_t i = 0; i < GW_COUNT_OF(wrong); i++)
        if (gw_rank_list_check(wrong[i]) != GW_USAGE)
            fail_msg("'%s' was accepted", wrong[i]);
    assert_int_equal(gw_rank_list_check("8,0-3"), GW_OK);
    for (int64_t rank = -1; rank < 12; rank++)
        assert_int_equal(gw_rank_list_has("8,0-3", rank), rank == 8 || (rank >= 0 && rank <= 3));
}

TEST(folding_keeps_the_order)
{
    static const int64_t ranks[] = {5, 0, 1, 2, 3, 9, 8, 11, 12};
    char *all = gw_rank_list_fold(ranks, GW_COUNT_OF(ranks)), *none = gw_rank_list_fold(NULL, 0);
    assert_string_equal(all, "5,0-3,9,8,11-12");
    assert_string_equal(none, "");
    free(all);
    free(none);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_parsed),
        cmocka_unit_test(sizes_are_parsed),
        cmocka_unit_test(percentages_counts_and_switches_are_parsed),
        cmocka_unit_test(quantities_are_shown_to_three_digits),
        cmocka_unit_test(rank_lists_are_checked_and_tested),
        cmocka_unit_test(folding_keeps_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
