/* Steps of programs whose loops are planted, with and without their call sites. */
#include "analysis/steps/sequence.h"
#include "tests/base/unit.h"

#define US INT64_C(1000)

static gw_marks marks;
static gw_sequence sequence;
static gw_map sites;

static void begin(void)
{
    marks.sites.count = sequence.count = 0;
    gw_map_free(&sites);
    gw_push(&marks.call_sites, GW_NONE);
}

/* A path has a function's letter and a line's digit for each frame, from the outermost on. */
static int32_t site_of(const char *path)
{
    static char names[128][2];
    int32_t site = GW_NONE;
    for (size_t at = 0; path[at]; at += 2) {
        size_t number = gw_map_number(&sites, gw_hash_bytes(path, at + 2));
        names[(int)path[at]][0] = path[at];
        if (number == marks.sites.count)
            gw_push(&marks.sites, {site, names[(int)path[at]]});
        site = (int32_t)number;
    }
    return site;
}

static void call(const char *path, int64_t work, int8_t operation, int64_t bytes)
{
    gw_push(&sequence, {.site = site_of(path),
                        .width = operation == GW_OP_SEND ? 0 : 2,
                        .operation = operation,
                        .is_traffic = true,
                        .host_stops = true,
                        .work = work,
                        .bytes = bytes,
                        .kind = 1 + (uint64_t)operation,
                        .detail = 100 + (uint64_t)operation});
}

/* Some work, and then messages from one site. */
static void exchange(const char *path, int64_t work, int count)
{
    for (int i = 0; i < count; i++)
        call(path, i ? 0 : work, GW_OP_SEND, 100 + i);
}

static void reduce(const char *path, int64_t work)
{
    call(path, work, GW_OP_ALLREDUCE, 8);
}

/* A NULL function stands for no loop. */
static void expect_loop(const char *function, size_t rounds, int64_t inner_rounds)
{
    gw_numbers cuts;
    gw_loop loop = gw_cut_by_loop(&sequence, &marks, &cuts);
    free(cuts.items);
    assert_int_equal(cuts.count, rounds);
    assert_string_equal(loop.function ? loop.function : "", function ? function : "");
    assert_int_equal(loop.inner_rounds, inner_rounds);
}

/* Molecular dynamics, which now and then shares its atoms out anew in place of one exchange. */
static void dynamics(int steps, int neighbour_period, int output_period, int64_t work)
{
    for (int step = 1; step <= steps; step++) {
        if (step % neighbour_period == 0)
            exchange("m2c2r1b1", 0, 12);
        else
            exchange("m2c2r2f1", 0, 4);
        exchange("m2c2r3g1", step % neighbour_period ? work : 5 * work, 4);
        if (step % output_period == 0)
            reduce("m2c2r4", 0);
    }
}

TEST(steps_of_any_length_are_found_whatever_else_comes_every_so_often)
{
    const int periods[] = {1, 3, 5, 7, 20};
    for (size_t i = 0; i < GW_COUNT_OF(periods); i++) {
        for (int64_t work = 100; work <= 1000 * US; work *= 100) {
            begin();
            dynamics(420, periods[i], periods[(i + 2) % GW_COUNT_OF(periods)] * 5, work);
            expect_loop("r", 420, 1);
        }
    }
}

TEST(a_loop_over_the_lines_of_the_input_has_no_steps)
{
    begin();
    for (int line = 0; line < 90; line++) {
        reduce("m1", 5 * US);
        reduce("m2c1", 5 * US);
        if (line == 50 || line == 70)
            dynamics(line - 30, 20, 50, 100 * US);
    }
    expect_loop("r", 60, 1);

    begin();
    for (int line = 0; line < 90; line++) {
        reduce("m1", 5 * US);
        reduce("m2c1", line == 50 ? 1000000 * US : 5 * US);
    }
    expect_loop(NULL, 0, 0);
}

TEST(epochs_are_no_steps)
{
    begin();
    for (int epoch = 0; epoch < 12; epoch++) {
        for (int batch = 0; batch < 25; batch++)
            reduce("m1t1", 100 * US);
        reduce("m2v1", 200 * US);
    }
    expect_loop("t", 300, 1);
}

TEST(a_solver_that_takes_nearly_all_the_time_is_part_of_a_step)
{
    begin();
    for (int step = 0; step < 30; step++) {
        exchange("m1a1", 100 * US, 2);
        for (int round = 0; round < 40 + step * 7 % 11; round++) {
            exchange("m2s1x1", 50 * US, 2);
            reduce("m2s2", 50 * US);
        }
    }
    expect_loop("m", 30, 1);
}

TEST(of_two_loops_that_could_be_meant_the_outer_is_taken_and_the_inner_told_of)
{
    begin();
    for (int step = 0; step < 50; step++) {
        for (int stage = 0; stage < 3; stage++) {
            exchange("m1x1", 100 * US, 2);
            exchange("m2x1", 100 * US, 2);
        }
        reduce("m3", 0);
    }
    expect_loop("m", 50, 3);

    begin();
    dynamics(200, 20, 2, 100 * US);
    expect_loop("r", 100, 2);
}

TEST(steps_that_communicate_in_one_function_alone_are_found_there)
{
    begin();
    for (int step = 1; step <= 400; step++) {
        exchange("m1f1x1", 5 * US, 2);
        exchange("m1f2x1", 100 * US, 2);
        if (step % 10 == 0)
            reduce("m2", 0);
    }
    expect_loop("f", 400, 1);
}

static size_t count_by_pattern(int64_t inner_rounds)
{
    gw_numbers cuts;
    gw_loop loop = gw_cut_by_pattern(&sequence, &cuts);
    free(cuts.items);
    assert_int_equal(loop.inner_rounds, inner_rounds);
    return cuts.count;
}

TEST(a_loop_over_neighbours_is_left_to_the_pattern)
{
    begin();
    for (int step = 0; step < 100; step++)
        exchange("m1x1", 100 * US, 6);
    expect_loop(NULL, 0, 0);
    assert_in_range(count_by_pattern(1), 99, 100);
}

TEST(steps_that_lose_their_core_at_random_are_no_exchanges)
{
    begin();
    for (uint64_t step = 0; step < 500; step++)
        reduce("m1", gw_hash_mix(0, step) % 6 ? 100 * US : 3000 * US);
    expect_loop("m", 500, 1);
}

TEST(without_call_sites_sizes_show_that_exchanges_are_no_steps)
{
    begin();
    for (int step = 0; step < 300; step++)
        exchange("", 0, 4);
    assert_int_equal(count_by_pattern(GW_NULL), 0);

    begin();
    for (int step = 1; step <= 300; step++) {
        exchange("", 0, 4);
        if (step % 5 == 0)
            reduce("", 0);
    }
    assert_int_equal(count_by_pattern(5), 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_of_any_length_are_found_whatever_else_comes_every_so_often),
        cmocka_unit_test(a_loop_over_the_lines_of_the_input_has_no_steps),
        cmocka_unit_test(epochs_are_no_steps),
        cmocka_unit_test(a_solver_that_takes_nearly_all_the_time_is_part_of_a_step),
        cmocka_unit_test(of_two_loops_that_could_be_meant_the_outer_is_taken_and_the_inner_told_of),
        cmocka_unit_test(steps_that_communicate_in_one_function_alone_are_found_there),
        cmocka_unit_test(a_loop_over_neighbours_is_left_to_the_pattern),
        cmocka_unit_test(steps_that_lose_their_core_at_random_are_no_exchanges),
        cmocka_unit_test(without_call_sites_sizes_show_that_exchanges_are_no_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
