#include "tests/base/unit.h"
#include "wrapper/core/schedule.h"
#include "wrapper/core/threads.h"

static bool records(gw_sample_schedule *schedule, int64_t ordinal, int64_t seconds)
{
    return gw_schedule_phase(schedule, 0.05, false, ordinal + 1, seconds * GW_SECOND).on;
}

TEST(windows_grow_and_do_not_depend_on_the_time)
{
    gw_sample_schedule early = {0}, late = {0};
    for (int64_t i = 0; i < 3040; i++) {
        bool wanted = i < 32 || (i >= 640 && i < 688) || (i >= 1600 && i < 1672);
        assert_int_equal(records(&early, i, 0), wanted);
        assert_int_equal(records(&late, i, 100 * i), wanted);
    }
}

TEST(a_turn_lasts_until_the_next_change_and_the_share_is_kept)
{
    const double shares[] = {0.001, 0.05, 0.3};
    for (size_t i = 0; i < GW_COUNT_OF(shares); i++) {
        gw_sample_schedule schedule = {0};
        int64_t begun = 1, recorded = 0;
        for (bool on = true; begun < 100000000 || !on; on = !on) {
            gw_phase phase = gw_schedule_phase(&schedule, shares[i], false, begun, 0);
            int64_t next = phase.until_collectives;
            assert_int_equal(phase.on, on);
            assert_int_equal(gw_schedule_phase(&schedule, shares[i], false, next - 1, 0).on, on);
            assert_true(next > begun && (!on || next - begun <= 16384));
            recorded += on ? next - begun : 0;
            begun = next;
        }
        assert_float_equal((double)recorded / (double)begun / shares[i], 1, 0.001);
    }
}

TEST(the_extreme_shares_work)
{
    gw_sample_schedule schedule = {0};
    for (int64_t i = 1; i < 100000; i += 7)
        assert_true(gw_schedule_phase(&schedule, 1, false, i, 0).on);
    gw_phase phase = gw_schedule_phase(&schedule, 1e-300, true, 0, GW_SECOND);
    assert_true(!phase.on && phase.until_age > 1000000 * GW_SECOND);
}

TEST(a_lone_process_goes_by_its_clock)
{
    gw_sample_schedule schedule = {0};
    gw_phase phase = gw_schedule_phase(&schedule, 0.05, true, 100, 0);
    assert_true(phase.on && phase.until_age == 320 * GW_MILLISECOND);
    phase = gw_schedule_phase(&schedule, 0.05, true, 100, phase.until_age);
    assert_true(!phase.on && phase.until_age == 6400 * GW_MILLISECOND);
}

/* The clock's windows include 30.4 to 31.48 s and 52 to 53.62 s. */
TEST(so_does_a_job_whose_collectives_have_dried_up)
{
    gw_sample_schedule starting = {0}, paused = {0}, stalled = {0};
    assert_true(records(&starting, 3, 0) && records(&starting, 3, 29));
    assert_true(!records(&starting, 3, 40) && records(&starting, 3, 53));
    assert_true(records(&starting, 4, 60));

    assert_true(!records(&paused, 100, 10) && !records(&paused, 100, 31));
    assert_true(records(&paused, 100, 53) && !records(&paused, 101, 53));

    assert_true(records(&stalled, 650, 0) && records(&stalled, 650, 40));
}

TEST(watching_ranks_that_started_apart_mostly_plan_the_same_window)
{
    int agreeing = 0;
    for (int64_t rate = 1; rate <= 1000; rate++) {
        int64_t early = gw_schedule_round_count(rate * 2160, 2160 * GW_SECOND, 75 * GW_SECOND);
        int64_t late = gw_schedule_round_count(rate * 2162, 2160 * GW_SECOND, 75 * GW_SECOND);
        assert_in_range(early, rate * 2160 + 1, rate * (2160 + 2 * 75));
        agreeing += early == late;
    }
    assert_true(agreeing > 950);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_grow_and_do_not_depend_on_the_time),
        cmocka_unit_test(a_turn_lasts_until_the_next_change_and_the_share_is_kept),
        cmocka_unit_test(watching_ranks_that_started_apart_mostly_plan_the_same_window),
        cmocka_unit_test(the_extreme_shares_work),
        cmocka_unit_test(a_lone_process_goes_by_its_clock),
        cmocka_unit_test(so_does_a_job_whose_collectives_have_dried_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
