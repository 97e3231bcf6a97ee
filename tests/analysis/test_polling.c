/* Which loops with work between their polls are taken to wait. */
#include "analysis/load/reading.h"
#include "base/units.h"
#include "tests/base/unit.h"

enum {
    STEPS = 12
};

/* Each step is a loop of 20 to 31 ms, some work, and a barrier. Returns the loops that wait. */
static size_t count_waiting(bool work_is_fixed)
{
    gw_reading reading = {0};
    int64_t now = 0;
    for (int64_t step = 0; step < STEPS; step++) {
        int64_t loop = (20 + step * 7 % STEPS) * GW_MILLISECOND, noise = step % 3 * GW_MILLISECOND;
        gw_push(&reading.loops, {(int32_t)reading.intervals.count, now});
        int64_t starts[] = {now + loop,
                            now + 50 * GW_MILLISECOND + (work_is_fixed ? 0 : loop) + noise};
        for (size_t i = 0; i < GW_COUNT_OF(starts); i++) {
            gw_push(&reading.intervals,
                    {starts[i], starts[i] + 100, .first_part = (int32_t)reading.parts.count,
                     .part_count = 1, .library = GW_LIBRARY_MPI});
            gw_push(&reading.parts, {.arrival = starts[i], .kind = i ? GW_OP_BARRIER : GW_OP_RECV});
        }
        now = starts[1] + GW_MILLISECOND;
    }
    gw_choose_waiting_loops(&reading);
    GW_EACH (loop, &reading.loops) {
        assert_int_equal(reading.intervals.items[loop->interval].start, loop->start);
        assert_int_equal(reading.parts.items[loop->interval].arrival, loop->start);
    }
    free(reading.loops.items);
    free(reading.intervals.items);
    free(reading.parts.items);
    return reading.loops.count;
}

TEST(a_loop_that_adds_to_the_step_waits)
{
    assert_int_equal(count_waiting(false), STEPS);
}

TEST(a_loop_that_shortens_the_work_after_it_is_work)
{
    assert_int_equal(count_waiting(true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_that_adds_to_the_step_waits),
        cmocka_unit_test(a_loop_that_shortens_the_work_after_it_is_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
