/* The fit on small cases whose answers can be worked out by hand. */
#include "tests/base/unit.h"
#include "tests/clock/job.h"

enum {
    MOST_CLOCKS = 4
};

/* Clock i reads true time plus `ahead[i]`. */
static struct {
    int64_t ahead[MOST_CLOCKS];
    gw_clock_input clocks[MOST_CLOCKS];
    GW_VEC(gw_clock_meeting) meetings;
    GW_VEC(gw_clock_party) parties;
    gw_clock_model *models;
    size_t count;
    bool paired_by_order;
} scene;

static int clear(void **state)
{
    (void)state;
    gw_clock_models_free(scene.models, scene.count);
    free(scene.meetings.items);
    free(scene.parties.items);
    scene = (__typeof__(scene)){0};
    return 0;
}

static void meet(bool ends_together)
{
    gw_push(&scene.meetings,
            (gw_clock_meeting){scene.parties.count, 0, ends_together, GW_LIBRARY_NCCL, false});
}

static void join(int32_t clock, int64_t start, int64_t end, bool source, bool sink)
{
    int64_t ahead = scene.ahead[clock];
    gw_push(&scene.parties, (gw_clock_party){start + ahead, end + ahead, clock, source, sink});
    scene.meetings.items[scene.meetings.count - 1].count++;
}

/* Both arrive 30 us before the end; `b` does all of it `slip` later. */
static void pair(int32_t a, int32_t b, int64_t end, int64_t slip)
{
    meet(true);
    join(a, end - 30 * US, end, true, true);
    join(b, end - 30 * US + slip, end + slip, true, true);
}

static void fit(size_t count, int64_t span, bool imported)
{
    for (size_t i = 0; i < count; i++) {
        scene.clocks[i].first = scene.ahead[i];
        scene.clocks[i].last = scene.ahead[i] + span;
        scene.clocks[i].imported = imported;
    }
    scene.count = count;
    scene.models = gw_clock_fit(&(gw_clock_problem){scene.clocks, count, scene.meetings.items,
                                                    scene.meetings.count, scene.parties.items,
                                                    scene.paired_by_order});
}

static void expect(size_t clock, gw_clock_source source, int64_t offset, int64_t within)
{
    const gw_clock_row *row = &scene.models[clock].summary;
    assert_int_equal(row->source, source);
    assert_in_range(llabs(row->offset - offset), 0, within);
    if (source == GW_CLOCK_WALL || source == GW_CLOCK_FAILED)
        assert_true(row->below == GW_NULL && row->above == GW_NULL);
}

TEST(one_clock_is_its_own_reference)
{
    pair(0, 0, MS, 0);
    fit(1, SECOND, false);
    expect(0, GW_CLOCK_REFERENCE, 0, 0);
    assert_true(scene.models->summary.below == 0 && scene.models->summary.above == 0);
    assert_int_equal(scene.models->summary.evidence, 0);
    assert_int_equal(gw_clock_align(scene.models, 1234), 1234);
    assert_true(gw_clock_align(scene.models, GW_NULL) == GW_NULL);
}

TEST(a_late_arrival_makes_the_bounds_lopsided)
{
    scene.ahead[1] = 1700000000 * SECOND;
    meet(true);
    join(0, 0, 5 * MS, true, true);
    join(1, 5 * MS - 30 * US, 5 * MS, true, true);
    fit(2, 10 * MS, false);
    expect(1, GW_CLOCK_OPERATIONS, -scene.ahead[1], 0);
    assert_in_range(scene.models[1].summary.above, 35 * US, 36 * US);
    assert_in_range(scene.models[1].summary.below, 5005 * US, 5010 * US);
}

TEST(noise_on_a_short_trace_invents_no_drift)
{
    static const int64_t slips[] = {-9, 4, -6, -2, 7, -3, 1, 8, -1, 9, 3, 6};
    scene.ahead[1] = SECOND;
    for (size_t i = 0; i < GW_COUNT_OF(slips); i++)
        pair(0, 1, (int64_t)(i + 1) * 10 * MS, slips[i] * US);
    fit(2, 130 * MS, false);
    expect(1, GW_CLOCK_OPERATIONS, -SECOND, 5 * US);
    for (size_t i = 0; i < scene.models[1].knot_count; i++)
        assert_int_equal(scene.models[1].knots[i].offset, scene.models[1].summary.offset);
}

/* 2 ppm over 20 s is 40 us, which a constant offset would fit within the 30 us each way. */
TEST(a_slow_drift_is_followed_though_a_constant_fits)
{
    for (int64_t i = 0; i <= 200; i++)
        pair(0, 1, i * 100 * MS, i * 200);
    fit(2, 20 * SECOND, false);
    assert_in_range(llabs(gw_clock_align(&scene.models[1], 0)), 0, US);
    assert_in_range(llabs(gw_clock_align(&scene.models[1], 20 * SECOND + 40 * US) - 20 * SECOND), 0,
                    US);
}

TEST(ends_that_one_kind_of_collective_skews_do_not_count)
{
    for (int64_t i = 1; i <= 40; i++) {
        meet(true);
        join(0, i * 5 * MS - 3 * MS, i * 5 * MS, true, true);
        join(1, i * 5 * MS - 250 * US, i * 5 * MS - (i % 2 ? 120 + i * 7 % 60 : i % 6) * US, true,
             true);
    }
    fit(2, 205 * MS, false);
    expect(1, GW_CLOCK_OPERATIONS, 0, 5 * US);
}

TEST(imports_that_fit_stay_unshifted)
{
    for (int64_t i = 1; i <= 10; i++)
        pair(0, 1, i * MS, i == 5 ? 33 * US : 3 * US);
    fit(2, 11 * MS, true);
    expect(1, GW_CLOCK_UNSHIFTED, 0, 0);
    assert_in_range(scene.models[1].summary.below, 35 * US, 45 * US);
    assert_int_equal(scene.models[1].summary.evidence, 10);
}

TEST(one_import_out_of_line_has_all_estimated)
{
    scene.ahead[1] = 10 * US;
    scene.ahead[2] = 300 * US;
    for (int64_t i = 1; i <= 10; i++) {
        pair(0, 1, i * MS, 0);
        pair(1, 2, i * MS + 500 * US, 0);
    }
    fit(3, 11 * MS, true);
    expect(1, GW_CLOCK_OPERATIONS, -10 * US, 0);
    expect(2, GW_CLOCK_OPERATIONS, -300 * US, 0);
    assert_true(scene.models[2].summary.above >= scene.models[1].summary.above + 30 * US);
}

/* Ten steps of 1 ms in a window of 11 ms, with the second clock `ahead`. */
static const gw_clock_model *fit_steps(int64_t ahead, bool paired_by_order)
{
    clear(NULL);
    scene.ahead[1] = ahead;
    scene.paired_by_order = paired_by_order;
    for (int64_t i = 1; i <= 10; i++)
        pair(0, 1, i * MS, 0);
    fit(2, 11 * MS, true);
    expect(1, GW_CLOCK_OPERATIONS, -ahead, 0);
    return &scene.models[1];
}

TEST(a_shift_that_may_be_whole_steps_has_bounds_that_include_none)
{
    const gw_clock_model *model = fit_steps(2 * MS, true);
    assert_in_range(model->summary.above, 2 * MS, 2 * MS + 50 * US);
    assert_in_range(model->summary.below, 0, 50 * US);
    for (size_t i = 0; i < model->knot_count; i++)
        assert_true(model->knots[i].offset + model->knots[i].above >= 0);
    assert_in_range(fit_steps(-MS, true)->summary.below, MS, MS + 50 * US);

    assert_in_range(fit_steps(2 * MS, false)->summary.above, 0, 50 * US);
    assert_in_range(fit_steps(300 * US, true)->summary.above, 0, 50 * US);
    assert_in_range(fit_steps(SECOND, true)->summary.above, 0, 50 * US);
}

TEST(messages_one_way_bound_one_side)
{
    scene.ahead[1] = SECOND;
    for (int64_t i = 1; i <= 10; i++) {
        meet(false);
        join(0, i * MS, i * MS + US, true, false);
        join(1, i * MS - 100 * US, i * MS + 8 * US, false, true);
    }
    fit(2, 11 * MS, false);
    expect(1, GW_CLOCK_OPERATIONS, -SECOND, 8 * US);
    assert_true(scene.models[1].summary.above == GW_NULL);
    assert_in_range(scene.models[1].summary.below, 0, 10 * US);
}

TEST(a_group_apart_takes_the_wall_clock_and_is_aligned_within)
{
    for (int i = 1; i < 4; i++) {
        scene.ahead[i] = i * SECOND;
        scene.clocks[i].to_wall = i * MS - i * SECOND;
    }
    for (int64_t i = 1; i <= 10; i++)
        pair(2, 3, i * MS, 0);
    fit(4, 11 * MS, false);
    expect(1, GW_CLOCK_WALL, MS - SECOND, 0);
    expect(2, GW_CLOCK_WALL, 2 * MS - 2 * SECOND, 0);
    expect(3, GW_CLOCK_WALL, 2 * MS - 3 * SECOND, 0);
}

static void fit_with_wrong_matches(int64_t wrong)
{
    scene.ahead[1] = scene.ahead[2] = SECOND;
    for (int64_t i = 0; i < 20; i++) {
        pair(0, 1, (i + 1) * 10 * MS, i * 7 % 20 < wrong ? (i + 1) * 2 * MS : 0);
        pair(0, 2, (i + 1) * 10 * MS + MS, 0);
    }
    fit(3, 250 * MS, true);
    expect(2, GW_CLOCK_OPERATIONS, -SECOND, 0);
    assert_int_equal(scene.models[1].summary.outvoted, wrong);
}

TEST(a_fifth_of_wrong_matches_is_outvoted)
{
    fit_with_wrong_matches(4);
    expect(1, GW_CLOCK_OPERATIONS, -SECOND, 0);
}

TEST(more_than_a_fifth_fails_that_clock_alone)
{
    fit_with_wrong_matches(5);
    expect(1, GW_CLOCK_FAILED, 0, 0);
}

TEST(mismatched_operations_count_against_a_clock)
{
    for (int64_t i = 0; i < 10; i++) {
        pair(0, 1, (i + 1) * MS, 0);
        scene.meetings.items[2 * i].mismatched = i < 3;
        pair(0, 2, (i + 1) * MS + 500 * US, 0);
        scene.meetings.items[2 * i + 1].mismatched = i < 2;
    }
    fit(3, 11 * MS, true);
    expect(1, GW_CLOCK_FAILED, 0, 0);
    expect(2, GW_CLOCK_UNSHIFTED, 0, 0);
    assert_int_equal(scene.models[2].summary.outvoted, 2);
}

TEST(a_presumed_order_gives_an_estimate_but_no_bound)
{
    scene.ahead[1] = SECOND;
    meet(true);
    join(0, 0, MS, false, false);
    join(1, 0, MS, false, false);
    fit(2, 2 * MS, true);
    expect(1, GW_CLOCK_OPERATIONS, -SECOND, 0);
    assert_true(scene.models[1].summary.below == GW_NULL &&
                scene.models[1].summary.above == GW_NULL);
}

TEST(missing_stamps_are_no_evidence)
{
    pair(0, 1, MS, 0);
    scene.parties.items[1].start = scene.parties.items[1].end = GW_NULL;
    meet(true);
    fit(2, 2 * MS, false);
    expect(1, GW_CLOCK_WALL, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(one_clock_is_its_own_reference, clear),
        cmocka_unit_test_teardown(a_late_arrival_makes_the_bounds_lopsided, clear),
        cmocka_unit_test_teardown(noise_on_a_short_trace_invents_no_drift, clear),
        cmocka_unit_test_teardown(a_slow_drift_is_followed_though_a_constant_fits, clear),
        cmocka_unit_test_teardown(ends_that_one_kind_of_collective_skews_do_not_count, clear),
        cmocka_unit_test_teardown(imports_that_fit_stay_unshifted, clear),
        cmocka_unit_test_teardown(one_import_out_of_line_has_all_estimated, clear),
        cmocka_unit_test_teardown(a_shift_that_may_be_whole_steps_has_bounds_that_include_none,
                                  clear),
        cmocka_unit_test_teardown(messages_one_way_bound_one_side, clear),
        cmocka_unit_test_teardown(a_group_apart_takes_the_wall_clock_and_is_aligned_within, clear),
        cmocka_unit_test_teardown(a_fifth_of_wrong_matches_is_outvoted, clear),
        cmocka_unit_test_teardown(more_than_a_fifth_fails_that_clock_alone, clear),
        cmocka_unit_test_teardown(mismatched_operations_count_against_a_clock, clear),
        cmocka_unit_test_teardown(a_presumed_order_gives_an_estimate_but_no_bound, clear),
        cmocka_unit_test_teardown(missing_stamps_are_no_evidence, clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
