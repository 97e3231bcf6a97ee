#include "tests/analysis/sketch.h"

static void expect_wait(int rank, int index, int64_t wait, int late_rank, int64_t transfer)
{
    const gw_interval *interval = sketched_interval(rank, index);
    assert_int_equal(gw_interval_wait(interval), wait);
    assert_int_equal(interval->counted, wait);
    assert_int_equal(gw_late_rank(&sketch.model, interval), late_rank);
    assert_int_equal(gw_interval_transfer(interval), transfer);
}

static const gw_part *part_of(int rank, int index)
{
    return gw_first_part(&sketch.model, sketched_interval(rank, index));
}

static void take_part(int rank, int match, int kind, int64_t bytes, int64_t start, int64_t end)
{
    bool rooted = kind == GW_OP_BROADCAST || kind == GW_OP_REDUCE;
    gw_part part = {
        .bytes = bytes, .match = match, .kind = (uint8_t)kind, .is_root = rooted && rank == 0};
    sketch_part(rank, part, start, end);
}

TEST(a_collective_waits_for_its_last_rank)
{
    sketch_begin(3, ON_GPUS);
    sketch_steps(1, (int[]){1, 10, 4});
    sketch_finish();
    expect_wait(0, 0, 9 * MS, 1, MS);
    expect_wait(1, 0, 0, GW_NONE, MS);
    expect_wait(2, 0, 6 * MS, 1, MS);
    assert_true(part_of(1, 0)->depends);
    assert_true(gw_transfer_is_known(&sketch.model, sketched_interval(0, 0)));
}

TEST(a_broadcast_waits_for_its_root_and_not_for_a_later_rank)
{
    sketch_begin(3, ON_CPUS);
    take_part(0, 0, GW_OP_BROADCAST, 8, 5 * MS, 6 * MS);
    take_part(1, 0, GW_OP_BROADCAST, 8, 0, 7 * MS);
    take_part(2, 0, GW_OP_BROADCAST, 8, 20 * MS, 21 * MS);
    sketch_finish();
    expect_wait(0, 0, 0, GW_NONE, MS);
    expect_wait(1, 0, 5 * MS, 0, 2 * MS);
    expect_wait(2, 0, 0, GW_NONE, MS);
    assert_false(part_of(0, 0)->depends);
    assert_true(part_of(2, 0)->depends);
}

TEST(in_a_reduce_only_the_root_waits)
{
    sketch_begin(3, ON_CPUS);
    take_part(0, 0, GW_OP_REDUCE, 8, 0, 10 * MS);
    take_part(1, 0, GW_OP_REDUCE, 8, 2 * MS, 3 * MS);
    take_part(2, 0, GW_OP_REDUCE, 8, 8 * MS, 9 * MS);
    sketch_finish();
    expect_wait(0, 0, 8 * MS, 2, 2 * MS);
    expect_wait(1, 0, 0, GW_NONE, MS);
    assert_true(part_of(1, 0)->left_early);
    assert_false(part_of(1, 0)->depends || part_of(2, 0)->depends);
}

TEST(a_receive_waits_for_its_sender_and_only_a_large_send_for_its_receiver)
{
    sketch_begin(2, ON_CPUS);
    take_part(0, 0, GW_OP_SEND, 8, 4 * MS, 5 * MS);
    take_part(1, 0, GW_OP_RECV, 8, 0, 6 * MS);
    take_part(0, 1, GW_OP_SEND, 8, 10 * MS, 11 * MS);
    take_part(1, 1, GW_OP_RECV, 8, 15 * MS, 16 * MS);
    take_part(0, 2, GW_OP_SEND, MIB, 20 * MS, 28 * MS);
    take_part(1, 2, GW_OP_RECV, MIB, 25 * MS, 28 * MS);
    sketch_finish();
    expect_wait(1, 0, 4 * MS, 0, 2 * MS);
    expect_wait(0, 1, 0, GW_NONE, MS);
    expect_wait(0, 2, 5 * MS, 1, 3 * MS);
    assert_false(part_of(0, 0)->depends);
    assert_ptr_equal(gw_message_partner(&sketch.model, part_of(0, 2)), part_of(1, 2));
}

TEST(an_arrival_stamped_just_too_late_still_ends_the_wait)
{
    sketch_begin(2, ON_GPUS);
    take_part(0, 0, GW_OP_ALLREDUCE, 8, 0, 10 * MS);
    take_part(1, 0, GW_OP_ALLREDUCE, 8, 10 * MS + 20 * US, 10 * MS + 30 * US);
    sketch_finish();
    assert_in_range(sketched_interval(0, 0)->wait, 10 * MS - US, 10 * MS);
}

/* Rank 1 is in a reduce for 10 ms, and its root comes `gap` after that, by the clock given. */
static int64_t wait_for_root(int64_t gap, int64_t clock, int64_t bound)
{
    static gw_clock_knot_row knot;
    knot = (gw_clock_knot_row){.below = bound, .above = bound};
    sketch_begin(2, ON_CPUS);
    sketch_part(0, (gw_part){.kind = GW_OP_REDUCE, .bytes = MIB, .is_root = true}, 10 * MS + gap,
                10 * MS + gap + 80 * US);
    sketch_part(1, (gw_part){.kind = GW_OP_REDUCE, .bytes = MIB}, 0, 10 * MS);
    sketch.model.ranks.items[1].clock = clock;
    GW_EACH (rank, &sketch.model.ranks) {
        rank->knots = &knot;
        rank->knot_count = 1;
    }
    sketch_finish();
    return sketched_interval(1, 0)->wait;
}

TEST(a_long_send_that_ends_as_its_receiver_comes_waited_if_the_clocks_allow_that)
{
    assert_in_range(wait_for_root(500 * US, 1, GW_NULL), 10 * MS - US, 10 * MS);
    assert_in_range(wait_for_root(500 * US, 1, MS), 10 * MS - US, 10 * MS);
    assert_int_equal(wait_for_root(500 * US, 1, 10 * US), 0);
    assert_int_equal(wait_for_root(500 * US, 0, GW_NULL), 0);
    assert_int_equal(wait_for_root(8 * MS, 1, GW_NULL), 0);
}

TEST(with_a_member_missing_the_transfer_is_unknown)
{
    sketch_begin(3, ON_GPUS);
    take_part(0, 0, GW_OP_ALLREDUCE, 8, 0, 10 * MS);
    take_part(1, 0, GW_OP_ALLREDUCE, 8, 2 * MS, 10 * MS);
    sketch_finish();
    assert_int_equal(sketched_interval(0, 0)->wait, 2 * MS);
    assert_false(gw_transfer_is_known(&sketch.model, sketched_interval(0, 0)));
}

/* An AllReduce takes 1 ms, and then from 1 s to 3 s. Meanwhile rank 1 has no heartbeat if `silent`,
 * and has these shares of a core and of the run queue. */
static void long_call(bool silent, double cpu, double run_queue)
{
    sketch_begin(2, ON_CPUS);
    sketch_steps(1, (int[]){0, 0});
    sketch_host(0, SECOND - MS);
    sketch_host(1, SECOND - MS);
    sketch_collective(EVERYONE, GW_OP_ALLREDUCE, MIB, 2 * SECOND);
    for (int64_t time = 0; time <= 4 * SECOND; time += 250 * MS) {
        int64_t inside = gw_max(0, gw_min(time - SECOND, 2 * SECOND));
        gw_push(&sketch.model.ranks.items[0].heartbeats, {{time, time}});
        if (!silent || inside == 0 || inside == 2 * SECOND)
            gw_push(&sketch.model.ranks.items[1].heartbeats,
                    {{time, time - inside + gw_scale(inside, cpu), gw_scale(inside, run_queue)}});
    }
    sketch_finish();
}

TEST(a_rank_that_is_stopped_or_has_no_core_in_a_call_holds_the_other_up)
{
    long_call(true, 0, 0);
    expect_wait(0, 1, 2 * SECOND - MS, 1, MS);
    assert_int_equal(sketched_interval(1, 1)->stall, 2 * SECOND - MS);
    assert_int_equal(gw_interval_wait(sketched_interval(1, 1)), 0);

    long_call(false, 0.3, 0.7);
    expect_wait(0, 1, 2 * SECOND - MS, 1, MS);
}

TEST(a_rank_that_runs_on_without_heartbeats_was_not_stopped)
{
    long_call(true, 1, 0);
    expect_wait(0, 1, 0, GW_NONE, 2 * SECOND);
}

/* The second rank's launches start and end this much later than the first's, which take 5 ms. */
static bool meet(size_t count, int64_t start, int64_t end)
{
    gw_stretch a[20], b[20];
    for (int64_t i = 0; i < 20; i++) {
        a[i] = (gw_stretch){i * 20 * MS, i * 20 * MS + 5 * MS};
        b[i] = (gw_stretch){a[i].start + start, a[i].end + end};
    }
    return gw_launches_meet(&(gw_stretches){a, count, 20}, &(gw_stretches){b, count, 20});
}

TEST(ranks_meet_in_kernels_that_keep_starting_apart_and_ending_together)
{
    assert_true(meet(20, 3 * MS, 10 * US));
    assert_false(meet(20, 3 * MS, 3 * MS));
    assert_false(meet(20, 0, 0));
    assert_false(meet(20, 10 * MS, 10 * MS));
    assert_false(meet(3, 3 * MS, 10 * US));
}

TEST(short_launches_beside_the_end_of_one_long_one_are_not_so_many_meetings)
{
    gw_stretch short_ones[20], long_one = {0, 5 * MS};
    for (int64_t i = 0; i < 20; i++)
        short_ones[i] = (gw_stretch){5 * MS - (20 - i) * US, 5 * MS - (19 - i) * US};
    assert_false(
        gw_launches_meet(&(gw_stretches){short_ones, 20, 20}, &(gw_stretches){&long_one, 1, 1}));
}

/* A graph has three times 4 ms of work and 1 ms of all-reduce. Rank 1 launches it 30 ms late, and
 * rank 0's estimates give each all-reduce a third of that. */
TEST(in_a_replay_that_was_timed_as_a_whole_the_wait_lies_in_the_first_collective)
{
    sketch_begin(2, ON_GPUS);
    sketch.is_in_graph = sketch.is_estimated = true;
    sketch_host(1, 30 * MS);
    for (int i = 0; i < 3; i++) {
        sketch_work(0, 4 * MS);
        take_part(0, i, GW_OP_ALLREDUCE, MIB, (15 * i + 4) * MS, (15 * i + 15) * MS);
        sketch_work(1, 4 * MS);
        take_part(1, i, GW_OP_ALLREDUCE, MIB, (5 * i + 34) * MS, (5 * i + 35) * MS);
    }
    sketch_finish();
    expect_wait(0, 0, 30 * MS, 1, MS);
    for (int i = 1; i < 3; i++) {
        expect_wait(0, i, 0, GW_NONE, MS);
        assert_int_equal(sketched_task(0, 2 * i)->start, sketched_task(1, 2 * i)->start);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_collective_waits_for_its_last_rank),
        cmocka_unit_test(a_broadcast_waits_for_its_root_and_not_for_a_later_rank),
        cmocka_unit_test(in_a_reduce_only_the_root_waits),
        cmocka_unit_test(a_receive_waits_for_its_sender_and_only_a_large_send_for_its_receiver),
        cmocka_unit_test(an_arrival_stamped_just_too_late_still_ends_the_wait),
        cmocka_unit_test(
            a_long_send_that_ends_as_its_receiver_comes_waited_if_the_clocks_allow_that),
        cmocka_unit_test(with_a_member_missing_the_transfer_is_unknown),
        cmocka_unit_test(a_rank_that_is_stopped_or_has_no_core_in_a_call_holds_the_other_up),
        cmocka_unit_test(a_rank_that_runs_on_without_heartbeats_was_not_stopped),
        cmocka_unit_test(ranks_meet_in_kernels_that_keep_starting_apart_and_ending_together),
        cmocka_unit_test(short_launches_beside_the_end_of_one_long_one_are_not_so_many_meetings),
        cmocka_unit_test(
            in_a_replay_that_was_timed_as_a_whole_the_wait_lies_in_the_first_collective),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
