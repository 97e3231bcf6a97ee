#include "base/map.h"
#include "base/pace.h"
#include "base/units.h"
#include "tests/base/unit.h"

/* Steps whose events all fall in their last `busy` share, looked at four times a second. */
typedef struct {
    double step, busy, events, jitter;
    double done, length; /* steps so far, and the seconds that the present one takes */
    int64_t counted, looks;
    gw_pace pace;
    int changes;
    gw_pace_change change;
    double noticed_after;
} job;

static double chance(job *j)
{
    return (double)(gw_hash_mix(7, (uint64_t)(j->looks + (int64_t)j->done)) % 2001) / 1000 - 1;
}

static void advance(job *j, double seconds)
{
    while (seconds > 0) {
        double whole = (double)(int64_t)j->done;
        if (j->done == whole)
            j->length = j->step * (1 + j->jitter * chance(j));
        double left = (whole + 1 - j->done) * j->length;
        j->done = left <= seconds ? whole + 1 : j->done + seconds / j->length;
        seconds -= left;
    }
}

/* Returns how many changes were told of. A `step` of 0 stands still. */
static int run(job *j, double step, double seconds)
{
    j->step = step;
    j->changes = 0;
    for (int look = 1; look <= seconds * 4; look++, j->looks++) {
        advance(j, step > 0 ? 0.25 : 0);
        double whole = (double)(int64_t)j->done, part = (j->done - whole - 1 + j->busy) / j->busy;
        int64_t count = (int64_t)((whole + (part > 0 ? part : 0)) * j->events);
        if (gw_pace_add(&j->pace, GW_SECOND / 4, count - j->counted, &j->change) && !j->changes++)
            j->noticed_after = look / 4.0;
        j->counted = count;
    }
    return j->changes;
}

TEST(a_slowdown_is_told_once_and_soon_and_so_is_its_end)
{
    job j = {.busy = 1, .events = 10, .jitter = 0.1};
    assert_int_equal(run(&j, 0.01, 600), 0);
    assert_int_equal(gw_pace_even_span(&j.pace), GW_SECOND / 2);
    assert_int_equal(run(&j, 0.013, 3600), 1);
    assert_true(j.noticed_after <= 2.5 && j.change.slowdown > 1.25 && j.change.slowdown < 1.35);
    assert_int_equal(run(&j, 0.01, 3600), 1);
    assert_true(j.change.slowdown < 0.8);
}

TEST(long_steps_with_bursts_need_longer_spans)
{
    job j = {.busy = 0.2, .events = 200, .jitter = 0.02};
    assert_int_equal(run(&j, 5, 1800), 0);
    assert_in_range(gw_pace_even_span(&j.pace), 4 * GW_SECOND, 16 * GW_SECOND);
    assert_int_equal(run(&j, 7, 1800), 1);
    assert_true(j.noticed_after <= 160 && j.change.slowdown > 1.2);
}

TEST(thirty_hours_of_jitter_and_checkpoints_are_no_change)
{
    job j = {.busy = 0.5, .events = 3, .jitter = 0.3};
    for (int i = 0; i < 180; i++)
        assert_int_equal(run(&j, 0.08, 580) + run(&j, 0, 20), 0);
}

TEST(a_slowdown_below_the_noise_of_short_spans_shows_in_longer_ones)
{
    job j = {.busy = 1, .events = 1, .jitter = 0.5};
    assert_int_equal(run(&j, 0.1, 3600), 0);
    assert_int_equal(run(&j, 0.11, 3600), 1);
}

TEST(a_large_slowdown_is_told_also_just_after_warming_up)
{
    job j = {.busy = 1, .events = 10};
    for (int i = 0; i < 8; i++)
        run(&j, 0.014 - i * 0.0006, 0.5);
    assert_int_equal(run(&j, 0.016, 0.5) + run(&j, 0.02, 5), 1);
    assert_true(j.change.slowdown > 1.5);
}

TEST(a_slowdown_is_told_soon_after_a_start_up_that_stood_still)
{
    for (int milliseconds = 20; milliseconds < 3000; milliseconds *= 3) {
        for (int start_up = 2; start_up < 600; start_up *= 4) {
            job j = {.busy = 1, .events = 60, .jitter = 0.02};
            double step = milliseconds / 1e3, span = step < 0.5 ? 0.5 : step;
            assert_int_equal(run(&j, 0, start_up) + run(&j, step, 16 * span), 0);
            assert_int_equal(run(&j, 1.3 * step, 8 * span), 1);
        }
    }
}

TEST(no_events_give_no_span)
{
    job j = {.busy = 1, .events = 1};
    assert_int_equal(run(&j, 0, 600), 0);
    assert_true(gw_pace_even_span(&j.pace) == GW_NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slowdown_is_told_once_and_soon_and_so_is_its_end),
        cmocka_unit_test(long_steps_with_bursts_need_longer_spans),
        cmocka_unit_test(thirty_hours_of_jitter_and_checkpoints_are_no_change),
        cmocka_unit_test(a_slowdown_below_the_noise_of_short_spans_shows_in_longer_ones),
        cmocka_unit_test(a_large_slowdown_is_told_also_just_after_warming_up),
        cmocka_unit_test(a_slowdown_is_told_soon_after_a_start_up_that_stood_still),
        cmocka_unit_test(no_events_give_no_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
