/* Links, on the chunks of rings whose times are worked out: 4 hosts with 2 GPUs each, and a channel
 * for each GPU. A sound link takes 10 us for a chunk, and a GPU 2 us. */
#include "analysis/baseline/links.h"
#include "base/units.h"
#include "tests/base/unit.h"

enum {
    HOSTS = 4,
    GPUS = 2,
    STEPS = 12,
    OPERATIONS = 40,
    CHUNK = 500000,
    FLIGHT = 10000,
    TURN = 2000,
};

typedef struct {
    double slowdown;
    unsigned senders;   /* a bit for each rank whose link is slow */
    int first, count;   /* the operations in which it is */
    int64_t period;     /* between operations */
    int64_t skew;       /* by which each host's stamps are ahead of the one before, unnoticed */
    bool buffered;      /* a send is done at once */
    bool relayed;       /* by the host's other GPU */
    bool early_receive; /* NCCL reports receives as complete when they are posted */
    unsigned ran_ahead; /* senders most of whose chunks arrive before there is room for them */
    double jitter;      /* the share of all passages that take three times as long */
} network;

static void add_link(gw_chunks *all, const network *n, int operation, int sender)
{
    bool in_time = operation >= n->first && operation < n->first + n->count;
    bool is_slow = in_time && n->senders >> sender & 1;
    bool unlucky =
        (double)(gw_hash_mix((uint64_t)operation, (uint64_t)sender) % 1000) < n->jitter * 1000;
    int receiver = (sender + GPUS) % (HOSTS * GPUS);
    int64_t flight = gw_scale(FLIGHT, is_slow ? n->slowdown : unlucky ? 3 : 1);
    int64_t pace = gw_max(flight, in_time ? gw_scale(FLIGHT, n->slowdown) : 0) + TURN;
    int64_t here = sender / GPUS * n->skew, there = receiver / GPUS * n->skew;
    gw_sampled_operation *of = &all->operations.items[operation];
    for (int step = 0; step < STEPS; step++) {
        int64_t sent = of->arrival + TURN + step * pace, offered = sent - TURN;
        int64_t posted = n->ran_ahead >> sender & 1 && step % 3 ? sent + flight : offered;
        gw_push(&all->chunks, {.offered = offered + here,
                               .ready = sent + here,
                               .sent = sent + here,
                               .done = sent + here + (n->buffered ? 100 : flight),
                               .posted = posted + there,
                               .received = (n->early_receive ? posted : sent + flight) + there,
                               .taken = sent + flight + TURN + there,
                               .began = of->arrival + here,
                               .bytes = CHUNK,
                               .operation = operation,
                               .sender = sender,
                               .receiver = receiver,
                               .relay = sender ^ n->relayed,
                               .channel = sender % GPUS});
        of->end = gw_max(of->end, sent + flight);
    }
}

static gw_links links_of(network n)
{
    gw_chunks all = {0};
    n.count = n.count ? n.count : OPERATIONS;
    for (int rank = 0; rank < HOSTS * GPUS; rank++)
        gw_push(&all.places, {rank / GPUS, rank / GPUS, 1000 + HOSTS * n.skew});
    for (int operation = 0; operation < OPERATIONS; operation++) {
        gw_push(&all.operations, {operation, 1 << 23, operation * gw_max(n.period, 2000000),
                                  .members = HOSTS * GPUS, .kind = GW_OP_ALLREDUCE});
        for (int sender = 0; sender < HOSTS * GPUS; sender++)
            add_link(&all, &n, operation, sender);
    }
    gw_links links = gw_compare_links(&all);
    gw_chunks_free(&all);
    return links;
}

static void expect(network n, gw_link_fault fault, size_t slow)
{
    gw_links links = links_of(n);
    assert_int_equal(links.fault, fault);
    assert_int_equal(links.slow, slow);
    assert_int_equal(links.mendings.count, slow > 0);
    gw_links_free(&links);
}

TEST(a_link_at_half_speed_is_measured_whatever_the_clocks_say)
{
    for (int64_t skew = 0; skew <= 100000; skew += 50000) {
        gw_links links = links_of((network){2, 1 << 3, .skew = skew});
        const gw_network_link *worst = links.all.items;
        assert_true(links.slow == 1 && links.fault == GW_FAULT_PATH);
        assert_true(worst->sender == 3 && worst->receiver == 5);
        assert_int_equal(worst->time, OPERATIONS * STEPS * 2 * FLIGHT);
        assert_int_equal(worst->usual, OPERATIONS * STEPS * FLIGHT);
        assert_true(worst->slow_during.start == INT64_MIN && worst->slow_during.end == INT64_MAX);
        gw_links_free(&links);
    }
}

TEST(mended_an_operation_takes_what_a_sound_ring_does)
{
    gw_links links = links_of((network){5, 1 << 3, .count = 0});
    assert_in_range(links.mendings.items->mended * (1 << 23), STEPS * FLIGHT,
                    STEPS * (FLIGHT + TURN) + 1);
    gw_links_free(&links);
}

TEST(either_end_alone_may_show_nothing)
{
    expect((network){5, 1 << 3, .buffered = true}, GW_FAULT_PATH, 1);
    expect((network){5, 1 << 3, .early_receive = true}, GW_FAULT_PATH, 1);
}

TEST(links_that_ran_ahead_into_buffers_are_no_measure_of_the_others)
{
    expect((network){1, 0, .buffered = true, .ran_ahead = 0xfe}, GW_FAULT_NONE, 0);
}

TEST(sound_and_slightly_slow_links_are_not_named)
{
    expect((network){1, 0, .skew = 50000}, GW_FAULT_NONE, 0);
    expect((network){1.3, 1 << 3, .count = 0}, GW_FAULT_NONE, 0);
    for (int tenths = 1; tenths <= 5; tenths++)
        expect((network){1, 0, .jitter = tenths / 10.0, .period = GW_SECOND}, GW_FAULT_NONE, 0);
}

TEST(a_passing_fault_must_last_for_seconds)
{
    expect((network){5, 1 << 3, 20, 12, .period = 0}, GW_FAULT_NONE, 0);
    gw_links links = links_of((network){5, 1 << 3, 20, 12, .period = GW_SECOND});
    assert_int_equal(links.slow, 1);
    assert_in_range(links.all.items->slow_during.start, 19 * GW_SECOND, 20 * GW_SECOND);
    assert_int_equal(links.all.items->slow_during.end, 32 * GW_SECOND);
    gw_links_free(&links);
}

TEST(a_host_is_named_only_where_one_end_explains_all)
{
    expect((network){5, 0x0c, .count = 0}, GW_FAULT_PATH, 2); /* from one host to one other */
    expect((network){5, 0x21, .count = 0}, GW_FAULT_PATH, 2);
    gw_links links = links_of((network){5, 0x0f, .count = 0});
    assert_true(links.fault == GW_FAULT_BOTH_WAYS && links.whole_host && links.rank / GPUS == 1);
    gw_links_free(&links);
    links = links_of((network){5, 0x05, .count = 0});
    assert_true(links.fault == GW_FAULT_BOTH_WAYS && !links.whole_host && links.rank == 2);
    gw_links_free(&links);
}

TEST(a_relayed_link_keeps_the_rank_whose_card_it_uses)
{
    gw_links links = links_of((network){5, 1 << 3, .relayed = true});
    assert_true(links.slow == 1 && links.all.items->sender == 3 && links.all.items->relay == 2);
    gw_links_free(&links);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_at_half_speed_is_measured_whatever_the_clocks_say),
        cmocka_unit_test(mended_an_operation_takes_what_a_sound_ring_does),
        cmocka_unit_test(either_end_alone_may_show_nothing),
        cmocka_unit_test(links_that_ran_ahead_into_buffers_are_no_measure_of_the_others),
        cmocka_unit_test(sound_and_slightly_slow_links_are_not_named),
        cmocka_unit_test(a_passing_fault_must_last_for_seconds),
        cmocka_unit_test(a_host_is_named_only_where_one_end_explains_all),
        cmocka_unit_test(a_relayed_link_keeps_the_rank_whose_card_it_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
