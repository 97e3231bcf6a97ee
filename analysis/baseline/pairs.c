/* Messages by sender and receiver. A pair's slowdown compares each of its messages with the median
 * of their class among pairs that are likewise on one host, or on two. */
#include "analysis/baseline/traffic.h"

typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    gw_traffic *traffic;
    GW_VEC(gw_numbers) slowdowns; /* for each pair, per mille */
} matrix;

static const gw_interval *carrier(const gw_model *model, const gw_part *part)
{
    return &model->intervals.items[part->interval];
}

static bool on_one_host(const gw_model *model, const gw_part *message)
{
    const gw_rank *ranks = model->ranks.items;
    return ranks[carrier(model, message)->rank].host == ranks[message->partner_rank].host;
}

static uint64_t key_of(const gw_model *model, const gw_part *receive)
{
    const gw_interval *to = carrier(model, receive);
    return ((uint64_t)receive->partner_rank << 32 | (uint64_t)to->rank) * 2 + to->library;
}

const gw_pair *gw_pair_of(const gw_model *model, const gw_traffic *traffic, const gw_part *receive)
{
    int64_t at = receive->partner == GW_NONE
                     ? GW_NULL
                     : gw_map_get(&traffic->pair_index, key_of(model, receive));
    return at == GW_NULL ? NULL : &traffic->pairs.items[at];
}

/* A kernel or Waitall with several messages lasts as long as the slowest, so the quicker of a
 * message's two ends says most about it. */
static int64_t judged_transfer(const matrix *m, const gw_part *receive, const gw_part *send)
{
    if (!gw_interval_is_judged(m->steps, carrier(m->model, receive)))
        return GW_NULL;
    int64_t in = gw_part_transfer(m->model, receive);
    return carrier(m->model, receive)->part_count > 1 && in != GW_NULL
               ? gw_min(in, gw_known_or(gw_part_transfer(m->model, send), in))
               : in;
}

/* `usual` is GW_NULL for a message that is not timed. */
static void add_message(matrix *m, const gw_part *receive, const gw_part *send, int64_t usual)
{
    const gw_interval *to = carrier(m->model, receive);
    if (!gw_segment_owns(m->model->segment, to->start))
        return;
    size_t at = gw_map_number(&m->traffic->pair_index, key_of(m->model, receive));
    if (at >= m->slowdowns.count) {
        gw_push(&m->traffic->pairs, {receive->partner_rank, to->rank, .library = to->library});
        gw_push(&m->slowdowns, {0});
    }
    gw_pair *pair = &m->traffic->pairs.items[at];
    int64_t bytes = gw_known_or(send->bytes, 0);
    int64_t transfer = usual == GW_NULL ? GW_NULL : judged_transfer(m, receive, send);
    pair->messages++;
    pair->bytes += bytes;
    if (transfer == GW_NULL)
        return;
    pair->timed++;
    pair->timed_bytes += bytes;
    pair->time += transfer;
    gw_push(&m->slowdowns.items[at], gw_scale(GW_PER_MILLE, gw_ratio(transfer, gw_max(1, usual))));
}

static void add_class(matrix *m, const gw_traffic_class *class)
{
    gw_numbers transfers[2] = {{0}};
    for (size_t i = 0; i < class->parts.count; i++) {
        const gw_part *receive = class->parts.items[i];
        const gw_part *send =
            gw_class_samples(m->model, class, i) ? gw_message_partner(m->model, receive) : NULL;
        int64_t transfer = send ? judged_transfer(m, receive, send) : GW_NULL;
        if (transfer != GW_NULL)
            gw_push(&transfers[on_one_host(m->model, receive)], transfer);
    }
    int64_t usual[2];
    for (size_t i = 0; i < 2; i++) {
        usual[i] = gw_median(transfers[i].items, transfers[i].count);
        free(transfers[i].items);
    }
    for (size_t i = 0; i < class->parts.count; i++) {
        const gw_part *receive = class->parts.items[i],
                      *send = gw_message_partner(m->model, receive);
        if (send)
            add_message(m, receive, send,
                        gw_class_samples(m->model, class, i) ? usual[on_one_host(m->model, receive)]
                                                             : GW_NULL);
    }
}

void gw_compare_pairs(const gw_model *model, const gw_steps *steps, gw_traffic *traffic)
{
    matrix m = {model, steps, .traffic = traffic};
    GW_EACH (class, &traffic->classes)
        if (gw_operation_receives(class->kind) && class->bus_factor > 0)
            add_class(&m, class);
    GW_EACH (slowdowns, &m.slowdowns) {
        traffic->pairs.items[slowdowns - m.slowdowns.items].slowdown =
            gw_ratio(gw_median(slowdowns->items, slowdowns->count), GW_PER_MILLE);
        free(slowdowns->items);
    }
    free(m.slowdowns.items);
}
