#include "analysis/diagnose/crossings.h"

#include "analysis/baseline/traffic.h"

enum {
    SIZE_BITS = 4 /* sizes that agree in their first bits, and so to an eighth, are alike */
};

static uint64_t round_size(int64_t size)
{
    uint64_t digits = gw_magnitude(size), dropped = digits > SIZE_BITS ? digits - SIZE_BITS : 0;
    return (uint64_t)size >> dropped << dropped;
}

/* `host_seen_in` has, for each host, the last match that it was in. */
static bool describe(const gw_model *model, const gw_steps *steps, gw_map *host_seen_in,
                     gw_transfer *transfer)
{
    size_t count = gw_match_size(model, transfer->match), hosts = 0;
    const int32_t *parts = gw_match_parts(model, transfer->match);
    int64_t sum = 0, known = 0, longest = 0;
    for (size_t i = 0; i < count; i++) {
        const gw_part *part = &model->parts.items[parts[i]];
        const gw_interval *interval = gw_interval_of(model, parts[i]);
        uint64_t host = (uint64_t)model->ranks.items[interval->rank].host;
        hosts += gw_map_get(host_seen_in, host) != (int64_t)transfer->match;
        gw_map_set(host_seen_in, host, (int64_t)transfer->match);
        int64_t time = gw_part_transfer(model, part);
        transfer->time.start = gw_max(transfer->time.start, part->arrival);
        if (time == GW_NULL || !interval->selected || !gw_transfer_is_known(model, interval) ||
            !gw_interval_is_traffic(model, interval) || !gw_interval_is_judged(steps, interval))
            continue;
        transfer->time.end = gw_max(transfer->time.end, interval->end);
        transfer->part = time > longest ? part : transfer->part;
        longest = gw_max(longest, time);
        sum += time;
        known++;
    }
    if (!transfer->part || transfer->time.end <= transfer->time.start)
        return false;
    uint64_t library = model->intervals.items[transfer->part->interval].library;
    uint64_t kind =
        gw_operation_is_message(transfer->part->kind) ? GW_OP_SEND : transfer->part->kind;
    transfer->transfer = sum / known;
    transfer->size = gw_max(0, gw_part_size(model, transfer->part));
    transfer->shape = gw_hash_mix(gw_hash_mix(library << 8 | kind, round_size(transfer->size)),
                                  (uint64_t)count << 32 | hosts);
    transfer->spans_hosts = hosts > 1;
    transfer->may_use_nvlink = count > hosts || library == GW_LIBRARY_NCCL;
    return count > 1;
}

static int compare_starts(const void *left, const void *right)
{
    const gw_transfer *a = left, *b = right;
    int order = gw_compare(a->time.start, b->time.start);
    return order ? order : gw_compare((int64_t)a->match, (int64_t)b->match);
}

gw_transfers gw_list_transfers(const gw_model *model, const gw_steps *steps)
{
    gw_transfers all = {0};
    gw_map host_seen_in = {0};
    for (size_t match = 0; match < model->match_count; match++) {
        gw_transfer transfer = {match, .time = {GW_NULL, GW_NULL}};
        if (describe(model, steps, &host_seen_in, &transfer))
            gw_push(&all, transfer);
    }
    gw_map_free(&host_seen_in);
    gw_sort_mostly_sorted(all.items, all.count, sizeof *all.items, compare_starts);
    return all;
}

static uint64_t place_of(const gw_model *model, int32_t rank, bool is_nvlink)
{
    return is_nvlink ? (uint64_t)rank << 1 | 1 : (uint64_t)model->ranks.items[rank].host << 1;
}

void gw_crossings_add(gw_crossings *c, const gw_port_use *port)
{
    uint64_t place = place_of(c->model, port->rank, port->kind == GW_PORT_NVLINK);
    gw_push(&c->previous, gw_map_get(&c->last_at, place));
    gw_push(&c->places, 0);
    gw_map_set(&c->last_at, place, (int64_t)c->ports.count);
    gw_push(&c->ports, port);
}

static void cross(gw_crossings *c, const gw_transfer *transfer, uint64_t place)
{
    for (int64_t port = gw_map_get(&c->last_at, place); port != GW_NULL;
         port = c->previous.items[port]) {
        gw_stretch seen = c->ports.items[port]->seen;
        if (transfer->time.end <= seen.start || transfer->time.start >= seen.end)
            continue;
        int64_t *at = &c->places.items[port];
        if ((size_t)*at >= c->crossed.count || c->crossed.items[*at] != port) {
            *at = (int64_t)c->crossed.count;
            gw_push(&c->crossed, port);
            gw_push(&c->members, 0);
        }
        c->members.items[*at]++;
    }
}

void gw_find_crossings(gw_crossings *c, const gw_transfer *transfer)
{
    c->crossed.count = c->members.count = 0;
    const int32_t *parts = gw_match_parts(c->model, transfer->match);
    for (size_t i = 0; i < gw_match_size(c->model, transfer->match); i++) {
        int32_t rank = gw_interval_of(c->model, parts[i])->rank;
        if (transfer->spans_hosts)
            cross(c, transfer, place_of(c->model, rank, false));
        if (transfer->may_use_nvlink)
            cross(c, transfer, place_of(c->model, rank, true));
    }
}

void gw_crossings_free(gw_crossings *c)
{
    free(c->ports.items);
    gw_map_free(&c->last_at);
    free(c->previous.items);
    free(c->places.items);
    free(c->crossed.items);
    free(c->members.items);
}
