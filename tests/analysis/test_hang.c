#include "analysis/diagnose/hang.h"
#include "tests/analysis/sketch.h"

static gw_hang hang;

/* Four ranks take ten steps, and are then seen to complete nothing for a time. */
static bool stand_still(int step_ms, int64_t time)
{
    gw_hang_free(&hang);
    sketch_begin(4, ON_CPUS);
    sketch_steps(10, (int[]){step_ms, step_ms, step_ms, step_ms});
    sketch_analyse();
    GW_EACH (rank, &sketch.model.ranks)
        rank->alive.end += time;
    hang = gw_measure_progress(&sketch.model, &sketch.steps);
    bool suspected = gw_suspect_hang(&sketch.model, &hang);
    for (int rank = 0; rank < 4; rank++)
        hang.ranks[rank].ending.kind = GW_NULL;
    return suspected;
}

static gw_stuck *stuck_in_allreduce(unsigned waiting, unsigned absent)
{
    gw_stuck stuck = {.since = hang.ranks->progress, .until = hang.ranks->seen};
    for (int rank = 0; rank < 4; rank++) {
        if (waiting >> rank & 1) {
            gw_push(&stuck.waiting, rank);
            gw_push(&stuck.entries, {.rank = rank, .kind = GW_OP_ALLREDUCE, .bytes = MIB});
            gw_push(&hang.ranks[rank].stuck_in, {.start = stuck.since});
        }
        if (absent >> rank & 1)
            gw_push(&stuck.absent, rank);
    }
    gw_push(&hang.stuck, stuck);
    return &hang.stuck.items[hang.stuck.count - 1];
}

static void expect(gw_hang_kind kind, unsigned culprits)
{
    gw_follow_chains(&hang);
    assert_int_equal(hang.kind, kind);
    assert_int_equal(rank_set(&hang.culprits), culprits);
}

TEST(standing_still_is_measured_by_the_jobs_own_pace)
{
    assert_true(stand_still(10, 10 * SECOND));
    assert_false(stand_still(10, SECOND));
    assert_false(stand_still(5000, 10 * SECOND));
}

TEST(a_chain_of_waits_leads_to_the_rank_that_waits_for_nobody)
{
    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0x3, 1 << 2);
    stuck_in_allreduce(1 << 2, 1 << 3);
    expect(GW_HANG_ABSENT, 1 << 3);
    assert_int_equal(hang.causes, 1);
    assert_int_equal(rank_set(&hang.stuck.items->waiting), 1 << 2);
}

TEST(a_rank_that_may_yet_come_is_no_hang)
{
    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0x7, 1 << 3);
    hang.ranks[3].progress = hang.ranks[3].seen - 10 * MS;
    expect(GW_HANG_NONE, 0);

    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0x7, 1 << 3);
    hang.running = true;
    expect(GW_HANG_PAUSED, 1 << 3);
}

TEST(in_a_deadlock_the_minority_is_named_or_else_all)
{
    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0xd, 0x2);
    stuck_in_allreduce(0x2, 0xd);
    expect(GW_HANG_DEADLOCK, 0x2);

    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0x3, 0xc);
    stuck_in_allreduce(0xc, 0x3);
    expect(GW_HANG_DEADLOCK, 0xf);
}

TEST(the_rank_with_another_size_is_named)
{
    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0xf, 0)->entries.items[1].bytes = 8;
    expect(GW_HANG_MISMATCH, 1 << 1);
}

TEST(nobody_is_named_if_all_entered_or_a_trace_is_missing)
{
    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0xf, 0);
    expect(GW_HANG_STALLED, 0);

    stand_still(10, 10 * SECOND);
    stuck_in_allreduce(0x7, 0)->unknown = 1;
    expect(GW_HANG_UNPROVEN, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(standing_still_is_measured_by_the_jobs_own_pace),
        cmocka_unit_test(a_chain_of_waits_leads_to_the_rank_that_waits_for_nobody),
        cmocka_unit_test(a_rank_that_may_yet_come_is_no_hang),
        cmocka_unit_test(in_a_deadlock_the_minority_is_named_or_else_all),
        cmocka_unit_test(the_rank_with_another_size_is_named),
        cmocka_unit_test(nobody_is_named_if_all_entered_or_a_trace_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
