#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/graph/step_marks.h"
#include "analysis/phrase.h"

static void median_of_others_leaves_one_out(void **state)
{
    (void)state;
    const int64_t sorted[] = {1, 2, 2, 10, 20};
    assert_int_equal(gw_median_of_others(sorted, 5, 20), 2);
    assert_int_equal(gw_median_of_others(sorted, 5, 2), 6);
    assert_int_equal(gw_median_of_others(sorted, 5, 1), 6);
    assert_int_equal(gw_median_of_others(sorted, 2, 1), 2);
    assert_int_equal(gw_median_of_others(sorted, 2, 2), 1);
}

static void covers_count_overlaps_once(void **state)
{
    (void)state;
    gw_cover cover = GW_EMPTY_COVER;
    assert_int_equal(gw_cover_add(&cover, -5, 10), 15);
    assert_int_equal(gw_cover_add(&cover, 2, 4), 0);
    assert_int_equal(gw_cover_add(&cover, 8, 12), 2);
    assert_int_equal(gw_cover_until(&cover, 9), 14);

    gw_stretches stretches = {0};
    gw_stretches_add(&stretches, 0, 10);
    gw_stretches_add(&stretches, 5, 12);
    gw_stretches_add(&stretches, 20, 30);
    assert_int_equal(stretches.count, 2);
    assert_int_equal(gw_stretches_overlap(&stretches, 11, 25), 6);
    assert_int_equal(gw_stretches_overlap(&stretches, 12, 20), 0);
    free(stretches.items);
}

static size_t period_of(const uint64_t *sequence, int64_t count, int64_t window)
{
    gw_stretches windows = {0};
    for (int64_t start = 0; start < count; start += window)
        gw_push(&windows, {start, start + window});
    size_t period = gw_find_period(sequence, &windows);
    free(windows.items);
    return period;
}

static void periods_survive_start_up_and_near_repeats(void **state)
{
    (void)state;
    uint64_t sequence[320];
    /* Thirty equal buckets and a smaller last one. */
    for (size_t i = 0; i < 320; i++)
        sequence[i] = i < 10 ? 100 + i : (i - 10) % 31 == 30;
    assert_int_equal(period_of(sequence, 320, 320), 31);
    for (size_t i = 0; i < 320; i++)
        sequence[i] = i == 150 ? 9 : i % 3;
    assert_int_equal(period_of(sequence, 320, 320), 3);
    for (size_t i = 0; i < 320; i++)
        sequence[i] = i;
    assert_int_equal(period_of(sequence, 320, 320), 0);
    assert_int_equal(period_of(sequence, 0, 1), 0);
}

static void periods_are_found_within_windows(void **state)
{
    (void)state;
    uint64_t sequence[320];
    /* Steps of 13 different items, of which 32 in every 100 are recorded. */
    for (size_t i = 0; i < 320; i++)
        sequence[i] = (i / 32 * 100 + i % 32) % 13;
    assert_int_equal(period_of(sequence, 320, 32), 13);
    /* Windows that are alike, with no repeat in them, are no steps. */
    for (size_t i = 0; i < 320; i++)
        sequence[i] = i % 32;
    assert_int_equal(period_of(sequence, 320, 32), 0);
}

static void expect(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

static void names_lose_what_says_least(void **state)
{
    (void)state;
    const char *name = "void at::native::fill<4, at::Functor<float>, std::array<char*, 1ul> >(int)";
    expect(gw_short_name(name, 80),
           "at::native::fill<4, at::Functor<float>, std::array<char*, 1ul> >");
    expect(gw_short_name(name, 50), "fill<4, Functor<float>, array<char*, 1ul> >");
    expect(gw_short_name(name, 30), "fill<4, Functor<>, array<> >");
    expect(gw_short_name(name, 18), "fill<4, Functor...");
    expect(gw_short_name("Memcpy HtoD (Pinned -> Device)", 40), "Memcpy HtoD (Pinned -> Device)");
    expect(gw_short_name("ääääää_öööööö", 9), "äää...ööö");
    expect(gw_short_name("a\033[2J\xff", 40), "a?[2J?");
    expect(gw_short_ranks("0-3,7,9,11-20", 6), "0-3,7 and 11 more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(median_of_others_leaves_one_out),
        cmocka_unit_test(covers_count_overlaps_once),
        cmocka_unit_test(periods_survive_start_up_and_near_repeats),
        cmocka_unit_test(periods_are_found_within_windows),
        cmocka_unit_test(names_lose_what_says_least),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
