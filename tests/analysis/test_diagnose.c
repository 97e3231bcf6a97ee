#include "tests/analysis/sketch.h"

enum {
    STEPS = 33,
    DECODE = 77, /* the name of a range */
};

static gw_traffic traffic;
static gw_diagnosis found;

/* What a run file would add to the model. */
typedef struct {
    int64_t more_blocks[SKETCH_RANKS]; /* than the usual 100 of each kernel */
    unsigned decoding;                 /* the ranks whose hosts spend their time in DECODE */
    unsigned throttled;                /* those whose GPUs run at 1000 MHz, not 1400 */
} details;

static gw_status fill_profiles(const void *context, gw_profile *profiles, size_t count)
{
    const details *planted = context;
    for (gw_profile *p = profiles; p < profiles + count; p++) {
        GW_EACH_TASK (task, &sketch.model, &sketch.model.ranks.items[p->rank])
            if (task->compute && gw_stretches_overlap(&p->on_gpu, task->start, task->end))
                gw_tallies_add(&p->work, task->item, GW_DOING_COMPUTE, task->compute,
                               100 + planted->more_blocks[p->rank]);
        GW_EACH (time, &p->on_host)
            if (planted->decoding >> p->rank & 1)
                gw_tallies_add(&p->openings, DECODE, GW_DOING_HOST, time->end - time->start,
                               time->end - time->start);
        gw_map_set(&p->opening_names, DECODE, DECODE);
        p->throttled = planted->throttled >> p->rank & 1;
        p->clock = p->throttled > 0 ? 1000 : 1400;
        p->top_clock = 1400;
    }
    return GW_OK;
}

static void diagnose(details planted)
{
    gw_diagnosis_free(&found);
    gw_traffic_free(&traffic);
    sketch_analyse();
    traffic = gw_sort_traffic(&sketch.model, &sketch.steps, NULL);
    gw_evidence evidence = {&sketch.model,
                            &sketch.steps,
                            &sketch.ledger,
                            &sketch.peers,
                            &traffic,
                            &sketch.schedule,
                            .profiler = {fill_profiles, &planted}};
    assert_int_equal(gw_diagnose(&evidence, &found), GW_OK);
}

/* The gain is that of a step's time before and after the fix, in milliseconds. */
static void expect(gw_verdict verdict, unsigned culprits, double before, double after)
{
    assert_int_equal(found.verdict, verdict);
    assert_int_equal(rank_set(&found.culprits.ranks), culprits);
    assert_near(found.lead ? found.lead->gain.speedup : 1, before / after, 0.002);
}

static const gw_cause *expect_cause(size_t index, gw_resource resource, gw_remedy remedy)
{
    assert_true(index < found.culprits.causes.count);
    const gw_cause *cause = &found.culprits.causes.items[index];
    assert_int_equal(cause->resource, resource);
    assert_int_equal(cause->remedy, remedy);
    return cause;
}

/* Four ranks, whose hosts and then whose kernels take these milliseconds in each step. */
static void job(const int *host, const int *kernels, details planted)
{
    sketch_begin(4, ON_GPUS);
    for (int step = 0; step < STEPS; step++) {
        for (int rank = 0; rank < 4; rank++)
            sketch_host(rank, host[rank] * MS);
        sketch_steps(1, kernels);
    }
    diagnose(planted);
}

static const int NO_PAUSES[4], EVEN[] = {10, 10, 10, 10}, ONE_SLOW[] = {10, 10, 14, 10};

TEST(a_slow_gpu_gains_its_excess_removed)
{
    job(NO_PAUSES, ONE_SLOW, (details){0});
    expect(GW_VERDICT_STRAGGLER, 1 << 2, 15, 11);
    assert_near(found.culprits.if_shared.speedup, 15.0 / 12, 0.002);
    assert_int_equal(expect_cause(0, GW_ON_KERNELS, GW_REMOVE)->reason, GW_REASON_SLOWER);
    assert_int_equal(found.culprits.causes.count, 1);
    /* Three ranks wait 4 ms in each judged step. */
    assert_near((double)found.ranks[2].blame, 12e6 * (STEPS - 1), 1e3);
    assert_int_equal(found.ranks[0].blame, 0);

    job(NO_PAUSES, ONE_SLOW, (details){.throttled = 1 << 2});
    assert_int_equal(expect_cause(0, GW_ON_KERNELS, GW_REMOVE)->reason, GW_REASON_THROTTLED);
}

TEST(one_of_two_ranks_that_is_late_in_every_second_step_gains_all_of_that)
{
    sketch_begin(2, ON_GPUS);
    for (int step = 0; step <= 32; step++)
        sketch_steps(1, (int[]){10, step % 2 ? 10 : 50});
    diagnose((details){0});
    assert_near(found.culprits.if_removed.speedup, 62.0 / 22, 0.002);
}

TEST(a_rank_with_no_work_takes_over_half_while_it_would_wait)
{
    sketch_begin(2, ON_CPUS);
    for (int step = 0; step < STEPS; step++) {
        sketch_host(0, 10 * MS);
        sketch_message(0, 1, US);
        sketch_host(1, 10 * US);
        sketch_end_step();
    }
    diagnose((details){0});
    assert_near(found.culprits.if_shared.speedup, 11.0 / 6, 0.02);
}

TEST(a_long_finalize_does_not_make_a_run_long_enough_to_judge)
{
    sketch_begin(2, ON_CPUS);
    sketch_collective(0x3, GW_OP_SETUP, 0, 200 * MS);
    sketch_host(0, MS);
    sketch_host(1, MS);
    sketch_collective(0x3, GW_OP_FINALIZE, 0, 50 * MS);
    diagnose((details){0});
    assert_int_equal(found.doubt, GW_DOUBT_TOO_SHORT);
}

TEST(more_work_gains_its_excess_shared)
{
    job(NO_PAUSES, ONE_SLOW, (details){.more_blocks[2] = 40});
    expect(GW_VERDICT_STRAGGLER, 1 << 2, 15, 12);
    const gw_cause *cause = expect_cause(0, GW_ON_KERNELS, GW_SHARE);
    assert_int_equal(cause->reason, GW_REASON_LARGER_GRID);
    assert_near(cause->factor, 1.4, 1e-6);
}

TEST(two_causes_on_one_rank_are_both_given)
{
    job((int[]){0, 0, 6, 0}, ONE_SLOW, (details){.decoding = 1 << 2});
    expect(GW_VERDICT_STRAGGLER, 1 << 2, 21, 11);
    const gw_cause *loader = expect_cause(0, GW_ON_HOST, GW_REMOVE);
    assert_int_equal(loader->name, DECODE);
    assert_int_equal(loader->time - loader->usual, 6 * MS);
    const gw_cause *gpu = expect_cause(1, GW_ON_KERNELS, GW_REMOVE);
    assert_int_equal(gpu->time - gpu->usual, 4 * MS);
}

TEST(with_half_or_most_ranks_slow_the_quick_ones_are_the_reference)
{
    job(NO_PAUSES, (int[]){14, 10, 10, 14}, (details){0});
    expect(GW_VERDICT_STRAGGLER, 0x9, 15, 11);
    job(NO_PAUSES, (int[]){14, 10, 14, 14}, (details){0});
    expect(GW_VERDICT_STRAGGLER, 0xd, 15, 11);
}

TEST(a_loader_on_every_rank_is_the_host)
{
    job((int[]){8, 8, 8, 8}, EVEN, (details){.decoding = EVERYONE});
    expect(GW_VERDICT_HOST, 0, 19, 11);
    assert_int_equal(found.lead->host.reason, GW_HOST_WORK);
    assert_int_equal(found.lead->host.name, DECODE);
}

TEST(a_long_allreduce_is_transfer)
{
    sketch_begin(4, ON_CPUS);
    for (int step = 0; step < STEPS; step++) {
        for (int rank = 0; rank < 4; rank++)
            sketch_work(rank, 10 * MS);
        sketch_collective(EVERYONE, GW_OP_ALLREDUCE, 64 * MIB, 6 * MS);
    }
    diagnose((details){0});
    expect(GW_VERDICT_TRANSFER, 0, 16, 10);
}

/* Two batches pass through four stages in five times a stage's time, of which each works two. */
TEST(a_pipelines_fill_and_drain_is_structural)
{
    sketch_begin(4, ON_GPUS);
    for (int step = 0; step < STEPS; step++) {
        sketch_pipeline(0, 4, 2);
        sketch_end_step();
    }
    diagnose((details){0});
    expect(GW_VERDICT_STRUCTURAL, 0, 51, 21);
    assert_null(found.lead->structural.role);
}

TEST(a_program_that_sets_the_pace_of_another_is_structural)
{
    sketch_begin(4, ON_CPUS);
    sketch.model.ranks.items[2].program = sketch.model.ranks.items[3].program = 7;
    sketch_steps(STEPS, (int[]){10, 10, 30, 30});
    diagnose((details){0});
    expect(GW_VERDICT_STRUCTURAL, 0, 31, 21);
    assert_int_equal(rank_set(found.lead->structural.role), 0xc);
}

TEST(ranks_that_pause_in_turn_are_rotating)
{
    sketch_begin(4, ON_GPUS);
    for (int step = 0; step < STEPS; step++) {
        sketch_host(step % 4, 8 * MS);
        sketch_steps(1, EVEN);
    }
    diagnose((details){0});
    expect(GW_VERDICT_ROTATING, 0, 19, 11);
    assert_int_equal(found.lead->rotating.resource, GW_ON_HOST);
    assert_true(found.lead->rotating.pauses);
    assert_int_equal(found.lead->rotating.rank, GW_NONE);
}

TEST(one_rank_that_is_slow_for_a_while_is_not_said_to_take_turns)
{
    sketch_begin(2, ON_GPUS);
    sketch_steps(100, EVEN);
    sketch_steps(20, (int[]){10, 20});
    sketch_steps(100, EVEN);
    diagnose((details){0});
    assert_int_equal(found.findings.items->kind, GW_FOUND_ROTATING);
    assert_int_equal(found.findings.items->rotating.rank, 1);
}

TEST(slight_noise_is_balanced)
{
    sketch_begin(8, ON_GPUS);
    for (int step = 0; step < STEPS; step++) {
        for (int rank = 0; rank < 8; rank++)
            sketch_work(rank, 10 * MS + noise(rank, step, 200 * US));
        sketch_end_step();
    }
    diagnose((details){0});
    expect(GW_VERDICT_BALANCED, 0, 1, 1);
    assert_near(found.judged_share, 1, 1e-6);
}

TEST(what_cannot_be_seen_is_unknown_and_not_balanced)
{
    sketch_begin(4, ON_GPUS);
    sketch_steps(STEPS, EVEN);
    sketch.model.aligned = false;
    diagnose((details){0});
    expect(GW_VERDICT_UNKNOWN, 0, 1, 1);
    assert_int_equal(found.doubt, GW_DOUBT_CLOCKS);

    sketch_begin(1, ON_GPUS);
    sketch_steps(STEPS, EVEN);
    sketch.model.size = 4;
    diagnose((details){0});
    expect(GW_VERDICT_UNKNOWN, 0, 1, 1);
    assert_int_equal(found.doubt, GW_DOUBT_ONE_OF_MANY);
}

/* Of 1,200 replays of 1 ms, the first 300 and two samples are traced, which adds a third for
 * their 300 nodes. */
typedef struct {
    int64_t extra;  /* every fourth takes so much longer on both ranks */
    int64_t hiccup; /* rank 1's host stops just after the first 300 */
    int at;         /* the replay that is delayed, by rank 1's host or within the graph */
    int64_t on_host, within;
    int64_t late; /* rank 1's kernels take so much longer, if traced and in `beyond` more */
    int beyond;
} replays;

static void sketch_replays(replays planted)
{
    sketch_begin(2, ON_GPUS);
    sketch.is_in_graph = true;
    for (int step = 0; step < 1200; step++) {
        sketch.is_estimated = step >= 300 && step % 541 >= 12;
        sketch_host(1, step == 301 ? planted.hiccup : step == planted.at ? planted.on_host : 0);
        int64_t work = (sketch.is_estimated ? 990 : 1320) * US + (step % 4 ? 0 : planted.extra);
        sketch_work(0, work);
        sketch_work(1, work + (step < 300 || step % 541 < 12 + planted.beyond ? planted.late : 0));
        for (int rank = 0; rank < 2 && sketch.is_estimated; rank++)
            sketch.model.ranks.items[rank].totals.estimated_events += 300;
        sketch_collective(EVERYONE, GW_OP_ALLREDUCE, 64,
                          10 * US + (step == planted.at ? planted.within : 0));
        for (int rank = 0; rank < 2; rank++)
            sketch_sync(rank);
    }
}

static bool sample_misleads(replays planted)
{
    sketch_replays(planted);
    diagnose((details){0});
    return gw_traced_replays_mislead(sketch.steps.unjudged);
}

TEST(a_stall_between_traced_replays_is_not_hidden_by_their_cost_or_by_a_hiccup)
{
    for (int64_t hiccup = 0; hiccup <= 20 * MS; hiccup += 10 * MS) {
        for (int64_t extra = 0; extra <= MS; extra += MS) {
            assert_false(sample_misleads((replays){.extra = extra, .hiccup = hiccup}));
            expect(GW_VERDICT_BALANCED, 0, 1, 1);
            assert_true(sample_misleads((replays){extra, hiccup, 900, .on_host = 100 * MS}));
            assert_int_equal(found.doubt, GW_DOUBT_BETWEEN_REPLAYS);
        }
    }
}

/* Without the stall, the judged replays take 1,199 ms, and 323 of them a third more. */
TEST(all_replays_give_the_gain_of_a_stall_that_the_sample_missed_or_caught)
{
    for (int at = 545; at <= 900; at += 355) {
        replays planted = {.at = at, .on_host = 500 * MS};
        assert_true(sample_misleads(planted));
        sketch_replays(planted);
        sketch.marks.judges_all_replays = true;
        diagnose((details){0});
        expect(GW_VERDICT_STRAGGLER, 1 << 1, 1199 + 323 * 0.33 + 500, 1199 + 323 * 0.33);
    }
}

TEST(a_delay_within_an_untraced_replay_is_unknown_and_not_transfer)
{
    assert_false(sample_misleads((replays){.at = 900, .within = 500 * MS}));
    expect(GW_VERDICT_UNKNOWN, 0, 1, 1);
    assert_int_equal(found.doubt, GW_DOUBT_BETWEEN_REPLAYS);
}

TEST(a_rank_that_is_late_only_around_traced_replays_is_no_straggler)
{
    for (int64_t late = MS; late < 20 * MS; late *= 4) {
        for (int beyond = 0; beyond <= 40; beyond += 20) {
            assert_false(sample_misleads((replays){.late = late, .beyond = beyond}));
            assert_int_equal(found.verdict, GW_VERDICT_UNKNOWN);
            assert_int_equal(found.doubt, GW_DOUBT_ONLY_WHEN_TRACED);
        }
    }
}

TEST(one_that_is_late_in_all_replays_is_named_even_if_tracing_costs_more)
{
    for (int64_t late = 150; late < 10000; late *= 4) {
        assert_false(sample_misleads((replays){.late = late * US, .beyond = 541}));
        expect(GW_VERDICT_STRAGGLER, 1 << 1, 1330 + (double)late, 1330);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_gpu_gains_its_excess_removed),
        cmocka_unit_test(one_of_two_ranks_that_is_late_in_every_second_step_gains_all_of_that),
        cmocka_unit_test(a_rank_with_no_work_takes_over_half_while_it_would_wait),
        cmocka_unit_test(a_long_finalize_does_not_make_a_run_long_enough_to_judge),
        cmocka_unit_test(more_work_gains_its_excess_shared),
        cmocka_unit_test(two_causes_on_one_rank_are_both_given),
        cmocka_unit_test(with_half_or_most_ranks_slow_the_quick_ones_are_the_reference),
        cmocka_unit_test(a_loader_on_every_rank_is_the_host),
        cmocka_unit_test(a_long_allreduce_is_transfer),
        cmocka_unit_test(a_pipelines_fill_and_drain_is_structural),
        cmocka_unit_test(a_program_that_sets_the_pace_of_another_is_structural),
        cmocka_unit_test(ranks_that_pause_in_turn_are_rotating),
        cmocka_unit_test(one_rank_that_is_slow_for_a_while_is_not_said_to_take_turns),
        cmocka_unit_test(slight_noise_is_balanced),
        cmocka_unit_test(what_cannot_be_seen_is_unknown_and_not_balanced),
        cmocka_unit_test(a_stall_between_traced_replays_is_not_hidden_by_their_cost_or_by_a_hiccup),
        cmocka_unit_test(all_replays_give_the_gain_of_a_stall_that_the_sample_missed_or_caught),
        cmocka_unit_test(a_delay_within_an_untraced_replay_is_unknown_and_not_transfer),
        cmocka_unit_test(a_rank_that_is_late_only_around_traced_replays_is_no_straggler),
        cmocka_unit_test(one_that_is_late_in_all_replays_is_named_even_if_tracing_costs_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
