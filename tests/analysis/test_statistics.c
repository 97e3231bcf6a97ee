#include "analysis/folding.h"
#include "analysis/stretches.h"
#include "tests/base/unit.h"

TEST(medians_and_quantiles_interpolate)
{
    assert_int_equal(gw_median((int64_t[]){9, -4, 5}, 3), 5);
    assert_int_equal(gw_median((int64_t[]){20, 2, 1, 10}, 4), 6);
    assert_int_equal(gw_median((int64_t[]){7}, 1), 7);
    assert_int_equal(gw_median(NULL, 0), GW_NULL);

    int64_t values[] = {10, 20, 100, 0, 20};
    gw_sort_numbers(values, 5);
    assert_memory_equal(values, ((int64_t[]){0, 10, 20, 20, 100}), sizeof values);
    assert_int_equal(gw_quantile(values, 5, 0), 0);
    assert_int_equal(gw_quantile(values, 5, 0.875), 60);
    assert_int_equal(gw_quantile(values, 5, 1), 100);
    assert_int_equal(gw_quantile(values, 0, 0.5), GW_NULL);
    assert_int_equal(gw_count_below(values, 5, 20), 2);
    assert_int_equal(gw_count_below(values, 5, 101), 5);
}

TEST(what_is_unknown_has_no_ratio_and_no_magnitude)
{
    assert_true(gw_ratio(3, 4) == 0.75);
    assert_true(isnan(gw_ratio(GW_NULL, 4)) && isnan(gw_ratio(3, GW_NULL)));
    assert_true(isnan(gw_ratio(3, 0)));
    assert_int_equal(gw_magnitude(1023), 10);
    assert_int_equal(gw_magnitude(1024), 11);
    assert_int_equal(gw_magnitude(GW_NULL), 0);
}

TEST(covers_count_overlaps_once)
{
    gw_cover cover = GW_EMPTY_COVER;
    assert_int_equal(gw_cover_add(&cover, -5, 10), 15);
    assert_int_equal(gw_cover_add(&cover, 2, 4), 0);
    assert_int_equal(gw_cover_add(&cover, 8, 12), 2);
    assert_int_equal(gw_cover_until(&cover, 9), 14);
    assert_int_equal(gw_cover_until(&cover, 50), 17);
}

TEST(stretches_join_where_they_touch)
{
    gw_stretches stretches = {0};
    assert_int_equal(gw_stretches_overlap(&stretches, 0, 100), 0);
    gw_stretches_add(&stretches, 0, 10);
    gw_stretches_add(&stretches, 5, 8);
    gw_stretches_add(&stretches, 10, 12);
    gw_stretches_add(&stretches, 15, 15);
    gw_stretches_add(&stretches, 20, 30);
    assert_int_equal(stretches.count, 2);
    assert_int_equal(gw_stretches_find(&stretches, 11), 0);
    assert_int_equal(gw_stretches_find(&stretches, 12), 1);
    assert_int_equal(gw_stretches_find(&stretches, 30), 2);
    assert_int_equal(gw_stretches_overlap(&stretches, 11, 25), 6);
    assert_int_equal(gw_stretches_overlap(&stretches, 12, 20), 0);
    assert_int_equal(gw_stretches_overlap(&stretches, INT64_MIN, INT64_MAX), 22);
    free(stretches.items);
}

TEST(folding_lists_each_rank_of_a_group_once)
{
    gw_folding folding = {0};
    gw_folding_add(&folding, 9, 1, 0);
    gw_folding_add(&folding, 9, 2, GW_NULL);
    gw_folding_add(&folding, 9, 1, 0);
    const gw_group *group = gw_folding_add(&folding, 9, 1, 3);
    assert_int_equal(folding.groups.count, 2);
    assert_ptr_equal(group, folding.groups.items);
    assert_int_equal(group->ranks.count, 2);
    assert_int_equal(group->ranks.items[1], 3);
    assert_int_equal(group[1].ranks.count, 0);
    gw_folding_free(&folding);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(medians_and_quantiles_interpolate),
        cmocka_unit_test(what_is_unknown_has_no_ratio_and_no_magnitude),
        cmocka_unit_test(covers_count_overlaps_once),
        cmocka_unit_test(stretches_join_where_they_touch),
        cmocka_unit_test(folding_lists_each_rank_of_a_group_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
