#include "tests/analysis/sketch.h"

/* Both ranks work, and then take 1 ms for a collective. */
static void work_and_meet(int64_t work, int kind, int64_t bytes)
{
    sketch_work(0, work);
    sketch_work(1, work);
    sketch_collective(EVERYONE, kind, bytes, MS);
}

/* So many steps of the program are judged, and each takes this long. A step is timed from the end
 * of the one before, so the program's first is never among them. */
static void expect_steps(gw_step_source source, int count, int64_t time)
{
    sketch_analyse();
    assert_int_equal(sketch.steps.source, source);
    int found = 0;
    for (size_t step = 1; step < sketch.steps.all.count; step++) {
        if (sketch.steps.all.items[step].judged && !sketch.steps.all.items[step].is_stretch) {
            assert_int_equal(gw_step_time(&sketch.steps, step), time);
            found++;
        }
    }
    assert_int_equal(found, count);
}

TEST(a_period_is_found_after_start_up)
{
    sketch_begin(2, ON_GPUS);
    work_and_meet(300 * MS, GW_OP_BARRIER, 0);
    for (int i = 0; i < 5; i++)
        work_and_meet(10 * US, GW_OP_BROADCAST, 100 << i);
    for (int step = 0; step < 20; step++) {
        work_and_meet(3 * MS, GW_OP_ALLGATHER, MIB);
        sketch_steps(1, (int[]){5, 4});
    }
    expect_steps(GW_STEPS_PATTERN, 19, 10 * MS);
    assert_int_equal(sketch.steps.judged_time, 190 * MS);
    assert_int_equal(sketch.steps.judged.items->start, 316 * MS + 50 * US);
    assert_int_equal(gw_step_of(&sketch.steps, sketched_interval(1, 6 + 2 * 7)), 7);
}

TEST(slow_first_steps_are_start_up_and_a_slow_later_one_is_not)
{
    sketch_begin(2, ON_GPUS);
    sketch_steps(3, (int[]){49, 49});
    sketch_steps(20, (int[]){9, 9});
    sketch_steps(1, (int[]){49, 49});
    sketch_steps(20, (int[]){9, 9});
    sketch_analyse();
    assert_int_equal(sketch.steps.judged_count, 41);
    assert_int_equal(sketch.steps.judged_time, 450 * MS);
}

TEST(thirty_equal_buckets_and_a_smaller_last_one_are_one_step)
{
    sketch_begin(2, ON_GPUS);
    for (int step = 0; step < 10; step++) {
        for (int bucket = 0; bucket < 30; bucket++)
            work_and_meet(MS, GW_OP_ALLREDUCE, 25 * MIB);
        sketch_steps(1, (int[]){1, 1});
    }
    expect_steps(GW_STEPS_PATTERN, 9, 62 * MS);
}

TEST(an_inner_loop_that_the_host_runs_through_is_no_step)
{
    sketch_begin(2, ON_GPUS);
    for (int step = 0; step < 12; step++) {
        for (int layer = 0; layer < 8; layer++) {
            work_and_meet(2 * MS, GW_OP_ALLGATHER, 4 * MIB);
            work_and_meet(MS, GW_OP_REDUCE_SCATTER, 4 * MIB);
        }
        sketch_steps(1, (int[]){1, 1});
    }
    expect_steps(GW_STEPS_PATTERN, 11, 42 * MS);
}

TEST(something_else_in_every_twentieth_step_leaves_the_steps_as_they_are)
{
    sketch_begin(2, ON_CPUS);
    for (int step = 0; step < 100; step++) {
        if (step % 20 == 10)
            work_and_meet(0, GW_OP_ALLTOALL, MIB);
        sketch_steps(1, step % 20 == 10 ? (int[]){8, 8} : (int[]){9, 9});
    }
    expect_steps(GW_STEPS_PATTERN, 99, 10 * MS);
}

/* Twelve ranges, each around the first three of `rounds` rounds of 10 ms. */
static void mark_rounds(int rounds, bool named_like_a_step)
{
    static gw_stretch ranges[12];
    static gw_range_family family;
    sketch_begin(2, ON_CPUS);
    sketch_steps(12 * rounds, (int[]){9, 9});
    for (int64_t i = 0; i < 12; i++)
        ranges[i] = (gw_stretch){i * rounds * 10 * MS, (i * rounds + 3) * 10 * MS};
    family = (gw_range_family){"marked", named_like_a_step, {ranges, 12, 12}};
    sketch.marks.ranges.items = &family;
    sketch.marks.ranges.count = 1;
}

TEST(ranges_mark_the_steps_if_they_fill_the_time_or_are_named_so)
{
    mark_rounds(3, false);
    expect_steps(GW_STEPS_RANGES, 11, 30 * MS);
    assert_string_equal(sketch.steps.name, "marked");
    mark_rounds(5, true);
    expect_steps(GW_STEPS_RANGES, 11, 50 * MS);
    mark_rounds(5, false);
    expect_steps(GW_STEPS_PATTERN, 59, 10 * MS);
}

TEST(the_steps_that_are_asked_for_outrank_the_ranges)
{
    mark_rounds(3, true);
    int64_t times[] = {60 * MS, 120 * MS, 180 * MS, 240 * MS, 300 * MS, 360 * MS};
    sketch.marks.asked_name = "output";
    sketch.marks.asked = (gw_numbers){times, 6, 6};
    expect_steps(GW_STEPS_ASKED, 5, 60 * MS);
}

TEST(a_run_in_which_nothing_recurs_is_judged_in_stretches)
{
    const int kinds[] = {GW_OP_ALLREDUCE, GW_OP_ALLGATHER, GW_OP_ALLTOALL, GW_OP_BROADCAST};
    sketch_begin(2, ON_CPUS);
    work_and_meet(0, GW_OP_SETUP, 0);
    for (int i = 0; i < 8; i++)
        work_and_meet((i + 1) * (10 * MS), kinds[i / 2], 8 << i);
    expect_steps(GW_STEPS_NONE, 0, 0);
    assert_int_equal(sketch.steps.judged_time, 368 * MS);
}

/* 200 ms of steps, and then two operations after this much work each. */
static int64_t judged_with_ending(int64_t work)
{
    sketch_begin(2, ON_GPUS);
    sketch_steps(21, (int[]){9, 9});
    work_and_meet(work, GW_OP_ALLTOALL, MIB);
    work_and_meet(work, GW_OP_GATHER, MIB);
    expect_steps(GW_STEPS_PATTERN, 20, 10 * MS);
    return sketch.steps.judged_time;
}

TEST(a_phase_after_the_steps_is_judged_and_a_short_ending_is_not)
{
    assert_int_equal(judged_with_ending(49 * MS), 300 * MS);
    assert_int_equal(judged_with_ending(MS), 200 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_is_found_after_start_up),
        cmocka_unit_test(slow_first_steps_are_start_up_and_a_slow_later_one_is_not),
        cmocka_unit_test(thirty_equal_buckets_and_a_smaller_last_one_are_one_step),
        cmocka_unit_test(an_inner_loop_that_the_host_runs_through_is_no_step),
        cmocka_unit_test(something_else_in_every_twentieth_step_leaves_the_steps_as_they_are),
        cmocka_unit_test(ranges_mark_the_steps_if_they_fill_the_time_or_are_named_so),
        cmocka_unit_test(the_steps_that_are_asked_for_outrank_the_ranges),
        cmocka_unit_test(a_run_in_which_nothing_recurs_is_judged_in_stretches),
        cmocka_unit_test(a_phase_after_the_steps_is_judged_and_a_short_ending_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
