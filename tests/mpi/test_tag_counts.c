#include "tests/base/unit.h"
#include "wrapper/mpi/tag_counts.h"

enum {
    MESSAGES = 1500000,
    MOST_BYTES = 12 << 20
};

static size_t bytes_of(const gw_tag_counts *counts)
{
    return (counts->recent.capacity + counts->older.capacity + counts->forgotten.capacity) *
           sizeof(gw_map_slot);
}

TEST(channels_and_tags_count_apart)
{
    gw_tag_counts counts = {0};
    for (int64_t round = 0; round < 3; round++)
        for (uint32_t channel = 0; channel < 4; channel++) {
            assert_int_equal(gw_tag_counts_add(&counts, channel, 0, 1), round);
            assert_int_equal(gw_tag_counts_add(&counts, channel, INT32_MAX, 1), round);
        }
    assert_int_equal(gw_tag_counts_add(&counts, 0, 0, -1), 3);
    assert_int_equal(gw_tag_counts_add(&counts, 0, 0, 0), 2);
    gw_tag_counts_free(&counts);
}

TEST(the_quick_way_shares_its_counts_with_the_other)
{
    gw_tag_counts counts = {0};
    /* Tags that are 4 apart take each other's place among the latest. */
    for (int64_t round = 0; round < 3; round++)
        for (int32_t tag = 0; tag <= 8; tag += 4) {
            assert_int_equal(gw_tag_counts_next(&counts, 0, tag), 2 * round);
            assert_int_equal(gw_tag_counts_next(&counts, 0, tag), 2 * round + 1);
            assert_int_equal(gw_tag_counts_add(&counts, 0, tag, 1), 2 * round + 2);
            assert_int_equal(gw_tag_counts_add(&counts, 0, tag, -1), 2 * round + 3);
        }
    assert_int_equal(gw_tag_counts_next(&counts, 8, 8), 0);
    gw_tag_counts_free(&counts);
}

TEST(new_tags_stay_exact_in_bounded_memory)
{
    gw_tag_counts counts = {0};
    for (int32_t i = 0; i < MESSAGES; i++) {
        int32_t slightly_shuffled = 10 + (i ^ 3);
        assert_int_equal(gw_tag_counts_add(&counts, 1, slightly_shuffled, 1), 0);
        if (i % 1000 == 0)
            assert_int_equal(gw_tag_counts_add(&counts, 1, 5, 1), i / 1000);
        assert_true(bytes_of(&counts) <= MOST_BYTES);
    }
    assert_true(gw_tag_counts_add(&counts, 1, 100, 1) == GW_NULL);
    assert_int_equal(gw_tag_counts_add(&counts, 2, 100, 1), 0);
    gw_tag_counts_free(&counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(channels_and_tags_count_apart),
        cmocka_unit_test(the_quick_way_shares_its_counts_with_the_other),
        cmocka_unit_test(new_tags_stay_exact_in_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
