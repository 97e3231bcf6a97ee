/* Matching, and the evidence that it gives for clocks. */
#include "merge/evidence.h"
#include "tests/base/unit.h"

static gw_operation_row part(int64_t kind, int64_t member, int64_t peer, int64_t ordinal)
{
    gw_operation_row row;
    gw_row_clear(GW_OPERATIONS, &row);
    row.library = GW_LIBRARY_MPI;
    row.kind = kind;
    row.communicator = 0;
    row.member = member;
    row.peer = peer;
    row.ordinal = ordinal;
    row.bytes = 8;
    row.start = row.interval_start = 100;
    row.end = 200;
    return row;
}

/* What two parts on different clocks come to. */
typedef struct {
    bool matched;
    size_t meetings;
    bool together;
    gw_clock_party parties[2];
} outcome;

static outcome meet(gw_operation_row a, gw_operation_row b)
{
    gw_matcher matcher = {0};
    gw_clock_evidence evidence = {0};
    for (int32_t clock = 0; clock < 2; clock++) {
        int64_t group = gw_matcher_add(&matcher, clock ? &b : &a);
        if (group != GW_NULL)
            gw_clock_evidence_add(&evidence, clock ? &b : &a, group, clock);
    }
    gw_matcher_finish(&matcher);
    gw_clock_evidence_finish(&evidence, &matcher);
    assert_int_equal(gw_matcher_find(&matcher, &a), gw_matcher_find(&matcher, &b));
    outcome found = {.matched = gw_matcher_find(&matcher, &a) == 0,
                     .meetings = evidence.meetings.count};
    if (found.meetings) {
        found.together = evidence.meetings.items[0].ends_together;
        found.parties[0] = evidence.parties.items[0];
        found.parties[1] = evidence.parties.items[1];
    }
    gw_clock_evidence_free(&evidence);
    gw_matcher_free(&matcher);
    return found;
}

TEST(every_part_of_the_key_counts)
{
    gw_operation_row send = part(GW_OP_SEND, 0, 1, 5), receive = part(GW_OP_RECV, 1, 0, 5);
    assert_true(meet(send, receive).matched);
    const size_t columns[] = {
        GW_COLUMN(gw_operation_row, communicator), GW_COLUMN(gw_operation_row, member),
        GW_COLUMN(gw_operation_row, peer),         GW_COLUMN(gw_operation_row, tag),
        GW_COLUMN(gw_operation_row, ordinal),      GW_COLUMN(gw_operation_row, round)};
    for (size_t i = 0; i < GW_COUNT_OF(columns); i++) {
        gw_operation_row other = receive;
        ((int64_t *)&other)[columns[i]] = 9;
        assert_false(meet(send, other).matched);
    }
    assert_false(meet(send, send).matched);
    assert_false(meet(send, part(GW_OP_BARRIER, 1, 0, 5)).matched);
    assert_false(meet(part(GW_OP_SEND, 0, 1, GW_NULL), part(GW_OP_RECV, 1, 0, GW_NULL)).matched);
    assert_true(meet(part(GW_OP_SEND, 0, 0, -1), part(GW_OP_RECV, 0, 0, -1)).matched);
}

TEST(parts_that_disagree_match_but_prove_nothing)
{
    gw_operation_row root = part(GW_OP_BROADCAST, 0, 0, 0), larger = part(GW_OP_BROADCAST, 1, 0, 0);
    larger.bytes++;
    const gw_operation_row others[] = {larger, part(GW_OP_REDUCE, 1, 0, 0),
                                       part(GW_OP_BROADCAST, 1, 1, 0)};
    for (size_t i = 0; i < GW_COUNT_OF(others); i++) {
        assert_true(meet(root, others[i]).matched);
        assert_int_equal(meet(root, others[i]).meetings, 0);
    }
    larger.basis = GW_MATCH_ASSUMED;
    assert_int_equal(meet(root, larger).meetings, 1);
}

TEST(evidence_follows_the_guaranteed_order)
{
    static const struct {
        int64_t kind;
        bool root_is_source, root_is_sink, together;
    } cases[] = {{GW_OP_ALLREDUCE, true, true, true},
                 {GW_OP_BROADCAST, true, false, false},
                 {GW_OP_REDUCE, false, true, false}};
    for (size_t i = 0; i < GW_COUNT_OF(cases); i++) {
        outcome found = meet(part(cases[i].kind, 0, 0, 0), part(cases[i].kind, 1, 0, 0));
        assert_int_equal(found.together, cases[i].together);
        assert_int_equal(found.parties[0].source, cases[i].root_is_source);
        assert_int_equal(found.parties[0].sink, cases[i].root_is_sink);
        assert_int_equal(found.parties[1].source, cases[i].root_is_sink);
        assert_int_equal(found.parties[1].sink, cases[i].root_is_source);
    }
    outcome message = meet(part(GW_OP_SEND, 0, 1, 0), part(GW_OP_RECV, 1, 0, 0));
    assert_true(message.parties[0].source && !message.parties[0].sink);
    assert_true(message.parties[1].sink && !message.parties[1].source);

    gw_operation_row a = part(GW_OP_ALLREDUCE, 0, GW_NULL, 0),
                     b = part(GW_OP_ALLREDUCE, 1, GW_NULL, 0);
    b.interval_start = 150; /* non-blocking */
    assert_false(meet(a, b).together);
    b.end = GW_NULL;
    assert_true(meet(a, b).parties[1].source && !meet(a, b).parties[1].sink);
    a.bytes = b.bytes = 0;
    assert_int_equal(meet(a, b).meetings, 0);
}

TEST(matches_are_dense_whatever_the_order)
{
    const int64_t count = 5000;
    gw_matcher matcher = {0};
    for (int64_t i = 0; i < count; i++) {
        gw_operation_row row = part(GW_OP_BARRIER, 0, GW_NULL, i);
        gw_matcher_add(&matcher, &row);
    }
    for (int64_t i = count - 2; i >= 0; i -= 2) {
        gw_operation_row row = part(GW_OP_BARRIER, 1, GW_NULL, i);
        gw_matcher_add(&matcher, &row);
    }
    gw_matcher_finish(&matcher);
    for (int64_t i = 0; i < count; i++) {
        gw_operation_row row = part(GW_OP_BARRIER, 0, GW_NULL, i);
        assert_int_equal(gw_matcher_find(&matcher, &row), i % 2 ? GW_NULL : i / 2);
    }
    gw_matcher_free(&matcher);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_the_key_counts),
        cmocka_unit_test(parts_that_disagree_match_but_prove_nothing),
        cmocka_unit_test(evidence_follows_the_guaranteed_order),
        cmocka_unit_test(matches_are_dense_whatever_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
