/* Seeded properties of the fit on made-up jobs. `measure` repeats a case from its message. */
#include "tests/base/unit.h"
#include "tests/clock/job.h"

static job_score check(job_plan plan, int64_t most_error)
{
    job_score score = job_try(plan);
    if (score.outside || score.backwards || score.unaligned || score.worst_error > most_error ||
        (plan.bad_stamps == 0 && (score.disorder || score.outvoted)))
        fail_msg("measure %s %d %d %g %g %g %g %d", job_shape_names[plan.shape], plan.hosts,
                 plan.steps, (double)plan.period / MS, plan.ppm, (double)plan.lateness / MS,
                 plan.bad_stamps, (int)plan.seed);
    return score;
}

TEST(an_hour_of_wandering_drift)
{
    for (job_shape shape = 0; shape < SHAPE_COUNT; shape++) {
        check((job_plan){shape, 2, 3600, SECOND, 100, .seed = 1}, 10 * US);
        check((job_plan){shape, 8, 3600, SECOND, 100, .seed = 2}, 10 * US);
    }
}

TEST(jobs_of_many_sizes_and_paces)
{
    static const int64_t periods[] = {2 * MS, 20 * MS, 200 * MS, SECOND};
    for (int seed = 0; seed < 120; seed++)
        check((job_plan){(job_shape)(seed % SHAPE_COUNT), 2 + seed * 7 % 11 * 2,
                         40 + seed * 37 % 160, periods[seed / SHAPE_COUNT % 4], seed % 3 * 50,
                         .seed = (uint64_t)seed},
              10 * US);
}

TEST(a_thousand_hosts)
{
    static const job_shape shapes[] = {WORLD, GRID, RING, PIPELINE};
    for (size_t i = 0; i < GW_COUNT_OF(shapes); i++)
        check((job_plan){shapes[i], 1024, 200, 100 * MS, 100, .seed = i}, 10 * US);
}

TEST(rare_meetings_loosen_the_bounds_but_never_break_them)
{
    for (job_shape shape = 0; shape < SHAPE_COUNT; shape++) {
        check((job_plan){shape, 6, 60, 60 * SECOND, 100, .seed = 3}, INT64_MAX);
        for (int steps = 1; steps < 6 && shape != RANDOM_PAIRS; steps++)
            check((job_plan){shape, 4, steps, 5 * SECOND, 100, .seed = 4}, INT64_MAX);
    }
}

TEST(a_steady_straggler_does_not_bias_the_estimate)
{
    static const job_shape shapes[] = {WORLD, RING, GRID, PIPELINE, HALO, ROOTED};
    for (size_t i = 0; i < GW_COUNT_OF(shapes); i++) {
        job_score score = check((job_plan){shapes[i], 6, 300, 20 * MS, 100, 3 * MS, 0, i}, 10 * US);
        if (shapes[i] == WORLD)
            assert_in_range(score.widest_bound, 2800 * US, 3100 * US);
    }
}

TEST(bad_stamps_are_outvoted_and_counted)
{
    for (job_shape shape = 0; shape < SHAPE_COUNT; shape++) {
        for (int64_t period = 10 * MS; period <= SECOND; period *= 100) {
            job_score score = check((job_plan){shape, 8, 600, period, 100, 0, 0.01, 5}, 10 * US);
            assert_int_equal(score.disorder, 0);
            /* In a pair both sides count it; a message's bad stamp shows only half the time. */
            assert_in_range(score.outvoted, score.spoilt / 4, 2 * score.spoilt);
            if (shape == WORLD)
                assert_int_equal(score.outvoted, score.spoilt);
        }
    }
}

TEST(many_bad_stamps_are_refused)
{
    assert_int_equal(job_try((job_plan){WORLD, 4, 200, 10 * MS, 0, 0, 0.5, 6}).unaligned, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_of_wandering_drift),
        cmocka_unit_test(jobs_of_many_sizes_and_paces),
        cmocka_unit_test(a_thousand_hosts),
        cmocka_unit_test(rare_meetings_loosen_the_bounds_but_never_break_them),
        cmocka_unit_test(a_steady_straggler_does_not_bias_the_estimate),
        cmocka_unit_test(bad_stamps_are_outvoted_and_counted),
        cmocka_unit_test(many_bad_stamps_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
