#include "analysis/replay/critical_path.h"
#include "tests/analysis/sketch.h"

/* Without its steps' times. */
static gw_outcome replay(gw_scenario scenario)
{
    gw_outcome outcome = gw_replay(&sketch.schedule, &scenario);
    free(outcome.step_times);
    outcome.step_times = NULL;
    return outcome;
}

/* With a cut in each of one rank's tasks of work. */
static gw_outcome with_cut(int rank, int64_t cut)
{
    gw_cut *cuts = gw_allocate(sketch.model.tasks.count, sizeof *cuts);
    GW_EACH_TASK (task, &sketch.model, &sketch.model.ranks.items[rank])
        cuts[task - sketch.model.tasks.items].gpu = task->kind == GW_TASK_WORK ? (float)cut : 0;
    gw_outcome outcome = replay((gw_scenario){.cuts = cuts});
    free(cuts);
    return outcome;
}

TEST(with_nothing_changed_the_times_are_the_observed_ones)
{
    for (int gpus = 0; gpus < 2; gpus++) {
        int64_t ends[12];
        sketch_begin(4, gpus ? ON_GPUS : ON_CPUS);
        for (int step = 0; step < 12; step++) {
            for (int rank = 0; rank < 4; rank++) {
                sketch_host(rank, 2 * MS + noise(rank, step, 2 * MS));
                sketch_work(rank, 8 * MS + noise(rank + 4, step, 3 * MS));
            }
            sketch_pipeline(0, 3, 1);
            sketch_collective(0xc, GW_OP_ALLGATHER, MIB, MS + noise(8, step, MS / 2));
            sketch_end_step();
            ends[step] = sketch_host(0, 0);
        }
        sketch_analyse();
        gw_outcome outcome = gw_replay(&sketch.schedule, &(gw_scenario){0});
        assert_int_equal(sketch.steps.all.count, 12);
        for (int step = 1; step < 12; step++)
            assert_int_equal(outcome.step_times[step], ends[step] - ends[step - 1]);
        free(outcome.step_times);
    }
}

/* Ten judged steps of 21 ms. */
static void uneven_steps(void)
{
    sketch_begin(3, ON_GPUS);
    sketch_steps(11, (int[]){10, 20, 16});
    sketch_analyse();
}

TEST(a_cut_gains_only_while_it_is_on_the_critical_path)
{
    uneven_steps();
    assert_int_equal(with_cut(0, 5 * MS).time, 210 * MS);
    assert_int_equal(with_cut(1, 3 * MS).time, 180 * MS);
    assert_int_equal(with_cut(1, 10 * MS).time, 170 * MS);
    assert_int_equal(with_cut(2, -6 * MS).time, 230 * MS);
    /* Rank 1, which never waited, then waits 6 ms in each step, as rank 0 does. */
    assert_int_equal(with_cut(1, 10 * MS).wait, 120 * MS);
}

TEST(the_critical_path_runs_through_the_slowest_rank)
{
    uneven_steps();
    gw_path_share *shares = gw_find_critical_path(&sketch.model, &sketch.steps);
    for (int rank = 0; rank < 3; rank++)
        assert_int_equal(gw_stretches_overlap(&shares[rank].on_gpu, 0, INT64_MAX),
                         rank == 1 ? 200 * MS : 0);
    gw_critical_path_free(shares, 3);
}

TEST(free_transfers_leave_the_waits)
{
    uneven_steps();
    gw_outcome outcome = replay((gw_scenario){.free_transfers = true});
    assert_int_equal(outcome.time, 200 * MS);
    assert_int_equal(outcome.wait, 140 * MS);
}

TEST(a_pause_gains_only_what_the_gpu_does_not_hide)
{
    sketch_begin(1, ON_GPUS);
    for (int step = 0; step < 11; step++) {
        sketch_kernel(0, 1, 4 * MS);
        sketch_host(0, 7 * MS);
        sketch_kernel(0, 2, 2 * MS);
        sketch_end_step();
    }
    sketch_analyse();
    assert_int_equal(replay((gw_scenario){0}).time, 100 * MS);
    assert_int_equal(replay((gw_scenario){.no_pauses = true}).time, 70 * MS);
}

/* Steps of 10 ms, of which every `every`th loses `saved`. */
static gw_gain gain_of(int steps, int every, int64_t saved, int64_t limit)
{
    sketch_begin(2, ON_CPUS);
    sketch_steps(steps + 1, (int[]){9, 9});
    sketch_analyse();
    int64_t observed[33] = {0}, replayed[33] = {0};
    gw_outcome before = {.step_times = observed}, after = {.step_times = replayed};
    for (int step = 1; step <= steps; step++) {
        before.time += observed[step] = 10 * MS;
        after.time += replayed[step] = 10 * MS - (step % every ? 0 : saved);
    }
    return gw_measure_gain(&sketch.steps, &before, &after, limit);
}

TEST(a_steady_gain_is_only_as_uncertain_as_the_model)
{
    gw_gain gain = gain_of(32, 1, 2 * MS, INT64_MAX);
    assert_int_equal(gain.time, 64 * MS);
    assert_near(gain.speedup, 1.25, 1e-6);
    assert_near(gain.low, 1.25 - 0.25 * gw_policy.model_error, 1e-4);
    assert_near(gain.high, 1.25 + 0.25 * gw_policy.model_error, 1e-4);
    assert_int_equal(gain.steps, 24);
}

/* Of 32 draws that hit one time in four, 95% have from 3 or 4 hits to 13: a binomial's quantiles.
 * With 8 ms for each, that is 1.08x or 1.11x to 1.48x. One hit either way is allowed. */
TEST(a_gain_from_some_steps_has_a_wide_interval)
{
    gw_gain gain = gain_of(32, 4, 8 * MS, INT64_MAX);
    assert_near(gain.speedup, 1.25, 1e-6);
    assert_near(gain.low, 1.09, 0.05);
    assert_near(gain.high, 1.49, 0.07);
    assert_int_equal(gain.steps, 6);
}

TEST(a_gain_keeps_to_its_limit_and_two_steps_give_no_interval)
{
    assert_near(gain_of(32, 1, 5 * MS, 64 * MS).speedup, 1.25, 1e-6);
    assert_near(gain_of(32, 1, -MS, INT64_MAX).speedup, 1, 1e-6);
    assert_true(isnan(gain_of(2, 1, 2 * MS, INT64_MAX).low));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_nothing_changed_the_times_are_the_observed_ones),
        cmocka_unit_test(a_cut_gains_only_while_it_is_on_the_critical_path),
        cmocka_unit_test(the_critical_path_runs_through_the_slowest_rank),
        cmocka_unit_test(free_transfers_leave_the_waits),
        cmocka_unit_test(a_pause_gains_only_what_the_gpu_does_not_hide),
        cmocka_unit_test(a_steady_gain_is_only_as_uncertain_as_the_model),
        cmocka_unit_test(a_gain_from_some_steps_has_a_wide_interval),
        cmocka_unit_test(a_gain_keeps_to_its_limit_and_two_steps_give_no_interval),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
