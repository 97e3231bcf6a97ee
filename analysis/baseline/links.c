#include "analysis/baseline/links.h"

#include "analysis/baseline/link_series.h"
#include "analysis/policy.h"

typedef struct {
    const gw_chunks *chunks;
    gw_links *links;
    gw_map link_index, mending_index;
    gw_link_class class;
    size_t tests;
} comparison;

/* "Traffic" is what the sampled chunks of an operation move on all links together. */
static double own_per_traffic(const gw_link_sample *one)
{
    return gw_ratio(one->passage->own, one->bytes);
}

static double busy_per_traffic(const gw_link_sample *one)
{
    return gw_ratio(one->passage->busy, one->bytes);
}

static gw_stretch slow_stretch(const gw_link_series *of)
{
    /* The first sample may have been spoilt by start-up. */
    return (gw_stretch){of->slow_first <= of->first + 1 ? INT64_MIN
                                                        : of->slow_first[-1].operation->end,
                        of->slow_end == of->end ? INT64_MAX : of->slow_end->operation->arrival};
}

static gw_stretch joined(gw_stretch a, gw_stretch b)
{
    return (gw_stretch){gw_min(a.start, b.start), gw_max(a.end, b.end)};
}

static void add_to_link(comparison *c, const gw_link_series *of, double usual_alone)
{
    const gw_passage *passage = of->first->passage;
    size_t at = gw_map_number(&c->link_index,
                              (uint64_t)passage->sender << 32 | (uint32_t)passage->receiver);
    if (at >= c->links->all.count)
        gw_push(&c->links->all, {passage->sender, passage->receiver, passage->relay, .samples = 0});
    gw_network_link *link = &c->links->all.items[at];
    if (of->slow && !link->slow)
        *link = (gw_network_link){link->sender, link->receiver, passage->relay, .slow = true,
                                  .slow_during = slow_stretch(of)};
    if (of->slow != link->slow)
        return;
    const gw_link_sample *first = of->slow ? of->slow_first : of->first;
    const gw_link_sample *end = of->slow ? of->slow_end : of->end;
    double pace = gw_link_median(first, end, gw_alone_per_byte);
    for (const gw_link_sample *one = first; one < end; one++) {
        link->samples++;
        link->bytes += one->passage->bytes;
        link->busy += one->passage->busy;
        link->for_sender += one->passage->for_sender;
        link->for_receiver += one->passage->for_receiver;
        link->time += pace * (double)one->passage->bytes;
        link->usual += usual_alone * (double)one->passage->bytes;
    }
    link->compared |= c->class.count > 1 && end - first >= gw_policy.fewest_samples;
    if (of->slow)
        link->slow_during = joined(link->slow_during, slow_stretch(of));
}

/* An operation cannot end before its busier sound ranks have filled and sent their chunks, nor
 * before its slowest remaining link has carried them. */
static double mended_per_traffic(comparison *c)
{
    gw_map at_fault = {0};
    gw_paces own = {0};
    double slowest = 0;
    GW_EACH (each, &c->class) {
        if (each->slow)
            gw_set_add(&at_fault, (uint64_t)each->first->passage->sender);
        else
            slowest = fmax(slowest, gw_link_median(each->first, each->end, busy_per_traffic));
    }
    GW_EACH (each, &c->class)
        if (gw_map_get(&at_fault, (uint64_t)each->first->passage->sender) == GW_NULL)
            gw_push(&own, gw_link_median(each->first, each->end, own_per_traffic));
    gw_map_free(&at_fault);
    return fmax(slowest, gw_pace_quantile(&own, gw_policy.mostly));
}

/* For each of the operation's own bytes, and scaled up where only its first chunks were recorded.
 */
static double traffic_per_byte(const gw_link_sample *one)
{
    const gw_sampled_operation *operation = one->operation;
    double whole = gw_ratio(operation->end - operation->arrival, one->span);
    return operation->kind == GW_OP_SEND
               ? 1
               : gw_ratio(one->bytes, gw_max(1, operation->bytes)) * fmax(1, whole);
}

static void add_mendings(comparison *c, const gw_link_series *of, double mended)
{
    double traffic = gw_link_median(of->slow_first, of->slow_end, traffic_per_byte);
    double slow = gw_link_median(of->slow_first, of->slow_end, busy_per_traffic);
    gw_mending mending = {0, slow_stretch(of), mended * traffic, (slow + mended) * traffic};
    for (const gw_link_sample *one = of->slow_first; one < of->slow_end; one++) {
        bool is_message = one->operation->kind == GW_OP_SEND;
        mending.key =
            gw_mending_key(one->operation->communicator, one->operation->kind,
                           one->operation->bytes, is_message ? one->passage->sender : GW_NONE,
                           is_message ? one->passage->receiver : GW_NONE);
        size_t at = gw_map_number(&c->mending_index, (uint64_t)mending.key);
        if (at >= c->links->mendings.count)
            gw_push(&c->links->mendings, mending);
        gw_mending *kept = &c->links->mendings.items[at];
        *kept = (gw_mending){kept->key, joined(kept->during, mending.during),
                             fmin(kept->mended, mending.mended), fmax(kept->slow, mending.slow)};
    }
}

static void compare_class(comparison *c)
{
    double usual_alone = gw_find_slow_series(&c->class, c->tests);
    double mended = mended_per_traffic(c);
    GW_EACH (each, &c->class) {
        add_to_link(c, each, usual_alone);
        if (each->slow)
            add_mendings(c, each, mended);
    }
    c->class.count = 0;
}

static uint64_t class_of(const gw_chunks *chunks, const gw_passage *passage)
{
    const gw_sampled_operation *operation = &chunks->operations.items[passage->operation];
    const gw_rank_place *places = chunks->places.items;
    uint64_t way = passage->receiver == GW_NONE
                       ? 2
                       : places[passage->sender].host == places[passage->receiver].host;
    return (uint64_t)operation->members << 24 | (uint64_t)operation->kind << 16 |
           gw_magnitude(operation->bytes) << 8 | way;
}

static int compare_series(const gw_link_sample *a, const gw_link_sample *b)
{
    if (a->class != b->class)
        return a->class < b->class ? -1 : 1;
    return a->passage->sender != b->passage->sender
               ? gw_compare(a->passage->sender, b->passage->sender)
               : gw_compare(a->passage->receiver, b->passage->receiver);
}

static int compare_samples(const void *left, const void *right)
{
    const gw_link_sample *a = left, *b = right;
    int order = compare_series(a, b);
    return order ? order : gw_compare(a->operation->arrival, b->operation->arrival);
}

/* Returns how many of the passages moved anything. */
static size_t make_samples(const gw_chunks *chunks, const gw_passages *passages,
                           gw_link_sample *samples)
{
    gw_link_sample *whole = gw_allocate(chunks->operations.count, sizeof *whole);
    GW_EACH (passage, passages) {
        gw_link_sample *of = &whole[passage->operation];
        if (passage->receiver == GW_NONE)
            continue;
        of->bytes += passage->bytes;
        of->span =
            gw_max(of->span, passage->end - chunks->operations.items[passage->operation].arrival);
    }
    size_t count = 0;
    GW_EACH (passage, passages)
        if (passage->bytes > 0)
            samples[count++] = (gw_link_sample){passage,
                                                &chunks->operations.items[passage->operation],
                                                class_of(chunks, passage),
                                                whole[passage->operation].span,
                                                whole[passage->operation].bytes,
                                                false};
    free(whole);
    gw_sort(samples, count, sizeof *samples, compare_samples);
    return count;
}

static int compare_mendings(const void *left, const void *right)
{
    return gw_compare(((const gw_mending *)left)->key, ((const gw_mending *)right)->key);
}

gw_links gw_compare_links(gw_chunks *chunks)
{
    gw_links links = {0};
    gw_passages passages = gw_time_passages(chunks);
    gw_link_sample *samples = gw_allocate(passages.count, sizeof *samples);
    gw_link_sample *end = samples + make_samples(chunks, &passages, samples);
    comparison c = {chunks, &links, .tests = 0};
    for (const gw_link_sample *one = samples; one < end; one++)
        c.tests += one == samples || compare_series(one - 1, one) != 0;
    for (gw_link_sample *first = samples, *next = first; first < end; first = next) {
        while (next < end && compare_series(first, next) == 0)
            next++;
        gw_push(&c.class, {first, next, .slow = false});
        if (next == end || next->class != first->class)
            compare_class(&c);
    }
    gw_locate_fault(&links, chunks->places.items);
    gw_sort(links.mendings.items, links.mendings.count, sizeof(gw_mending), compare_mendings);
    gw_map_free(&c.link_index);
    gw_map_free(&c.mending_index);
    free(c.class.items);
    free(samples);
    free(passages.items);
    return links;
}

void gw_links_free(gw_links *links)
{
    free(links->all.items);
    free(links->mendings.items);
}
