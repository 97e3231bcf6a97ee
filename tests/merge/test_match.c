/* Matching, and the evidence that it gives for clocks. */
#include "merge/carriers.h"
#include "merge/evidence.h"
#include "merge/scratch.h"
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

static void add(gw_matcher *matcher, gw_operation_row row, int64_t process, int64_t number)
{
    gw_match_part described;
    row.process = process;
    if (!gw_match_describe(&row, &described))
        return;
    gw_clock_evidence_describe(&row, &described);
    described.row = number;
    gw_push(&matcher->parts, described);
}

static const int32_t clocks[] = {0, 1, 2};

static gw_clock_problem pose(gw_clock_evidence *evidence)
{
    static gw_clock_input inputs[GW_COUNT_OF(clocks)];
    gw_clock_problem problem = gw_clock_evidence_pose(evidence, inputs);
    gw_clock_evidence_free(evidence);
    return problem;
}

static void free_problem(gw_clock_problem *problem)
{
    free((void *)problem->meetings);
    free((void *)problem->parties);
}

static outcome meet(gw_operation_row a, gw_operation_row b)
{
    gw_matcher matcher = {0};
    add(&matcher, b, 1, 1);
    add(&matcher, a, 0, 0);
    gw_matcher_group(&matcher);
    gw_clock_evidence evidence = gw_clock_evidence_start(clocks, 3, 2, 2, 1000);
    gw_clock_evidence_add(&evidence, &matcher);
    gw_clock_problem problem = pose(&evidence);
    outcome found = {.matched = matcher.groups.count && matcher.groups.items[0].matched,
                     .meetings = problem.meeting_count};
    if (found.meetings) {
        found.together = problem.meetings[0].ends_together;
        found.parties[0] = problem.parties[0];
        found.parties[1] = problem.parties[1];
    }
    free_problem(&problem);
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

enum {
    MESSAGES = 200000,
    RARE = 5000, /* one message in so many goes to the third clock */
};

/* Adds every `step`th message, from `first`. Message i is sent at i microseconds. */
static gw_clock_evidence collect(int64_t first, int64_t step)
{
    gw_matcher matcher = {0};
    for (int64_t i = first; i >= 0 && i < MESSAGES; i += step) {
        int64_t receiver = i % RARE ? 1 : 2;
        gw_operation_row send = part(GW_OP_SEND, 0, receiver, i),
                         receive = part(GW_OP_RECV, receiver, 0, i);
        send.start = send.end = receive.start = receive.end = 1000 * i;
        add(&matcher, send, 0, i);
        add(&matcher, receive, receiver, MESSAGES + i);
    }
    gw_matcher_group(&matcher);
    gw_clock_evidence evidence =
        gw_clock_evidence_start(clocks, 3, 3, 2 * (int64_t)MESSAGES, 1000 * (int64_t)MESSAGES);
    gw_clock_evidence_add(&evidence, &matcher);
    gw_matcher_free(&matcher);
    return evidence;
}

TEST(too_much_evidence_is_thinned_evenly_and_alike_by_any_team)
{
    gw_clock_evidence alone = collect(0, 1), odd = collect(MESSAGES - 1, -2), even = collect(0, 2);
    size_t budget = alone.sample.budget, rare = 0;
    gw_parcel parcel = {0};
    gw_clock_evidence_carry(&even, &parcel);
    parcel.arrived = true;
    gw_clock_evidence_carry(&odd, &parcel);
    gw_clock_problem one = pose(&alone), two = pose(&odd);

    assert_in_range(2 * one.meeting_count, budget / 2, budget);
    assert_int_equal(two.meeting_count, one.meeting_count);
    for (size_t i = 0; i < one.meeting_count; i++) {
        assert_int_equal(two.parties[2 * i].start, one.parties[2 * i].start);
        assert_true(i == 0 || one.parties[2 * i].start - one.parties[2 * i - 2].start < 30000);
        rare += one.parties[2 * i + 1].clock == 2;
    }
    assert_int_equal(rare, MESSAGES / RARE);
    free_problem(&one);
    free_problem(&two);
    gw_clock_evidence_free(&even);
    free(parcel.bytes);
}

TEST(a_long_run_keeps_one_party_for_each_clock_of_a_collective)
{
    gw_matcher matcher = {0};
    for (int64_t member = 0; member < 6; member++) {
        gw_operation_row row = part(GW_OP_ALLREDUCE, member, GW_NULL, 0);
        row.start = row.interval_start = 100 + member;
        row.end = 200 + member;
        add(&matcher, row, member % 2, member);
    }
    gw_matcher_group(&matcher);
    gw_clock_evidence evidence = gw_clock_evidence_start(clocks, 3, 6, 1 << 30, 1000);
    gw_clock_evidence_add(&evidence, &matcher);
    gw_clock_problem problem = pose(&evidence);
    assert_int_equal(problem.meetings[0].count, 2);
    for (int32_t clock = 0; clock < 2; clock++) {
        assert_int_equal(problem.parties[clock].clock, clock);
        assert_int_equal(problem.parties[clock].start, 104 + clock);
        assert_int_equal(problem.parties[clock].end, 200 + clock);
    }
    free_problem(&problem);
    gw_matcher_free(&matcher);
}

/* Two hundred pages, of which few stay in memory. Keys wrap half-way, and neighbours swap. */
TEST(carriers_are_found_wherever_they_lie)
{
    const int64_t count = 200000, wrap = count / 2;
    gw_scratch_place("/tmp/gpuwrap-test", "free some room");
    gw_carriers *carriers = gw_carriers_new();
    for (int64_t i = 0; i < count; i++)
        gw_carriers_add(carriers, &(gw_carrier){(i ^ 1) % wrap * 2, 7, .end = 10 * i, .number = i});
    for (int64_t n = 0; n < count; n += 13) {
        int64_t i = n % 3 ? n : (int64_t)(gw_hash_mix(0, (uint64_t)n) % (uint64_t)count);
        gw_carrier wanted = {(i ^ 1) % wrap * 2, 7, .end = 10 * i - 5}, late = wanted,
                   absent = wanted;
        assert_true(gw_carriers_find(carriers, &wanted));
        assert_int_equal(wanted.number, i);
        late.end = INT64_MAX;
        assert_true(gw_carriers_find(carriers, &late));
        assert_int_equal(late.number, i % wrap + wrap);
        absent.key++;
        assert_false(gw_carriers_find(carriers, &absent));
    }
    gw_carriers_free(carriers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_the_key_counts),
        cmocka_unit_test(parts_that_disagree_match_but_prove_nothing),
        cmocka_unit_test(evidence_follows_the_guaranteed_order),
        cmocka_unit_test(too_much_evidence_is_thinned_evenly_and_alike_by_any_team),
        cmocka_unit_test(a_long_run_keeps_one_party_for_each_clock_of_a_collective),
        cmocka_unit_test(carriers_are_found_wherever_they_lie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
