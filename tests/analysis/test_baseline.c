#include "analysis/baseline/chance.h"
#include "tests/analysis/sketch.h"

/* The accounts that are not given are empty, and all add up to the run. */
static void expect_accounts(const gw_rank_ledger *ledger, gw_rank_ledger expected)
{
    int64_t sum = 0;
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++) {
        assert_int_equal(ledger->accounts[account], expected.accounts[account]);
        sum += ledger->accounts[account];
    }
    assert_int_equal(sum, sketch.model.span.end);
}

#define EXPECT_ACCOUNTS(ledger, ...) \
    expect_accounts(ledger, (gw_rank_ledger){.accounts = {__VA_ARGS__}})

/* Ten judged steps, in which the GPU of rank 1 is idle for 400 us or 4 ms. */
static void idle(int64_t before_first_kernel, int64_t before_second)
{
    sketch_begin(2, ON_GPUS);
    for (int step = 0; step < 11; step++) {
        sketch_kernel(0, 1, 10 * MS);
        sketch_host(1, before_first_kernel);
        sketch_kernel(1, 1, 100 * US);
        sketch_host(1, before_second ? 100 * US + before_second : 0);
        sketch_kernel(1, 2, 9900 * US);
        sketch_end_step();
    }
    sketch_analyse();
}

TEST(a_loader_is_host_work_on_its_rank_and_a_wait_on_the_other)
{
    idle(4 * MS, 0);
    EXPECT_ACCOUNTS(&sketch.ledger.ranks[0], [GW_COMPUTE] = 100 * MS, [GW_TRANSFER] = 10 * MS,
                    [GW_LATE_PEER] = 40 * MS, [GW_STARTUP] = 15 * MS);
    EXPECT_ACCOUNTS(&sketch.ledger.ranks[1], [GW_COMPUTE] = 100 * MS, [GW_TRANSFER] = 10 * MS,
                    [GW_HOST_WORK] = 40 * MS, [GW_STARTUP] = 15 * MS);
    EXPECT_ACCOUNTS(&sketch.ledger.mean, [GW_COMPUTE] = 100 * MS, [GW_TRANSFER] = 10 * MS,
                    [GW_LATE_PEER] = 20 * MS, [GW_HOST_WORK] = 20 * MS, [GW_STARTUP] = 15 * MS);
    assert_int_equal(gw_own_in_step(&sketch.ledger, 0, 5), 10 * MS);
    assert_int_equal(gw_own_in_step(&sketch.ledger, 1, 5), 14 * MS);
}

TEST(a_short_gap_goes_to_the_sync_before_it_or_else_to_the_launches)
{
    idle(400 * US, 0);
    EXPECT_ACCOUNTS(&sketch.ledger.ranks[1], [GW_COMPUTE] = 100 * MS, [GW_TRANSFER] = 10 * MS,
                    [GW_HOST_SYNC] = 4 * MS, [GW_STARTUP] = 11400 * US);
    idle(0, 400 * US);
    EXPECT_ACCOUNTS(&sketch.ledger.ranks[1], [GW_COMPUTE] = 100 * MS, [GW_TRANSFER] = 10 * MS,
                    [GW_HOST_LAUNCH] = 4 * MS, [GW_STARTUP] = 11400 * US);
}

TEST(compute_hides_the_copy_and_the_transfer_beside_it)
{
    sketch_begin(2, ON_GPUS);
    for (int64_t at = 0; at < 110 * MS; at += 10 * MS) {
        sketch_task(0, (gw_task){at, at, at + 6 * MS, .item = 2, .lane = 1});
        sketch_task(0, (gw_task){at, at, at + 2 * MS, .copy = 2 * MS, .item = 3});
        sketch_task(1, (gw_task){at, at, at + 2 * MS, .copy = 2 * MS, .item = 3});
        sketch_collective(EVERYONE, GW_OP_ALLREDUCE, MIB, 8 * MS);
        sketch_sync(0);
        sketch_sync(1);
    }
    sketch_analyse();
    EXPECT_ACCOUNTS(&sketch.ledger.ranks[0], [GW_COMPUTE] = 60 * MS, [GW_TRANSFER] = 40 * MS,
                    [GW_STARTUP] = 10 * MS);
    EXPECT_ACCOUNTS(&sketch.ledger.ranks[1], [GW_COPYING] = 20 * MS, [GW_TRANSFER] = 80 * MS,
                    [GW_STARTUP] = 10 * MS);
}

TEST(without_a_gpu_the_host_computes_and_a_paused_step_is_not_recorded)
{
    sketch_begin(2, ON_CPUS);
    sketch_steps(12, (int[]){6, 9});
    sketch.marks.pauses = (gw_stretches[]){{0}, {&(gw_stretch){52 * MS, 57 * MS}, 1, 1}};
    sketch_analyse();
    EXPECT_ACCOUNTS(&sketch.ledger.ranks[0], [GW_COMPUTE] = 60 * MS, [GW_LATE_PEER] = 30 * MS,
                    [GW_TRANSFER] = 10 * MS, [GW_NOT_RECORDED] = 10 * MS, [GW_STARTUP] = 10 * MS);
}

/* The late ones of 8 ranks with 1 ms of noise, of which rank 5 is steadily slower, and rank 2 has
 * one hiccup. */
static unsigned late_ranks(int seed, int64_t steady, int64_t hiccup)
{
    int64_t times[GW_MOST_BLOCKS][8];
    for (int block = 0; block < GW_MOST_BLOCKS; block++)
        for (int rank = 0; rank < 8; rank++)
            times[block][rank] = 50 * MS + noise(rank, seed * GW_MOST_BLOCKS + block, MS) +
                                 (rank == 5 ? steady : 0) + (rank == 2 && block == 9 ? hiccup : 0);
    gw_standout results[8];
    gw_test_ranks(*times, GW_MOST_BLOCKS, 8, (bool[8]){true, true, true, true, true}, 8, results);
    unsigned late = 0;
    for (int rank = 0; rank < 8; rank++)
        late |= (unsigned)results[rank].late << rank;
    return late;
}

TEST(chance_and_one_hiccup_accuse_nobody_and_hide_nobody)
{
    int false_alarms = 0;
    for (int seed = 0; seed < 100; seed++)
        false_alarms += late_ranks(seed, 0, 0) != 0;
    assert_in_range(false_alarms, 0, 100 * gw_policy.false_alarm);
    assert_int_equal(late_ranks(0, 0, SECOND), 0);
    assert_int_equal(late_ranks(0, 2 * MS, 0), 1 << 5);
    assert_int_equal(late_ranks(0, 2 * MS, SECOND), 1 << 5);
}

static unsigned group_of(const gw_groups *groups, int rank)
{
    return rank_set(&groups->all.items[groups->of_rank[rank]]);
}

TEST(data_parallel_ranks_are_peers_whatever_their_kernels)
{
    sketch_begin(4, ON_GPUS);
    for (int step = 0; step < 10; step++) {
        for (int rank = 0; rank < 4; rank++)
            sketch_kernel(rank, rank, (rank + 1) * (5 * MS));
        sketch_end_step();
    }
    sketch_analyse();
    assert_int_equal(group_of(&sketch.peers.roles, 0), 0xf);
    assert_false(sketch.peers.has_pipeline || sketch.peers.has_replicas);
    assert_int_equal(sketch.peers.master, GW_NONE);
}

TEST(the_same_stage_of_two_pipelines_are_replicas)
{
    sketch_begin(6, ON_GPUS);
    for (int step = 0; step < 10; step++) {
        sketch_pipeline(0, 3, 4);
        sketch_pipeline(3, 3, 4);
        for (int stage = 0; stage < 3; stage++)
            sketch_collective(011U << stage, GW_OP_ALLREDUCE, MIB, MS);
        sketch_end_step();
    }
    sketch_analyse();
    assert_true(sketch.peers.has_pipeline && sketch.peers.has_replicas);
    assert_int_equal(group_of(&sketch.peers.roles, 0), 077);
    for (int stage = 0; stage < 3; stage++)
        assert_int_equal(group_of(&sketch.peers.replicas, stage), 011U << stage);
}

TEST(two_programs_are_two_roles)
{
    sketch_begin(4, ON_CPUS);
    sketch.model.ranks.items[1].program = sketch.model.ranks.items[3].program = 7;
    sketch_steps(10, (int[]){10, 10, 10, 10});
    sketch_analyse();
    assert_int_equal(group_of(&sketch.peers.roles, 0), 0x5);
    assert_int_equal(group_of(&sketch.peers.roles, 1), 0xa);
    assert_int_equal(group_of(&sketch.peers.everyone, 0), 0xf);
}

TEST(an_idle_master_is_nobodys_peer)
{
    sketch_begin(4, ON_CPUS);
    for (int step = 0; step < 10; step++) {
        for (int worker = 1; worker < 4; worker++) {
            sketch_work(worker, 10 * MS);
            sketch_message(worker, 0, 10 * US);
        }
    }
    sketch_analyse();
    assert_int_equal(sketch.peers.master, 0);
    assert_int_equal(group_of(&sketch.peers.roles, 1), 0xe);
}

/* The cut of a rank's kernel in the fifth step, which has three tasks like each. */
static gw_cut cut_of(const gw_cut *cuts, int rank)
{
    return cuts[sketched_task(rank, 5 * 3) - sketch.model.tasks.items];
}

TEST(excess_is_removed_down_to_the_peers_and_shared_up_to_the_mean)
{
    sketch_begin(4, ON_GPUS);
    for (int step = 0; step < 10; step++) {
        sketch_host(2, 2 * MS);
        sketch_steps(1, (int[]){10, 10, 14, 10});
    }
    sketch_analyse();
    gw_excess excess = gw_find_excess(&sketch.model, &sketch.steps, &sketch.peers.roles,
                                      (bool[4]){[2] = true}, GW_EXCESS_OF_CULPRITS);
    assert_near(cut_of(excess.removed, 2).gpu, 4e6, 10);
    assert_near(cut_of(excess.removed, 2).host, 2e6, 10);
    assert_near(cut_of(excess.removed, 0).gpu, 0, 10);
    assert_near(cut_of(excess.shared, 2).gpu, 3e6, 10);
    assert_near(cut_of(excess.shared, 0).gpu, -1e6, 10);
    gw_excess_free(&excess);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loader_is_host_work_on_its_rank_and_a_wait_on_the_other),
        cmocka_unit_test(a_short_gap_goes_to_the_sync_before_it_or_else_to_the_launches),
        cmocka_unit_test(compute_hides_the_copy_and_the_transfer_beside_it),
        cmocka_unit_test(without_a_gpu_the_host_computes_and_a_paused_step_is_not_recorded),
        cmocka_unit_test(chance_and_one_hiccup_accuse_nobody_and_hide_nobody),
        cmocka_unit_test(data_parallel_ranks_are_peers_whatever_their_kernels),
        cmocka_unit_test(the_same_stage_of_two_pipelines_are_replicas),
        cmocka_unit_test(two_programs_are_two_roles),
        cmocka_unit_test(an_idle_master_is_nobodys_peer),
        cmocka_unit_test(excess_is_removed_down_to_the_peers_and_shared_up_to_the_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
