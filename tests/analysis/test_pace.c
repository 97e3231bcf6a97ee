/* Paces are planted step by step, and read off four times a second, as a watched job's are. */
#include "analysis/pace/pace.h"
#include "base/units.h"
#include "tests/base/unit.h"

#define BEAT (250 * GW_MILLISECOND)

typedef struct {
    gw_spans spans;
    int64_t now, counted_at, uncounted;
    uint64_t draws;
} job;

static double seconds(int64_t time)
{
    return (double)time / GW_SECOND;
}

/* From -1 to 1. */
static double draw(job *j)
{
    return (double)(gw_hash_mix(7, ++j->draws) >> 11) * 0x1p-52 - 1;
}

/* Time goes by, and then there are some events. */
static void advance(job *j, double length, int64_t events)
{
    int64_t beat = (j->now / BEAT + 1) * BEAT;
    j->now += gw_scale(GW_SECOND, length);
    if (j->now >= beat && j->uncounted) {
        gw_spans_add(&j->spans, (gw_span){j->counted_at, beat, beat - j->counted_at, j->uncounted});
        j->counted_at = beat;
        j->uncounted = 0;
    }
    j->uncounted += events;
}

static void run_until(job *j, double end, double step, double noise)
{
    while (seconds(j->now) < end)
        advance(j, step * (1 + noise * draw(j)), 1);
}

static gw_pace_history finish(job *j)
{
    gw_pace_history history = gw_find_pace_history(&j->spans);
    free(j->spans.items);
    return history;
}

static void assert_slow(const gw_slow_period *slow, double start, double within, double factor)
{
    assert_float_equal(seconds(slow->during.start), start, within);
    assert_float_equal(slow->pace / slow->usual, factor, 0.04 * factor);
}

static void assert_none(job *j)
{
    gw_pace_history history = finish(j);
    assert_int_equal(history.slow.count, 0);
    gw_pace_history_free(&history);
}

TEST(a_slowdown_has_its_start_its_size_and_its_end)
{
    job j = {0};
    run_until(&j, 40, 0.01, 0.2);
    run_until(&j, 70, 0.013, 0.2);
    run_until(&j, 100, 0.01, 0.2);
    gw_pace_history history = finish(&j);
    assert_int_equal(history.slow.count, 1);
    assert_slow(history.slow.items, 40, 0.5, 1.3);
    assert_true(history.slow.items->recovered && !history.slow.items->gradual);
    assert_float_equal(seconds(history.slow.items->during.end), 70, 0.5);
    assert_float_equal(seconds(history.slow.items->lost), 30 * (1 - 1 / 1.3), 0.4);
    assert_int_equal(history.periods.count, 3);
    gw_pace_history_free(&history);
}

TEST(noise_of_any_step_length_is_none)
{
    static const double steps[] = {0.002, 0.03, 0.11, 0.3, 0.9, 4};
    for (uint64_t seed = 0; seed < 120; seed++) {
        job j = {.draws = seed << 32};
        /* The pace also wanders by a few percent, for ten seconds at a time. */
        for (int end = 10; end <= 480; end += 10)
            run_until(&j, end, steps[seed % GW_COUNT_OF(steps)] * (1 + 0.03 * draw(&j)), 0.2);
        assert_none(&j);
    }
}

TEST(warming_up_and_checkpoints_are_none)
{
    job warming = {0}, saving = {0}, setting_up = {0};
    run_until(&warming, 20, 0.03, 0.05);
    run_until(&warming, 100, 0.01, 0.05);
    assert_none(&warming);
    for (int end = 100; end <= 300; end += 50) {
        run_until(&saving, end, 0.02, 0.05);
        advance(&saving, 15, 0);
    }
    run_until(&saving, 320, 0.02, 0.05);
    assert_none(&saving);
    run_until(&setting_up, 2, 0.0001, 0.05);
    run_until(&setting_up, 300, 0.02, 0.05);
    assert_none(&setting_up);
}

/* As in training: nothing during the forward pass, and then an all-reduce for each bucket. */
TEST(steps_of_seconds_with_bursts_of_events_show_one)
{
    job j = {0};
    double onset = 0;
    for (int step = 0; step < 30; step++) {
        onset = step == 18 ? seconds(j.now) : onset;
        advance(&j, (step < 18 ? 2 : 3.5) * (1 + 0.02 * draw(&j)), 0);
        for (int bucket = 0; bucket < 37; bucket++)
            advance(&j, 3.0 / 37, 1);
    }
    gw_pace_history history = finish(&j);
    assert_int_equal(history.slow.count, 1);
    assert_slow(history.slow.items, onset, 5, 1.3);
    gw_pace_history_free(&history);
}

TEST(so_does_a_job_that_is_stopped_now_and_then)
{
    job j = {0};
    run_until(&j, 60, 0.01, 0.05);
    while (seconds(j.now) < 120) {
        advance(&j, 1.5, 0);
        run_until(&j, seconds(j.now) + 3, 0.01, 0.05);
    }
    gw_pace_history history = finish(&j);
    assert_int_equal(history.slow.count, 1);
    assert_slow(history.slow.items, 60, 2, 1.5);
    gw_pace_history_free(&history);
}

TEST(so_does_one_that_all_but_stops)
{
    job j = {0};
    run_until(&j, 12, 0.0001, 0.05);
    run_until(&j, 20, 0.01, 0.05);
    gw_pace_history history = finish(&j);
    assert_int_equal(history.slow.count, 1);
    assert_slow(history.slow.items, 12, 0.5, 100);
    gw_pace_history_free(&history);
}

TEST(unrest_or_an_odd_step_before_a_gap_is_not_the_onset)
{
    job j = {0}, sampled = {0};
    run_until(&j, 28, 0.01, 0.02);
    run_until(&j, 30, 0.0118, 0.02);
    run_until(&j, 60, 0.022, 0.02);
    gw_pace_history history = finish(&j);
    assert_slow(history.slow.items, 30, 0.3, 2.2);
    gw_pace_history_free(&history);

    for (int step = 0; step < 600; step++) {
        int64_t time = (step < 299 ? 10 : 20) * GW_MILLISECOND;
        sampled.now += step == 300 ? 5 * GW_SECOND : 0;
        gw_spans_add(&sampled.spans, (gw_span){sampled.now, sampled.now + time, time, 1});
        sampled.now += time;
    }
    history = finish(&sampled);
    assert_float_equal(seconds(history.slow.items->before.end), 3, 0.05);
    assert_slow(history.slow.items, 8, 0.05, 2);
    gw_pace_history_free(&history);
}

TEST(a_second_fault_is_held_against_the_first)
{
    job j = {0};
    run_until(&j, 100, 0.01, 0.05);
    run_until(&j, 200, 0.012, 0.05);
    run_until(&j, 300, 0.024, 0.05);
    gw_pace_history history = finish(&j);
    assert_int_equal(history.slow.count, 2);
    assert_slow(&history.slow.items[0], 100, 0.5, 1.2);
    assert_slow(&history.slow.items[1], 200, 0.5, 2);
    assert_false(history.slow.items[0].recovered);
    gw_pace_history_free(&history);
}

TEST(a_creeping_one_is_gradual)
{
    job j = {0};
    for (int end = 1; end <= 600; end++)
        run_until(&j, end, 0.01 * (1 + end / 1500.0), 0.05);
    gw_pace_history history = finish(&j);
    assert_int_equal(history.slow.count, 1);
    assert_true(history.slow.items->gradual && !history.slow.items->recovered);
    gw_pace_history_free(&history);
}

TEST(the_last_minute_of_thirty_hours_shows_in_bounded_memory)
{
    job j = {0};
    run_until(&j, 30 * 3600, 0.2, 0.05);
    run_until(&j, 30 * 3600 + 60, 0.3, 0.05);
    assert_true(j.spans.capacity * sizeof(gw_span) < 4 << 20);
    gw_pace_history history = finish(&j);
    assert_int_equal(history.slow.count, 1);
    assert_slow(history.slow.items, 30 * 3600, 4, 1.5);
    gw_pace_history_free(&history);
}

/* Two seconds at a pace in milliseconds. */
static gw_window window_at(int64_t second, int64_t pace)
{
    gw_stretch time = {second * GW_SECOND, (second + 2) * GW_SECOND};
    return (gw_window){time, {time.start, time.end, 2 * GW_SECOND, 2000 / pace}};
}

TEST(windows_stand_for_the_time_that_went_at_their_pace)
{
    gw_period periods[] = {{{0, 100 * GW_SECOND}, 10e6},
                           {{100 * GW_SECOND, 400 * GW_SECOND}, 20e6},
                           {{400 * GW_SECOND, 450 * GW_SECOND}, 10e6},
                           {{450 * GW_SECOND, 500 * GW_SECOND}, 40e6}};
    /* The first holds the start, the third a passing hiccup, and the last two periods have none. */
    gw_window all[] = {window_at(0, 10), window_at(5, 10), window_at(50, 16), window_at(103, 20)};
    gw_window_groups groups = gw_weigh_windows(&(gw_windows){all, 4, 4},
                                               &(gw_pace_history){.periods = {periods, 4, 4}}, 2);
    static const double expected[] = {2, 96 + 50, 2, 300};
    assert_int_equal(groups.count, 4);
    for (size_t i = 0; i < groups.count; i++)
        assert_float_equal(seconds(groups.items[i].stands_for), expected[i], 0.01);
    free(groups.items);
}

static double first_stands_for(gw_window first, gw_window second, double later_pace)
{
    gw_period periods[] = {{{0, 100 * GW_SECOND}, 10e6},
                           {{100 * GW_SECOND, 200 * GW_SECOND}, later_pace}};
    gw_window all[] = {first, second};
    gw_window_groups groups = gw_weigh_windows(
        &(gw_windows){all, 2, 2}, &(gw_pace_history){.periods = {periods, 2, 2}}, 1.25);
    double time = seconds(groups.items->stands_for);
    free(groups.items);
    return time;
}

TEST(the_first_window_serves_where_the_next_is_disturbed_or_holds_the_onset)
{
    assert_float_equal(first_stands_for(window_at(0, 10), window_at(50, 20), 30e6), 98, 0.01);
    assert_float_equal(first_stands_for(window_at(0, 10), window_at(99, 12), 12e6), 100, 0.01);
    /* Two that agree show what recording costs. */
    assert_float_equal(first_stands_for(window_at(0, 20), window_at(50, 20), 30e6), 2, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slowdown_has_its_start_its_size_and_its_end),
        cmocka_unit_test(noise_of_any_step_length_is_none),
        cmocka_unit_test(warming_up_and_checkpoints_are_none),
        cmocka_unit_test(steps_of_seconds_with_bursts_of_events_show_one),
        cmocka_unit_test(so_does_a_job_that_is_stopped_now_and_then),
        cmocka_unit_test(so_does_one_that_all_but_stops),
        cmocka_unit_test(unrest_or_an_odd_step_before_a_gap_is_not_the_onset),
        cmocka_unit_test(a_second_fault_is_held_against_the_first),
        cmocka_unit_test(a_creeping_one_is_gradual),
        cmocka_unit_test(the_last_minute_of_thirty_hours_shows_in_bounded_memory),
        cmocka_unit_test(windows_stand_for_the_time_that_went_at_their_pace),
        cmocka_unit_test(the_first_window_serves_where_the_next_is_disturbed_or_holds_the_onset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
