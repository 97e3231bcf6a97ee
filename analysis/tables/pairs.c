/* Messages by sender and receiver. A pair's slowdown compares each of its messages with the median
 * of their class among pairs that are likewise on one host, or on two. */
#include "analysis/tables/traffic.h"

enum {
    FEWEST_MESSAGES = 4,
    PER_MILLE = 1000,
};
static const double SLOW = 1.5;

typedef struct {
    gw_pair_result row;
    int64_t timed_bytes, time;
    gw_numbers slowdowns; /* per mille */
} pair;

typedef struct {
    const gw_traffic *traffic;
    GW_VEC(pair) pairs;
    gw_map index;
} matrix;

static int32_t rank_of(const matrix *m, const gw_part *part)
{
    return gw_traffic_interval(m->traffic, part)->rank;
}

static bool on_one_host(const matrix *m, const gw_part *a, const gw_part *b)
{
    const gw_rank_row *ranks = m->traffic->study->input.ranks.items;
    return ranks[rank_of(m, a)].host == ranks[rank_of(m, b)].host;
}

static pair *pair_of(matrix *m, const gw_part *send, const gw_part *receive)
{
    const gw_input *input = &m->traffic->study->input;
    uint8_t library = gw_traffic_interval(m->traffic, send)->library;
    size_t sender = (size_t)rank_of(m, send), receiver = (size_t)rank_of(m, receive);
    size_t at = gw_map_number(&m->index, ((uint64_t)sender << 32 | receiver) * 2 + library);
    if (at >= m->pairs.count)
        gw_push(&m->pairs,
                {.row = {.sender = gw_input_number(input, sender),
                         .receiver = gw_input_number(input, receiver),
                         .library = gw_copy_text(gw_enum_name(&gw_library_enum, library))}});
    return &m->pairs.items[at];
}

/* A kernel or Waitall with several messages lasts as long as the slowest, so the quicker of a
 * message's two ends says most about it. */
static int64_t steady_transfer(const matrix *m, const gw_part *receive, const gw_part *send)
{
    if (!gw_traffic_interval(m->traffic, receive)->steady)
        return GW_NULL;
    int64_t in = gw_traffic_transfer(m->traffic, receive);
    bool shared = gw_traffic_interval(m->traffic, receive)->part_count > 1;
    return shared && in != GW_NULL
               ? gw_min(in, gw_known_or(gw_traffic_transfer(m->traffic, send), in))
               : in;
}

static void add_class(matrix *m, const gw_traffic_class *class)
{
    gw_numbers transfers[2] = {{0}};
    GW_EACH (receive, &class->parts) {
        const gw_part *send = gw_traffic_partner(m->traffic, *receive);
        if (send && steady_transfer(m, *receive, send) != GW_NULL)
            gw_push(&transfers[on_one_host(m, send, *receive)], steady_transfer(m, *receive, send));
    }
    int64_t usual[2];
    for (size_t i = 0; i < 2; i++) {
        usual[i] = gw_median(transfers[i].items, transfers[i].count);
        free(transfers[i].items);
    }

    GW_EACH (receive, &class->parts) {
        const gw_part *send = gw_traffic_partner(m->traffic, *receive);
        if (!send)
            continue;
        pair *p = pair_of(m, send, *receive);
        int64_t bytes = gw_known_or(send->bytes, 0), transfer = steady_transfer(m, *receive, send);
        p->row.messages++;
        p->row.bytes += bytes;
        if (transfer == GW_NULL)
            continue;
        p->timed_bytes += bytes;
        p->time += transfer;
        gw_push(&p->slowdowns,
                gw_scale(PER_MILLE,
                         gw_ratio(transfer, gw_max(1, usual[on_one_host(m, send, *receive)]))));
    }
}

static bool is_slow(const pair *p)
{
    return p->slowdowns.count >= FEWEST_MESSAGES && p->row.slowdown >= SLOW;
}

static void report_slow_pairs(matrix *m, const pair *slowest, size_t count)
{
    const gw_traffic *traffic = m->traffic;
    const gw_interval *worst = NULL;
    gw_savings savings = {.traffic = traffic};
    GW_EACH (class, &traffic->classes) {
        GW_EACH (receive, &class->parts) {
            const gw_part *send = gw_traffic_partner(traffic, *receive);
            if (class->kind != GW_OP_RECV || !send || !is_slow(pair_of(m, send, *receive)))
                continue;
            const pair *p = pair_of(m, send, *receive);
            gw_savings_note(&savings, send, 1 / p->row.slowdown);
            gw_savings_note(&savings, *receive, 1 / p->row.slowdown);
            const gw_interval *interval = gw_traffic_interval(traffic, *receive);
            if (p == slowest && interval->steady &&
                (!worst || gw_interval_transfer(interval) > gw_interval_transfer(worst)))
                worst = interval;
        }
    }
    char *others =
        gw_format("; %zu more %s slow too", count - 1, count == 2 ? "pair is" : "pairs are");
    gw_study_add_finding(
        traffic->study, "slow_pair", gw_savings_replay(&savings),
        gw_format("Messages from rank %" PRId64 " to rank %" PRId64
                  " take %.1fx as long as like ones between other ranks%s.",
                  slowest->row.sender, slowest->row.receiver, slowest->row.slowdown,
                  count > 1 ? others : ""),
        gw_copy_text("Check the path between them (nvidia-smi topo -m, the link's error counters), "
                     "or place them closer together."),
        worst);
    free(others);
}

void gw_tabulate_pairs(const gw_traffic *traffic)
{
    matrix m = {.traffic = traffic};
    GW_EACH (class, &traffic->classes)
        if (class->kind == GW_OP_RECV)
            add_class(&m, class);

    const pair *slowest = NULL;
    size_t slow = 0;
    GW_EACH (p, &m.pairs) {
        p->row.bandwidth = p->timed_bytes ? gw_ratio(p->timed_bytes, p->time) : NAN;
        p->row.slowdown = gw_ratio(gw_median(p->slowdowns.items, p->slowdowns.count), PER_MILLE);
        *(gw_pair_result *)gw_result_add(traffic->study->results, GW_R_PAIRS) = p->row;
        slow += is_slow(p);
        if (is_slow(p) && (!slowest || p->row.slowdown > slowest->row.slowdown))
            slowest = p;
    }
    if (slowest && gw_study_is_judged(traffic->study))
        report_slow_pairs(&m, slowest, slow);
    gw_table_sort_down(&traffic->study->results->tables[GW_R_PAIRS],
                       GW_COLUMN(gw_pair_result, slowdown));

    GW_EACH (p, &m.pairs)
        free(p->slowdowns.items);
    free(m.pairs.items);
    gw_map_free(&m.index);
}
