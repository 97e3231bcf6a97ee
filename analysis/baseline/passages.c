#include "analysis/baseline/passages.h"

#include "analysis/model/model.h"
#include "base/search.h"

/* Something begins (+1) or ends (-1) for one member of a group. */
typedef struct {
    uint64_t group;
    int64_t time;
    int32_t change;
    uint32_t member;
} edge;

typedef GW_VEC(edge) edges;

/* A stretch in which a host's GPUs held a channel's data. */
typedef struct {
    uint64_t place;
    gw_stretch time;
} hold;

/* One sample at a time. */
typedef struct {
    const gw_chunks *all;
    bool ranks_are_hosts; /* the network joins ranks of one host */
    gw_passages result;
    edges sending, receiving, waiting, working; /* grouped by rank, or by host and channel */
    GW_VEC(hold) holds;
    int64_t skews;   /* of its links, added up */
    uint64_t circle; /* 0 if as many of them lead to each clock as from it */
} timing;

static int compare_edges(const void *left, const void *right)
{
    const edge *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return a->time != b->time ? gw_compare(a->time, b->time) : gw_compare(b->change, a->change);
}

static void add_stretch(edges *to, uint64_t group, size_t member, int64_t start, int64_t end)
{
    if (end <= start)
        return;
    gw_push(to, {group, start, 1, (uint32_t)member});
    gw_push(to, {group, end, -1, (uint32_t)member});
}

static uint64_t host_of(const timing *t, int32_t rank)
{
    return (uint64_t)(t->ranks_are_hosts ? rank : t->all->places.items[rank].host);
}

/* How far the receiver's clock may be ahead of the sender's. The quickest chunk is taken to have
 * arrived as it was done, as far as the clocks' bounds allow. */
static int64_t skew_of(const timing *t, const gw_sampled_chunk *first, const gw_sampled_chunk *end)
{
    const gw_rank_place *from = &t->all->places.items[first->sender];
    const gw_rank_place *to = &t->all->places.items[first->receiver];
    int64_t bound = from->clock == to->clock ? 0 : from->clock_error + to->clock_error;
    int64_t least = bound;
    /* NCCL may report a receive as complete at once, where the kernel itself watches for the data.
     */
    for (const gw_sampled_chunk *chunk = first; chunk < end; chunk++)
        if (chunk->received + bound >= chunk->sent)
            least = gw_min(least, chunk->received - chunk->done);
    return least == bound && first->received + bound < first->sent ? 0 : gw_max(least, -bound);
}

/* The chunks are those of one operation on one link, in order of `ready`. */
static void time_link(timing *t, const gw_sampled_chunk *first, const gw_sampled_chunk *end)
{
    gw_passage passage = {first->operation, first->sender, first->receiver, first->relay,
                          .bytes = 0};
    int64_t skew = skew_of(t, first, end);
    t->skews += skew;
    t->circle += gw_hash_mix(0, (uint64_t)t->all->places.items[first->receiver].clock) -
                 gw_hash_mix(0, (uint64_t)t->all->places.items[first->sender].clock);
    gw_cover wanted = GW_EMPTY_COVER, moving = GW_EMPTY_COVER;
    int64_t leading = 0;
    for (const gw_sampled_chunk *chunk = first; chunk < end; chunk++) {
        int64_t start = gw_max(chunk->sent, chunk->posted - skew);
        int64_t arrival = gw_max(chunk->done, chunk->received - skew);
        add_stretch(&t->sending, (uint64_t)chunk->relay, t->result.count, start, arrival);
        add_stretch(&t->receiving, (uint64_t)chunk->receiver, t->result.count, start + skew,
                    arrival + skew);
        add_stretch(&t->working, (uint64_t)chunk->sender, 0, start, arrival);
        passage.buffered += chunk->done < start ? chunk->bytes : 0;
        gw_cover_add(&wanted, chunk->ready, arrival);
        passage.bytes += chunk->bytes;
        bool leads = start > moving.end;
        int64_t added = gw_cover_add(&moving, start, arrival);
        passage.bursts += leads;
        leading += leads ? added : 0;
    }
    passage.lead_gap = gw_ratio(moving.total - leading, end - first - passage.bursts) -
                       gw_ratio(leading, passage.bursts);
    passage.end = wanted.end;
    passage.for_sender = wanted.end - first->ready - wanted.total;
    passage.for_receiver = wanted.total; /* until `busy` is known */
    passage.alone = INT64_MAX;
    gw_push(&t->result, passage);
}

/* Divides each card's time among the passages that are on it. */
static void share_cards(timing *t, edges *cards, size_t first)
{
    typedef struct {
        int32_t chunks;
        int64_t busy;
        double alone;
    } tally;
    tally *tallies = gw_allocate(t->result.count - first, sizeof *tallies);
    gw_sort(cards->items, cards->count, sizeof(edge), compare_edges);
    int32_t sharers = 0;
    double share = 0; /* of one that had been on the cards all along */
    GW_EACH (at, cards) {
        share += sharers ? (double)(at->time - at[-1].time) / sharers : 0;
        tally *own = &tallies[at->member - first];
        own->chunks += at->change;
        if (own->chunks != (at->change > 0))
            continue;
        sharers += at->change;
        own->busy -= at->change * at->time;
        own->alone -= at->change * share;
    }
    for (size_t i = first; i < t->result.count; i++) {
        t->result.items[i].busy = tallies[i - first].busy;
        t->result.items[i].alone =
            gw_min(t->result.items[i].alone, llround(tallies[i - first].alone));
    }
    free(tallies);
    cards->count = 0;
}

static uint64_t place_of(const timing *t, int32_t rank, int32_t channel)
{
    return gw_hash_mix(host_of(t, rank), (uint64_t)channel);
}

/* Finds when every connection of a host's channel was waiting for the GPUs. */
static void find_holds(timing *t, const gw_sampled_chunk *first, const gw_sampled_chunk *end)
{
    gw_map numbers = {0}, connections = {0}, receives = {0};
    for (const gw_sampled_chunk *chunk = first; chunk < end; chunk++) {
        for (uint64_t sends = 0; sends < 2; sends++) {
            uint64_t place = place_of(t, sends ? chunk->sender : chunk->receiver, chunk->channel);
            uint64_t link = (uint64_t)chunk->sender << 32 | (uint64_t)chunk->receiver;
            size_t known = numbers.count,
                   number = gw_map_number(&numbers, gw_hash_mix(place + sends, link));
            gw_add_to_sum(&connections, place, number == known);
            gw_add_to_sum(&receives, place, !sends);
            add_stretch(&t->waiting, place, number,
                        sends ? gw_max(chunk->offered, chunk->began) : chunk->received,
                        sends ? chunk->ready : chunk->taken);
        }
    }
    gw_sort(t->waiting.items, t->waiting.count, sizeof(edge), compare_edges);
    int32_t *chunks = gw_allocate(numbers.count, sizeof *chunks);
    int64_t waiting = 0;
    GW_EACH (at, &t->waiting) {
        if (waiting == gw_map_get(&connections, at->group) && gw_map_get(&receives, at->group) > 0)
            gw_push(&t->holds, {at->group, {at[-1].time, at->time}});
        chunks[at->member] += at->change;
        waiting += chunks[at->member] == (at->change > 0) ? at->change : 0;
    }
    free(chunks);
    gw_map_free(&numbers);
    gw_map_free(&connections);
    gw_map_free(&receives);
    t->waiting.count = 0;
}

/* For each group, how long anything was going on in it. */
static gw_map add_up(edges *all)
{
    gw_map totals = {0};
    int32_t open = 0;
    gw_sort(all->items, all->count, sizeof(edge), compare_edges);
    GW_EACH (at, all) {
        gw_add_to_sum(&totals, at->group, open ? at->time - at[-1].time : 0);
        open += at->change;
    }
    all->count = 0;
    return totals;
}

/* Gives the holds of each channel to the ranks that send on it, with a passage for each. */
static void time_hosts(timing *t, const gw_sampled_chunk *first, const gw_sampled_chunk *end)
{
    find_holds(t, first, end);
    gw_map seen = {0}, bytes = {0}, spans = {0};
    size_t before = t->result.count;
    for (const gw_sampled_chunk *chunk = first; chunk < end; chunk++) {
        uint64_t place = place_of(t, chunk->sender, chunk->channel), rank = (uint64_t)chunk->sender;
        if (gw_map_get(&bytes, rank) == GW_NULL)
            gw_push(&t->result,
                    {chunk->operation, chunk->sender, GW_NONE, chunk->sender, .bytes = 0});
        gw_add_to_sum(&bytes, rank, chunk->bytes);
        gw_map_set(&spans, rank, gw_max(gw_map_get(&spans, rank), chunk->ready - chunk->began));
        if (!gw_set_add(&seen, gw_hash_mix(place, rank)))
            continue;
        for (size_t i = GW_SKIP_WHILE(k, 0, t->holds.count, t->holds.items[k].place < place);
             i < t->holds.count && t->holds.items[i].place == place; i++) {
            gw_stretch held = t->holds.items[i].time;
            add_stretch(&t->waiting, rank, 0, held.start, held.end);
            add_stretch(&t->working, rank, 0, held.start, held.end);
        }
    }
    gw_map held = add_up(&t->waiting);
    GW_EACH_IN (passage, t->result, before, t->result.count - before) {
        passage->bytes = gw_map_get(&bytes, (uint64_t)passage->sender);
        passage->busy = passage->alone =
            gw_known_or(gw_map_get(&held, (uint64_t)passage->sender), 0);
        passage->for_sender =
            gw_max(0, gw_map_get(&spans, (uint64_t)passage->sender) - passage->busy);
        passage->end = GW_NULL;
    }
    gw_map_free(&held);
    gw_map_free(&spans);
    gw_map_free(&seen);
    gw_map_free(&bytes);
    t->holds.count = 0;
}

/* Around a circle of links the clocks' errors cancel. What remains of the skews is time that the
 * quickest chunks spent in sockets' buffers, and each burst lacks its link's part of that. The
 * slower links likely have more of it, up to their `lead_gap`, but all may have the same. */
static void restore_hidden_time(timing *t, size_t first)
{
    size_t count = t->result.count - first;
    double total = t->circle ? 0 : (double)gw_max(0, t->skews), paces = 0;
    GW_EACH_IN (passage, t->result, first, count)
        paces += gw_ratio(passage->busy, gw_max(1, passage->bytes));
    GW_EACH_IN (passage, t->result, first, paces > 0 ? count : 0) {
        double part = gw_ratio(passage->busy, gw_max(1, passage->bytes)) / paces;
        double likely = fmax(0, fmin(total * part, passage->lead_gap));
        passage->restored = gw_scale(passage->bursts, likely);
        passage->hidden = gw_scale(passage->bursts, fmax(0, total / (double)count - likely));
        passage->busy += passage->restored;
        passage->alone += passage->restored;
    }
    t->skews = 0;
    t->circle = 0;
}

static void time_sample(timing *t, const gw_sampled_chunk *first, const gw_sampled_chunk *end)
{
    size_t before = t->result.count;
    for (const gw_sampled_chunk *link = first, *next = first; link < end; link = next) {
        while (next < end && next->sender == link->sender && next->receiver == link->receiver)
            next++;
        time_link(t, link, next);
    }
    share_cards(t, &t->sending, before);
    share_cards(t, &t->receiving, before);
    GW_EACH_IN (passage, t->result, before, t->result.count - before)
        passage->for_receiver -= passage->busy;
    restore_hidden_time(t, before);
    if (t->all->operations.items[first->operation].kind != GW_OP_SEND)
        time_hosts(t, first, end);
    gw_map own = add_up(&t->working);
    GW_EACH_IN (passage, t->result, before, t->result.count - before)
        passage->own =
            passage->restored + gw_known_or(gw_map_get(&own, (uint64_t)passage->sender), 0);
    gw_map_free(&own);
}

static int64_t sample_of(const gw_chunks *all, const gw_sampled_chunk *chunk)
{
    return all->operations.items[chunk->operation].sample;
}

static int compare_chunks(const void *left, const void *right, void *all)
{
    const gw_sampled_chunk *a = left, *b = right;
    if (sample_of(all, a) != sample_of(all, b))
        return gw_compare(sample_of(all, a), sample_of(all, b));
    if (a->sender != b->sender)
        return gw_compare(a->sender, b->sender);
    return a->receiver != b->receiver ? gw_compare(a->receiver, b->receiver)
                                      : gw_compare(a->ready, b->ready);
}

gw_passages gw_time_passages(gw_chunks *all)
{
    timing t = {.all = all};
    if (all->chunks.count == 0)
        return t.result;
    GW_EACH (chunk, &all->chunks)
        t.ranks_are_hosts |=
            all->places.items[chunk->sender].host == all->places.items[chunk->receiver].host;
    qsort_r(all->chunks.items, all->chunks.count, sizeof(gw_sampled_chunk), compare_chunks, all);
    const gw_sampled_chunk *end = all->chunks.items + all->chunks.count;
    for (const gw_sampled_chunk *first = all->chunks.items, *next = first; first < end;
         first = next) {
        while (next < end && sample_of(all, next) == sample_of(all, first))
            next++;
        time_sample(&t, first, next);
    }
    free(t.sending.items);
    free(t.receiving.items);
    free(t.waiting.items);
    free(t.working.items);
    free(t.holds.items);
    return t.result;
}
